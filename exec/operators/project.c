/* Project: computes columns, once per run where its inputs have runs. */
#include <string.h>

#include "exec/expr/evaluate.h"
#include "exec/operators/computing.h"
#include "exec/operators/operators.h"

typedef struct project_operator {
    rf_operator base;
    rf_evaluator *evaluator;
} project_operator;

static rf_status open_project(rf_operator *op) {
    const rf_computing_node *node = (const rf_computing_node *)op->node;
    return rf_evaluator_create(op->worker->cx, op->arena, node->exprs, node->base.column_count,
                               &((project_operator *)op)->evaluator);
}

static rf_status next(rf_operator *op, rf_batch *out) {
    rf_context *cx = op->worker->cx;
    const rf_batch *input;
    RF_TRY(rf_pull(op->input, &input));
    if (!input)
        return RF_OK;
    RF_TRY(rf_evaluate(cx, op->scratch, ((project_operator *)op)->evaluator, input, out));
    /* A result over rows may turn out constant. It must keep to the encoding that was declared. */
    rf_column *columns = (rf_column *)out->columns;
    for (int i = 0; i < out->column_count; i++)
        if (!(op->node->fields[i].encodings & RF_ANY_RUNS))
            RF_TRY(rf_column_decode(cx, op->scratch, &columns[i], &columns[i]));
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const rf_computing_node *node = (const rf_computing_node *)base;
    for (int i = 0; i < base->column_count; i++) {
        rf_text_printf(out, "%s", i ? ", " : "");
        const int64_t start = out->bytes.size;
        rf_expr_describe(node->exprs[i], base->inputs[0]->fields, out);
        if (out->status == RF_OK && strcmp(rf_text_get(out) + start, base->fields[i].name) != 0)
            rf_text_printf(out, " as %s", base->fields[i].name);
    }
}

static int source_column(const rf_node *base, int column) {
    const rf_computing_node *node = (const rf_computing_node *)base;
    const rf_expr *expr = node->exprs[column];
    return expr->kind == RF_EXPR_COLUMN && !node->can_fail ? expr->column : -1;
}

static const rf_node_kind kind = {.name = "Project",
                                  .operator_size = sizeof(project_operator),
                                  .is_streaming = true,
                                  .open = open_project,
                                  .next = next,
                                  .describe = describe,
                                  .needs_rows = rf_computing_needs_rows,
                                  .source_column = source_column};

/* Whether a batch of this node might stand for more rows than a flat column can hold. */
static bool may_be_all_runs(const rf_node *node) {
    for (int i = 0; i < node->column_count; i++)
        if (!(node->fields[i].encodings & RF_ANY_RUNS))
            return false;
    return !rf_node_is_one_row(node);
}

rf_status rf_node_project(rf_context *cx, rf_arena *arena, const rf_node *input,
                          const rf_expr *const *exprs, const char *const *names, int column_count,
                          const rf_node **out) {
    rf_computing_node *node;
    rf_field *fields;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, column_count);
    const bool keeps_constants = may_be_all_runs(input);
    for (int i = 0; i < column_count; i++) {
        fields[i] =
            (rf_field){names[i], exprs[i]->type, rf_expr_encodings(exprs[i], input->fields)};
        if (exprs[i]->kind == RF_EXPR_CONSTANT && !keeps_constants)
            fields[i].encodings = RF_FLAT;
    }
    *out = &node->base;
    return rf_computing_node_init(cx, arena, (rf_node){&kind, {input}, column_count, fields}, exprs,
                                  column_count, node);
}
