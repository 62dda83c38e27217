#include "exec/result_feed.h"

rf_status rf_feed_next(rf_context *cx, rf_feed *feed, struct ArrowArray *out) {
    while (!rf_adapter_is_full(feed->adapter)) {
        RF_TRY(rf_check_cancelled(cx));
        if (feed->next_row == feed->pending.row_count) {
            const rf_batch *batch;
            RF_TRY(rf_pull(feed->input, &batch));
            if (!batch)
                break;
            rf_arena_reset(feed->scratch);
            RF_TRY(rf_batch_pack(cx, feed->scratch, batch, &feed->pending));
            feed->next_row = 0;
        }
        RF_TRY(rf_adapter_add(cx, feed->adapter, feed->pending.columns, feed->pending.row_count,
                              &feed->next_row));
    }
    return rf_adapter_flush(cx, feed->adapter, out);
}
