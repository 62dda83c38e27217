#include "exec/io/ipc/write_body.h"

#include "exec/io/ipc/format.h"
#include "kernels/column/builder.h"

static int64_t padding_after(int64_t size) {
    return -size & 7;
}

static rf_status add_pair(rf_ipc_body *b, rf_buffer *list, int64_t first, int64_t second) {
    const int64_t pair[] = {first, second};
    return rf_buffer_append(b->cx, b->arena, list, pair, sizeof pair);
}

static rf_status add_buffer(rf_ipc_body *b, const void *bytes, int64_t size) {
    const rf_string buffer = {bytes, size};
    RF_TRY(add_pair(b, &b->places, b->size, size));
    b->size += size + padding_after(size);
    return rf_buffer_append(b->cx, b->arena, &b->buffers, &buffer, sizeof buffer);
}

/* An array without rows may have no buffer to point into. */
static const char *item_at(const void *items, int64_t i, int64_t width) {
    return items ? (const char *)items + i * width : NULL;
}

static rf_status add_items(rf_ipc_body *b, const void *items, int64_t first, int64_t count,
                           int64_t width) {
    return add_buffer(b, item_at(items, first, width), count * width);
}

static rf_status copy_bits(rf_ipc_body *b, const void *bits, int64_t first, int64_t count,
                           uint64_t **out) {
    RF_ALLOC(b->cx, b->arena, *out, rf_word_count(count));
    if (count)
        rf_bits_copy(*out, 0, bits, first, count);
    return RF_OK;
}

/* The node, and the validity bitmap, which is empty if no row is null. */
static rf_status add_node(rf_ipc_body *b, const uint8_t *validity, int64_t first, int64_t count) {
    uint64_t *words = NULL;
    int64_t null_count = 0;
    if (validity) {
        RF_TRY(copy_bits(b, validity, first, count, &words));
        null_count = count - b->cx->simd->reduce->count_bits(words, 0, count);
    }
    RF_TRY(add_pair(b, &b->nodes, count, null_count));
    return add_buffer(b, words, null_count ? (count + 7) / 8 : 0);
}

/* Adds `count` + 1 offsets that start at 0, and gives the range that they stood for. */
static rf_status add_offsets(rf_ipc_body *b, const rf_array *array, int64_t first, int64_t count,
                             int64_t *start, int64_t *size) {
    const int width = rf_lane_width(array->lane);
    *start = count ? rf_lane_load(array->data, array->lane, first) : 0;
    *size = count ? rf_lane_load(array->data, array->lane, first + count) - *start : 0;
    if (count && *start == 0)
        return add_items(b, array->data, first, count + 1, width);
    void *offsets = rf_arena_values(b->cx, b->arena, count + 1, (size_t)width);
    RF_NEED(offsets);
    rf_lane_store(offsets, array->lane, 0, 0);
    for (int64_t i = 1; i <= count; i++)
        rf_lane_store(offsets, array->lane, i,
                      rf_lane_load(array->data, array->lane, first + i) - *start);
    return add_items(b, offsets, 0, count + 1, width);
}

/* Views may point anywhere in buffers that hold other rows too, so their text is packed anew. */
static rf_status add_views(rf_ipc_body *b, const rf_array *array, int64_t first_row,
                           int64_t row_count) {
    rf_array slice, packed;
    RF_TRY(rf_array_slice(b->cx, b->arena, array, first_row, row_count, &slice));
    RF_TRY(rf_array_recode(b->cx, b->arena, &slice, NULL, &packed));
    RF_TRY(add_items(b, packed.data, 0, row_count, 16));
    for (int64_t i = 0; i < packed.view_buffer_count; i++)
        RF_TRY(add_buffer(b, packed.view_buffers[i], packed.view_buffer_sizes[i]));
    return rf_buffer_append(b->cx, b->arena, &b->view_counts, &packed.view_buffer_count,
                            sizeof packed.view_buffer_count);
}

static rf_status add_runs(rf_ipc_body *b, const rf_array *array, int64_t first_row,
                          int64_t row_count) {
    rf_array slice;
    RF_TRY(rf_array_slice(b->cx, b->arena, array, first_row, row_count, &slice));
    RF_TRY(add_pair(b, &b->nodes, row_count, 0));
    RF_TRY(add_node(b, NULL, 0, slice.run_count));
    RF_TRY(add_items(b, slice.data, 0, slice.run_count, rf_lane_width(slice.lane)));
    return rf_ipc_body_add(b, &slice.children[0], 0, slice.run_count);
}

static rf_status add_fixed(rf_ipc_body *b, const rf_array *array, int64_t first, int64_t count) {
    if (array->lane == RF_LANE_BIT) {
        uint64_t *words;
        RF_TRY(copy_bits(b, array->data, first, count, &words));
        return add_buffer(b, words, (count + 7) / 8);
    }
    const void *values = item_at(array->data, first, rf_lane_width(array->lane));
    if (array->layout == RF_LAYOUT_DICTIONARY)
        RF_TRY(b->translate(b->state, array, count, &values));
    return add_items(b, values, 0, count, rf_lane_width(array->lane));
}

rf_status rf_ipc_body_add(rf_ipc_body *body, const rf_array *array, int64_t first_row,
                          int64_t row_count) {
    if (array->layout == RF_LAYOUT_NULL)
        return add_pair(body, &body->nodes, row_count, row_count);
    if (array->layout == RF_LAYOUT_RUNS)
        return add_runs(body, array, first_row, row_count);
    const int64_t first = array->offset + first_row, fixed_size = array->type->fixed_size;
    int64_t start, size;
    RF_TRY(add_node(body, array->validity, first, row_count));
    switch (array->layout) {
    case RF_LAYOUT_FIXED_SIZE: return add_items(body, array->bytes, first, row_count, fixed_size);
    case RF_LAYOUT_VIEWS: return add_views(body, array, first_row, row_count);
    case RF_LAYOUT_BYTES:
        RF_TRY(add_offsets(body, array, first, row_count, &start, &size));
        return add_items(body, array->bytes, start, size, 1);
    case RF_LAYOUT_LIST:
        if (array->type->form == RF_FORM_FIXED)
            return rf_ipc_body_add(body, array->children, first * fixed_size,
                                   row_count * fixed_size);
        RF_TRY(add_offsets(body, array, first, row_count, &start, &size));
        return rf_ipc_body_add(body, array->children, start, size);
    case RF_LAYOUT_STRUCT:
        for (int i = 0; i < array->type->child_count; i++)
            RF_TRY(rf_ipc_body_add(body, &array->children[i], first, row_count));
        return RF_OK;
    default: return add_fixed(body, array, first, row_count);
    }
}

static void describe_list(rf_fb_builder *builder, int64_t table, int field, rf_buffer list,
                          int item_size) {
    rf_fb_add_items(builder, rf_fb_link(builder, table, field), list.data, list.size / item_size,
                    item_size);
}

void rf_ipc_body_describe(const rf_ipc_body *body, int64_t row_count, rf_fb_builder *builder,
                          int64_t link) {
    const int64_t table = rf_fb_add_table(builder, link, RF_RECORDS_END);
    rf_fb_set(builder, table, RF_RECORDS_LENGTH, row_count);
    describe_list(builder, table, RF_RECORDS_NODES, body->nodes, 16);
    describe_list(builder, table, RF_RECORDS_BUFFERS, body->places, 16);
    if (body->view_counts.size)
        describe_list(builder, table, RF_RECORDS_VIEW_BUFFER_COUNTS, body->view_counts, 8);
}

rf_status rf_ipc_body_write(const rf_ipc_body *body, rf_output *output) {
    const rf_string *buffers = body->buffers.data;
    const int64_t zero = 0;
    for (int64_t i = 0; i < body->buffers.size / (int64_t)sizeof *buffers; i++) {
        RF_TRY(rf_output_write(body->cx, output, buffers[i].bytes, buffers[i].size));
        RF_TRY(rf_output_write(body->cx, output, &zero, padding_after(buffers[i].size)));
    }
    return RF_OK;
}
