/* Each exported node, schema or array, is one block that holds its strings or buffer pointers and
 * the structures of its children. Nothing points into the node's own structure, so it can be moved.
 * A half-built tree is released like a finished one. */
#include "kernels/arrow/export.h"

#include <stdio.h>
#include <string.h>

#include "kernels/arrow/formats.h"
#include "kernels/column/views.h"

typedef struct node_block {
    rf_memory *memory;
    rf_owner *owner; /* NULL in a schema */
    size_t size;
    char *next; /* the part not yet handed out */
} node_block;

static node_block *new_block(rf_context *cx, rf_owner *owner, size_t size) {
    size += sizeof(node_block);
    node_block *block = rf_memory_allocate(cx, cx->memory, size);
    if (!block)
        return NULL;
    memset(block, 0, size);
    *block = (node_block){rf_memory_retain(cx->memory), owner ? rf_owner_retain(owner) : NULL, size,
                          (char *)(block + 1)};
    return block;
}

static void *cut(node_block *block, size_t size) {
    block->next += size;
    return block->next - size;
}

static void free_block(node_block *block) {
    rf_memory *memory = block->memory;
    rf_owner_release(block->owner);
    rf_memory_free(memory, block, block->size);
    rf_memory_release(memory);
}

static const rf_type *integer_type(rf_lane lane) {
    const rf_arrow_format *format = rf_arrow_formats;
    while (format->type.lane != lane)
        format++;
    return &format->type;
}

static rf_array ends_of(const rf_array *runs) {
    return (rf_array){.type = integer_type(runs->lane),
                      .layout = RF_LAYOUT_FIXED,
                      .lane = runs->lane,
                      .row_count = runs->run_count,
                      .data = runs->data};
}

static rf_status check_exportable(rf_context *cx, const rf_array *array) {
    if (array->layout == RF_LAYOUT_UNSUPPORTED)
        return rf_type_check_readable(cx, array->type);
    if (array->layout == RF_LAYOUT_FIXED && array->lane != array->type->lane)
        return RF_FAIL(cx, RF_ERROR_INVALID, "%s in a narrow lane cannot be exported",
                       rf_type_name(array->type).text);
    return RF_OK;
}

/* Schemas */

/* The format is `start` and then `zone`. */
typedef struct format_text {
    char start[32];
    const char *zone;
} format_text;

static const char *listed_format(const rf_array *model) {
    if (model->layout == RF_LAYOUT_RUNS)
        return "+r";
    rf_type type =
        model->layout == RF_LAYOUT_DICTIONARY ? *integer_type(model->lane) : *model->type;
    if (model->layout == RF_LAYOUT_BYTES || model->layout == RF_LAYOUT_LIST)
        type.form = model->lane == RF_LANE_I64 ? RF_FORM_LARGE : type.form;
    for (int i = 0; i < rf_arrow_format_count; i++) {
        const rf_type *known = &rf_arrow_formats[i].type;
        if (known->id == type.id && known->lane == type.lane && known->unit == type.unit &&
            known->form == type.form)
            return rf_arrow_formats[i].text;
    }
    return NULL;
}

static format_text format_of(const rf_array *model) {
    const rf_type *type = model->type;
    const char *listed = listed_format(model);
    format_text out = {.zone = model->layout == RF_LAYOUT_FIXED && type->label ? type->label : ""};
    if (listed)
        memcpy(out.start, listed, strlen(listed) + 1);
    else if (type->id == RF_TYPE_DECIMAL)
        (void)snprintf(out.start, sizeof out.start,
                       type->lane == RF_LANE_I128 ? "d:%d,%d" : "d:%d,%d,%d", type->precision,
                       type->scale, 8 * rf_lane_width(type->lane));
    else
        (void)snprintf(out.start, sizeof out.start, "%sw:%d", type->id == RF_TYPE_LIST ? "+" : "",
                       type->fixed_size);
    return out;
}

static size_t format_size(const format_text *format) {
    return strlen(format->start) + strlen(format->zone) + 1;
}

static const char *write_format(const format_text *format, char *out) {
    memcpy(stpcpy(out, format->start), format->zone, strlen(format->zone) + 1);
    return out;
}

rf_status rf_export_format(rf_context *cx, rf_arena *arena, const rf_array *model,
                           const char **out) {
    RF_TRY(check_exportable(cx, model));
    const format_text format = format_of(model);
    char *text = rf_arena_bytes(cx, arena, (int64_t)format_size(&format));
    RF_NEED(text);
    *out = write_format(&format, text);
    return RF_OK;
}

void rf_release_schema_children(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
}

static void release_schema(struct ArrowSchema *schema) {
    rf_release_schema_children(schema);
    free_block(schema->private_data);
    schema->release = NULL;
}

static rf_status export_child_schemas(rf_context *cx, const rf_array *model,
                                      struct ArrowSchema *out) {
    if (out->dictionary)
        return rf_export_schema(cx, model->children, "", NULL, out->dictionary);
    if (model->layout == RF_LAYOUT_RUNS) {
        const rf_array ends = ends_of(model);
        RF_TRY(rf_export_schema(cx, &ends, "run_ends", NULL, out->children[0]));
        out->children[0]->flags = 0;
        return rf_export_schema(cx, model->children, "values", NULL, out->children[1]);
    }
    for (int i = 0; i < out->n_children; i++)
        RF_TRY(rf_export_schema(cx, &model->children[i], model->type->children[i].name, NULL,
                                out->children[i]));
    return RF_OK;
}

rf_status rf_export_schema(rf_context *cx, const rf_array *model, const char *name,
                           const rf_string *metadata, struct ArrowSchema *out) {
    *out = (struct ArrowSchema){.flags = ARROW_FLAG_NULLABLE};
    RF_TRY(check_exportable(cx, model));
    name = name ? name : "";
    const format_text format = format_of(model);
    const size_t count = (size_t)rf_arrow_child_count(model), name_size = strlen(name) + 1;
    const size_t metadata_size = metadata ? (size_t)metadata->size : 0;
    node_block *block = new_block(cx, NULL,
                                  count * sizeof(void *) + (count + 1) * sizeof *out +
                                      metadata_size + name_size + format_size(&format));
    RF_NEED(block);
    out->n_children = (int64_t)count;
    out->children = cut(block, count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        out->children[i] = cut(block, sizeof *out);
    if (model->layout == RF_LAYOUT_DICTIONARY)
        out->dictionary = cut(block, sizeof *out);
    if (metadata_size)
        out->metadata = memcpy(cut(block, metadata_size), metadata->bytes, metadata_size);
    out->name = memcpy(cut(block, name_size), name, name_size);
    out->format = write_format(&format, block->next);
    out->private_data = block;
    out->release = release_schema;
    const rf_status status = export_child_schemas(cx, model, out);
    if (status != RF_OK)
        release_schema(out);
    return status;
}

bool rf_same_model(const rf_array *a, const rf_array *b) {
    if (a->layout != b->layout || !rf_type_equal(a->type, b->type) ||
        (rf_layout_has_data(a->layout, a->type) && a->lane != b->lane))
        return false;
    for (int i = 0; i < rf_array_child_count(a); i++)
        if (!rf_same_model(&a->children[i], &b->children[i]))
            return false;
    return true;
}

/* Arrays */

void rf_release_array_children(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
}

static void release_array(struct ArrowArray *array) {
    rf_release_array_children(array);
    free_block(array->private_data);
    array->release = NULL;
}

static int64_t list_buffers(const rf_array *array, const void **buffers) {
    if (array->layout == RF_LAYOUT_NULL || array->layout == RF_LAYOUT_RUNS)
        return 0;
    int64_t count = 0;
    buffers[count++] = array->validity;
    if (rf_layout_has_data(array->layout, array->type))
        buffers[count++] = array->data;
    if (array->layout == RF_LAYOUT_BYTES || array->layout == RF_LAYOUT_FIXED_SIZE)
        buffers[count++] = array->bytes;
    if (array->layout == RF_LAYOUT_VIEWS) {
        for (int64_t i = 0; i < array->view_buffer_count; i++)
            buffers[count++] = array->view_buffers[i];
        buffers[count++] = array->view_buffer_count ? array->view_buffer_sizes : rf_no_data;
    }
    return count;
}

static rf_status export_child_arrays(rf_context *cx, rf_owner *owner, const rf_array *array,
                                     struct ArrowArray *out) {
    if (out->dictionary)
        return rf_export_array(cx, owner, array->children, out->dictionary);
    if (array->layout == RF_LAYOUT_RUNS) {
        const rf_array ends = ends_of(array);
        RF_TRY(rf_export_array(cx, owner, &ends, out->children[0]));
        return rf_export_array(cx, owner, array->children, out->children[1]);
    }
    for (int i = 0; i < out->n_children; i++)
        RF_TRY(rf_export_array(cx, owner, &array->children[i], out->children[i]));
    return RF_OK;
}

rf_status rf_export_array(rf_context *cx, rf_owner *owner, const rf_array *array,
                          struct ArrowArray *out) {
    *out = (struct ArrowArray){.length = array->row_count, .offset = array->offset};
    RF_TRY(check_exportable(cx, array));
    const size_t count = (size_t)rf_arrow_child_count(array);
    const size_t buffers_size = (3 + (size_t)array->view_buffer_count) * sizeof(void *);
    node_block *block =
        new_block(cx, owner, buffers_size + count * sizeof(void *) + (count + 1) * sizeof *out);
    RF_NEED(block);
    out->null_count = rf_array_own_nulls(cx, array);
    out->buffers = cut(block, buffers_size);
    out->n_buffers = list_buffers(array, out->buffers);
    out->n_children = (int64_t)count;
    out->children = cut(block, count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        out->children[i] = cut(block, sizeof *out);
    if (array->layout == RF_LAYOUT_DICTIONARY)
        out->dictionary = cut(block, sizeof *out);
    out->private_data = block;
    out->release = release_array;
    const rf_status status = export_child_arrays(cx, owner, array, out);
    if (status != RF_OK)
        release_array(out);
    return status;
}
