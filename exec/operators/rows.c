/* Rows: a number of rows without columns, in one batch. */
#include <inttypes.h>

#include "exec/operators/operators.h"

typedef struct rows_node {
    rf_node base;
    int64_t row_count;
} rows_node;

typedef struct rows_operator {
    rf_operator base;
    bool given;
} rows_operator;

static rf_status next(rf_operator *op, rf_batch *out) {
    rows_operator *self = (rows_operator *)op;
    out->row_count = self->given ? 0 : ((const rows_node *)op->node)->row_count;
    out->selection = rf_select_all(out->row_count);
    self->given = true;
    return RF_OK;
}

static void describe(const rf_node *node, rf_text *out) {
    rf_text_printf(out, "%" PRId64, ((const rows_node *)node)->row_count);
}

static const rf_node_kind kind = {
    .name = "Rows", .operator_size = sizeof(rows_operator), .next = next, .describe = describe};

rf_status rf_node_rows(rf_context *cx, rf_arena *arena, int64_t row_count, const rf_node **out) {
    rows_node *node;
    RF_NEW(cx, arena, node, 1);
    *node = (rows_node){{.kind = &kind}, row_count};
    *out = &node->base;
    return RF_OK;
}

bool rf_node_is_one_row(const rf_node *node) {
    return node->kind == &kind && ((const rows_node *)node)->row_count <= 1;
}
