/* A batch: columns over the same rows, and the selection of those that count.
 *
 * It is bounded by entries, not rows: no column has more entries than a few times the query's
 * batch_entries, so a batch of runs may stand for a trillion rows. */
#ifndef RF_EXEC_BATCH_H
#define RF_EXEC_BATCH_H

#include "kernels/compute/selection.h"

/* Entries are numbered in 32 bits. */
enum { RF_MAX_BATCH_ENTRIES = 1 << 24 };

typedef struct rf_batch {
    int64_t row_count; /* of every column, selected or not */
    int column_count;  /* may be 0, as under count(*) */
    const rf_column *columns;
    rf_selection selection;
    /* The number of the morsel that it comes from. Where threads share a scan, sorting their
     * batches stably by this gives the order in which one thread would have seen them. */
    int64_t morsel;
} rf_batch;

/* The selected rows only, each column in its own encoding. */
RF_MUST_CHECK rf_status rf_batch_pack(rf_context *cx, rf_arena *arena, const rf_batch *batch,
                                      rf_batch *out);
/* A range of the rows of a packed batch. */
RF_MUST_CHECK rf_status rf_batch_slice(rf_context *cx, rf_arena *arena, const rf_batch *batch,
                                       int64_t first_row, int64_t row_count, rf_batch *out);

#endif
