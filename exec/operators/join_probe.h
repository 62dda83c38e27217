/* What the files of the join share.
 *
 *     join.c         the node, the build, and the hints for the probe's scan
 *     join_probe.c   looking a batch up; all that is needed where a row has at most one match
 *     join_pairs.c   listing pairs, where it may have more
 *
 * A *wide* batch has the probe's columns and then the build's, as the spec numbers them. Those that
 * neither the condition nor the output reads hold a stand-in. */
#ifndef RF_EXEC_OPERATORS_JOIN_PROBE_H
#define RF_EXEC_OPERATORS_JOIN_PROBE_H

#include "exec/expr/evaluate.h"
#include "exec/operators/collect.h"
#include "exec/operators/join.h"
#include "kernels/join/table.h"

typedef struct rf_join_node {
    rf_node node;
    rf_join_spec spec;
    int probe_count, wide_count; /* of columns */
    const rf_field *wide_fields;
    const bool *is_read;
    bool *needs_rows; /* for the condition */
    bool reads_build, gives_build;
} rf_join_node;

/* Shared by all threads. */
typedef struct rf_join_build {
    rf_entries rows;
    rf_join_table table;
} rf_join_build;

/* How far the pairs of one probe batch have been listed. */
typedef struct rf_pair_cursor {
    rf_entries probe;                 /* the probe's columns that are read */
    const struct rf_matches *matches; /* of each entry */
    int64_t morsel;
    int64_t entry, row, match; /* the next pair: `row` counts inside the entry */
    bool has_match;            /* for a left join: a pair of that row has met the condition */
} rf_pair_cursor;

typedef struct rf_join_operator {
    rf_operator base;
    const rf_join_node *node;
    const rf_join_build *build;
    rf_evaluator *condition;
    rf_arena *held; /* lasts as long as one probe batch */
    rf_pair_cursor cursor;
} rf_join_operator;

/* The id of each selected row's key, as an I32 column: in runs if all keys have them. */
RF_MUST_CHECK rf_status rf_join_find(rf_join_operator *self, rf_arena *arena,
                                     const rf_column *probe, rf_selection *selection,
                                     rf_column *ids);
/* Fills the build's part of `wide` from a column of build rows, in which a null stands for none. */
RF_MUST_CHECK rf_status rf_join_attach(rf_join_operator *self, const rf_column *rows,
                                       rf_column *wide);
/* The output columns of a wide batch. */
RF_MUST_CHECK rf_status rf_join_give(rf_join_operator *self, const rf_batch *wide, rf_batch *out);

RF_MUST_CHECK rf_status rf_join_next_unique(rf_join_operator *self, rf_batch *out);
RF_MUST_CHECK rf_status rf_join_next_pairs(rf_join_operator *self, rf_batch *out);

#endif
