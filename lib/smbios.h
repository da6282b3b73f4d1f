/* The system's vendor and product, for guards that run before an OS has read them. */
#pragma once

#include "isacheck.h"

/* Looks through `length` bytes of SMBIOS structures. A damaged table changes nothing. */
void snapshot_read_smbios(struct isacheck_snapshot *snapshot, const uint8_t *table, size_t length);
