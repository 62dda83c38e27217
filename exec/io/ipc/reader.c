#include "exec/io/ipc/reader.h"

#include <inttypes.h>

#include "exec/io/ipc/body.h"
#include "kernels/arrow/export.h"
#include "kernels/arrow/stream.h"
#include "kernels/column/builder.h"

typedef struct dictionary {
    const rf_ipc_message *message; /* the one that defines it now, or NULL */
    rf_owner *owner;               /* keeps `values`; NULL until they are read */
    struct ArrowArray values;
} dictionary;

typedef struct reader {
    rf_ipc_decoder decoder;
    rf_ipc_field wanted; /* the schema of the stream */
    int *columns;
    dictionary *dictionaries;
    int64_t next_message, batch_count;
} reader;

static void release_array(struct ArrowArray *array) {
    rf_release_array_children(array);
    array->release = NULL;
    rf_owner_release(array->private_data);
}

/* Turns a tree of views into arrays that each hold `owner`. */
static void give_owner(struct ArrowArray *array, rf_owner *owner) {
    array->release = release_array;
    array->private_data = rf_owner_retain(owner);
    for (int64_t i = 0; i < array->n_children; i++)
        give_owner(array->children[i], owner);
    if (array->dictionary)
        give_owner(array->dictionary, owner);
}

/* New nodes over the same buffers, since each batch may release or move its own. */
static rf_status copy_view(rf_context *cx, rf_arena *arena, const struct ArrowArray *view,
                           struct ArrowArray **out) {
    struct ArrowArray *copy;
    RF_NEW(cx, arena, copy, 1);
    *copy = *view;
    *out = copy;
    RF_NEW(cx, arena, copy->buffers, view->n_buffers);
    for (int64_t i = 0; i < view->n_buffers; i++)
        copy->buffers[i] = view->buffers[i];
    RF_NEED(copy->children = rf_arena_objects(cx, arena, view->n_children, sizeof view));
    for (int64_t i = 0; i < view->n_children; i++)
        RF_TRY(copy_view(cx, arena, view->children[i], &copy->children[i]));
    return view->dictionary ? copy_view(cx, arena, view->dictionary, &copy->dictionary) : RF_OK;
}

static rf_status decode_values(rf_context *cx, rf_arena *arena, reader *r,
                               const rf_ipc_message *message, const rf_ipc_field *values,
                               struct ArrowArray *out) {
    const rf_ipc_field root = {.child_count = 1, .children = values};
    struct ArrowArray batch;
    RF_TRY(rf_ipc_decode(cx, arena, &r->decoder, message, &root, (const int[]){0}, 1, &batch));
    *out = *batch.children[0];
    return RF_OK;
}

static rf_status append_delta(rf_context *cx, rf_owner *scratch, reader *r,
                              const rf_ipc_message *message, const rf_ipc_field *values,
                              const rf_array *model, rf_builder *builder) {
    struct ArrowArray view;
    rf_array part;
    RF_TRY(decode_values(cx, &scratch->arena, r, message, values, &view));
    give_owner(&view, scratch);
    rf_status status = rf_import_borrowed(cx, &scratch->arena, model, &view, &part);
    if (status == RF_OK)
        status = rf_builder_append_array(cx, builder, &part, 0, part.row_count);
    view.release(&view);
    return status;
}

static rf_status model_of(rf_context *cx, rf_arena *arena, const reader *r,
                          const rf_ipc_field *field, rf_array *model) {
    struct ArrowSchema schema;
    RF_TRY(rf_ipc_field_export(cx, r->decoder.file->owner, field, &schema));
    const rf_status status = rf_import_schema(cx, arena, &schema, model);
    schema.release(&schema);
    return status != RF_OK ? status : rf_type_check_readable(cx, model->type);
}

/* Copies a dictionary and its deltas into one array, which d->owner keeps. */
static rf_status join_deltas(rf_context *cx, reader *r, const rf_ipc_field *values, dictionary *d) {
    rf_arena *arena = &d->owner->arena;
    rf_array model, joined;
    rf_builder *builder;
    RF_TRY(model_of(cx, arena, r, values, &model));
    RF_TRY(rf_array_empty(cx, arena, model.type, NULL, &joined));
    if (!rf_same_model(&model, &joined))
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED,
                       "dictionary deltas are not supported on values that are themselves encoded");
    RF_TRY(rf_builder_create(cx, arena, model.type, NULL, &builder));
    for (const rf_ipc_message *message = d->message; message;) {
        rf_owner *scratch;
        RF_TRY(rf_owner_create(cx, &scratch));
        const rf_status status = append_delta(cx, scratch, r, message, values, &model, builder);
        rf_owner_release(scratch);
        RF_TRY(status);
        message = message->next_delta < 0 ? NULL : &r->decoder.file->messages[message->next_delta];
    }
    RF_TRY(rf_builder_finish(cx, builder, &joined));
    if (!rf_same_model(&model, &joined))
        return RF_FAIL(cx, RF_ERROR_OVERFLOW, "its dictionary outgrows 32-bit offsets");
    RF_TRY(rf_export_array(cx, d->owner, &joined, &d->values));
    struct ArrowArray *view;
    const rf_status status = copy_view(cx, arena, &d->values, &view);
    d->values.release(&d->values);
    RF_TRY(status);
    d->values = *view;
    return RF_OK;
}

static rf_status find_dictionary(rf_context *cx, rf_arena *arena, rf_ipc_decoder *decoder,
                                 const rf_ipc_field *codes, struct ArrowArray **out) {
    reader *r = (reader *)decoder;
    dictionary *d = &r->dictionaries[codes->dictionary];
    *out = NULL;
    if (!d->message)
        return RF_OK;
    if (!d->owner) {
        RF_TRY(rf_owner_create(cx, &d->owner));
        RF_TRY(d->message->next_delta < 0
                   ? decode_values(cx, &d->owner->arena, r, d->message, codes->values, &d->values)
                   : join_deltas(cx, r, codes->values, d));
    }
    RF_TRY(rf_arena_hold(cx, arena, d->owner));
    return copy_view(cx, arena, &d->values, out);
}

static rf_status read_batch(rf_context *cx, reader *r, const rf_ipc_message *message,
                            struct ArrowArray *out) {
    const rf_ipc_file *file = r->decoder.file;
    rf_owner *owner;
    struct ArrowArray batch;
    RF_TRY(rf_owner_create(cx, &owner));
    rf_status status = rf_arena_hold(cx, &owner->arena, file->owner);
    if (status == RF_OK)
        status = rf_ipc_decode(cx, &owner->arena, &r->decoder, message, &file->schema.root,
                               r->columns, r->wanted.child_count, &batch);
    if (status == RF_OK) {
        give_owner(&batch, owner);
        *out = batch;
    }
    rf_owner_release(owner);
    return rf_explain_error(cx, status, "%s: batch %" PRId64 ": ", file->name, r->batch_count++);
}

static rf_status next(rf_context *cx, void *state, struct ArrowArray *out) {
    reader *r = state;
    const rf_ipc_file *file = r->decoder.file;
    while (r->next_message < file->message_count) {
        const rf_ipc_message *message = &file->messages[r->next_message++];
        if (message->dictionary < 0)
            return read_batch(cx, r, message, out);
        if (!message->is_delta) {
            rf_owner_release(r->dictionaries[message->dictionary].owner);
            r->dictionaries[message->dictionary] = (dictionary){.message = message};
        }
    }
    return RF_OK;
}

static rf_status schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    const reader *r = state;
    return rf_ipc_field_export(cx, r->decoder.file->owner, &r->wanted, out);
}

static void release_dictionaries(void *object) {
    const reader *r = object;
    for (int i = 0; i < r->decoder.file->schema.dictionary_count; i++)
        rf_owner_release(r->dictionaries[i].owner);
}

static rf_status start(rf_context *cx, rf_owner *owner, const rf_ipc_file *file, const int *columns,
                       int column_count, struct ArrowArrayStream *out) {
    rf_arena *arena = &owner->arena;
    reader *r;
    rf_ipc_field *fields;
    RF_TRY(rf_arena_hold(cx, arena, file->owner));
    RF_NEW(cx, arena, r, 1);
    RF_NEW(cx, arena, r->columns, column_count);
    RF_NEW(cx, arena, r->dictionaries, file->schema.dictionary_count);
    RF_NEW(cx, arena, fields, column_count);
    for (int i = 0; i < column_count; i++) {
        r->columns[i] = columns ? columns[i] : i;
        fields[i] = file->schema.root.children[r->columns[i]];
    }
    r->decoder = (rf_ipc_decoder){file, {.arena = arena}, find_dictionary};
    r->wanted = file->schema.root;
    r->wanted.children = fields;
    r->wanted.child_count = column_count;
    RF_TRY(rf_arena_defer(cx, arena, release_dictionaries, r));
    return rf_stream_make(cx, owner, (rf_stream_source){schema, next, r}, out);
}

rf_status rf_ipc_read(rf_context *cx, const rf_ipc_file *file, const int *columns, int column_count,
                      struct ArrowArrayStream *out) {
    rf_owner *owner;
    RF_TRY(rf_owner_create(cx, &owner));
    const rf_status status = start(cx, owner, file, columns,
                                   columns ? column_count : file->schema.root.child_count, out);
    rf_owner_release(owner);
    return status;
}
