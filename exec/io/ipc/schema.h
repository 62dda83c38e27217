/* The schema of an IPC file: a tree of fields, read once and then shared by all its readers. */
#ifndef RF_EXEC_IO_IPC_SCHEMA_H
#define RF_EXEC_IO_IPC_SCHEMA_H

#include "exec/io/ipc/types.h"

/* A dictionary-encoded field is two: its codes, whose `values` is the field of the dictionary. */
typedef struct rf_ipc_field {
    const char *name;
    const char *metadata; /* in the C Data interface's form, or NULL */
    rf_ipc_type type;
    int child_count;
    const struct rf_ipc_field *children;
    const struct rf_ipc_field *values;
    int dictionary; /* with `values`: a position in the schema's `dictionary_ids` */
} rf_ipc_field;

typedef struct rf_ipc_schema {
    rf_ipc_field root; /* a struct of the columns */
    int dictionary_count;
    const int64_t *dictionary_ids; /* rising; fields that share an id have one type */
} rf_ipc_schema;

RF_MUST_CHECK rf_status rf_ipc_schema_read(rf_context *cx, rf_arena *arena, rf_fb_table table,
                                           rf_ipc_schema *out);
/* The position of `id` in `dictionary_ids`, or -1. */
int rf_ipc_find_dictionary(const rf_ipc_schema *schema, int64_t id);
/* `owner` keeps `field`, and is only retained, so threads may do this at once. */
RF_MUST_CHECK rf_status rf_ipc_field_export(rf_context *cx, rf_owner *owner,
                                            const rf_ipc_field *field, struct ArrowSchema *out);

#endif
