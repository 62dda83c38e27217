/* The life of a result, and the public calls that read one. */
#include "exec/result.h"

#include <inttypes.h>
#include <string.h>

#include "exec/session.h"
#include "kernels/arrow/stream.h"
#include "kernels/base/counters.h"
#include "kernels/base/parallel.h"
#include "kernels/column/scalar.h"

enum { POLL_NANOSECONDS = 20 * 1000 * 1000 };

static void copy_progress(rf_result *result) {
    if (!result->worker)
        return;
    const rf_run *run = result->worker->run;
    atomic_store_explicit(&result->rows_to_scan, run->rows_to_scan, memory_order_relaxed);
    atomic_store_explicit(&result->rows_scanned, run->rows_scanned, memory_order_release);
}

/* Runs at each check for cancellation on the caller's thread. */
static rf_status poll_caller(rf_context *cx) {
    rf_result *result = cx->poll_state;
    const rf_query_options *options = &result->options;
    copy_progress(result);
    if (!options->poll || rf_roughly_now() < result->next_poll)
        return RF_OK;
    if (options->poll(options->poll_state, rf_result_progress(result))) {
        result->next_poll = rf_roughly_now() + POLL_NANOSECONDS;
        return RF_OK;
    }
    rf_cancel(options->canceller);
    return rf_check_cancelled(cx);
}

static rf_status check_options(rf_context *cx, const rf_query_options *options) {
    if (options->threads < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the thread count is negative: %d", options->threads);
    if (options->parameter_count < 0 || (options->parameter_count > 0 && !options->parameters))
        return RF_FAIL(cx, RF_ERROR_INVALID, "%d parameters are announced, but not given",
                       options->parameter_count);
    return RF_OK;
}

static rf_status set_up(rf_context *cx, rf_owner *owner, rf_session *session,
                        const rf_query_options *options, rf_result **out) {
    rf_result *result;
    RF_NEW(cx, &owner->arena, result, 1);
    RF_TRY(rf_arena_child(cx, &owner->arena, &result->work));
    RF_TRY(rf_arena_hold(cx, result->work, session->owner));
    result->owner = owner;
    result->memory = cx->memory;
    result->options = *options;
    if (!options->canceller)
        result->options.canceller = &result->own_canceller;
    const int threads = options->threads ? options->threads : session->options.threads;
    result->run_options.threads = (int)rf_min64(threads, RF_MAX_THREADS);
    result->run_options.batch_entries = session->options.batch_entries;
    result->next_poll = options->poll ? rf_roughly_now() + POLL_NANOSECONDS : 0;
    /* Planning may load a table, which is the session's; running takes the query's own memory. */
    result->cx = rf_session_context(session, &result->error);
    result->cx.cancelled = (const atomic_bool *)&result->options.canceller->is_set;
    result->cx.poll = poll_caller;
    result->cx.poll_state = result;
    *out = result;
    return RF_OK;
}

rf_status rf_result_create(rf_session *session, const rf_query_options *options, rf_result **out,
                           rf_error *error) {
    static const rf_query_options defaults;
    options = options ? options : &defaults;
    rf_context cx = rf_session_context(session, error);
    RF_TRY(check_options(&cx, options));
    RF_TRY(rf_memory_child(session->memory, &cx.memory, error));
    rf_owner *owner;
    rf_status status = rf_owner_create(&cx, &owner);
    rf_memory_release(cx.memory);
    RF_TRY(status);
    status = set_up(&cx, owner, session, options, out);
    if (status != RF_OK)
        rf_owner_release(owner);
    return status;
}

/* Frees the plan and the run, and lets go of everything that the caller lent. */
static rf_status end_work(rf_result *result, rf_status status) {
    copy_progress(result);
    result->status = status;
    result->worker = NULL;
    result->plan = NULL;
    result->cx.cancelled = NULL;
    result->cx.poll = NULL;
    rf_arena_destroy(result->work);
    return status;
}

static rf_status open_output(rf_result *result, const rf_field *fields, int field_count) {
    rf_context *cx = &result->cx;
    cx->memory = result->memory;
    result->output = (rf_adapter_spec){.fields = fields,
                                       .field_count = field_count,
                                       .consumer = result->options.consumer,
                                       .max_rows = result->most_rows};
    RF_TRY(rf_arena_child(cx, result->work, &result->feed.scratch));
    return rf_adapter_create(cx, &result->owner->arena, &result->output, &result->feed.adapter);
}

static rf_status collect(rf_result *result) {
    const rf_status status = end_work(result, rf_result_gather(result));
    result->is_collected = status == RF_OK;
    return status;
}

rf_status rf_result_start(rf_result *result, const rf_node *plan) {
    /* The adapter does the work of a last MaterializeFlat, straight into the output. */
    if (!result->options.consumer.reads_runs && strcmp(plan->kind->name, "MaterializeFlat") == 0 &&
        !result->options.consumer.forbid_decoding)
        plan = plan->inputs[0];
    result->plan = plan;
    RF_TRY(open_output(result, plan->fields, plan->column_count));
    RF_TRY(rf_run_create(&result->cx, result->work, plan, &result->run_options, &result->worker));
    return result->options.streaming ? RF_OK : collect(result);
}

static rf_status drop_batch(void *state, rf_worker *worker, rf_arena *scratch,
                            const rf_batch *batch) {
    (void)state, (void)worker, (void)scratch, (void)batch;
    return RF_OK;
}

rf_status rf_result_analyze(rf_result *result, const rf_node *plan, const rf_run **out) {
    result->cx.memory = result->memory;
    result->run_options.analyze = true;
    RF_TRY(rf_run_create(&result->cx, result->work, plan, &result->run_options, &result->worker));
    *out = result->worker->run;
    RF_TRY(rf_drain(result->worker, plan, rf_drain_worker_count(*out, plan), drop_batch, NULL));
    rf_worker_publish_stats(result->worker);
    return RF_OK;
}

rf_status rf_result_of_text(rf_result *result, const rf_text *text) {
    static const rf_field field = {"plan", &rf_type_string, RF_FLAT};
    rf_context *cx = &result->cx;
    RF_TRY(text->status);
    RF_TRY(open_output(result, &field, 1));
    RF_NEED(result->plan_text =
                rf_arena_text(cx, &result->owner->arena, rf_text_get(text), text->bytes.size));
    for (const char *rest = result->plan_text; *rest;) {
        const rf_string line = {rest, (int64_t)strcspn(rest, "\n")};
        const rf_column column = rf_column_flat(
            (rf_vector){.type = field.type, .lane = RF_LANE_STRING, .count = 1, .data = &line});
        int64_t row = 0;
        RF_TRY(rf_adapter_add(cx, result->feed.adapter, &column, 1, &row));
        if (rf_adapter_is_full(result->feed.adapter))
            RF_TRY(rf_result_cut_piece(result));
        if (row > 0)
            rest += line.size + (rest[line.size] == '\n');
    }
    RF_TRY(rf_result_cut_piece(result));
    result->is_collected = true;
    return end_work(result, RF_OK);
}

rf_status rf_result_hand_over(rf_result *result, rf_status status, rf_result **out,
                              rf_error *error) {
    *out = status == RF_OK ? result : NULL;
    if (status != RF_OK) {
        result->status = status;
        status = rf_result_status(result, error);
        rf_result_destroy(result);
    }
    return status;
}

void rf_result_destroy(rf_result *result) {
    if (result)
        rf_owner_release(result->owner);
}

/* A context for a reader, of which a collected result may have several at once. */
static rf_context reader_context(const rf_result *result, rf_error *error) {
    return (rf_context){.memory = result->memory, .simd = result->cx.simd, .error = error};
}

rf_status rf_result_status(const rf_result *result, rf_error *error) {
    rf_context cx = reader_context(result, error);
    if (result->status == RF_OK)
        return RF_OK;
    return RF_FAIL(&cx, result->status, "%s", result->error.message);
}

static rf_status check_unread(const rf_result *result, rf_error *error) {
    rf_context cx = reader_context(result, error);
    RF_TRY(rf_result_status(result, error));
    if (result->is_streamed)
        return RF_FAIL(&cx, RF_ERROR_INVALID,
                       "a streaming result can be read only once: collect it to read it again");
    return RF_OK;
}

rf_status rf_result_collect(rf_result *result, rf_error *error) {
    RF_TRY(check_unread(result, error));
    return result->is_collected || collect(result) == RF_OK ? RF_OK
                                                            : rf_result_status(result, error);
}

rf_status rf_result_schema(const rf_result *result, struct ArrowSchema *out, rf_error *error) {
    rf_context cx = reader_context(result, error);
    return rf_export_schema(&cx, rf_adapter_model(result->feed.adapter), "", NULL, out);
}

/* Streams. */

typedef struct reader {
    rf_result *result;
    int64_t next_piece;
} reader;

static int64_t piece_count(const rf_result *result) {
    return result->pieces.size / (int64_t)sizeof(rf_piece);
}

static rf_status read_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    const reader *self = state;
    return rf_result_schema(self->result, out, cx->error);
}

static rf_status read_piece(rf_context *cx, void *state, struct ArrowArray *out) {
    reader *self = state;
    if (self->next_piece == piece_count(self->result))
        return RF_OK;
    const rf_piece *piece = (const rf_piece *)self->result->pieces.data + self->next_piece++;
    return rf_export_array(cx, piece->owner, piece->batch, out);
}

static rf_status compute_batch(rf_result *result, struct ArrowArray *out) {
    if (!result->feed.input)
        RF_TRY(rf_open(result->worker, result->plan, &result->feed.input));
    return rf_feed_next(&result->cx, &result->feed, out);
}

static rf_status read_computed(rf_context *cx, void *state, struct ArrowArray *out) {
    rf_result *result = ((reader *)state)->result;
    const rf_status status = compute_batch(result, out);
    if (status != RF_OK || !out->release)
        end_work(result, status);
    else if (__builtin_add_overflow(result->row_count, out->length, &result->row_count))
        result->row_count = INT64_MAX;
    return rf_result_status(result, cx->error);
}

static void stop_streaming(void *state) {
    rf_result *result = state;
    end_work(result, result->status);
}

static rf_status make_stream(rf_context *cx, rf_owner *owner, rf_result *result,
                             struct ArrowArrayStream *out) {
    reader *self;
    RF_NEW(cx, &owner->arena, self, 1);
    self->result = result;
    RF_TRY(rf_arena_hold(cx, &owner->arena, result->owner));
    if (result->is_collected)
        return rf_stream_make(cx, owner, (rf_stream_source){read_schema, read_piece, self}, out);
    result->is_streamed = true;
    RF_TRY(rf_arena_defer(cx, &owner->arena, stop_streaming, result));
    return rf_stream_make(cx, owner, (rf_stream_source){read_schema, read_computed, self}, out);
}

rf_status rf_result_stream(rf_result *result, struct ArrowArrayStream *out, rf_error *error) {
    rf_context cx = reader_context(result, error);
    *out = (struct ArrowArrayStream){0};
    RF_TRY(check_unread(result, error));
    rf_owner *owner;
    RF_TRY(rf_owner_create(&cx, &owner));
    const rf_status status = make_stream(&cx, owner, result, out);
    rf_owner_release(owner);
    return status;
}

/* Questions. */

int64_t rf_result_row_count(const rf_result *result) {
    return result->row_count;
}

int rf_result_column_count(const rf_result *result) {
    return result->output.field_count;
}

rf_status rf_result_get(const rf_result *result, int64_t row, int column, rf_cell *out,
                        rf_error *error) {
    rf_context cx = reader_context(result, error);
    RF_TRY(rf_result_status(result, error));
    if (!result->is_collected)
        return RF_FAIL(&cx, RF_ERROR_INVALID, "only a collected result can be read by position");
    if (row < 0 || row >= result->row_count || column < 0 || column >= result->output.field_count)
        return RF_FAIL(&cx, RF_ERROR_RANGE,
                       "row %" PRId64 ", column %d is outside a result of %" PRId64
                       " rows and %d columns",
                       row, column, result->row_count, result->output.field_count);
    const rf_piece *piece = result->pieces.data;
    for (int64_t count = piece_count(result); count > 1; count -= count / 2)
        if (piece[count / 2].first_row <= row)
            piece += count / 2;
    const rf_array *values = &piece->batch->children[column];
    return rf_value_to_cell(&cx, values->type, rf_array_get(values, row - piece->first_row), out);
}

const char *rf_result_plan(const rf_result *result) {
    return result->plan_text;
}

rf_progress rf_result_progress(const rf_result *result) {
    const int64_t scanned = result->rows_scanned;
    return (rf_progress){scanned, rf_max64(scanned, result->rows_to_scan)};
}

rf_stats rf_result_stats(const rf_result *result) {
    const int64_t *counters = result->cx.counters;
    return (rf_stats){counters[RF_COUNTER_DECODES], counters[RF_COUNTER_ROWS_DECODED],
                      counters[RF_COUNTER_BYTES_DECODED], rf_memory_peak(result->memory)};
}

const char *rf_result_counter(const rf_result *result, int index, int64_t *value) {
    if (index < 0 || index >= RF_COUNTER_COUNT)
        return NULL;
    *value = result->cx.counters[index];
    return rf_counter_name(index);
}
