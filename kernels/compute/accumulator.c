/* The states of an aggregate, and which built-in serves which type. */
#include "kernels/compute/accumulator.h"

#include <string.h>

rf_status rf_states_reserve(rf_context *cx, rf_states *states, int64_t group_count) {
    const int64_t missing =
        (group_count + 1) * states->accumulator->state_size - states->buffer.size;
    if (missing <= 0)
        return RF_OK;
    RF_TRY(rf_buffer_reserve(cx, states->arena, &states->buffer, missing));
    memset((char *)states->buffer.data + states->buffer.size, 0, (size_t)missing);
    states->buffer.size += missing;
    states->group_count = group_count;
    return RF_OK;
}

rf_status rf_aggregate_bind(rf_context *cx, rf_arena *arena, rf_aggregate_id id,
                            const rf_type *argument, rf_aggregate *out) {
    if (id == RF_AGGREGATE_COUNT) {
        *out = rf_count_aggregate;
        return RF_OK;
    }
    if (id == RF_AGGREGATE_MIN || id == RF_AGGREGATE_MAX) {
        *out = id == RF_AGGREGATE_MIN ? rf_min_aggregate : rf_max_aggregate;
        out->type = argument;
        return RF_OK;
    }
    const bool is_sum = id == RF_AGGREGATE_SUM;
    switch (argument->id) {
    case RF_TYPE_FLOAT: *out = is_sum ? rf_float_sum : rf_float_avg; return RF_OK;
    case RF_TYPE_NULL:
    case RF_TYPE_BOOL:
    case RF_TYPE_INTEGER:
    case RF_TYPE_DECIMAL:
        *out = is_sum ? rf_exact_sum : rf_exact_avg;
        return is_sum && argument->scale
                   ? rf_type_decimal(cx, arena, RF_MAX_PRECISION, argument->scale, &out->type)
                   : RF_OK;
    default:
        return RF_FAIL(cx, RF_ERROR_TYPE, "%s needs numbers, not %s", is_sum ? "sum" : "avg",
                       rf_type_name(argument).text);
    }
}
