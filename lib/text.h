/* Text without a libc: spans to read, and a bounded buffer to write. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Part of someone else's text; it need not end in a NUL. */
struct span {
    const char *start;
    size_t length;
};

struct span span_of(const char *string);
struct span span_trim(struct span span);

static inline struct span span_skip(struct span span, size_t count)
{
    if (count > span.length)
        count = span.length;
    return (struct span){span.start + count, span.length - count};
}

/* Takes from `rest` what stands before the first of `separators`, and drops that separator. */
struct span span_take(struct span *rest, const char *separators);

/* Takes the next word, skipping white space. Empty at the end. */
struct span span_take_word(struct span *rest);

/* Takes the next line, trimmed. LF, CRLF and CR all end one. */
struct span span_take_line(struct span *rest);

struct span span_skip_byte_order_mark(struct span span);
bool span_has(struct span span, char wanted);

static inline int span_fold(char c)
{
    return c == '-' ? '_' : lower_case(c);
}

/* This and span_is() ignore letter case, and take '-' for '_'. */
static inline bool span_drop_prefix(struct span *span, const char *prefix)
{
    size_t i = 0;
    for (; prefix[i]; i++)
        if (i == span->length || span_fold(span->start[i]) != span_fold(prefix[i]))
            return false;
    *span = span_skip(*span, i);
    return true;
}

static inline bool span_is(struct span span, const char *string)
{
    return span_drop_prefix(&span, string) && span.length == 0;
}

/* Always ends in a NUL; what does not fit is dropped. */
struct text {
    char *start;
    size_t size;
    size_t length;
};

struct text text_in(char *buffer, size_t size);
void text_add_span(struct text *text, struct span span);

/* Knows %s, %.*s and %u. */
__attribute__((format(printf, 2, 3))) void text_add(struct text *text, const char *format, ...);

/* Adds printable ASCII only: a control character becomes a space, any other character a '?'. */
void text_add_ascii(struct text *text, struct span span);

enum { TEXT_COLUMNS = 79, TEXT_ALL_LINES = 1000 };

/* Adds whole lines of ASCII, wrapped between words, with `indent` spaces before the first and
 * `hanging` before the others. What goes beyond `max_lines` becomes "...". */
void text_add_paragraph(struct text *text, const char *paragraph, size_t indent, size_t hanging,
                        unsigned max_lines);

#define SPAN_FORMAT "%.*s"
#define SPAN_ARGS(span) (int)(span).length, (span).start
