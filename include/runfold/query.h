/* Running queries: SQL or a built plan in, Arrow record batches out.
 *
 *     SQL text --rf_prepare-------+
 *                                 +--> prepared --rf_execute--> result --rf_result_stream--> Arrow
 *     rf_plan  --rf_prepare_plan--+
 *
 * Threads. A prepared query is immutable: threads may execute it at once. So is a collected result.
 * A result that is still streaming belongs to one thread at a time, except for rf_result_progress.
 */
#ifndef RUNFOLD_QUERY_H
#define RUNFOLD_QUERY_H

#include "runfold/kernels.h"
#include "runfold/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_prepared rf_prepared;
typedef struct rf_result rf_result;

typedef struct rf_progress {
    int64_t rows_scanned;
    int64_t rows_to_scan; /* by the scans that have started; it can still grow */
} rf_progress;

typedef struct rf_query_options {
    rf_consumer consumer;        /* zeroed: flat columns, which any reader takes */
    const rf_scalar *parameters; /* the values of ? in order, or of $1, $2, ... */
    int parameter_count;
    /* Returns once the query is planned, and computes rows as they are read, in bounded memory.
     * Otherwise the result is collected first, on all threads. */
    bool streaming;
    bool force_flat; /* decodes every column at its scan: the same answer, for comparison */
    int threads;     /* 0: as the session says */

    /* These three must last as long as the query runs. */
    rf_canceller *canceller; /* optional */
    /* Optional. Called about every 20 ms of work, and only on the thread that is calling into the
     * library. Returning false cancels the query, and sets its canceller. It must not use the
     * result. */
    bool (*poll)(void *state, rf_progress progress);
    void *poll_state;
} rf_query_options;

/* Prepares and executes `sql` in one call. */
RF_API RF_MUST_CHECK rf_status rf_query(rf_session *session, const char *sql,
                                        const rf_query_options *options, rf_result **out,
                                        rf_error *error);

/* Prepared queries. Preparing checks the syntax. Each execution binds names and plans anew, for the
 * tables and parameter values of that moment. The session must outlive the last execution. */

RF_API RF_MUST_CHECK rf_status rf_prepare(rf_session *session, const char *sql, rf_prepared **out,
                                          rf_error *error);
/* The same for a relation of a built plan, which may then be destroyed. It reports any failure in
 * building the plan. */
RF_API RF_MUST_CHECK rf_status rf_prepare_plan(rf_session *session, const rf_plan *plan,
                                               const rf_relation *relation, rf_prepared **out,
                                               rf_error *error);
RF_API int rf_prepared_parameter_count(const rf_prepared *prepared);
RF_API void rf_prepared_destroy(rf_prepared *prepared); /* NULL is allowed */

/* A query that starts with EXPLAIN gives the lines of the plan, in a column named "plan". */
RF_API RF_MUST_CHECK rf_status rf_execute(const rf_prepared *prepared,
                                          const rf_query_options *options, rf_result **out,
                                          rf_error *error);
/* The same as EXPLAIN or, with `analyze`, as EXPLAIN ANALYZE, which runs the query and drops its
 * rows. See rf_result_plan. */
RF_API RF_MUST_CHECK rf_status rf_execute_explain(const rf_prepared *prepared,
                                                  const rf_query_options *options, bool analyze,
                                                  rf_result **out, rf_error *error);

/* Aggregating across machines. The table `split` is cut into parts, and every other table is whole
 * everywhere. A query that cannot be split so fails with RF_ERROR_UNSUPPORTED and the reason. */

/* The states of the groups in this session's part of `split`, as record batches. */
RF_API RF_MUST_CHECK rf_status rf_execute_partial(const rf_prepared *prepared, const char *split,
                                                  const rf_query_options *options, rf_result **out,
                                                  rf_error *error);
/* The answer, from the states of all parts. Here `split` needs its columns but no rows. */
RF_API RF_MUST_CHECK rf_status rf_execute_merge(const rf_prepared *prepared, const char *split,
                                                struct ArrowArrayStream *states,
                                                const rf_query_options *options, rf_result **out,
                                                rf_error *error);

/* Results. They outlive their prepared query and session. Once one has failed, every read fails so.
 */

RF_API RF_MUST_CHECK rf_status rf_result_schema(const rf_result *result, struct ArrowSchema *out,
                                                rf_error *error);
/* A stream of the record batches, which stays usable after rf_result_destroy. A collected result
 * gives any number of streams, without copying; a streaming one gives one. If the stream fails,
 * get_last_error has the message and rf_result_status has the status. */
RF_API RF_MUST_CHECK rf_status rf_result_stream(rf_result *result, struct ArrowArrayStream *out,
                                                rf_error *error);
/* Collects a streaming result that has not been read. On a collected one it does nothing. */
RF_API RF_MUST_CHECK rf_status rf_result_collect(rf_result *result, rf_error *error);
/* RF_OK, or the failure that ended the result. */
RF_API RF_MUST_CHECK rf_status rf_result_status(const rf_result *result, rf_error *error);
/* All its rows if it is collected, else those read so far. */
RF_API int64_t rf_result_row_count(const rf_result *result);
RF_API int rf_result_column_count(const rf_result *result);
/* One value of a collected result, at a cost that suits small answers. Text lasts as the result. */
RF_API RF_MUST_CHECK rf_status rf_result_get(const rf_result *result, int64_t row, int column,
                                             rf_cell *out, rf_error *error);
/* The whole plan as text if this is the result of an EXPLAIN, else NULL. It lasts as the result. */
RF_API const char *rf_result_plan(const rf_result *result);
RF_API rf_progress rf_result_progress(const rf_result *result);
RF_API void rf_result_destroy(rf_result *result); /* NULL is allowed */

typedef struct rf_stats {
    int64_t decodes;       /* columns whose runs were spread into rows */
    int64_t rows_decoded;  /* the rows of those columns */
    int64_t bytes_decoded; /* and their size once flat */
    int64_t peak_bytes;    /* the most that the query held at once, tables aside */
} rf_stats;

/* What the query has done so far. */
RF_API rf_stats rf_result_stats(const rf_result *result);
/* Finer counts that tell which paths ran, such as "runs_aligned". Count `index` up from 0: past the
 * last one, it gives NULL instead of a name. */
RF_API const char *rf_result_counter(const rf_result *result, int index, int64_t *value);

#ifdef __cplusplus
}
#endif
#endif
