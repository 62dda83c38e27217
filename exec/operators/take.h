/* Take: rows of a table by position. */
#ifndef RF_EXEC_OPERATORS_TAKE_H
#define RF_EXEC_OPERATORS_TAKE_H

#include "exec/operator.h"
#include "exec/table/table.h"

typedef struct rf_take_spec {
    const rf_table *table; /* the caller keeps it alive */
    const int *columns;
    int column_count;
    int position_column;    /* of the input: integers, counting from 0 */
    bool is_sorted;         /* the positions are expected to rise; only speed depends on it */
    int64_t expected_count; /* of positions; 0 if not known */
} rf_take_spec;

/* For each row of `input`, the table's columns at its position. A null position takes nulls, and
 * one outside the table is an error. A run of positions is looked up once and gives a run. No
 * MaterializeFlat is needed on either side: EXPLAIN says how each column is read, and why. */
RF_MUST_CHECK rf_status rf_node_take(rf_context *cx, rf_arena *arena, const rf_node *input,
                                     const rf_take_spec *spec, const rf_node **out);

/* A list of numbers as one int64 column, "position". */
RF_MUST_CHECK rf_status rf_node_positions(rf_context *cx, rf_arena *arena, const int64_t *positions,
                                          int64_t count, const rf_node **out);

#endif
