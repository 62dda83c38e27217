/* The exact median of a percentage, from a histogram. A run adds its length to one bar, so the
 * cost follows runs. */
#include "plantdb.h"

typedef struct histogram {
    int64_t row_count, bars[FULL_LOAD + 1];
} histogram;

static rf_status add(void *context, const rf_inputs *inputs, rf_error *error) {
    (void)context;
    const int32_t *loads = inputs->values;
    for (int64_t i = 0; i < inputs->count; i++) {
        if (loads[i] < 0 || loads[i] > FULL_LOAD)
            return rf_fail(error, RF_ERROR_VALUE, "%d is not a percentage", (int)loads[i]);
        histogram *group = inputs->states[i];
        group->bars[loads[i]] += inputs->row_counts[i];
        group->row_count += inputs->row_counts[i];
    }
    return RF_OK;
}

static rf_status merge(void *context, void *state, const void *other, rf_error *error) {
    (void)context, (void)error;
    histogram *group = state;
    const histogram *more = other;
    for (int load = 0; load <= FULL_LOAD; load++)
        group->bars[load] += more->bars[load];
    group->row_count += more->row_count;
    return RF_OK;
}

static rf_status finish(void *context, const void *const *states, rf_outputs *out,
                        rf_error *error) {
    (void)context, (void)error;
    int32_t *medians = out->values;
    for (int64_t i = 0; i < out->count; i++) {
        const histogram *group = states[i];
        int32_t load = 0;
        for (int64_t seen = group->bars[0]; 2 * seen < group->row_count; seen += group->bars[load])
            load++;
        medians[i] = load;
        out->is_null[i] = group->row_count == 0;
    }
    return RF_OK;
}

rf_status register_median(rf_session *session, rf_error *error) {
    const rf_custom_aggregate median = {.argument_format = "i",
                                        .result_format = "i",
                                        .state_size = sizeof(histogram),
                                        .reads_runs = true,
                                        .add = add,
                                        .merge = merge,
                                        .finish = finish};
    return rf_register_aggregate(session, "median_load", &median, error);
}
