/* The casts to and from strings. A conversion turns call->args[0] into call->type, and may point
 * `*failed` at flags for the entries that it could not convert. */
#ifndef RF_KERNELS_FUNCTIONS_CAST_TEXT_H
#define RF_KERNELS_FUNCTIONS_CAST_TEXT_H

#include "kernels/compute/function.h"

RF_MUST_CHECK rf_status rf_convert_to_text(rf_context *cx, rf_arena *arena, const rf_call *call,
                                           rf_vector *out, bool **failed);
RF_MUST_CHECK rf_status rf_convert_from_text(rf_context *cx, rf_arena *arena, const rf_call *call,
                                             rf_vector *out, bool **failed);
/* \xAB stands for one byte, and every other byte for itself. */
RF_MUST_CHECK rf_status rf_convert_to_binary(rf_context *cx, rf_arena *arena, const rf_call *call,
                                             rf_vector *out, bool **failed);

#endif
