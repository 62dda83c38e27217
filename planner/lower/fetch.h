/* Fetching columns late.
 *
 * A column that rises by one from row to row, as most tables' keys do, tells each row's position.
 * So in GROUP BY c_custkey, c_name, c_address only the first key has to pass through the joins and
 * be hashed. The others follow from it, and are fetched from the table once for each group. */
#ifndef RF_PLANNER_LOWER_FETCH_H
#define RF_PLANNER_LOWER_FETCH_H

#include "planner/logical.h"

/* Sets fetched[i], for each key of the aggregate that follows from another one, to an expression of
 * that other key. The rest stay NULL. */
RF_MUST_CHECK rf_status rf_find_fetched_keys(rf_logical *plan, const rf_step *aggregate,
                                             const rf_expr **fetched);

#endif
