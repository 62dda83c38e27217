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

/* A table of up to 128 bits fits one byte shuffle: one picks the byte, another the bit in it. */
RF_INLINE uint64_t look_up_bytes(reg table, const char *indices) {
    const reg bit_of = splat((int64_t)0x8040201008040201, 8);
    uint64_t word = 0;
    for (int i = 0; i < 64; i += lanes_of(1)) {
        const reg index = load(indices, 1, i);
        const reg byte = SIMDE(shuffle_epi8)(table, (reg)((reg_u64)index >> 3) & splat(15, 1));
        const reg bit = SIMDE(shuffle_epi8)(bit_of, index);
        word |= to_bits(equal(byte & bit, bit, 1), 1) << i;
    }
    return word;
}

/* Fetches the 32 bits around each index, one at a time, and then tests them all together. */
RF_INLINE uint64_t look_up_words(rf_lane lane, const uint64_t *table, const char *indices) {
    uint32_t found[64];
    for (int i = 0; i < 64; i++)
        memcpy(&found[i], value_at(table, 4, rf_lane_load(indices, lane, i) >> 5), 4);
    for (int i = 0; i < 64; i++)
        found[i] = (uint32_t)0 - (found[i] >> ((uint32_t)rf_lane_load(indices, lane, i) & 31) & 1);
    uint64_t word = 0;
    for (int i = 0; i < 64; i += lanes_of(4))
        word |= to_bits(load(found, 4, i), 4) << i;
    return word;
}

RF_INLINE void look_up_in(rf_lane lane, const uint64_t *table, int64_t table_count,
                          const void *indices, int64_t count, uint64_t *out) {
    const uint64_t start[2] = {table[0], table_count > 64 ? table[1] : 0};
    const reg small_table = splat_from(start, 16);
    spare_block spare;
    for (int64_t first = 0; first < count; first += 64) {
        const char *block = block_at(indices, rf_lane_width(lane), first, count, &spare);
        const uint64_t word = lane == RF_LANE_I8 ? look_up_bytes(small_table, block)
                                                 : look_up_words(lane, table, block);
        *out++ = word & rf_low_bits(count - first);
    }
}

static void look_up(const uint64_t *table, int64_t table_count, const void *indices, rf_lane lane,
                    int64_t count, uint64_t *out) {
    if (count > 0)
        WITH_LANE(lane, look_up_in, table, table_count, indices, count, out);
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

TABLE(compare) = {range, pairs, changes, look_up, find_bytes};
