#include "host.h"

#include <fcntl.h>
#include <unistd.h>

/* Empty where /proc or /sys is absent: these are only hints. */
static const char *read_hint(const char *path, char *out, size_t size)
{
    ssize_t length = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, out, size - 1);
        close(fd);
    }
    out[length > 0 ? length : 0] = '\0';
    return out;
}

void host_snapshot(struct isacheck_snapshot *snapshot)
{
    char vendor[64], product[64], cmdline[4096];
    isacheck_probe(snapshot);
    isacheck_snapshot_set_system(
        snapshot, read_hint("/sys/class/dmi/id/sys_vendor", vendor, sizeof vendor),
        read_hint("/sys/class/dmi/id/product_name", product, sizeof product));
    isacheck_snapshot_set_cmdline(snapshot, read_hint("/proc/cmdline", cmdline, sizeof cmdline));
}
