/* Distributions compile libcpuid.a against glibc's headers, which rename these functions.
 * Here the new names lead to musl's. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define RENAMED(name) __asm__(#name)

__attribute__((format(printf, 3, 4))) int checked_fprintf(FILE *file, int flag, const char *format,
                                                          ...) RENAMED(__fprintf_chk);
__attribute__((format(printf, 5, 6))) int checked_snprintf(char *out, size_t size, int flag,
                                                           size_t room, const char *format, ...)
    RENAMED(__snprintf_chk);
__attribute__((format(printf, 5, 0))) int checked_vsnprintf(char *out, size_t size, int flag,
                                                            size_t room, const char *format,
                                                            va_list args) RENAMED(__vsnprintf_chk);
char *checked_strcpy(char *out, const char *string, size_t room) RENAMED(__strcpy_chk);

int checked_fprintf(FILE *file, int flag, const char *format, ...)
{
    (void)flag;
    va_list args;
    va_start(args, format);
    int length = vfprintf(file, format, args);
    va_end(args);
    return length;
}

int checked_vsnprintf(char *out, size_t size, int flag, size_t room, const char *format,
                      va_list args)
{
    (void)flag;
    return vsnprintf(out, size < room ? size : room, format, args);
}

int checked_snprintf(char *out, size_t size, int flag, size_t room, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = checked_vsnprintf(out, size, flag, room, format, args);
    va_end(args);
    return length;
}

char *checked_strcpy(char *out, const char *string, size_t room)
{
    strlcpy(out, string, room);
    return out;
}
