/* From rows to runs, three ways.
 *
 *     cursor   gallops on from the last run found    rising rows; O(log distance)
 *     search   bisects all ends                      a few scattered rows; O(log runs)
 *     index    starts at the run of the row's block  many scattered rows; O(1) if runs are even
 *
 * The index is sparse: a block of rows is 32 cells, and has a run number and one bit for each cell.
 *
 *     runs    A A A A A B B B B B B B B B B C C C      cells of three rows
 *     starts  0     1     0     0     0     1          a run starts in the cell
 *
 * A row's run is the block's, plus the bits before its cell: one load and no search. Only a row in
 * a cell whose bit is set has to look at the ends, and not even that one if cells are single rows.
 * A smaller budget only makes the cells longer.
 *
 * All functions take an array in RF_LAYOUT_RUNS and rows that lie inside it. */
#ifndef RF_KERNELS_ENCODING_RUN_INDEX_H
#define RF_KERNELS_ENCODING_RUN_INDEX_H

#include "kernels/column/array.h"

typedef struct rf_run_block {
    uint32_t run;    /* of the row before the block, counted from the index's first_run */
    uint32_t starts; /* after a cell with two starts the count is lost, and all bits are set */
} rf_run_block;

typedef struct rf_run_index {
    int shift; /* a cell has 2^shift rows */
    int64_t first_run;
    const rf_run_block *runs; /* NULL if there is no index */
    int64_t bytes;
} rf_run_index;

/* An index of at most `max_bytes`; 0 asks for the fastest, at most 12 bytes a run. A budget too
 * small to be of use gives no index. The cost follows the runs. */
RF_MUST_CHECK rf_status rf_run_index_build(rf_context *cx, rf_arena *arena, const rf_array *array,
                                           int64_t max_bytes, rf_run_index *out);
/* Whether building an index costs less than it saves on `read_count` scattered reads. */
bool rf_run_index_pays(const rf_array *array, int64_t read_count);

/* The run of `row`, which is `run` or a later one. */
int64_t rf_run_advance(const rf_array *array, int64_t run, int64_t row);

bool rf_rows_never_fall(const int64_t *rows, int64_t count);
/* The run of each row: by the cursor if they never fall, else by `index` if there is one (it may be
 * NULL), else by search. Tallied as RF_COUNTER_CURSOR_READS, _INDEX_READS or _SEARCH_READS. */
void rf_runs_locate(rf_context *cx, const rf_array *array, const rf_run_index *index,
                    const int64_t *rows, int64_t count, int64_t *runs);

#endif
