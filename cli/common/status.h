/* How every command ends. Report failures with err() and errx(), and STATUS_TROUBLE. */
#pragma once

#include <err.h>

enum status {
    STATUS_OK = 0,
    STATUS_NOT_MET = 1,
    STATUS_TROUBLE = 2, /* usage, unreadable input or any other failure */
};

/* Return this from main(): a failed write to stdout fails the command. */
int finish(enum status status);

/* Ends with a message and a pointer to `command --help`. With no format, getopt has spoken. */
__attribute__((format(printf, 2, 3))) _Noreturn void usage_error(const char *command,
                                                                 const char *format, ...);

/* Passes on what an allocator returned, or ends the program. */
__attribute__((returns_nonnull)) void *allocated(void *memory);
