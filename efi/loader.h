#pragma once

#include "firmware.h"

#include <stdbool.h>

/* Starts `next`; where that is empty or cannot be loaded, the default loader if there is one.
 * Gives EFI_SUCCESS when no loader was named and there is none. */
EFI_STATUS loader_start(const char *next, bool pass_load_options);
