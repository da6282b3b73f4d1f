/* What every guard does between reading its policy and acting: decide, show the screen, wait. */
#pragma once

#include "policy.h"

enum guard_action {
    GUARD_RESTART,
    GUARD_POWER_OFF,
    GUARD_FIRMWARE_SETUP,
    GUARD_CONTINUE_ANYWAY, /* someone's choice, to be passed on to later guards */
    GUARD_BOOT,            /* a warning has run its time */
};

#define GUARD_OFFERS(action) (1U << (action))
enum { GUARD_TICK_MS = 100 };

struct guard_console {
    unsigned offers;                  /* the actions that get a key */
    const char *way_out;              /* one line on how to leave without a key, or NULL */
    void (*show)(const char *screen); /* at most 24 lines of 79 characters, each ending in \n */
    char (*poll_key)(void);           /* 0 at once when no key is waiting */
    void (*sleep_tick)(void);
};

/* False when the requirement is met, and when the guard cannot tell. */
bool guard_refuses(const struct policy *policy, const struct isacheck_snapshot *snapshot);

/* Shows the refusal and waits as the policy says. A policy with a fault only ever warns. */
enum guard_action guard_refuse(const struct policy *policy,
                               const struct isacheck_snapshot *snapshot,
                               const struct guard_console *console);

/* How "Continue anyway" reaches the initramfs guard, which runs before any module is loaded and
 * so cannot read EFI variables. The EFI guard installs an empty ACPI table of this name... */
#define GUARD_CONTINUE_ACPI_TABLE "ISAC"
/* ...and the BIOS guard writes these eight bytes to the BIOS's area for messages between programs.
 */
#define GUARD_CONTINUE_ADDRESS 0x4F0
#define GUARD_CONTINUE_MARK "ISACHKGO"
