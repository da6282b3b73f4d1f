#pragma once

#include "isacheck.h"

/* Works from the 386 on. One without CPUID has no features at all. */
void cpu_snapshot(struct isacheck_snapshot *snapshot);

/* In a virtual machine, adds the system's vendor from SMBIOS. */
void cpu_add_system(struct isacheck_snapshot *snapshot);
