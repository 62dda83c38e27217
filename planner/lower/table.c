/* Lowering the steps that read a table, a source or a table function. */
#include "exec/operators/runs.h"
#include "exec/operators/take.h"
#include "exec/session.h"
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/predicates.h"

/* The step's own numbers of the requested columns. Each must be of a type that can be read. */
static rf_status find_columns(rf_logical *plan, const rf_step *step, rf_ints slots, int **out) {
    RF_NEW(plan->cx, plan->arena, *out, slots.count);
    for (int i = 0; i < slots.count; i++) {
        const rf_slot *slot = rf_slot_at(plan, slots.items[i]);
        if (slot->type->id == RF_TYPE_UNSUPPORTED)
            return RF_FAIL(plan->cx, RF_ERROR_UNSUPPORTED,
                           "column \"%s\" has the unsupported type %s", slot->name,
                           rf_type_name(slot->type).text);
        (*out)[i] = slots.items[i] - step->first_slot;
    }
    return RF_OK;
}

static rf_status lower_scan(rf_logical *plan, const rf_step *step, const rf_request *request,
                            rf_exprs predicates, const rf_node **out) {
    rf_scan_spec spec = {.table = step->table,
                         .column_count = request->slots.count,
                         .first_row = request->range.first,
                         .row_count = request->range.count};
    int *columns;
    rf_scan_hint *hints;
    RF_TRY(find_columns(plan, step, request->slots, &columns));
    RF_NEW(plan->cx, plan->arena, hints, predicates.count);
    spec.columns = columns;
    spec.hints = hints;
    for (int i = 0; i < predicates.count; i++) {
        const rf_expr *predicate = predicates.items[i];
        if (predicate->kind == RF_EXPR_CONSTANT) /* it is not TRUE, or it would be gone */
            spec.row_count = 0;
        else if (rf_predicate_hint(predicate, &hints[spec.hint_count]))
            spec.hint_count++;
    }
    const rf_consumer *consumer = &plan->planning->consumer;
    if (request->is_result && !consumer->reads_runs && !consumer->forbid_decoding)
        RF_TRY(rf_table_prefer_rows(plan->cx, plan->arena, spec.table, columns, spec.column_count,
                                    &spec.table));
    return rf_node_scan(plan->cx, plan->arena, &spec, out);
}

static bool rises(const rf_logical *plan, const rf_step *step, int slot) {
    if (step->kind != RF_STEP_POSITIONS)
        return rf_is_ordered(plan, step, &(rf_sort_key){.column = slot}, 1);
    for (int i = 1; i < step->positions.count; i++)
        if (step->positions.items[i] < step->positions.items[i - 1])
            return false;
    return true;
}

static rf_status lower_take(rf_logical *plan, const rf_step *step, const rf_request *request,
                            const rf_node **out) {
    const rf_request below = {.slots = step->reads, .range = request->range};
    const rf_node *input;
    int *columns;
    RF_TRY(rf_lower(plan, step->input, &below, &input));
    RF_TRY(find_columns(plan, step, request->slots, &columns));
    const double rows = rf_estimate_rows(plan, step->input);
    const rf_take_spec spec = {
        .table = step->table,
        .columns = columns,
        .column_count = request->slots.count,
        .is_sorted = rises(plan, step->input, step->reads.items[0]),
        .expected_count = rows < (double)below.range.count ? (int64_t)rows : below.range.count};
    RF_MAKE_NODE(plan, &input, out, rf_node_take(plan->cx, plan->arena, input, &spec, out));
    return RF_OK;
}

static rf_status lower_source(rf_logical *plan, const rf_step *step, const rf_request *request,
                              rf_exprs predicates, const rf_node **out) {
    int *columns;
    const rf_expr **offered; /* a copy, since the filter will reorder its own */
    RF_TRY(find_columns(plan, step, request->slots, &columns));
    RF_NEW(plan->cx, plan->arena, offered, predicates.count);
    for (int i = 0; i < predicates.count; i++)
        offered[i] = predicates.items[i];
    return rf_node_source(plan->cx, plan->arena, step->source, columns, request->slots.count,
                          offered, predicates.count, out);
}

static rf_status lower_custom(rf_logical *plan, const rf_step *step, const rf_node **out) {
    const rf_node *input;
    RF_TRY(
        rf_lower_named(plan, step->input, rf_request_all(step->reads), step->read_names, &input));
    RF_MAKE_NODE(plan, &input, out,
                 rf_node_custom(plan->cx, plan->arena, input, step->custom, out));
    return RF_OK;
}

/* For the steps that give all their columns, whatever is asked. */
static rf_status lower_whole(rf_logical *plan, const rf_step *step, rf_ints wanted,
                             const rf_node **out) {
    rf_context *cx = plan->cx;
    switch (step->kind) {
    case RF_STEP_RUNS: RF_TRY(rf_node_runs(cx, plan->arena, step->table, step->column, out)); break;
    case RF_STEP_POSITIONS:
        RF_TRY(
            rf_node_positions(cx, plan->arena, step->positions.items, step->positions.count, out));
        break;
    case RF_STEP_CUSTOM: RF_TRY(lower_custom(plan, step, out)); break;
    default: RF_TRY(rf_node_rows(cx, plan->arena, 1, out)); break;
    }
    rf_ints given = {0};
    for (int i = 0; i < (*out)->column_count; i++)
        RF_PUSH(plan, given, step->first_slot + i);
    return rf_put_columns(plan, given, wanted, NULL, out);
}

rf_status rf_lower_table(rf_logical *plan, rf_step *step, const rf_request *request,
                         rf_exprs predicates, const rf_node **out) {
    switch (step->kind) {
    case RF_STEP_SCAN: RF_TRY(lower_scan(plan, step, request, predicates, out)); break;
    case RF_STEP_SOURCE: RF_TRY(lower_source(plan, step, request, predicates, out)); break;
    case RF_STEP_TAKE: RF_TRY(lower_take(plan, step, request, out)); break;
    default: RF_TRY(lower_whole(plan, step, request->slots, out)); break;
    }
    return plan->planning->force_flat ? rf_decode_all(plan, RF_DECODE_CONSUMER, out) : RF_OK;
}
