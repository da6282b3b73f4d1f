#pragma once

#include "isacheck.h"

void cpu_snapshot(struct isacheck_snapshot *snapshot);

/* Adds the system's vendor from SMBIOS. Only a refusal needs it, so a pass risks no bad table. */
void cpu_add_system(struct isacheck_snapshot *snapshot);
