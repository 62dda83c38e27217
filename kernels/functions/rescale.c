/* Rescaling never reorders values, so checking a vector's bounds checks every entry. The work is
 * then nothing, a SIMD multiplication, or one multiplication for each division. Only a vector that
 * may overflow, or needs 128 bits, is checked entry by entry. */
#include "kernels/functions/rescale.h"

#include "kernels/base/calendar.h"
#include "kernels/functions/kernel.h"
#include "kernels/functions/types.h"

rf_rescaling rf_rescaling_between(const rf_type *from, const rf_type *to, rf_rounding rounding) {
    if (rf_type_is_exact(to))
        return rf_rescaling_of(rf_power_of_ten(to->scale), rf_power_of_ten(from->scale), rounding);
    return rf_rescaling_of(rf_unit_nanos(from->unit), rf_unit_nanos(to->unit), rounding);
}

/* What to add to a magnitude, so that a division that cuts rounds as asked. */
RF_INLINE rf_u128 bias_of(const rf_rescaling *how, bool negative) {
    if (how->rounding == RF_ROUND_NEAREST)
        return (rf_u128)how->down / 2;
    return how->rounding == (negative ? RF_ROUND_DOWN : RF_ROUND_UP) ? (rf_u128)how->down - 1 : 0;
}

bool rf_rescale_value(rf_i128 value, const rf_rescaling *how, rf_i128 *out) {
    const bool negative = value < 0;
    rf_u128 size = negative ? -(rf_u128)value : (rf_u128)value;
    if (how->down > 1)
        size = (size + bias_of(how, negative)) / (rf_u128)how->down;
    const bool overflows = __builtin_mul_overflow(size, (rf_u128)how->up, &size) || size >> 127;
    *out = (rf_i128)(negative ? -size : size);
    return !overflows;
}

bool rf_rescale_fits(rf_i128 min, rf_i128 max, const rf_rescaling *how, const rf_type *type) {
    rf_i128 least, greatest;
    rf_type_range(type, &least, &greatest);
    return rf_rescale_value(min, how, &min) && rf_rescale_value(max, how, &max) && min >= least &&
           max <= greatest;
}

static rf_status rescale_checked(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                 const rf_rescaling *how, const rf_type *type, rf_vector *out,
                                 bool **failed) {
    rf_i128 least, greatest;
    rf_type_range(type, &least, &greatest);
    rf_i128 *values = rf_vector_make(cx, arena, type, RF_LANE_I128, vector->count, out);
    RF_NEED(values);
    RF_ALLOC(cx, arena, *failed, vector->count);
    for (int64_t i = 0; i < vector->count; i++) {
        rf_i128 value = rf_lane_load_wide(vector->data, vector->lane, i);
        const bool fits =
            rf_rescale_value(value, how, &value) && value >= least && value <= greatest;
        values[i] = fits ? value : 0;
        (*failed)[i] = !fits;
    }
    return rf_vector_to_computable(cx, arena, out, out);
}

static rf_status rescale_narrow(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                const rf_rescaling *how, const rf_call *call, rf_vector *out) {
    const rf_divisor down = rf_divisor_make((uint64_t)how->down);
    const uint64_t biases[] = {(uint64_t)bias_of(how, false), (uint64_t)bias_of(how, true)};
    const uint64_t up = (uint64_t)how->up;
    const int64_t *values, count = vector->count;
    int64_t *results;
    RF_TRY(rf_read_integers(cx, arena, vector, &values));
    RF_ALLOC(cx, arena, results, count);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t sign = values[i] < 0 ? UINT64_MAX : 0;
        const uint64_t size = ((uint64_t)values[i] ^ sign) - sign;
        results[i] = (int64_t)(((rf_divide(size + biases[sign & 1], down) * up) ^ sign) - sign);
    }
    return rf_give_integers(cx, arena, call, results, out);
}

rf_status rf_rescale(rf_context *cx, rf_arena *arena, const rf_vector *vector, rf_rescaling how,
                     const rf_type *type, rf_vector *out, bool **failed) {
    const rf_call call = {.type = type, .count = vector->count};
    const bool keeps_values = how.down == 1 && how.up == 1;
    rf_i128 min, max;
    rf_type_range(vector->type, &min, &max);
    rf_vector from = *vector;
    *failed = NULL;
    if (!keeps_values || !rf_rescale_fits(min, max, &how, type)) {
        RF_TRY(rf_vector_to_computable(cx, arena, &from, &from));
        if (from.lane == RF_LANE_I128)
            return rescale_checked(cx, arena, &from, &how, type, out, failed);
        from.bounds = rf_vector_find_bounds(cx, &from);
        min = from.bounds.min;
        max = from.bounds.max;
        if (!rf_rescale_fits(min, max, &how, type))
            return rescale_checked(cx, arena, &from, &how, type, out, failed);
    }
    if (keeps_values) {
        *out = from;
        out->type = type;
        return RF_OK;
    }
    if (how.down == 1) {
        rf_vector up;
        RF_TRY(
            rf_vector_repeat(cx, arena, &rf_type_hugeint, (rf_value){.integer = how.up}, 1, &up));
        return rf_call_pair(cx, arena, &rf_function_arithmetic[RF_MULTIPLY], &call, from, up, out);
    }
    if ((-min > max ? -min : max) + how.down > INT64_MAX ||
        !rf_rescale_fits(min, max, &how, &rf_type_int64))
        return rescale_checked(cx, arena, &from, &how, type, out, failed);
    return rescale_narrow(cx, arena, &from, &how, &call, out);
}
