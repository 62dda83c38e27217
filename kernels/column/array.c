/* What can be asked of an array without making a window: single values, sizes and views. */
#include "kernels/column/array.h"

#include "kernels/column/box.h"
#include "kernels/column/views.h"

const int64_t rf_no_data[2];

rf_layout rf_flat_layout(const rf_type *type, rf_lane *lane) {
    *lane = type->lane;
    if (type->id == RF_TYPE_NULL || type->id == RF_TYPE_UNSUPPORTED)
        return type->id == RF_TYPE_NULL ? RF_LAYOUT_NULL : RF_LAYOUT_UNSUPPORTED;
    if (type->lane != RF_LANE_STRING && type->id != RF_TYPE_LIST)
        return type->id == RF_TYPE_STRUCT ? RF_LAYOUT_STRUCT : RF_LAYOUT_FIXED;
    if (type->form == RF_FORM_VIEW)
        return RF_LAYOUT_VIEWS;
    if (type->form != RF_FORM_FIXED)
        *lane = type->form == RF_FORM_LARGE ? RF_LANE_I64 : RF_LANE_I32;
    if (type->id == RF_TYPE_LIST)
        return RF_LAYOUT_LIST;
    return type->form == RF_FORM_FIXED ? RF_LAYOUT_FIXED_SIZE : RF_LAYOUT_BYTES;
}

unsigned rf_array_encoding(const rf_array *array) {
    if (array->layout == RF_LAYOUT_RUNS)
        return rf_array_encoding(array->children) & (RF_DICTIONARY | RF_DICTIONARY_RUNS)
                   ? RF_DICTIONARY_RUNS
                   : RF_RUNS;
    return array->layout == RF_LAYOUT_DICTIONARY ? RF_DICTIONARY : RF_FLAT;
}

int64_t rf_array_entry_count(const rf_array *array) {
    if (array->layout != RF_LAYOUT_RUNS || array->row_count == 0)
        return array->row_count;
    return rf_array_find_run(array, array->row_count - 1) - rf_array_find_run(array, 0) + 1;
}

int64_t rf_array_own_nulls(const rf_context *cx, const rf_array *array) {
    if (!array->validity)
        return array->layout == RF_LAYOUT_NULL ? array->row_count : 0;
    enum { BLOCK = 8192 };
    uint64_t words[BLOCK / 64];
    int64_t null_count = array->row_count;
    for (int64_t row = 0; row < array->row_count; row += BLOCK) {
        const int64_t count = rf_min64(BLOCK, array->row_count - row);
        rf_bits_copy(words, 0, array->validity, array->offset + row, count);
        null_count -= cx->simd->reduce->count_bits(words, 0, count);
    }
    return null_count;
}

int rf_array_child_count(const rf_array *array) {
    switch (array->layout) {
    case RF_LAYOUT_STRUCT: return array->type->child_count;
    case RF_LAYOUT_LIST:
    case RF_LAYOUT_DICTIONARY:
    case RF_LAYOUT_RUNS: return 1;
    default: return 0;
    }
}

static int64_t offset_at(const rf_array *array, int64_t row) {
    return rf_lane_load(array->data, array->lane, array->offset + row);
}

static int64_t own_bytes(const rf_array *array) {
    const int64_t rows = array->row_count, width = rf_lane_width(array->lane);
    int64_t bytes = 0;
    switch (array->layout) {
    case RF_LAYOUT_FIXED:
    case RF_LAYOUT_DICTIONARY: return width ? rows * width : (rows + 7) / 8;
    case RF_LAYOUT_BYTES: return (rows + 1) * width + offset_at(array, rows) - offset_at(array, 0);
    case RF_LAYOUT_FIXED_SIZE: return rows * array->type->fixed_size;
    case RF_LAYOUT_VIEWS:
        for (int64_t i = 0; i < array->view_buffer_count; i++)
            bytes += array->view_buffer_sizes[i];
        return bytes + rows * (int64_t)sizeof(rf_view);
    case RF_LAYOUT_LIST: return array->data ? (rows + 1) * width : 0;
    case RF_LAYOUT_RUNS: return array->run_count * width;
    default: return 0;
    }
}

int64_t rf_array_bytes(const rf_array *array) {
    if (array->row_count == 0)
        return 0;
    int64_t bytes = own_bytes(array) + (array->validity ? (array->row_count + 7) / 8 : 0);
    for (int i = 0; i < rf_array_child_count(array); i++)
        bytes += rf_array_bytes(&array->children[i]);
    return bytes;
}

void rf_array_items(const rf_array *list, int64_t row, int64_t *first, int64_t *count) {
    if (list->type->form == RF_FORM_FIXED) {
        *count = list->type->fixed_size;
        *first = (list->offset + row) * *count;
    } else {
        *first = offset_at(list, row);
        *count = offset_at(list, row + 1) - *first;
    }
}

static rf_value fixed_value(const rf_array *array, int64_t at) {
    switch (array->lane) {
    case RF_LANE_BIT: return (rf_value){.integer = rf_arrow_bit(array->data, at)};
    case RF_LANE_F32: return (rf_value){.real = ((const float *)array->data)[at]};
    case RF_LANE_F64: return (rf_value){.real = ((const double *)array->data)[at]};
    default: return (rf_value){.integer = rf_lane_load_wide(array->data, array->lane, at)};
    }
}

const rf_array *rf_array_resolve(const rf_array *array, int64_t *row) {
    for (;; array = array->children) {
        if (array->layout == RF_LAYOUT_NULL || !rf_array_is_valid(array, *row))
            return NULL;
        if (array->layout == RF_LAYOUT_RUNS)
            *row = rf_array_find_run(array, *row);
        else if (array->layout == RF_LAYOUT_DICTIONARY)
            *row = rf_lane_load(array->data, array->lane, array->offset + *row);
        else
            return array;
    }
}

rf_value rf_array_get(const rf_array *array, int64_t row) {
    array = rf_array_resolve(array, &row);
    if (!array)
        return (rf_value){.is_null = true};
    if (array->layout == RF_LAYOUT_FIXED)
        return fixed_value(array, array->offset + row);
    if (array->type->lane == RF_LANE_STRING)
        return (rf_value){.string = rf_array_string(array, row)};
    return (rf_value){.box = {array, row}};
}

rf_array rf_array_field(const rf_array *array, int field) {
    rf_array child = array->children[field];
    child.offset += array->offset;
    child.row_count = array->row_count;
    return child;
}

rf_status rf_array_struct(rf_context *cx, rf_arena *arena, const rf_field *fields,
                          const rf_array *columns, int column_count, int64_t row_count,
                          rf_array *out) {
    rf_type *type;
    RF_NEW(cx, arena, type, 1);
    *type = (rf_type){
        .id = RF_TYPE_STRUCT, .lane = RF_LANE_BOX, .child_count = column_count, .children = fields};
    *out = (rf_array){
        .type = type, .layout = RF_LAYOUT_STRUCT, .row_count = row_count, .children = columns};
    return RF_OK;
}

RF_INLINE void rebase_ends(const rf_array *slice, rf_lane lane, int64_t first_run,
                           int64_t run_count, void *restrict out) {
    const void *ends = slice->data;
    const int64_t base = slice->offset;
    for (int64_t run = 0; run < run_count; run++)
        rf_lane_store(out, lane, run, rf_lane_load(ends, lane, first_run + run) - base);
    if (run_count)
        rf_lane_store(out, lane, run_count - 1, slice->row_count);
}

rf_status rf_array_slice(rf_context *cx, rf_arena *arena, const rf_array *array, int64_t first_row,
                         int64_t row_count, rf_array *out) {
    rf_array slice = *array;
    slice.row_count = row_count;
    slice.offset += first_row;
    if (array->layout == RF_LAYOUT_RUNS) {
        const int64_t first_run = row_count ? rf_array_find_run(array, first_row) : 0;
        const int64_t run_count = rf_array_entry_count(&slice);
        rf_array *values;
        void *ends = rf_arena_values(cx, arena, run_count, (size_t)rf_lane_width(array->lane));
        RF_NEED(ends);
        if (array->lane == RF_LANE_I32)
            rebase_ends(&slice, RF_LANE_I32, first_run, run_count, ends);
        else
            rebase_ends(&slice, array->lane, first_run, run_count, ends);
        RF_NEW(cx, arena, values, 1);
        RF_TRY(rf_array_slice(cx, arena, array->children, first_run, run_count, values));
        slice.offset = 0;
        slice.data = ends;
        slice.run_count = run_count;
        slice.children = values;
    } else if (array->layout == RF_LAYOUT_STRUCT && !array->validity) {
        rf_array *fields;
        RF_NEW(cx, arena, fields, array->type->child_count);
        for (int i = 0; i < array->type->child_count; i++)
            RF_TRY(rf_array_slice(cx, arena, &array->children[i], slice.offset, row_count,
                                  &fields[i]));
        slice.offset = 0;
        slice.children = fields;
    }
    *out = slice;
    return RF_OK;
}

rf_status rf_type_check_readable(rf_context *cx, const rf_type *type) {
    if (type->id == RF_TYPE_UNSUPPORTED)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "the type %s is not supported",
                       rf_type_name(type).text);
    for (int i = 0; i < type->child_count; i++)
        RF_TRY(rf_type_check_readable(cx, type->children[i].type));
    return RF_OK;
}

const char *rf_encodings_name(unsigned encodings) {
    switch (encodings) {
    case RF_FLAT: return "flat";
    case RF_DICTIONARY: return "dict";
    case RF_RUNS: return "ree";
    case RF_DICTIONARY_RUNS: return "ree-dict";
    default: return "mixed";
    }
}

rf_status rf_column_decoded_bytes(rf_context *cx, rf_arena *scratch, const rf_column *column,
                                  int64_t *out) {
    rf_lane lane;
    const rf_type *type = column->values.type;
    const rf_layout layout = rf_flat_layout(type, &lane);
    const rf_i128 rows = column->row_count;
    rf_i128 bytes = lane == RF_LANE_BIT ? (rows + 7) / 8 : 0;
    if (rf_layout_has_data(layout, type))
        bytes += rows * rf_lane_width(lane);
    if (type->lane == RF_LANE_STRING || type->lane == RF_LANE_BOX) {
        rf_vector values;
        RF_TRY(rf_column_entry_values(cx, scratch, column, &values));
        if (type->lane == RF_LANE_STRING)
            bytes += rf_string_bytes(&values, column->ends);
        for (int64_t i = 0; type->lane == RF_LANE_BOX && i < values.count; i++)
            if (rf_vector_is_valid(&values, i))
                bytes += (rf_i128)rf_box_size(((const rf_box *)values.data)[i]) *
                         rf_entry_rows(column->ends, i);
    }
    *out = bytes < INT64_MAX ? (int64_t)bytes : INT64_MAX;
    return RF_OK;
}
