/* Folding a column into aggregate states, in the shape that the encodings allow.
 *
 *     weighted    groups in runs, values in runs    value x rows, once per merged run
 *     segmented   groups in runs, values flat       one SIMD reduction per run of the groups
 *     scattered   groups flat                       each row to its own state
 *
 * No GROUP BY is one run of group 0. */
#ifndef RF_KERNELS_COMPUTE_FOLD_H
#define RF_KERNELS_COMPUTE_FOLD_H

#include "kernels/compute/accumulator.h"
#include "kernels/compute/groups.h"
#include "kernels/compute/selection.h"

/* The group of each selected row of a batch, shared by all of its aggregates. */
typedef struct rf_grouping {
    rf_selection selection;
    int64_t group_count;
    rf_column ids; /* I32, in runs or flat; RF_NO_GROUP for an entry without selected rows */
    /* Made on first use: */
    const int32_t *row_ids;       /* the id of each row; RF_NO_GROUP if it is not selected */
    const uint64_t **group_masks; /* the rows of each group, where groups are few */
} rf_grouping;

/* Looks `keys` up in `groups`, once per entry. With no keys, `groups` may be NULL. */
RF_MUST_CHECK rf_status rf_group_rows(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                                      const rf_column *keys, int key_count,
                                      const rf_selection *selection, rf_grouping *out);
/* Adds each selected row of `values` to the state of its group. */
RF_MUST_CHECK rf_status rf_fold(rf_context *cx, rf_arena *scratch, rf_grouping *grouping,
                                const rf_column *values, rf_states *states);

#endif
