/* The builder's lower half: one flat array that grows. It holds a builder's values, and its codes
 * and ends too. Values are written straight into their final buffer. */
#ifndef RF_KERNELS_COLUMN_BUILDER_FLAT_H
#define RF_KERNELS_COLUMN_BUILDER_FLAT_H

#include "kernels/column/array.h"

typedef struct rf_flat {
    rf_arena *arena;
    const rf_type *type;
    rf_layout layout;
    rf_lane lane; /* of `data`, as in rf_array */
    rf_bounds bounds;
    int64_t count;
    int64_t expected_count; /* what to make room for when it next grows */
    rf_buffer data, bytes;
    rf_buffer validity;    /* empty until the first null */
    rf_buffer view_starts; /* where each buffer of a view layout starts in `bytes` */
    struct rf_flat *children;
    rf_arena *parts; /* scratch space for the children */
} rf_flat;

/* `narrow` is as in rf_storage. */
RF_MUST_CHECK rf_status rf_flat_start(rf_context *cx, rf_arena *arena, const rf_type *type,
                                      rf_bounds narrow, rf_flat *out);
/* Appends the value of each row. */
RF_MUST_CHECK rf_status rf_flat_append(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                                       const rf_column *column);
/* Appends the `kept` values that `mask` selects. */
RF_MUST_CHECK rf_status rf_flat_append_where(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                                             const rf_vector *values, const uint64_t *mask,
                                             int64_t kept);
/* Appends a range of an array in RF_LAYOUT_BYTES to another: its bytes are copied in one piece. */
RF_MUST_CHECK rf_status rf_flat_append_bytes(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                                             const rf_array *array, int64_t first_row,
                                             int64_t row_count);
/* Makes room for `extra` more elements of `data`, and gives the place of the first. */
RF_MUST_CHECK rf_status rf_flat_reserve(rf_context *cx, rf_flat *flat, int64_t extra, void **out);
/* Moves `data` to a wider signed lane if its own does not hold `max`. */
RF_MUST_CHECK rf_status rf_flat_widen(rf_context *cx, rf_flat *flat, int64_t max);
/* Gives back spare room. */
RF_MUST_CHECK rf_status rf_flat_trim(rf_context *cx, rf_flat *flat);
/* What it holds, valid until the next change. `arena` is for the nodes of the tree. */
RF_MUST_CHECK rf_status rf_flat_view(rf_context *cx, rf_arena *arena, rf_flat *flat, rf_array *out);

/* The layouts of varying size, which rf_flat_append calls. `ends` is NULL or spreads `values`. */
RF_MUST_CHECK rf_status rf_flat_write_strings(rf_context *cx, rf_flat *flat,
                                              const rf_vector *values, const int64_t *ends);
RF_MUST_CHECK rf_status rf_flat_write_boxes(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                                            const rf_vector *values);

#endif
