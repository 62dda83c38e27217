/* Watching a query run: every batch that the real executor pulls, drawn as runs over rows. */
#ifndef RUNFOLD_TRACE_H
#define RUNFOLD_TRACE_H

#include "runfold/session.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_trace_options {
    const char *path;        /* NULL: standard output. An existing file is replaced on success. */
    bool html;               /* one self-contained page, instead of text for a terminal */
    rf_canceller *canceller; /* optional */
} rf_trace_options;

/* Runs `sql` on one thread for a reader of flat columns, and again on flat data to compare the
 * work. It is meant for small tables: it draws the start of each batch and the first steps of the
 * query, stops a query that goes on for long, and says so each time. */
RF_API RF_MUST_CHECK rf_status rf_trace_query(rf_session *session, const char *sql,
                                              const rf_trace_options *options, rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
