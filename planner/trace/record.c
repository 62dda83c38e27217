/* Running a plan under the executor's trace hook, and keeping what it sees. */
#include <inttypes.h>

#include "exec/operators/computing.h"
#include "exec/operators/operators.h"
#include "planner/trace/trace.h"

enum { DETAILS_WIDTH = 400 };

const char *const rf_work_names[RF_WORK_COUNT] = {"values read", "values computed",
                                                  "values aggregated", "rows decoded"};

typedef struct recorder {
    rf_trace *trace;
    rf_trace_work *work;
    rf_arena *scratch;
    bool draws;
    int64_t entries_passed;
} recorder;

static rf_status add_nodes(rf_trace *trace, rf_buffer *nodes, const rf_node *node, int depth) {
    rf_text details = rf_text_make(trace->cx, trace->arena);
    rf_label label;
    if (node->kind->describe)
        node->kind->describe(node, &details);
    RF_TRY(rf_trace_label(trace, &details, DETAILS_WIDTH, &label));
    const rf_trace_node entry = {node, depth, label.text, rf_node_decode_reasons(node) != NULL};
    RF_TRY(rf_buffer_append(trace->cx, trace->arena, nodes, &entry, sizeof entry));
    for (int i = 0; i < 2 && node->inputs[i]; i++)
        RF_TRY(add_nodes(trace, nodes, node->inputs[i], depth + 1));
    return RF_OK;
}

static void note_decodes(const rf_node *node, rf_text *notes) {
    static const char *const why[] = {
        [RF_DECODE_ORDER_DEPENDENT] =
            "the operator above gives each row a place or value of its own",
        [RF_DECODE_RANDOM_ACCESS] = "the operator above fetches rows by position",
        [RF_DECODE_SHORT_RUNS] = "the runs are so short that rows are cheaper",
        [RF_DECODE_CONSUMER] = "whoever reads the column takes no runs"};
    const rf_decode_reason *reasons = rf_node_decode_reasons(node);
    unsigned told = 1U << RF_KEEP_RUNS;
    for (int i = 0; reasons && i < node->column_count; told |= 1U << reasons[i++])
        if (!(told >> reasons[i] & 1))
            rf_text_printf(notes, "Decoded for the reason %s: %s.\n",
                           rf_decode_reason_name(reasons[i]), why[reasons[i]]);
}

/* The names of a batch that the node gives or, for what an Aggregate folds, of its expressions. */
static rf_status name_columns(rf_trace *trace, const rf_node *node, bool is_folded,
                              const char **names) {
    for (int i = 0; i < node->column_count && i < RF_TRACE_TRACKS; i++) {
        rf_text text = rf_text_make(trace->cx, trace->arena);
        if (is_folded)
            rf_expr_describe(((const rf_computing_node *)node)->exprs[i], node->inputs[0]->fields,
                             &text);
        RF_TRY(text.status);
        names[i] = is_folded ? rf_text_get(&text) : node->fields[i].name;
    }
    return RF_OK;
}

static void write_title(const rf_operator *op, const rf_batch *batch, bool is_folded,
                        rf_text *out) {
    rf_text_printf(out, "%s %s", op->node->kind->name,
                   !batch      ? "is done"
                   : is_folded ? "folds"
                               : "gives");
    if (!batch)
        return;
    if (batch->selection.kind != RF_SELECT_ALL)
        rf_text_printf(out, " %" PRId64 " of", batch->selection.selected_count);
    rf_text_printf(out, " %" PRId64 " row%s", batch->row_count, batch->row_count == 1 ? "" : "s");
}

static rf_status add_step(rf_trace *trace, const rf_operator *op, const rf_batch *batch,
                          bool is_folded, rf_text *notes) {
    rf_trace_step *step = &trace->steps[trace->step_count++];
    rf_text title = rf_text_make(trace->cx, trace->arena);
    const char *names[RF_TRACE_TRACKS];
    while (trace->nodes[step->node].node != op->node)
        step->node++;
    write_title(op, batch, is_folded, &title);
    step->title = rf_text_get(&title);
    RF_TRY(title.status);
    if (!batch)
        return RF_OK;
    note_decodes(op->node, notes);
    RF_TRY(name_columns(trace, op->node, is_folded, names));
    return rf_trace_picture_of(trace, batch, names, &step->picture, notes);
}

/* On flat data a scan would read every row, and nothing would be decoded. */
static void count_entries(recorder *self, const rf_operator *op, const rf_batch *batch) {
    self->entries_passed++;
    for (int i = 0; i < batch->column_count; i++) {
        const int64_t entry_count = rf_column_entry_count(&batch->columns[i]);
        int64_t *read = &self->work->amounts[RF_WORK_READ];
        self->entries_passed += entry_count;
        if (!op->node->inputs[0])
            *read += self->draws ? entry_count : rf_min64(batch->row_count, INT64_MAX - *read);
    }
}

static rf_status watch(void *state, rf_operator *op, const rf_batch *batch) {
    recorder *self = state;
    rf_trace *trace = self->trace;
    const bool is_folded = batch && batch != &op->batch;
    const bool is_step = self->draws && (batch || op->node == trace->nodes->node);
    const bool draws = is_step && trace->step_count < RF_TRACE_STEPS;
    rf_text notes = rf_text_make(trace->cx, trace->arena);
    trace->steps_left_out += is_step && !draws;
    if (draws)
        RF_TRY(add_step(trace, op, batch, is_folded, &notes));
    rf_arena_reset(self->scratch);
    if (is_folded)
        RF_TRY(rf_trace_arithmetic(trace, self->scratch, op->node, batch,
                                   &self->work->amounts[RF_WORK_AGGREGATED],
                                   draws ? &notes : NULL));
    else if (batch)
        count_entries(self, op, batch);
    if (draws)
        trace->steps[trace->step_count - 1].notes = rf_text_get(&notes);
    RF_TRY(notes.status);
    self->work->was_stopped = self->entries_passed > RF_TRACE_ENTRIES;
    return self->work->was_stopped ? RF_ERROR_LIMIT : RF_OK;
}

static rf_status pull_all(rf_worker *worker, const rf_node *plan) {
    rf_operator *top;
    const rf_batch *batch;
    RF_TRY(rf_open(worker, plan, &top));
    do
        RF_TRY(rf_pull(top, &batch));
    while (batch);
    return RF_OK;
}

rf_status rf_trace_record(rf_trace *trace, const rf_node *plan, bool draws, rf_trace_work *work) {
    recorder self = {.trace = trace, .work = work, .draws = draws};
    rf_arena *arena;
    RF_TRY(rf_arena_child(trace->cx, trace->arena, &arena));
    RF_TRY(rf_arena_child(trace->cx, arena, &self.scratch));
    if (draws) {
        rf_buffer nodes = {0};
        RF_TRY(add_nodes(trace, &nodes, plan, 0));
        trace->nodes = nodes.data;
        trace->node_count = (int)(nodes.size / (int64_t)sizeof *trace->nodes);
    }
    rf_context cx = *trace->cx; /* the run's own, so that drawing is not counted as its work */
    rf_worker *worker;
    rf_status status = rf_run_create(
        &cx, arena, plan, &(rf_run_options){.trace = watch, .trace_state = &self}, &worker);
    if (status == RF_OK)
        status = pull_all(worker, plan);
    rf_arena_destroy(arena);
    work->amounts[RF_WORK_COMPUTED] = cx.counters[RF_COUNTER_ENTRIES_COMPUTED];
    work->amounts[RF_WORK_DECODED] = draws ? cx.counters[RF_COUNTER_ROWS_DECODED] : 0;
    return work->was_stopped ? RF_OK : status;
}

void rf_trace_cuts(const rf_trace *trace, rf_text *out) {
    if (trace->steps_left_out > 0)
        rf_text_printf(out, "Cut short: %" PRId64 " later steps are not drawn.\n",
                       trace->steps_left_out);
    if (trace->on_runs.was_stopped || trace->on_rows.was_stopped)
        rf_text_printf(
            out, "Cut short: the run %s was stopped after %d values; + marks its work so far.\n",
            trace->on_runs.was_stopped ? "itself" : "on flat data", RF_TRACE_ENTRIES);
}
