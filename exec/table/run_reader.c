#include "exec/table/run_reader.h"

#include <string.h>

#include "kernels/column/box.h"

/* Whether the last of `values` is the value of the reader's next row. */
static rf_status goes_on(rf_context *cx, rf_arena *arena, const rf_run_reader *reader,
                         const rf_vector *values, bool *out) {
    rf_column next;
    rf_vector first;
    RF_TRY(rf_array_window(cx, arena, reader->column->segments[reader->segment].array, reader->row,
                           1, &next));
    RF_TRY(rf_column_entry_values(cx, arena, &next, &first));
    const int64_t last = values->count - 1, width = rf_lane_width(first.lane);
    const rf_value a = rf_vector_get(values, last), b = rf_vector_get(&first, 0);
    if (a.is_null || b.is_null)
        *out = a.is_null && b.is_null;
    else if (first.lane == RF_LANE_BOX)
        *out = rf_box_identical(a.box, b.box);
    else if (rf_lane_is_float(first.lane))
        *out = memcmp((const char *)values->data + last * width, first.data, (size_t)width) == 0;
    else
        *out = rf_value_compare(first.type, &a, &b) == 0;
    return RF_OK;
}

rf_status rf_run_reader_next(rf_context *cx, rf_arena *arena, rf_run_reader *reader,
                             int64_t entry_count, rf_run_batch *out) {
    const rf_segment *segment = &reader->column->segments[reader->segment];
    const int64_t base = segment->first_row + reader->row;
    rf_column runs;
    RF_TRY(rf_array_window(cx, arena, segment->array, reader->row,
                           rf_array_reach(segment->array, reader->row, entry_count), &runs));
    if (rf_column_has_codes(&runs)) { /* first by code, which is quicker; then by value */
        RF_TRY(rf_column_merge_runs(cx, arena, &runs, &runs));
        RF_TRY(rf_column_resolve(cx, arena, &runs, &runs));
    }
    RF_TRY(rf_column_merge_runs(cx, arena, &runs, &runs));
    reader->row += runs.row_count;
    if (reader->row == segment->array->row_count) {
        reader->segment++;
        reader->row = 0;
    }
    bool is_open = false;
    if (!rf_run_reader_is_done(reader))
        RF_TRY(goes_on(cx, arena, reader, &runs.values, &is_open));

    const int64_t count = runs.values.count - is_open;
    int64_t *first_rows, *lengths;
    RF_ALLOC(cx, arena, first_rows, count + 1);
    RF_ALLOC(cx, arena, lengths, count + 1);
    first_rows[0] = reader->first_row;
    cx->simd->runs->rebase(runs.ends, RF_LANE_I64, count, -base, first_rows + 1);
    cx->simd->runs->lengths(first_rows + 1, count, lengths);
    if (count)
        lengths[0] -= first_rows[0];
    reader->first_row = first_rows[count];
    *out = (rf_run_batch){runs.values, first_rows, lengths};
    out->values.count = count;
    return RF_OK;
}
