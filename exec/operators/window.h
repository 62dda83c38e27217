/* Window: functions of a row's neighbours, in linear time.
 *
 * Its input must arrive with the rows of each partition side by side and in the window's order: put
 * a Sort on the partition and order columns below it, unless that is known to hold. It keeps that
 * order, needs rows in every column, and holds only the rows that a frame can still reach. */
#ifndef RF_EXEC_OPERATORS_WINDOW_H
#define RF_EXEC_OPERATORS_WINDOW_H

#include "exec/operator.h"
#include "kernels/compute/accumulator.h"

typedef enum rf_window_id {
    RF_WINDOW_ROW_NUMBER, /* these three give int64 */
    RF_WINDOW_RANK,
    RF_WINDOW_DENSE_RANK,
    RF_WINDOW_LAG, /* these two give the argument's type */
    RF_WINDOW_LEAD,
    RF_WINDOW_AGGREGATE /* gives the type of rf_aggregate_bind */
} rf_window_id;

#define RF_UNBOUNDED_PRECEDING INT64_MIN
#define RF_UNBOUNDED_FOLLOWING INT64_MAX

/* The rows of the partition from `first` to `last`, both included, counted from the current row:
 * -2 is 2 PRECEDING. SQL's default is {RF_UNBOUNDED_PRECEDING, 0, true}. */
typedef struct rf_frame {
    int64_t first, last;
    /* RANGE: each end is unbounded or 0, which takes in the rows that equal the current one in all
     * order columns. Without order columns, that is the whole partition. */
    bool by_peers;
} rf_frame;

typedef struct rf_window_call {
    rf_window_id id;
    const char *name; /* of the output column */
    int argument;     /* a column of the input; -1 for the rankings and for count(*) */
    /* lag and lead: */
    int64_t offset; /* a negative one looks the other way */
    int fallback;   /* a column of the argument's type, for where there is no such row; -1: null */
    /* aggregates: */
    rf_aggregate_id aggregate;
    rf_frame frame;
} rf_window_call;

typedef struct rf_window_spec {
    const int *partition_columns, *order_columns; /* of the input; either may be none */
    int partition_count, order_count;
    const rf_window_call *calls;
    int call_count;
    int kept_count; /* the output is the input's first so many columns, then one for each call */
} rf_window_spec;

RF_MUST_CHECK rf_status rf_node_window(rf_context *cx, rf_arena *arena, const rf_node *input,
                                       const rf_window_spec *spec, const rf_node **out);

#endif
