#include "exec/io/ipc/writer.h"

#include "exec/io/ipc/format.h"
#include "exec/io/ipc/write_body.h"
#include "exec/io/ipc/write_dictionary.h"
#include "exec/io/ipc/write_schema.h"
#include "kernels/arrow/stream.h"

typedef struct coded_field {
    rf_ipc_dictionary dictionary;
    const rf_vector *source; /* the dictionary that it has in the anchor, or NULL */
    int64_t written_size;    /* -1 until it is written */
    rf_ipc_block block;
} coded_field;

typedef struct writer {
    rf_context *cx;
    rf_arena *arena;
    rf_output *output;
    bool as_file;
    rf_stream_reader *reader;
    rf_buffer coded_fields;
    int64_t coded_count, next_coded;
    rf_buffer blocks; /* of the record batches */
    /* An earlier batch that is kept alive, so that import can tell which dictionaries stay. */
    const rf_array *anchor;
    bool anchor_is_stale;
    rf_arena *anchor_arena, *scratch;
} writer;

static coded_field *coded_at(const writer *w, int64_t id) {
    return (coded_field *)w->coded_fields.data + id;
}

/* Finds the dictionaries in the order in which rf_ipc_schema_write numbers them. */
static rf_status list_coded_fields(writer *w, const rf_array *model,
                                   const struct ArrowSchema *schema) {
    if (model->layout == RF_LAYOUT_RUNS)
        return list_coded_fields(w, model->children, schema->children[1]);
    if (model->layout != RF_LAYOUT_DICTIONARY) {
        for (int i = 0; i < rf_array_child_count(model); i++)
            RF_TRY(list_coded_fields(w, &model->children[i], schema->children[i]));
        return RF_OK;
    }
    coded_field field = {.dictionary = {.type = model->type}, .written_size = -1};
    field.dictionary.is_ordered = schema->flags & ARROW_FLAG_DICTIONARY_ORDERED;
    RF_TRY(rf_arena_child(w->cx, w->arena, &field.dictionary.arena));
    w->coded_count++;
    return rf_buffer_append(w->cx, w->arena, &w->coded_fields, &field, sizeof field);
}

/* Gives the link to the message's header. */
static int64_t start_message(rf_fb_builder *builder, int kind, int64_t body_size) {
    const int64_t table = rf_fb_add_table(builder, RF_FB_ROOT, RF_MESSAGE_END);
    rf_fb_set(builder, table, RF_MESSAGE_VERSION, RF_IPC_V5);
    rf_fb_set(builder, table, RF_MESSAGE_KIND, kind);
    rf_fb_set(builder, table, RF_MESSAGE_BODY_SIZE, body_size);
    return rf_fb_link(builder, table, RF_MESSAGE_HEADER);
}

static rf_status write_metadata(writer *w, const rf_fb_builder *builder) {
    RF_TRY(builder->status);
    const int32_t prefix[] = {RF_IPC_CONTINUATION, (int32_t)builder->bytes.size};
    RF_TRY(rf_output_write(w->cx, w->output, prefix, sizeof prefix));
    return rf_output_write(w->cx, w->output, builder->bytes.data, builder->bytes.size);
}

/* `id` is that of the dictionary that `body` defines, or -1 for a record batch. */
static rf_status write_message(writer *w, const rf_ipc_body *body, int64_t row_count, int64_t id,
                               rf_ipc_block *block) {
    rf_fb_builder builder = rf_fb_start(w->cx, w->scratch);
    int64_t link =
        start_message(&builder, id < 0 ? RF_IPC_RECORD_BATCH : RF_IPC_DICTIONARY_BATCH, body->size);
    if (id >= 0) {
        const int64_t table = rf_fb_add_table(&builder, link, RF_DICTIONARY_END);
        rf_fb_set(&builder, table, RF_DICTIONARY_ID, id);
        link = rf_fb_link(&builder, table, RF_DICTIONARY_RECORDS);
    }
    rf_ipc_body_describe(body, row_count, &builder, link);
    *block = (rf_ipc_block){.position = rf_output_position(w->output),
                            .metadata_size = (int32_t)(8 + builder.bytes.size),
                            .body_size = body->size};
    RF_TRY(write_metadata(w, &builder));
    return rf_ipc_body_write(body, w->output);
}

static rf_status write_dictionary(writer *w, int64_t id) {
    coded_field *field = coded_at(w, id);
    rf_ipc_body body = {.cx = w->cx, .arena = w->scratch};
    rf_array values;
    RF_TRY(rf_ipc_dictionary_values(w->cx, w->scratch, &field->dictionary, &values));
    RF_TRY(rf_ipc_body_add(&body, &values, 0, values.row_count));
    field->written_size = values.row_count;
    return write_message(w, &body, values.row_count, id, &field->block);
}

static rf_status take_in_dictionary(writer *w, int64_t id, const rf_vector *values) {
    coded_field *field = coded_at(w, id);
    rf_ipc_dictionary *dictionary = &field->dictionary;
    RF_TRY(rf_ipc_dictionary_add(w->cx, w->scratch, dictionary, values));
    if (field->written_size < 0)
        return write_dictionary(w, id);
    const bool loses_order = dictionary->is_ordered && !rf_ipc_dictionary_keeps_order(dictionary);
    if (w->as_file && loses_order)
        return RF_FAIL(w->cx, RF_ERROR_UNSUPPORTED,
                       "its ordered dictionary changes order between batches, which only the "
                       "stream format can hold");
    if (w->as_file ||
        (dictionary->keeps_codes && rf_ipc_dictionary_size(dictionary) == field->written_size))
        return RF_OK;
    rf_ipc_dictionary_clear(dictionary);
    RF_TRY(rf_ipc_dictionary_add(w->cx, w->scratch, dictionary, values));
    return write_dictionary(w, id);
}

static rf_status translate(void *state, const rf_array *array, int64_t count, const void **codes) {
    writer *w = state;
    const int64_t id = w->next_coded++;
    coded_field *field = coded_at(w, id);
    if (!w->anchor || field->source != array->dictionary) {
        RF_TRY(take_in_dictionary(w, id, array->dictionary));
        field->source = array->dictionary;
        w->anchor_is_stale = w->anchor != NULL;
    }
    return rf_ipc_dictionary_translate(w->cx, w->scratch, &field->dictionary, array->lane, count,
                                       codes);
}

static rf_status write_batch(writer *w, const rf_array *batch) {
    rf_ipc_body body = {.cx = w->cx, .arena = w->scratch, .translate = translate, .state = w};
    rf_array *columns;
    RF_TRY(rf_batch_columns(w->cx, w->scratch, batch, &columns));
    w->next_coded = 0;
    for (int i = 0; i < batch->type->child_count; i++)
        RF_TRY(rf_explain_error(w->cx, rf_ipc_body_add(&body, &columns[i], 0, batch->row_count),
                                "column \"%s\": ", batch->type->children[i].name));
    rf_ipc_block block;
    RF_TRY(write_message(w, &body, batch->row_count, -1, &block));
    return w->as_file ? rf_buffer_append(w->cx, w->arena, &w->blocks, &block, sizeof block) : RF_OK;
}

/* After a batch: keeps it as the anchor if there is none, or drops an anchor that it differed from.
 */
static void move_anchor(writer *w, const rf_array *batch) {
    if (!w->anchor && w->coded_count) {
        rf_arena *free_arena = w->anchor_arena;
        w->anchor_arena = w->scratch;
        w->scratch = free_arena;
        w->anchor = batch;
    } else if (w->anchor_is_stale) {
        w->anchor = NULL;
        w->anchor_is_stale = false;
    }
    rf_arena_reset(w->scratch);
}

static rf_status write_batches(writer *w) {
    struct ArrowArrayStream *stream = &w->reader->stream;
    for (;;) {
        struct ArrowArray next = {0};
        rf_array *batch;
        RF_TRY(rf_check_cancelled(w->cx));
        RF_NEW(w->cx, w->scratch, batch, 1);
        const int code = stream->get_next(stream, &next);
        if (code)
            return rf_stream_failure(w->cx, stream, code);
        if (!next.release)
            return RF_OK;
        RF_TRY(rf_import_array(w->cx, w->scratch, w->anchor ? w->anchor : &w->reader->model, &next,
                               batch));
        RF_TRY(write_batch(w, batch));
        move_anchor(w, batch);
    }
}

static rf_status write_footer(writer *w) {
    rf_ipc_block *blocks;
    const int64_t count = w->blocks.size ? w->coded_count : 0;
    RF_NEW(w->cx, w->scratch, blocks, count);
    for (int64_t id = 0; id < count; id++)
        blocks[id] = coded_at(w, id)->block;

    rf_fb_builder b = rf_fb_start(w->cx, w->scratch);
    const int64_t table = rf_fb_add_table(&b, RF_FB_ROOT, RF_FOOTER_END);
    rf_fb_set(&b, table, RF_FOOTER_VERSION, RF_IPC_V5);
    rf_ipc_schema_write(&b, rf_fb_link(&b, table, RF_FOOTER_SCHEMA), &w->reader->schema);
    rf_fb_add_items(&b, rf_fb_link(&b, table, RF_FOOTER_DICTIONARIES), blocks, count,
                    sizeof *blocks);
    rf_fb_add_items(&b, rf_fb_link(&b, table, RF_FOOTER_BATCHES), w->blocks.data,
                    w->blocks.size / (int64_t)sizeof *blocks, sizeof *blocks);
    RF_TRY(b.status);
    const int32_t size = (int32_t)b.bytes.size;
    RF_TRY(rf_output_write(w->cx, w->output, b.bytes.data, size));
    RF_TRY(rf_output_write(w->cx, w->output, &size, sizeof size));
    return rf_output_write(w->cx, w->output, RF_IPC_MAGIC, RF_IPC_MAGIC_SIZE);
}

static rf_status write_head(writer *w) {
    const rf_type *type = w->reader->model.type;
    for (int i = 0; i < type->child_count; i++)
        RF_TRY(rf_explain_error(w->cx, rf_type_check_readable(w->cx, type->children[i].type),
                                "column \"%s\": ", type->children[i].name));
    RF_TRY(list_coded_fields(w, &w->reader->model, &w->reader->schema));
    if (w->as_file)
        RF_TRY(rf_output_write(w->cx, w->output, RF_IPC_MAGIC "\0", 8));
    rf_fb_builder builder = rf_fb_start(w->cx, w->scratch);
    rf_ipc_schema_write(&builder, start_message(&builder, RF_IPC_SCHEMA, 0), &w->reader->schema);
    return write_metadata(w, &builder);
}

static rf_status write_tail(writer *w) {
    for (int64_t id = 0; w->blocks.size && id < w->coded_count; id++) {
        const coded_field *field = coded_at(w, id);
        if (rf_ipc_dictionary_size(&field->dictionary) != field->written_size)
            RF_TRY(write_dictionary(w, id));
    }
    const int32_t end[] = {RF_IPC_CONTINUATION, 0};
    RF_TRY(rf_output_write(w->cx, w->output, end, sizeof end));
    return w->as_file ? write_footer(w) : RF_OK;
}

rf_status rf_ipc_write(rf_context *cx, rf_arena *arena, struct ArrowArrayStream *batches,
                       bool as_file, rf_output *output) {
    writer w = {.cx = cx, .arena = arena, .output = output, .as_file = as_file};
    RF_TRY(rf_stream_open(cx, arena, batches, true, &w.reader));
    RF_TRY(rf_arena_child(cx, arena, &w.anchor_arena));
    RF_TRY(rf_arena_child(cx, arena, &w.scratch));
    RF_TRY(write_head(&w));
    RF_TRY(write_batches(&w));
    return write_tail(&w);
}
