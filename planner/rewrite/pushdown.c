/* Predicate pushdown, from the root to the leaves. A safe predicate (predicates.h) moves below a
 * step if dropping rows there drops just the rows that it would have dropped above. */
#include "planner/rewrite/predicates.h"
#include "planner/rewrite/rewrite.h"

/* Equal floats may differ, as -0.0 and 0.0 do, so a predicate could split one of their groups. */
static bool has_one_form(const rf_type *type) {
    return type->id != RF_TYPE_FLOAT && type->child_count == 0;
}

static bool slot_passes(const rf_logical *plan, const rf_step *step, int slot) {
    const rf_slot *about = rf_slot_at(plan, slot);
    switch (step->kind) {
    case RF_STEP_AGGREGATE: return about->origin != step && has_one_form(about->type);
    case RF_STEP_WINDOW:
        for (int i = 0; i < step->partition_count; i++)
            if (step->order.items[i].column == slot)
                return has_one_form(about->type);
        return false;
    case RF_STEP_LEFT_JOIN: return rf_within(about->origin->tables, step->input->tables);
    default: return about->origin != step;
    }
}

static bool expr_passes(const rf_logical *plan, const rf_step *step, const rf_expr *expr) {
    for (int i = 0; i < expr->arg_count; i++)
        if (!expr_passes(plan, step, expr->args[i]))
            return false;
    return expr->kind != RF_EXPR_COLUMN || slot_passes(plan, step, expr->column);
}

static bool lets_predicates_pass(const rf_step *step) {
    if (step->kind == RF_STEP_AGGREGATE)
        return step->definitions.slots.count > 0; /* else it gives a row even for none */
    return step->kind >= RF_STEP_COMPUTE && step->kind != RF_STEP_SLICE;
}

static rf_status push_to_input(rf_logical *plan, rf_step *step) {
    int kept = 0;
    for (int i = 0; i < step->filters.count; i++) {
        const rf_expr *predicate = step->filters.items[i];
        if (expr_passes(plan, step, predicate) && !rf_expr_can_fail(predicate))
            RF_PUSH(plan, step->input->filters, predicate);
        else
            step->filters.items[kept++] = predicate;
    }
    step->filters.count = kept;
    return RF_OK;
}

/* Whether the expression is null wherever all columns of `tables` are. */
static bool follows_nulls(const rf_logical *plan, const rf_expr *expr, uint64_t tables) {
    if (expr->kind == RF_EXPR_COLUMN)
        return rf_within(rf_expr_tables(plan, expr), tables);
    if (expr->kind != RF_EXPR_CALL || expr->function->sees_nulls)
        return false;
    for (int i = 0; i < expr->arg_count; i++)
        if (follows_nulls(plan, expr->args[i], tables))
            return true;
    return false;
}

/* A left join is an inner one if a filter on it drops every row that found no partner. */
static bool drops_unmatched(const rf_logical *plan, const rf_step *join) {
    for (int i = 0; i < join->filters.count; i++) {
        const rf_expr *test = join->filters.items[i];
        if (test->function == &rf_function_is_not_null)
            test = test->args[0];
        if (follows_nulls(plan, test, join->right->tables))
            return true;
    }
    return false;
}

static rf_status make_inner(rf_logical *plan, rf_step *join) {
    for (int i = 0; i < join->filters.count; i++)
        RF_PUSH(plan, join->conditions, join->filters.items[i]);
    join->kind = RF_STEP_JOIN;
    join->filters = join->conditions;
    join->conditions = (rf_exprs){0};
    return RF_OK;
}

rf_status rf_take_as_key(rf_logical *plan, rf_step *join, const rf_expr *condition, bool *is_key) {
    *is_key = false;
    for (int probe = 0; probe < 2 && !*is_key && rf_is_equality(condition); probe++) {
        const rf_expr *a = condition->args[probe], *b = condition->args[!probe];
        const uint64_t of_a = rf_expr_tables(plan, a), of_b = rf_expr_tables(plan, b);
        *is_key = of_a && of_b && rf_within(of_a, join->input->tables) &&
                  rf_within(of_b, join->right->tables);
        if (*is_key) {
            RF_PUSH(plan, join->probe_keys, a);
            RF_PUSH(plan, join->build_keys, b);
        }
    }
    return RF_OK;
}

/* ON can thin out the right side only. What is left of it has its safe conditions first. */
static rf_status sort_out_conditions(rf_logical *plan, rf_step *join) {
    rf_exprs safe = {0}, risky = {0};
    RF_TRY(rf_simplify(plan, &join->conditions));
    for (int i = 0; i < join->conditions.count; i++) {
        const rf_expr *condition = join->conditions.items[i];
        const bool can_fail = rf_expr_can_fail(condition);
        bool is_key = false;
        if (!can_fail || risky.count == 0)
            RF_TRY(rf_take_as_key(plan, join, condition, &is_key));
        if (is_key)
            continue;
        const bool is_on_right = rf_within(rf_expr_tables(plan, condition), join->right->tables);
        rf_exprs *list = can_fail ? &risky : is_on_right ? &join->right->filters : &safe;
        RF_PUSH(plan, *list, condition);
    }
    for (int i = 0; i < risky.count; i++)
        RF_PUSH(plan, safe, risky.items[i]);
    join->conditions = safe;
    return RF_OK;
}

rf_status rf_rewrite(rf_logical *plan, rf_step **step) {
    rf_step *own = *step;
    RF_TRY(rf_check_cancelled(plan->cx));
    if (own->kind != RF_STEP_JOIN)
        RF_TRY(rf_simplify(plan, &own->filters));
    if (own->kind == RF_STEP_LEFT_JOIN && drops_unmatched(plan, own))
        RF_TRY(make_inner(plan, own));
    if (own->kind == RF_STEP_JOIN)
        return rf_rewrite_joins(plan, step);
    if (lets_predicates_pass(own))
        RF_TRY(push_to_input(plan, own));
    if (own->kind == RF_STEP_LEFT_JOIN) {
        RF_TRY(sort_out_conditions(plan, own));
        RF_TRY(rf_rewrite(plan, &own->right));
    }
    return own->input ? rf_rewrite(plan, &own->input) : RF_OK;
}
