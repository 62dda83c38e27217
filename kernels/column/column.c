/* Reading, slicing, decoding and encoding one column. Each function moves the column's entries and
 * so serves values and dictionary codes alike. */
#include "kernels/column/column.h"

int64_t rf_find_run(const void *ends, rf_lane lane, int64_t run_count, int64_t row) {
    switch (lane) {
    case RF_LANE_I16: return rf_first_above(ends, RF_LANE_I16, run_count, row);
    case RF_LANE_I32: return rf_first_above(ends, RF_LANE_I32, run_count, row);
    default: return rf_first_above(ends, RF_LANE_I64, run_count, row);
    }
}

rf_status rf_column_constant(rf_context *cx, rf_arena *arena, const rf_vector *value,
                             int64_t row_count, rf_column *out) {
    int64_t *end;
    RF_NEW(cx, arena, end, 1);
    *end = row_count;
    *out = (rf_column){.row_count = row_count, .values = *value, .ends = end};
    return RF_OK;
}

static int64_t entry_of_row(const rf_column *column, int64_t row) {
    return column->ends ? rf_find_run(column->ends, RF_LANE_I64, rf_column_entry_count(column), row)
                        : row;
}

rf_value rf_column_get(const rf_column *column, int64_t row) {
    const int64_t entry = entry_of_row(column, row);
    if (!rf_column_has_codes(column))
        return rf_vector_get(&column->values, entry);
    const rf_value code = rf_vector_get(&column->codes, entry);
    return code.is_null ? code : rf_vector_get(&column->values, (int64_t)code.integer);
}

rf_status rf_column_entry_values(rf_context *cx, rf_arena *arena, const rf_column *column,
                                 rf_vector *out) {
    if (rf_column_has_codes(column))
        return rf_vector_take(cx, arena, &column->values, &column->codes, out);
    *out = column->values;
    return RF_OK;
}

rf_status rf_column_resolve(rf_context *cx, rf_arena *arena, const rf_column *column,
                            rf_column *out) {
    rf_vector values;
    RF_TRY(rf_column_entry_values(cx, arena, column, &values));
    *out = (rf_column){.row_count = column->row_count, .values = values, .ends = column->ends};
    return RF_OK;
}

rf_status rf_column_decode(rf_context *cx, rf_arena *arena, const rf_column *column,
                           rf_column *out) {
    *out = *column;
    if (!out->ends)
        return RF_OK;
    rf_vector *entries = rf_column_entry_vector(out);
    RF_TRY(rf_vector_expand(cx, arena, entries, out->ends, entries));
    out->ends = NULL;
    return RF_OK;
}

rf_status rf_column_expand(rf_context *cx, rf_arena *arena, const rf_column *column,
                           rf_column *out) {
    rf_tally(cx, RF_COUNTER_ROWS_EXPANDED, column->ends ? column->row_count : 0);
    return rf_column_decode(cx, arena, column, out);
}

rf_status rf_column_row_values(rf_context *cx, rf_arena *arena, const rf_column *column,
                               rf_vector *out) {
    rf_column rows;
    RF_TRY(rf_column_resolve(cx, arena, column, &rows));
    RF_TRY(rf_column_expand(cx, arena, &rows, &rows));
    *out = rows.values;
    return RF_OK;
}

/* rows   A A A B B C C C C      ends 3 5 9
 * slice      A B B C            ends 1 3 4: less the first row, and the last one cut */
rf_status rf_column_slice(rf_context *cx, rf_arena *arena, const rf_column *column,
                          int64_t first_row, int64_t row_count, rf_column *out) {
    *out = *column;
    if (row_count == out->row_count)
        return RF_OK;
    const int64_t first = row_count ? entry_of_row(out, first_row) : 0;
    const int64_t count = row_count ? entry_of_row(out, first_row + row_count - 1) + 1 - first : 0;
    if (out->ends && count > 0) {
        int64_t *ends;
        RF_ALLOC(cx, arena, ends, count);
        cx->simd->runs->rebase(out->ends + first, RF_LANE_I64, count, first_row, ends);
        ends[count - 1] = row_count;
        out->ends = ends;
    }
    out->row_count = row_count;
    rf_vector *entries = rf_column_entry_vector(out);
    return rf_vector_slice(cx, arena, entries, first, count, entries);
}

/* An entry that differs from the next ends a run: keep its value and its end. */
rf_status rf_column_merge_runs(rf_context *cx, rf_arena *arena, const rf_column *column,
                               rf_column *out) {
    *out = *column;
    rf_vector *entries = rf_column_entry_vector(out);
    uint64_t *last_of_run;
    RF_TRY(rf_vector_changes(cx, arena, entries, &last_of_run));
    const int64_t run_count = cx->simd->reduce->count_bits(last_of_run, 0, entries->count);
    if (out->ends && run_count == entries->count)
        return RF_OK;
    int64_t *ends;
    RF_ALLOC(cx, arena, ends, run_count);
    if (out->ends)
        cx->simd->move->compress(out->ends, 8, last_of_run, entries->count, ends);
    else
        cx->simd->move->positions(last_of_run, entries->count, 1, RF_LANE_I64, ends);
    out->ends = ends;
    return rf_vector_compress(cx, arena, entries, last_of_run, run_count, entries);
}
