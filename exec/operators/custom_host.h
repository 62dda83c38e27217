/* What every extension point needs in order to trust the host: its failures become ours, and its
 * record batches are validated and then cut to the size of the query's batches. */
#ifndef RF_EXEC_OPERATORS_CUSTOM_HOST_H
#define RF_EXEC_OPERATORS_CUSTOM_HOST_H

#include "exec/operator.h"
#include "kernels/column/array.h"

/* Readies `error` for a callback, which may fail without writing a message. */
static inline rf_error *rf_host_error(rf_error *error) {
    error->message[0] = '\0';
    return error;
}

/* Gives the `status` of a callback, and records a failure as that of the `kind` called `name`. */
RF_MUST_CHECK rf_status rf_host_status(rf_context *cx, rf_status status, const rf_error *error,
                                       const char *kind, const char *name);

/* The host's batch that an operator is giving out. */
typedef struct rf_inlet {
    rf_arena *arena; /* holds the batch: reset it to give the batch back */
    rf_array *columns;
    int64_t row_count, next_row;
} rf_inlet;

static inline bool rf_inlet_is_empty(const rf_inlet *inlet) {
    return inlet->next_row == inlet->row_count;
}

/* Moves `batch`, which must fit `model`, into an empty inlet; also on failure. */
RF_MUST_CHECK rf_status rf_inlet_accept(rf_context *cx, rf_inlet *inlet, const rf_array *model,
                                        struct ArrowArray *batch);
/* The next rows, as the output of `op`. */
RF_MUST_CHECK rf_status rf_inlet_next(rf_operator *op, rf_inlet *inlet, rf_batch *out);

#endif
