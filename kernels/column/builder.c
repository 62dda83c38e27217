/* The builder's upper half: the two encodings, each a step before the flat array.
 *
 *     column --> values to codes --> keep the last entry of each run --> flat array
 *                (dictionary)        (runs)
 */
#include "kernels/column/builder.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/column/box.h"
#include "kernels/column/builder_flat.h"
#include "kernels/column/views.h"
#include "kernels/compute/groups.h"

/* The most that a count so far is multiplied by to guess its final value. */
enum { BOLDEST_GUESS = 64 };
/* Runs are few from this many entries to a run. (encode) */
enum { FEW_RUNS = 12 };

struct rf_builder {
    rf_arena *arena;
    rf_arena *scratch; /* for one append */
    rf_arena *work;    /* until the end */
    const rf_type *type;
    rf_storage storage;
    int64_t row_count;
    rf_flat entries;    /* values or codes */
    rf_flat ends;       /* with runs */
    rf_groups *numbers; /* with a dictionary */
};

static bool has_runs(const rf_builder *builder) {
    return builder->storage.encoding & RF_ANY_RUNS;
}

rf_storage rf_storage_of(const rf_array *array) {
    rf_storage storage = {.encoding = rf_array_encoding(array)};
    if (array->layout == RF_LAYOUT_RUNS)
        storage.end_lane = array->lane;
    while (array->layout == RF_LAYOUT_RUNS)
        array = array->children;
    if (array->layout == RF_LAYOUT_DICTIONARY)
        storage.code_lane = array->lane;
    return storage;
}

static rf_status start_integers(rf_context *cx, rf_arena *arena, rf_lane lane, rf_flat *out) {
    RF_TRY(rf_flat_start(cx, arena, &rf_type_int64, (rf_bounds){0}, out));
    out->lane = rf_signed_lane(lane);
    return RF_OK;
}

rf_status rf_builder_create(rf_context *cx, rf_arena *arena, const rf_type *type,
                            const rf_storage *storage, rf_builder **out) {
    RF_TRY(rf_type_check_readable(cx, type));
    rf_builder *builder;
    RF_NEW(cx, arena, builder, 1);
    *builder = (rf_builder){.arena = arena, .type = type};
    if (storage)
        builder->storage = *storage;
    storage = &builder->storage;
    RF_TRY(rf_arena_child(cx, arena, &builder->scratch));
    RF_TRY(rf_arena_child(cx, arena, &builder->work));
    if (storage->encoding & (RF_DICTIONARY | RF_DICTIONARY_RUNS)) {
        RF_TRY(rf_groups_create(cx, builder->work, &builder->type, 1, true, &builder->numbers));
        RF_TRY(start_integers(cx, arena, storage->code_lane, &builder->entries));
    } else {
        RF_TRY(rf_flat_start(cx, arena, type, storage->narrow, &builder->entries));
    }
    RF_TRY(start_integers(cx, arena, storage->end_lane ? storage->end_lane : RF_LANE_I16,
                          &builder->ends));
    builder->entries.expected_count = builder->ends.expected_count =
        storage->entry_count || has_runs(builder) ? storage->entry_count : storage->row_count;
    *out = builder;
    return RF_OK;
}

/* Replaces the values of `column` by their codes in the builder's dictionary. */
static rf_status to_codes(rf_context *cx, rf_builder *builder, rf_column *column) {
    rf_arena *scratch = builder->scratch;
    if (has_runs(builder) && !rf_column_has_codes(column))
        RF_TRY(rf_column_merge_runs(cx, scratch, column, column));
    rf_vector entries = *rf_column_entry_vector(column), codes;
    if (column->values.validity)
        RF_TRY(rf_column_entry_values(cx, scratch, column, &entries));
    int32_t *ids = rf_vector_make(cx, scratch, &rf_type_int64, RF_LANE_I32, entries.count, &codes);
    RF_NEED(ids);
    RF_TRY(rf_groups_assign(cx, scratch, builder->numbers, column, entries.validity, ids));
    codes.validity = entries.validity;
    for (int64_t i = 0; codes.validity && i < codes.count; i++)
        ids[i] = ids[i] == RF_NO_GROUP ? 0 : ids[i];
    *column = (rf_column){.row_count = column->row_count, .values = codes, .ends = column->ends};
    return rf_flat_widen(cx, &builder->entries, rf_groups_count(builder->numbers) - 1);
}

/* Whether the first of `values` continues the last run. */
static rf_status continues_run(rf_context *cx, rf_builder *builder, const rf_vector *values,
                               bool *out) {
    rf_array stored;
    RF_TRY(rf_flat_view(cx, builder->scratch, &builder->entries, &stored));
    const int64_t last = stored.row_count - 1, width = rf_lane_width(stored.lane);
    const rf_value a = rf_array_get(&stored, last), b = rf_vector_get(values, 0);
    if (a.is_null || b.is_null)
        *out = a.is_null == b.is_null;
    else if (values->lane == RF_LANE_BOX)
        *out = rf_box_identical(a.box, b.box);
    else if (rf_lane_is_float(values->lane))
        *out = memcmp((const char *)stored.data + last * width, values->data, (size_t)width) == 0;
    else
        *out = rf_value_compare(stored.type, &a, &b) == 0;
    return RF_OK;
}

/* What `count` comes to if it grows by `factor`, with a margin. */
static int64_t extrapolate(int64_t count, double factor) {
    const double guess =
        (double)count * (factor * 1.1 < BOLDEST_GUESS ? factor * 1.1 : BOLDEST_GUESS);
    return factor > 1 && guess < 0x1p62 ? (int64_t)guess : count;
}

void rf_builder_expect(rf_builder *builder, int64_t row_count, double factor) {
    builder->storage.row_count = extrapolate(row_count, factor);
    if (!has_runs(builder))
        builder->entries.expected_count = builder->storage.row_count;
}

/* Expects the rest of the rows to have runs as these had. Growing is then rare, and so is copying.
 */
static void guess_run_count(rf_builder *builder, int64_t run_count, int64_t row_count) {
    const int64_t all_rows = builder->storage.row_count;
    if (all_rows >= row_count && !builder->storage.entry_count)
        builder->entries.expected_count = builder->ends.expected_count =
            rf_min64(extrapolate(run_count, (double)all_rows / (double)row_count), all_rows);
}

static rf_status write_ends(rf_context *cx, rf_builder *builder, const rf_column *column,
                            const uint64_t *lasts, int64_t kept) {
    rf_flat *ends = &builder->ends;
    const int64_t count = rf_column_entry_count(column), base = builder->row_count;
    void *out;
    RF_TRY(rf_flat_reserve(cx, ends, kept, &out));
    ends->count += kept;
    if (!column->ends && ends->lane != RF_LANE_I16) {
        cx->simd->move->positions(lasts, count, base + 1, ends->lane, out);
        return RF_OK;
    }
    int64_t *wide;
    RF_ALLOC(cx, builder->scratch, wide, kept);
    if (column->ends && kept == count) {
        cx->simd->runs->rebase(column->ends, RF_LANE_I64, kept, -base, wide);
    } else if (column->ends) {
        cx->simd->move->compress(column->ends, sizeof *wide, lasts, count, wide);
        for (int64_t run = 0; run < kept; run++)
            wide[run] += base;
    } else {
        cx->simd->move->positions(lasts, count, base + 1, RF_LANE_I64, wide);
    }
    cx->simd->math->convert(wide, RF_LANE_I64, ends->lane, kept, out);
    return RF_OK;
}

/* Where few entries end a run, fetching those beats passing over all. */
static rf_status write_few_runs(rf_context *cx, rf_builder *builder, const rf_column *column,
                                const rf_vector *values, const uint64_t *lasts, int64_t kept) {
    rf_vector places;
    rf_column runs = {.row_count = kept};
    int64_t *ends =
        rf_vector_make(cx, builder->scratch, &rf_type_int64, RF_LANE_I64, kept, &places);
    RF_NEED(ends);
    cx->simd->move->positions(lasts, values->count, 0, RF_LANE_I64, ends);
    RF_TRY(rf_vector_take(cx, builder->scratch, values, &places, &runs.values));
    RF_TRY(rf_flat_append(cx, builder->scratch, &builder->entries, &runs));
    for (int64_t run = 0; run < kept; run++)
        ends[run] = builder->row_count + (column->ends ? column->ends[ends[run]] : ends[run] + 1);
    runs.values = places;
    return rf_flat_append(cx, builder->scratch, &builder->ends, &runs);
}

static rf_status append_runs(rf_context *cx, rf_builder *builder, const rf_column *column) {
    rf_flat *ends = &builder->ends;
    rf_vector values;
    uint64_t *lasts;
    bool continues = false;
    RF_TRY(rf_column_entry_values(cx, builder->scratch, column, &values));
    RF_TRY(rf_vector_changes(cx, builder->scratch, &values, &lasts));
    RF_TRY(rf_flat_widen(cx, ends, builder->row_count + column->row_count));
    if (ends->count)
        RF_TRY(continues_run(cx, builder, &values, &continues));
    if (continues) {
        const int64_t last = rf_bits_find(lasts, 0, values.count, true);
        rf_lane_store(ends->data.data, ends->lane, ends->count - 1,
                      builder->row_count + (column->ends ? column->ends[last] : last + 1));
        rf_bit_put(lasts, last, false);
    }
    const int64_t kept = cx->simd->reduce->count_bits(lasts, 0, values.count);
    if (kept == 0)
        return RF_OK;
    guess_run_count(builder, ends->count + kept, builder->row_count + column->row_count);
    if (kept < values.count / FEW_RUNS)
        return write_few_runs(cx, builder, column, &values, lasts, kept);
    RF_TRY(write_ends(cx, builder, column, lasts, kept));
    return rf_flat_append_where(cx, builder->scratch, &builder->entries, &values, lasts, kept);
}

/* The caller resets the scratch space. */
static rf_status append(rf_context *cx, rf_builder *builder, rf_column column) {
    if (column.row_count == 0)
        return RF_OK;
    if (column.row_count > INT64_MAX - builder->row_count)
        return RF_FAIL(cx, RF_ERROR_OVERFLOW, "an array cannot have more than %" PRId64 " rows",
                       INT64_MAX);
    if (builder->numbers)
        RF_TRY(to_codes(cx, builder, &column));
    RF_TRY(has_runs(builder) ? append_runs(cx, builder, &column)
                             : rf_flat_append(cx, builder->scratch, &builder->entries, &column));
    builder->row_count += column.row_count;
    return RF_OK;
}

rf_status rf_builder_append(rf_context *cx, rf_builder *builder, const rf_column *column) {
    rf_arena_reset(builder->scratch);
    return append(cx, builder, *column);
}

static rf_status next_window(rf_context *cx, rf_builder *builder, rf_array_reader *reader,
                             int64_t end, rf_column *out) {
    rf_arena_reset(builder->scratch);
    RF_TRY(rf_check_cancelled(cx));
    rf_reader_step(reader, rf_min64(rf_reader_reach(reader, RF_BATCH_ENTRIES), end - reader->end));
    if (reader->run_count == reader->row_count && !has_runs(builder)) /* its ends say nothing */
        return rf_array_window(cx, builder->scratch, reader->array->children, reader->first_run,
                               reader->run_count, out);
    return rf_reader_window(cx, builder->scratch, reader, out);
}

/* Decoded strings can be far larger than their source. Counting them first saves regrowing. */
static rf_status reserve_strings(rf_context *cx, rf_builder *builder, const rf_array *array,
                                 int64_t row, int64_t end) {
    rf_flat *flat = &builder->entries;
    int64_t size = 0;
    for (rf_array_reader reader = rf_reader_at(array, row); reader.end < end;) {
        rf_column window;
        rf_vector values;
        RF_TRY(next_window(cx, builder, &reader, end, &window));
        RF_TRY(rf_column_entry_values(cx, builder->scratch, &window, &values));
        size = rf_min64(size + rf_string_bytes(&values, window.ends), INT64_MAX / 2);
    }
    RF_TRY(rf_buffer_reserve(cx, flat->arena, &flat->bytes, size));
    return rf_flat_widen(cx, flat, flat->bytes.size + size);
}

rf_status rf_builder_append_array(rf_context *cx, rf_builder *builder, const rf_array *array,
                                  int64_t first_row, int64_t row_count) {
    const int64_t end = first_row + row_count;
    const bool makes_offsets = builder->entries.layout == RF_LAYOUT_BYTES && !has_runs(builder);
    if (makes_offsets && array->layout == RF_LAYOUT_BYTES && row_count) {
        rf_arena_reset(builder->scratch);
        builder->row_count += row_count;
        return rf_flat_append_bytes(cx, builder->scratch, &builder->entries, array, first_row,
                                    row_count);
    }
    if (makes_offsets && row_count > RF_BATCH_ENTRIES)
        RF_TRY(reserve_strings(cx, builder, array, first_row, end));
    for (rf_array_reader reader = rf_reader_at(array, first_row); reader.end < end;) {
        rf_column window;
        RF_TRY(next_window(cx, builder, &reader, end, &window));
        RF_TRY(append(cx, builder, window));
    }
    return RF_OK;
}

int64_t rf_builder_row_count(const rf_builder *builder) {
    return builder->row_count;
}

int64_t rf_builder_entry_count(const rf_builder *builder) {
    return builder->entries.count;
}

int64_t rf_builder_dictionary_count(const rf_builder *builder) {
    return builder->numbers ? rf_groups_count(builder->numbers) : 0;
}

static rf_status finish_flat(rf_context *cx, rf_flat *flat, rf_array *out) {
    RF_TRY(rf_flat_trim(cx, flat));
    return rf_flat_view(cx, flat->arena, flat, out);
}

/* Makes `codes` a dictionary array. */
static rf_status finish_dictionary(rf_context *cx, rf_builder *builder, rf_array *codes) {
    const int64_t count = rf_groups_count(builder->numbers);
    rf_flat flat;
    RF_TRY(rf_flat_start(cx, builder->arena, builder->type, builder->storage.narrow, &flat));
    flat.expected_count = count;
    for (int64_t first = 0; first < count; first += RF_BATCH_ENTRIES) {
        rf_column keys = {.row_count = rf_min64(count - first, RF_BATCH_ENTRIES)};
        rf_arena_reset(builder->scratch);
        RF_TRY(rf_groups_keys(cx, builder->scratch, builder->numbers, 0, first, keys.row_count,
                              &keys.values));
        RF_TRY(rf_flat_append(cx, builder->scratch, &flat, &keys));
    }
    rf_array *values;
    rf_vector *dictionary;
    RF_NEW(cx, builder->arena, values, 1);
    RF_NEW(cx, builder->arena, dictionary, 1);
    RF_TRY(finish_flat(cx, &flat, values));
    RF_TRY(rf_array_values(cx, builder->arena, values, dictionary));
    codes->type = builder->type;
    codes->layout = RF_LAYOUT_DICTIONARY;
    codes->children = values;
    codes->dictionary = dictionary;
    if (builder->storage.code_lane == codes->lane + RF_LANE_U8)
        codes->lane = builder->storage.code_lane;
    return RF_OK;
}

/* Spreads `array` by the builder's ends. */
static rf_status finish_runs(rf_context *cx, rf_builder *builder, rf_array *array) {
    rf_array *values;
    RF_NEW(cx, builder->arena, values, 1);
    *values = *array;
    RF_TRY(finish_flat(cx, &builder->ends, array));
    array->type = builder->type;
    array->layout = RF_LAYOUT_RUNS;
    array->run_count = array->row_count;
    array->row_count = builder->row_count;
    array->children = values;
    return RF_OK;
}

rf_status rf_builder_finish(rf_context *cx, rf_builder *builder, rf_array *out) {
    RF_TRY(finish_flat(cx, &builder->entries, out));
    if (builder->numbers)
        RF_TRY(finish_dictionary(cx, builder, out));
    if (has_runs(builder))
        RF_TRY(finish_runs(cx, builder, out));
    rf_arena_destroy(builder->scratch);
    rf_arena_destroy(builder->work);
    return RF_OK;
}

static rf_status create_for(rf_context *cx, rf_arena *arena, const rf_type *type,
                            const rf_storage *storage, int64_t row_count, rf_builder **out) {
    rf_storage sized = storage ? *storage : (rf_storage){0};
    sized.row_count = row_count;
    return rf_builder_create(cx, arena, type, &sized, out);
}

rf_status rf_array_from_column(rf_context *cx, rf_arena *arena, const rf_column *column,
                               const rf_storage *storage, rf_array *out) {
    rf_builder *builder;
    RF_TRY(create_for(cx, arena, column->values.type, storage, column->row_count, &builder));
    RF_TRY(rf_builder_append(cx, builder, column));
    return rf_builder_finish(cx, builder, out);
}

rf_status rf_array_recode(rf_context *cx, rf_arena *arena, const rf_array *array,
                          const rf_storage *storage, rf_array *out) {
    rf_builder *builder;
    RF_TRY(create_for(cx, arena, array->type, storage, array->row_count, &builder));
    RF_TRY(rf_builder_append_array(cx, builder, array, 0, array->row_count));
    return rf_builder_finish(cx, builder, out);
}

rf_status rf_array_empty(rf_context *cx, rf_arena *arena, const rf_type *type,
                         const rf_storage *storage, rf_array *out) {
    rf_builder *builder;
    RF_TRY(rf_builder_create(cx, arena, type, storage, &builder));
    return rf_builder_finish(cx, builder, out);
}
