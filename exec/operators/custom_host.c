#include "exec/operators/custom_host.h"

#include "kernels/arrow/import.h"

rf_status rf_host_status(rf_context *cx, rf_status status, const rf_error *error, const char *kind,
                         const char *name) {
    if (status == RF_OK)
        return RF_OK;
    return RF_FAIL(cx, status, "%s %s: %.*s", kind, name, RF_MESSAGE_SIZE - 1,
                   error->message[0] ? error->message : "failed without a message");
}

rf_status rf_inlet_accept(rf_context *cx, rf_inlet *inlet, const rf_array *model,
                          struct ArrowArray *batch) {
    rf_array transient = *model, whole;
    transient.is_transient = true;
    RF_TRY(rf_import_array(cx, inlet->arena, &transient, batch, &whole));
    RF_TRY(rf_batch_columns(cx, inlet->arena, &whole, &inlet->columns));
    inlet->row_count = whole.row_count;
    inlet->next_row = 0;
    return RF_OK;
}

rf_status rf_inlet_next(rf_operator *op, rf_inlet *inlet, rf_batch *out) {
    rf_context *cx = op->worker->cx;
    const int column_count = op->node->column_count;
    const int64_t entry_count = op->worker->run->options.batch_entries;
    int64_t row_count = inlet->row_count - inlet->next_row;
    for (int c = 0; c < column_count; c++) {
        row_count =
            rf_min64(row_count, rf_array_reach(&inlet->columns[c], inlet->next_row, entry_count));
    }
    rf_column *columns;
    RF_NEW(cx, op->scratch, columns, column_count);
    for (int c = 0; c < column_count; c++) {
        RF_TRY(rf_array_window(cx, op->scratch, &inlet->columns[c], inlet->next_row, row_count,
                               &columns[c]));
    }
    inlet->next_row += row_count;
    *out = (rf_batch){row_count, column_count, columns, rf_select_all(row_count), 0};
    return RF_OK;
}
