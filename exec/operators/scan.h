/* Scan: batches from a table, in the encodings that it stores. */
#ifndef RF_EXEC_OPERATORS_SCAN_H
#define RF_EXEC_OPERATORS_SCAN_H

#include "exec/operator.h"
#include "exec/operators/hint.h"

typedef struct rf_scan_spec {
    const rf_table *table; /* the caller keeps it alive */
    const int *columns;
    int column_count;
    const rf_scan_hint *hints;
    int hint_count;
    int64_t first_row, row_count; /* clamped to the table; INT64_MAX rows for all */
} rf_scan_spec;

/* Like every rf_node_* function, it keeps the arrays that it is given: they must last as `arena`.
 */
RF_MUST_CHECK rf_status rf_node_scan(rf_context *cx, rf_arena *arena, const rf_scan_spec *spec,
                                     const rf_node **out);

/* Passes a hint on a column of `node` down to the scan that the column comes from, if there is one.
 * Call it once in a run, before `node` opens: a join does, with the keys that it has built. */
RF_MUST_CHECK rf_status rf_push_hint(rf_worker *worker, const rf_node *node, rf_scan_hint hint);

/* Has that scan take its morsels from the last to the first, if the column seems to rise with the
 * rows (or else to fall, unless `wants_high`). The wanted end of its values then comes first. Call
 * it before `node` opens; `*reverses` says whether it will. */
RF_MUST_CHECK rf_status rf_scan_best_first(rf_worker *worker, const rf_node *node, int column,
                                           bool wants_high, bool *reverses);

/* A test for members costs more than most predicates, so a Filter right above a scan runs it after
 * its own. It asks before it pulls; the answer is false if `op` is no scan. */
bool rf_scan_defer_members(rf_operator *op);
RF_MUST_CHECK rf_status rf_scan_test_members(rf_operator *op, rf_arena *scratch, rf_batch *batch);

#endif
