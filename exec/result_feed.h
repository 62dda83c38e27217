/* A feed: an operator's batches as Arrow record batches, made as they are asked for. The adapter
 * joins small batches and cuts large ones, so a feed's memory does not grow with its rows. */
#ifndef RF_EXEC_RESULT_FEED_H
#define RF_EXEC_RESULT_FEED_H

#include "exec/operator.h"
#include "kernels/arrow/adapter.h"

typedef struct rf_feed {
    rf_operator *input;
    rf_adapter *adapter;
    rf_arena *scratch;
    rf_batch pending; /* packed; its rows from `next_row` on are not in the adapter yet */
    int64_t next_row;
} rf_feed;

/* Leaves `out` released at the end. */
RF_MUST_CHECK rf_status rf_feed_next(rf_context *cx, rf_feed *feed, struct ArrowArray *out);

#endif
