/* Functions of numbers. Floats follow IEEE 754 and never fail; integers and decimals are exact. */
#include <math.h>

#include "kernels/functions/builtin.h"
#include "kernels/functions/kernel.h"
#include "kernels/functions/rescale.h"

typedef enum real_function {
    ABS,
    SQRT,
    CBRT,
    EXP,
    LN,
    LOG2,
    LOG10,
    SIN,
    COS,
    TAN,
    ASIN,
    ACOS,
    ATAN,
    POWER,
    ATAN2,
    FMOD,
    QUOTIENT
} real_function;

static rf_status map_reals(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    static double (*const functions[])(double) = {fabs, sqrt, cbrt, exp,  log,  log2, log10,
                                                  sin,  cos,  tan,  asin, acos, atan};
    const int variant = rf_variant(call);
    const int64_t count = call->count;
    const double *values;
    double *results;
    RF_TRY(rf_read_reals(cx, arena, call->args, &values));
    RF_ALLOC(cx, arena, results, count);
    for (int64_t i = 0; i < count; i++) /* two are single instructions, and not worth a call */
        results[i] = variant == ABS    ? fabs(values[i])
                     : variant == SQRT ? (values[i] < 0 ? NAN : sqrt(values[i]))
                                       : functions[variant](values[i]);
    return rf_give_reals(cx, arena, call, results, out);
}

/* fmod, which takes a step for each bit of the quotient, unless a double holds that quotient. The
 * division may round it up by one; the fused multiplication is then exact. */
RF_INLINE double real_remainder(double x, double y) {
    const double size = fabs(x), by = fabs(y), quotient = size / by;
    if (!(quotient < 0x1p52) || isinf(by))
        return fmod(x, y);
    const double whole = (double)(int64_t)quotient, rest = fma(-whole, by, size);
    return copysign(rest < 0 ? fma(1 - whole, by, size) : rest, x);
}

static rf_status map_pairs(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int variant = rf_variant(call);
    const int64_t a_step = rf_step(&call->args[0]), b_step = rf_step(&call->args[1]);
    const double *a, *b;
    double *results;
    bool *failed;
    RF_TRY(rf_read_reals(cx, arena, &call->args[0], &a));
    RF_TRY(rf_read_reals(cx, arena, &call->args[1], &b));
    RF_ALLOC(cx, arena, results, call->count);
    RF_ALLOC(cx, arena, failed, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const double x = a[i * a_step], y = b[i * b_step];
        failed[i] = variant == QUOTIENT && y == 0;
        results[i] = variant == QUOTIENT ? x / y
                     : variant == FMOD   ? real_remainder(x, y)
                     : variant == ATAN2  ? atan2(x, y)
                     : y == 2            ? x * x
                                         : pow(x, y);
    }
    RF_TRY(rf_check_flags(cx, arena, call, failed, RF_ERROR_VALUE, "division by zero"));
    return rf_give_reals(cx, arena, call, results, out);
}

enum { IS_NAN, IS_INFINITE, IS_FINITE };

static rf_status classify(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int variant = rf_variant(call);
    const double *values = call->args->data;
    bool *flags;
    RF_ALLOC(cx, arena, flags, call->count);
    for (int64_t i = 0, count = call->count; i < count; i++)
        flags[i] = variant == IS_NAN        ? isnan(values[i])
                   : variant == IS_INFINITE ? isinf(values[i])
                                            : isfinite(values[i]);
    return rf_give_flags(cx, arena, call, flags, out);
}

static rf_status sign(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    rf_vector from;
    RF_TRY(rf_vector_to_computable(cx, arena, call->args, &from));
    if (from.lane < RF_LANE_I64)
        RF_TRY(rf_vector_to_lane(cx, arena, &from, RF_LANE_I64, &from));
    int8_t *signs = rf_vector_make(cx, arena, call->type, RF_LANE_I8, call->count, out);
    RF_NEED(signs);
    const double *reals = from.data;
    const int64_t *narrow = from.data;
    const rf_i128 *wide = from.data;
    for (int64_t i = 0; i < from.count; i++)
        signs[i] = (int8_t)(from.lane == RF_LANE_F64   ? (reals[i] > 0) - (reals[i] < 0)
                            : from.lane == RF_LANE_I64 ? (narrow[i] > 0) - (narrow[i] < 0)
                                                       : (wide[i] > 0) - (wide[i] < 0));
    out->bounds = (rf_bounds){true, -1, 1};
    return RF_OK;
}

/* x times its sign, which leaves the overflow of the least integer to the multiplication. */
static rf_status absolute(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    if (call->type->id == RF_TYPE_FLOAT)
        return map_reals(cx, arena, call, out);
    RF_TRY(rf_vector_to_computable(cx, arena, call->args, out));
    const rf_vector from = *out;
    const rf_bounds bounds = rf_vector_bounds(&from);
    if (bounds.known && bounds.min >= 0)
        return RF_OK;
    rf_vector signs;
    if (from.lane == RF_LANE_I128) {
        RF_TRY(sign(cx, arena, call, &signs));
    } else {
        static const int8_t minus = -1, plus = 1;
        uint64_t *negative;
        RF_ALLOC(cx, arena, negative, rf_word_count(from.count));
        int8_t *data = rf_vector_make(cx, arena, call->type, RF_LANE_I8, from.count, &signs);
        RF_NEED(data);
        cx->simd->compare->range(from.data, from.lane, from.count, bounds.min, -1, negative);
        cx->simd->move->blend(negative, &minus, 0, &plus, 0, 1, from.count, data);
        signs.bounds = (rf_bounds){true, -1, 1};
    }
    signs.type = &rf_type_int8;
    return rf_call_pair(cx, arena, &rf_function_arithmetic[RF_MULTIPLY], call, from, signs, out);
}

static rf_status round_reals(rf_context *cx, rf_arena *arena, const rf_call *call, int64_t places,
                             rf_vector *out) {
    const rf_rounding rounding = (rf_rounding)rf_variant(call);
    const double unit = pow(10, fabs((double)places)), *values;
    const int64_t count = call->count;
    double *results;
    RF_TRY(rf_read_reals(cx, arena, call->args, &values));
    RF_ALLOC(cx, arena, results, count);
    for (int64_t i = 0; i < count && places != 0; i++)
        results[i] = places > 0 ? values[i] * unit : values[i] / unit;
    cx->simd->math->round(places ? results : values, count, rounding, results);
    for (int64_t i = 0; i < count && places != 0; i++) {
        const double result = places > 0 ? results[i] / unit : results[i] * unit;
        results[i] = isfinite(result) ? result : places > 0 || !isfinite(values[i]) ? values[i] : 0;
    }
    return rf_give_reals(cx, arena, call, results, out);
}

/* To a constant number of places, or to none. A decimal result has just those places. */
static rf_status round_to(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int64_t places =
        call->arg_count > 1 ? (int64_t)rf_vector_get(&call->args[1], 0).integer : 0;
    const int scale = call->args->type->scale;
    if (call->type->id == RF_TYPE_FLOAT)
        return round_reals(cx, arena, call, places, out);
    if (places < scale - RF_MAX_PRECISION)
        return rf_vector_repeat(cx, arena, call->type, (rf_value){0}, call->count, out);
    const int kept = (int)rf_min64(places, scale);
    const rf_rescaling how = {rf_power_of_ten(scale - kept),
                              rf_power_of_ten(call->type->scale - kept),
                              (rf_rounding)rf_variant(call)};
    bool *failed;
    RF_TRY(rf_rescale(cx, arena, call->args, how, call->type, out, &failed));
    return rf_check_flags(cx, arena, call, failed, RF_ERROR_OVERFLOW, "overflow in rounding");
}

/* The quotient is cut toward zero, and the remainder has the dividend's sign. */
static rf_status divide_wide(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_vector *a = &call->args[0], *b = &call->args[1];
    const bool remainder = rf_variant(call) == FMOD;
    rf_i128 min, max;
    rf_type_range(call->type, &min, &max);
    rf_i128 *results = rf_vector_make(cx, arena, call->type, RF_LANE_I128, call->count, out);
    RF_NEED(results);
    bool *by_zero, *overflows;
    RF_ALLOC(cx, arena, by_zero, call->count);
    RF_ALLOC(cx, arena, overflows, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_i128 x = rf_lane_load_wide(a->data, a->lane, i * rf_step(a));
        const rf_i128 y = rf_lane_load_wide(b->data, b->lane, i * rf_step(b));
        by_zero[i] = y == 0;
        overflows[i] = y == -1 && x < -max;
        results[i] = by_zero[i] || overflows[i] ? 0 : remainder ? x % y : x / y;
    }
    RF_TRY(rf_check_flags(cx, arena, call, by_zero, RF_ERROR_VALUE, "division by zero"));
    if (!remainder)
        RF_TRY(
            rf_check_flags(cx, arena, call, overflows, RF_ERROR_OVERFLOW, "overflow in division"));
    return rf_vector_to_computable(cx, arena, out, out);
}

static void divide_by_constant(const int64_t *values, int64_t count, int64_t by, bool remainder,
                               int64_t *results) {
    const rf_divisor divisor = rf_divisor_make((uint64_t)by);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t sign = values[i] < 0 ? UINT64_MAX : 0;
        const uint64_t size = ((uint64_t)values[i] ^ sign) - sign;
        const uint64_t quotient = rf_divide(size, divisor);
        results[i] =
            (int64_t)(((remainder ? size - quotient * (uint64_t)by : quotient) ^ sign) - sign);
    }
}

static rf_status divide(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    if (call->type->id == RF_TYPE_FLOAT)
        return map_pairs(cx, arena, call, out);
    rf_vector a, b;
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[0], &a));
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[1], &b));
    if (a.lane == RF_LANE_I128 || b.lane == RF_LANE_I128)
        return divide_wide(cx, arena, call, out);
    const bool remainder = rf_variant(call) == FMOD;
    const int64_t *x, *y, x_step = rf_step(&a), y_step = rf_step(&b), count = call->count;
    int64_t *results;
    rf_i128 min, max;
    rf_type_range(call->type, &min, &max);
    RF_TRY(rf_read_integers(cx, arena, &a, &x));
    RF_TRY(rf_read_integers(cx, arena, &b, &y));
    RF_ALLOC(cx, arena, results, count);
    if (x_step && !y_step && *y > 0) {
        divide_by_constant(x, count, *y, remainder, results);
        return rf_give_integers(cx, arena, call, results, out);
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t dividend = x[i * x_step], divisor = y[i * y_step];
        const bool doubtful =
            divisor == 0 || (divisor == -1 && (dividend == min || dividend == INT64_MIN));
        if (doubtful && rf_bit_or_all(call->wanted, i))
            return divide_wide(cx, arena, call, out);
        results[i] = doubtful ? 0 : remainder ? dividend % divisor : dividend / divisor;
    }
    return rf_give_integers(cx, arena, call, results, out);
}

const rf_builtin rf_math_builtins[] = {
    {{"%", divide, .takes_constants = true}, NULL, NULL, FMOD},
    {{"//", divide, .takes_constants = true}, NULL, NULL, QUOTIENT},
    {{"abs", absolute, .takes_constants = false}, "n", NULL, ABS},
    {{"sign", sign, .never_fails = true}, "n", &rf_type_int8, 0},
    {{"round", round_to, .takes_constants = true}, "n?i", NULL, RF_ROUND_NEAREST},
    {{"trunc", round_to, .takes_constants = true}, "n?i", NULL, RF_ROUND_TOWARD_ZERO},
    {{"floor", round_to, .never_fails = true}, "n", NULL, RF_ROUND_DOWN},
    {{"ceil", round_to, .never_fails = true}, "n", NULL, RF_ROUND_UP},
    {{"sqrt", map_reals, .never_fails = true}, "f", NULL, SQRT},
    {{"cbrt", map_reals, .never_fails = true}, "f", NULL, CBRT},
    {{"exp", map_reals, .never_fails = true}, "f", NULL, EXP},
    {{"ln", map_reals, .never_fails = true}, "f", NULL, LN},
    {{"log2", map_reals, .never_fails = true}, "f", NULL, LOG2},
    {{"log10", map_reals, .never_fails = true}, "f", NULL, LOG10},
    {{"sin", map_reals, .never_fails = true}, "f", NULL, SIN},
    {{"cos", map_reals, .never_fails = true}, "f", NULL, COS},
    {{"tan", map_reals, .never_fails = true}, "f", NULL, TAN},
    {{"asin", map_reals, .never_fails = true}, "f", NULL, ASIN},
    {{"acos", map_reals, .never_fails = true}, "f", NULL, ACOS},
    {{"atan", map_reals, .never_fails = true}, "f", NULL, ATAN},
    {{"power", map_pairs, .takes_constants = true, .never_fails = true}, "ff", NULL, POWER},
    {{"atan2", map_pairs, .takes_constants = true, .never_fails = true}, "ff", NULL, ATAN2},
    {{"isnan", classify, .never_fails = true}, "f", &rf_type_bool, IS_NAN},
    {{"isinf", classify, .never_fails = true}, "f", &rf_type_bool, IS_INFINITE},
    {{"isfinite", classify, .never_fails = true}, "f", &rf_type_bool, IS_FINITE},
    {.parameters = NULL},
};
