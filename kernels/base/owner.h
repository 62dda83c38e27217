/* Making an owner without a path that has to release it. */
#ifndef RF_KERNELS_BASE_OWNER_H
#define RF_KERNELS_BASE_OWNER_H

#include "kernels/base/arena.h"

/* A new owner whose only reference is `arena`'s. Whatever is to keep it takes one of its own. */
static inline rf_status rf_owner_create_in(rf_context *cx, rf_arena *arena, rf_owner **out) {
    RF_TRY(rf_owner_create(cx, out));
    const rf_status status = rf_arena_hold(cx, arena, *out);
    rf_owner_release(*out);
    return status;
}

#endif
