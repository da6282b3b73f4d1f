/* Restarting, and powering off through APM, which not every BIOS has. */
#pragma once

#include <stdbool.h>

bool can_power_off(void);
void power_off(void);
void restart(void);
