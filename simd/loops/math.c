/* Loops from values to values. Most are plain C, which the compiler vectorizes once the lanes are
 * constants. */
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

/* A narrow operand is widened a block at a time, which spares a pass over the cache. */
typedef struct side {
    operand narrow;
    rf_lane lane;
    spare_block wide;
} side;

RF_INLINE void side_start(side *out, rf_operand in, rf_lane lane) {
    int64_t one[2];
    if (!in.step && in.lane != lane) {
        rf_lane_store(one, lane, 0, rf_lane_load(in.values, in.lane, 0));
        in = (rf_operand){one, lane, 0};
    }
    out->lane = in.lane;
    operand_start(&out->narrow, in.values, in.step, rf_lane_width(in.step ? in.lane : lane));
}

RF_INLINE const char *widened_block(rf_lane from, side *in, rf_lane lane, int64_t first,
                                    int64_t end) {
    const char *block = operand_block(&in->narrow, rf_lane_width(from), first, end);
    for (int i = 0; i < 64; i += lanes_of(rf_lane_width(lane)))
        store(in->wide.bytes, rf_lane_width(lane), i, load_widened(block, from, lane, i));
    return in->wide.bytes;
}

RF_INLINE const char *side_block(side *in, rf_lane lane, int64_t first, int64_t end) {
    if (lane == RF_LANE_F64 || lane == RF_LANE_I8 || in->lane == lane)
        return operand_block(&in->narrow, rf_lane_width(lane), first, end);
    if (lane == RF_LANE_I64 && in->lane == RF_LANE_I32)
        return widened_block(RF_LANE_I32, in, lane, first, end);
    return lane > RF_LANE_I16 && in->lane == RF_LANE_I16
               ? widened_block(RF_LANE_I16, in, lane, first, end)
               : widened_block(RF_LANE_I8, in, lane, first, end);
}

RF_INLINE void compute_all(rf_lane lane, rf_arithmetic op, side *a, side *b, int64_t count,
                           void *out) {
    const int width = rf_lane_width(lane);
    for (int64_t first = 0; first < count; first += 64) {
        const char *x = side_block(a, lane, first, count), *y = side_block(b, lane, first, count);
        for (int i = 0; i < 64 && first + i < count; i += lanes_of(width))
            store(out, width, first + i, compute(lane, op, load(x, width, i), load(y, width, i)));
    }
}

RF_INLINE void arithmetic_in(rf_lane lane, rf_arithmetic op, rf_operand a, rf_operand b,
                             int64_t count, void *out) {
    side left, right;
    side_start(&left, a, lane);
    side_start(&right, b, lane);
    if (op == RF_ADD)
        compute_all(lane, RF_ADD, &left, &right, count, out);
    else if (op == RF_SUBTRACT)
        compute_all(lane, RF_SUBTRACT, &left, &right, count, out);
    else if (op == RF_MULTIPLY)
        compute_all(lane, RF_MULTIPLY, &left, &right, count, out);
    else if (lane == RF_LANE_F64)
        compute_all(lane, RF_DIVIDE, &left, &right, count, out);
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

TABLE(math) = {convert, arithmetic, add_digit};
