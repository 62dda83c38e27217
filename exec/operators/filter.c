/* Filter: narrows each batch's selection and copies nothing.
 *
 * A predicate on runs is tested once per run and leaves spans of rows. A later predicate on a flat
 * column then reads that column only inside the spans. */
#include "exec/expr/evaluate.h"
#include "exec/operators/computing.h"
#include "exec/operators/operators.h"
#include "exec/operators/scan.h"

typedef struct filter_operator {
    rf_operator base;
    rf_evaluator **evaluators;
} filter_operator;

static rf_status open_filter(rf_operator *op) {
    filter_operator *self = (filter_operator *)op;
    const rf_computing_node *node = (const rf_computing_node *)op->node;
    rf_context *cx = op->worker->cx;
    RF_NEED(self->evaluators =
                rf_arena_objects(cx, op->arena, node->expr_count, sizeof(rf_evaluator *)));
    for (int i = 0; i < node->expr_count; i++)
        RF_TRY(rf_evaluator_create(cx, op->arena, &node->exprs[i], 1, &self->evaluators[i]));
    return RF_OK;
}

static rf_status next(rf_operator *op, rf_batch *out) {
    const filter_operator *self = (filter_operator *)op;
    const rf_computing_node *node = (const rf_computing_node *)op->node;
    const bool tests_members = rf_scan_defer_members(op->input);
    const rf_batch *input;
    RF_TRY(rf_pull(op->input, &input));
    if (!input)
        return RF_OK;
    *out = *input;
    for (int i = 0; i < node->expr_count; i++)
        RF_TRY(rf_evaluate_filter(op->worker->cx, op->scratch, self->evaluators[i], out));
    if (tests_members)
        RF_TRY(rf_scan_test_members(op->input, op->scratch, out));
    out->column_count = node->base.column_count;
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const rf_computing_node *node = (const rf_computing_node *)base;
    for (int i = 0; i < node->expr_count; i++) {
        rf_text_printf(out, "%s", i ? ", then " : "");
        rf_expr_describe(node->exprs[i], base->fields, out);
    }
}

static int source_column(const rf_node *node, int column) {
    return ((const rf_computing_node *)node)->can_fail ? -1 : column;
}

static const rf_node_kind kind = {.name = "Filter",
                                  .operator_size = sizeof(filter_operator),
                                  .is_streaming = true,
                                  .open = open_filter,
                                  .next = next,
                                  .describe = describe,
                                  .needs_rows = rf_computing_needs_rows,
                                  .source_column = source_column};

rf_status rf_node_filter(rf_context *cx, rf_arena *arena, const rf_node *input,
                         const rf_expr *const *predicates, int predicate_count, int kept_count,
                         const rf_node **out) {
    rf_computing_node *node;
    RF_NEW(cx, arena, node, 1);
    *out = &node->base;
    return rf_computing_node_init(cx, arena, (rf_node){&kind, {input}, kept_count, input->fields},
                                  predicates, predicate_count, node);
}
