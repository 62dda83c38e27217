/* Changing a series' encoding, and equality that does not see it. */
#include <string.h>

#include "kernels/api/series.h"
#include "kernels/arrow/adapter.h"
#include "kernels/base/thresholds.h"
#include "kernels/column/box.h"

static rf_status encode(rf_job *job, const rf_series *series, const rf_encode_options *given) {
    const rf_encode_options options = given ? *given : (rf_encode_options){0};
    const int width = options.run_end_width ? options.run_end_width : 32;
    if (width != 16 && width != 32 && width != 64)
        return RF_FAIL(&job->cx, RF_ERROR_INVALID, "run ends have 16, 32 or 64 bits, not %d",
                       width);
    if (options.without_runs && !options.dictionary)
        return RF_FAIL(&job->cx, RF_ERROR_INVALID, "without_runs needs a dictionary");
    const rf_storage storage = {.encoding = options.without_runs ? RF_DICTIONARY
                                            : options.dictionary ? RF_DICTIONARY_RUNS
                                                                 : RF_RUNS,
                                .end_lane = RF_LANE_I16 + width / 32,
                                .code_lane = RF_LANE_I32};
    return rf_job_join(job, &series, 1, storage);
}

rf_status rf_series_encode(const rf_series *series, const rf_encode_options *options,
                           rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, encode(&job, series, options), out, error);
}

/* Decoding */

static bool is_read_by(const rf_array *model, const rf_consumer *consumer) {
    const int widths = consumer->run_end_widths;
    if (model->layout == RF_LAYOUT_RUNS &&
        (!consumer->reads_runs || (widths && !(widths & 8 * rf_lane_width(model->lane)))))
        return false;
    if (model->layout == RF_LAYOUT_DICTIONARY && !consumer->reads_dictionaries)
        return false;
    for (int i = 0; i < rf_array_child_count(model); i++)
        if (!is_read_by(&model->children[i], consumer))
            return false;
    return true;
}

static rf_status flatten(rf_job *job, const rf_series *const *parts, int64_t part_count,
                         const void *unused) {
    if (rf_are_batches(parts, part_count))
        return rf_job_by_column(job, parts, part_count, flatten, unused);
    RF_TRY(rf_job_join(job, parts, part_count, (rf_storage){0}));
    if (!is_read_by(&parts[0]->model, &(rf_consumer){.reads_dictionaries = true})) {
        rf_tally(&job->cx, RF_COUNTER_DECODES, 1);
        rf_tally(&job->cx, RF_COUNTER_ROWS_DECODED, job->result->row_count);
        rf_tally(&job->cx, RF_COUNTER_BYTES_DECODED, rf_array_bytes(&job->result->model));
    }
    return RF_OK;
}

static rf_status decode(rf_job *job, const rf_series *series) {
    return is_read_by(&series->model, &(rf_consumer){0}) ? rf_job_share(job, series)
                                                         : flatten(job, &series, 1, NULL);
}

rf_status rf_series_decode(const rf_series *series, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, decode(&job, series), out, error);
}

/* Adapting. Record batches go through the adapter column by column, and any other series as the one
 * column of a batch. */

typedef struct adaptation {
    rf_job *job;
    rf_adapter *adapter;
    bool of_batches;
    rf_buffer arrays;
} adaptation;

static rf_status keep_batch(adaptation *work) {
    rf_job *job = work->job;
    rf_owner *owner;
    const rf_array *batch;
    RF_TRY(rf_adapter_take(&job->cx, work->adapter, &owner, &batch));
    if (!batch)
        return RF_OK;
    const rf_status status = rf_arena_hold(&job->cx, job->arena, owner);
    rf_owner_release(owner);
    RF_TRY(status);
    return rf_buffer_append(&job->cx, job->arena, &work->arrays,
                            work->of_batches ? batch : batch->children, sizeof *batch);
}

static rf_status adapt_chunk(adaptation *work, const rf_array *chunk, rf_array *arrays,
                             rf_column *columns, int column_count) {
    rf_job *job = work->job;
    for (int i = 0; i < column_count; i++)
        arrays[i] = work->of_batches ? rf_array_field(chunk, i) : *chunk;
    for (int64_t row = 0, count; row < chunk->row_count; row += count) {
        rf_arena_reset(&job->scratch);
        count = chunk->row_count - row;
        for (int i = 0; i < column_count; i++)
            count = rf_min64(count, rf_array_reach(&arrays[i], row, RF_BATCH_ENTRIES));
        for (int i = 0; i < column_count; i++)
            RF_TRY(rf_array_window(&job->cx, &job->scratch, &arrays[i], row, count, &columns[i]));
        for (int64_t done = 0; done < count;) {
            RF_TRY(rf_adapter_add(&job->cx, work->adapter, columns, count, &done));
            if (rf_adapter_is_full(work->adapter))
                RF_TRY(keep_batch(work));
        }
    }
    return RF_OK;
}

static rf_status run_adapter(rf_job *job, const rf_series *series, rf_adapter_spec spec) {
    adaptation work = {.job = job, .of_batches = rf_are_batches(&series, 1)};
    const rf_type *type = series->model.type;
    const rf_field whole = {"values", type, rf_array_encoding(&series->model)};
    rf_array wrapped, *arrays;
    rf_column *columns;
    spec.fields = work.of_batches ? type->children : &whole;
    spec.field_count = work.of_batches ? type->child_count : 1;
    if (spec.requested && !work.of_batches) {
        RF_TRY(rf_array_struct(&job->cx, &job->plan, &whole, spec.requested, 1, 0, &wrapped));
        spec.requested = &wrapped;
    }
    RF_TRY(rf_adapter_create(&job->cx, job->arena, &spec, &work.adapter));
    RF_NEW(&job->cx, &job->plan, arrays, spec.field_count);
    RF_NEW(&job->cx, &job->plan, columns, spec.field_count);
    for (int64_t i = 0; i < series->chunk_count; i++)
        RF_TRY(adapt_chunk(&work, series->chunks[i].array, arrays, columns, spec.field_count));
    RF_TRY(keep_batch(&work));
    const rf_array *model = rf_adapter_model(work.adapter);
    return rf_job_set(job, work.of_batches ? model : model->children, work.arrays.data,
                      work.arrays.size / (int64_t)sizeof *model);
}

static rf_status adapt(rf_job *job, const rf_series *series, const rf_consumer *consumer,
                       const struct ArrowSchema *requested) {
    rf_adapter_spec spec = {.max_rows = rf_max64(series->row_count, 1), .in_one_piece = true};
    rf_array model;
    if (consumer)
        spec.consumer = *consumer;
    RF_TRY(rf_consumer_check(&job->cx, &spec.consumer));
    if (requested) {
        RF_TRY(rf_import_schema(&job->cx, &job->plan, requested, &model));
        spec.requested = rf_type_equal(model.type, series->model.type) ? &model : NULL;
    }
    if (spec.requested ? rf_same_model(&model, &series->model)
                       : is_read_by(&series->model, &spec.consumer))
        return rf_job_share(job, series);
    return run_adapter(job, series, spec);
}

rf_status rf_series_adapt(const rf_series *series, const rf_consumer *consumer,
                          const struct ArrowSchema *requested, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, adapt(&job, series, consumer, requested), out, error);
}

/* Equality */

static bool entries_identical(const rf_vector *a, const rf_vector *b, int64_t i) {
    const int64_t width = rf_lane_width(a->lane);
    if (a->lane == RF_LANE_BOX)
        return rf_box_identical(((const rf_box *)a->data)[i], ((const rf_box *)b->data)[i]);
    if (a->lane == RF_LANE_STRING)
        return rf_string_equal(((const rf_string *)a->data)[i], ((const rf_string *)b->data)[i]);
    return memcmp((const char *)a->data + i * width, (const char *)b->data + i * width,
                  (size_t)width) == 0;
}

/* Entries with the same bytes are identical in every lane, so whole blocks are tried first. */
static bool vectors_identical(const rf_vector *a, const rf_vector *b) {
    const int64_t width = rf_lane_width(a->lane);
    for (int64_t first = 0; first < a->count; first += 64) {
        uint64_t valid = rf_bits_word(a->validity, first / 64, a->count);
        if (valid != rf_bits_word(b->validity, first / 64, a->count))
            return false;
        if (a->lane == RF_LANE_BIT) {
            if ((((const uint64_t *)a->data)[first / 64] ^
                 ((const uint64_t *)b->data)[first / 64]) &
                valid)
                return false;
        } else if (valid && memcmp((const char *)a->data + first * width,
                                   (const char *)b->data + first * width,
                                   (size_t)(rf_min64(a->count - first, 64) * width)) != 0) {
            for (; valid; valid &= valid - 1)
                if (!entries_identical(a, b, first + __builtin_ctzll(valid)))
                    return false;
        }
    }
    return true;
}

static rf_status equals(rf_job *job, const rf_series *a, const rf_series *b, bool *out) {
    RF_TRY(rf_series_check(&job->cx, b));
    *out = a->row_count == b->row_count && rf_type_equal(a->model.type, b->model.type);
    const bool by_column = rf_are_batches((const rf_series *[]){a, b}, 2);
    for (int i = 0; by_column && *out && i < a->model.type->child_count; i++) {
        const rf_series *left, *right;
        RF_TRY(rf_series_column(job, a, i, &left));
        RF_TRY(rf_series_column(job, b, i, &right));
        RF_TRY(equals(job, left, right, out));
    }
    for (rf_walk walk = {.series = {a, b}}; !by_column && *out && rf_walk_next(job, &walk);) {
        rf_column sides[2];
        for (int i = 0; i < 2; i++) {
            RF_TRY(rf_walk_column(job, &walk, i, &sides[i]));
            RF_TRY(rf_column_resolve(&job->cx, &job->scratch, &sides[i], &sides[i]));
        }
        RF_TRY(rf_columns_align(&job->cx, &job->scratch, sides, 2));
        *out = vectors_identical(&sides[0].values, &sides[1].values);
    }
    return RF_OK;
}

rf_status rf_series_equals(const rf_series *a, const rf_series *b, bool *out, rf_error *error) {
    RF_RUN_JOB(a, equals(&job, a, b, out), NULL, error);
}
