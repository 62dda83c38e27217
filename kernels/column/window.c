/* Windows: a range of a stored array as a column.
 *
 * A scan makes one per column and batch, so the usual cases are pointer arithmetic. What is made is
 * only what the two forms do not share: rebased ends, bitmaps that do not start on a word, and the
 * pointers and sizes of strings and boxes. */
#include "kernels/column/views.h"

RF_INLINE int64_t end_of_run(const rf_array *array, int64_t run) {
    return rf_lane_load(array->data, array->lane, run) - array->offset;
}

/* The run of `row`, which is `first_run` or later. Ends that are not in the cache are slow to
 * search, so it looks ahead by steps that double, and bisects only the last step. */
RF_INLINE int64_t run_from(const rf_array *array, int64_t first_run, int64_t row) {
    int64_t step = 1;
    for (; first_run + step < array->run_count && end_of_run(array, first_run + step - 1) <= row;
         step *= 2)
        first_run += step;
    const char *ends = (const char *)array->data + first_run * rf_lane_width(array->lane);
    return first_run + rf_find_run(ends, array->lane,
                                   rf_min64(step, array->run_count - first_run) - 1,
                                   array->offset + row);
}

rf_array_reader rf_reader_at(const rf_array *array, int64_t row) {
    const bool in_run = array->layout == RF_LAYOUT_RUNS && row < array->row_count;
    return (rf_array_reader){array, .end = row, .next_run = in_run ? run_from(array, 0, row) : 0};
}

int64_t rf_reader_reach(const rf_array_reader *reader, int64_t entry_count) {
    const rf_array *array = reader->array;
    const int64_t rest = array->row_count - reader->end;
    if (array->layout != RF_LAYOUT_RUNS || rest == 0 || entry_count == 0)
        return rf_min64(rest, entry_count);
    if (entry_count >= array->run_count - reader->next_run)
        return rest;
    return rf_min64(rest, end_of_run(array, reader->next_run + entry_count - 1) - reader->end);
}

void rf_reader_step(rf_array_reader *reader, int64_t row_count) {
    reader->row_count = row_count;
    reader->end += row_count;
    if (reader->array->layout != RF_LAYOUT_RUNS)
        return;
    const int64_t last_run = run_from(reader->array, reader->next_run, reader->end - 1);
    reader->first_run = reader->next_run;
    reader->run_count = last_run - reader->first_run + 1;
    reader->next_run = last_run + (end_of_run(reader->array, last_run) == reader->end);
}

void rf_reader_skip_outside(rf_array_reader *reader, int64_t most_rows, int64_t low, int64_t high) {
    const rf_array *array = reader->array, *values = array->children;
    if (array->layout != RF_LAYOUT_RUNS || values->layout != RF_LAYOUT_FIXED ||
        values->lane > RF_LANE_I64)
        return;
    const int64_t limit = reader->end + most_rows;
    while (reader->end < limit) {
        const int64_t value =
            rf_lane_load(values->data, values->lane, values->offset + reader->next_run);
        const int64_t end = end_of_run(array, reader->next_run);
        if (low <= value && value <= high)
            return;
        reader->end = rf_min64(end, limit);
        reader->next_run += end <= limit;
    }
}

int64_t rf_array_reach(const rf_array *array, int64_t first_row, int64_t entry_count) {
    const rf_array_reader reader = rf_reader_at(array, first_row);
    return rf_reader_reach(&reader, entry_count);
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

RF_INLINE void point_at_strings(const rf_array *array, rf_layout layout, int64_t first_row,
                                int64_t row_count, rf_string *out) {
    rf_array known = *array; /* a copy with a constant tag makes a loop without branches on it */
    known.layout = layout;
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
    else if (array->layout == RF_LAYOUT_BYTES)
        cx->simd->move->point(array->bytes,
                              (const char *)array->data +
                                  (array->offset + first_row) * rf_lane_width(array->lane),
                              array->lane, row_count, data);
    else if (array->layout == RF_LAYOUT_VIEWS)
        point_at_strings(array, RF_LAYOUT_VIEWS, first_row, row_count, data);
    else
        point_at_strings(array, RF_LAYOUT_FIXED_SIZE, first_row, row_count, data);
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

static rf_status window_found_runs(rf_context *cx, rf_arena *arena, const rf_array *array,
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
    return window_found_runs(cx, arena, array, first_run, run_count, first_row, row_count, out);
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

rf_status rf_reader_window(rf_context *cx, rf_arena *arena, const rf_array_reader *reader,
                           rf_column *out) {
    const int64_t first_row = reader->end - reader->row_count;
    if (reader->array->layout != RF_LAYOUT_RUNS)
        return rf_array_window(cx, arena, reader->array, first_row, reader->row_count, out);
    return window_found_runs(cx, arena, reader->array, reader->first_run, reader->run_count,
                             first_row, reader->row_count, out);
}

rf_status rf_array_values(rf_context *cx, rf_arena *arena, const rf_array *array, rf_vector *out) {
    rf_column column;
    RF_TRY(rf_array_window(cx, arena, array, 0, array->row_count, &column));
    return rf_column_row_values(cx, arena, &column, out);
}
