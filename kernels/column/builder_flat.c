/* Growing a flat array: its buffers, its nulls and its values of fixed width.
 *
 * `count` is the truth; a buffer's `size` is brought up to date only when it has to move. */
#include "kernels/column/builder_flat.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/column/views.h"

static bool has_offsets(const rf_flat *flat) {
    return flat->layout == RF_LAYOUT_BYTES ||
           (flat->layout == RF_LAYOUT_LIST && flat->type->form != RF_FORM_FIXED);
}

/* Saturates at a size that no allocator gives. */
static int64_t size_in(rf_lane lane, int64_t count) {
    count = rf_min64(count, INT64_C(1) << 57);
    return lane == RF_LANE_BIT ? rf_word_count(count) * 8 : count * rf_lane_width(lane);
}

static rf_status make_room(rf_context *cx, rf_flat *flat, rf_buffer *buffer, rf_lane lane,
                           int64_t used, int64_t extra) {
    const int64_t needed = size_in(lane, used + rf_min64(extra, INT64_MAX / 2));
    if (buffer->data && needed <= buffer->capacity)
        return RF_OK;
    const int64_t wanted = rf_max64(needed, size_in(lane, flat->expected_count) + 16);
    buffer->size = buffer->data ? size_in(lane, used) : 0;
    return rf_buffer_grow(cx, flat->arena, buffer, wanted - buffer->size);
}

rf_status rf_flat_reserve(rf_context *cx, rf_flat *flat, int64_t extra, void **out) {
    const int64_t used = flat->count + has_offsets(flat);
    RF_TRY(make_room(cx, flat, &flat->data, flat->lane, used, extra));
    *out = (char *)flat->data.data + used * rf_lane_width(flat->lane);
    return RF_OK;
}

rf_status rf_flat_start(rf_context *cx, rf_arena *arena, const rf_type *type, rf_bounds narrow,
                        rf_flat *out) {
    *out = (rf_flat){.arena = arena, .type = type};
    out->layout = rf_flat_layout(type, &out->lane);
    void *next;
    if (narrow.known && out->layout == RF_LAYOUT_FIXED && rf_lane_is_integer(type->lane)) {
        out->lane = rf_lane_holding(narrow.min, narrow.max);
        out->bounds = narrow;
    } else if (has_offsets(out)) {
        RF_TRY(rf_flat_reserve(cx, out, 0, &next));
        rf_lane_store(out->data.data, out->lane, 0, 0);
    }
    if (type->lane != RF_LANE_BOX)
        return RF_OK;
    RF_TRY(rf_arena_child(cx, arena, &out->parts));
    RF_NEW(cx, arena, out->children, type->child_count);
    for (int i = 0; i < type->child_count; i++)
        RF_TRY(rf_flat_start(cx, arena, type->children[i].type, (rf_bounds){0}, &out->children[i]));
    return RF_OK;
}

rf_status rf_flat_widen(rf_context *cx, rf_flat *flat, int64_t max) {
    const rf_lane lane = rf_lane_holding(0, max);
    if (lane <= flat->lane)
        return RF_OK;
    const int64_t used = flat->count + has_offsets(flat);
    rf_buffer wider = {0};
    if (used) {
        RF_TRY(make_room(cx, flat, &wider, lane, used, 0));
        cx->simd->math->convert(flat->data.data, flat->lane, lane, used, wider.data);
    }
    rf_buffer_discard(flat->arena, &flat->data);
    flat->data = wider;
    flat->lane = lane;
    return RF_OK;
}

/* Bits */

static rf_status write_bits(rf_context *cx, rf_arena *scratch, rf_flat *flat, rf_buffer *buffer,
                            const uint64_t *bits, const rf_column *column) {
    RF_TRY(make_room(cx, flat, buffer, RF_LANE_BIT, flat->count, column->row_count));
    if (column->ends) {
        uint64_t *spread;
        RF_ALLOC(cx, scratch, spread, rf_word_count(column->row_count));
        cx->simd->runs->expand(bits, 0, column->ends, column->values.count, spread);
        bits = spread;
    }
    rf_bits_copy(buffer->data, flat->count, bits, 0, column->row_count);
    return RF_OK;
}

static rf_status write_validity(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                                const rf_column *column) {
    const rf_vector *values = &column->values;
    const bool has_nulls =
        values->validity && rf_bits_find(values->validity, 0, values->count, false) < values->count;
    if (!has_nulls && !flat->validity.data)
        return RF_OK;
    const int64_t first = flat->validity.data ? flat->count : 0;
    const int64_t end = flat->count + (has_nulls ? 0 : column->row_count);
    RF_TRY(make_room(cx, flat, &flat->validity, RF_LANE_BIT, flat->count, column->row_count));
    uint64_t *words = flat->validity.data;
    memset(words + rf_word_count(first), 0,
           (size_t)(rf_word_count(end) - rf_word_count(first)) * sizeof *words);
    rf_bits_fill(words, first, end, true);
    return has_nulls ? write_bits(cx, scratch, flat, &flat->validity, values->validity, column)
                     : RF_OK;
}

/* Values of a fixed width */

static void write_lane(rf_context *cx, const rf_flat *flat, const rf_vector *values, void *out) {
    if (values->lane == flat->lane)
        memcpy(out, values->data, (size_t)size_in(flat->lane, values->count));
    else
        cx->simd->math->convert(values->data, values->lane, flat->lane, values->count, out);
    if (!flat->bounds.known || !values->validity)
        return;
    for (int64_t word = 0; word < rf_word_count(values->count); word++)
        for (uint64_t nulls = ~values->validity[word] & rf_low_bits(values->count - word * 64);
             nulls; nulls &= nulls - 1)
            rf_lane_store(out, flat->lane, word * 64 + __builtin_ctzll(nulls), flat->bounds.min);
}

static rf_status write_fixed(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                             const rf_column *column) {
    const rf_vector *values = &column->values;
    if (flat->lane == RF_LANE_BIT)
        return write_bits(cx, scratch, flat, &flat->data, values->data, column);
    void *out;
    RF_TRY(rf_flat_reserve(cx, flat, column->row_count, &out));
    if (!column->ends || values->count == column->row_count) {
        write_lane(cx, flat, values, out);
        return RF_OK;
    }
    const int width = rf_lane_width(flat->lane);
    const void *data = values->data;
    if (values->lane != flat->lane || (flat->bounds.known && values->validity)) {
        void *converted = rf_arena_values(cx, scratch, values->count, (size_t)width);
        RF_NEED(converted);
        write_lane(cx, flat, values, converted);
        data = converted;
    }
    cx->simd->runs->expand(data, width, column->ends, values->count, out);
    return RF_OK;
}

/* Runs of boxes are spread a batch of rows at a time. Asking first for a bit per row makes a
 * hopeless request fail at once. */
static rf_status spread_boxes(rf_context *cx, rf_arena *pieces, rf_flat *flat,
                              const rf_column *column) {
    RF_NEED(rf_arena_bytes(cx, pieces, column->row_count / 8));
    for (int64_t row = 0; row < column->row_count; row += RF_BATCH_ENTRIES) {
        rf_column piece;
        rf_arena_reset(pieces);
        RF_TRY(rf_column_slice(cx, pieces, column, row,
                               rf_min64(RF_BATCH_ENTRIES, column->row_count - row), &piece));
        RF_TRY(rf_vector_expand(cx, pieces, &piece.values, piece.ends, &piece.values));
        piece.ends = NULL;
        RF_TRY(rf_flat_append(cx, pieces, flat, &piece));
    }
    return RF_OK;
}

static rf_status append_box_runs(rf_context *cx, rf_flat *flat, const rf_column *column) {
    rf_arena pieces = rf_arena_make(flat->arena->memory);
    const rf_status status = spread_boxes(cx, &pieces, flat, column);
    rf_arena_destroy(&pieces);
    return status;
}

rf_status rf_flat_append(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                         const rf_column *column) {
    if (column->row_count == 0)
        return RF_OK;
    if (column->row_count > INT64_MAX - flat->count)
        return RF_FAIL(cx, RF_ERROR_OVERFLOW, "an array cannot have more than %" PRId64 " rows",
                       INT64_MAX);
    if (flat->layout != RF_LAYOUT_NULL) {
        rf_column plain;
        RF_TRY(rf_column_resolve(cx, scratch, column, &plain));
        if (flat->type->lane == RF_LANE_BOX && plain.ends)
            return append_box_runs(cx, flat, &plain);
        if (flat->layout == RF_LAYOUT_FIXED)
            RF_TRY(write_fixed(cx, scratch, flat, &plain));
        else if (flat->type->lane == RF_LANE_STRING)
            RF_TRY(rf_flat_write_strings(cx, flat, &plain.values, plain.ends));
        else
            RF_TRY(rf_flat_write_boxes(cx, scratch, flat, &plain.values));
        RF_TRY(write_validity(cx, scratch, flat, &plain));
    }
    flat->count += column->row_count;
    return RF_OK;
}

rf_status rf_flat_append_where(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                               const rf_vector *values, const uint64_t *mask, int64_t kept) {
    rf_column column = rf_column_flat(*values);
    if (kept == values->count)
        return rf_flat_append(cx, scratch, flat, &column);
    if (flat->layout == RF_LAYOUT_FIXED && values->lane == flat->lane &&
        flat->lane != RF_LANE_BIT && !values->validity && !flat->validity.data) {
        void *out;
        RF_TRY(rf_flat_reserve(cx, flat, kept, &out));
        flat->count += cx->simd->move->compress(values->data, rf_lane_width(flat->lane), mask,
                                                values->count, out);
        return RF_OK;
    }
    column.row_count = kept;
    RF_TRY(rf_vector_compress(cx, scratch, values, mask, kept, &column.values));
    return rf_flat_append(cx, scratch, flat, &column);
}

RF_INLINE void shift_offsets(const void *offsets, rf_lane from, int64_t first, int64_t count,
                             int64_t shift, rf_lane to, void *restrict out) {
    for (int64_t i = 0; i < count; i++)
        rf_lane_store(out, to, i, rf_lane_load(offsets, from, first + i) + shift);
}

rf_status rf_flat_append_bytes(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                               const rf_array *array, int64_t first_row, int64_t row_count) {
    const int64_t first = array->offset + first_row;
    const int64_t start = rf_lane_load(array->data, array->lane, first);
    const int64_t size = rf_lane_load(array->data, array->lane, first + row_count) - start;
    const int64_t shift = flat->bytes.size - start;
    rf_column nulls = {.row_count = row_count, .values.count = row_count};
    void *offsets;
    RF_TRY(rf_buffer_append(cx, flat->arena, &flat->bytes, array->bytes + start, size));
    RF_TRY(rf_flat_widen(cx, flat, flat->bytes.size));
    RF_TRY(rf_flat_reserve(cx, flat, row_count, &offsets));
    if (array->lane == RF_LANE_I32 && flat->lane == RF_LANE_I32)
        shift_offsets(array->data, RF_LANE_I32, first + 1, row_count, shift, RF_LANE_I32, offsets);
    else
        shift_offsets(array->data, array->lane, first + 1, row_count, shift, flat->lane, offsets);
    if (array->validity) {
        uint64_t *words;
        RF_ALLOC(cx, scratch, words, rf_word_count(row_count));
        rf_bits_copy(words, 0, array->validity, first, row_count);
        nulls.values.validity = words;
    }
    RF_TRY(write_validity(cx, scratch, flat, &nulls));
    flat->count += row_count;
    return RF_OK;
}

/* The finished array */

/* Small buffers share a block that cannot be freed, so moving them would gain nothing. */
static rf_status trim(rf_context *cx, rf_arena *arena, rf_buffer *buffer, int64_t size) {
    if (buffer->capacity - size <= size / 4 + (4 << 10))
        return RF_OK;
    rf_buffer exact = {0};
    RF_TRY(rf_buffer_append(cx, arena, &exact, buffer->data, size));
    rf_buffer_discard(arena, buffer);
    *buffer = exact;
    return RF_OK;
}

rf_status rf_flat_trim(rf_context *cx, rf_flat *flat) {
    RF_TRY(
        trim(cx, flat->arena, &flat->data, size_in(flat->lane, flat->count + has_offsets(flat))));
    RF_TRY(trim(cx, flat->arena, &flat->validity, size_in(RF_LANE_BIT, flat->count)));
    RF_TRY(trim(cx, flat->arena, &flat->bytes, flat->bytes.size));
    if (!flat->parts)
        return RF_OK;
    rf_arena_destroy(flat->parts);
    for (int i = 0; i < flat->type->child_count; i++)
        RF_TRY(rf_flat_trim(cx, &flat->children[i]));
    return RF_OK;
}

static rf_status view_buffers(rf_context *cx, rf_arena *arena, const rf_flat *flat, rf_array *out) {
    const int64_t *starts = flat->view_starts.data;
    const int64_t count = flat->view_starts.size / (int64_t)sizeof *starts;
    const char **buffers;
    int64_t *sizes;
    RF_NEW(cx, arena, buffers, count);
    RF_NEW(cx, arena, sizes, count);
    for (int64_t i = 0; i < count; i++) {
        buffers[i] = out->bytes + starts[i];
        sizes[i] = (i + 1 < count ? starts[i + 1] : flat->bytes.size) - starts[i];
    }
    out->view_buffers = buffers;
    out->view_buffer_sizes = sizes;
    out->view_buffer_count = count;
    return RF_OK;
}

rf_status rf_flat_view(rf_context *cx, rf_arena *arena, rf_flat *flat, rf_array *out) {
    *out = (rf_array){.type = flat->type,
                      .layout = flat->layout,
                      .lane = flat->lane,
                      .row_count = flat->count,
                      .validity = flat->validity.data,
                      .data = flat->data.data,
                      .bytes = flat->bytes.data ? flat->bytes.data : (const char *)rf_no_data,
                      .bounds = flat->bounds};
    if (!out->data && rf_layout_has_data(flat->layout, flat->type))
        out->data = rf_no_data;
    if (flat->layout == RF_LAYOUT_VIEWS)
        return view_buffers(cx, arena, flat, out);
    if (!flat->children)
        return RF_OK;
    rf_array *children;
    RF_NEW(cx, arena, children, flat->type->child_count);
    out->children = children;
    for (int i = 0; i < flat->type->child_count; i++)
        RF_TRY(rf_flat_view(cx, arena, &flat->children[i], &children[i]));
    return RF_OK;
}
