/* A session with something of everything, and a query for each operator: for the tests that repeat
 * all of them under a fault, on threads or on another processor. It uses the public API only.
 *
 *     status(id, state, level, reading, ratio, name)   loaded
 *     given(the same)                                  registered; `state` is in runs
 *     feed(id, state)                                  a custom source in parts; `state` is in runs
 *     states(state, label)                             16 rows
 *     twice(x), twice_rows(x)                          a pure function, and one that is not
 *     total(x), total_rows(x)                          an aggregate on runs, and one on rows
 *     passed(t), passed_rows(t)                        an operator on runs, and one on rows */
#ifndef RF_TESTS_SUPPORT_WORKLOAD_H
#define RF_TESTS_SUPPORT_WORKLOAD_H

#include <stdatomic.h>

#include "runfold/runfold.h"

enum { WORKLOAD_STATE_RUN = 37, WORKLOAD_FEED_BATCH = 100, WORKLOAD_FEED_PARTS = 4 };

typedef struct workload {
    int64_t row_count, run_count;
    int64_t *ids, *levels, *readings;
    int32_t *run_states, *run_ends, *name_offsets;
    uint8_t *level_validity;
    double *ratios;
    char *names;
    /* What the extensions have seen: */
    _Atomic int64_t function_values, aggregate_values, operator_run_batches;
    _Atomic int64_t feed_batches, open_cursors, releases;
    int64_t failing_batch; /* the feed fails when its count of batches reaches this; 0: never */
} workload;

int32_t workload_state(int64_t row);
int64_t workload_reading(int64_t row);

workload *workload_make(int64_t row_count);
/* After the sessions that use it. */
void workload_free(workload *data);
/* The rows of `status`. */
rf_status workload_stream(const workload *data, rf_memory *memory, struct ArrowArrayStream *out,
                          rf_error *error);
rf_status workload_add_tables(workload *data, rf_session *session, rf_error *error);
rf_status workload_add_extensions(workload *data, rf_session *session, rf_error *error);
/* A session with both. It exits the program if that fails. */
rf_session *workload_session(workload *data, const rf_session_options *options);

extern const char *const workload_queries[];
extern const int workload_query_count;

/* All rows as the oracle reads them, column by column: "1 2 N | 7 8 9". Free it. */
rf_status result_text(rf_result *result, char **out, rf_error *error);
/* The same for a query. On failure `*out` is NULL. */
rf_status query_text(rf_session *session, const char *sql, const rf_query_options *options,
                     char **out, rf_error *error);
/* The counter of that name, or -1. */
int64_t result_counter(const rf_result *result, const char *name);

#endif
