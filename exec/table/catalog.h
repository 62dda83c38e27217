/* The catalog: names for the things that a session knows. Any thread may use it at any time.
 *
 * Look-up ignores ASCII case, so names that differ only in case are one name. Kinds that stand in
 * the same place in a query share their names: tables with sources, functions with aggregates. */
#ifndef RF_EXEC_TABLE_CATALOG_H
#define RF_EXEC_TABLE_CATALOG_H

#include "kernels/base/arena.h"

typedef enum rf_entry_kind {
    RF_ENTRY_TABLE, /* an rf_stored_table: use rf_session_find_table */
    RF_ENTRY_SOURCE,
    RF_ENTRY_OPERATOR,
    RF_ENTRY_FUNCTION,
    RF_ENTRY_AGGREGATE
} rf_entry_kind;

typedef struct rf_entry {
    rf_entry_kind kind;
    const char *name;
    void *object;
    rf_owner *owner; /* keeps `name` and `object` */
} rf_entry;

typedef struct rf_catalog rf_catalog;

RF_MUST_CHECK rf_status rf_catalog_create(rf_context *cx, rf_arena *arena, rf_catalog **out);
/* Adds the entry in place of any that has its name, and takes a reference to its owner. */
RF_MUST_CHECK rf_status rf_catalog_put(rf_context *cx, rf_catalog *catalog, rf_entry entry);
/* Removes whatever has this name among the kinds that share names with `kind`, if anything does. */
bool rf_catalog_remove(rf_catalog *catalog, rf_entry_kind kind, const char *name);
/* The object of that kind and name, kept alive by `arena`; NULL if there is none. */
RF_MUST_CHECK rf_status rf_catalog_find(rf_context *cx, rf_arena *arena, rf_catalog *catalog,
                                        rf_entry_kind kind, const char *name, void **out);
/* Copies of the names that `kind` shares, in alphabetical order: for listing and suggesting. */
RF_MUST_CHECK rf_status rf_catalog_names(rf_context *cx, rf_arena *arena, rf_catalog *catalog,
                                         rf_entry_kind kind, const char ***names, int *count);

#endif
