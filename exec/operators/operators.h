/* The nodes of a single-table query. Each keeps the arrays that it is given. */
#ifndef RF_EXEC_OPERATORS_OPERATORS_H
#define RF_EXEC_OPERATORS_OPERATORS_H

#include "exec/expr/expr.h"
#include "exec/operator.h"
#include "kernels/compute/accumulator.h"

/* `row_count` rows of no columns: what SELECT without FROM reads. */
RF_MUST_CHECK rf_status rf_node_rows(rf_context *cx, rf_arena *arena, int64_t row_count,
                                     const rf_node **out);

bool rf_node_is_one_row(const rf_node *node);

/* Keeps the rows in which all predicates are true. Each sees only the rows that those before it
 * kept. The first `kept_count` columns go on; the others are only read here. */
RF_MUST_CHECK rf_status rf_node_filter(rf_context *cx, rf_arena *arena, const rf_node *input,
                                       const rf_expr *const *predicates, int predicate_count,
                                       int kept_count, const rf_node **out);

RF_MUST_CHECK rf_status rf_node_project(rf_context *cx, rf_arena *arena, const rf_node *input,
                                        const rf_expr *const *exprs, const char *const *names,
                                        int column_count, const rf_node **out);

/* OFFSET and LIMIT, both clamped. INT64_MAX rows for no limit. */
RF_MUST_CHECK rf_status rf_node_slice(rf_context *cx, rf_arena *arena, const rf_node *input,
                                      int64_t first_row, int64_t row_count, const rf_node **out);

/* MaterializeFlat: spreads the runs of each column that has a reason into rows, a batch at a time.
 * Dictionaries stay. */
RF_MUST_CHECK rf_status rf_node_materialize(rf_context *cx, rf_arena *arena, const rf_node *input,
                                            const rf_decode_reason *reasons, const rf_node **out);

/* The reasons of a MaterializeFlat, one for each column; NULL for any other node. */
const rf_decode_reason *rf_node_decode_reasons(const rf_node *node);

typedef struct rf_measure {
    rf_aggregate aggregate;
    const rf_expr *argument; /* count(*) counts a constant */
    bool is_distinct;
} rf_measure;

typedef struct rf_aggregate_spec {
    const rf_expr *const *keys;
    int key_count;
    const rf_measure *measures;
    int measure_count;
    const char *const *names; /* of the output: the keys, then the measures */
    /* Rows of equal keys[0] are known to be neighbours: finished groups stream out. */
    bool is_sorted;
    /* That takes one thread. With this, it gives way where several would share the input's work. */
    bool has_costly_input;
} rf_aggregate_spec;

/* Groups come out in the order of their first rows. Without keys there is always one. */
RF_MUST_CHECK rf_status rf_node_aggregate(rf_context *cx, rf_arena *arena, const rf_node *input,
                                          const rf_aggregate_spec *spec, const rf_node **out);

#endif
