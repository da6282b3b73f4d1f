/* Growing arrays. All zeroes is an empty one; free(list.items) ends it. */
#pragma once

#include "common/status.h"

#include <stdlib.h>

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
    }

/* The capacity is the next power of two, so it need not be stored. */
static inline void *list_with_room(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    return allocated(reallocarray(items, count ? 2 * count : 1, item_size));
}

#define LIST_ADD(list, ...)                                                                        \
    do {                                                                                           \
        (list).items =                                                                             \
            list_with_room((list).items, (list).count, sizeof(__typeof__(*(list).items)));         \
        (list).items[(list).count] = __VA_ARGS__;                                                  \
        (list).count++;                                                                            \
    } while (0)

#define foreach(item, list)                                                                        \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

#define LIST_SORT(list, compare)                                                                   \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
