/* Loops from values to values. Most are plain C, which the compiler vectorizes once the lanes are
 * constants. */
#include <math.h>

#include "simd/loops/primitives.h"

RF_INLINE void convert_between(rf_lane to, rf_lane from, const void *restrict values, int64_t count,
                               void *restrict out) {
    for (int64_t i = 0; i < count; i++)
        rf_lane_store(out, to, i, rf_lane_load(values, from, i));
}

RF_INLINE void convert_from(rf_lane from, rf_lane to, const void *restrict values, int64_t count,
                            void *restrict out) {
    if (to != RF_LANE_I128) {
        WITH_LANE(to, convert_between, from, values, count, out);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t value = rf_lane_load(values, from, i);
        ((int64_t *)out)[2 * i] = value;
        ((int64_t *)out)[2 * i + 1] = from == RF_LANE_U64 || value >= 0 ? 0 : -1;
    }
}

static void convert(const void *restrict values, rf_lane from, rf_lane to, int64_t count,
                    void *restrict out) {
    if (rf_lane_width(from) == rf_lane_width(to)) {
        memcpy(out, values, (size_t)(count * rf_lane_width(to)));
        return;
    }
    if (to >= RF_LANE_U8 && to <= RF_LANE_U64)
        to -= RF_LANE_U8; /* storing does not depend on the sign */
    switch (from) {
    case RF_LANE_F32:
        for (int64_t i = 0; i < count; i++)
            ((double *)out)[i] = ((const float *)values)[i];
        break;
    case RF_LANE_F64:
        for (int64_t i = 0; i < count; i++)
            ((float *)out)[i] = (float)((const double *)values)[i];
        break;
    case RF_LANE_I128: WITH_LANE(to, convert_between, RF_LANE_I128, values, count, out); break;
    case RF_LANE_U8: convert_from(RF_LANE_U8, to, values, count, out); break;
    case RF_LANE_U16: convert_from(RF_LANE_U16, to, values, count, out); break;
    case RF_LANE_U32: convert_from(RF_LANE_U32, to, values, count, out); break;
    case RF_LANE_U64: convert_from(RF_LANE_U64, to, values, count, out); break;
    default: WITH_LANE(from, convert_from, to, values, count, out); break;
    }
}

RF_INLINE reg compute(rf_lane lane, rf_arithmetic op, reg a, reg b) {
    const int width = rf_lane_width(lane);
    const reg_f64 x = (reg_f64)a, y = (reg_f64)b;
    if (lane == RF_LANE_F64)
        return (reg)(op == RF_ADD        ? x + y
                     : op == RF_SUBTRACT ? x - y
                     : op == RF_MULTIPLY ? x * y
                                         : x / y);
    if (op == RF_MULTIPLY)
        return wrapping_multiply(a, b, width);
    return op == RF_ADD ? wrapping_add(a, b, width) : ~wrapping_add(~a, b, width); /* a - b */
}

/* A narrow operand is widened as it is loaded, which spares a pass over the cache. */
RF_INLINE reg load_as(rf_lane lane, rf_lane from, const char *block, int i) {
    return from == lane ? load(block, rf_lane_width(lane), i) : load_widened(block, from, lane, i);
}

RF_INLINE void compute_block(rf_lane b_lane, rf_lane a_lane, rf_lane lane, rf_arithmetic op,
                             const char *a, const char *b, int64_t count, char *out) {
    const int width = rf_lane_width(lane);
    /* Few CPUs multiply 64 bits as fast as they multiply 32 into 64. */
    const bool widens = op == RF_MULTIPLY && lane == RF_LANE_I64 && a_lane < lane && b_lane < lane;
    for (int i = 0; i < count; i += lanes_of(width)) {
        const reg x = load_as(lane, a_lane, a, i), y = load_as(lane, b_lane, b, i);
        store(out, width, i, widens ? SIMDE(mul_epi32)(x, y) : compute(lane, op, x, y));
    }
}

RF_INLINE void compute_all(rf_lane b_lane, rf_lane a_lane, rf_lane lane, rf_arithmetic op,
                           operand *a, operand *b, int64_t count, char *out) {
    if (a_lane > lane || b_lane > lane) /* never so; this keeps those loops from being compiled */
        return;
    for (int64_t first = 0; first < count;
         first += 64, out += (ptrdiff_t)64 * rf_lane_width(lane)) {
        const char *x = operand_block(a, rf_lane_width(a_lane), first, count);
        const char *y = operand_block(b, rf_lane_width(b_lane), first, count);
        fetch_ahead(x, rf_lane_width(a_lane));
        fetch_ahead(y, rf_lane_width(b_lane));
        if (first + 64 <= count)
            compute_block(b_lane, a_lane, lane, op, x, y, 64, out);
        else
            compute_block(b_lane, a_lane, lane, op, x, y, count - first, out);
    }
}

RF_INLINE void compute_from(rf_lane a_lane, rf_lane b_lane, rf_lane lane, rf_arithmetic op,
                            operand *a, operand *b, int64_t count, void *out) {
    WITH_LANE(b_lane, compute_all, a_lane, lane, op, a, b, count, out);
}

RF_INLINE void compute_op(rf_lane lane, rf_arithmetic op, rf_lane a_lane, rf_lane b_lane,
                          operand *a, operand *b, int64_t count, void *out) {
    if (lane == RF_LANE_F64)
        compute_all(lane, lane, lane, op, a, b, count, out);
    else
        WITH_LANE(a_lane, compute_from, b_lane, lane, op, a, b, count, out);
}

RF_INLINE void arithmetic_in(rf_lane lane, rf_arithmetic op, rf_operand a, rf_operand b,
                             int64_t count, void *out) {
    operand left, right;
    operand_start(&left, a.values, a.step, rf_lane_width(a.lane));
    operand_start(&right, b.values, b.step, rf_lane_width(b.lane));
    if (op == RF_ADD)
        compute_op(lane, RF_ADD, a.lane, b.lane, &left, &right, count, out);
    else if (op == RF_SUBTRACT)
        compute_op(lane, RF_SUBTRACT, a.lane, b.lane, &left, &right, count, out);
    else if (op == RF_MULTIPLY)
        compute_op(lane, RF_MULTIPLY, a.lane, b.lane, &left, &right, count, out);
    else if (lane == RF_LANE_F64)
        compute_op(lane, RF_DIVIDE, a.lane, b.lane, &left, &right, count, out);
}

static void arithmetic(rf_arithmetic op, rf_operand a, rf_operand b, rf_lane lane, int64_t count,
                       void *out) {
    if (lane == RF_LANE_F64)
        arithmetic_in(RF_LANE_F64, op, a, b, count, out);
    else
        WITH_LANE(lane, arithmetic_in, op, a, b, count, out);
}

RF_INLINE void add_digit_in(rf_lane lane, const void *restrict values, int64_t count, int64_t base,
                            int32_t extent, bool first, int32_t *restrict slots) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t digit = (uint32_t)rf_lane_load(values, lane, i) - (uint32_t)base;
        slots[i] = (int32_t)(first ? digit : (uint32_t)slots[i] * (uint32_t)extent + digit);
    }
}

static void add_digit(const void *values, rf_lane lane, int64_t count, int64_t base, int32_t extent,
                      bool first, int32_t *slots) {
    if (first)
        WITH_LANE(lane, add_digit_in, values, count, base, extent, true, slots);
    else
        WITH_LANE(lane, add_digit_in, values, count, base, extent, false, slots);
}

/* Adding just under a half and cutting takes halves away from zero, and nothing below them. */
static void round_all(const double *values, int64_t count, rf_rounding rounding, double *out) {
    const double bias = rounding == RF_ROUND_NEAREST ? 0x1.fffffffffffffp-2 : 0;
    for (int64_t i = 0; i < count; i++)
        out[i] = rounding == RF_ROUND_DOWN ? floor(values[i])
                 : rounding == RF_ROUND_UP ? ceil(values[i])
                                           : trunc(values[i] + copysign(bias, values[i]));
}

RF_INLINE void date_field_of(rf_date_field field, const int32_t *restrict days, int64_t count,
                             int32_t *restrict out) {
    for (int64_t i = 0; i < count; i++) {
        const rf_date date = rf_date_from_near_days(days[i]);
        out[i] = field == RF_DATE_YEAR    ? (int32_t)date.year
                 : field == RF_DATE_MONTH ? date.month
                                          : date.day;
    }
}

static void date_field(const int32_t *days, int64_t count, rf_date_field field, int32_t *out) {
    if (field == RF_DATE_YEAR)
        date_field_of(RF_DATE_YEAR, days, count, out);
    else if (field == RF_DATE_MONTH)
        date_field_of(RF_DATE_MONTH, days, count, out);
    else
        date_field_of(RF_DATE_DAY, days, count, out);
}

TABLE(math) = {convert, arithmetic, add_digit, round_all, date_field};
