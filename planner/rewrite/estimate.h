/* Estimates from the tables' statistics. They assume that values are spread evenly and that columns
 * are independent. Only speed depends on them. */
#ifndef RF_PLANNER_REWRITE_ESTIMATE_H
#define RF_PLANNER_REWRITE_ESTIMATE_H

#include "exec/table/table.h"
#include "planner/logical.h"

/* NULL unless the slot is a column of a stored table. */
const rf_table_column *rf_slot_statistics(const rf_logical *plan, int slot);

/* The share of rows in which a predicate is true. */
double rf_estimate_selectivity(const rf_logical *plan, const rf_expr *predicate);
/* The rows that a step gives after its filters; at least 1. Its inputs must be rewritten already.
 */
double rf_estimate_rows(const rf_logical *plan, rf_step *step);

/* No estimate, but a bound that always holds; INT64_MAX if there is none. */
int64_t rf_most_rows(const rf_step *step);

/* How many different values an expression has before any filter. */
typedef struct rf_domain {
    double size;
    bool is_measured; /* else `size` is only an upper bound */
} rf_domain;
rf_domain rf_estimate_domain(const rf_logical *plan, const rf_expr *expr);

#endif
