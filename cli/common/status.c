#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int finish(enum status status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        err(STATUS_TROUBLE, "cannot write the output");
    return status;
}

void usage_error(const char *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (format)
        vwarnx(format, args);
    va_end(args);
    fprintf(stderr, "Try '%s --help'.\n", command);
    exit(STATUS_TROUBLE);
}

void *allocated(void *memory)
{
    if (!memory)
        errx(STATUS_TROUBLE, "out of memory");
    return memory;
}
