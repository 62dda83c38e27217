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
    rf_session_options options; /* with `threads`, `cache_limit` and `clock` filled in */
    rf_catalog *catalog;
};

/* The context for one call on the session. */
rf_context rf_session_context(const rf_session *session, rf_error *error);

/* A query gets a table in two steps, so that a file is read only for the columns that it uses.
 * After the first, only the table's name, column count, and fields' names and types may be read.
 * Each table lasts as long as `arena`. */

/* The table of that name, or NULL if there is none. */
RF_MUST_CHECK rf_status rf_session_find_table(rf_context *cx, rf_arena *arena, rf_session *session,
                                              const char *name, const rf_table **out);
/* The table in a file, for FROM 'path'. Fails unless the session allows file queries. */
RF_MUST_CHECK rf_status rf_session_find_file(rf_context *cx, rf_arena *arena, rf_session *session,
                                             const char *path, const rf_table **out);
/* The second step: a snapshot with the same column numbers, in which the row count and at least
 * `columns` (which may be none, and may repeat) are there, with their encodings and statistics. */
RF_MUST_CHECK rf_status rf_table_require(rf_context *cx, rf_arena *arena, const rf_table *table,
                                         const int *columns, int column_count,
                                         const rf_table **out);

#endif
