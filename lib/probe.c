/* The only code that touches the processor under an operating system. */
#include "snapshot.h"

#include <libcpuid.h>

static void probe(struct isacheck_snapshot *snapshot, int leaf_count)
{
    snapshot_read(snapshot, cpu_exec_cpuid_ext, leaf_count);
    snapshot->under_os = true;
    /* XGETBV faults until the OS has enabled it. */
    if (snapshot->leaves[LEAF_BASIC][REG_ECX] & BASIC_ECX_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(snapshot->xcr0) : "c"(0) : "edx");
}

void isacheck_probe(struct isacheck_snapshot *snapshot)
{
    probe(snapshot, LEAF_COUNT);
}

enum isacheck_level isacheck_usable_level(void)
{
    struct isacheck_snapshot snapshot;
    probe(&snapshot, LEAVES_OF_LEVELS); /* in a virtual machine, each CPUID is a costly trap */
    return isacheck_judge(&snapshot, (struct isacheck_features){0}).level;
}
