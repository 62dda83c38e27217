/* Writing structs and lists into a flat array. Neighbouring boxes mostly point into one array, so a
 * struct's fields are taken a column at a time, and the items of adjoining lists in one range. */
#include "kernels/base/thresholds.h"
#include "kernels/column/builder_flat.h"
#include "kernels/encoding/take.h"

static rf_status append_nulls(rf_context *cx, rf_arena *scratch, rf_flat *flat, int64_t count) {
    if (count == 0)
        return RF_OK;
    rf_column nulls = {.row_count = count, .ends = &count};
    rf_arena_reset(scratch);
    RF_TRY(
        rf_vector_repeat(cx, scratch, flat->type, (rf_value){.is_null = true}, 1, &nulls.values));
    return rf_flat_append(cx, scratch, flat, &nulls);
}

/* The fields of `boxes`, which are null or point into `array`. Under a null the fields are null. */
static rf_status write_fields(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                              const rf_array *array, const rf_vector *boxes) {
    int64_t *rows;
    RF_ALLOC(cx, scratch, rows, boxes->count);
    for (int64_t i = 0, row = 0; i < boxes->count; i++) {
        if (rf_vector_is_valid(boxes, i))
            row = ((const rf_box *)boxes->data)[i].row;
        rows[i] = row;
    }
    for (int i = 0; i < flat->type->child_count; i++) {
        rf_flat *child = &flat->children[i];
        child->expected_count = flat->expected_count;
        if (!array) {
            RF_TRY(append_nulls(cx, flat->parts, child, boxes->count));
            continue;
        }
        const rf_array field = rf_array_field(array, i);
        rf_column column;
        rf_arena_reset(flat->parts);
        RF_TRY(rf_array_take(cx, flat->parts, &field, NULL, rows, boxes->count, &column));
        const uint64_t **validity = &rf_column_entry_vector(&column)->validity;
        RF_TRY(rf_bits_and(cx, flat->parts, *validity, boxes->validity, boxes->count, validity));
        RF_TRY(rf_flat_append(cx, flat->parts, child, &column));
    }
    return RF_OK;
}

static rf_status write_structs(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                               const rf_vector *values) {
    const rf_box *boxes = values->data;
    for (int64_t first = 0, end; first < values->count; first = end) {
        const rf_array *array = NULL;
        for (end = first; end < values->count; end++) {
            if (!rf_vector_is_valid(values, end))
                continue;
            if (array && boxes[end].array != array)
                break;
            array = boxes[end].array;
        }
        rf_vector stretch;
        RF_TRY(rf_vector_slice(cx, scratch, values, first, end - first, &stretch));
        RF_TRY(write_fields(cx, scratch, flat, array, &stretch));
    }
    return RF_OK;
}

/* Items that wait to be copied: a range of `array`, or nulls if that is NULL. */
typedef struct item_range {
    const rf_array *array;
    int64_t first, count;
} item_range;

static rf_status write_items(rf_context *cx, rf_flat *list, item_range range) {
    if (!range.array || range.array->layout == RF_LAYOUT_NULL)
        return append_nulls(cx, list->parts, list->children, range.count);
    for (int64_t done = 0, count; done < range.count; done += count) {
        rf_column items;
        count = rf_min64(rf_array_reach(range.array, range.first + done, RF_BATCH_ENTRIES),
                         range.count - done);
        rf_arena_reset(list->parts);
        RF_TRY(rf_array_window(cx, list->parts, range.array, range.first + done, count, &items));
        RF_TRY(rf_flat_append(cx, list->parts, list->children, &items));
    }
    return RF_OK;
}

static item_range items_of(const rf_vector *lists, int64_t i) {
    item_range range = {.count = lists->type->form == RF_FORM_FIXED ? lists->type->fixed_size : 0};
    if (rf_vector_is_valid(lists, i)) {
        const rf_box box = ((const rf_box *)lists->data)[i];
        range.array = box.array->children;
        rf_array_items(box.array, box.row, &range.first, &range.count);
    }
    return range;
}

static rf_status write_list_offsets(rf_context *cx, rf_flat *flat, const rf_vector *lists) {
    int64_t end = flat->children->count;
    for (int64_t i = 0; i < lists->count; i++)
        if (__builtin_add_overflow(end, items_of(lists, i).count, &end))
            return RF_FAIL(cx, RF_ERROR_OVERFLOW, "the lists of an array have 2^63 items or more");
    void *offsets;
    RF_TRY(rf_flat_widen(cx, flat, end));
    RF_TRY(rf_flat_reserve(cx, flat, lists->count, &offsets));
    end = flat->children->count;
    for (int64_t i = 0; i < lists->count; i++)
        rf_lane_store(offsets, flat->lane, i, end += items_of(lists, i).count);
    return RF_OK;
}

static rf_status write_lists(rf_context *cx, rf_flat *flat, const rf_vector *lists) {
    if (flat->type->form != RF_FORM_FIXED)
        RF_TRY(write_list_offsets(cx, flat, lists));
    item_range waiting = {0};
    for (int64_t i = 0; i < lists->count; i++) {
        const item_range next = items_of(lists, i);
        if (next.count == 0)
            continue;
        if (next.array == waiting.array &&
            (!next.array || next.first == waiting.first + waiting.count)) {
            waiting.count += next.count;
        } else {
            RF_TRY(write_items(cx, flat, waiting));
            waiting = next;
        }
    }
    return write_items(cx, flat, waiting);
}

rf_status rf_flat_write_boxes(rf_context *cx, rf_arena *scratch, rf_flat *flat,
                              const rf_vector *values) {
    return flat->layout == RF_LAYOUT_STRUCT ? write_structs(cx, scratch, flat, values)
                                            : write_lists(cx, flat, values);
}
