/* The consumer adapter: the one place where columns become what their reader takes.
 *
 * A stream's schema is fixed, while the encoding of a column may change with each batch. So the
 * adapter settles one encoding per column beforehand and brings every batch to it:
 *
 *     may come in runs, and the consumer reads runs      runs; flat batches are encoded
 *     may come in runs, and it does not                  decoded once, here, or refused
 *     may have codes, and it reads dictionaries          a dictionary, under runs or not
 *
 * It gathers small batches and cuts large ones, so that an output batch is bounded in entries and
 * bytes, and its ends and offsets fit their lanes. A trillion rows decode in constant memory:
 *
 *     for (int64_t row = 0; row < row_count;) {
 *         rf_adapter_add(cx, adapter, columns, row_count, &row);
 *         if (rf_adapter_is_full(adapter))
 *             rf_adapter_flush(cx, adapter, &batch);
 *     }                                                  and flush once more after the last batch
 */
#ifndef RF_KERNELS_ARROW_ADAPTER_H
#define RF_KERNELS_ARROW_ADAPTER_H

#include "kernels/arrow/export.h"

/* The most entries, and bytes of strings and boxes, in a column of an output batch. */
enum { RF_OUTPUT_ENTRIES = 1 << 17, RF_OUTPUT_BYTES = 32 << 20 };

typedef struct rf_adapter_spec {
    const rf_field *fields; /* with the encodings that may arrive; copied */
    int field_count;
    rf_consumer consumer;
    int64_t max_rows; /* a bound on all rows, to choose the width of ends; 0 if not known */
    /* Optional: a batch schema. Where a column has the same type there, it takes that encoding. */
    const rf_array *requested;
    bool in_one_piece; /* cuts a batch only where ends, codes or offsets would outgrow their lane */
} rf_adapter_spec;

typedef struct rf_adapter_report {
    int64_t decodes, rows_decoded, bytes_decoded; /* columns, and their rows and bytes once flat */
    const char *changes; /* a line per changed column, as in "state: ree to flat\n" */
} rf_adapter_report;

typedef struct rf_adapter rf_adapter;

RF_MUST_CHECK rf_status rf_consumer_check(rf_context *cx, const rf_consumer *consumer);

/* Fails with RF_ERROR_UNSUPPORTED, naming the column, if its type cannot be read or it would have
 * to be decoded and the consumer forbids that. */
RF_MUST_CHECK rf_status rf_adapter_create(rf_context *cx, rf_arena *arena,
                                          const rf_adapter_spec *spec, rf_adapter **out);
/* The model of its record batches, for rf_export_schema. It lasts as `arena`. */
const rf_array *rf_adapter_model(const rf_adapter *adapter);

/* Copies rows from *next_row on, as many as fit, and moves *next_row past them. Decoding is also
 * tallied in RF_COUNTER_DECODES, _ROWS_DECODED and _BYTES_DECODED. */
RF_MUST_CHECK rf_status rf_adapter_add(rf_context *cx, rf_adapter *adapter,
                                       const rf_column *columns, int64_t row_count,
                                       int64_t *next_row);
bool rf_adapter_is_full(const rf_adapter *adapter);
/* The rows added since the last flush as a record batch; a released array if there are none. */
RF_MUST_CHECK rf_status rf_adapter_flush(rf_context *cx, rf_adapter *adapter,
                                         struct ArrowArray *out);
/* The same before export: a struct array, or NULL. The caller gets the reference to `owner`, which
 * keeps all of the batch but its types. Those last as the adapter's arena. */
RF_MUST_CHECK rf_status rf_adapter_take(rf_context *cx, rf_adapter *adapter, rf_owner **owner,
                                        const rf_array **batch);
rf_adapter_report rf_adapter_get_report(const rf_adapter *adapter);

#endif
