/* Values to bits: each block of 64 values gives one word. */
#include "simd/loops/primitives.h"

/* Shifting the range down to the lane's minimum leaves one signed comparison for both bounds. */
RF_INLINE void range_in(rf_lane lane, const void *values, int64_t count, int64_t low, int64_t high,
                        uint64_t *out) {
    const int width = rf_lane_width(lane);
    const uint64_t offset = (UINT64_C(1) << (8 * width - 1)) - (uint64_t)low;
    const reg shift = splat((int64_t)offset, width);
    const reg limit = splat((int64_t)((uint64_t)high + offset), width);
    spare_block spare;
    for (int64_t first = 0; first < count; first += 64) {
        const char *block = block_at(values, width, first, count, &spare);
        uint64_t outside = 0;
        fetch_ahead(block, width);
        for (int i = 0; i < 64; i += lanes_of(width)) {
            const reg shifted = wrapping_add(load(block, width, i), shift, width);
            outside |= to_bits(less(limit, shifted, width), width) << i;
        }
        *out++ = ~outside;
    }
    if (count & 63)
        out[-1] &= rf_low_bits(count & 63);
}

static void range(const void *values, rf_lane lane, int64_t count, int64_t low, int64_t high,
                  uint64_t *out) {
    WITH_LANE(lane, range_in, values, count, low, high, out);
}

RF_INLINE reg compare_floats(reg_f64 a, reg_f64 b, bool equality) {
    const reg a_is_nan = (reg)(a != a), b_is_nan = (reg)(b != b); /* NOLINT(misc-redundant-*) */
    return equality ? (reg)(a == b) | (a_is_nan & b_is_nan) : (reg)(a < b) | (~a_is_nan & b_is_nan);
}

RF_INLINE uint64_t compare_blocks(rf_lane lane, const char *a, const char *b, bool equality) {
    const int width = rf_lane_width(lane);
    uint64_t word = 0;
    if (lane == RF_LANE_I128) {
        for (int i = 0; i < 64; i++) {
            const rf_i128 x = ((const rf_i128 *)a)[i], y = ((const rf_i128 *)b)[i];
            word |= (uint64_t)(equality ? x == y : x < y) << i;
        }
        return word;
    }
    for (int i = 0; i < 64; i += lanes_of(width)) {
        const reg x = load(a, width, i), y = load(b, width, i);
        const reg holds = lane == RF_LANE_F64 ? compare_floats((reg_f64)x, (reg_f64)y, equality)
                          : equality          ? equal(x, y, width)
                                              : less(x, y, width);
        word |= to_bits(holds, width) << i;
    }
    return word;
}

RF_INLINE void pairs_in(rf_lane lane, const void *a, int a_step, const void *b, int b_step,
                        bool equality, int64_t count, uint64_t *out) {
    const int width = rf_lane_width(lane);
    operand left, right;
    operand_start(&left, a, a_step, width);
    operand_start(&right, b, b_step, width);
    for (int64_t first = 0; first < count; first += 64) {
        const char *x = operand_block(&left, width, first, count);
        const char *y = operand_block(&right, width, first, count);
        fetch_ahead(x, width);
        fetch_ahead(y, width);
        const uint64_t word =
            equality ? compare_blocks(lane, x, y, true) : compare_blocks(lane, x, y, false);
        *out++ = word & rf_low_bits(count - first);
    }
}

static void pairs(const void *a, int a_step, const void *b, int b_step, rf_lane lane, bool equality,
                  int64_t count, uint64_t *out) {
    if (lane == RF_LANE_F64)
        pairs_in(RF_LANE_F64, a, a_step, b, b_step, equality, count, out);
    else if (lane == RF_LANE_I128)
        pairs_in(RF_LANE_I128, a, a_step, b, b_step, equality, count, out);
    else
        WITH_LANE(lane, pairs_in, a, a_step, b, b_step, equality, count, out);
}

/* Compares the values with themselves, shifted by one. */
static void changes(const void *values, int width, int64_t count, uint64_t *out) {
    if (count == 0)
        return;
    const int64_t last = count - 1;
    out[last >> 6] = 0;
    pairs(values, 1, value_at(values, width, 1), 1, (rf_lane)__builtin_ctz((unsigned)width), true,
          last, out);
    for (int64_t word = 0; word <= last >> 6; word++)
        out[word] = ~out[word];
    out[last >> 6] &= rf_low_bits((last & 63) + 1);
}

static void find_bytes(const char *bytes, int64_t count, const char wanted[4], uint64_t *out) {
    const reg a = splat(wanted[0], 1), b = splat(wanted[1], 1);
    const reg c = splat(wanted[2], 1), d = splat(wanted[3], 1);
    spare_block spare;
    for (int64_t first = 0; first < count; first += 64) {
        const char *block = block_at(bytes, 1, first, count, &spare);
        uint64_t word = 0;
        for (int i = 0; i < 64; i += lanes_of(1)) {
            const reg x = load(block, 1, i);
            word |= to_bits(equal(x, a, 1) | equal(x, b, 1) | equal(x, c, 1) | equal(x, d, 1), 1)
                    << i;
        }
        *out++ = word & rf_low_bits(count - first);
    }
}

TABLE(compare) = {range, pairs, changes, find_bytes};
