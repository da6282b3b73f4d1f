#include "formatted.h"

#include "status.h"

#include <stdio.h>

char *formatted_list(const char *format, va_list args)
{
    char *text;
    return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *formatted(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = formatted_list(format, args);
    va_end(args);
    return text;
}
