/* Single values, by search, by index or by cursor. Reading allocates nothing. */
#include <inttypes.h>

#include "kernels/api/series.h"
#include "kernels/column/scalar.h"

static rf_status check_row(rf_context *cx, const rf_series *series, int64_t row) {
    RF_TRY(rf_series_check(cx, series));
    if (row < 0 || row >= series->row_count)
        return RF_FAIL(cx, RF_ERROR_RANGE, "row %" PRId64 " is outside the %" PRId64 " rows", row,
                       series->row_count);
    return RF_OK;
}

/* The value of a run or, without runs, of a row. */
static rf_status read_entry(rf_context *cx, const rf_array *array, int64_t entry, rf_cell *out) {
    const rf_array *values = array->layout == RF_LAYOUT_RUNS ? array->children : array;
    return rf_value_to_cell(cx, array->type, rf_array_get(values, entry), out);
}

rf_status rf_series_get(const rf_series *series, int64_t row, rf_cell *out, rf_error *error) {
    rf_context cx = {.error = error};
    RF_TRY(check_row(&cx, series, row));
    const rf_chunk *chunk =
        &series->chunks[rf_find_chunk(series->chunks, series->chunk_count, row)];
    const int64_t inside = row - chunk->first_row;
    int64_t entry = inside;
    if (chunk->array->layout == RF_LAYOUT_RUNS)
        rf_runs_locate(&cx, chunk->array, &chunk->index, &inside, 1, &entry);
    return read_entry(&cx, chunk->array, entry, out);
}

rf_status rf_cursor_get(rf_cursor *cursor, int64_t row, rf_cell *out, rf_error *error) {
    rf_context cx = {.error = error};
    const rf_series *series = cursor->series;
    RF_TRY(check_row(&cx, series, row));
    const rf_chunk *chunk = &series->chunks[cursor->chunk];
    if (row < chunk->first_row || row - chunk->first_row >= chunk->array->row_count) {
        cursor->chunk = rf_find_chunk(series->chunks, series->chunk_count, row);
        cursor->run = 0;
        chunk = &series->chunks[cursor->chunk];
    }
    const rf_array *array = chunk->array;
    const int64_t inside = row - chunk->first_row;
    if (array->layout != RF_LAYOUT_RUNS) {
        cursor->run_end = row + 1;
        return read_entry(&cx, array, inside, out);
    }
    const int64_t run_start =
        cursor->run ? rf_lane_load(array->data, array->lane, cursor->run - 1) - array->offset : 0;
    cursor->run = rf_run_advance(array, inside < run_start ? 0 : cursor->run, inside);
    const int64_t end = rf_lane_load(array->data, array->lane, cursor->run) - array->offset;
    cursor->run_end = chunk->first_row + rf_min64(end, array->row_count);
    return read_entry(&cx, array, cursor->run, out);
}

/* Chunks share the budget by their runs. */
static rf_status add_index(rf_job *job, const rf_series *series, int64_t max_bytes) {
    if (max_bytes < 0)
        return RF_FAIL(&job->cx, RF_ERROR_INVALID, "the index's budget is negative: %" PRId64,
                       max_bytes);
    RF_TRY(rf_job_share(job, series));
    const int64_t run_count = rf_series_describe(series).run_count;
    for (int64_t i = 0; i < series->chunk_count && series->model.layout == RF_LAYOUT_RUNS; i++) {
        rf_chunk *chunk = &job->result->chunks[i];
        const int64_t share =
            (int64_t)((rf_i128)max_bytes * rf_array_entry_count(chunk->array) / run_count);
        if (share || !max_bytes)
            RF_TRY(rf_run_index_build(&job->cx, job->arena, chunk->array, share, &chunk->index));
    }
    return RF_OK;
}

rf_status rf_series_index(const rf_series *series, int64_t max_bytes, rf_series **out,
                          rf_error *error) {
    RF_RUN_JOB(series, add_index(&job, series, max_bytes), out, error);
}
