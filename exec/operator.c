/* Opening and pulling. This is the one wrapper around every operator: cancellation, statistics,
 * tracing and, in debug builds, the check of each batch happen here and nowhere else. */
#include "exec/operator.h"

#include <inttypes.h>

#include "kernels/base/thresholds.h"

static rf_status add_states(rf_context *cx, rf_run *run, const rf_node *node) {
    const rf_node_state state = {.node = node};
    RF_TRY(rf_node_check(cx, node));
    RF_TRY(rf_buffer_append(cx, run->arena, &run->nodes, &state, sizeof state));
    for (int i = 0; i < 2 && node->inputs[i]; i++)
        RF_TRY(add_states(cx, run, node->inputs[i]));
    return RF_OK;
}

rf_status rf_run_create(rf_context *cx, rf_arena *arena, const rf_node *plan,
                        const rf_run_options *options, rf_worker **out) {
    rf_run *run;
    RF_NEW(cx, arena, run, 1);
    run->options = *options;
    run->arena = arena;
    if (run->options.batch_entries <= 0)
        run->options.batch_entries = RF_BATCH_ENTRIES;
    run->options.batch_entries = rf_min64(run->options.batch_entries, RF_MAX_BATCH_ENTRIES);
    if (run->options.threads <= 0 || run->options.trace)
        run->options.threads = 1;
    RF_TRY(rf_buffer_reserve(cx, arena, &run->nodes, 4 * sizeof(rf_node_state)));
    RF_TRY(add_states(cx, run, plan));
    RF_NEW(cx, arena, *out, 1);
    **out = (rf_worker){.run = run, .cx = cx, .arena = arena};
    return RF_OK;
}

rf_node_state *rf_run_state(const rf_run *run, const rf_node *node) {
    rf_node_state *states = run->nodes.data;
    for (int64_t i = 0; i < run->nodes.size / (int64_t)sizeof *states; i++)
        if (states[i].node == node)
            return &states[i];
    return NULL;
}

static void add_saturating(int64_t *total, int64_t amount) {
    if (__builtin_add_overflow(*total, amount, total))
        *total = INT64_MAX;
}

void rf_node_stats_add(rf_node_stats *total, const rf_node_stats *part) {
    total->batch_count += part->batch_count;
    total->run_count += part->run_count;
    total->nanoseconds += part->nanoseconds;
    add_saturating(&total->row_count, part->row_count);
    for (int i = 0; i < RF_COUNTER_COUNT; i++)
        add_saturating(&total->counters[i], part->counters[i]);
}

void rf_worker_publish_stats(rf_worker *worker) {
    for (rf_operator *op = worker->operators; op; op = op->opened_before) {
        rf_node_stats_add(&op->state->stats, &op->stats);
        op->stats = (rf_node_stats){0};
    }
}

/* An operator's own work is what no other claimed while it ran. This adds the unclaimed time and
 * counters to `stats`, times `sign`: once negative before the work, once positive after it. */
static void add_unclaimed(const rf_worker *worker, int sign, rf_node_stats *stats) {
    stats->nanoseconds += sign * (rf_now() - worker->accounted.nanoseconds);
    for (int i = 0; i < RF_COUNTER_COUNT; i++)
        stats->counters[i] += sign * (worker->cx->counters[i] - worker->accounted.counters[i]);
}

static __attribute__((noinline)) rf_status run_measured(rf_operator *op,
                                                        rf_status (*step)(rf_operator *)) {
    rf_node_stats own = {0};
    add_unclaimed(op->worker, -1, &own);
    const rf_status status = step(op);
    add_unclaimed(op->worker, 1, &own);
    rf_node_stats_add(&op->stats, &own);
    rf_node_stats_add(&op->worker->accounted, &own);
    return status;
}

static rf_status run_step(rf_operator *op, rf_status (*step)(rf_operator *)) {
    return op->worker->run->options.analyze ? run_measured(op, step) : step(op);
}

rf_status rf_open(rf_worker *worker, const rf_node *node, rf_operator **out) {
    rf_operator *op = rf_arena_objects(worker->cx, worker->arena, 1, node->kind->operator_size);
    RF_NEED(op);
    op->node = node;
    op->state = rf_run_state(worker->run, node);
    op->worker = worker;
    op->arena = worker->arena;
    RF_TRY(rf_arena_child(worker->cx, worker->arena, &op->scratch));
    op->opened_before = worker->operators;
    *out = worker->operators = op;
    if (node->kind->open)
        RF_TRY(run_step(op, node->kind->open));
    return node->kind->is_streaming && node->inputs[0]
               ? rf_open(worker, node->inputs[0], &op->input)
               : RF_OK;
}

#ifndef NDEBUG
static rf_status check_batch(rf_context *cx, const rf_node *node, const rf_batch *batch) {
    if (batch->column_count != node->column_count || batch->selection.row_count != batch->row_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the batch has another shape than its node");
    for (int i = 0; i < batch->column_count; i++) {
        const rf_column *column = &batch->columns[i];
        RF_TRY(rf_column_check(cx, column));
        if (column->row_count != batch->row_count)
            return RF_FAIL(cx, RF_ERROR_INVALID, "column %d has %" PRId64 " rows, not %" PRId64, i,
                           column->row_count, batch->row_count);
        if (column->ends && !(node->fields[i].encodings & RF_ANY_RUNS))
            return RF_FAIL(cx, RF_ERROR_INVALID, "column %d has runs that it did not declare", i);
    }
    return RF_OK;
}
#endif

static rf_status next_selected(rf_operator *op) {
    const rf_worker *worker = op->worker;
    do {
        RF_TRY(rf_check_cancelled(worker->cx));
        rf_arena_reset(op->scratch);
        op->batch = (rf_batch){0};
        if (!worker->abandoned || !atomic_load_explicit(worker->abandoned, memory_order_relaxed))
            RF_TRY(op->node->kind->next(op, &op->batch));
        op->finished = op->batch.row_count == 0;
    } while (!op->finished && op->batch.selection.selected_count == 0);
#ifndef NDEBUG
    if (!op->finished)
        RF_TRY(rf_explain_error(worker->cx, check_batch(worker->cx, op->node, &op->batch),
                                "%s: ", op->node->kind->name));
#endif
    return RF_OK;
}

static void count_batch(rf_node_stats *stats, const rf_batch *batch) {
    stats->batch_count++;
    add_saturating(&stats->row_count, batch->selection.selected_count);
    for (int i = 0; i < batch->column_count; i++)
        stats->run_count += batch->columns[i].ends ? rf_column_entry_count(&batch->columns[i]) : 0;
}

rf_status rf_pull(rf_operator *op, const rf_batch **out) {
    const rf_run_options *options = &op->worker->run->options;
    *out = NULL;
    if (op->finished)
        return RF_OK;
    RF_TRY(run_step(op, next_selected));
    *out = op->finished ? NULL : &op->batch;
    if (options->analyze && *out)
        count_batch(&op->stats, *out);
    return options->trace ? options->trace(options->trace_state, op, *out) : RF_OK;
}

rf_status rf_pull_input(rf_operator *op, const rf_batch **out) {
    if (!op->input)
        RF_TRY(rf_open(op->worker, op->node->inputs[0], &op->input));
    return rf_pull(op->input, out);
}
