/* A result: one execution of a plan, and the way its rows reach the caller.
 *
 *     rf_result_create      a context and a work arena, in which the caller then plans
 *     rf_result_start       collects the rows, unless they are to stream
 *     rf_result_hand_over   gives the result to the caller, or destroys it after a failure
 *
 * The work arena holds the plan, its tables and the run. It ends with the last row or the first
 * failure, so a finished result keeps only its batches. */
#ifndef RF_EXEC_RESULT_H
#define RF_EXEC_RESULT_H

#include "exec/result_feed.h"
#include "runfold/query.h"

/* A record batch of a collected result. */
typedef struct rf_piece {
    rf_owner *owner;
    const rf_array *batch;
    int64_t first_row; /* in the result */
} rf_piece;

struct rf_result {
    rf_owner *owner;   /* its arena holds this structure; each stream has a reference */
    rf_memory *memory; /* counts the query's own bytes */
    rf_context cx;
    rf_error error;
    rf_status status;
    rf_query_options options;
    rf_run_options run_options;

    rf_arena *work;
    const rf_node *plan;
    int64_t most_rows; /* a bound that lets run ends be narrow; 0 if the plan has none */
    rf_worker *worker;
    rf_adapter_spec output;
    rf_feed feed;

    bool is_collected, is_streamed;
    rf_buffer pieces; /* of rf_piece */
    int64_t row_count;
    const char *plan_text;

    rf_canceller own_canceller; /* for the caller's poll to set, if the options have none */
    int64_t next_poll;
    _Atomic int64_t rows_scanned, rows_to_scan; /* copies that outlast the run */
};

RF_MUST_CHECK rf_status rf_result_create(rf_session *session, const rf_query_options *options,
                                         rf_result **out, rf_error *error);
/* `plan` lies in result->work. */
RF_MUST_CHECK rf_status rf_result_start(rf_result *result, const rf_node *plan);
/* Instead of rf_result_start: runs `plan` for its statistics alone. */
RF_MUST_CHECK rf_status rf_result_analyze(rf_result *result, const rf_node *plan,
                                          const rf_run **out);
/* Instead of rf_result_start: makes the lines of `text` the rows. */
RF_MUST_CHECK rf_status rf_result_of_text(rf_result *result, const rf_text *text);
/* `status` is that of the steps before. */
RF_MUST_CHECK rf_status rf_result_hand_over(rf_result *result, rf_status status, rf_result **out,
                                            rf_error *error);

/* Takes over the rows in result->feed.adapter, if there are any, as the next piece. */
RF_MUST_CHECK rf_status rf_result_cut_piece(rf_result *result);
/* Drains the plan into result->pieces. */
RF_MUST_CHECK rf_status rf_result_gather(rf_result *result);

#endif
