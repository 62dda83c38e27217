/* Take: the values at given rows of stored arrays, without decoding any others. The cost follows
 * the rows asked for. Strings and boxes point into the arrays. */
#ifndef RF_KERNELS_ENCODING_TAKE_H
#define RF_KERNELS_ENCODING_TAKE_H

#include "kernels/encoding/run_index.h"

/* One of the arrays that make up a column, end to end. */
typedef struct rf_chunk {
    int64_t first_row;
    const rf_array *array; /* at least one row */
    rf_run_index index;    /* zeroed if it has none */
} rf_chunk;

/* The chunk that `row` lies in. */
int64_t rf_find_chunk(const rf_chunk *chunks, int64_t chunk_count, int64_t row);

/* `rows` lie inside the array. `index` may be NULL. `out` has no runs, and keeps a dictionary. */
RF_MUST_CHECK rf_status rf_array_take(rf_context *cx, rf_arena *arena, const rf_array *array,
                                      const rf_run_index *index, const int64_t *rows, int64_t count,
                                      rf_column *out);

/* `rows` is a batch of integers in any lane. A null takes a null, and a row outside the chunks
 * fails with RF_ERROR_RANGE. The chunks may differ in encoding and lane. `out` has no runs. */
RF_MUST_CHECK rf_status rf_chunks_take(rf_context *cx, rf_arena *arena, const rf_type *type,
                                       const rf_chunk *chunks, int64_t chunk_count,
                                       const rf_vector *rows, rf_column *out);

#endif
