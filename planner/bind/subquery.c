/* Subqueries inside terms. None may use the outer query's columns, so each runs once and is joined
 * to the outer rows:
 *
 *     (SELECT x ...)      one row: x, or NULL if there is none
 *     EXISTS (...)        one row: the count of its first row
 *     v IN (SELECT x ...) its distinct values, on v = x; and one row that says if any was NULL */
#include "planner/bind/binder.h"

rf_status rf_add_join(rf_query_block *block, const rf_pending_join *join) {
    rf_logical *plan = block->binder->plan;
    rf_step **step = &block->from.step;
    RF_TRY(rf_step_make(plan, join->kind, *step, join->step, step));
    if (!join->value)
        return RF_OK;
    const rf_expr *equal;
    RF_TRY(rf_expr_apply(plan, "=", join->value, join->key, &equal));
    rf_exprs *conditions = join->kind == RF_STEP_JOIN ? &(*step)->filters : &(*step)->conditions;
    RF_PUSH(plan, *conditions, equal);
    return RF_OK;
}

/* Where a term may hold aggregates, it is computed after them, and so is the join. */
static rf_status join_in(rf_query_block *block, rf_pending_join join) {
    if (!(block->allowed & RF_HAS_LATE_SUBQUERY))
        return rf_add_join(block, &join);
    block->contents |= RF_HAS_LATE_SUBQUERY;
    RF_PUSH(block->binder, block->late_joins, join);
    return RF_OK;
}

static rf_status join_totals(rf_query_block *block, rf_step *step, rf_measures measures) {
    RF_TRY(rf_add_aggregate(block->binder->plan, NULL, measures, &step));
    return join_in(block, (rf_pending_join){.kind = RF_STEP_JOIN, .step = step});
}

rf_status rf_bind_column_query(rf_binder *binder, const rf_term *term, rf_bound *out) {
    RF_TRY(rf_bind_relation(binder, term->query, true, out));
    if (out->scope.columns.count != 1)
        return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, term->place,
                          "this subquery must give one column, not %d", out->scope.columns.count);
    return RF_OK;
}

static rf_status bind_query(rf_query_block *block, const rf_term *term, rf_step **step,
                            const rf_expr **column) {
    rf_binder *binder = block->binder;
    rf_bound bound;
    binder->outer = block;
    RF_TRY(column ? rf_bind_column_query(binder, term, &bound)
                  : rf_bind_relation(binder, term->query, false, &bound));
    binder->outer = block->outer;
    *step = bound.step;
    return column ? rf_slot_expr(binder->plan, bound.scope.columns.items[0].slot, column) : RF_OK;
}

static rf_status require_one_row(rf_context *cx, rf_arena *arena, const rf_call *call,
                                 rf_vector *out) {
    if (rf_vector_get(&call->args[0], 0).integer > 1)
        return RF_FAIL(cx, RF_ERROR_VALUE,
                       "a subquery that stands for one value gave several rows");
    return rf_vector_repeat(cx, arena, call->type, (rf_value){.integer = 1}, call->count, out);
}

static bool gives_one_row(const rf_step *step) {
    if (step->filters.count)
        return false;
    if (step->kind == RF_STEP_COMPUTE || step->kind == RF_STEP_JOIN)
        return gives_one_row(step->input) && (!step->right || gives_one_row(step->right));
    return step->kind == RF_STEP_ROW ||
           (step->kind == RF_STEP_AGGREGATE && !step->definitions.slots.count);
}

static __attribute__((noinline)) rf_status join_scalar(rf_query_block *block, rf_step *step,
                                                       const rf_expr **value) {
    static const rf_function at_most_one = {.name = "at_most_one", .kernel = require_one_row};
    rf_logical *plan = block->binder->plan;
    if (gives_one_row(step))
        return join_in(block, (rf_pending_join){.kind = RF_STEP_JOIN, .step = step});
    rf_measures measures = {0};
    const rf_expr *count, *check;
    RF_TRY(rf_add_slice(plan, (rf_row_range){0, 2}, &step));
    RF_TRY(rf_add_measure(plan, &measures, RF_AGGREGATE_MIN, *value,
                          rf_slot_at(plan, (*value)->column)->name, value));
    RF_TRY(rf_add_measure(plan, &measures, RF_AGGREGATE_COUNT, NULL, "rows", &count));
    RF_TRY(rf_add_aggregate(plan, NULL, measures, &step));
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = &rf_type_bool,
                           .function = &at_most_one,
                           .args = &count,
                           .arg_count = 1};
    RF_TRY(rf_expr_make(plan->cx, plan->arena, &model, &check));
    RF_PUSH(plan, step->filters, check);
    return join_in(block, (rf_pending_join){.kind = RF_STEP_JOIN, .step = step});
}

static rf_status join_exists(rf_query_block *block, rf_step *step, const rf_expr **out) {
    rf_logical *plan = block->binder->plan;
    rf_measures measures = {0};
    RF_TRY(rf_add_slice(plan, (rf_row_range){0, 1}, &step));
    RF_TRY(rf_add_measure(plan, &measures, RF_AGGREGATE_COUNT, NULL, "exists", out));
    RF_TRY(rf_expr_cast(plan->cx, plan->arena, *out, &rf_type_bool, out));
    return join_totals(block, step, measures);
}

/* Without a match, IN is NULL if either side has a NULL, unless the subquery is empty. */
static __attribute__((noinline)) rf_status judge_membership(rf_query_block *block,
                                                            const rf_pending_join *match,
                                                            rf_step *step, const rf_expr *column,
                                                            const rf_expr **out) {
    rf_logical *plan = block->binder->plan;
    rf_measures measures = {0};
    const rf_expr *rows, *values, *lacks_value, *arms[7];
    RF_TRY(rf_add_measure(plan, &measures, RF_AGGREGATE_COUNT, NULL, "rows", &rows));
    RF_TRY(rf_add_measure(plan, &measures, RF_AGGREGATE_COUNT, column, "values", &values));
    RF_TRY(join_totals(block, step, measures));
    RF_TRY(rf_expr_apply(plan, "is not null", match->key, NULL, &arms[0]));
    RF_TRY(rf_expr_integer(plan->cx, plan->arena, 0, &arms[2]));
    RF_TRY(rf_expr_apply(plan, "=", rows, arms[2], &arms[2]));
    RF_TRY(rf_expr_apply(plan, "is null", match->value, NULL, &lacks_value));
    RF_TRY(rf_expr_apply(plan, "<", values, rows, &arms[4]));
    RF_TRY(rf_expr_apply(plan, "or", lacks_value, arms[4], &arms[4]));
    RF_TRY(
        rf_expr_constant(plan->cx, plan->arena, &rf_type_bool, (rf_value){.integer = 1}, &arms[1]));
    RF_TRY(
        rf_expr_constant(plan->cx, plan->arena, &rf_type_bool, (rf_value){.integer = 0}, &arms[3]));
    RF_TRY(rf_expr_constant(plan->cx, plan->arena, &rf_type_bool, (rf_value){.is_null = true},
                            &arms[5]));
    arms[6] = arms[3];
    return rf_expr_call(plan->cx, plan->arena, "case", arms, RF_COUNT_OF(arms), out);
}

static __attribute__((noinline)) rf_status match_distinct(rf_logical *plan, const char *place,
                                                          rf_pending_join *match) {
    const rf_expr *pair[] = {match->value, match->key};
    rf_definitions keys = {0};
    int slot;
    RF_TRY_AT(plan->cx, place, rf_expr_unify(plan->cx, plan->arena, pair, 2));
    RF_TRY(rf_define(plan, &keys, pair[1], NULL, &slot));
    RF_TRY(rf_add_aggregate(plan, &keys, (rf_measures){0}, &match->step));
    match->value = pair[0];
    return rf_slot_expr(plan, slot, &match->key);
}

static rf_status bind_in(rf_query_block *block, const rf_term *term, bool is_filter,
                         const rf_expr **out) {
    rf_logical *plan = block->binder->plan;
    rf_pending_join match = {.kind = is_filter ? RF_STEP_JOIN : RF_STEP_LEFT_JOIN};
    const char *const clause = block->clause;
    const unsigned allowed = block->allowed;
    block->clause = allowed & RF_HAS_WINDOW ? "the value before IN (SELECT ...)" : clause;
    block->allowed &= ~(unsigned)RF_HAS_WINDOW;
    RF_TRY(rf_bind_part(block, term->args.items[0], &match.value));
    block->clause = clause;
    block->allowed = allowed;
    RF_TRY(bind_query(block, term, &match.step, &match.key));
    RF_TRY(match_distinct(plan, term->place, &match));
    RF_TRY(join_in(block, match));
    if (is_filter)
        return rf_expr_constant(plan->cx, plan->arena, &rf_type_bool, (rf_value){.integer = 1},
                                out);
    rf_step *again;
    RF_TRY(bind_query(block, term, &again, out));
    return judge_membership(block, &match, again, *out, out);
}

rf_status rf_bind_subquery(rf_query_block *block, const rf_term *term, bool is_filter,
                           const rf_expr **out) {
    RF_TRY(rf_admit(block, RF_HAS_SUBQUERY, term->place));
    if (term->kind == RF_TERM_IN_QUERY)
        return bind_in(block, term, is_filter, out);
    rf_step *step;
    const bool is_scalar = term->kind == RF_TERM_SUBQUERY;
    RF_TRY(bind_query(block, term, &step, is_scalar ? out : NULL));
    return is_scalar ? join_scalar(block, step, out) : join_exists(block, step, out);
}
