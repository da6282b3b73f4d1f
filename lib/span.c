#include "text.h"

#define WHITE_SPACE " \t\r\n"

static bool is_one_of(char c, const char *set)
{
    for (; *set; set++)
        if (*set == c)
            return true;
    return false;
}

char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static int fold(char c)
{
    return c == '-' ? '_' : lower_case(c);
}

struct span span_of(const char *string)
{
    struct span span = {string, 0};
    while (string[span.length])
        span.length++;
    return span;
}

struct span span_skip(struct span span, size_t count)
{
    if (count > span.length)
        count = span.length;
    return (struct span){span.start + count, span.length - count};
}

static struct span trim_start(struct span span)
{
    while (span.length && is_one_of(span.start[0], WHITE_SPACE))
        span = span_skip(span, 1);
    return span;
}

struct span span_trim(struct span span)
{
    while (span.length && is_one_of(span.start[span.length - 1], WHITE_SPACE))
        span.length--;
    return trim_start(span);
}

struct span span_take(struct span *rest, const char *separators)
{
    struct span taken = {rest->start, 0};
    while (taken.length < rest->length && !is_one_of(taken.start[taken.length], separators))
        taken.length++;
    *rest = span_skip(*rest, taken.length + 1);
    return taken;
}

struct span span_take_word(struct span *rest)
{
    *rest = trim_start(*rest);
    return span_take(rest, WHITE_SPACE);
}

struct span span_take_line(struct span *rest)
{
    struct span line = {rest->start, 0};
    while (line.length < rest->length && line.start[line.length] != '\n' &&
           line.start[line.length] != '\r')
        line.length++;
    *rest = span_skip(*rest, line.length);
    span_drop_prefix(rest, "\r");
    span_drop_prefix(rest, "\n");
    return span_trim(line);
}

struct span span_skip_byte_order_mark(struct span span)
{
    span_drop_prefix(&span, "\xEF\xBB\xBF");
    return span;
}

bool span_has(struct span span, char wanted)
{
    for (size_t i = 0; i < span.length; i++)
        if (span.start[i] == wanted)
            return true;
    return false;
}

bool span_drop_prefix(struct span *span, const char *prefix)
{
    size_t i = 0;
    for (; prefix[i]; i++)
        if (i == span->length || fold(span->start[i]) != fold(prefix[i]))
            return false;
    *span = span_skip(*span, i);
    return true;
}

bool span_is(struct span span, const char *string)
{
    return span_drop_prefix(&span, string) && span.length == 0;
}
