/* Arrow schemas, in and out.
 *
 * An Arrow schema says both what values mean and how they are laid out. Here that pair is a
 * *model*: an rf_array without rows, whose `type` is the logical type and whose tree of layouts and
 * lanes is the encoding. Any array serves as the model of its own schema.
 *
 * An extension type is read as its storage. A type that Runfold lacks, or one that contains such a
 * type, imports as RF_TYPE_UNSUPPORTED. Metadata is not kept, and every field is nullable. */
#ifndef RF_KERNELS_ARROW_SCHEMA_H
#define RF_KERNELS_ARROW_SCHEMA_H

#include "kernels/column/array.h"

enum {
    RF_MAX_TYPE_DEPTH = 64,        /* levels of children and dictionaries */
    RF_MAX_SCHEMA_FIELDS = 1 << 20 /* in one schema, at all levels */
};

/* Copies what it needs of `schema`, which stays the caller's. */
RF_MUST_CHECK rf_status rf_import_schema(rf_context *cx, rf_arena *arena,
                                         const struct ArrowSchema *schema, rf_array *model);
/* The same for record batches: it must be a struct, and stays one whatever its columns are. They
 * are model->type->children, with their names and encodings. */
RF_MUST_CHECK rf_status rf_import_batch_schema(rf_context *cx, rf_arena *arena,
                                               const struct ArrowSchema *schema, rf_array *model);
/* The type of a format string that needs no children, such as "l" or "d:15,2". */
RF_MUST_CHECK rf_status rf_import_format(rf_context *cx, rf_arena *arena, const char *format,
                                         const rf_type **out);

/* The format string of the top level of `model`. */
RF_MUST_CHECK rf_status rf_export_format(rf_context *cx, rf_arena *arena, const rf_array *model,
                                         const char **out);
/* `out` owns its memory, and so does each child. `metadata` is in Arrow's binary form, or NULL. */
RF_MUST_CHECK rf_status rf_export_schema(rf_context *cx, const rf_array *model, const char *name,
                                         const rf_string *metadata, struct ArrowSchema *out);

/* Whether two arrays have one Arrow schema. */
bool rf_same_model(const rf_array *a, const rf_array *b);

#endif
