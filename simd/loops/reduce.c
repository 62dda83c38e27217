/* Many values to one. A block whose mask word is empty is not read. */
#include "simd/loops/primitives.h"

/* The selected positions of the block at `block_first`, inside [first, end). */
RF_INLINE uint64_t selected_bits(const uint64_t *mask, int64_t block_first, int64_t first,
                                 int64_t end) {
    const uint64_t word = mask ? mask[block_first >> 6] : UINT64_MAX;
    if (__builtin_expect(block_first >= first && block_first + 64 <= end, 1))
        return word;
    return word & rf_low_bits(end - block_first) & ~rf_low_bits(rf_max64(first - block_first, 0));
}

static int64_t count_bits(const uint64_t *mask, int64_t first, int64_t end) {
    if (!mask || first >= end)
        return end - first;
    const int64_t last = (end - 1) >> 6;
    int64_t count = 0;
    for (int64_t word = first >> 6; word <= last; word++)
        count += __builtin_popcountll(mask[word]);
    return count - __builtin_popcountll(mask[first >> 6] & rf_low_bits(first & 63)) -
           __builtin_popcountll(mask[last] & ~rf_low_bits(end - last * 64));
}

/* An exact sum of up to EXACT_COUNT values that never widens them. `whole` adds them and may wrap.
 * `top` adds only their highest 16 bits, cannot wrap, and so tells what `whole` has lost. Values of
 * 8 and 16 bits are first added in groups that fill 32, where they cannot wrap at all. */
enum { EXACT_COUNT = 1 << 16 };

typedef struct exact_sum {
    reg whole;
    reg_i32 top;
} exact_sum;

RF_INLINE void exact_add(exact_sum *sum, reg values, int width) {
    if (width == 1)
        values = SIMDE(maddubs_epi16)(splat(1, 1), values);
    if (width <= 2)
        values = SIMDE(madd_epi16)(values, splat(1, 2));
    else
        sum->top += (reg_i32)values >> 16;
    sum->whole = wrapping_add(sum->whole, values, width == 8 ? 8 : 4);
}

RF_INLINE rf_i128 exact_total(exact_sum a, exact_sum b, int width) {
    const reg wholes = wrapping_add(a.whole, b.whole, width == 8 ? 8 : 4);
    const reg_i32 tops = a.top + b.top;
    if (width == 8) {
        uint64_t whole = 0;
        int64_t top = 0;
        for (int i = 0; i < lanes_of(8); i++) {
            whole += ((reg_u64)wholes)[i];
            top += ((reg_i64)tops)[i] >> 32;
        }
        return (rf_i128)top * (INT64_C(1) << 48) + (whole - ((uint64_t)top << 48));
    }
    uint32_t whole = 0;
    int32_t top = 0;
    for (int i = 0; i < lanes_of(4); i++) {
        whole += ((reg_u32)wholes)[i];
        top += tops[i];
    }
    return width <= 2 ? (int32_t)whole : (int64_t)top * 65536 + (whole - ((uint32_t)top << 16));
}

/* An addition takes two cycles on some CPUs, so two sums take turns. */
RF_INLINE void add_block(exact_sum sums[2], const char *block, int width, bool is_masked,
                         uint64_t bits) {
#pragma GCC unroll 32
    for (int i = 0; i < 64; i += lanes_of(width)) {
        const reg lanes = load(block, width, i);
        exact_add(&sums[i / lanes_of(width) % 2],
                  is_masked ? where_bits(bits >> i, lanes, splat(0, 1), width) : lanes, width);
    }
}

RF_INLINE rf_i128 sum_in(rf_lane lane, const void *values, const uint64_t *mask, int64_t first,
                         int64_t end) {
    const int width = rf_lane_width(lane);
    const int64_t body = rf_word_count(first) * 64, tail = rf_max64(end & ~INT64_C(63), body);
    exact_sum sums[2] = {{{0}, {0}}, {{0}, {0}}};
    for (int64_t at = body; at < tail; at += 64) {
        fetch_ahead(value_at(values, width, at), width);
        if (!mask || mask[at >> 6])
            add_block(sums, value_at(values, width, at), width, mask, mask ? mask[at >> 6] : 0);
    }
    spare_block spare;
    const int64_t edges[] = {first < body ? body - 64 : end, tail};
    for (int i = 0; i < 2; i++)
        if (edges[i] < end)
            add_block(sums, block_at(values, width, edges[i], end, &spare), width, true,
                      selected_bits(mask, edges[i], first, end));
    return exact_total(sums[0], sums[1], width);
}

static rf_i128 sum(const void *values, rf_lane lane, const uint64_t *mask, int64_t first,
                   int64_t end) {
    rf_i128 total = 0;
    for (int64_t stop; first < end; first = stop) {
        stop = rf_min64(first + EXACT_COUNT, end);
        total += mask ? WITH_LANE(lane, sum_in, values, mask, first, stop)
                      : WITH_LANE(lane, sum_in, values, NULL, first, stop);
    }
    return total;
}

/* Halves long ranges, so that no value goes through more than about 300 roundings. */
static double sum_f64(const double *values, const uint64_t *mask, int64_t first, int64_t end) {
    if (end - first > 1024 * lanes_of(8)) {
        const int64_t middle = (first + (end - first) / 2) & ~INT64_C(63);
        return sum_f64(values, mask, first, middle) + sum_f64(values, mask, middle, end);
    }
    reg_f64 sums[4] = {{0}};
    spare_block spare;
    for (int64_t at = first & ~INT64_C(63); at < end; at += 64) {
        const uint64_t bits = selected_bits(mask, at, first, end);
        if (!bits)
            continue;
        const char *block = block_at(values, 8, at, end, &spare);
        fetch_ahead(block, 8);
#pragma GCC unroll 32
        for (int i = 0; i < 64; i += lanes_of(8))
            sums[i / lanes_of(8) % 4] +=
                (reg_f64)where_bits(bits >> i, load(block, 8, i), splat(0, 8), 8);
    }
    const reg_f64 lanes = sums[0] + sums[1] + sums[2] + sums[3];
    double total = 0;
    for (int i = 0; i < lanes_of(8); i++)
        total += lanes[i];
    return total;
}

RF_INLINE void min_max_in(rf_lane lane, const void *values, const uint64_t *mask, int64_t first,
                          int64_t end, int64_t *min, int64_t *max) {
    const int width = rf_lane_width(lane);
    first = mask ? rf_bits_find(mask, first, end, true) : first;
    if (first >= end)
        return;
    /* The first selected value stands in for those that are not selected. */
    const reg stand_in = splat(rf_lane_load(values, lane, first), width);
    reg lows[2] = {stand_in, stand_in}, highs[2] = {stand_in, stand_in};
    spare_block spare;
    for (int64_t at = first & ~INT64_C(63); at < end; at += 64) {
        const uint64_t bits = selected_bits(mask, at, first, end);
        if (!bits)
            continue;
        const char *block = block_at(values, width, at, end, &spare);
        fetch_ahead(block, width);
#pragma GCC unroll 32
        for (int i = 0; i < 64; i += lanes_of(width)) {
            reg lanes = load(block, width, i);
            if (mask || bits != UINT64_MAX)
                lanes = where_bits(bits >> i, lanes, stand_in, width);
            const int k = i / lanes_of(width) % 2;
            lows[k] = lesser(lanes, lows[k], width);
            highs[k] = greater(lanes, highs[k], width);
        }
    }
    int64_t low = *min, high = *max;
    store(spare.bytes, width, 0, lesser(lows[0], lows[1], width));
    for (int i = 0; i < lanes_of(width); i++)
        low = rf_min64(low, rf_lane_load(spare.bytes, lane, i));
    store(spare.bytes, width, 0, greater(highs[0], highs[1], width));
    for (int i = 0; i < lanes_of(width); i++)
        high = rf_max64(high, rf_lane_load(spare.bytes, lane, i));
    *min = low;
    *max = high;
}

static void min_max(const void *values, rf_lane lane, const uint64_t *mask, int64_t first,
                    int64_t end, int64_t *min, int64_t *max) {
    if (mask)
        WITH_LANE(lane, min_max_in, values, mask, first, end, min, max);
    else
        WITH_LANE(lane, min_max_in, values, NULL, first, end, min, max);
}

RF_INLINE int64_t dot_in(rf_lane lane, const void *values, const int64_t *weights, int64_t count) {
    uint64_t total = 0;
    for (int64_t i = 0; i < count; i++)
        total += (uint64_t)rf_lane_load(values, lane, i) * (uint64_t)weights[i];
    return (int64_t)total;
}

static int64_t dot(const void *values, rf_lane lane, const int64_t *weights, int64_t count) {
    return WITH_LANE(lane, dot_in, values, weights, count);
}

/* A value fits if its upper half only repeats the sign of the lower. */
static bool narrow(const rf_i128 *restrict values, int64_t count, int64_t *restrict out) {
    const uint64_t *halves = (const uint64_t *)values;
    uint64_t excess = 0;
    for (int64_t i = 0; i < count; i++) {
        out[i] = (int64_t)halves[2 * i];
        excess |= halves[2 * i + 1] + (halves[2 * i] >> 63);
    }
    return excess == 0;
}

TABLE(reduce) = {count_bits, sum, sum_f64, min_max, dot, narrow};
