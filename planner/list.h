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

/* Gives `items` with room for one more, or NULL. */
static inline void *rf_list_room(rf_context *cx, rf_arena *arena, void *items, int count,
                                 int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = rf_arena_objects(cx, arena, *capacity, item_size);
    return grown && count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

/* Appends an item, or returns RF_ERROR_MEMORY from the calling function. `owner` points at anything
 * with the members `cx` and `arena`. */
#define RF_PUSH(owner, list, item)                                                                 \
    do {                                                                                           \
        RF_NEED((list).items =                                                                     \
                    rf_list_room((owner)->cx, (owner)->arena, (list).items, (list).count,          \
                                 &(list).capacity, sizeof *(list).items));                         \
        (list).items[(list).count] = (item);                                                       \
        (list).count++;                                                                            \
    } while (0)

typedef RF_LIST(int) rf_ints;

#endif
