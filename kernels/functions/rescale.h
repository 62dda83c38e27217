/* Counting in another step: value / down, rounded, x up. Casts between integers, decimals and units
 * of time are this, and so are round, floor and date_trunc. */
#ifndef RF_KERNELS_FUNCTIONS_RESCALE_H
#define RF_KERNELS_FUNCTIONS_RESCALE_H

#include "kernels/column/vector.h"

typedef struct rf_rescaling {
    rf_i128 down, up; /* both positive */
    rf_rounding rounding;
} rf_rescaling;

/* From counts of a step `from` long to counts of one `to` long. One length divides the other. */
static inline rf_rescaling rf_rescaling_of(rf_i128 from, rf_i128 to, rf_rounding rounding) {
    return (rf_rescaling){to > from ? to / from : 1, from > to ? from / to : 1, rounding};
}

/* Between two numbers that are not floats, or between two types of time. */
rf_rescaling rf_rescaling_between(const rf_type *from, const rf_type *to, rf_rounding rounding);
/* False if the result overflows 128 bits. */
bool rf_rescale_value(rf_i128 value, const rf_rescaling *how, rf_i128 *out);
/* Whether all of [min, max] comes out inside `type`. */
bool rf_rescale_fits(rf_i128 min, rf_i128 max, const rf_rescaling *how, const rf_type *type);

/* `*failed` flags the entries that fall outside `type`, or is NULL if the bounds rule that out. */
RF_MUST_CHECK rf_status rf_rescale(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                   rf_rescaling how, const rf_type *type, rf_vector *out,
                                   bool **failed);

#endif
