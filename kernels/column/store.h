/* A store: a column without runs that grows, and owns deep copies of what it is given.
 *
 * It is how an operator keeps batches that it only borrows. Integers lie in the narrowest lane that
 * holds them, with tight bounds. Strings that arrive as codes stay codes: each dictionary is copied
 * once, behind the earlier ones, so the store's own may hold duplicates. Appending costs amortized
 * time by entries. */
#ifndef RF_KERNELS_COLUMN_STORE_H
#define RF_KERNELS_COLUMN_STORE_H

#include "kernels/column/column.h"

/* A vector, and the buffers behind it. */
typedef struct rf_pile {
    rf_vector vector;
    rf_buffer data, validity;
} rf_pile;

typedef struct rf_store {
    rf_arena *arena;
    rf_pile values, codes;
    rf_buffer dictionaries; /* those that it has met */
    /* The caller may set these two before the first append: */
    int64_t expected_count; /* spares the buffers their growth */
    bool borrows;           /* the strings and boxes that it is given outlive it */
} rf_store;

rf_store rf_store_make(rf_arena *arena, const rf_type *type);
/* Appends one value for each entry of `column`; its ends are ignored. */
RF_MUST_CHECK rf_status rf_store_append(rf_context *cx, rf_arena *scratch, rf_store *store,
                                        const rf_column *column);
/* What it holds, flat or as a dictionary without an id. Valid until the next append. */
rf_column rf_store_column(const rf_store *store);
/* Frees its large buffers now. The bytes of its strings and boxes stay until the arena ends. */
void rf_store_discard(rf_store *store);

#endif
