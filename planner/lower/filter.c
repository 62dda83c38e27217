/* The order of a filter's predicates. Each sees only the rows that those before it kept, so:
 *
 *     1. safe ones on runs, whose cost does not follow the rows;
 *     2. other safe ones, by the cost of each row that they drop;
 *     3. those that can fail, as written (predicates.h). */
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"

/* How far one predicate may move up, which keeps the sort linear. */
enum { LONGEST_MOVE = 64 };

/* Against 1 for an operation on a number or a code. */
#define STRING_COST 8.0

typedef enum stage { ON_RUNS, ON_ROWS, CAN_FAIL } stage;

typedef struct ranked {
    const rf_expr *predicate;
    stage stage;
    double rank;
} ranked;

static double cost_of(const rf_expr *expr, const rf_field *fields, stage *when) {
    if (expr->kind == RF_EXPR_COLUMN) {
        const unsigned encodings = fields[expr->column].encodings;
        if (!(encodings & RF_ANY_RUNS))
            *when = ON_ROWS;
        return expr->type->lane == RF_LANE_STRING && (encodings & RF_FLAT) ? STRING_COST : 1;
    }
    double cost = 0;
    for (int i = 0; i < expr->arg_count; i++)
        cost += cost_of(expr->args[i], fields, when);
    return cost + (expr->kind != RF_EXPR_CONSTANT);
}

static ranked rank(const rf_logical *plan, const rf_expr *written, const rf_expr *predicate,
                   const rf_field *fields) {
    ranked own = {predicate, CAN_FAIL, 0};
    if (!rf_expr_can_fail(predicate)) {
        own.stage = ON_RUNS;
        own.rank = cost_of(predicate, fields, &own.stage) /
                   (1.001 - rf_estimate_selectivity(plan, written));
    }
    return own;
}

static bool goes_before(const ranked *a, const ranked *b) {
    return a->stage != b->stage ? a->stage < b->stage : a->rank < b->rank;
}

static rf_status reorder(rf_logical *plan, rf_exprs written, rf_exprs predicates,
                         const rf_field *fields) {
    ranked *all, *sorted;
    int count = 0;
    RF_NEW(plan->cx, plan->arena, all, 2 * predicates.count);
    sorted = all + predicates.count;
    for (int i = 0; i < predicates.count; i++)
        all[i] = rank(plan, written.items[i], predicates.items[i], fields);
    for (stage when = ON_RUNS; when <= CAN_FAIL; when++) {
        for (int i = 0; i < predicates.count; i++) {
            if (all[i].stage != when)
                continue;
            int place = count++;
            for (; place > 0 && count - place <= LONGEST_MOVE &&
                   goes_before(&all[i], &sorted[place - 1]);
                 place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = all[i];
        }
    }
    for (int i = 0; i < count; i++)
        predicates.items[i] = sorted[i].predicate;
    return RF_OK;
}

rf_status rf_put_filter(rf_logical *plan, rf_exprs written, rf_exprs predicates, int kept_count,
                        const rf_node **node) {
    if (predicates.count == 0)
        return RF_OK;
    const rf_node *input = *node;
    if (predicates.count > 1)
        RF_TRY(reorder(plan, written, predicates, input->fields));
    RF_MAKE_NODE(plan, &input, node,
                 rf_node_filter(plan->cx, plan->arena, input, predicates.items, predicates.count,
                                kept_count, node));
    return RF_OK;
}
