/* Every loop, on every instruction set, against the obvious scalar code. Inputs are allocated at
 * their exact size and outputs with just their padding, so ASan sees any step outside them. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "simd/simd.h"
#include "tests/support/random.h"

typedef struct trial {
    const rf_simd *simd;
    test_random random;
    int64_t count;
    rf_lane lane; /* I8 to I64 */
    int width;    /* 1 to 16 */
    void *blocks[16];
    int block_count;
} trial;

#define CHECK(t, condition)                                                                        \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("%s on %s, seed %d", #condition, (t)->simd->name,                       \
                           (int)(t)->random.seed);                                                 \
    } while (0)

static void *exactly(trial *t, int64_t size) {
    return t->blocks[t->block_count++] = malloc((size_t)rf_max64(size, 1));
}

static void *output(trial *t, int64_t size) {
    return memset(exactly(t, size + RF_PADDING), 0x5A, (size_t)size + RF_PADDING);
}

/* Bytes from few values, so that equal and extreme numbers are common. */
static void *some_values(trial *t, int width, int64_t count) {
    static const uint8_t bytes[] = {0, 0, 0xFF, 0x7F, 0x80, 1};
    uint8_t *values = exactly(t, width * count);
    for (int64_t i = 0; i < width * count; i++)
        values[i] = i >= width && random_one_in(&t->random, 1 + (i / width % 2) * 99)
                        ? values[i - width]
                        : bytes[random_between(&t->random, 0, 5)];
    return values;
}

static uint64_t *some_bits(trial *t, int64_t count) {
    const int64_t density = random_between(&t->random, 0, 4);
    uint64_t *bits = exactly(t, rf_word_count(count) * 8);
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        bits[word] = UINT64_MAX;
        for (int64_t i = 0; i < density; i++)
            bits[word] &= random_word(&t->random);
        bits[word] = random_one_in(&t->random, 8) ? 0 : bits[word];
    }
    return bits;
}

/* Ends of runs that cover `row_count` rows. */
static int64_t *some_ends(trial *t, int64_t row_count, int64_t *run_count) {
    const int64_t longest = INT64_C(1) << random_between(&t->random, 0, 8);
    int64_t *roomy = exactly(t, row_count * 8);
    *run_count = 0;
    for (int64_t row = 0; row < row_count;)
        roomy[(*run_count)++] = row =
            rf_min64(row + random_between(&t->random, 1, longest), row_count);
    return memcpy(exactly(t, *run_count * 8), roomy, (size_t)*run_count * 8);
}

static bool same(const void *a, int64_t i, const void *b, int64_t j, int width) {
    if (width == 0)
        return rf_bit(a, i) == rf_bit(b, j);
    return memcmp((const char *)a + i * width, (const char *)b + j * width, (size_t)width) == 0;
}

static void for_all_trials(void (*check)(trial *)) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    for (int seed = 0; seed < 1200; seed++) {
        trial t = {.simd = rf_simd_capped(sets[seed % 3]), .random = {.seed = (uint64_t)seed}};
        t.count = random_one_in(&t.random, 4) ? 64 * random_between(&t.random, 1, 3)
                                              : random_between(&t.random, 1, 500);
        t.lane = (rf_lane)random_between(&t.random, RF_LANE_I8, RF_LANE_I64);
        t.width = 1 << random_between(&t.random, 0, 4);
        check(&t);
        while (t.block_count > 0)
            free(t.blocks[--t.block_count]);
    }
}

static void check_comparisons(trial *t) {
    const int width = rf_lane_width(t->lane);
    const void *a = some_values(t, width, t->count), *b = some_values(t, width, t->count);
    const int64_t x = rf_lane_load(a, t->lane, 0), y = rf_lane_load(b, t->lane, 0);
    const int64_t low = rf_min64(x, y), high = rf_max64(x, y), words = rf_word_count(t->count);
    const int b_step = (int)random_between(&t->random, 0, 1);
    uint64_t *inside = output(t, words * 8), *less = output(t, words * 8),
             *equal = output(t, words * 8);
    t->simd->compare->range(a, t->lane, t->count, low, high, inside);
    t->simd->compare->pairs(a, 1, b, b_step, t->lane, false, t->count, less);
    t->simd->compare->pairs(b, b_step, a, 1, t->lane, true, t->count, equal);
    for (int64_t i = 0; i < words * 64; i++) {
        const bool is_row = i < t->count;
        const int64_t left = is_row ? rf_lane_load(a, t->lane, i) : 0;
        const int64_t right = is_row ? rf_lane_load(b, t->lane, i * b_step) : 0;
        CHECK(t, rf_bit(inside, i) == (is_row && low <= left && left <= high));
        CHECK(t, rf_bit(less, i) == (is_row && left < right));
        CHECK(t, rf_bit(equal, i) == (is_row && left == right));
    }
}

Test(loops, comparisons) {
    for_all_trials(check_comparisons);
}

static void check_floats(trial *t) {
    static const double ranked[] = {-INFINITY, -1.5, -0.0, 0.0, 2, INFINITY, NAN, -NAN};
    static const int ranks[] = {0, 1, 2, 2, 3, 4, 5, 5};
    double *a = exactly(t, t->count * 8), *b = exactly(t, t->count * 8);
    for (int64_t i = 0; i < t->count; i++) {
        a[i] = ranked[i % 8];
        b[i] = ranked[i / 8 % 8];
    }
    uint64_t *less = output(t, t->count), *equal = output(t, t->count);
    t->simd->compare->pairs(a, 1, b, 1, RF_LANE_F64, false, t->count, less);
    t->simd->compare->pairs(a, 1, b, 1, RF_LANE_F64, true, t->count, equal);
    for (int64_t i = 0; i < t->count; i++) {
        CHECK(t, rf_bit(less, i) == (ranks[i % 8] < ranks[i / 8 % 8]));
        CHECK(t, rf_bit(equal, i) == (ranks[i % 8] == ranks[i / 8 % 8]));
    }
}

Test(loops, nan_is_greatest_and_zeros_are_equal) {
    for_all_trials(check_floats);
}

static void check_tests(trial *t) {
    const void *values = some_values(t, t->width, t->count);
    const int64_t table_count = random_between(&t->random, 1, t->lane == RF_LANE_I8 ? 128 : 3000);
    const uint64_t *table = some_bits(t, table_count);
    void *indices = exactly(t, t->count * rf_lane_width(t->lane));
    for (int64_t i = 0; i < t->count; i++)
        rf_lane_store(indices, t->lane, i, random_between(&t->random, 0, table_count - 1));
    uint64_t *changes = output(t, t->count), *found = output(t, t->count),
             *bytes = output(t, t->count);
    const char *text = values;
    t->simd->compare->changes(values, t->width, t->count, changes);
    t->simd->sets->look_up(table, table_count, indices, t->lane, t->count, found);
    t->simd->compare->find_bytes(text, t->count, "\x01\x80\x01\x7F", bytes);
    for (int64_t i = 0; i < t->count; i++) {
        CHECK(t, rf_bit(changes, i) ==
                     (i + 1 == t->count || !same(values, i, values, i + 1, t->width)));
        CHECK(t, rf_bit(found, i) == rf_bit(table, rf_lane_load(indices, t->lane, i)));
        CHECK(t, rf_bit(bytes, i) == (text[i] == 1 || text[i] == '\x80' || text[i] == '\x7F'));
    }
}

Test(loops, changes_look_ups_and_bytes) {
    for_all_trials(check_tests);
}

static void check_sets(trial *t) {
    const int64_t span = random_between(&t->random, 0, random_one_in(&t->random, 2) ? 300 : 5000);
    const int64_t starts[] = {0, -100, INT32_MIN, INT32_MAX - span, INT64_MIN, INT64_MAX - span};
    const int64_t low = starts[random_between(&t->random, 0, t->lane == RF_LANE_I64 ? 5 : 3)];
    const rf_members set = {low, low + span, some_bits(t, span + 1)},
                     full = {low, low + span, NULL};
    const bool rises = random_one_in(&t->random, 2);
    t->count *= 3; /* several stretches */
    void *values = some_values(t, rf_lane_width(t->lane), t->count);
    for (int64_t i = 0; i < t->count; i++) {
        const int64_t offset =
            rises ? i * span / t->count : random_between(&t->random, -9, span + 9);
        if (!random_one_in(&t->random, 200))
            rf_lane_store(values, t->lane, i, (int64_t)((uint64_t)low + (uint64_t)offset));
    }
    uint64_t *found = output(t, rf_word_count(t->count) * 8);
    int32_t *before = output(t, rf_word_count(span + 1) * 4), *ranks = output(t, t->count * 4),
            *offsets = output(t, t->count * 4);
    t->simd->sets->members(set, values, t->lane, t->count, found);
    t->simd->sets->count_before(set.bits, rf_word_count(span + 1), before);
    t->simd->sets->ranks(set, before, values, t->lane, t->count, ranks);
    t->simd->sets->ranks(full, NULL, values, t->lane, t->count, offsets);
    for (int64_t i = 0; i < t->count; i++) {
        const int64_t value = rf_lane_load(values, t->lane, i);
        const int64_t offset = set.low <= value && value <= set.high ? value - low : -1;
        const bool is_member = offset >= 0 && rf_bit(set.bits, offset);
        CHECK(t, rf_bit(found, i) == is_member && offsets[i] == offset);
        CHECK(t, ranks[i] == (is_member ? t->simd->reduce->count_bits(set.bits, 0, offset) : -1));
    }
}

Test(loops, members_and_ranks) {
    for_all_trials(check_sets);
}

static void check_math(trial *t) {
    const int width = rf_lane_width(t->lane);
    const void *a = some_values(t, width, t->count), *b = some_values(t, width, t->count);
    const rf_arithmetic op = (rf_arithmetic)random_between(&t->random, RF_ADD, RF_MULTIPLY);
    const int a_step = !random_one_in(&t->random, 3), b_step = !random_one_in(&t->random, 3);
    const rf_lane from = random_one_in(&t->random, 2) ? t->lane : t->lane + RF_LANE_U8;
    const rf_lane to = (rf_lane)random_between(&t->random, RF_LANE_I8, RF_LANE_I128);
    void *results = output(t, t->count * width),
         *converted = output(t, t->count * rf_lane_width(to));
    const rf_lane a_lane = (rf_lane)random_between(&t->random, RF_LANE_I8, t->lane);
    const rf_lane b_lane = (rf_lane)random_between(&t->random, RF_LANE_I8, t->lane);
    t->simd->math->arithmetic(op, (rf_operand){a, a_lane, a_step}, (rf_operand){b, b_lane, b_step},
                              t->lane, t->count, results);
    t->simd->math->convert(a, from, to, t->count, converted);
    for (int64_t i = 0; i < t->count; i++) {
        const rf_i128 x = rf_lane_load(a, a_lane, i * a_step),
                      y = rf_lane_load(b, b_lane, i * b_step);
        const rf_i128 exact = op == RF_ADD ? x + y : op == RF_SUBTRACT ? x - y : x * y;
        const rf_i128 whole = rf_lane_load_wide(a, from, i);
        CHECK(t, same(results, i, &exact, 0, width));
        CHECK(t, same(converted, i, &whole, 0, rf_lane_width(to)));
    }
}

Test(loops, arithmetic_and_conversions) {
    for_all_trials(check_math);
}

static void check_rounding(trial *t) {
    static const double hard[] = {0.49999999999999994, 0.5, 1.5,    2.5,     0x1p52 - 0.5,
                                  0x1p52 + 1,          0,   1e-300, INFINITY};
    double *values = exactly(t, t->count * 8), *out = output(t, t->count * 8);
    static double (*const naive[])(double) = {round, floor, ceil, trunc};
    const rf_rounding rounding = (rf_rounding)random_between(&t->random, 0, RF_ROUND_TOWARD_ZERO);
    for (int64_t i = 0; i < t->count; i++)
        values[i] = (i % 2 ? -1 : 1) *
                    (i < 18 ? hard[i / 2] : (double)random_between(&t->random, 0, 999) / 8);
    t->simd->math->round(values, t->count, rounding, out);
    for (int64_t i = 0; i < t->count; i++) {
        const double expected = naive[rounding](values[i]);
        CHECK(t, same(out, i, &expected, 0, 8));
    }
}

Test(loops, rounding) {
    for_all_trials(check_rounding);
}

static void check_reductions(trial *t) {
    const void *values = some_values(t, rf_lane_width(t->lane), t->count);
    const uint64_t *mask = random_one_in(&t->random, 3) ? NULL : some_bits(t, t->count);
    const int64_t first = random_between(&t->random, 0, t->count);
    const int64_t end =
        random_one_in(&t->random, 2) ? t->count : random_between(&t->random, first, t->count);
    double *reals = exactly(t, t->count * 8), real_sum = 0;
    rf_i128 sum = 0;
    int64_t count = 0, min = INT64_MAX, max = INT64_MIN, found_min = min, found_max = max;
    for (int64_t i = 0; i < t->count; i++) {
        const bool counts = first <= i && i < end && rf_bit_or_all(mask, i);
        reals[i] = counts ? (double)random_between(&t->random, -999, 999) / 4 : NAN;
        if (!counts)
            continue;
        const int64_t value = rf_lane_load(values, t->lane, i);
        count++;
        sum += value;
        real_sum += reals[i];
        min = rf_min64(min, value);
        max = rf_max64(max, value);
    }
    CHECK(t, t->simd->reduce->count_bits(mask, first, end) == count);
    CHECK(t, t->simd->reduce->sum(values, t->lane, mask, first, end) == sum);
    CHECK(t, t->simd->reduce->sum_f64(reals, mask, first, end) == real_sum);
    t->simd->reduce->min_max(values, t->lane, mask, first, end, &found_min, &found_max);
    CHECK(t, found_min == min && found_max == max);
}

Test(loops, reductions) {
    for_all_trials(check_reductions);
}

Test(loops, long_sums_of_extremes_are_exact) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    enum { COUNT = 200000 };
    void *values = malloc((size_t)COUNT * 8);
    for (int round = 0; round < 8; round++) {
        const rf_lane lane = (rf_lane)(round / 2);
        const int64_t most = (int64_t)rf_low_bits(8 * rf_lane_width(lane) - 1);
        const int64_t value = round % 2 ? most : -most - 1;
        for (int64_t i = 0; i < COUNT; i++)
            rf_lane_store(values, lane, i, value);
        for (int set = 0; set < 3; set++)
            cr_assert(rf_simd_capped(sets[set])->reduce->sum(values, lane, NULL, set, COUNT) ==
                      (rf_i128)value * (COUNT - set));
    }
    free(values);
}

static void check_moves(trial *t) {
    const int width = random_one_in(&t->random, 5) ? 0 : t->width;
    const void *values = width ? some_values(t, width, t->count) : some_bits(t, t->count);
    const uint64_t *mask = some_bits(t, t->count);
    const int64_t kept = t->simd->reduce->count_bits(mask, 0, t->count);
    const rf_lane lane = random_one_in(&t->random, 2) ? RF_LANE_I32 : RF_LANE_I64;
    void *packed = output(t, width ? kept * width : rf_word_count(kept) * 8);
    void *positions = output(t, kept * rf_lane_width(lane)),
         *moved = output(t, t->count * t->width);
    CHECK(t, t->simd->move->compress(values, width, mask, t->count, packed) == kept);
    CHECK(t, t->simd->move->positions(mask, t->count, 0, lane, positions) == kept);
    if (width)
        t->simd->move->gather(values, width, positions, lane, kept, moved);
    else
        t->simd->move->deposit(packed, mask, t->count, moved);
    for (int64_t i = 0, next = 0; i < t->count; next += rf_bit(mask, i++)) {
        CHECK(t, width || rf_bit(moved, i) == (rf_bit(mask, i) && rf_bit(values, i)));
        if (!rf_bit(mask, i))
            continue;
        CHECK(t, same(packed, next, values, i, width) && rf_lane_load(positions, lane, next) == i);
        CHECK(t, !width || same(moved, next, values, i, width));
    }
    if (!width)
        return;
    const int step = (int)random_between(&t->random, 0, 1);
    const void *others = some_values(t, width, step ? t->count : 1);
    t->simd->move->blend(mask, values, 1, others, step, width, t->count, moved);
    for (int64_t i = 0; i < t->count; i++)
        CHECK(t, rf_bit(mask, i) ? same(moved, i, values, i, width)
                                 : same(moved, i, others, i * step, width));
}

Test(loops, moves) {
    for_all_trials(check_moves);
}

static void check_small_gather(trial *t) {
    const int32_t *table = some_values(t, 4, RF_SMALL_TABLE);
    int32_t *indices = exactly(t, t->count * 4), *found = output(t, t->count * 4);
    for (int64_t i = 0; i < t->count; i++)
        indices[i] = (int32_t)random_between(&t->random, 0, RF_SMALL_TABLE - 1);
    t->simd->move->gather_small(table, indices, t->count, found);
    for (int64_t i = 0; i < t->count; i++)
        CHECK(t, found[i] == table[indices[i]]);
}

Test(loops, small_gather) {
    for_all_trials(check_small_gather);
}

static void check_expansion(trial *t) {
    int64_t run_count;
    const int64_t *ends = some_ends(t, t->count, &run_count);
    const int width = random_one_in(&t->random, 4) ? 0 : t->width;
    const void *values = width ? some_values(t, width, run_count) : some_bits(t, run_count);
    const uint64_t *mask = some_bits(t, t->count);
    void *rows = output(t, width ? t->count * width : rf_word_count(t->count) * 8);
    int64_t *set = output(t, run_count * 8);
    t->simd->runs->expand(values, width, ends, run_count, rows);
    t->simd->runs->count_bits(mask, ends, run_count, output(t, rf_word_count(t->count) * 8), set);
    for (int64_t run = 0, row = 0; run < run_count; run++) {
        for (; row < ends[run]; row++) {
            CHECK(t, same(rows, row, values, run, width));
            set[run] -= rf_bit(mask, row);
        }
        CHECK(t, set[run] == 0);
    }
    if (!width)
        return;
    /* Every other run is a span. */
    const void *flat = some_values(t, width, t->count);
    t->simd->runs->copy_spans(flat, width, t->count, ends, run_count / 2, rows);
    for (int64_t run = 1, next = 0; run < run_count; run += 2)
        for (int64_t row = ends[run - 1]; row < ends[run]; row++)
            CHECK(t, same(rows, next++, flat, row, width));
}

Test(loops, expansion_and_spans) {
    for_all_trials(check_expansion);
}

static void check_merge(trial *t) {
    int64_t a_count, b_count;
    const int64_t *a = some_ends(t, t->count, &a_count), *b = some_ends(t, t->count, &b_count);
    const int64_t room = a_count + b_count + 8;
    int64_t *ends = output(t, room * 8);
    int32_t *a_runs = output(t, room * 4), *b_runs = output(t, room * 4);
    const int64_t count = t->simd->runs->merge(a, a_count, b, b_count, ends, a_runs, b_runs);
    int64_t i = 0, j = 0, merged = 0;
    for (int64_t row = 1; row <= t->count; row++) {
        if (a[i] != row && b[j] != row)
            continue;
        CHECK(t, ends[merged] == row && a_runs[merged] == i && b_runs[merged] == j);
        merged++;
        i += a[i] == row;
        j += b[j] == row;
    }
    CHECK(t, merged == count);
}

Test(loops, merge) {
    for_all_trials(check_merge);
}
