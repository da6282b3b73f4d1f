/* asprintf() that cannot fail. Free the result. */
#pragma once

#include <stdarg.h>

__attribute__((format(printf, 1, 2), returns_nonnull)) char *formatted(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *formatted_list(const char *format,
                                                                            va_list args);
