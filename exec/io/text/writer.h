/* What the CSV writer and the table view share: the rows of a stream, a few at a time and decoded,
 * and text that goes to a sink when enough of it has gathered. */
#ifndef RF_EXEC_IO_TEXT_WRITER_H
#define RF_EXEC_IO_TEXT_WRITER_H

#include "kernels/arrow/stream.h"
#include "kernels/base/text.h"
#include "runfold/text.h"

typedef struct rf_text_writer {
    rf_context *cx;
    rf_arena *arena; /* lasts as the whole call */
    int column_count;
    const rf_field *fields;
    rf_text out;

    int64_t row_count; /* the current rows; 0 after the last */
    rf_vector *columns;

    rf_sink sink;
    rf_stream_reader *reader;
    rf_arena *batch_arena, *rows_arena;
    rf_array *arrays;
    int64_t next_row, batch_row_count;
} rf_text_writer;

/* Opens the stream, calls write(writer, options) and sends the last of its text. */
RF_MUST_CHECK rf_status rf_run_writer(rf_memory *memory, struct ArrowArrayStream *batches,
                                      rf_sink sink,
                                      rf_status (*write)(rf_text_writer *, const void *),
                                      const void *options, rf_error *error);
/* Moves on to the next rows. */
RF_MUST_CHECK rf_status rf_writer_next(rf_text_writer *writer);
/* Sends the text so far, if there is enough. */
RF_MUST_CHECK rf_status rf_writer_send(rf_text_writer *writer);

#endif
