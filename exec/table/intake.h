/* The two ways in which a stream of record batches becomes columns of a table. */
#ifndef RF_EXEC_TABLE_INTAKE_H
#define RF_EXEC_TABLE_INTAKE_H

#include "exec/table/encoder.h"

/* One for each column of the stream. The arena of the call holds them. */
typedef struct rf_intake {
    int64_t row_count;
    int column_count;
    rf_table_column *columns;
    const char **notes; /* from rf_table_export's metadata; NULL where there is none */
} rf_intake;

/* As it is, without copying: a segment for each batch. Moves `batches`. */
RF_MUST_CHECK rf_status rf_intake_as_given(rf_context *cx, rf_arena *arena,
                                           struct ArrowArrayStream *batches, rf_intake *out);

typedef struct rf_loading {
    rf_policy policy;
    const rf_recipe *recipes; /* for each column; NULL: any encoding for all */
    const rf_table *before;   /* a table with the same columns, to add to; or NULL */
    int threads;
    bool (*progress)(void *state, int64_t row_count);
    void *progress_state;
} rf_loading;

struct rf_stream_reader;

/* Copied, through an encoder for each column. */
RF_MUST_CHECK rf_status rf_intake_encoded(rf_context *cx, rf_arena *arena,
                                          struct rf_stream_reader *reader,
                                          const rf_loading *loading, rf_intake *out);

#endif
