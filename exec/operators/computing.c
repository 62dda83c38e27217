#include "exec/operators/computing.h"

#include "exec/expr/typing.h"

rf_status rf_computing_node_init(rf_context *cx, rf_arena *arena, rf_node base,
                                 const rf_expr *const *exprs, int expr_count,
                                 rf_computing_node *out) {
    *out = (rf_computing_node){.base = base, .exprs = exprs, .expr_count = expr_count};
    RF_NEW(cx, arena, out->needs_rows, base.inputs[0]->column_count);
    for (int i = 0; i < expr_count; i++) {
        rf_expr_mark_row_columns(exprs[i], out->needs_rows);
        out->can_fail = out->can_fail || rf_expr_can_fail(exprs[i]);
    }
    return RF_OK;
}

rf_decode_reason rf_computing_needs_rows(const rf_node *node, int input, int column) {
    (void)input;
    return ((const rf_computing_node *)node)->needs_rows[column] ? RF_DECODE_CONSUMER
                                                                 : RF_KEEP_RUNS;
}
