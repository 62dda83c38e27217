/* Series from Arrow and from plain C values, and back to Arrow. */
#include <inttypes.h>

#include "kernels/api/series.h"
#include "kernels/arrow/export.h"
#include "kernels/arrow/stream.h"
#include "kernels/column/scalar.h"

/* In */

static rf_status from_array(rf_job *job, const struct ArrowSchema *schema,
                            struct ArrowArray *source) {
    rf_array model, *array;
    if (!source)
        return RF_FAIL(&job->cx, RF_ERROR_INVALID, "the array is NULL");
    RF_NEW(&job->cx, job->arena, array, 1);
    RF_TRY(rf_import_schema(&job->cx, job->arena, schema, &model));
    RF_TRY(rf_type_check_readable(&job->cx, model.type));
    RF_TRY(rf_import_array(&job->cx, job->arena, &model, source, array));
    return rf_job_set(job, &model, array, 1);
}

rf_status rf_series_from_array(rf_memory *memory, const struct ArrowSchema *schema,
                               struct ArrowArray *array, rf_series **out, rf_error *error) {
    rf_job job;
    rf_status status = rf_job_start_in(&job, memory, error);
    if (status == RF_OK)
        status = from_array(&job, schema, array);
    if (array && array->release) /* it failed before the move */
        array->release(array);
    return rf_job_finish(&job, status, out);
}

static rf_status from_stream(rf_job *job, struct ArrowArrayStream *stream) {
    rf_stream_reader *reader;
    const rf_array *arrays;
    int64_t array_count;
    RF_TRY(rf_stream_open(&job->cx, job->arena, stream, false, &reader));
    RF_TRY(rf_type_check_readable(&job->cx, reader->model.type));
    RF_TRY(rf_stream_read_all(&job->cx, job->arena, reader, &arrays, &array_count));
    return rf_job_set(job, &reader->model, arrays, array_count);
}

rf_status rf_series_from_stream(rf_memory *memory, struct ArrowArrayStream *stream, rf_series **out,
                                rf_error *error) {
    rf_job job;
    rf_status status = rf_job_start_in(&job, memory, error);
    if (status == RF_OK)
        status = from_stream(&job, stream);
    if (stream && stream->release)
        stream->release(stream);
    return rf_job_finish(&job, status, out);
}

static void release_nothing(struct ArrowArray *array) {
    array->release = NULL;
}

static rf_status from_values(rf_job *job, const char *format, const void *values,
                             int64_t row_count) {
    rf_array model = {.layout = RF_LAYOUT_FIXED}, borrowed;
    RF_TRY(rf_import_format(&job->cx, &job->plan, format ? format : "", &model.type));
    model.lane = model.type->lane;
    if (model.lane > RF_LANE_F64 || model.type->id == RF_TYPE_NULL)
        return RF_FAIL(&job->cx, RF_ERROR_TYPE, "a C array cannot hold values of type %s",
                       rf_type_name(model.type).text);
    const void *buffers[] = {NULL, values};
    const struct ArrowArray source = {
        .length = row_count, .n_buffers = 2, .buffers = buffers, .release = release_nothing};
    rf_builder *builder;
    RF_TRY(rf_import_borrowed(&job->cx, &job->plan, &model, &source, &borrowed));
    RF_TRY(rf_job_builder(job, model.type, (rf_storage){.row_count = row_count}, &builder));
    RF_TRY(rf_builder_append_array(&job->cx, builder, &borrowed, 0, row_count));
    return rf_job_build(job, builder);
}

rf_status rf_series_from_values(rf_memory *memory, const char *format, const void *values,
                                int64_t row_count, rf_series **out, rf_error *error) {
    rf_job job;
    const rf_status status = rf_job_start_in(&job, memory, error);
    return rf_job_finish(
        &job, status == RF_OK ? from_values(&job, format, values, row_count) : status, out);
}

static rf_status repeat(rf_job *job, rf_scalar scalar, int64_t row_count) {
    if (row_count < 0)
        return RF_FAIL(&job->cx, RF_ERROR_INVALID, "the row count is negative: %" PRId64,
                       row_count);
    const rf_type *type;
    rf_value value;
    rf_column run = {.row_count = row_count, .ends = &row_count};
    rf_builder *builder;
    RF_TRY(rf_value_from_scalar(&job->cx, &job->plan, scalar, &type, &value));
    RF_TRY(rf_vector_repeat(&job->cx, &job->plan, type, value, 1, &run.values));
    RF_TRY(rf_job_builder(job, type, (rf_storage){RF_RUNS, .end_lane = RF_LANE_I32}, &builder));
    RF_TRY(rf_builder_append(&job->cx, builder, &run));
    return rf_job_build(job, builder);
}

rf_status rf_series_repeat(rf_memory *memory, rf_scalar value, int64_t row_count, rf_series **out,
                           rf_error *error) {
    rf_job job;
    const rf_status status = rf_job_start_in(&job, memory, error);
    return rf_job_finish(&job, status == RF_OK ? repeat(&job, value, row_count) : status, out);
}

/* Out */

static rf_status to_array(rf_job *job, const rf_series *series, struct ArrowSchema *schema,
                          struct ArrowArray *out) {
    if (series->chunk_count != 1) {
        RF_TRY(rf_job_concat(job, &series, 1));
        series = job->result;
    }
    const rf_array *array = series->chunk_count ? series->chunks->array : &series->model;
    if (schema)
        RF_TRY(rf_export_schema(&job->cx, array, "", NULL, schema));
    const rf_status status =
        out ? rf_export_array(&job->cx, series->arrays_owner, array, out) : RF_OK;
    if (status != RF_OK && schema)
        schema->release(schema);
    return status;
}

rf_status rf_series_to_array(const rf_series *series, struct ArrowSchema *schema,
                             struct ArrowArray *array, rf_error *error) {
    if (schema)
        schema->release = NULL;
    if (array)
        array->release = NULL;
    RF_RUN_JOB(series, to_array(&job, series, schema, array), NULL, error);
}

typedef struct chunk_stream {
    const rf_series *series;
    int64_t next;
} chunk_stream;

static rf_status stream_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    return rf_export_schema(cx, &((chunk_stream *)state)->series->model, "", NULL, out);
}

static rf_status stream_next(rf_context *cx, void *state, struct ArrowArray *out) {
    chunk_stream *stream = state;
    const rf_series *series = stream->series;
    if (stream->next == series->chunk_count)
        return RF_OK;
    return rf_export_array(cx, series->arrays_owner, series->chunks[stream->next++].array, out);
}

static rf_status to_stream(rf_job *job, const rf_series *series, struct ArrowArrayStream *out) {
    chunk_stream *state;
    RF_NEW(&job->cx, job->arena, state, 1);
    RF_TRY(rf_arena_hold(&job->cx, job->arena, series->owner));
    state->series = series;
    return rf_stream_make(&job->cx, job->result->owner,
                          (rf_stream_source){stream_schema, stream_next, state}, out);
}

rf_status rf_series_to_stream(const rf_series *series, struct ArrowArrayStream *out,
                              rf_error *error) {
    out->release = NULL;
    RF_RUN_JOB(series, to_stream(&job, series, out), NULL, error);
}
