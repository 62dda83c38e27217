/* Arrow streams: reading another's, and making our own. */
#ifndef RF_KERNELS_ARROW_STREAM_H
#define RF_KERNELS_ARROW_STREAM_H

#include "kernels/arrow/import.h"

typedef struct rf_stream_reader {
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    rf_array model; /* for record batches, the columns are model.type->children */
    int64_t array_count;
    bool ended;
} rf_stream_reader;

/* Moves `stream` into `arena`, which releases it; also on failure. With `of_batches` its schema is
 * read by rf_import_batch_schema. */
RF_MUST_CHECK rf_status rf_stream_open(rf_context *cx, rf_arena *arena,
                                       struct ArrowArrayStream *stream, bool of_batches,
                                       rf_stream_reader **out);
/* The next array, validated, transient and kept by `arena`; NULL at the end. It may have no rows.
 * A stream that fails gives RF_ERROR_IO or, if rf_stream_make made it, its own status. */
RF_MUST_CHECK rf_status rf_stream_next(rf_context *cx, rf_arena *arena, rf_stream_reader *reader,
                                       const rf_array **out);
/* All remaining arrays that have rows, at most INT64_MAX rows in all. Their types are the reader's.
 * Neighbours with the same dictionary share it. Releases the stream. */
RF_MUST_CHECK rf_status rf_stream_read_all(rf_context *cx, rf_arena *arena,
                                           rf_stream_reader *reader, const rf_array **arrays,
                                           int64_t *array_count);

/* What a stream of ours is made of. Both get a context that lives in the stream. */
typedef struct rf_stream_source {
    rf_status (*schema)(rf_context *cx, void *state, struct ArrowSchema *out);
    /* Leaves `out`, which comes zeroed, alone at the end. Not called after that, or a failure. */
    rf_status (*next)(rf_context *cx, void *state, struct ArrowArray *out);
    void *state;
} rf_stream_source;

/* The stream takes a reference of its own to `owner`, which keeps `source.state`. */
RF_MUST_CHECK rf_status rf_stream_make(rf_context *cx, rf_owner *owner, rf_stream_source source,
                                       struct ArrowArrayStream *out);
/* Records why a callback of `stream` gave the errno `code`, and gives the status for it. */
rf_status rf_stream_failure(rf_context *cx, struct ArrowArrayStream *stream, int code);

#endif
