/* The encoder: one column's rows in, in any encoding and any portions; its segments out.
 *
 *     arrays --> chunks --> sample, choose --+--> rows ---------------------> a segment each
 *                                            +--> runs, verified and joined --> long segments
 *
 * A chunk has RF_CHUNK_ENTRIES entries, or up to twice that. Small arrays are gathered into one;
 * large ones are read in place. So time follows entries, and working memory is a chunk or two. */
#ifndef RF_EXEC_TABLE_ENCODER_H
#define RF_EXEC_TABLE_ENCODER_H

#include "exec/table/table.h"

enum {
    RF_CHUNK_ENTRIES = 1 << 16,
    RF_SEGMENT_RUNS = 1 << 15, /* a segment of runs closes once it has these */
    /* Changes whenever the same decisions would give other bytes. */
    RF_ENCODING_VERSION = 1
};

/* One segment of a layout to replay. */
typedef struct rf_step {
    rf_decision decision; /* its profile has the row count */
    bool shares_dictionary;
} rf_step;

/* How one column is encoded. */
typedef struct rf_recipe {
    unsigned allowed;     /* a set of encodings */
    rf_reason reason;     /* why, if that is only one */
    const rf_step *steps; /* if not NULL, followed instead of choosing */
    int64_t step_count;
} rf_recipe;

typedef struct rf_encoder rf_encoder;

/* `before` is NULL, or a column to add to. `arena` then belongs to whichever thread is using the
 * encoder. All arguments must last as long. */
RF_MUST_CHECK rf_status rf_encoder_create(rf_context *cx, rf_arena *arena, const rf_field *field,
                                          const rf_policy *policy, const rf_recipe *recipe,
                                          const rf_table_column *before, rf_encoder **out);
/* Optional: tells how many rows the column will have in the end. */
void rf_encoder_expect(rf_encoder *encoder, int64_t row_count);
/* Adds rows [first_row, end_row) of `array`. This and the next reset `scratch`. */
RF_MUST_CHECK rf_status rf_encoder_add(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                                       const rf_array *array, int64_t first_row, int64_t end_row);
/* The encoder's arena holds the column's owner. */
RF_MUST_CHECK rf_status rf_encoder_finish(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                                          rf_table_column *out);

#endif
