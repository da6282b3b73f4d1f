#include "load.h"

#include "bench/options.h"
#include "common/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STAT_LIMIT = 4 << 20 };
static const double SHORTEST_SECONDS = 0.5; /* /proc/stat counts in hundredths */

/* Interrupts are left out: loopback traffic, which is ours, counts among them. */
static double busy_seconds(int cpu)
{
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STOLEN, COLUMNS };
    struct span stat;
    if (!file_read("/proc/stat", STAT_LIMIT, &stat))
        return NAN;
    char label[24];
    int length = snprintf(label, sizeof label, "\ncpu%d ", cpu);
    char *at = strstr(stat.start, label);
    double ticks[COLUMNS], busy = NAN;
    if (at) {
        at += length;
        for (int column = 0; column < COLUMNS; column++)
            ticks[column] = strtod(at, &at);
        busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[STOLEN];
    }
    free((char *)stat.start);
    return busy / (double)sysconf(_SC_CLK_TCK);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct load load_now(int cpu)
{
    struct rusage workers = {0};
    getrusage(RUSAGE_CHILDREN, &workers);
    double ours = seconds_of(workers.ru_utime) + seconds_of(workers.ru_stime);
    return (struct load){bench_now(), busy_seconds(cpu) - ours};
}

double load_share_since(struct load start, int cpu)
{
    struct load end = load_now(cpu);
    double wall = end.wall - start.wall, share = (end.others - start.others) / wall;
    return wall < SHORTEST_SECONDS || isnan(share) ? NAN : fmin(1, fmax(0, share));
}
