/* A session: named tables, an allocator and a thread count.
 *
 * Threads. Any number of threads may use one session at once. A query sees each table as it was
 * when the query was planned. Destroy a session only when no call on it is in progress; results
 * that are still open stay usable. */
#ifndef RUNFOLD_SESSION_H
#define RUNFOLD_SESSION_H

#include "runfold/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_session rf_session;

typedef struct rf_session_options {
    const rf_allocator *allocator; /* NULL: the system's */
    int64_t memory_limit;          /* bytes; 0: 80% of the machine's or the container's memory */
    int threads;                   /* per query; 0: one per available core; 1 starts no thread */
    int64_t batch_entries;         /* the most rows or runs of a column in a batch; 0: tuned */
    const char *instruction_set;   /* a cap, as in $RUNFOLD_ISA; NULL: that variable, or none */
    bool allow_file_queries;       /* lets SQL read files by path: FROM 'file.csv' */
    const struct rf_file_options *file_options; /* how it reads them; see runfold/files.h */
    int64_t cache_limit; /* bytes of short-lived flat copies; 0: a 16th of the memory */
    /* Times reads by position and ages those copies: nanoseconds that never go back, from any
     * thread, for as long as the session or one of its results is open. NULL: the system's. */
    int64_t (*clock)(void *state);
    void *clock_state;
} rf_session_options;

RF_API RF_MUST_CHECK rf_status rf_session_create(const rf_session_options *options,
                                                 rf_session **out, rf_error *error);
RF_API void rf_session_destroy(rf_session *session);
/* The session's allocator, for kernels and files that should count against its limit. */
RF_API rf_memory *rf_session_memory(rf_session *session);

/* Makes a stream of record batches a table, as it is: validated, not copied, encodings as given.
 * A table of the same name is replaced. */
RF_API RF_MUST_CHECK rf_status rf_register(rf_session *session, const char *name,
                                           struct ArrowArrayStream *batches, rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
