/* count: the simplest accumulator. A run counts as its selected rows. */
#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/compute/accumulator.h"

static rf_status scatter(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights) {
    int64_t *counts = rf_state(states, 0);
    const rf_vector entries = *values;
    if (!weights && states->group_count <= RF_CACHED_STATES) {
        for (int64_t i = 0; i < entries.count; i++)
            counts[ids[i]] += rf_vector_is_valid(&entries, i);
        return RF_OK;
    }
    for (int64_t i = 0; i < entries.count; i++) {
        rf_fetch_state(counts, sizeof *counts, ids, i, entries.count);
        if (rf_vector_is_valid(&entries, i))
            RF_TRY(rf_add_rows(cx, &counts[ids[i]], weights ? weights[i] : 1));
    }
    return RF_OK;
}

static rf_status reduce(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                        const uint64_t *mask, int64_t first, int64_t end) {
    (void)values;
    return rf_add_rows(cx, rf_state(states, id), cx->simd->reduce->count_bits(mask, first, end));
}

static rf_status weigh(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                       const int64_t *weights, int64_t total) {
    (void)values;
    (void)weights;
    return rf_add_rows(cx, rf_state(states, id), total);
}

static rf_status merge(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count) {
    const rf_vector no_nulls = {.count = count};
    return scatter(cx, states, &no_nulls, ids, rf_state(from, first));
}

static rf_status finish(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                        const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    void *counts = rf_vector_make(cx, arena, aggregate->type, RF_LANE_I64, count, out);
    RF_NEED(counts);
    memcpy(counts, rf_state(states, first), (size_t)count * sizeof(int64_t));
    return RF_OK;
}

static const rf_accumulator counter = {.state_size = sizeof(int64_t),
                                       .takes_any_lane = true,
                                       .ignores_values = true,
                                       .scatter = scatter,
                                       .reduce = reduce,
                                       .weigh = weigh,
                                       .merge = merge};

const rf_aggregate rf_count_aggregate = {"count", &counter, &rf_type_int64, finish};
