/* Writing strings into a flat array, in each of Arrow's three layouts. The bytes are counted first,
 * so offsets are widened before any is written, and a request that cannot fit fails at once. */
#include <inttypes.h>
#include <string.h>

#include "kernels/column/builder_flat.h"
#include "kernels/column/views.h"

RF_INLINE rf_string string_or_empty(const rf_vector *values, int64_t i) {
    const rf_string string = ((const rf_string *)values->data)[i];
    return (rf_string){string.bytes, rf_vector_is_valid(values, i) ? string.size : 0};
}

/* Most strings are short, and two overlapping moves beat a call. */
RF_INLINE void copy_bytes(char *to, const char *from, int64_t size) {
    if (size > 16) {
        memcpy(to, from, (size_t)size);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

/* Doubles what is there already, so the cost follows the bytes and not the copies. */
RF_INLINE void repeat_bytes(char *to, rf_string string, int64_t copies) {
    const int64_t total = string.size * copies;
    copy_bytes(to, string.bytes, string.size);
    for (int64_t done = string.size; done < total; done *= 2)
        copy_bytes(to + done, to, rf_min64(done, total - done));
}

RF_INLINE void write_offset_strings(rf_flat *flat, const rf_vector *values, const int64_t *ends,
                                    rf_lane lane, void *offsets) {
    char *bytes = flat->bytes.data;
    int64_t size = flat->bytes.size, row = 0;
    for (int64_t i = 0; i < values->count; i++) {
        const rf_string string = string_or_empty(values, i);
        const int64_t copies = rf_entry_rows(ends, i);
        repeat_bytes(bytes + size, string, copies);
        for (int64_t copy = 0; copy < copies; copy++)
            rf_lane_store(offsets, lane, row++, size += string.size);
    }
    flat->bytes.size = size;
}

static rf_status write_offsets(rf_context *cx, rf_flat *flat, const rf_vector *values,
                               const int64_t *ends, int64_t row_count) {
    const int64_t size = rf_string_bytes(values, ends);
    void *offsets;
    RF_TRY(rf_buffer_reserve(cx, flat->arena, &flat->bytes, size));
    RF_TRY(rf_flat_widen(cx, flat, flat->bytes.size + size));
    RF_TRY(rf_flat_reserve(cx, flat, row_count, &offsets));
    if (flat->lane == RF_LANE_I64)
        write_offset_strings(flat, values, ends, RF_LANE_I64, offsets);
    else if (ends)
        write_offset_strings(flat, values, ends, RF_LANE_I32, offsets);
    else
        write_offset_strings(flat, values, NULL, RF_LANE_I32, offsets);
    return RF_OK;
}

static rf_status write_fixed_size(rf_context *cx, rf_flat *flat, const rf_vector *values,
                                  const int64_t *ends, int64_t row_count) {
    const int64_t width = flat->type->fixed_size;
    int64_t size;
    if (__builtin_mul_overflow(row_count, width, &size))
        size = INT64_MAX;
    RF_TRY(rf_buffer_reserve(cx, flat->arena, &flat->bytes, size));
    for (int64_t i = 0; i < values->count; i++) {
        const int64_t copies = rf_entry_rows(ends, i);
        char *to = (char *)flat->bytes.data + flat->bytes.size;
        if (rf_vector_is_valid(values, i))
            repeat_bytes(to, (rf_string){((const rf_string *)values->data)[i].bytes, width},
                         copies);
        else
            memset(to, 0, (size_t)(width * copies));
        flat->bytes.size += width * copies;
    }
    return RF_OK;
}

/* A view's offset has 31 bits, so `bytes` is shown as several buffers when it grows past that. */
static rf_status make_view(rf_context *cx, rf_flat *flat, rf_string string, rf_view *out) {
    if (string.size > INT32_MAX)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "a string of %" PRId64 " bytes is too long for a view",
                       string.size);
    *out = (rf_view){.size = (int32_t)string.size};
    copy_bytes(out->bytes, string.bytes,
               string.size > RF_VIEW_INLINE ? RF_VIEW_PREFIX : string.size);
    if (string.size <= RF_VIEW_INLINE)
        return RF_OK;
    rf_buffer *starts = &flat->view_starts;
    const int64_t at = flat->bytes.size;
    int64_t last = starts->size / (int64_t)sizeof at - 1;
    if (last < 0 || at + string.size - ((const int64_t *)starts->data)[last] > INT32_MAX) {
        RF_TRY(rf_buffer_append(cx, flat->arena, starts, &at, sizeof at));
        last++;
    }
    out->buffer = (int32_t)last;
    out->offset = (int32_t)(at - ((const int64_t *)starts->data)[last]);
    return rf_buffer_append(cx, flat->arena, &flat->bytes, string.bytes, string.size);
}

/* The rows of a run share their bytes. */
static rf_status write_views(rf_context *cx, rf_flat *flat, const rf_vector *values,
                             const int64_t *ends, int64_t row_count) {
    void *data;
    RF_TRY(rf_flat_reserve(cx, flat, row_count, &data));
    rf_view *views = data;
    for (int64_t i = 0; i < values->count; i++) {
        rf_view view;
        RF_TRY(make_view(cx, flat, string_or_empty(values, i), &view));
        for (int64_t copy = rf_entry_rows(ends, i); copy > 0; copy--)
            *views++ = view;
    }
    return RF_OK;
}

rf_status rf_flat_write_strings(rf_context *cx, rf_flat *flat, const rf_vector *values,
                                const int64_t *ends) {
    const int64_t row_count = ends ? ends[values->count - 1] : values->count;
    switch (flat->layout) {
    case RF_LAYOUT_BYTES: return write_offsets(cx, flat, values, ends, row_count);
    case RF_LAYOUT_VIEWS: return write_views(cx, flat, values, ends, row_count);
    default: return write_fixed_size(cx, flat, values, ends, row_count);
    }
}

int64_t rf_string_bytes(const rf_vector *values, const int64_t *ends) {
    rf_i128 total = 0;
    for (int64_t i = 0; i < values->count; i++)
        total += (rf_i128)string_or_empty(values, i).size * rf_entry_rows(ends, i);
    return total < INT64_MAX / 2 ? (int64_t)total : INT64_MAX / 2;
}
