/* Scattered reads are bound by cache misses, so they go in short loops that hardly branch: the
 * loads for many rows are then under way at once. */
#include "kernels/encoding/run_index.h"

#include <string.h>

enum {
    CELL_BITS = 5,     /* 32 cells to a block */
    SEARCH_LANES = 16, /* searches that go in step */
    /* One search costs as much as indexing about this many runs. (take, scattered) */
    RUNS_PER_READ = 32,
    CACHED_INDEX = 512 << 10, /* bytes */
    CURSORS = 4,
    /* Rows and ends are merged unless one has this many times more. (take, rising) */
    MERGE_RATIO = 16,
};

RF_INLINE int64_t end_at(const rf_array *array, rf_lane lane, int64_t run) {
    return rf_lane_load(array->data, lane, run);
}

/* Calls an inline function with the lane of the ends as a constant. */
#define BY_END_LANE(function, array, ...)                                                          \
    ((array)->lane == RF_LANE_I32   ? function(array, RF_LANE_I32, __VA_ARGS__)                    \
     : (array)->lane == RF_LANE_I64 ? function(array, RF_LANE_I64, __VA_ARGS__)                    \
                                    : function(array, RF_LANE_I16, __VA_ARGS__))

/* Marks and counts the starts in each block. A running sum turns the counts into run numbers. */
RF_INLINE void fill_blocks(const rf_array *array, rf_lane lane, rf_run_index index,
                           int64_t run_count, int64_t block_count, rf_run_block *restrict blocks) {
    memset(blocks, 0, (size_t)block_count * sizeof *blocks);
    for (int64_t run = index.first_run; run < index.first_run + run_count - 1; run++) {
        const int64_t cell = (end_at(array, lane, run) - array->offset) >> index.shift;
        rf_run_block *block = &blocks[cell >> CELL_BITS];
        const uint32_t bit = UINT32_C(1) << (cell & 31);
        block->starts |= bit | (0 - (block->starts & bit));
        block->run++;
    }
    uint32_t before = 0;
    for (int64_t i = 0; i < block_count; i++) {
        const uint32_t inside = blocks[i].run;
        blocks[i].run = before;
        before += inside;
    }
}

rf_status rf_run_index_build(rf_context *cx, rf_arena *arena, const rf_array *array,
                             int64_t max_bytes, rf_run_index *out) {
    *out = (rf_run_index){0};
    const int64_t run_count = rf_array_entry_count(array);
    const int64_t last_block = (array->row_count - 1) >> CELL_BITS;
    int64_t most_blocks = run_count + run_count / 2; /* then few cells have a start */
    if (max_bytes)
        most_blocks = rf_min64(most_blocks, max_bytes / (int64_t)sizeof *out->runs);
    if (run_count < 2 || run_count > UINT32_MAX || most_blocks < 1)
        return RF_OK;
    while (last_block >> out->shift >= most_blocks)
        out->shift++;
    const int64_t block_count = (last_block >> out->shift) + 1;
    rf_run_block *blocks;
    RF_ALLOC(cx, arena, blocks, block_count);
    out->first_run = rf_array_find_run(array, 0);
    BY_END_LANE(fill_blocks, array, *out, run_count, block_count, blocks);
    out->runs = blocks;
    out->bytes = block_count * (int64_t)sizeof *blocks;
    return RF_OK;
}

bool rf_run_index_pays(const rf_array *array, int64_t read_count) {
    return array->run_count > SEARCH_LANES && read_count > SEARCH_LANES &&
           read_count >= rf_array_entry_count(array) / RUNS_PER_READ;
}

RF_INLINE int64_t gallop(const rf_array *array, rf_lane lane, int64_t run, int64_t at) {
    int64_t step = 1;
    while (step < array->run_count - run && end_at(array, lane, run + step - 1) <= at) {
        run += step;
        step *= 2;
    }
    if (step == 1)
        return run;
    return run + rf_find_run((const char *)array->data + run * rf_lane_width(lane), lane,
                             rf_min64(step, array->run_count - run), at);
}

int64_t rf_run_advance(const rf_array *array, int64_t run, int64_t row) {
    return BY_END_LANE(gallop, array, run, array->offset + row);
}

typedef struct cursor {
    int64_t run, next, end; /* it locates rows[next, end) */
} cursor;

/* Where rows and ends alternate, a branch would be mispredicted. So each step passes either an end
 * or a row without one, and several cursors go side by side to hide each other's loads. */
RF_INLINE void merge_rows(const rf_array *array, rf_lane lane, const int64_t *restrict rows,
                          cursor *restrict cursors, int64_t *restrict runs) {
    for (int64_t steps = cursors->end; steps > CURSORS;) {
        for (int c = 0; c < CURSORS; c++)
            steps = rf_min64(c ? steps : INT64_MAX, cursors[c].end - cursors[c].next);
        for (int64_t step = 0; step < steps; step++)
            for (cursor *at = cursors; at < cursors + CURSORS; at++) {
                const bool passed = end_at(array, lane, at->run) <= array->offset + rows[at->next];
                runs[at->next] = at->run;
                at->run += passed;
                at->next += !passed;
            }
    }
}

RF_INLINE void locate_by_cursor(const rf_array *array, rf_lane lane, const int64_t *restrict rows,
                                int64_t count, int64_t *restrict runs) {
    cursor cursors[CURSORS];
    int64_t run = rf_array_find_run(array, rows[0]);
    for (int c = 0; c < CURSORS; c++) {
        const int64_t first = count * c / CURSORS;
        run = rf_run_advance(array, run, rows[first]);
        cursors[c] = (cursor){run, first, count * (c + 1) / CURSORS};
    }
    const int64_t passed = run - cursors->run;
    if (passed > count / MERGE_RATIO && passed < count * MERGE_RATIO)
        merge_rows(array, lane, rows, cursors, runs);
    for (int c = 0; c < CURSORS; c++) {
        run = cursors[c].run;
        for (int64_t i = cursors[c].next; i < cursors[c].end; i++) {
            if (end_at(array, lane, run) <= array->offset + rows[i])
                run = gallop(array, lane, run + 1, array->offset + rows[i]);
            runs[i] = run;
        }
    }
}

/* The baseline instruction set has no instruction for this, but does it four at a time. */
RF_INLINE uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 0x3F;
}

/* From a run at or just before that of `row`: a few steps without a branch nearly always do. */
RF_INLINE int64_t settle(const rf_array *array, rf_lane lane, int64_t run, int64_t row) {
    const int64_t at = array->offset + row;
    for (int step = 0; step < 3; step++)
        run += end_at(array, lane, run) <= at;
    return end_at(array, lane, run) <= at ? rf_run_advance(array, run, row) : run;
}

/* The rows that must look at the ends are listed on the way if the index is `in_cache`. If it is
 * not, that would make each load wait for the one before. */
RF_INLINE void locate_by_index(const rf_array *array, rf_lane lane, rf_run_index index,
                               bool in_cache, const int64_t *restrict rows, int64_t count,
                               int64_t *restrict runs) {
    enum { STEP = 512 };
    uint32_t bases[STEP], starts[STEP]; /* up to the row's cell, which is the highest bit */
    uint16_t unsure[STEP];
    for (int64_t first = 0; first < count; first += STEP) {
        const int64_t size = rf_min64(STEP, count - first);
        int64_t unsure_count = 0;
        for (int64_t i = 0; i < size; i++) {
            const int64_t cell = rows[first + i] >> index.shift;
            const rf_run_block block = index.runs[cell >> CELL_BITS];
            bases[i] = block.run;
            starts[i] = block.starts << (~cell & 31);
            if (in_cache) {
                unsure[unsure_count] = (uint16_t)i;
                unsure_count += starts[i] >> 31;
            }
            /* The caller's next batch of rows most likely follows this one. */
            __builtin_prefetch((const void *)((uintptr_t)&rows[first + i] + count * sizeof *rows));
        }
        for (int64_t i = 0; i < size; i++)
            runs[first + i] = index.first_run + (bases[i] + count_bits(starts[i]));
        for (int64_t i = 0; !in_cache && index.shift && i < size; i++) {
            unsure[unsure_count] = (uint16_t)i;
            unsure_count += starts[i] >> 31;
        }
        for (const uint16_t *i = unsure; i < unsure + unsure_count; i++)
            runs[first + *i] = settle(array, lane, index.first_run + bases[*i], rows[first + *i]);
    }
}

RF_INLINE void locate_by_search(const rf_array *array, rf_lane lane, const int64_t *rows,
                                int64_t count, int64_t *runs) {
    memset(runs, 0, (size_t)count * sizeof *runs);
    for (int64_t first = 0; first < count; first += SEARCH_LANES)
        for (int64_t left = array->run_count; left > 1; left -= left / 2)
            for (int64_t i = first; i < rf_min64(first + SEARCH_LANES, count); i++)
                runs[i] +=
                    (end_at(array, lane, runs[i] + left / 2 - 1) <= array->offset + rows[i]) *
                    (left / 2);
}

bool rf_rows_never_fall(const int64_t *rows, int64_t count) {
    for (int64_t i = 1; i < count; i++)
        if (rows[i] < rows[i - 1])
            return false;
    return true;
}

void rf_runs_locate(rf_context *cx, const rf_array *array, const rf_run_index *index,
                    const int64_t *rows, int64_t count, int64_t *runs) {
    if (count > 1 && rf_rows_never_fall(rows, count)) {
        rf_tally(cx, RF_COUNTER_CURSOR_READS, count);
        BY_END_LANE(locate_by_cursor, array, rows, count, runs);
    } else if (index && index->runs) {
        rf_tally(cx, RF_COUNTER_INDEX_READS, count);
        if (index->shift && index->bytes <= CACHED_INDEX)
            BY_END_LANE(locate_by_index, array, *index, true, rows, count, runs);
        else
            BY_END_LANE(locate_by_index, array, *index, false, rows, count, runs);
    } else {
        rf_tally(cx, RF_COUNTER_SEARCH_READS, count);
        BY_END_LANE(locate_by_search, array, rows, count, runs);
    }
}
