/* GROUP BY with more groups than the cache holds.
 *
 * In a table that large, each row misses the cache several times. So a thread whose table keeps
 * growing stops adding to it, and deals its rows into partitions instead (deck.h). Each partition
 * is then aggregated by itself, by any thread, in a table that is small again. Rows wait only up to
 * a budget, so memory still follows the groups.
 *
 * Each row and group carries an ordinal (ordinals.h). A group keeps its
 * least, and those put the groups back in the order of their first rows. */
#ifndef RF_EXEC_OPERATORS_AGGREGATE_PARTITIONS_H
#define RF_EXEC_OPERATORS_AGGREGATE_PARTITIONS_H

#include "exec/operators/aggregate_table.h"

typedef struct rf_partitions rf_partitions;

/* The groups [first, end) of a thread's table, which have the ordinals from `ordinal` on. */
typedef struct rf_founding {
    int64_t ordinal, first, end;
    int worker;
} rf_founding;

/* What one thread has gathered outside the partitions. */
typedef struct rf_partial {
    rf_aggregate_table table;
    rf_buffer foundings; /* of all its groups, in their order */
} rf_partial;

/* For an aggregate with keys and without DISTINCT. It lasts as the worker's arena. */
RF_MUST_CHECK rf_status rf_partitions_create(rf_worker *worker, const rf_aggregate_spec *spec,
                                             int worker_count, rf_partitions **out);
/* Takes the selected rows of `values`, which has a flat column, with the ordinals from `ordinal`
 * on. `table` is the worker's own. Workers may call this at the same time. */
RF_MUST_CHECK rf_status rf_partitions_add(rf_partitions *self, rf_worker *worker, rf_arena *scratch,
                                          const rf_aggregate_table *table, const rf_batch *values,
                                          int64_t ordinal);
/* Adds the partial of each worker, or none where it is NULL, and finishes: a vector for each key
 * and measure, and the positions in them that give the groups in order. */
RF_MUST_CHECK rf_status rf_partitions_finish(rf_partitions *self, rf_worker *caller,
                                             rf_partial *const *partials, rf_vector **results,
                                             rf_vector *order);

#endif
