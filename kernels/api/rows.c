/* The kernels that choose rows: slice, concat, filter and take. None looks at a value. */
#include <inttypes.h>
#include <string.h>

#include "kernels/api/series.h"
#include "kernels/base/thresholds.h"
#include "kernels/column/views.h"
#include "kernels/compute/selection.h"

static rf_status slice(rf_job *job, const rf_series *series, int64_t first_row, int64_t row_count) {
    if (first_row < 0 || row_count < 0 || first_row > series->row_count - row_count)
        return RF_FAIL(&job->cx, RF_ERROR_RANGE,
                       "a slice of %" PRId64 " rows from row %" PRId64 " is outside the %" PRId64
                       " rows",
                       row_count, first_row, series->row_count);
    const int64_t end = first_row + row_count;
    const int64_t first = rf_find_chunk(series->chunks, series->chunk_count, first_row);
    const int64_t count =
        row_count ? rf_find_chunk(series->chunks, series->chunk_count, end - 1) - first + 1 : 0;
    rf_array *arrays;
    RF_NEW(&job->cx, job->arena, arrays, count);
    for (int64_t i = 0; i < count; i++) {
        const rf_chunk *chunk = &series->chunks[first + i];
        const int64_t from = rf_max64(first_row - chunk->first_row, 0);
        const int64_t to = rf_min64(end - chunk->first_row, chunk->array->row_count);
        RF_TRY(rf_array_slice(&job->cx, job->arena, chunk->array, from, to - from, &arrays[i]));
    }
    RF_TRY(rf_arena_hold(&job->cx, job->arena, series->values_owner));
    job->result->values_owner = series->values_owner;
    return rf_job_set(job, &series->model, arrays, count);
}

rf_status rf_series_slice(const rf_series *series, int64_t first_row, int64_t row_count,
                          rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, slice(&job, series, first_row, row_count), out, error);
}

static unsigned encoding_with(bool runs, bool dictionary) {
    if (runs)
        return dictionary ? RF_DICTIONARY_RUNS : RF_RUNS;
    return dictionary ? RF_DICTIONARY : RF_FLAT;
}

static bool has_dictionary(const rf_storage *storage) {
    return storage->encoding & (RF_DICTIONARY | RF_DICTIONARY_RUNS);
}

static rf_status join(rf_job *job, const rf_series *const *parts, int64_t part_count,
                      const void *unused) {
    if (rf_are_batches(parts, part_count))
        return rf_job_by_column(job, parts, part_count, join, unused);
    rf_storage storage = rf_storage_of(&parts[0]->model);
    for (int64_t i = 1; i < part_count; i++) {
        const rf_storage part = rf_storage_of(&parts[i]->model);
        storage.encoding = encoding_with((storage.encoding | part.encoding) & RF_ANY_RUNS,
                                         has_dictionary(&storage) && has_dictionary(&part));
        if (part.end_lane > storage.end_lane)
            storage.end_lane = part.end_lane;
        if (rf_signed_lane(part.code_lane) > rf_signed_lane(storage.code_lane))
            storage.code_lane = part.code_lane;
    }
    return rf_job_join(job, parts, part_count, storage);
}

rf_status rf_job_concat(rf_job *job, const rf_series *const *parts, int64_t part_count) {
    for (int64_t i = 1; i < part_count; i++) {
        RF_TRY(rf_series_check(&job->cx, parts[i]));
        const char *first = parts[0]->type_name.text, *other = parts[i]->type_name.text;
        if (!rf_type_equal(parts[i]->model.type, parts[0]->model.type))
            return RF_FAIL(&job->cx, RF_ERROR_TYPE,
                           "concat needs one type, but part 0 is %s and part %" PRId64 " is %s%s",
                           first, i, strcmp(first, other) == 0 ? "another " : "", other);
    }
    return join(job, parts, part_count, NULL);
}

rf_status rf_series_concat(const rf_series *const *parts, int64_t part_count, rf_series **out,
                           rf_error *error) {
    if (!parts || part_count < 1) {
        rf_context cx = {.error = error};
        *out = NULL;
        return RF_FAIL(&cx, RF_ERROR_INVALID, "concat needs at least one part");
    }
    RF_RUN_JOB(parts[0], rf_job_concat(&job, parts, part_count), out, error);
}

/* The null type stands for any other. */
static rf_status check_type(rf_job *job, const rf_series *series, rf_type_id id, const char *rule) {
    if (series->model.type->id == id || series->model.type->id == RF_TYPE_NULL)
        return RF_OK;
    return RF_FAIL(&job->cx, RF_ERROR_TYPE, "%s, not %s", rule, series->type_name.text);
}

static rf_status keep_rows(rf_job *job, const rf_series *const *parts, int64_t part_count,
                           const void *argument) {
    if (rf_are_batches(parts, part_count))
        return rf_job_by_column(job, parts, part_count, keep_rows, argument);
    const rf_series *series = parts[0], *mask = argument;
    rf_builder *builder;
    RF_TRY(rf_job_builder(job, series->model.type, rf_storage_of(&series->model), &builder));
    for (rf_walk walk = {.series = {series, mask}};
         mask->model.type->id == RF_TYPE_BOOL && rf_walk_next(job, &walk);) {
        rf_column column;
        rf_selection selection;
        RF_TRY(rf_walk_column(job, &walk, 1, &column));
        RF_TRY(rf_select_true(&job->cx, &job->scratch, &column, &selection));
        if (selection.selected_count == 0)
            continue;
        RF_TRY(rf_walk_column(job, &walk, 0, &column));
        RF_TRY(rf_selection_pack(&job->cx, &job->scratch, &selection, &column, &column));
        rf_builder_expect(builder, rf_builder_row_count(builder) + column.row_count,
                          (double)series->row_count / (double)(walk.row + walk.row_count));
        RF_TRY(rf_builder_append(&job->cx, builder, &column));
    }
    return rf_job_build(job, builder);
}

static rf_status filter(rf_job *job, const rf_series *series, const rf_series *mask) {
    RF_TRY(rf_series_check_pair(&job->cx, series, mask));
    RF_TRY(check_type(job, mask, RF_TYPE_BOOL, "a mask must be boolean"));
    return keep_rows(job, &series, 1, mask);
}

rf_status rf_series_filter(const rf_series *series, const rf_series *mask, rf_series **out,
                           rf_error *error) {
    RF_RUN_JOB(series, filter(&job, series, mask), out, error);
}

/* A copy of the chunks, with an index for each whose share of `read_count` reads pays for one. */
static rf_status index_chunks(rf_job *job, const rf_series *series, int64_t read_count,
                              const rf_chunk **out) {
    rf_chunk *chunks;
    RF_NEW(&job->cx, &job->plan, chunks, series->chunk_count);
    for (int64_t i = 0; i < series->chunk_count; i++) {
        chunks[i] = series->chunks[i];
        const rf_array *array = chunks[i].array;
        const int64_t share = (int64_t)((rf_i128)read_count * array->row_count / series->row_count);
        if (array->layout == RF_LAYOUT_RUNS && !chunks[i].index.runs &&
            rf_run_index_pays(array, share))
            RF_TRY(rf_run_index_build(&job->cx, &job->plan, array, 0, &chunks[i].index));
    }
    *out = chunks;
    return RF_OK;
}

/* A glance at the first rows. */
static bool looks_scattered(const rf_vector *rows) {
    int64_t last = 0;
    for (int64_t i = 0; i < rf_min64(rows->count, 256); i++) {
        if (!rf_vector_is_valid(rows, i))
            continue;
        const int64_t row = rf_lane_load(rows->data, rows->lane, i);
        if (row < last)
            return true;
        last = row;
    }
    return false;
}

static rf_status take(rf_job *job, const rf_series *series, const rf_series *indices) {
    RF_TRY(rf_series_check(&job->cx, indices));
    RF_TRY(check_type(job, indices, RF_TYPE_INTEGER, "indices must be integers"));
    const rf_storage of_indices = rf_storage_of(&indices->model);
    rf_storage storage = rf_storage_of(&series->model);
    storage.encoding = encoding_with(of_indices.encoding & RF_ANY_RUNS, has_dictionary(&storage));
    storage.end_lane = of_indices.end_lane;
    storage.row_count = indices->row_count;
    rf_builder *builder;
    RF_TRY(rf_job_builder(job, series->model.type, storage, &builder));
    const rf_chunk *chunks = series->chunks;
    int64_t reads_left = rf_series_describe(indices).run_count;
    bool may_index = series->model.layout == RF_LAYOUT_RUNS;
    for (rf_walk walk = {.series = {indices}}; rf_walk_next(job, &walk);) {
        rf_column rows, taken;
        RF_TRY(rf_walk_column(job, &walk, 0, &rows));
        RF_TRY(rf_column_resolve(&job->cx, &job->scratch, &rows, &rows));
        if (may_index && (job->cx.counters[RF_COUNTER_SEARCH_READS] > RF_BATCH_ENTRIES / 2 ||
                          looks_scattered(&rows.values))) {
            RF_TRY(index_chunks(job, series, reads_left, &chunks));
            may_index = false;
        }
        reads_left -= rows.values.count;
        RF_TRY(rf_chunks_take(&job->cx, &job->scratch, series->model.type, chunks,
                              series->chunk_count, &rows.values, &taken));
        taken.ends = rows.ends;
        taken.row_count = rows.row_count;
        RF_TRY(rf_builder_append(&job->cx, builder, &taken));
    }
    return rf_job_build(job, builder);
}

rf_status rf_series_take(const rf_series *series, const rf_series *indices, rf_series **out,
                         rf_error *error) {
    RF_RUN_JOB(series, take(&job, series, indices), out, error);
}
