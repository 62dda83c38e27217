/* What an Aggregate has gathered on one thread: groups, and the states of each measure. */
#ifndef RF_EXEC_OPERATORS_AGGREGATE_TABLE_H
#define RF_EXEC_OPERATORS_AGGREGATE_TABLE_H

#include "exec/operators/operators.h"
#include "kernels/compute/fold.h"

/* What an Aggregate node was made from. */
const rf_aggregate_spec *rf_aggregate_node_spec(const rf_node *node);

/* One set of states. Measures that differ only in how they read it, as sum and avg do, share it. */
typedef struct rf_tracker {
    const rf_measure *measure; /* the first that uses it */
    rf_states states;
    rf_groups *seen; /* for DISTINCT: the pairs of group and value, folded only at the end */
} rf_tracker;

typedef struct rf_aggregate_table {
    const rf_aggregate_spec *spec;
    rf_groups *groups; /* NULL without keys */
    rf_tracker *trackers;
    int tracker_count;
    int *tracker_of; /* for each measure */
} rf_aggregate_table;

RF_MUST_CHECK rf_status rf_aggregate_table_init(rf_context *cx, rf_arena *arena,
                                                const rf_aggregate_spec *spec,
                                                rf_aggregate_table *out);
int64_t rf_aggregate_table_size(const rf_aggregate_table *table);

/* `values` has a column for each key, then one for each measure's argument. `ids` gets the
 * group of each row, as in rf_grouping. */
RF_MUST_CHECK rf_status rf_aggregate_table_add(rf_context *cx, rf_arena *scratch,
                                               rf_aggregate_table *table, const rf_batch *values,
                                               rf_column *ids);
/* Adds some groups of `other`, which has no DISTINCT. `groups` has flat columns: their keys, then
 * their ids there. */
RF_MUST_CHECK rf_status rf_aggregate_table_adopt(rf_context *cx, rf_arena *scratch,
                                                 rf_aggregate_table *table,
                                                 const rf_aggregate_table *other,
                                                 const rf_column *groups, rf_column *ids);
/* Adds all of `other`, and writes the id in `table` of each of its groups. Resets `scratch`. */
RF_MUST_CHECK rf_status rf_aggregate_table_merge(rf_context *cx, rf_arena *scratch,
                                                 rf_aggregate_table *table,
                                                 rf_aggregate_table *other, int32_t *ids);
/* The keys, then the measures, of all groups, in `arena`. Resets `scratch`. */
RF_MUST_CHECK rf_status rf_aggregate_table_finish(rf_context *cx, rf_arena *arena,
                                                  rf_arena *scratch, rf_aggregate_table *table,
                                                  rf_vector **out);

#endif
