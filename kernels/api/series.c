#include "kernels/api/series.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/arrow/schema.h"
#include "kernels/base/thresholds.h"

/* Jobs */

rf_status rf_job_start_in(rf_job *job, rf_memory *memory, rf_error *error) {
    *job = (rf_job){.cx = rf_context_make(NULL, error)};
    RF_TRY(rf_memory_acquire(memory, &job->cx.memory, error));
    job->plan = job->scratch = rf_arena_make(job->cx.memory);
    rf_owner *owner;
    RF_TRY(rf_owner_create(&job->cx, &owner));
    job->arena = &owner->arena;
    job->result = rf_arena_objects(&job->cx, job->arena, 1, sizeof *job->result);
    if (!job->result) {
        rf_owner_release(owner);
        return RF_ERROR_MEMORY;
    }
    job->result->owner = job->result->arrays_owner = job->result->values_owner = owner;
    return RF_OK;
}

rf_status rf_job_start(rf_job *job, const rf_series *first, rf_error *error) {
    if (!first) {
        *job = (rf_job){.cx.error = error};
        return rf_series_check(&job->cx, first);
    }
    RF_TRY(rf_job_start_in(job, first->owner->arena.memory, error));
    job->cx.simd = first->simd;
    return RF_OK;
}

rf_status rf_job_finish(rf_job *job, rf_status status, rf_series **out) {
    rf_arena_destroy(&job->scratch);
    rf_arena_destroy(&job->plan);
    if (out && status == RF_OK) {
        job->result->simd = job->cx.simd;
        memcpy(job->result->counters, job->cx.counters, sizeof job->cx.counters);
    } else {
        rf_series_release(job->result);
    }
    if (out)
        *out = status == RF_OK ? job->result : NULL;
    rf_memory_release(job->cx.memory);
    return status;
}

void rf_series_release(rf_series *series) {
    if (series)
        rf_owner_release(series->owner);
}

rf_status rf_series_check(rf_context *cx, const rf_series *series) {
    return series ? RF_OK : RF_FAIL(cx, RF_ERROR_INVALID, "a series is NULL");
}

rf_status rf_series_check_pair(rf_context *cx, const rf_series *first, const rf_series *second) {
    RF_TRY(rf_series_check(cx, second));
    if (first->row_count != second->row_count)
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "the operands differ in length: %" PRId64 " and %" PRId64 " rows",
                       first->row_count, second->row_count);
    return RF_OK;
}

/* Results */

static rf_status set_model(rf_job *job, const rf_array *model) {
    job->result->model = *model;
    job->result->type_name = rf_type_name(model->type);
    while (model->layout == RF_LAYOUT_RUNS || model->layout == RF_LAYOUT_DICTIONARY)
        model = model->children;
    return rf_export_format(&job->cx, job->arena, model, &job->result->format);
}

rf_status rf_job_set(rf_job *job, const rf_array *model, const rf_array *arrays,
                     int64_t array_count) {
    rf_series *result = job->result;
    result->chunk_count = result->row_count = 0;
    RF_NEW(&job->cx, job->arena, result->chunks, array_count);
    for (int64_t i = 0; i < array_count; i++) {
        if (arrays[i].row_count == 0)
            continue;
        result->chunks[result->chunk_count++] =
            (rf_chunk){.first_row = result->row_count, .array = &arrays[i]};
        result->row_count += arrays[i].row_count;
    }
    return set_model(job, model);
}

rf_status rf_job_share(rf_job *job, const rf_series *series) {
    rf_series *result = job->result;
    RF_TRY(rf_arena_hold(&job->cx, job->arena, series->arrays_owner));
    result->arrays_owner = series->arrays_owner;
    result->values_owner = series->values_owner;
    result->chunk_count = series->chunk_count;
    result->row_count = series->row_count;
    RF_NEW(&job->cx, job->arena, result->chunks, series->chunk_count);
    for (int64_t i = 0; i < series->chunk_count; i++)
        result->chunks[i] =
            (rf_chunk){.first_row = series->chunks[i].first_row, .array = series->chunks[i].array};
    return set_model(job, &series->model);
}

rf_status rf_job_builder(rf_job *job, const rf_type *type, rf_storage storage, rf_builder **out) {
    RF_TRY(rf_type_copy(&job->cx, job->arena, type, &type));
    return rf_builder_create(&job->cx, job->arena, type, &storage, out);
}

rf_status rf_job_build(rf_job *job, rf_builder *builder) {
    rf_array *array;
    RF_NEW(&job->cx, job->arena, array, 1);
    RF_TRY(rf_builder_finish(&job->cx, builder, array));
    return rf_job_set(job, array, array, 1);
}

rf_status rf_job_join(rf_job *job, const rf_series *const *parts, int64_t part_count,
                      rf_storage storage) {
    for (int64_t i = 0; i < part_count; i++)
        if (__builtin_add_overflow(storage.row_count, parts[i]->row_count, &storage.row_count))
            return RF_FAIL(&job->cx, RF_ERROR_OVERFLOW,
                           "the result would have more than %" PRId64 " rows", INT64_MAX);
    rf_builder *builder;
    RF_TRY(rf_job_builder(job, parts[0]->model.type, storage, &builder));
    for (int64_t i = 0; i < part_count; i++)
        for (int64_t chunk = 0; chunk < parts[i]->chunk_count; chunk++) {
            const rf_array *array = parts[i]->chunks[chunk].array;
            RF_TRY(rf_builder_append_array(&job->cx, builder, array, 0, array->row_count));
        }
    return rf_job_build(job, builder);
}

/* Walks */

bool rf_walk_next(rf_job *job, rf_walk *walk) {
    const int count = walk->series[1] ? 2 : 1;
    rf_arena_reset(&job->scratch);
    walk->row += walk->row_count;
    walk->row_count = walk->series[0]->row_count - walk->row;
    if (walk->row_count == 0)
        return false;
    for (int i = 0; i < count; i++) {
        rf_array_reader *reader = &walk->readers[i];
        if (!reader->array || reader->end == reader->array->row_count)
            *reader = rf_reader_at(walk->series[i]->chunks[walk->next_chunk[i]++].array, 0);
        walk->row_count = rf_min64(walk->row_count, rf_reader_reach(reader, RF_BATCH_ENTRIES));
    }
    for (int i = 0; i < count; i++)
        rf_reader_step(&walk->readers[i], walk->row_count);
    return true;
}

rf_status rf_walk_column(rf_job *job, const rf_walk *walk, int operand, rf_column *out) {
    return rf_reader_window(&job->cx, &job->scratch, &walk->readers[operand], out);
}

rf_series_info rf_series_describe(const rf_series *series) {
    if (!series)
        return (rf_series_info){0};
    const rf_array *model = &series->model;
    const int64_t *counters = series->counters;
    rf_series_info info = {.type = series->type_name.text,
                           .format = series->format,
                           .encoding = rf_encodings_name(rf_array_encoding(model)),
                           .run_end_width =
                               model->layout == RF_LAYOUT_RUNS ? 8 * rf_lane_width(model->lane) : 0,
                           .row_count = series->row_count,
                           .chunk_count = series->chunk_count,
                           .decodes = counters[RF_COUNTER_DECODES],
                           .rows_decoded = counters[RF_COUNTER_ROWS_DECODED],
                           .bytes_decoded = counters[RF_COUNTER_BYTES_DECODED],
                           .rows_expanded = counters[RF_COUNTER_ROWS_EXPANDED],
                           .cursor_reads = counters[RF_COUNTER_CURSOR_READS],
                           .search_reads = counters[RF_COUNTER_SEARCH_READS],
                           .index_reads = counters[RF_COUNTER_INDEX_READS]};
    for (int64_t i = 0; i < series->chunk_count; i++) {
        info.run_count += rf_array_entry_count(series->chunks[i].array);
        info.bytes += rf_array_bytes(series->chunks[i].array);
        info.index_bytes += series->chunks[i].index.bytes;
    }
    return info;
}
