/* The policy inside a guard's binary. */
#pragma once

#include "policy.h"

/* No guard's binary is larger. */
enum { GUARD_SIZE_LIMIT = 1 << 20 };

/* Returns false unless the bytes are a guard. One without a policy requires nothing. */
bool slot_read(struct span guard, struct policy *policy);

/* A copy of a guard that holds this policy and no other. Free its `start`. */
struct span slot_write(struct span guard, const struct policy *policy);
