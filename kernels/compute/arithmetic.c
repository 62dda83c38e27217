/* + - * and /.
 *
 * The operands' bounds give the result's. Where those fit the result's type nothing can overflow,
 * and the loop runs unchecked in the narrowest lane that holds them: a product of two decimal(15,2)
 * values usually takes 32 bits. Only the rest is checked, value by value, in 128 bits. */
#include "kernels/compute/function.h"

static bool compute_checked(rf_arithmetic op, rf_i128 a, rf_i128 b, rf_i128 *out) {
    if (op == RF_ADD)
        return !__builtin_add_overflow(a, b, out);
    return op == RF_SUBTRACT ? !__builtin_sub_overflow(a, b, out)
                             : !__builtin_mul_overflow(a, b, out);
}

/* The extremes of a sum, difference or product lie at the extremes of its operands. */
static rf_bounds result_bounds(rf_arithmetic op, rf_bounds a, rf_bounds b, rf_range allowed) {
    rf_bounds bounds = {a.known && b.known, INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4 && bounds.known; corner++) {
        rf_i128 value;
        compute_checked(op, corner & 1 ? a.max : a.min, corner & 2 ? b.max : b.min, &value);
        bounds.known = value == (int64_t)value && allowed.low <= value && value <= allowed.high;
        bounds.min = rf_min64(bounds.min, (int64_t)value);
        bounds.max = rf_max64(bounds.max, (int64_t)value);
    }
    return bounds;
}

static rf_status compute_in_lane(rf_context *cx, rf_arena *arena, const rf_call *call,
                                 rf_arithmetic op, const rf_vector sides[2], rf_lane lane,
                                 rf_vector *out) {
    void *data = rf_vector_make(cx, arena, call->type, lane, call->count, out);
    RF_NEED(data);
    const rf_operand a = {sides[0].data, sides[0].lane, rf_call_step(call, 0)};
    const rf_operand b = {sides[1].data, sides[1].lane, rf_call_step(call, 1)};
    cx->simd->math->arithmetic(op, a, b, lane, call->count, data);
    return RF_OK;
}

static rf_short_text operand_text(const rf_vector *side, rf_i128 value) {
    const int scale = side->type->scale;
    return rf_decimal_text(value, scale > 0 && scale <= RF_MAX_PRECISION ? scale : 0);
}

static rf_status compute_each(rf_context *cx, rf_arena *arena, const rf_call *call,
                              rf_arithmetic op, const rf_vector sides[2], rf_range allowed,
                              rf_vector *out) {
    const int a_step = rf_call_step(call, 0), b_step = rf_call_step(call, 1);
    const bool is_wide = allowed.high > INT64_MAX;
    void *data = rf_vector_make(cx, arena, call->type, is_wide ? RF_LANE_I128 : RF_LANE_I64,
                                call->count, out);
    RF_NEED(data);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_i128 a = rf_lane_load_wide(sides[0].data, sides[0].lane, i * a_step);
        const rf_i128 b = rf_lane_load_wide(sides[1].data, sides[1].lane, i * b_step);
        rf_i128 value;
        if (!compute_checked(op, a, b, &value) || value < allowed.low || value > allowed.high) {
            if (rf_bit_or_all(call->wanted, i))
                return RF_FAIL(cx, RF_ERROR_OVERFLOW, "overflow: %s %s %s does not fit %s",
                               operand_text(&sides[0], a).text, rf_function_arithmetic[op].name,
                               operand_text(&sides[1], b).text, rf_type_name(call->type).text);
            value = 0;
        }
        if (is_wide)
            ((rf_i128 *)data)[i] = value;
        else
            ((int64_t *)data)[i] = (int64_t)value;
    }
    return RF_OK;
}

static rf_status compute(rf_context *cx, rf_arena *arena, const rf_call *call, rf_arithmetic op,
                         rf_vector *out) {
    rf_vector sides[2];
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[0], &sides[0]));
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[1], &sides[1]));
    if (rf_lane_is_float(call->type->lane)) {
        RF_TRY(compute_in_lane(cx, arena, call, op, sides, RF_LANE_F64, out));
        return rf_vector_to_lane(cx, arena, out, call->type->lane, out);
    }
    rf_range allowed;
    rf_type_range(call->type, &allowed.low, &allowed.high);
    rf_bounds bounds = {0};
    if (sides[0].lane != RF_LANE_I128 && sides[1].lane != RF_LANE_I128) {
        bounds =
            result_bounds(op, rf_vector_bounds(&sides[0]), rf_vector_bounds(&sides[1]), allowed);
        if (!bounds.known)
            bounds = result_bounds(op, rf_vector_measure(cx, &sides[0]),
                                   rf_vector_measure(cx, &sides[1]), allowed);
    }
    if (!bounds.known)
        return compute_each(cx, arena, call, op, sides, allowed, out);
    rf_lane lane = rf_lane_holding(bounds.min, bounds.max);
    for (int side = 0; side < 2; side++)
        lane = sides[side].lane > lane ? sides[side].lane : lane;
    RF_TRY(compute_in_lane(cx, arena, call, op, sides, lane, out));
    out->bounds = bounds;
    return RF_OK;
}

static rf_status add(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compute(cx, arena, call, RF_ADD, out);
}

static rf_status subtract(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compute(cx, arena, call, RF_SUBTRACT, out);
}

static rf_status multiply(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compute(cx, arena, call, RF_MULTIPLY, out);
}

static rf_status divide(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compute(cx, arena, call, RF_DIVIDE, out);
}

const rf_function rf_function_arithmetic[4] = {
    [RF_ADD] = {"+", add, .takes_constants = true},
    [RF_SUBTRACT] = {"-", subtract, .takes_constants = true},
    [RF_MULTIPLY] = {"*", multiply, .takes_constants = true},
    [RF_DIVIDE] = {"/", divide, .takes_constants = true, .never_fails = true},
};
