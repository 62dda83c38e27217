/* A table as a query sees it: an immutable snapshot. Appending or re-encoding makes a new one that
 * shares the unchanged segments.
 *
 * Each column is cut into segments of its own, and each segment has its own encoding, lane and
 * bounds. So a column of long runs is a few long segments, whatever its neighbours are. */
#ifndef RF_EXEC_TABLE_TABLE_H
#define RF_EXEC_TABLE_TABLE_H

#include "kernels/column/array.h"

typedef struct rf_segment {
    int64_t first_row;
    const rf_array *array; /* at least one row */
    rf_bounds bounds;      /* of the values that are not null, under any encoding */
    int64_t null_count;    /* in rows; -1 if not known */
} rf_segment;

typedef struct rf_table_column {
    int64_t segment_count;
    const rf_segment *segments;
    int64_t entry_count; /* over all segments */
    /* For the planner: */
    rf_bounds bounds;
    int64_t distinct_count;          /* an estimate; 0 if not known */
    bool is_sorted;                  /* known to have no nulls and never to fall */
    int64_t run_count, rows_in_runs; /* over the segments that have runs */
} rf_table_column;

typedef struct rf_table {
    rf_owner *owner; /* keeps all of this */
    const char *name;
    int64_t row_count;
    int column_count;
    const rf_field *fields;
    const rf_table_column *columns;
    /* Where it is a snapshot from, or NULL. Whoever found the table keeps that alive too. */
    struct rf_stored_table *stored;
} rf_table;

#endif
