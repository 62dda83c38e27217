/* The host's aggregates. Each becomes an accumulator that can only scatter: the host gets a value,
 * a state and, if it reads runs, a row count for each entry that counts. */
#include "exec/api/extensions.h"
#include "exec/api/host_values.h"
#include "exec/api/registry.h"
#include "exec/operators/custom_host.h"
#include "kernels/compute/groups.h"

enum { MAX_STATE_SIZE = 1 << 30 };

typedef struct host_aggregate {
    rf_accumulator accumulator; /* first, so that the states lead here */
    rf_aggregate aggregate;
    rf_custom_aggregate host;
    const rf_type *argument_type;
} host_aggregate;

static const host_aggregate *aggregate_of(const rf_states *states) {
    return (const host_aggregate *)states->accumulator;
}

static rf_status add_entries(rf_context *cx, rf_arena *scratch, rf_states *states,
                             const rf_vector *values, const int32_t *ids, const int64_t *weights) {
    const host_aggregate *self = aggregate_of(states);
    void **targets;
    int64_t *row_counts;
    uint64_t *mask;
    RF_ALLOC(cx, scratch, targets, values->count);
    RF_ALLOC(cx, scratch, row_counts, values->count);
    RF_NEW(cx, scratch, mask, rf_word_count(values->count));
    rf_inputs inputs = {.states = targets, .row_counts = self->host.reads_runs ? row_counts : NULL};
    for (int64_t i = 0; i < values->count; i++) {
        const int64_t weight = weights ? weights[i] : 1;
        if (ids[i] == RF_NO_GROUP || weight == 0 || !rf_vector_is_valid(values, i))
            continue;
        rf_bit_put(mask, i, true);
        targets[inputs.count] = rf_state(states, ids[i]);
        row_counts[inputs.count++] = weight;
    }
    if (inputs.count == 0)
        return RF_OK;
    RF_TRY(rf_host_values(cx, scratch, values, mask, inputs.count, &inputs.values));
    rf_error error;
    const rf_status status = self->host.add(self->host.context, &inputs, rf_host_error(&error));
    return rf_host_status(cx, status, &error, "aggregate", self->aggregate.name);
}

static rf_status scatter(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights) {
    rf_arena scratch = rf_arena_make(cx->memory);
    const rf_status status = add_entries(cx, &scratch, states, values, ids, weights);
    rf_arena_destroy(&scratch);
    return status;
}

static rf_status merge(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count) {
    const host_aggregate *self = aggregate_of(states);
    rf_error error;
    for (int64_t i = 0; i < count; i++) {
        if (ids[i] == RF_NO_GROUP)
            continue;
        const rf_status status = self->host.merge(self->host.context, rf_state(states, ids[i]),
                                                  rf_state(from, first + i), rf_host_error(&error));
        RF_TRY(rf_host_status(cx, status, &error, "aggregate", self->aggregate.name));
    }
    return RF_OK;
}

static rf_status finish(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                        const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    const host_aggregate *self = aggregate_of(states);
    const void **sources;
    RF_ALLOC(cx, arena, sources, count);
    for (int64_t i = 0; i < count; i++)
        sources[i] = rf_state(states, first + i);
    rf_host_results results;
    rf_error error;
    RF_TRY(rf_host_results_make(cx, arena, aggregate->type, count, &results));
    const rf_status status =
        self->host.finish(self->host.context, sources, &results.outputs, rf_host_error(&error));
    RF_TRY(rf_host_status(cx, status, &error, "aggregate", aggregate->name));
    return rf_host_results_read(&results, aggregate->name, out);
}

static rf_status build_aggregate(rf_context *cx, rf_arena *arena, const char *name,
                                 const void *definition, void **out) {
    const rf_custom_aggregate *host = definition;
    if (!host->add || !host->merge || !host->finish)
        return RF_FAIL(cx, RF_ERROR_INVALID, "an aggregate needs add, merge and finish");
    if (host->state_size == 0 || host->state_size > MAX_STATE_SIZE)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a state takes 1 to %d bytes, not %zu", MAX_STATE_SIZE,
                       host->state_size);
    host_aggregate *self;
    RF_NEW(cx, arena, self, 1);
    self->accumulator = (rf_accumulator){.state_size = (int64_t)(host->state_size + 7) / 8 * 8,
                                         .takes_any_lane = true,
                                         .needs_rows = !host->reads_runs,
                                         .scatter = scatter,
                                         .merge = merge};
    self->aggregate = (rf_aggregate){name, &self->accumulator, .finish = finish};
    self->host = *host;
    *out = self;
    RF_TRY(rf_host_type(cx, arena, host->argument_format, &self->argument_type));
    return rf_host_type(cx, arena, host->result_format, &self->aggregate.type);
}

rf_status rf_register_aggregate(rf_session *session, const char *name,
                                const rf_custom_aggregate *aggregate, rf_error *error) {
    return rf_register_extension(session,
                                 (rf_registration){RF_ENTRY_AGGREGATE, name, aggregate->context,
                                                   aggregate->release, build_aggregate, aggregate},
                                 error);
}

rf_status rf_bind_custom_aggregate(rf_context *cx, rf_arena *arena, rf_session *session,
                                   const char *name, const rf_expr **argument,
                                   const rf_aggregate **out) {
    void *found;
    RF_TRY(rf_find_extension(cx, arena, session, RF_ENTRY_AGGREGATE, name, &found));
    const host_aggregate *self = found;
    *out = self ? &self->aggregate : NULL;
    if (!self || !argument)
        return RF_OK;
    return rf_host_argument(cx, arena, name, 1, self->argument_type, argument);
}
