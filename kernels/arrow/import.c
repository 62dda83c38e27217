/* Walks a model and an Arrow array side by side, and checks that the array has the parts that the
 * model calls for. What the buffers hold is checked in validate.c. */
#include "kernels/arrow/import.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/arrow/validate.h"
#include "kernels/column/views.h"

#define REFUSE(in, ...) RF_FAIL((in)->cx, RF_ERROR_INVALID, __VA_ARGS__)

/* No buffer is this large, so sizes below it can be added and multiplied by a width. */
#define MOST_ELEMENTS (INT64_C(1) << 56)

typedef struct importer {
    rf_context *cx;
    rf_arena *arena;
    bool is_transient;
} importer;

static rf_status import_node(importer *in, const rf_array *model, const struct ArrowArray *source,
                             rf_array *out);

/* Whether `b` is made of the same memory as `a`, which is valid. */
static bool is_same_array(const struct ArrowArray *a, const struct ArrowArray *b) {
    if (!a || !b)
        return a == b;
    if (!b->release || a->length != b->length || a->offset != b->offset ||
        a->null_count != b->null_count || a->n_buffers != b->n_buffers ||
        a->n_children != b->n_children || (a->n_buffers && !b->buffers) ||
        (a->n_children && !b->children))
        return false;
    for (int64_t i = 0; i < a->n_buffers; i++)
        if (a->buffers[i] != b->buffers[i])
            return false;
    for (int64_t i = 0; i < a->n_children; i++)
        if (!is_same_array(a->children[i], b->children[i]))
            return false;
    return is_same_array(a->dictionary, b->dictionary);
}

static rf_status import_child(importer *in, const rf_array *model, const struct ArrowArray *source,
                              rf_array *out) {
    if (!model->source || !is_same_array(model->source, source))
        return import_node(in, model, source, out);
    *out = *model;
    return RF_OK;
}

static rf_status import_only_child(importer *in, const rf_array *model,
                                   const struct ArrowArray *source, const char *role,
                                   rf_array *out) {
    rf_array *child;
    RF_NEW(in->cx, in->arena, child, 1);
    out->children = child;
    return rf_explain_error(in->cx, import_child(in, model->children, source, child), "%s: ", role);
}

/* The frame of an array */

static rf_status check_extent(importer *in, const struct ArrowArray *source) {
    if (!source || !source->release)
        return REFUSE(in, "the array is missing or released");
    if (source->length < 0 || source->offset < 0)
        return REFUSE(in, "the offset %" PRId64 " or the length %" PRId64 " is negative",
                      source->offset, source->length);
    if (source->length > INT64_MAX - source->offset)
        return REFUSE(in, "the offset %" PRId64 " plus the length %" PRId64 " overflows int64",
                      source->offset, source->length);
    return RF_OK;
}

static int64_t buffer_count(const rf_array *model, const struct ArrowArray *source) {
    switch (model->layout) {
    case RF_LAYOUT_NULL: return source->n_buffers == 1; /* some producers give it a bitmap's slot */
    case RF_LAYOUT_RUNS: return 0;
    case RF_LAYOUT_BYTES: return 3;
    case RF_LAYOUT_VIEWS: return rf_max64(source->n_buffers, 3);
    case RF_LAYOUT_FIXED_SIZE: return 2;
    default: return 1 + rf_layout_has_data(model->layout, model->type);
    }
}

static rf_status check_parts(importer *in, const rf_array *model, const struct ArrowArray *source) {
    const bool has_dictionary = model->layout == RF_LAYOUT_DICTIONARY;
    const int64_t buffers = buffer_count(model, source), children = rf_arrow_child_count(model);
    if (source->n_buffers != buffers || (buffers && !source->buffers))
        return REFUSE(in, "the array needs %" PRId64 " buffers, but has %" PRId64, buffers,
                      source->buffers ? source->n_buffers : 0);
    if (source->n_children != children || (children && !source->children))
        return REFUSE(in, "the array needs %" PRId64 " children, but has %" PRId64, children,
                      source->children ? source->n_children : 0);
    if (has_dictionary != (source->dictionary != NULL))
        return REFUSE(in, "only the %s has a dictionary", has_dictionary ? "schema" : "array");
    return RF_OK;
}

static rf_status import_validity(importer *in, const struct ArrowArray *source, rf_array *out) {
    if (out->layout == RF_LAYOUT_NULL)
        return RF_OK;
    out->validity = source->n_buffers ? source->buffers[0] : NULL;
    if (out->validity && out->offset + out->row_count > MOST_ELEMENTS)
        return REFUSE(in, "no bitmap holds %" PRId64 " rows", out->offset + out->row_count);
    const int64_t null_count = rf_array_own_nulls(in->cx, out);
    if (source->null_count != -1 && source->null_count != null_count)
        return REFUSE(in, "the null count is %" PRId64 ", but %s %" PRId64 " nulls",
                      source->null_count,
                      out->layout == RF_LAYOUT_RUNS ? "a run-end encoded array itself has"
                                                    : "the validity bitmap marks",
                      null_count);
    if (null_count == 0)
        out->validity = NULL;
    return RF_OK;
}

/* A buffer of `count` elements, copied if it is not aligned. */
static rf_status import_buffer(importer *in, const void *buffer, int64_t count, int width,
                               const void **out) {
    if (!buffer || count > MOST_ELEMENTS)
        return REFUSE(in, "a buffer of %" PRId64 " elements is missing", count);
    *out = buffer;
    if (width < 2 || (uintptr_t)buffer % (size_t)rf_min64(width, 8) == 0)
        return RF_OK;
    void *copy = rf_arena_values(in->cx, in->arena, count, (size_t)width);
    RF_NEED(copy);
    *out = memcpy(copy, buffer, (size_t)(count * width));
    return RF_OK;
}

static rf_status import_data(importer *in, const struct ArrowArray *source, rf_array *out) {
    const bool has_offsets = out->layout == RF_LAYOUT_BYTES || out->layout == RF_LAYOUT_LIST;
    const int64_t count = rf_min64(out->offset + out->row_count, MOST_ELEMENTS + 1) + has_offsets;
    return import_buffer(in, source->buffers[1], count, rf_lane_width(out->lane), &out->data);
}

/* Each layout */

static rf_status import_views(importer *in, const struct ArrowArray *source, rf_array *out) {
    out->view_buffer_count = source->n_buffers - 3;
    out->view_buffers = (const char *const *)source->buffers + 2;
    if (out->view_buffer_count) {
        const void *sizes;
        RF_TRY(import_buffer(in, source->buffers[source->n_buffers - 1], out->view_buffer_count, 8,
                             &sizes));
        out->view_buffer_sizes = sizes;
    }
    for (int64_t i = 0; i < out->view_buffer_count; i++)
        if (out->view_buffer_sizes[i] < 0 || out->view_buffer_sizes[i] > MOST_ELEMENTS)
            return REFUSE(in, "data buffer %" PRId64 " has the size %" PRId64, i,
                          out->view_buffer_sizes[i]);
    return rf_validate_views(in->cx, out);
}

static rf_status import_strings(importer *in, const struct ArrowArray *source, rf_array *out) {
    if (out->layout == RF_LAYOUT_FIXED_SIZE) {
        const int64_t width = out->type->fixed_size, end = out->offset + out->row_count;
        if (width && (!source->buffers[1] || end > MOST_ELEMENTS / width))
            return REFUSE(in, "a buffer of %" PRId64 " elements is missing", end);
        out->bytes = width ? source->buffers[1] : out->bytes;
    } else if (out->layout == RF_LAYOUT_VIEWS) {
        RF_TRY(import_views(in, source, out));
    } else {
        RF_TRY(rf_validate_offsets(in->cx, out, source->buffers[2] ? MOST_ELEMENTS : 0));
        out->bytes = source->buffers[2] ? source->buffers[2] : out->bytes;
    }
    return out->type->id == RF_TYPE_STRING ? rf_validate_text(in->cx, out) : RF_OK;
}

static rf_status import_struct(importer *in, const rf_array *model, const struct ArrowArray *source,
                               rf_array *out) {
    rf_array *fields;
    RF_NEW(in->cx, in->arena, fields, source->n_children);
    out->children = fields;
    for (int i = 0; i < source->n_children; i++) {
        rf_status status = import_child(in, &model->children[i], source->children[i], &fields[i]);
        if (status == RF_OK && fields[i].row_count < out->offset + out->row_count)
            status = REFUSE(in, "it has %" PRId64 " rows, but its parent needs %" PRId64,
                            fields[i].row_count, out->offset + out->row_count);
        if (status != RF_OK)
            return rf_explain_error(in->cx, status,
                                    "field \"%.60s\": ", model->type->children[i].name);
    }
    return RF_OK;
}

static rf_status import_list(importer *in, const rf_array *model, const struct ArrowArray *source,
                             rf_array *out) {
    RF_TRY(import_only_child(in, model, source->children[0], "list items", out));
    const int64_t items = out->children->row_count, size = out->type->fixed_size;
    if (out->data)
        return out->row_count ? rf_validate_offsets(in->cx, out, items) : RF_OK;
    if (size && out->offset + out->row_count > items / size)
        return REFUSE(in, "%" PRId64 " items are too few for %" PRId64 " lists of %" PRId64, items,
                      out->offset + out->row_count, size);
    return RF_OK;
}

static rf_status import_dictionary(importer *in, const rf_array *model,
                                   const struct ArrowArray *source, rf_array *out) {
    if (model->source && is_same_array(model->source->dictionary, source->dictionary)) {
        out->children = model->children;
        out->dictionary = model->dictionary;
    } else {
        rf_vector *values;
        RF_NEW(in->cx, in->arena, values, 1);
        RF_TRY(import_only_child(in, model, source->dictionary, "dictionary", out));
        RF_TRY(rf_array_values(in->cx, in->arena, out->children, values));
        out->dictionary = values;
    }
    return out->row_count ? rf_validate_codes(in->cx, in->arena, out) : RF_OK;
}

static rf_status import_ends(importer *in, const rf_array *model, const struct ArrowArray *source,
                             rf_array *out) {
    if (model->source && is_same_array(model->source->children[0], source)) {
        out->data = model->data;
        out->run_count = model->run_count;
        return RF_OK;
    }
    const rf_array flat = {.type = &rf_type_int64, .layout = RF_LAYOUT_FIXED, .lane = out->lane};
    rf_array ends;
    RF_TRY(rf_explain_error(in->cx, import_node(in, &flat, source, &ends), "run ends: "));
    if (ends.validity)
        return REFUSE(in, "run ends must not be null, but %" PRId64 " of them are",
                      rf_array_own_nulls(in->cx, &ends));
    out->data = (const char *)ends.data + ends.offset * rf_lane_width(out->lane);
    out->run_count = ends.row_count;
    return ends.row_count ? rf_validate_ends(in->cx, &ends) : RF_OK;
}

static rf_status import_runs(importer *in, const rf_array *model, const struct ArrowArray *source,
                             rf_array *out) {
    RF_TRY(import_ends(in, model, source->children[0], out));
    RF_TRY(import_only_child(in, model, source->children[1], "run values", out));
    const int64_t last =
        out->run_count ? rf_lane_load(out->data, out->lane, out->run_count - 1) : 0;
    if (out->children->row_count < out->run_count)
        return REFUSE(in, "there are %" PRId64 " run ends, but only %" PRId64 " values",
                      out->run_count, out->children->row_count);
    if (out->offset + out->row_count > last)
        return REFUSE(in,
                      "the last run ends at %" PRId64 ", before the offset %" PRId64
                      " plus the length %" PRId64,
                      last, out->offset, out->row_count);
    return RF_OK;
}

static rf_status import_node(importer *in, const rf_array *model, const struct ArrowArray *source,
                             rf_array *out) {
    RF_TRY(check_extent(in, source));
    *out = (rf_array){.type = model->type,
                      .layout = model->layout,
                      .lane = model->lane,
                      .row_count = source->length,
                      .offset = source->length ? source->offset : 0,
                      .bytes = (const char *)rf_no_data,
                      .is_transient = in->is_transient};
    if (out->layout == RF_LAYOUT_UNSUPPORTED)
        return RF_OK;
    RF_TRY(check_parts(in, model, source));
    RF_TRY(import_validity(in, source, out));
    out->source = source;
    out->data = rf_layout_has_data(out->layout, out->type) ? rf_no_data : NULL;
    if (out->data && out->row_count && out->layout != RF_LAYOUT_RUNS)
        RF_TRY(import_data(in, source, out));
    switch (out->layout) {
    case RF_LAYOUT_NULL: return RF_OK;
    case RF_LAYOUT_FIXED:
        return out->type->id == RF_TYPE_DECIMAL && out->row_count
                   ? rf_validate_decimals(in->cx, out)
                   : RF_OK;
    case RF_LAYOUT_STRUCT: return import_struct(in, model, source, out);
    case RF_LAYOUT_LIST: return import_list(in, model, source, out);
    case RF_LAYOUT_DICTIONARY: return import_dictionary(in, model, source, out);
    case RF_LAYOUT_RUNS: return import_runs(in, model, source, out);
    default: return out->row_count ? import_strings(in, source, out) : RF_OK;
    }
}

rf_status rf_import_borrowed(rf_context *cx, rf_arena *arena, const rf_array *model,
                             const struct ArrowArray *array, rf_array *out) {
    importer in = {cx, arena, model->is_transient};
    return import_node(&in, model, array, out);
}

static void release_array(void *object) {
    struct ArrowArray *array = object;
    if (array->release)
        array->release(array);
}

rf_status rf_import_array(rf_context *cx, rf_arena *arena, const rf_array *model,
                          struct ArrowArray *array, rf_array *out) {
    struct ArrowArray *kept = rf_arena_objects(cx, arena, 1, sizeof *kept);
    if (!kept) {
        release_array(array);
        return RF_ERROR_MEMORY;
    }
    *kept = *array;
    array->release = NULL;
    RF_TRY(rf_arena_defer(cx, arena, release_array, kept));
    return rf_import_borrowed(cx, arena, model, kept, out);
}

rf_status rf_batch_columns(rf_context *cx, rf_arena *arena, const rf_array *batch, rf_array **out) {
    if (batch->validity)
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "the rows of a record batch cannot be null, but %" PRId64 " are",
                       rf_array_own_nulls(cx, batch));
    RF_NEW(cx, arena, *out, batch->type->child_count);
    for (int i = 0; i < batch->type->child_count; i++)
        (*out)[i] = rf_array_field(batch, i);
    return RF_OK;
}
