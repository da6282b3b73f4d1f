#include "options.h"

#include "common/host.h"
#include "text.h"

#include <fnmatch.h>
#include <sys/utsname.h>
#include <time.h>

bool bench_selects(const struct bench_options *options, const char *group, const char *name)
{
    if (!options->only)
        return true;
    for (struct span rest = span_of(options->only); rest.length > 0;) {
        char glob[256];
        struct text text = text_in(glob, sizeof glob);
        text_add_span(&text, span_trim(span_take(&rest, ",")));
        if (fnmatch(glob, name, FNM_CASEFOLD) == 0 || fnmatch(glob, group, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

double bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void bench_describe_host(struct report *report)
{
    struct isacheck_snapshot snapshot;
    char name[ISACHECK_TEXT_SIZE];
    host_snapshot(&snapshot);
    report_add_fact(report, "processor", "%s (%s%s)",
                    isacheck_processor_name(&snapshot, name, sizeof name),
                    isacheck_level_name(isacheck_usable_level()),
                    isacheck_hypervisor_name(&snapshot) ? ", virtual machine" : "");
    struct utsname system;
    if (uname(&system) == 0)
        report_add_fact(report, "kernel", "%s %s", system.sysname, system.release);
}
