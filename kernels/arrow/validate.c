#include "kernels/arrow/validate.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/base/utf8.h"
#include "kernels/column/views.h"

#define REFUSE(cx, ...) RF_FAIL(cx, RF_ERROR_INVALID, __VA_ARGS__)

static const char *data_at(const rf_array *array, int64_t row) {
    return (const char *)array->data + (array->offset + row) * rf_lane_width(array->lane);
}

static int64_t load(const rf_array *array, int64_t row) {
    return rf_lane_load(array->data, array->lane, array->offset + row);
}

/* The first i below `pair_count` where value i + 1 is less than value i or, if `strictly`, not
 * greater. Else `pair_count`. */
static int64_t find_fall(const rf_context *cx, const rf_array *array, int64_t pair_count,
                         bool strictly) {
    enum { BLOCK = 8192 };
    uint64_t less[BLOCK / 64 + RF_PADDING / 8];
    for (int64_t first = 0; first < pair_count; first += BLOCK) {
        const int64_t count = rf_min64(BLOCK, pair_count - first);
        cx->simd->compare->pairs(data_at(array, first + !strictly), 1,
                                 data_at(array, first + strictly), 1, array->lane, false, count,
                                 less);
        const int64_t found = rf_bits_find(less, 0, count, !strictly);
        if (found < count)
            return first + found;
    }
    return pair_count;
}

rf_status rf_validate_ends(rf_context *cx, const rf_array *ends) {
    if (load(ends, 0) < 1)
        return REFUSE(cx, "run ends must be positive, but the first is %" PRId64, load(ends, 0));
    const int64_t run = find_fall(cx, ends, ends->row_count - 1, true) + 1;
    if (run < ends->row_count)
        return REFUSE(cx,
                      "run ends must be strictly increasing, but run %" PRId64 " ends at %" PRId64
                      " and the one before at %" PRId64,
                      run, load(ends, run), load(ends, run - 1));
    return RF_OK;
}

rf_status rf_validate_offsets(rf_context *cx, const rf_array *array, int64_t limit) {
    if (load(array, 0) < 0)
        return REFUSE(cx, "the first offset is negative: %" PRId64, load(array, 0));
    const int64_t row = find_fall(cx, array, array->row_count, false);
    if (row < array->row_count)
        return REFUSE(
            cx, "offsets must not fall, but row %" PRId64 " goes from %" PRId64 " to %" PRId64, row,
            load(array, row), load(array, row + 1));
    if (load(array, row) > limit)
        return REFUSE(cx, "the last offset is %" PRId64 ", but the data ends at %" PRId64,
                      load(array, row), limit);
    return RF_OK;
}

rf_status rf_validate_views(rf_context *cx, const rf_array *array) {
    const rf_view *views = (const rf_view *)array->data + array->offset;
    for (int64_t row = 0; row < array->row_count; row++) {
        const rf_view view = views[row];
        if ((uint32_t)view.size <= RF_VIEW_INLINE || !rf_array_is_valid(array, row))
            continue;
        if (view.size < 0 || view.buffer < 0 || view.buffer >= array->view_buffer_count ||
            view.offset < 0 || !array->view_buffers[view.buffer] ||
            (int64_t)view.offset + view.size > array->view_buffer_sizes[view.buffer])
            return REFUSE(cx,
                          "the view of row %" PRId64 ", %d bytes at %d in buffer %d, lies outside "
                          "the %" PRId64 " data buffers",
                          row, view.size, view.offset, view.buffer, array->view_buffer_count);
        if (memcmp(view.prefix, array->view_buffers[view.buffer] + view.offset, RF_VIEW_PREFIX) !=
            0)
            return REFUSE(cx, "the view of row %" PRId64 " has a prefix that its data lacks", row);
    }
    return RF_OK;
}

/* The start of the first block that has a byte outside ASCII, or `end`. */
static int64_t skip_ascii(const char *bytes, int64_t first, int64_t end) {
    enum { BLOCK = 1024 };
    for (; first < end; first += BLOCK) {
        unsigned char any = 0;
        for (int64_t i = first; i < rf_min64(first + BLOCK, end); i++)
            any |= (unsigned char)bytes[i];
        if (any & 0x80)
            return first;
    }
    return end;
}

/* All strings are valid if their bytes are as a whole, and no offset lies inside a character. */
static bool is_text_throughout(const rf_array *array) {
    const int64_t first = load(array, 0), end = load(array, array->row_count);
    const int64_t rest = skip_ascii(array->bytes, first, end);
    if (rest == end)
        return true;
    if (rf_utf8_valid_size(array->bytes + rest, end - rest) < end - rest)
        return false;
    for (int64_t row = 1; row < array->row_count && load(array, row) < end; row++)
        if (((unsigned char)array->bytes[load(array, row)] & 0xC0) == 0x80)
            return false;
    return true;
}

static bool is_short_ascii(const rf_view *view) {
    uint32_t words[RF_VIEW_INLINE / 4];
    memcpy(words, view->bytes, sizeof words);
    return view->size <= RF_VIEW_INLINE && !((words[0] | words[1] | words[2]) & 0x80808080U);
}

rf_status rf_validate_text(rf_context *cx, const rf_array *array) {
    const bool has_views = array->layout == RF_LAYOUT_VIEWS;
    if (!has_views && is_text_throughout(array))
        return RF_OK;
    for (int64_t row = 0; row < array->row_count; row++) {
        if ((has_views && is_short_ascii((const rf_view *)array->data + array->offset + row)) ||
            !rf_array_is_valid(array, row))
            continue;
        const rf_string text = rf_array_string(array, row);
        const int64_t valid = rf_utf8_valid_size(text.bytes, text.size);
        if (valid < text.size)
            return REFUSE(cx, "row %" PRId64 " is not UTF-8: its byte %" PRId64 " is 0x%02X", row,
                          valid, (unsigned char)text.bytes[valid]);
    }
    return RF_OK;
}

/* Whether every value, null or not, is known to lie in [low, high]. */
static bool all_between(const rf_context *cx, const rf_array *array, rf_i128 low, rf_i128 high) {
    if (array->lane == RF_LANE_I128) {
        const rf_i128 *values = (const rf_i128 *)array->data + array->offset;
        bool outside = false;
        for (int64_t row = 0; row < array->row_count; row++)
            outside |= (rf_u128)values[row] - (rf_u128)low > (rf_u128)high - (rf_u128)low;
        return !outside;
    }
    int64_t min = INT64_MAX, max = INT64_MIN;
    cx->simd->reduce->min_max(data_at(array, 0), rf_signed_lane(array->lane), NULL, 0,
                              array->row_count, &min, &max);
    return min >= low && max <= high;
}

/* The first row from `row` on, null or not, whose value is outside [low, high]. */
static int64_t find_outside(const rf_array *array, int64_t row, rf_i128 low, rf_i128 high,
                            rf_i128 *value) {
    for (; row < array->row_count; row++) {
        *value = rf_lane_load_wide(array->data, array->lane, array->offset + row);
        if (*value < low || *value > high)
            break;
    }
    return row;
}

rf_status rf_validate_decimals(rf_context *cx, const rf_array *array) {
    rf_i128 low, high, value;
    rf_type_range(array->type, &low, &high);
    if (all_between(cx, array, low, high))
        return RF_OK;
    for (int64_t row = 0; (row = find_outside(array, row, low, high, &value)) < array->row_count;
         row++)
        if (rf_array_is_valid(array, row))
            return REFUSE(cx, "row %" PRId64 " is %s, which has too many digits for %s", row,
                          rf_decimal_text(value, array->type->scale).text,
                          rf_type_name(array->type).text);
    return RF_OK;
}

/* The copy starts at the byte of the bitmap that the array starts in, so both keep one offset. */
static rf_status copy_codes(rf_context *cx, rf_arena *arena, rf_array *array, char **out) {
    const int64_t width = rf_lane_width(array->lane), lead = array->offset % 8;
    RF_ALLOC(cx, arena, *out, (lead + array->row_count) * width);
    memcpy(*out, data_at(array, -lead), (size_t)((lead + array->row_count) * width));
    array->data = *out;
    array->validity += array->offset / 8;
    array->offset = lead;
    return RF_OK;
}

rf_status rf_validate_codes(rf_context *cx, rf_arena *arena, rf_array *array) {
    const int64_t count = array->children->row_count;
    if (all_between(cx, array, 0, count - 1))
        return RF_OK;
    char *copy = NULL;
    rf_i128 code;
    for (int64_t row = 0; (row = find_outside(array, row, 0, count - 1, &code)) < array->row_count;
         row++) {
        if (rf_array_is_valid(array, row))
            return REFUSE(
                cx, "row %" PRId64 " has the code %s, but the dictionary has %" PRId64 " values",
                row, rf_decimal_text(code, 0).text, count);
        if (!copy)
            RF_TRY(copy_codes(cx, arena, array, &copy));
        rf_lane_store(copy, array->lane, array->offset + row, 0);
    }
    return RF_OK;
}
