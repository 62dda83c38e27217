/* The workload's custom source, operators, functions and aggregates. Each counts what it sees. */
#include <stdlib.h>

#include "kernels/base/context.h"
#include "tests/support/workload.h"

static void count_release(void *context) {
    ((workload *)context)->releases++;
}

typedef struct feed_cursor {
    workload *data;
    const rf_scan_request *request;
    int64_t row, end_row;
    int32_t states[WORKLOAD_FEED_BATCH], ends[WORKLOAD_FEED_BATCH]; /* used again for each batch */
    rf_memory *memory;
} feed_cursor;

static const rf_plain_column feed_columns[] = {{.name = "id", .format = "l"},
                                               {.name = "state", .format = "i", .has_runs = true}};

static rf_status open_feed(void *context, const rf_scan_request *request, void **out,
                           rf_error *error) {
    workload *data = context;
    feed_cursor *cursor = calloc(1, sizeof *cursor);
    cursor->data = data;
    cursor->request = request;
    cursor->row = data->row_count * request->part / WORKLOAD_FEED_PARTS;
    cursor->end_row = data->row_count * (request->part + 1) / WORKLOAD_FEED_PARTS;
    data->open_cursors++;
    *out = cursor;
    return rf_memory_create(NULL, 1 << 20, &cursor->memory, error);
}

static rf_status next_feed(void *state, struct ArrowArray *out, rf_error *error) {
    feed_cursor *cursor = state;
    workload *data = cursor->data;
    if (rf_memory_used(cursor->memory) != 0)
        return rf_fail(error, RF_ERROR_INVALID, "the last batch was not released");
    if (++data->feed_batches == data->failing_batch)
        return rf_fail(error, RF_ERROR_IO, "the disk is gone");
    const int64_t count = rf_min64(WORKLOAD_FEED_BATCH, cursor->end_row - cursor->row);
    if (count == 0)
        return RF_OK;
    int64_t runs = 0;
    for (int32_t i = 0; i < count; i++) {
        runs += i == 0 || (cursor->row + i) % WORKLOAD_STATE_RUN == 0;
        cursor->states[runs - 1] = workload_state(cursor->row + i);
        cursor->ends[runs - 1] = i + 1;
    }
    const rf_plain_column all[] = {
        {"id", "l", .values = data->ids + cursor->row},
        {"state", "i", cursor->states, .has_runs = true, cursor->ends, runs}};
    rf_plain_column wanted[2];
    for (int c = 0; c < cursor->request->column_count; c++)
        wanted[c] = all[cursor->request->columns[c]];
    cursor->row += count;
    return rf_plain_batch(cursor->memory, wanted, cursor->request->column_count, count, out, error);
}

static void close_feed(void *state) {
    feed_cursor *cursor = state;
    cursor->data->open_cursors--;
    rf_memory_release(cursor->memory);
    free(cursor);
}

/* These compute without a sign, so that a fuzzer's large values wrap. */

static rf_status twice(void *context, const void *const *args, rf_outputs *out, rf_error *error) {
    (void)error;
    ((workload *)context)->function_values += out->count;
    for (int64_t i = 0; i < out->count; i++)
        ((uint64_t *)out->values)[i] = 2 * ((const uint64_t *)args[0])[i];
    return RF_OK;
}

static rf_status add_total(void *context, const rf_inputs *inputs, rf_error *error) {
    (void)error;
    ((workload *)context)->aggregate_values += inputs->count;
    const uint64_t *values = inputs->values;
    for (int64_t i = 0; i < inputs->count; i++)
        *(uint64_t *)inputs->states[i] +=
            values[i] * (uint64_t)(inputs->row_counts ? inputs->row_counts[i] : 1);
    return RF_OK;
}

static rf_status merge_total(void *context, void *state, const void *other, rf_error *error) {
    (void)context, (void)error;
    *(uint64_t *)state += *(const uint64_t *)other;
    return RF_OK;
}

static rf_status finish_total(void *context, const void *const *states, rf_outputs *out,
                              rf_error *error) {
    (void)context, (void)error;
    for (int64_t i = 0; i < out->count; i++)
        ((int64_t *)out->values)[i] = *(const int64_t *)states[i];
    return RF_OK;
}

static rf_status pass(void *cursor, struct ArrowArrayStream *input, struct ArrowArray *out,
                      rf_error *error) {
    if (input->get_next(input, out) != 0)
        return rf_fail(error, RF_ERROR_IO, "no input");
    for (int c = 0; out->release && c < out->n_children; c++)
        ((workload *)cursor)->operator_run_batches += out->children[c]->n_children == 2;
    return RF_OK;
}

rf_status workload_add_extensions(workload *data, rf_session *session, rf_error *error) {
    static const char *const names[][3] = {{"twice_rows", "total_rows", "passed_rows"},
                                           {"twice", "total", "passed"}};
    for (int on_runs = 0; on_runs < 2; on_runs++) {
        const rf_custom_function function = {data,    count_release, (const char *[]){"l"}, 1, "l",
                                             on_runs, twice};
        const rf_custom_aggregate aggregate = {data,      count_release,   "l",
                                               "l",       sizeof(int64_t), on_runs,
                                               add_total, merge_total,     finish_total};
        const rf_custom_operator custom = {data, count_release, on_runs, .next = pass};
        RF_TRY(rf_register_function(session, names[on_runs][0], &function, error));
        RF_TRY(rf_register_aggregate(session, names[on_runs][1], &aggregate, error));
        RF_TRY(rf_register_operator(session, names[on_runs][2], &custom, error));
    }
    const rf_custom_source feed = {data,      count_release, data->row_count, WORKLOAD_FEED_PARTS,
                                   open_feed, next_feed,     close_feed};
    struct ArrowSchema schema;
    RF_TRY(rf_plain_schema(rf_session_memory(session), feed_columns, 2, &schema, error));
    return rf_register_source(session, "feed", &schema, &feed, error);
}
