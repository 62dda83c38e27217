/* A session as the library sees it. Everything here but the catalog is fixed once it is made. */
#ifndef RF_EXEC_SESSION_H
#define RF_EXEC_SESSION_H

#include "exec/table/catalog.h"
#include "exec/table/table.h"
#include "runfold/tables.h"

struct rf_session {
    rf_owner *owner; /* its reference count: rf_arena_hold(cx, arena, session->owner) keeps it */
    rf_memory *memory;
    const rf_simd *simd;
    rf_session_options options; /* with `threads` and `cache_limit` filled in */
    rf_catalog *catalog;
    struct rf_monitor *monitor; /* of reads by position */
};

/* The context for one call on the session. */
rf_context rf_session_context(const rf_session *session, rf_error *error);

/* A public function's context, and an arena that lasts until rf_session_end gives `status` back. */
typedef struct rf_session_call {
    rf_context cx;
    rf_arena arena;
} rf_session_call;

rf_session_call rf_session_begin(const rf_session *session, rf_error *error);
rf_status rf_session_end(rf_session_call *call, rf_status status);

/* The columns that a query may use: those whose names it mentions anywhere. NULL stands for all. */
typedef struct rf_wanted {
    bool (*has)(const void *state, const char *column_name);
    const void *state;
} rf_wanted;

/* A snapshot of the table of that name, kept by `arena`, or NULL if there is none. Of a file, only
 * the wanted columns are read. The others may have just a name, and a type that cannot be read. */
RF_MUST_CHECK rf_status rf_session_find_table(rf_context *cx, rf_arena *arena, rf_session *session,
                                              const char *name, const rf_wanted *wanted,
                                              const rf_table **out);
/* The same for a public function, to which an unknown name is an error. */
RF_MUST_CHECK rf_status rf_session_get_table(rf_context *cx, rf_arena *arena, rf_session *session,
                                             const char *name, const rf_wanted *wanted,
                                             const rf_table **out);
/* The same for FROM 'path'. Fails unless the session allows file queries. */
RF_MUST_CHECK rf_status rf_session_find_file(rf_context *cx, rf_arena *arena, rf_session *session,
                                             const char *path, const rf_wanted *wanted,
                                             const rf_table **out);

/* For a scan whose `columns` go straight to a consumer without runs: the same table, in which those
 * that have a flat cache are read from it. */
RF_MUST_CHECK rf_status rf_table_prefer_rows(rf_context *cx, rf_arena *arena, const rf_table *table,
                                             const int *columns, int column_count,
                                             const rf_table **out);

#endif
