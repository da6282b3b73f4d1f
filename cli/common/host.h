/* The machine that a command runs on. */
#pragma once

#include "isacheck.h"

/* Probes the processor, and adds what Linux knows that makes remedies better. */
void host_snapshot(struct isacheck_snapshot *snapshot);
