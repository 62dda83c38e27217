/* Ordinals: numbers that rise through an input whose morsels are read by several threads.
 *
 *     | morsel | the rows or groups before it in that morsel |
 */
#ifndef RF_EXEC_OPERATORS_ORDINALS_H
#define RF_EXEC_OPERATORS_ORDINALS_H

#include "kernels/column/vector.h"

int64_t rf_first_ordinal(int64_t morsel);
/* The positions, in I32, that put distinct ordinals in order. */
RF_MUST_CHECK rf_status rf_order_ordinals(rf_context *cx, rf_arena *arena,
                                          const rf_vector *ordinals, int threads, rf_vector *out);

#endif
