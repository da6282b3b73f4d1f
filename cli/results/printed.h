#pragma once

#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>

/* asprintf() that cannot fail. To be freed. */
__attribute__((format(printf, 1, 2))) static inline char *printed(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return allocated(length < 0 ? NULL : text);
}
