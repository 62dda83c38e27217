/* Rewrites of the logical plan. None changes an answer. */
#ifndef RF_PLANNER_REWRITE_REWRITE_H
#define RF_PLANNER_REWRITE_REWRITE_H

#include "planner/logical.h"

/* Pushes each predicate of `*step` and of the steps below as far down as it may go, and orders the
 * joins. Afterwards a join's keys stand apart from its other conditions. */
RF_MUST_CHECK rf_status rf_rewrite(rf_logical *plan, rf_step **step);

/* Its part for an inner join, together with the inner joins right below. */
RF_MUST_CHECK rf_status rf_rewrite_joins(rf_logical *plan, rf_step **step);

/* Adds `condition` to the join's keys if it equates something of one side with something of the
 * other, and says whether it did. */
RF_MUST_CHECK rf_status rf_take_as_key(rf_logical *plan, rf_step *join, const rf_expr *condition,
                                       bool *is_key);

/* Replaces the plan with its partial or its merge half, as its planning asks. */
RF_MUST_CHECK rf_status rf_split(rf_logical *plan);

#endif
