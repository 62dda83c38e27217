/* Reading Arrow's own forms in place: bitmaps at any address, and its three layouts of strings. */
#ifndef RF_KERNELS_COLUMN_VIEWS_H
#define RF_KERNELS_COLUMN_VIEWS_H

#include "kernels/column/array.h"

enum { RF_VIEW_INLINE = 12, RF_VIEW_PREFIX = 4 };

/* A string of up to RF_VIEW_INLINE bytes lies in `bytes`; a longer one has only its prefix there.
 */
typedef struct rf_view {
    int32_t size;
    union {
        char bytes[RF_VIEW_INLINE];
        struct {
            char prefix[RF_VIEW_PREFIX];
            int32_t buffer, offset;
        };
    };
} rf_view;

/* Zeros that stand for a buffer without elements, so that no pointer is NULL. */
extern const int64_t rf_no_data[2];

/* Arrow's flat layout of a type, and the lane of that layout's `data`. */
rf_layout rf_flat_layout(const rf_type *type, rf_lane *lane);

RF_INLINE bool rf_layout_has_data(rf_layout layout, const rf_type *type) {
    if (layout == RF_LAYOUT_LIST)
        return type->form != RF_FORM_FIXED;
    return layout != RF_LAYOUT_NULL && layout != RF_LAYOUT_FIXED_SIZE &&
           layout != RF_LAYOUT_STRUCT && layout != RF_LAYOUT_UNSUPPORTED;
}

/* As Arrow counts them: a dictionary is not a child, and run ends are. */
RF_INLINE int rf_arrow_child_count(const rf_array *array) {
    return array->layout == RF_LAYOUT_DICTIONARY
               ? 0
               : rf_array_child_count(array) + (array->layout == RF_LAYOUT_RUNS);
}

/* The signed integer lane of the same width. */
RF_INLINE rf_lane rf_signed_lane(rf_lane lane) {
    return lane >= RF_LANE_U8 ? (rf_lane)(lane - RF_LANE_U8) : lane;
}

/* The greatest value of the signed lane of the same width, up to I64. */
RF_INLINE int64_t rf_signed_max(rf_lane lane) {
    return (int64_t)rf_low_bits(8 * rf_lane_width(lane) - 1);
}

RF_INLINE bool rf_arrow_bit(const void *bits, int64_t i) {
    return ((const uint8_t *)bits)[i >> 3] >> (i & 7) & 1;
}

/* By the array's own bitmap: nulls in runs and dictionaries are not seen. */
RF_INLINE bool rf_array_is_valid(const rf_array *array, int64_t row) {
    return !array->validity || rf_arrow_bit(array->validity, array->offset + row);
}

/* A row of a flat string or binary array. Under a null it is some readable string. */
RF_INLINE rf_string rf_array_string(const rf_array *array, int64_t row) {
    const int64_t at = array->offset + row;
    if (array->layout == RF_LAYOUT_BYTES) {
        const rf_lane lane = array->lane == RF_LANE_I32 ? RF_LANE_I32 : RF_LANE_I64;
        const int64_t first = rf_lane_load(array->data, lane, at);
        return (rf_string){array->bytes + first, rf_lane_load(array->data, lane, at + 1) - first};
    }
    if (array->layout == RF_LAYOUT_FIXED_SIZE)
        return (rf_string){array->bytes + at * array->type->fixed_size, array->type->fixed_size};
    const rf_view *view = (const rf_view *)array->data + at;
    if (!rf_array_is_valid(array, row))
        return (rf_string){"", 0};
    if (view->size <= RF_VIEW_INLINE)
        return (rf_string){view->bytes, view->size};
    return (rf_string){array->view_buffers[view->buffer] + view->offset, view->size};
}

/* The rows of entry `i`; `ends` is NULL without runs. */
RF_INLINE int64_t rf_entry_rows(const int64_t *ends, int64_t i) {
    return ends ? ends[i] - (i ? ends[i - 1] : 0) : 1;
}

/* The bytes of the strings that are not null, spread by `ends` unless that is NULL. Saturates. */
int64_t rf_string_bytes(const rf_vector *values, const int64_t *ends);

/* The size of the values of `column` as a flat Arrow array. Saturates. */
RF_MUST_CHECK rf_status rf_column_decoded_bytes(rf_context *cx, rf_arena *scratch,
                                                const rf_column *column, int64_t *out);

#endif
