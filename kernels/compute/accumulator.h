/* Ids to states: what an aggregate keeps for each group, and how values reach it.
 *
 * An accumulator knows values, never encodings. It has to scatter; the other two ways in are
 * faster special cases. fold.h picks among them for each batch. */
#ifndef RF_KERNELS_COMPUTE_ACCUMULATOR_H
#define RF_KERNELS_COMPUTE_ACCUMULATOR_H

#include "kernels/column/column.h"

/* The states of one aggregate. They start zeroed, and lie side by side from index RF_NO_GROUP on:
 * a loop may add unselected entries to that first state, which nothing reads. */
typedef struct rf_states {
    const struct rf_accumulator *accumulator;
    const rf_type *type; /* of the argument */
    rf_arena *arena;     /* for the states, and for whatever they keep */
    rf_buffer buffer;
    int64_t group_count;
} rf_states;

/* In all three ways in, `values` has passed rf_vector_to_computable unless `takes_any_lane`. */
typedef struct rf_accumulator {
    int64_t state_size; /* a multiple of 8 */
    bool takes_any_lane;
    bool needs_rows;      /* it cannot take weights */
    bool ignores_values;  /* it only asks which are null */
    bool ignores_repeats; /* any weight above 0 acts as 1 */
    /* Adds entry i, if not null, to group ids[i]: weights[i] times (maybe 0), or once if NULL. */
    rf_status (*scatter)(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights);
    /* Optional. Adds to one group the entries in [first, end) that `mask` selects; none is null. */
    rf_status (*reduce)(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                        const uint64_t *mask, int64_t first, int64_t end);
    /* Optional. Adds to one group each entry, weights[i] times; `total` in all. Nulls weigh 0. */
    rf_status (*weigh)(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                       const int64_t *weights, int64_t total);
    /* Adds state first + i of `from` to group ids[i], for each i below `count`. */
    rf_status (*merge)(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count);
} rf_accumulator;

/* An aggregate is an accumulator and a way to read it. sum and avg share one accumulator. */
typedef struct rf_aggregate {
    const char *name;
    const rf_accumulator *accumulator;
    const rf_type *type; /* of the result */
    /* The results of the groups [first, first + count). */
    rf_status (*finish)(rf_context *cx, rf_arena *arena, const struct rf_aggregate *aggregate,
                        const rf_states *states, int64_t first, int64_t count, rf_vector *out);
} rf_aggregate;

typedef enum rf_aggregate_id {
    RF_AGGREGATE_COUNT, /* int64 */
    RF_AGGREGATE_SUM, /* decimal(38, scale) of integers, booleans and decimals; float64 of floats */
    RF_AGGREGATE_AVG, /* float64 */
    RF_AGGREGATE_MIN, /* the argument's type */
    RF_AGGREGATE_MAX
} rf_aggregate_id;

/* The built-in accumulators, and the ways to read them. */
extern const rf_aggregate rf_count_aggregate, rf_exact_sum, rf_exact_avg, rf_float_sum,
    rf_float_avg, rf_min_aggregate, rf_max_aggregate;

/* A built-in aggregate for an argument type, or RF_ERROR_TYPE. */
RF_MUST_CHECK rf_status rf_aggregate_bind(rf_context *cx, rf_arena *arena, rf_aggregate_id id,
                                          const rf_type *argument, rf_aggregate *out);

static inline rf_states rf_states_make(rf_arena *arena, const rf_accumulator *accumulator,
                                       const rf_type *type) {
    return (rf_states){.accumulator = accumulator, .type = type, .arena = arena};
}

/* Makes sure that the groups below `group_count` have states. */
RF_MUST_CHECK rf_status rf_states_reserve(rf_context *cx, rf_states *states, int64_t group_count);

/* Adds rows to a state's count, which may overflow only where runs stand for them. */
static inline rf_status rf_add_rows(rf_context *cx, int64_t *count, int64_t rows) {
    if (__builtin_add_overflow(*count, rows, count))
        return RF_FAIL(cx, RF_ERROR_OVERFLOW, "a group has more than 2^63 - 1 rows");
    return RF_OK;
}

RF_INLINE void *rf_state(const rf_states *states, int64_t id) {
    return (char *)states->buffer.data + (id + 1) * states->accumulator->state_size;
}

/* With many groups each state is a cache miss, so a loop asks for the state of a later entry. */
RF_INLINE void rf_fetch_state(const void *states, size_t state_size, const int32_t *ids, int64_t i,
                              int64_t count) {
    enum { AHEAD = 48 };
    if (i + AHEAD < count)
        __builtin_prefetch((const char *)states + ids[i + AHEAD] * (int64_t)state_size);
}

#endif
