/* Sweeps: the passes of a radix sort over one range of items, each in slices that threads share.
 *
 * Every slice counts its own items in each bucket. A bucket then takes the slices' items in the
 * order of the slices, so the result is that of one thread. */
#ifndef RF_KERNELS_SORT_SWEEP_H
#define RF_KERNELS_SORT_SWEEP_H

#include "kernels/sort/digits.h"

typedef struct rf_sweep {
    uint64_t *items;
    int64_t count;
    int slice_count; /* at most RF_MAX_THREADS, and fewer than the items */
} rf_sweep;

typedef struct rf_item_bounds {
    uint64_t low, high;
    bool are_rising;
} rf_item_bounds;

/* An item belongs in bucket (item - low) >> shift. */
typedef struct rf_buckets {
    uint64_t low;
    int shift;
    int64_t count;
    uint64_t *copy; /* room for the items */
    uint32_t
        *ends; /* room for `count` for each slice; the last slice's say where the buckets end */
} rf_buckets;

/* rf_digits_load, which moves `place` on. */
RF_MUST_CHECK rf_status rf_sweep_load(rf_context *cx, rf_sweep sweep, const rf_digits *digits,
                                      rf_digit_place *place);
RF_MUST_CHECK rf_status rf_sweep_measure(rf_context *cx, rf_sweep sweep, rf_item_bounds *out);
/* Moves each item to its bucket, stably. */
RF_MUST_CHECK rf_status rf_sweep_distribute(rf_context *cx, rf_sweep sweep, rf_buckets buckets);

#endif
