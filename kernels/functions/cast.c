/* Casts: a conversion for each pair of families of types, and one place that turns the entries that
 * it flags into an error or into nulls. */
#include "kernels/functions/cast.h"

#include <math.h>
#include <stdio.h>

#include "kernels/base/calendar.h"
#include "kernels/functions/cast_text.h"
#include "kernels/functions/kernel.h"
#include "kernels/functions/rescale.h"
#include "kernels/functions/types.h"

/* As in cast_text.h. `*failed` arrives NULL. */
typedef rf_status (*conversion)(rf_context *cx, rf_arena *arena, const rf_call *call,
                                rf_vector *out, bool **failed);

static rf_status relabel(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                         bool **failed) {
    (void)failed;
    if (call->args->type->id == RF_TYPE_NULL)
        return rf_vector_repeat(cx, arena, call->type, (rf_value){.is_null = true}, call->count,
                                out);
    *out = *call->args;
    out->type = call->type;
    return RF_OK;
}

static rf_rescaling rescaling_of(const rf_type *from, const rf_type *to) {
    return rf_rescaling_between(from, to,
                                to->id == RF_TYPE_DATE ? RF_ROUND_DOWN : RF_ROUND_NEAREST);
}

static rf_status recount(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                         bool **failed) {
    return rf_rescale(cx, arena, call->args, rescaling_of(call->args->type, call->type), call->type,
                      out, failed);
}

static rf_status time_of_day(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                             bool **failed) {
    const rf_type *from = call->args->type;
    const int64_t per_day = rf_units_per_day(from->unit), *values;
    const rf_divisor day = rf_divisor_make((uint64_t)per_day);
    RF_TRY(rf_read_integers(cx, arena, call->args, &values));
    rf_vector times;
    uint64_t *rests = rf_vector_make(cx, arena, from, RF_LANE_I64, call->count, &times);
    RF_NEED(rests);
    for (int64_t i = 0; i < call->count; i++)
        rests[i] =
            (uint64_t)values[i] - (uint64_t)rf_divide_down(values[i], day) * (uint64_t)per_day;
    return rf_rescale(cx, arena, &times, rf_rescaling_between(from, call->type, RF_ROUND_DOWN),
                      call->type, out, failed);
}

enum { EXACT_BITS = 53 }; /* a double holds integers of this size exactly */

double rf_exact_to_real(rf_i128 value, int scale) {
    const rf_i128 unit = rf_power_of_ten(scale);
    if (scale == 0 || (value < 0 ? -(rf_u128)value : (rf_u128)value) >> EXACT_BITS == 0)
        return (double)value / (double)unit;
    const rf_i128 whole = value / unit;
    return (double)whole + (double)(value - whole * unit) / (double)unit;
}

static rf_status exact_to_real(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                               bool **failed) {
    (void)failed;
    const int scale = call->args->type->scale;
    const double unit = (double)rf_power_of_ten(scale);
    const int64_t count = call->count, exact = INT64_C(1) << EXACT_BITS;
    rf_vector from;
    double *reals;
    RF_TRY(rf_vector_to_computable(cx, arena, call->args, &from));
    RF_ALLOC(cx, arena, reals, count);
    if (from.lane == RF_LANE_I128) {
        for (int64_t i = 0; i < count; i++)
            reals[i] = rf_exact_to_real(((const rf_i128 *)from.data)[i], scale);
    } else if (from.lane == RF_LANE_I64) {
        const int64_t *values = from.data;
        for (int64_t i = 0; i < count; i++)
            reals[i] = scale == 0 ? (double)values[i]
                       : values[i] > -exact && values[i] < exact
                           ? (double)values[i] / unit
                           : rf_exact_to_real(values[i], scale);
    } else {
        RF_TRY(rf_vector_to_lane(cx, arena, &from, RF_LANE_I32, &from));
        const int32_t *values = from.data;
        for (int64_t i = 0; i < count; i++)
            reals[i] = scale == 0 ? values[i] : values[i] / unit;
    }
    return rf_give_reals(cx, arena, call, reals, out);
}

/* Halves go to the even integer, but away from zero in a decimal. */
static rf_status real_to_exact(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                               bool **failed) {
    const double unit = (double)rf_power_of_ten(call->type->scale), *reals;
    const bool to_even = rf_type_is_whole(call->type);
    rf_i128 min, max;
    rf_type_range(call->type, &min, &max);
    RF_TRY(rf_read_reals(cx, arena, call->args, &reals));
    const int64_t count = call->count;
    /* Adding this rounds a number below 2^51 to even, and leaves it in the sum's lowest bits. Any
     * other number comes out beyond that bound. */
    const union real_bits {
        double real;
        uint64_t bits;
    } shift = {0x1.8p52};
    const int64_t small = INT64_C(1) << 51;
    int64_t *narrow;
    RF_ALLOC(cx, arena, narrow, count);
    for (int64_t i = 0; i < count; i++) {
        const union real_bits sum = {(to_even ? reals[i] : rf_round(reals[i] * unit)) + shift.real};
        narrow[i] = (int64_t)(sum.bits - shift.bits);
    }
    RF_TRY(rf_give_integers(cx, arena, call, narrow, out));
    if (out->bounds.min >= min && out->bounds.min > -small && out->bounds.max <= max &&
        out->bounds.max < small)
        return RF_OK;
    rf_i128 *values = rf_vector_make(cx, arena, call->type, RF_LANE_I128, count, out);
    RF_NEED(values);
    RF_ALLOC(cx, arena, *failed, count);
    for (int64_t i = 0; i < count; i++) {
        const double real = to_even ? rint(reals[i]) : rf_round(reals[i] * unit);
        const rf_i128 value = fabs(real) < 0x1p63    ? (int64_t)real
                              : fabs(real) < 0x1p127 ? (rf_i128)real
                                                     : max + 1;
        (*failed)[i] = value < min || value > max;
        values[i] = (*failed)[i] ? 0 : value;
    }
    return rf_vector_to_computable(cx, arena, out, out);
}

static rf_status real_to_real(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                              bool **failed) {
    RF_TRY(rf_vector_to_lane(cx, arena, call->args, call->type->lane, out));
    out->type = call->type;
    if (call->type->lane == RF_LANE_F64)
        return RF_OK;
    const double *reals = call->args->data;
    const float *singles = out->data;
    RF_ALLOC(cx, arena, *failed, call->count);
    for (int64_t i = 0; i < call->count; i++)
        (*failed)[i] = isinf(singles[i]) && !isinf(reals[i]);
    return RF_OK;
}

static rf_status number_to_bool(rf_context *cx, rf_arena *arena, const rf_call *call,
                                rf_vector *out, bool **failed) {
    (void)failed;
    rf_vector zero;
    RF_TRY(rf_vector_repeat(cx, arena, call->args->type, (rf_value){0}, 1, &zero));
    return rf_call_pair(cx, arena, &rf_function_compare[RF_NE], call, *call->args, zero, out);
}

static conversion find_conversion(const rf_type *from, const rf_type *to);

static rf_status bool_to_number(rf_context *cx, rf_arena *arena, const rf_call *call,
                                rf_vector *out, bool **failed) {
    static const int8_t zero = 0, one = 1;
    rf_vector digits;
    int8_t *data = rf_vector_make(cx, arena, &rf_type_int8, RF_LANE_I8, call->count, &digits);
    RF_NEED(data);
    cx->simd->move->blend(call->args->data, &one, 0, &zero, 0, 1, call->count, data);
    digits.bounds = (rf_bounds){true, 0, 1};
    rf_call next = *call;
    next.args = &digits;
    return find_conversion(digits.type, call->type)(cx, arena, &next, out, failed);
}

static conversion find_number_conversion(const rf_type *from, const rf_type *to) {
    if (from->id == RF_TYPE_BOOL)
        return bool_to_number;
    if (to->id == RF_TYPE_BOOL)
        return number_to_bool;
    if (from->id == RF_TYPE_FLOAT)
        return to->id == RF_TYPE_FLOAT ? real_to_real : real_to_exact;
    return to->id == RF_TYPE_FLOAT ? exact_to_real : recount;
}

static conversion find_conversion(const rf_type *from, const rf_type *to) {
    if (from->id == RF_TYPE_UNSUPPORTED)
        return NULL;
    if (from->id == RF_TYPE_NULL || rf_type_equal(from, to))
        return relabel;
    if (to->id == RF_TYPE_NULL || to->form == RF_FORM_FIXED || to->id > RF_TYPE_BINARY)
        return NULL;
    if (to->lane == RF_LANE_STRING && from->id == to->id)
        return relabel;
    if (to->id == RF_TYPE_STRING)
        return rf_convert_to_text;
    if (from->id == RF_TYPE_STRING)
        return to->id == RF_TYPE_BINARY ? rf_convert_to_binary : rf_convert_from_text;
    if (from->id <= RF_TYPE_DECIMAL && to->id <= RF_TYPE_DECIMAL)
        return find_number_conversion(from, to);
    if (from->id == to->id || (rf_type_is_moment(from) && rf_type_is_moment(to)))
        return recount;
    return from->id == RF_TYPE_TIMESTAMP && to->id == RF_TYPE_TIME ? time_of_day : NULL;
}

static rf_status cast(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_type *from = call->args->type;
    bool *failed = NULL;
    RF_TRY(find_conversion(from, call->type)(cx, arena, call, out, &failed));
    if (rf_first_wanted(call, failed) < 0)
        return RF_OK;
    const bool is_text = from->id == RF_TYPE_STRING;
    char cause[2 * sizeof(rf_short_text)];
    (void)snprintf(cause, sizeof cause, is_text ? "cannot read as %s" : "overflow in a cast to %s",
                   rf_type_name(call->type).text);
    return rf_check_flags(cx, arena, call, failed, is_text ? RF_ERROR_VALUE : RF_ERROR_OVERFLOW,
                          cause);
}

static rf_status try_cast(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    bool *failed = NULL;
    RF_TRY(find_conversion(call->args->type, call->type)(cx, arena, call, out, &failed));
    if (!failed)
        return RF_OK;
    uint64_t *converted;
    RF_ALLOC(cx, arena, converted, rf_word_count(call->count));
    cx->simd->compare->range(failed, RF_LANE_I8, call->count, 0, 0, converted);
    out->validity = converted;
    return RF_OK;
}

static bool never_fails(const rf_type *from, const rf_type *to) {
    const conversion convert = find_conversion(from, to);
    if (convert == recount) {
        const rf_rescaling how = rescaling_of(from, to);
        rf_i128 min, max;
        rf_type_range(from, &min, &max);
        return rf_rescale_fits(min, max, &how, to);
    }
    if (convert == bool_to_number)
        return to->id != RF_TYPE_DECIMAL || to->precision > to->scale;
    return convert == relabel || convert == rf_convert_to_text || convert == exact_to_real ||
           convert == number_to_bool || convert == time_of_day ||
           (convert == real_to_real && to->lane == RF_LANE_F64);
}

rf_status rf_cast_bind(rf_context *cx, const rf_type *from, const rf_type *to, bool or_null,
                       rf_bound_function *out) {
    static const rf_function checked = {.name = "cast", .kernel = cast},
                             safe = {.name = "cast", .kernel = cast, .never_fails = true},
                             lenient = {
                                 .name = "try_cast", .kernel = try_cast, .never_fails = true};
    if (!find_conversion(from, to))
        return RF_FAIL(cx, RF_ERROR_TYPE, "cannot cast %s to %s", rf_type_name(from).text,
                       rf_type_name(to).text);
    const rf_function *unsafe = or_null ? &lenient : &checked;
    *out = (rf_bound_function){.function = never_fails(from, to) ? &safe : unsafe, .type = to};
    return RF_OK;
}

rf_status rf_cast_column(rf_context *cx, rf_arena *arena, const rf_column *column,
                         const rf_type *to, rf_column *out) {
    const rf_column from = *column;
    *out = from;
    if (rf_type_equal(from.values.type, to))
        return RF_OK;
    rf_bound_function bound;
    RF_TRY(rf_cast_bind(cx, from.values.type, to, false, &bound));
    return rf_apply(cx, arena, &bound, &from, 1, NULL, out);
}

rf_status rf_cast_value(rf_context *cx, rf_arena *arena, const rf_type *from, rf_value value,
                        const rf_type *to, rf_value *out) {
    rf_vector one;
    RF_TRY(rf_vector_repeat(cx, arena, from, value, 1, &one));
    rf_column column = rf_column_flat(one);
    RF_TRY(rf_cast_column(cx, arena, &column, to, &column));
    *out = rf_column_get(&column, 0);
    return RF_OK;
}
