/* The maximal runs of a table's column, whatever its segments and their encodings are.
 *
 * Each window's equal neighbours are merged. Its last run is held back if the next window's first
 * value is the same, and only the row where that run began is remembered. */
#ifndef RF_EXEC_TABLE_RUN_READER_H
#define RF_EXEC_TABLE_RUN_READER_H

#include "exec/table/table.h"

/* Set `column`, and leave the rest zeroed. */
typedef struct rf_run_reader {
    const rf_table_column *column;
    int64_t segment, row; /* the next window; the row is the segment's own */
    int64_t first_row;    /* of the next run that it will give */
} rf_run_reader;

typedef struct rf_run_batch {
    rf_vector values; /* there may be none */
    const int64_t *first_rows, *lengths;
} rf_run_batch;

static inline bool rf_run_reader_is_done(const rf_run_reader *reader) {
    return reader->segment == reader->column->segment_count;
}

/* The runs that end in the next `entry_count` entries. */
RF_MUST_CHECK rf_status rf_run_reader_next(rf_context *cx, rf_arena *arena, rf_run_reader *reader,
                                           int64_t entry_count, rf_run_batch *out);

#endif
