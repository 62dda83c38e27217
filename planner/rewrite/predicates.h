/* Lists of predicates that must all be true.
 *
 * A predicate is *safe* if no row can make it raise an error. Safe predicates may be tested
 * anywhere and in any order. The others stay where they were written and in that order, after all
 * the safe ones. Which rows reach them thus depends on the query alone, never on encodings or
 * statistics. */
#ifndef RF_PLANNER_REWRITE_PREDICATES_H
#define RF_PLANNER_REWRITE_PREDICATES_H

#include "exec/operators/scan.h"
#include "planner/logical.h"

/* Splits ANDs, drops TRUE and repeats, factors out what all branches of an OR share, and fuses the
 * comparisons of one operand with constants into one range test. Time is linear. It reads only the
 * plan's context and arena, so the columns need not be slots. */
RF_MUST_CHECK rf_status rf_simplify(rf_logical *plan, rf_exprs *predicates);

/* What an OR implies for the columns of `tables` alone, or NULL:
 * (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) implies a.x = 1 OR a.x = 3. */
RF_MUST_CHECK rf_status rf_implied_predicate(rf_logical *plan, const rf_expr *predicate,
                                             uint64_t tables, const rf_expr **out);

/* The AND or the OR of one or more predicates. */
RF_MUST_CHECK rf_status rf_connect(rf_logical *plan, rf_expr_kind kind, rf_exprs predicates,
                                   const rf_expr **out);

static inline bool rf_is_equality(const rf_expr *expr) {
    return expr->kind == RF_EXPR_CALL && expr->function == &rf_function_compare[RF_EQ];
}

#endif
