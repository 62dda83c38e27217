/* Loops over run ends. None knows what the runs hold. */
#include "simd/loops/primitives.h"

RF_INLINE void rebase_in(rf_lane lane, const void *restrict ends, int64_t run_count, int64_t base,
                         int64_t *restrict out) {
    for (int64_t run = 0; run < run_count; run++)
        out[run] = rf_lane_load(ends, lane, run) - base;
}

static void rebase(const void *ends, rf_lane lane, int64_t run_count, int64_t base, int64_t *out) {
    WITH_LANE(lane, rebase_in, ends, run_count, base, out);
}

static void lengths(const int64_t *restrict ends, int64_t run_count, int64_t *restrict out) {
    if (run_count > 0)
        out[0] = ends[0];
    for (int64_t run = 1; run < run_count; run++)
        out[run] = ends[run] - ends[run - 1];
}

/* Each run is stored in whole strides, and the next run overwrites what goes too far. A run that
 * fits one stride takes no branch on its length. */
RF_INLINE void expand_by(int stride, int width, const void *values, const int64_t *ends,
                         int64_t run_count, char *out) {
    char *next = out;
    for (int64_t run = 0; run < run_count; run++) {
        const reg copies = splat_from(value_at(values, width, run), width);
        char *const end = out + ends[run] * width;
        do {
            for (int i = 0; i < stride; i += REGISTER_BYTES)
                store(next, 1, i, copies);
            next += stride;
        } while (next < end);
        next = end;
    }
}

RF_INLINE void expand_in(int width, const void *values, const int64_t *ends, int64_t run_count,
                         char *out) {
    const int64_t mean_bytes = ends[run_count - 1] / run_count * width;
    if (mean_bytes <= REGISTER_BYTES / 4)
        expand_by(REGISTER_BYTES, width, values, ends, run_count, out);
    else
        expand_by(RF_PADDING, width, values, ends, run_count, out);
}

/* Marks the rows at which the value flips; a running XOR then turns the marks into the values. */
static void expand_bits(const uint64_t *values, const int64_t *ends, int64_t run_count,
                        uint64_t *out) {
    const int64_t word_count = rf_word_count(ends[run_count - 1]);
    memset(out, 0, (size_t)word_count * 8);
    for (int64_t first = 0; first < run_count - 1; first += 64) {
        const uint64_t word = values[first >> 6];
        const uint64_t following = first + 64 < run_count ? values[(first >> 6) + 1] << 63 : 0;
        uint64_t flips = (word ^ (word >> 1 | following)) & rf_low_bits(run_count - 1 - first);
        for (; flips; flips &= flips - 1) {
            const int64_t row = ends[first + __builtin_ctzll(flips)];
            out[row >> 6] |= UINT64_C(1) << (row & 63);
        }
    }
    for (int64_t i = 0; i < word_count; i++)
        for (int shift = 1; shift < 64; shift *= 2)
            out[i] ^= out[i] << shift;
    uint64_t carry = 0 - (values[0] & 1);
    for (int64_t i = 0; i < word_count; i++) {
        const uint64_t word = out[i];
        out[i] = word ^ carry;
        carry ^= 0 - (word >> 63);
    }
}

static void expand(const void *values, int width, const int64_t *ends, int64_t run_count,
                   void *out) {
    if (run_count == 0)
        return;
    if (width == 0)
        expand_bits(values, ends, run_count, out);
    else
        WITH_WIDTH(width, expand_in, values, ends, run_count, out);
}

/* Merging is a chain: each step's loads wait for the step before. So the rows are cut into parts,
 * at ends of `a`, whose chains advance side by side. */
enum { MERGE_PARTS = 4 };

typedef struct merge_lists {
    const int64_t *a, *b;
    int64_t *ends;
    int32_t *a_runs, *b_runs;
} merge_lists;

typedef struct merge_part {
    int64_t a_run, b_run, a_end, first_out, next_out;
} merge_part;

RF_INLINE void merge_step(const merge_lists *lists, merge_part *part, int64_t at) {
    const int64_t a = lists->a[part->a_run], b = lists->b[part->b_run];
    lists->ends[at] = a < b ? a : b;
    lists->a_runs[at] = (int32_t)part->a_run;
    lists->b_runs[at] = (int32_t)part->b_run;
    part->a_run += (uint64_t)a <= (uint64_t)b;
    part->b_run += (uint64_t)b <= (uint64_t)a;
}

/* A step moves on by one run of `a` at most, so every part can take this many. */
RF_INLINE int64_t safe_steps(const merge_part *parts) {
    int64_t steps = INT64_MAX;
    for (int p = 0; p < MERGE_PARTS; p++)
        steps = rf_min64(steps, parts[p].a_end - parts[p].a_run);
    return steps;
}

static int64_t merge(const int64_t *a, int64_t a_count, const int64_t *b, int64_t b_count,
                     int64_t *ends, int32_t *a_runs, int32_t *b_runs) {
    if (a_count < b_count)
        return merge(b, b_count, a, a_count, ends, b_runs, a_runs);
    const merge_lists lists = {a, b, ends, a_runs, b_runs};
    merge_part parts[MERGE_PARTS];
    for (int p = 0; p < MERGE_PARTS; p++) {
        const int64_t a_run = a_count * p / MERGE_PARTS;
        const int64_t b_run = a_run ? rf_first_above(b, RF_LANE_I64, b_count, a[a_run - 1]) : 0;
        parts[p] = (merge_part){a_run, b_run, a_count * (p + 1) / MERGE_PARTS, a_run + b_run,
                                a_run + b_run};
    }
    for (int64_t steps; (steps = safe_steps(parts)) > 2;) {
        for (int64_t step = 0; step < steps; step++)
            for (int p = 0; p < MERGE_PARTS; p++)
                merge_step(&lists, &parts[p], parts[p].next_out + step);
        for (int p = 0; p < MERGE_PARTS; p++)
            parts[p].next_out += steps;
    }
    int64_t count = 0;
    for (int p = 0; p < MERGE_PARTS; p++) {
        merge_part part = parts[p];
        const size_t done = (size_t)(part.next_out - part.first_out);
        if (count != part.first_out) { /* shared ends have left a gap */
            memmove(ends + count, ends + part.first_out, done * sizeof *ends);
            memmove(a_runs + count, a_runs + part.first_out, done * sizeof *a_runs);
            memmove(b_runs + count, b_runs + part.first_out, done * sizeof *b_runs);
        }
        for (count += (int64_t)done; part.a_run < part.a_end; count++)
            merge_step(&lists, &part, count);
    }
    return count;
}

/* With the bits before each word counted first, no run needs a loop of its own. */
static void count_bits(const uint64_t *mask, const int64_t *ends, int64_t run_count,
                       int64_t *before_word, int64_t *out) {
    const int64_t word_count = rf_word_count(ends[run_count - 1]);
    for (int64_t word = 0, total = 0; word < word_count;
         total += __builtin_popcountll(mask[word++]))
        before_word[word] = total;
    for (int64_t run = 0, before_run = 0; run < run_count; run++) {
        const int64_t last = ends[run] - 1;
        const int64_t through =
            before_word[last >> 6] + __builtin_popcountll(mask[last >> 6] << (~last & 63));
        out[run] = through - before_run;
        before_run = through;
    }
}

/* Spans are too short and too scattered for the hardware to see them coming, so they are fetched
 * ahead. Like runs, they are copied in strides that overshoot. */
static void copy_spans(const void *values, int width, int64_t count, const int64_t *edges,
                       int64_t span_count, void *out) {
    enum { AHEAD = 8, FETCHED_BYTES = 512 };
    char *next = out;
    for (int64_t span = -AHEAD; span < span_count; span++) {
        if (span + AHEAD < span_count) {
            const int64_t *later = edges + 2 * (span + AHEAD);
            const int64_t size = rf_min64((later[1] - later[0]) * width, FETCHED_BYTES);
            for (int64_t i = 0; i < size + 63; i += 64)
                __builtin_prefetch(value_at(values, width, later[0]) + i);
        }
        if (span < 0)
            continue;
        const char *from = value_at(values, width, edges[2 * span]);
        const int64_t size = (edges[2 * span + 1] - edges[2 * span]) * width;
        if ((count - edges[2 * span + 1]) * width < RF_PADDING)
            memcpy(next, from, (size_t)size);
        else
            for (int64_t done = 0; done < size; done += RF_PADDING)
                for (int i = 0; i < RF_PADDING; i += REGISTER_BYTES)
                    store(next, 1, done + i, load(from, 1, done + i));
        next += size;
    }
}

TABLE(runs) = {rebase, lengths, expand, merge, count_bits, copy_spans};
