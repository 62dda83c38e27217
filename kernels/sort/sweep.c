#include "kernels/sort/sweep.h"

#include <string.h>

#include "kernels/base/parallel.h"

typedef struct pass {
    rf_sweep sweep;
    const rf_digits *digits;
    rf_digit_place place, next;
    rf_item_bounds *bounds; /* of each slice */
    rf_buckets buckets;
} pass;

static int64_t slice_start(const pass *job, int slice) {
    return slice ? job->sweep.count * slice / job->sweep.slice_count : 0;
}

static rf_status load_slice(rf_context *cx, void *state, int slice) {
    pass *job = state;
    const int64_t first = slice_start(job, slice);
    const rf_digit_place next = rf_digits_load(job->digits, job->place, job->sweep.items + first,
                                               slice_start(job, slice + 1) - first);
    if (slice == 0)
        job->next = next;
    return rf_check_cancelled(cx);
}

rf_status rf_sweep_load(rf_context *cx, rf_sweep sweep, const rf_digits *digits,
                        rf_digit_place *place) {
    pass job = {sweep, digits, .place = *place};
    RF_TRY(rf_parallel(cx, sweep.slice_count, load_slice, &job));
    *place = job.next;
    return RF_OK;
}

/* A slice takes in the item before it, so that all rise if each does. */
static rf_status measure_slice(rf_context *cx, void *state, int slice) {
    const pass *job = state;
    const uint64_t *items = job->sweep.items;
    const int64_t first = slice_start(job, slice) - (slice > 0), end = slice_start(job, slice + 1);
    int64_t i = first + 1;
    while (i < end && items[i - 1] < items[i])
        i++;
    rf_item_bounds bounds = {items[first], items[i - 1], i == end};
    for (; i < end; i++) {
        bounds.low = items[i] < bounds.low ? items[i] : bounds.low;
        bounds.high = items[i] > bounds.high ? items[i] : bounds.high;
    }
    job->bounds[slice] = bounds;
    return rf_check_cancelled(cx);
}

rf_status rf_sweep_measure(rf_context *cx, rf_sweep sweep, rf_item_bounds *out) {
    rf_item_bounds bounds[RF_MAX_THREADS];
    RF_TRY(rf_parallel(cx, sweep.slice_count, measure_slice, &(pass){sweep, .bounds = bounds}));
    *out = (rf_item_bounds){UINT64_MAX, 0, true};
    for (int slice = 0; slice < sweep.slice_count; slice++) {
        out->low = bounds[slice].low < out->low ? bounds[slice].low : out->low;
        out->high = bounds[slice].high > out->high ? bounds[slice].high : out->high;
        out->are_rising &= bounds[slice].are_rising;
    }
    return RF_OK;
}

static rf_status count_slice(rf_context *cx, void *state, int slice) {
    const pass *job = state;
    const rf_buckets to = job->buckets;
    const uint64_t *items = job->sweep.items;
    uint32_t *counts = memset(to.ends + slice * to.count, 0, (size_t)to.count * sizeof *counts);
    for (int64_t i = slice_start(job, slice), end = slice_start(job, slice + 1); i < end; i++) {
        to.copy[i] = items[i];
        counts[(items[i] - to.low) >> to.shift]++;
    }
    return rf_check_cancelled(cx);
}

static rf_status scatter_slice(rf_context *cx, void *state, int slice) {
    const pass *job = state;
    const rf_buckets to = job->buckets;
    uint64_t *items = job->sweep.items;
    uint32_t *next = to.ends + slice * to.count;
    for (int64_t i = slice_start(job, slice), end = slice_start(job, slice + 1); i < end; i++)
        items[next[(to.copy[i] - to.low) >> to.shift]++] = to.copy[i];
    return rf_check_cancelled(cx);
}

/* Turns the counts into the places where each slice's part of each bucket starts. */
RF_INLINE void add_up(uint32_t *counts, int64_t bucket_count, int slice_count) {
    uint32_t first = 0;
    for (int64_t bucket = 0; bucket < bucket_count; bucket++) {
        for (int slice = 0; slice < slice_count; slice++) {
            const uint32_t size = counts[slice * bucket_count + bucket];
            counts[slice * bucket_count + bucket] = first;
            first += size;
        }
    }
}

rf_status rf_sweep_distribute(rf_context *cx, rf_sweep sweep, rf_buckets buckets) {
    pass job = {sweep, .buckets = buckets};
    RF_TRY(rf_parallel(cx, sweep.slice_count, count_slice, &job));
    if (sweep.slice_count == 1)
        add_up(buckets.ends, buckets.count, 1);
    else
        add_up(buckets.ends, buckets.count, sweep.slice_count);
    return rf_parallel(cx, sweep.slice_count, scatter_slice, &job);
}
