/* Scattered reads are bound by cache misses, so they go in passes over a batch of rows: the loads
 * of one pass do not depend on each other, and overlap. */
#include "kernels/encoding/run_index.h"

#include <string.h>

enum {
    BLOCKS_PER_RUN = 2, /* then most blocks hold one end or none */
    SEARCH_LANES = 16,  /* searches that go in step */
    /* Building costs about as much per run as a search costs per step. */
    RUNS_PER_READ = 8,
};

RF_INLINE int64_t end_at(const rf_array *array, rf_lane lane, int64_t run) {
    return rf_lane_load(array->data, lane, run);
}

/* Calls an inline function with the lane of the ends as a constant. */
#define BY_END_LANE(function, array, ...)                                                          \
    ((array)->lane == RF_LANE_I32   ? function(array, RF_LANE_I32, __VA_ARGS__)                    \
     : (array)->lane == RF_LANE_I64 ? function(array, RF_LANE_I64, __VA_ARGS__)                    \
                                    : function(array, RF_LANE_I16, __VA_ARGS__))

/* Each run notes itself in the first block that starts inside it or later; the last to do so wins.
 * A running maximum then fills the blocks between. Neither loop branches on the data. */
RF_INLINE void fill_blocks(const rf_array *array, rf_lane lane, const rf_run_index *index,
                           int64_t run_count, int64_t block_count, uint32_t *runs) {
    const int64_t base = array->offset + 1;
    const int shift = index->shift;
    memset(runs, 0, (size_t)block_count * sizeof *runs);
    for (int64_t run = 1; run < run_count; run++)
        runs[((end_at(array, lane, index->first_run + run - 1) - base) >> shift) + 1] =
            (uint32_t)run;
    uint32_t latest = 0;
    for (int64_t block = 0; block < block_count; block++)
        runs[block] = latest = runs[block] > latest ? runs[block] : latest;
}

rf_status rf_run_index_build(rf_context *cx, rf_arena *arena, const rf_array *array,
                             int64_t max_bytes, rf_run_index *out) {
    *out = (rf_run_index){0};
    const int64_t run_count = rf_array_entry_count(array);
    int64_t most_blocks = rf_min64(run_count, UINT32_MAX) * BLOCKS_PER_RUN + 2;
    if (max_bytes)
        most_blocks = rf_min64(most_blocks, max_bytes / (int64_t)sizeof *out->runs);
    if (run_count < 2 || run_count > UINT32_MAX || most_blocks < 3)
        return RF_OK;
    while (((array->row_count - 1) >> out->shift) > most_blocks - 2)
        out->shift++;
    const int64_t block_count = ((array->row_count - 1) >> out->shift) + 2;
    uint32_t *runs;
    RF_ALLOC(cx, arena, runs, block_count);
    out->first_run = rf_array_find_run(array, 0);
    BY_END_LANE(fill_blocks, array, out, run_count, block_count, runs);
    out->runs = runs;
    out->bytes = block_count * (int64_t)sizeof *runs;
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

/* From a run at or just before the right one: two steps without a branch settle nearly every row.
 */
RF_INLINE int64_t settle(const rf_array *array, rf_lane lane, int64_t run, int64_t row) {
    const int64_t at = array->offset + row;
    run += end_at(array, lane, run) <= at;
    run += end_at(array, lane, run) <= at;
    return __builtin_expect(end_at(array, lane, run) <= at, 0) ? rf_run_advance(array, run, row)
                                                               : run;
}

RF_INLINE void locate_by_cursor(const rf_array *array, rf_lane lane, const int64_t *rows,
                                int64_t count, int64_t *runs) {
    int64_t run = rf_array_find_run(array, rows[0]);
    for (int64_t i = 0; i < count; i++) {
        if (end_at(array, lane, run) <= array->offset + rows[i])
            run = settle(array, lane, run + 1, rows[i]);
        runs[i] = run;
    }
}

RF_INLINE void locate_by_index(const rf_array *stored, rf_lane lane, const rf_run_index *index,
                               const int64_t *restrict rows, int64_t count,
                               int64_t *restrict runs) {
    const rf_array array = *stored;
    const rf_run_index blocks = *index;
    for (int64_t i = 0; i < count; i++)
        runs[i] = blocks.first_run + blocks.runs[rows[i] >> blocks.shift];
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch((const char *)array.data +
                           runs[rf_min64(i + 32, count - 1)] * rf_lane_width(lane));
        runs[i] = settle(&array, lane, runs[i], rows[i]);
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
        BY_END_LANE(locate_by_index, array, index, rows, count, runs);
    } else {
        rf_tally(cx, RF_COUNTER_SEARCH_READS, count);
        BY_END_LANE(locate_by_search, array, rows, count, runs);
    }
}
