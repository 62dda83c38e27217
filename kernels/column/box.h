/* Struct and list values. They travel through kernels as boxes, which point at a stored array, and
 * are opened only to be compared, hashed or copied. None of these takes a null. */
#ifndef RF_KERNELS_COLUMN_BOX_H
#define RF_KERNELS_COLUMN_BOX_H

#include "kernels/column/vector.h"

/* SQL's order, field by field or item by item, with inner nulls equal and last. */
int rf_box_compare(rf_box a, rf_box b);
/* Whether decoding would give the same bits: the equality of runs. */
bool rf_box_identical(rf_box a, rf_box b);
/* Equal for boxes that rf_box_compare finds equal. */
uint64_t rf_box_hash(rf_box box, uint64_t seed);
/* About the bytes that a flat copy takes, and never fewer than its strings' bytes and items. */
int64_t rf_box_size(rf_box box);
#define RF_BOX_SIZE_CAP                                                                            \
    (INT64_C(1) << 40) /* sizes stop here, so that sums of them cannot overflow */
/* Copies the boxes of `vector`, and all that they point at, into `arena`. */
RF_MUST_CHECK rf_status rf_boxes_keep(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                      rf_vector *out);

#endif
