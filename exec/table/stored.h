/* A stored table: what a name in the catalog stands for. It is a series of snapshots.
 *
 * Readers take the current snapshot and never wait for more than a pointer to be copied. Whoever
 * makes the next one (an append, a fallback, the reading of a file) holds `writer` meanwhile. */
#ifndef RF_EXEC_TABLE_STORED_H
#define RF_EXEC_TABLE_STORED_H

#include "exec/table/access.h"
#include "exec/table/encoder.h"

typedef struct rf_stored_column {
    rf_recipe recipe; /* for rows that are added; it has no steps */
    const char *note; /* why the file that it comes from has it in its encoding, or NULL */
    rf_access access;
} rf_stored_column;

typedef struct rf_stored_table {
    rf_owner *owner; /* its arena is for the writer */
    const char *name;
    rf_policy policy;
    rf_monitor *monitor;
    pthread_mutex_t writer;
    struct rf_offer *offer; /* the file that it is read from, or NULL */
    /* Changing these takes both locks, and reading them either. */
    const rf_table *current; /* NULL until a file is opened */
    rf_stored_column *columns;
    rf_arena *events_arena; /* under the monitor's lock */
} rf_stored_table;

/* A table without a snapshot, which `arena` holds. */
RF_MUST_CHECK rf_status rf_stored_create(rf_context *cx, rf_arena *arena, rf_monitor *monitor,
                                         const char *name, rf_stored_table **out);
/* Once, before the first snapshot. Every column may then take any encoding. */
RF_MUST_CHECK rf_status rf_stored_add_columns(rf_context *cx, rf_stored_table *stored,
                                              int column_count);
/* `cx` with the session's memory: what a table holds does not count as a query's. */
rf_context rf_stored_context(const rf_context *cx, const rf_stored_table *stored);
/* Fails if this thread is the writer already, as when a stream that is being added adds too. */
RF_MUST_CHECK rf_status rf_stored_lock(rf_context *cx, rf_stored_table *stored);

/* The current snapshot, kept by `arena`; NULL if there is none yet. */
RF_MUST_CHECK rf_status rf_stored_snapshot(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                                           const rf_table **out);
/* Makes `next` the current snapshot. Columns that it replaces lose their index and cache. */
void rf_stored_publish(rf_stored_table *stored, const rf_table *next);
/* Makes a snapshot of `columns` and publishes it. */
RF_MUST_CHECK rf_status rf_stored_set(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                                      int64_t row_count, const rf_table_column *columns,
                                      int column_count);
/* Under the monitor's lock: the state of a snapshot's column, or NULL if that has been replaced. */
rf_access *rf_stored_access(const rf_table *table, int column);

#endif
