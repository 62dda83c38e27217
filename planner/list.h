/* Typed lists that grow in an arena. A zeroed list is empty, and one with a capacity of 0 is a view
 * that the first push copies. Planning makes many short lists, so these start small. */
#ifndef RF_PLANNER_LIST_H
#define RF_PLANNER_LIST_H

#include <string.h>

#include "kernels/base/arena.h"

#define RF_LIST(type)                                                                              \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        int count, capacity;                                                                       \
    }

/* Gives `items` with room for `extra` more, at least 1, or NULL. */
static inline void *rf_list_room(rf_context *cx, rf_arena *arena, void *items, int count, int extra,
                                 int *capacity, size_t item_size) {
    if (count + extra <= *capacity)
        return items;
    *capacity = (int)rf_max64(rf_max64(4, count + extra), 2 * (int64_t)count);
    void *grown = rf_arena_objects(cx, arena, *capacity, item_size);
    return grown && count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

/* These return RF_ERROR_MEMORY from the calling function if they fail. `owner` points at anything
 * with the members `cx` and `arena`. */
#define RF_RESERVE(owner, list, extra)                                                             \
    RF_NEED((list).items = rf_list_room((owner)->cx, (owner)->arena, (list).items, (list).count,   \
                                        extra, &(list).capacity, sizeof *(list).items))

#define RF_PUSH(owner, list, item)                                                                 \
    do {                                                                                           \
        RF_RESERVE(owner, list, 1);                                                                \
        (list).items[(list).count] = (item);                                                       \
        (list).count++;                                                                            \
    } while (0)

typedef RF_LIST(int) rf_ints;

#endif
