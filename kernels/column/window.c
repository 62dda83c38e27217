/* Windows: a range of a stored array as a column.
 *
 * A scan makes one per column and batch, so the usual cases are pointer arithmetic. What is made is
 * only what the two forms do not share: rebased ends, bitmaps that do not start on a word, and the
 * pointers and sizes of strings and boxes. */
#include "kernels/column/views.h"

/* The run of `row`, which is `first_run` or later. Ends rise by at least 1, which bounds the
 * search, and the two usual answers are tried first. */
RF_INLINE int64_t run_from(const rf_array *array, int64_t first_run, int64_t row) {
    const int64_t at = array->offset + row, last_run = array->run_count - 1;
    const int64_t first_end = rf_lane_load(array->data, array->lane, first_run);
    if (at < first_end)
        return first_run;
    if (at >= rf_lane_load(array->data, array->lane, last_run - 1))
        return last_run;
    const char *ends = (const char *)array->data + first_run * rf_lane_width(array->lane);
    return first_run +
           rf_find_run(ends, array->lane, rf_min64(last_run - first_run, at - first_end + 2), at);
}

int64_t rf_array_reach(const rf_array *array, int64_t first_row, int64_t entry_count) {
    const int64_t rest = array->row_count - first_row;
    if (array->layout != RF_LAYOUT_RUNS || rest == 0 || entry_count == 0)
        return rf_min64(rest, entry_count);
    if (entry_count >= array->run_count)
        return rest;
    const int64_t last_run = run_from(array, 0, first_row) + entry_count - 1;
    if (last_run >= array->run_count)
        return rest;
    return rf_min64(rest,
                    rf_lane_load(array->data, array->lane, last_run) - array->offset - first_row);
}

/* Shared if they start on an aligned word and their last word lies inside the array. */
RF_INLINE rf_status window_bits(rf_context *cx, rf_arena *arena, const rf_array *array,
                                const uint8_t *bits, int64_t first_row, int64_t row_count,
                                const uint64_t **out) {
    const int64_t first = array->offset + first_row;
    if (first % 64 == 0 && (uintptr_t)bits % 8 == 0 &&
        rf_word_count(row_count) * 64 <= array->row_count - first_row) {
        *out = (const uint64_t *)bits + first / 64;
        return RF_OK;
    }
    uint64_t *words;
    RF_ALLOC(cx, arena, words, rf_word_count(row_count));
    rf_bits_copy(words, 0, bits, first, row_count);
    *out = words;
    return RF_OK;
}

RF_INLINE void point_at_strings(const rf_array *array, rf_layout layout, rf_lane lane,
                                int64_t first_row, int64_t row_count, rf_string *out) {
    rf_array known = *array; /* a copy with constant tags makes a loop without branches */
    known.layout = layout;
    known.lane = lane;
    for (int64_t i = 0; i < row_count; i++)
        out[i] = rf_array_string(&known, first_row + i);
}

static rf_status window_references(rf_context *cx, rf_arena *arena, const rf_array *array,
                                   int64_t first_row, int64_t row_count, rf_vector *out) {
    void *data = rf_vector_make(cx, arena, array->type, array->type->lane, row_count, out);
    RF_NEED(data);
    if (array->type->lane == RF_LANE_BOX)
        for (int64_t i = 0; i < row_count; i++)
            ((rf_box *)data)[i] = (rf_box){array, first_row + i};
    else if (array->layout == RF_LAYOUT_BYTES && array->lane == RF_LANE_I32)
        point_at_strings(array, RF_LAYOUT_BYTES, RF_LANE_I32, first_row, row_count, data);
    else
        point_at_strings(array, array->layout, array->lane, first_row, row_count, data);
    return RF_OK;
}

/* The values or codes of a layout with a fixed width. */
RF_INLINE rf_status window_fixed(rf_context *cx, rf_arena *arena, const rf_array *array,
                                 int64_t first_row, int64_t row_count, rf_vector *out) {
    *out = (rf_vector){
        .type = array->type, .lane = array->lane, .count = row_count, .bounds = array->bounds};
    if (array->lane != RF_LANE_BIT) {
        out->data =
            (const char *)array->data + (array->offset + first_row) * rf_lane_width(array->lane);
        return RF_OK;
    }
    const uint64_t *bits;
    RF_TRY(window_bits(cx, arena, array, array->data, first_row, row_count, &bits));
    out->data = bits;
    return RF_OK;
}

/* Unsigned codes are read as signed ones if the dictionary is small enough, and widened if not. */
static rf_status window_codes(rf_context *cx, rf_arena *arena, const rf_array *array,
                              int64_t first_row, int64_t row_count, rf_column *out) {
    const int64_t last_code = rf_max64(array->dictionary->count - 1, 0);
    rf_vector *codes = &out->codes;
    RF_TRY(window_fixed(cx, arena, array, first_row, row_count, codes));
    codes->type = &rf_type_int64;
    if (codes->lane >= RF_LANE_U8) {
        const rf_lane same_width = rf_signed_lane(codes->lane);
        if (same_width == RF_LANE_I64 || rf_lane_holding(0, last_code) <= same_width)
            codes->lane = same_width;
        else
            RF_TRY(rf_vector_to_lane(cx, arena, codes, (rf_lane)(same_width + 1), codes));
    }
    codes->bounds = (rf_bounds){true, 0, rf_min64(last_code, rf_signed_max(codes->lane))};
    out->values = *array->dictionary;
    out->dictionary_id = array->is_transient ? NULL : array->dictionary;
    return RF_OK;
}

rf_status rf_array_window_runs(rf_context *cx, rf_arena *arena, const rf_array *array,
                               int64_t first_run, int64_t run_count, int64_t first_row,
                               int64_t row_count, rf_column *out) {
    int64_t *ends;
    RF_ALLOC(cx, arena, ends, run_count);
    if (run_count) {
        cx->simd->runs->rebase((const char *)array->data + first_run * rf_lane_width(array->lane),
                               array->lane, run_count, array->offset + first_row, ends);
        ends[run_count - 1] = row_count;
    }
    RF_TRY(rf_array_window(cx, arena, array->children, first_run, run_count, out));
    if (out->ends) /* runs of runs */
        RF_TRY(rf_column_expand(cx, arena, out, out));
    out->ends = ends;
    out->row_count = row_count;
    return RF_OK;
}

static rf_status window_runs(rf_context *cx, rf_arena *arena, const rf_array *array,
                             int64_t first_row, int64_t row_count, rf_column *out) {
    const int64_t first_run = row_count ? run_from(array, 0, first_row) : 0;
    const int64_t run_count =
        row_count ? run_from(array, first_run, first_row + row_count - 1) - first_run + 1 : 0;
    return rf_array_window_runs(cx, arena, array, first_run, run_count, first_row, row_count, out);
}

rf_status rf_array_window(rf_context *cx, rf_arena *arena, const rf_array *array, int64_t first_row,
                          int64_t row_count, rf_column *out) {
    out->row_count = row_count;
    out->codes = (rf_vector){0};
    out->ends = NULL;
    out->dictionary_id = NULL;
    switch (array->layout) {
    case RF_LAYOUT_FIXED:
        RF_TRY(window_fixed(cx, arena, array, first_row, row_count, &out->values));
        break;
    case RF_LAYOUT_DICTIONARY:
        RF_TRY(window_codes(cx, arena, array, first_row, row_count, out));
        break;
    case RF_LAYOUT_RUNS: return window_runs(cx, arena, array, first_row, row_count, out);
    case RF_LAYOUT_NULL:
        return rf_vector_repeat(cx, arena, array->type, (rf_value){.is_null = true}, row_count,
                                &out->values);
    case RF_LAYOUT_UNSUPPORTED: return rf_type_check_readable(cx, array->type);
    default: RF_TRY(window_references(cx, arena, array, first_row, row_count, &out->values)); break;
    }
    if (!array->validity)
        return RF_OK;
    return window_bits(cx, arena, array, array->validity, first_row, row_count,
                       &rf_column_entry_vector(out)->validity);
}

rf_status rf_array_values(rf_context *cx, rf_arena *arena, const rf_array *array, rf_vector *out) {
    rf_column column;
    RF_TRY(rf_array_window(cx, arena, array, 0, array->row_count, &column));
    return rf_column_row_values(cx, arena, &column, out);
}
