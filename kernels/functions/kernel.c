/* Arguments, results and failures of value kernels. Each helper is at most one SIMD pass. */
#include "kernels/functions/kernel.h"

#include "kernels/base/format.h"

rf_status rf_read_integers(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                           const int64_t **out) {
    rf_vector wide;
    RF_TRY(rf_vector_to_lane(cx, arena, vector, RF_LANE_I64, &wide));
    *out = wide.data;
    return RF_OK;
}

rf_status rf_read_reals(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                        const double **out) {
    rf_vector wide;
    RF_TRY(rf_vector_to_lane(cx, arena, vector, RF_LANE_F64, &wide));
    *out = wide.data;
    return RF_OK;
}

static rf_vector result_of(const rf_call *call, rf_lane lane, const void *data) {
    return (rf_vector){.type = call->type, .lane = lane, .count = call->count, .data = data};
}

rf_status rf_give_integers(rf_context *cx, rf_arena *arena, const rf_call *call,
                           const int64_t *values, rf_vector *out) {
    *out = result_of(call, RF_LANE_I64, values);
    out->bounds = rf_vector_measure(cx, out);
    return rf_vector_to_lane(cx, arena, out, rf_lane_holding(out->bounds.min, out->bounds.max),
                             out);
}

rf_status rf_give_reals(rf_context *cx, rf_arena *arena, const rf_call *call, const double *values,
                        rf_vector *out) {
    *out = result_of(call, RF_LANE_F64, values);
    return rf_vector_to_lane(cx, arena, out, call->type->lane, out);
}

rf_status rf_give_flags(rf_context *cx, rf_arena *arena, const rf_call *call, const bool *flags,
                        rf_vector *out) {
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, call->count, out);
    RF_NEED(bits);
    cx->simd->compare->range(flags, RF_LANE_I8, call->count, 1, 1, bits);
    return RF_OK;
}

int64_t rf_first_wanted(const rf_call *call, const bool *flags) {
    const bool *next = flags;
    for (; next && (next = __builtin_memchr(next, 1, (size_t)(flags + call->count - next))); next++)
        if (rf_bit_or_all(call->wanted, next - flags))
            return next - flags;
    return -1;
}

rf_status rf_check_flags(rf_context *cx, rf_arena *arena, const rf_call *call, const bool *failed,
                         rf_status status, const char *cause) {
    enum { SHOWN_BYTES = 100 };
    const int64_t entry = rf_first_wanted(call, failed);
    if (entry < 0)
        return RF_OK;
    rf_text text = rf_text_make(cx, arena);
    for (int i = 0; i < call->arg_count; i++) {
        const rf_vector *arg = &call->args[i];
        rf_value value = rf_vector_get(arg, entry * rf_step(arg));
        const bool is_long = arg->lane == RF_LANE_STRING && value.string.size > SHOWN_BYTES;
        if (is_long)
            for (value.string.size = SHOWN_BYTES;
                 value.string.size > 0 && (value.string.bytes[value.string.size] & 0xC0) == 0x80;)
                value.string.size--;
        rf_text_printf(&text, "%s", i ? ", " : "");
        rf_format_quoted(&text, arg->type, &value);
        rf_text_printf(&text, "%s", is_long ? "..." : "");
    }
    RF_TRY(text.status);
    return RF_FAIL(cx, status, "%s: %s", cause, rf_text_get(&text));
}

rf_status rf_call_pair(rf_context *cx, rf_arena *arena, const rf_function *function,
                       const rf_call *call, rf_vector a, rf_vector b, rf_vector *out) {
    const rf_vector args[] = {a, b};
    rf_call pair = *call;
    pair.args = args;
    pair.arg_count = 2;
    pair.options = NULL;
    return function->kernel(cx, arena, &pair, out);
}
