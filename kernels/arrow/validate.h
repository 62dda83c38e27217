/* The checks that read an imported array's buffers. Each takes an array with rows, whose pointers
 * are present and aligned, and runs a fast loop that only says yes or no. A slow loop then finds
 * the place to name, or finds that the odd values all lie under nulls. */
#ifndef RF_KERNELS_ARROW_VALIDATE_H
#define RF_KERNELS_ARROW_VALIDATE_H

#include "kernels/column/array.h"

/* That the `row_count` values of `ends`, a flat array, are positive and rise strictly. */
RF_MUST_CHECK rf_status rf_validate_ends(rf_context *cx, const rf_array *ends);
/* That offsets start at 0 or later, never fall, and end at `limit` at the latest. */
RF_MUST_CHECK rf_status rf_validate_offsets(rf_context *cx, const rf_array *array, int64_t limit);
RF_MUST_CHECK rf_status rf_validate_views(rf_context *cx, const rf_array *array);
/* For a string array whose offsets or views are valid. */
RF_MUST_CHECK rf_status rf_validate_text(rf_context *cx, const rf_array *array);
RF_MUST_CHECK rf_status rf_validate_decimals(rf_context *cx, const rf_array *array);
/* Where codes under nulls are out of range, `array` gets a copy with 0 in their place. */
RF_MUST_CHECK rf_status rf_validate_codes(rf_context *cx, rf_arena *arena, rf_array *array);

#endif
