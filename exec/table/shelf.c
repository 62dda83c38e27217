#include "exec/table/shelf.h"

#include <math.h>
#include <string.h>

#include "kernels/column/builder.h"
#include "kernels/column/views.h"
#include "kernels/encoding/profile.h"

enum {
    HUGE_PAGE = 2 << 20,
    LARGEST_BLOCK = 32 << 20,
    LARGEST_BLIND_BLOCK = 4 << 20, /* when nothing says that more will come */
    SMALL_BUFFER = 1 << 10
};

/* Room for `size` bytes that serve `row_count` rows, followed by padding or by free space. */
static char *make_room(rf_context *cx, rf_shelf *shelf, int64_t size, int64_t row_count) {
    if (size < SMALL_BUFFER)
        return rf_arena_values(cx, shelf->arena, size, 1);
    size = (size + 63) / 64 * 64;
    if (!shelf->next || size > shelf->end - shelf->next) {
        const int64_t stored = shelf->stored_bytes;
        const int64_t trusted = rf_min64(rf_max64(2 * stored, HUGE_PAGE), LARGEST_BLOCK);
        const double share = (double)shelf->rows_ahead / (double)row_count;
        const int64_t expected = (int64_t)fmin((double)size * share + 64, (double)trusted);
        int64_t block = rf_max64(rf_min64(stored, LARGEST_BLIND_BLOCK), expected);
        block = rf_max64(block >= HUGE_PAGE ? block / HUGE_PAGE * HUGE_PAGE : block, size);
        char *start = rf_arena_values(cx, shelf->arena, block, 1);
        if (!start)
            return NULL;
        shelf->next = start;
        shelf->end = start + block;
    }
    shelf->stored_bytes += size;
    shelf->next += size;
    return shelf->next - size;
}

/* Bitmaps lie beside the shelf, so that they do not come between the values. */
static rf_status start_array(rf_context *cx, const rf_shelf *shelf, const rf_vector *values,
                             rf_array *out) {
    const int64_t count = values->count;
    *out = (rf_array){.type = shelf->type, .layout = RF_LAYOUT_FIXED, .row_count = count};
    if (!values->validity || rf_bits_find(values->validity, 0, count, false) == count)
        return RF_OK;
    uint64_t *validity;
    RF_ALLOC(cx, shelf->arena, validity, rf_word_count(count));
    rf_bits_copy(validity, 0, values->validity, 0, count);
    out->validity = (const uint8_t *)validity;
    return RF_OK;
}

rf_bounds rf_shelf_narrowing(const rf_shelf *shelf, rf_bounds bounds) {
    const int width = rf_lane_width(rf_lane_holding(bounds.min, bounds.max));
    return shelf->never_widens && width > rf_lane_width(shelf->type->lane) ? (rf_bounds){0}
                                                                           : bounds;
}

rf_status rf_shelf_put_integers(rf_context *cx, rf_shelf *shelf, const rf_vector *values,
                                rf_bounds narrow, rf_array *out) {
    RF_TRY(start_array(cx, shelf, values, out));
    out->lane = narrow.known ? rf_lane_holding(narrow.min, narrow.max) : shelf->type->lane;
    out->bounds = narrow;
    const int64_t count = values->count, width = rf_lane_width(out->lane);
    void *data = make_room(cx, shelf, count * width, count);
    RF_NEED(out->data = data);
    cx->simd->math->convert(values->data, values->lane, out->lane, count, data);
    if (out->validity && narrow.known) {
        rf_i128 least;
        rf_lane_store(&least, out->lane, 0, narrow.min);
        cx->simd->move->blend(values->validity, data, 1, &least, 0, (int)width, count, data);
    }
    return RF_OK;
}

static rf_status put_fixed(rf_context *cx, rf_shelf *shelf, const rf_vector *values,
                           rf_array *out) {
    const int64_t count = values->count, width = rf_lane_width(values->lane);
    RF_TRY(start_array(cx, shelf, values, out));
    out->lane = values->lane;
    const int64_t size = width ? count * width : rf_word_count(count) * 8;
    char *data = make_room(cx, shelf, size, count);
    RF_NEED(data);
    out->data = memcpy(data, values->data, (size_t)size);
    return RF_OK;
}

/* Strings that are neighbours in memory, as those of a flat array are, move in one copy. */
static rf_status put_strings(rf_context *cx, rf_shelf *shelf, const rf_vector *values, int64_t size,
                             rf_array *out) {
    const int64_t count = values->count;
    const rf_string *strings = values->data;
    RF_TRY(start_array(cx, shelf, values, out));
    out->layout = RF_LAYOUT_BYTES;
    out->lane = shelf->type->form == RF_FORM_LARGE ? RF_LANE_I64 : RF_LANE_I32;
    const int64_t offsets_size = (count + 1) * rf_lane_width(out->lane);
    char *offsets = make_room(cx, shelf, offsets_size + size, count);
    RF_NEED(out->data = offsets);
    char *bytes = offsets + offsets_size;
    out->bytes = bytes;
    const rf_lane lane = out->lane;
    const char *from = "", *from_end = from; /* what is yet to be copied */
    int64_t end = 0;
    for (int64_t i = 0; i < count; i++) {
        rf_lane_store(offsets, lane, i, end);
        if (!rf_vector_is_valid(values, i))
            continue;
        if (strings[i].bytes != from_end) {
            memcpy(bytes + end - (from_end - from), from, (size_t)(from_end - from));
            from = strings[i].bytes;
        }
        from_end = strings[i].bytes + strings[i].size;
        end += strings[i].size;
    }
    memcpy(bytes + end - (from_end - from), from, (size_t)(from_end - from));
    rf_lane_store(offsets, lane, count, end);
    return RF_OK;
}

rf_status rf_shelf_put(rf_context *cx, rf_shelf *shelf, const rf_vector *values, rf_bounds narrow,
                       rf_array *out) {
    const rf_type *type = shelf->type;
    const rf_value_class kind = rf_value_class_of(type);
    if (values->count > 0 && kind == RF_CLASS_STRING && type->form <= RF_FORM_LARGE) {
        const int64_t size = rf_string_bytes(values, NULL);
        if (size <= INT32_MAX)
            return put_strings(cx, shelf, values, size, out);
    }
    if (values->count > 0 && kind < RF_CLASS_STRING && type->id != RF_TYPE_NULL)
        return kind == RF_CLASS_INTEGER ? rf_shelf_put_integers(cx, shelf, values, narrow, out)
                                        : put_fixed(cx, shelf, values, out);
    rf_column column = rf_column_flat(*values);
    column.values.type = type;
    return rf_array_from_column(cx, shelf->arena, &column, NULL, out);
}
