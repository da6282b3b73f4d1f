#include "system.h"

#include "common/status.h"

struct report *system_suite_run(__attribute__((unused)) const struct bench_options *options)
{
    errx(STATUS_TROUBLE, "the system suite is not built");
}
