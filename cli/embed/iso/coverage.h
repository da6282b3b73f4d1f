/* How early each way of booting meets a guard. */
#pragma once

#include "initrds.h"

enum stage { STAGE_NEVER, STAGE_AFTER_KERNEL, STAGE_BEFORE_KERNEL, STAGE_BEFORE_LOADER };

struct boot_path {
    const struct chain *chain;
    bool secure_boot;
    enum stage stage;
    const struct policy *policy; /* of the first guard, or NULL */
    const char *why;             /* it is not guarded earlier; or NULL */
    size_t linux_entries, guarded_entries;
};

struct listed_entry {
    const struct entry *entry;
    struct entry_initrd initrd;
};

struct coverage {
    struct LIST_OF(struct boot_path) paths;
    struct LIST_OF(struct listed_entry) entries; /* those that boot Linux, each once */
};

struct coverage coverage_of(const struct survey *survey);

const char *boot_path_firmware(const struct boot_path *path);
