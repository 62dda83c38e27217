/* Within an array, rows become runs and runs become values. Across chunks, the rows are sorted by
 * chunk with a counting sort, taken chunk by chunk, and put back in their order. */
#include "kernels/encoding/take.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/column/views.h"

int64_t rf_find_chunk(const rf_chunk *chunks, int64_t chunk_count, int64_t row) {
    int64_t chunk = 0;
    for (int64_t left = chunk_count; left > 1; left -= left / 2)
        chunk += (chunks[chunk + left / 2].first_row <= row) * (left / 2);
    return chunk;
}

static rf_status take_bits(rf_context *cx, rf_arena *arena, const rf_array *array, const void *bits,
                           const int64_t *rows, int64_t count, const uint64_t **out) {
    uint64_t *words;
    RF_ALLOC(cx, arena, words, rf_word_count(count));
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        for (int64_t i = first; i < rf_min64(first + 64, count); i++)
            word |= (uint64_t)rf_arrow_bit(bits, array->offset + rows[i]) << (i - first);
        words[first / 64] = word;
    }
    *out = words;
    return RF_OK;
}

/* Values and codes of a fixed width are gathered into a new array, and the window does the rest. */
static rf_status take_fixed(rf_context *cx, rf_arena *arena, const rf_array *array,
                            const int64_t *rows, int64_t count, rf_column *out) {
    const int width = rf_lane_width(array->lane);
    rf_array taken = *array;
    if (width) {
        void *data = rf_arena_values(cx, arena, count, (size_t)width);
        RF_NEED(data);
        cx->simd->move->gather((const char *)array->data + array->offset * width, width, rows,
                               RF_LANE_I64, count, data);
        taken.data = data;
    } else {
        const uint64_t *bits;
        RF_TRY(take_bits(cx, arena, array, array->data, rows, count, &bits));
        taken.data = bits;
    }
    taken.offset = 0;
    taken.row_count = count;
    taken.validity = NULL;
    return rf_array_window(cx, arena, &taken, 0, count, out);
}

static rf_status take_references(rf_context *cx, rf_arena *arena, const rf_array *array,
                                 const int64_t *rows, int64_t count, rf_column *out) {
    *out = (rf_column){.row_count = count};
    void *data = rf_vector_make(cx, arena, array->type, array->type->lane, count, &out->values);
    RF_NEED(data);
    if (array->type->lane == RF_LANE_BOX)
        for (int64_t i = 0; i < count; i++)
            ((rf_box *)data)[i] = (rf_box){array, rows[i]};
    else
        for (int64_t i = 0; i < count; i++)
            ((rf_string *)data)[i] = rf_array_string(array, rows[i]);
    return RF_OK;
}

rf_status rf_array_take(rf_context *cx, rf_arena *arena, const rf_array *array,
                        const rf_run_index *index, const int64_t *rows, int64_t count,
                        rf_column *out) {
    for (; array->layout == RF_LAYOUT_RUNS; array = array->children, index = NULL) {
        int64_t *runs;
        RF_ALLOC(cx, arena, runs, count);
        rf_runs_locate(cx, array, index, rows, count, runs);
        rows = runs;
    }
    switch (array->layout) {
    case RF_LAYOUT_NULL:
    case RF_LAYOUT_UNSUPPORTED: return rf_array_window(cx, arena, array, 0, count, out);
    case RF_LAYOUT_FIXED:
    case RF_LAYOUT_DICTIONARY: RF_TRY(take_fixed(cx, arena, array, rows, count, out)); break;
    default: RF_TRY(take_references(cx, arena, array, rows, count, out)); break;
    }
    if (!array->validity)
        return RF_OK;
    return take_bits(cx, arena, array, array->validity, rows, count,
                     &rf_column_entry_vector(out)->validity);
}

/* The rows in 64 bits. A null repeats the row before it, which keeps rising rows rising. */
static rf_status check_rows(rf_context *cx, rf_arena *arena, const rf_vector *rows,
                            int64_t row_count, const int64_t **out, rf_bounds *bounds) {
    rf_vector wide = *rows;
    if (rows->lane == RF_LANE_I64 && !rows->validity) {
        *bounds = rf_vector_measure(cx, rows);
        *out = rows->data;
        if (bounds->min >= 0 && bounds->max < row_count)
            return RF_OK;
    }
    int64_t *checked = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, rows->count, &wide);
    RF_NEED(checked);
    cx->simd->math->convert(rows->data, rows->lane, RF_LANE_I64, rows->count, checked);
    for (int64_t i = 0; rows->validity && i < rows->count; i++)
        if (!rf_bit(rows->validity, i))
            checked[i] = i ? checked[i - 1] : 0;
    *bounds = rf_vector_measure(cx, &wide);
    *out = checked;
    if (bounds->min >= 0 && bounds->max < row_count && rows->lane != RF_LANE_I128)
        return RF_OK;
    for (int64_t i = 0; i < rows->count; i++) {
        const rf_i128 row = rf_lane_load_wide(rows->data, rows->lane, i);
        if (rf_vector_is_valid(rows, i) && (row < 0 || row >= row_count))
            return RF_FAIL(cx, RF_ERROR_RANGE, "row %s is outside the %" PRId64 " rows",
                           rf_decimal_text(row, 0).text, row_count);
    }
    return RF_OK;
}

/* Rows grouped by chunk: those of chunk c are sorted[starts[c], starts[c + 1]), counted from the
 * chunk's first row, and row i went to sorted[places[i]]. */
typedef struct sorted_rows {
    int64_t *starts, *sorted, *places;
} sorted_rows;

/* The chunk of each row. A table gives the chunk at the start of each block of rows. Where chunks
 * are of similar lengths, a row lies in that one or the next. */
static rf_status find_chunks(rf_context *cx, rf_arena *arena, const rf_chunk *chunks,
                             int64_t chunk_count, const int64_t *rows, int64_t count,
                             int64_t *out) {
    const int64_t base = chunks->first_row;
    int64_t *ends, *table, shift = 0;
    RF_ALLOC(cx, arena, ends, chunk_count);
    for (int64_t chunk = 0; chunk < chunk_count; chunk++)
        ends[chunk] = chunks[chunk].first_row + chunks[chunk].array->row_count;
    const int64_t last = ends[chunk_count - 1] - 1 - base;
    while (last >> shift >= 4 * chunk_count)
        shift++;
    RF_ALLOC(cx, arena, table, (last >> shift) + 1);
    for (int64_t block = 0, chunk = 0; block <= last >> shift; table[block++] = chunk)
        while (ends[chunk] <= base + (block << shift))
            chunk++;
    for (int64_t i = 0; i < count; i++) {
        int64_t chunk = table[(rows[i] - base) >> shift];
        chunk += ends[chunk] <= rows[i];
        out[i] = ends[chunk] <= rows[i] ? rf_find_chunk(chunks, chunk_count, rows[i]) : chunk;
    }
    return RF_OK;
}

static rf_status sort_by_chunk(rf_context *cx, rf_arena *arena, const rf_chunk *chunks,
                               int64_t chunk_count, const int64_t *rows, int64_t count,
                               sorted_rows *out) {
    RF_NEW(cx, arena, out->starts, chunk_count + 2);
    RF_ALLOC(cx, arena, out->sorted, count);
    RF_ALLOC(cx, arena, out->places, count);
    RF_TRY(find_chunks(cx, arena, chunks, chunk_count, rows, count, out->places));
    for (int64_t i = 0; i < count; i++)
        out->starts[out->places[i] + 2]++;
    for (int64_t chunk = 0; chunk < chunk_count; chunk++)
        out->starts[chunk + 2] += out->starts[chunk + 1];
    for (int64_t i = 0; i < count; i++) {
        const int64_t chunk = out->places[i];
        out->places[i] = out->starts[chunk + 1]++;
        out->sorted[out->places[i]] = rows[i] - chunks[chunk].first_row;
    }
    return RF_OK;
}

/* Copies `part` to position `first` of `data` and `validity`. Parts come in order. */
static void place_part(rf_context *cx, const rf_vector *part, rf_lane lane, int64_t first,
                       void *data, uint64_t *validity) {
    const int width = rf_lane_width(lane);
    char *to = (char *)data + first * width;
    if (lane == RF_LANE_BIT)
        rf_bits_copy(data, first, part->data, 0, part->count);
    else if (lane == part->lane)
        memcpy(to, part->data, (size_t)(part->count * width));
    else
        cx->simd->math->convert(part->data, part->lane, lane, part->count, to);
    if (part->validity)
        rf_bits_copy(validity, first, part->validity, 0, part->count);
    else
        rf_bits_fill(validity, first, first + part->count, true);
}

static rf_status take_across(rf_context *cx, rf_arena *arena, const rf_type *type,
                             const rf_chunk *chunks, int64_t chunk_count, const int64_t *rows,
                             int64_t count, rf_column *out) {
    sorted_rows by_chunk;
    rf_vector all;
    uint64_t *validity;
    RF_TRY(sort_by_chunk(cx, arena, chunks, chunk_count, rows, count, &by_chunk));
    void *data = rf_vector_make(cx, arena, type, type->lane, count, &all);
    RF_NEED(data);
    RF_NEW(cx, arena, validity, rf_word_count(count));
    for (int64_t chunk = 0; chunk < chunk_count; chunk++) {
        const int64_t first = by_chunk.starts[chunk], end = by_chunk.starts[chunk + 1];
        if (first == end)
            continue;
        rf_column part;
        rf_vector values;
        RF_TRY(rf_array_take(cx, arena, chunks[chunk].array, &chunks[chunk].index,
                             by_chunk.sorted + first, end - first, &part));
        RF_TRY(rf_column_entry_values(cx, arena, &part, &values));
        place_part(cx, &values, all.lane, first, data, validity);
        if (values.validity)
            all.validity = validity;
    }
    const rf_vector places = {
        .type = &rf_type_int64, .lane = RF_LANE_I64, .count = count, .data = by_chunk.places};
    *out = (rf_column){.row_count = count};
    return rf_vector_take(cx, arena, &all, &places, &out->values);
}

rf_status rf_chunks_take(rf_context *cx, rf_arena *arena, const rf_type *type,
                         const rf_chunk *chunks, int64_t chunk_count, const rf_vector *rows,
                         rf_column *out) {
    const int64_t count = rows->count;
    const int64_t row_count =
        chunk_count ? chunks[chunk_count - 1].first_row + chunks[chunk_count - 1].array->row_count
                    : 0;
    const int64_t *checked = NULL;
    rf_bounds bounds = {0};
    if (count)
        RF_TRY(check_rows(cx, arena, rows, row_count, &checked, &bounds));
    if (count == 0 || row_count == 0) {
        *out = (rf_column){.row_count = count};
        return rf_vector_repeat(cx, arena, type, (rf_value){.is_null = true}, count, &out->values);
    }
    const int64_t first = rf_find_chunk(chunks, chunk_count, bounds.min);
    const int64_t last = rf_find_chunk(chunks, chunk_count, bounds.max);
    if (first != last) {
        RF_TRY(take_across(cx, arena, type, chunks + first, last - first + 1, checked, count, out));
    } else {
        if (first) {
            int64_t *inside;
            RF_ALLOC(cx, arena, inside, count);
            cx->simd->runs->rebase(checked, RF_LANE_I64, count, chunks[first].first_row, inside);
            checked = inside;
        }
        RF_TRY(rf_array_take(cx, arena, chunks[first].array, &chunks[first].index, checked, count,
                             out));
    }
    const uint64_t **validity = &rf_column_entry_vector(out)->validity;
    return rf_bits_and(cx, arena, *validity, rows->validity, count, validity);
}
