#include "planner/rewrite/estimate.h"

#include <math.h>

#include "planner/rewrite/predicates.h"

/* Guesses, for where statistics say nothing. */
#define UNKNOWN_ROWS 1e6
#define EQUALITY_SHARE 0.05
#define MATCH_SHARE 0.2 /* IN, LIKE and other tests */
#define RANGE_SHARE 0.33

const rf_table_column *rf_slot_statistics(const rf_logical *plan, int slot) {
    const rf_step *origin = rf_slot_at(plan, slot)->origin;
    if (!origin || (origin->kind != RF_STEP_SCAN && origin->kind != RF_STEP_TAKE))
        return NULL;
    return &origin->table->columns[slot - origin->first_slot];
}

static double rows_before_filters(const rf_logical *plan, const rf_step *step);

static rf_domain slot_domain(const rf_logical *plan, int slot) {
    const rf_step *origin = rf_slot_at(plan, slot)->origin;
    const rf_table_column *column = rf_slot_statistics(plan, slot);
    if (!column)
        return (rf_domain){origin->rows > 0 ? origin->rows : rows_before_filters(plan, origin),
                           false};
    if (column->distinct_count > 0)
        return (rf_domain){(double)column->distinct_count, true};
    double size = (double)column->entry_count;
    if (column->bounds.known)
        size = fmin(size, (double)column->bounds.max - (double)column->bounds.min + 1);
    return (rf_domain){fmax(size, 1), size < (double)origin->table->row_count};
}

rf_domain rf_estimate_domain(const rf_logical *plan, const rf_expr *expr) {
    if (expr->kind == RF_EXPR_COLUMN)
        return slot_domain(plan, expr->column);
    rf_domain widest = {1, true};
    for (int i = 0; i < expr->arg_count; i++) {
        const rf_domain own = rf_estimate_domain(plan, expr->args[i]);
        widest = own.size > widest.size ? own : widest;
    }
    return widest;
}

static double equality_share(const rf_logical *plan, const rf_expr *expr) {
    const rf_domain domain = rf_estimate_domain(plan, expr);
    return domain.is_measured ? 1 / domain.size : fmax(EQUALITY_SHARE, 1 / domain.size);
}

static double range_share(const rf_logical *plan, const rf_expr *operand, rf_range range) {
    const rf_table_column *column =
        operand->kind == RF_EXPR_COLUMN ? rf_slot_statistics(plan, operand->column) : NULL;
    if (range.low == range.high)
        return equality_share(plan, operand);
    if (!column || !column->bounds.known)
        return RANGE_SHARE;
    const double min = (double)column->bounds.min, max = (double)column->bounds.max;
    const double width = fmin((double)range.high, max) - fmax((double)range.low, min) + 1;
    return width > 0 ? width / (max - min + 1) : 0;
}

static __attribute__((noinline)) double test_share(const rf_logical *plan, const rf_expr *test) {
    const rf_expr *operand;
    rf_range range;
    if (rf_expr_as_range(test, &operand, &range))
        return range_share(plan, operand, range);
    if (rf_is_equality(test))
        return equality_share(plan, test);
    if (test->function == &rf_function_compare[RF_NE])
        return 1 - equality_share(plan, test);
    if (test->function == &rf_function_is_null || test->function == &rf_function_is_not_null)
        return test->function == &rf_function_is_null ? EQUALITY_SHARE : 1 - EQUALITY_SHARE;
    for (int comparison = RF_LT; comparison <= RF_GE; comparison++)
        if (test->function == &rf_function_compare[comparison])
            return RANGE_SHARE;
    return MATCH_SHARE;
}

double rf_estimate_selectivity(const rf_logical *plan, const rf_expr *predicate) {
    if (predicate->kind == RF_EXPR_CONSTANT)
        return !predicate->constant.is_null && predicate->constant.integer;
    if (predicate->function == &rf_function_not)
        return 1 - rf_estimate_selectivity(plan, predicate->args[0]);
    if (predicate->kind != RF_EXPR_AND && predicate->kind != RF_EXPR_OR)
        return test_share(plan, predicate);
    const bool is_or = predicate->kind == RF_EXPR_OR;
    double product = 1;
    for (int i = 0; i < predicate->arg_count; i++) {
        const double share = rf_estimate_selectivity(plan, predicate->args[i]);
        product *= is_or ? 1 - share : share;
    }
    return is_or ? 1 - product : product;
}

static double group_count(const rf_logical *plan, const rf_step *aggregate) {
    const rf_exprs *keys = &aggregate->definitions.exprs.list;
    const double rows = rf_estimate_rows(plan, aggregate->input);
    double groups = 1;
    for (int i = 0; i < keys->count; i++)
        groups = fmin(rows, groups * rf_estimate_domain(plan, keys->items[i]).size);
    return groups;
}

static double rows_before_filters(const rf_logical *plan, const rf_step *step) {
    switch (step->kind) {
    case RF_STEP_ROW: return 1;
    case RF_STEP_SCAN: return (double)step->table->row_count;
    case RF_STEP_SOURCE:
        return step->source->host.row_count > 0 ? (double)step->source->host.row_count
                                                : UNKNOWN_ROWS;
    case RF_STEP_RUNS: return (double)step->table->columns[step->column].entry_count;
    case RF_STEP_POSITIONS: return step->positions.count;
    case RF_STEP_AGGREGATE: return group_count(plan, step);
    case RF_STEP_SLICE: return fmin(rf_estimate_rows(plan, step->input), (double)step->range.count);
    default: return rf_estimate_rows(plan, step->input); /* an inner join has its own already */
    }
}

double rf_estimate_rows(const rf_logical *plan, rf_step *step) {
    if (step->rows > 0)
        return step->rows;
    /* Stored first, since a filter's share may depend on it. */
    double rows = step->rows = fmax(rows_before_filters(plan, step), 1);
    for (int i = 0; i < step->filters.count; i++)
        rows *= rf_estimate_selectivity(plan, step->filters.items[i]);
    return step->rows = fmax(rows, 1);
}

int64_t rf_most_rows(const rf_step *step) {
    int64_t pairs;
    switch (step->kind) {
    case RF_STEP_ROW: return 1;
    case RF_STEP_SCAN: return step->table->row_count;
    case RF_STEP_RUNS: return step->table->columns[step->column].entry_count;
    case RF_STEP_POSITIONS: return step->positions.count;
    case RF_STEP_SOURCE:
    case RF_STEP_CUSTOM: return INT64_MAX;
    case RF_STEP_AGGREGATE: return step->definitions.slots.count ? rf_most_rows(step->input) : 1;
    case RF_STEP_SLICE: return rf_min64(rf_most_rows(step->input), step->range.count);
    case RF_STEP_JOIN:
    case RF_STEP_LEFT_JOIN:
        return __builtin_mul_overflow(rf_most_rows(step->input),
                                      rf_max64(rf_most_rows(step->right), 1), &pairs)
                   ? INT64_MAX
                   : pairs;
    default: return rf_most_rows(step->input);
    }
}
