#include "exec/table/survey.h"

#include "exec/table/run_reader.h"
#include "kernels/base/thresholds.h"

typedef struct tally {
    rf_survey *survey;
    double payload; /* of all runs' values */
} tally;

static rf_status add_runs(rf_context *cx, rf_arena *scratch, tally *self,
                          const rf_run_batch *runs) {
    rf_survey *survey = self->survey;
    rf_profile *profile = &survey->profile;
    const rf_vector *values = &runs->values;
    const int64_t valid_before = profile->run_count - profile->null_run_count;
    for (int64_t i = 0; i < values->count; i++) {
        const int size = 63 - __builtin_clzll((uint64_t)runs->lengths[i]);
        const bool is_null = !rf_vector_is_valid(values, i);
        survey->histogram[rf_min64(size, RF_HISTOGRAM_SIZE - 1)]++;
        profile->null_run_count += is_null;
        profile->null_count += is_null ? runs->lengths[i] : 0;
    }
    profile->run_count += values->count;
    if (profile->run_count - profile->null_run_count == valid_before)
        return RF_OK;

    rf_bounds bounds, *all = &survey->bounds;
    int64_t payload;
    RF_TRY(rf_vector_valid_bounds(cx, scratch, values, &bounds));
    *all = valid_before == 0
               ? bounds
               : (rf_bounds){all->known && bounds.known, rf_min64(all->min, bounds.min),
                             rf_max64(all->max, bounds.max)};
    RF_TRY(rf_vector_payload(cx, scratch, values, &payload));
    self->payload += (double)payload;
    if (!survey->values)
        return RF_OK;
    const rf_column keys = rf_column_flat(*values);
    int32_t *ids;
    RF_ALLOC(cx, scratch, ids, values->count);
    return rf_groups_assign(cx, scratch, survey->values, &keys, values->validity, ids);
}

rf_status rf_survey_column(rf_context *cx, rf_arena *arena, const rf_table_column *column,
                           int64_t most_values, rf_survey *out) {
    const rf_type *type = column->field.type;
    RF_TRY(rf_type_check_readable(cx, type));
    *out = (rf_survey){.profile = {.value_class = rf_value_class_of(type),
                                   .row_count = rf_table_column_rows(column),
                                   .column_rows = rf_table_column_rows(column),
                                   .width = rf_value_width(type, (rf_bounds){0})}};
    rf_profile *profile = &out->profile;
    rf_arena *scratch;
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    RF_TRY(rf_groups_create(cx, arena, &column->field.type, 1, true, &out->values));
    tally all = {.survey = out};
    for (rf_run_reader reader = {.column = column}; !rf_run_reader_is_done(&reader);) {
        rf_run_batch runs;
        rf_arena_reset(scratch);
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_run_reader_next(cx, scratch, &reader, RF_BATCH_ENTRIES, &runs));
        RF_TRY(add_runs(cx, scratch, &all, &runs));
        if (out->values && (profile->distinct_count = rf_groups_count(out->values)) > most_values)
            out->values = NULL;
    }
    rf_arena_destroy(scratch);
    const int64_t valid_runs = profile->run_count - profile->null_run_count;
    profile->fewest_runs = profile->run_count;
    profile->payload = all.payload / (double)rf_max64(valid_runs, 1);
    if (!out->values) {
        const int64_t estimate = column->distinct_count ? column->distinct_count : valid_runs;
        profile->distinct_count = rf_min64(rf_max64(profile->distinct_count, estimate), valid_runs);
    }
    return RF_OK;
}
