/* Edges: where the partitions, or the groups of peers, start in a stream of rows.
 *
 * A row starts a group if it differs from the row before in one of some columns, under SQL's
 * equality. Only the groups that are not yet finished with are kept. */
#ifndef RF_EXEC_OPERATORS_WINDOW_EDGES_H
#define RF_EXEC_OPERATORS_WINDOW_EDGES_H

#include "kernels/column/column.h"

typedef struct rf_edges {
    rf_arena *arena;
    rf_buffer starts; /* of int64_t, rising from row 0 */
    int64_t passed;   /* starts that are no longer needed */
} rf_edges;

/* For each of some rows, its group's first row and its end. */
typedef struct rf_extents {
    const int64_t *firsts, *ends;
} rf_extents;

RF_MUST_CHECK rf_status rf_edges_create(rf_context *cx, rf_arena *arena, rf_edges *out);

/* Sets bit i of `changes` if rows i and i + 1 of the column, which has no runs, differ. */
RF_MUST_CHECK rf_status rf_mark_changes(rf_context *cx, rf_arena *scratch, const rf_column *column,
                                        uint64_t *changes);
/* Starts a group at row first_row + i for each set bit i of `count`. */
RF_MUST_CHECK rf_status rf_edges_add(rf_context *cx, rf_edges *edges, const uint64_t *changes,
                                     int64_t count, int64_t first_row);
/* The start of the newest group, which may still grow. */
int64_t rf_edges_last(const rf_edges *edges);
/* Passes the groups that end at or before `row`, and gives the start of the one that holds it. */
int64_t rf_edges_pass(rf_edges *edges, int64_t row);
/* The extents of the rows [first_row, first_row + count). The newest group ends at `end_row`. */
RF_MUST_CHECK rf_status rf_edges_extents(rf_context *cx, rf_arena *arena, rf_edges *edges,
                                         int64_t first_row, int64_t count, int64_t end_row,
                                         rf_extents *out);

#endif
