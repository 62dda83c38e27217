/* Hints: what operators tell the scan below them about the rows that they will drop.
 *
 *     a filter    the range that its predicate allows
 *     a join      the range and the set of its build's keys
 *     a top-k     the range that can still win, which narrows as the scan goes on
 *
 * A hint never changes an answer: the scan may skip the rows that it rules out, and need not. */
#ifndef RF_EXEC_OPERATORS_HINT_H
#define RF_EXEC_OPERATORS_HINT_H

#include "exec/expr/expr.h"
#include "exec/table/table.h"

/* Any thread may narrow it. While it is the whole of int64, it rules out nothing, not even nulls.
 */
typedef struct rf_moving_range {
    _Atomic int64_t low, high;
} rf_moving_range;

/* Rules out each row whose value is null or outside a range. */
typedef struct rf_scan_hint {
    int column;                    /* of the scan's output */
    int64_t low, high;             /* as rf_hint_number gives them */
    const uint64_t *members;       /* optional: a clear bit (value - low) rules the value out too */
    const rf_moving_range *moving; /* optional: it replaces `low` and `high` */
    rf_string_range strings;
} rf_scan_hint;

/* Whether the predicate bounds a column in a way that a scan can use. */
bool rf_predicate_hint(const rf_expr *predicate, rf_scan_hint *out);

/* What stands for a value in `low` and `high`, if anything: an integer itself, or a string's
 * prefix. */
bool rf_hint_number(const rf_type *type, rf_value value, int64_t *out);

/* The hint as it stands now; false if it rules out nothing yet. */
bool rf_hint_read(const rf_scan_hint *hint, rf_scan_hint *out);
bool rf_hint_rules_out(const rf_scan_hint *hint, const rf_segment *segment);

#endif
