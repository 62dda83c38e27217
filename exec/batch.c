#include "exec/batch.h"

/* Starts `out` as a packed batch of `row_count` rows whose columns are still to be filled. */
static rf_column *start_batch(rf_context *cx, rf_arena *arena, const rf_batch *model,
                              int64_t row_count, rf_batch *out) {
    rf_column *columns = rf_arena_objects(cx, arena, model->column_count, sizeof *columns);
    *out = (rf_batch){row_count, model->column_count, columns, rf_select_all(row_count),
                      model->morsel};
    return columns;
}

rf_status rf_batch_pack(rf_context *cx, rf_arena *arena, const rf_batch *batch, rf_batch *out) {
    rf_batch from = *batch;
    *out = from;
    if (from.selection.kind == RF_SELECT_ALL)
        return RF_OK;
    rf_column *columns = start_batch(cx, arena, &from, from.selection.selected_count, out);
    RF_NEED(columns);
    for (int i = 0; i < from.column_count; i++)
        RF_TRY(rf_selection_pack(cx, arena, &from.selection, &from.columns[i], &columns[i]));
    return RF_OK;
}

rf_status rf_batch_slice(rf_context *cx, rf_arena *arena, const rf_batch *batch, int64_t first_row,
                         int64_t row_count, rf_batch *out) {
    const rf_batch from = *batch;
    rf_column *columns = start_batch(cx, arena, &from, row_count, out);
    RF_NEED(columns);
    for (int i = 0; i < from.column_count; i++)
        RF_TRY(rf_column_slice(cx, arena, &from.columns[i], first_row, row_count, &columns[i]));
    return RF_OK;
}
