#include "slot.h"

#include "status.h"

#include <stdlib.h>
#include <string.h>

/* A file with several slots is no guard, but something that holds guards. */
static struct policy_slot *find_slot(struct span guard)
{
    static const char marker[sizeof((struct policy_slot){0}.marker)] = POLICY_SLOT_MARKER;
    if (guard.length < sizeof(struct policy_slot))
        return NULL;
    char *found = memmem(guard.start, guard.length, marker, sizeof marker);
    if (!found)
        return NULL;
    struct span rest = span_skip(guard, (size_t)(found - guard.start));
    if (rest.length < sizeof(struct policy_slot) ||
        memmem(rest.start + 1, rest.length - 1, marker, sizeof marker))
        return NULL;
    return (struct policy_slot *)found;
}

bool slot_read(struct span guard, struct policy *policy)
{
    const struct policy_slot *slot = find_slot(guard);
    *policy = (struct policy){0};
    if (slot)
        policy_read_lines(policy,
                          (struct span){slot->lines, strnlen(slot->lines, sizeof slot->lines)});
    return slot;
}

struct span slot_write(struct span guard, const struct policy *policy)
{
    struct span copy = {memcpy(allocated(malloc(guard.length)), guard.start, guard.length),
                        guard.length};
    struct policy_slot *slot = find_slot(copy);
    if (!slot)
        errx(STATUS_TROUBLE, "the guard is damaged: it has no place for a policy");
    memset(slot->lines, 0, sizeof slot->lines);
    struct text lines = text_in(slot->lines, sizeof slot->lines);
    text_add_policy(&lines, policy);
    return copy;
}
