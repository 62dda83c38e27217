/* A shelf: where a loaded column keeps its values, one segment right after the other.
 *
 * Scans are bound by memory, so values lie in the narrowest lane, and in blocks that are large
 * enough for huge pages. Blocks grow with the column, which keeps a small column small. */
#ifndef RF_EXEC_TABLE_SHELF_H
#define RF_EXEC_TABLE_SHELF_H

#include "kernels/column/array.h"

typedef struct rf_shelf {
    rf_arena *arena;
    const rf_type *type; /* the column's, in `arena` */
    bool never_widens;   /* keeps an unsigned lane rather than take a wider signed one */
    int64_t rows_ahead;  /* that are known to come, those being stored included; a hint */
    char *next, *end;
    int64_t stored_bytes;
} rf_shelf;

/* `bounds` if values within them are stored in a signed lane, else unknown bounds. */
rf_bounds rf_shelf_narrowing(const rf_shelf *shelf, rf_bounds bounds);

/* Copies `values` into a flat array of the shelf's type. If `narrow` is known it holds all that are
 * not null, and becomes the array's bounds. */
RF_MUST_CHECK rf_status rf_shelf_put(rf_context *cx, rf_shelf *shelf, const rf_vector *values,
                                     rf_bounds narrow, rf_array *out);
/* The same for integers, which may also be codes or run ends. */
RF_MUST_CHECK rf_status rf_shelf_put_integers(rf_context *cx, rf_shelf *shelf,
                                              const rf_vector *values, rf_bounds narrow,
                                              rf_array *out);

#endif
