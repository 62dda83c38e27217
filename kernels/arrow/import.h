/* Arrow arrays in: validated in full, and then trusted by everything else.
 *
 * Checked are lengths, offsets and buffers, run ends, string and list offsets, views, UTF-8, codes
 * and the precision of decimals. A refusal is RF_ERROR_INVALID, and names the place and the values.
 * Nothing is copied but a buffer that is not aligned, and codes that are out of range under nulls.
 * The cost is one pass over ends, offsets, codes, text and decimals; other values are not read. */
#ifndef RF_KERNELS_ARROW_IMPORT_H
#define RF_KERNELS_ARROW_IMPORT_H

#include "kernels/arrow/schema.h"

/* Moves `array` into `arena`, which releases it; also on failure. `model` must last as long. */
RF_MUST_CHECK rf_status rf_import_array(rf_context *cx, rf_arena *arena, const rf_array *model,
                                        struct ArrowArray *array, rf_array *out);
/* The same, but `array` stays the caller's and must outlast `out`. An earlier import that is still
 * alive may serve as `model`: a dictionary that both share is then checked and unpacked once. */
RF_MUST_CHECK rf_status rf_import_borrowed(rf_context *cx, rf_arena *arena, const rf_array *model,
                                           const struct ArrowArray *array, rf_array *out);

/* The columns of an imported record batch, each with the batch's offset and length. A batch with
 * null rows is refused. */
RF_MUST_CHECK rf_status rf_batch_columns(rf_context *cx, rf_arena *arena, const rf_array *batch,
                                         rf_array **out);

#endif
