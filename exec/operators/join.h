/* Hash join: reads all of the build input into a table, then streams the probe input past it.
 *
 * Rows come out in the probe's order, and the matches of one probe row in the build's. A null key
 * matches nothing; NaN equals NaN. The probe may have any encoding. The build needs rows. */
#ifndef RF_EXEC_OPERATORS_JOIN_H
#define RF_EXEC_OPERATORS_JOIN_H

#include "exec/expr/expr.h"
#include "exec/operator.h"

enum { RF_MAX_BUILD_ROWS = INT32_MAX - 1 };

typedef enum rf_join_kind {
    RF_JOIN_INNER,
    RF_JOIN_LEFT /* a probe row without a match comes out once, with nulls for the build */
} rf_join_kind;

typedef struct rf_join_spec {
    rf_join_kind kind;
    /* Columns of each input, of equal types pair by pair. With none, every pair of rows matches. */
    const int *probe_keys, *build_keys;
    int key_count;
    /* These two number the probe's columns first, and the build's after them. */
    const rf_expr *condition; /* optional: what else a pair must satisfy to match */
    const int *outputs;       /* in any order; may be none */
    int output_count;
    /* The consumer is an aggregate, or cares as little for the order among equal probe rows. A run
     * with several matches may then come out as one run for each, instead of row by row. */
    bool any_order;
    int64_t expected_probe_rows; /* a guess, or 0 */
} rf_join_spec;

/* inputs[0] is the probe, and inputs[1] the build. An inner join pushes what it knows of its keys
 * into the probe's scan, also through the joins below it. */
RF_MUST_CHECK rf_status rf_node_join(rf_context *cx, rf_arena *arena, const rf_node *probe,
                                     const rf_node *build, const rf_join_spec *spec,
                                     const rf_node **out);

#endif
