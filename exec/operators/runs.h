/* Runs: the table function runs(table, column). */
#ifndef RF_EXEC_OPERATORS_RUNS_H
#define RF_EXEC_OPERATORS_RUNS_H

#include "exec/operator.h"
#include "exec/table/table.h"

/* One row for each maximal run of a column in any encoding, in the table's order: "value",
 * "first_row" (int64, counting from 0) and "length" (int64). Nulls are equal to each other, and
 * floats only if their bits are. The caller keeps the table alive. */
RF_MUST_CHECK rf_status rf_node_runs(rf_context *cx, rf_arena *arena, const rf_table *table,
                                     int column, const rf_node **out);

#endif
