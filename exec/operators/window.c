/* The window operator holds a moving range of its input:
 *
 *     rows    . . . | behind . . | ready . . . . | waiting . . |
 *                   first_held   given                         received
 *
 * A row is ready once everything that its calls look ahead to has arrived. Rows that no call can
 * reach any more are dropped when they are half of those held, by copying the rest. */
#include "exec/operators/collect.h"
#include "exec/operators/window_calls.h"

typedef struct window_node {
    rf_node node;
    rf_window_spec spec;
    rf_reach reach;
} window_node;

typedef struct window_operator {
    rf_operator base;
    const window_node *node;
    rf_collection held;
    rf_arena *spare; /* where the next drop copies to */
    int64_t first_held, given, received;
    bool has_all;
    rf_edges partitions, peers;
    rf_call_state *states;
} window_operator;

static rf_status window_open(rf_operator *op) {
    window_operator *self = (window_operator *)op;
    rf_context *cx = op->worker->cx;
    self->node = (const window_node *)op->node;
    const rf_window_spec *spec = &self->node->spec;
    const rf_node *input = op->node->inputs[0];
    rf_arena *first;
    RF_TRY(rf_arena_child(cx, op->arena, &first));
    RF_TRY(rf_arena_child(cx, op->arena, &self->spare));
    RF_TRY(rf_collection_create(cx, first, input->fields, input->column_count, &self->held));
    RF_TRY(rf_edges_create(cx, op->arena, &self->partitions));
    RF_TRY(rf_edges_create(cx, op->arena, &self->peers));
    RF_NEW(cx, op->arena, self->states, spec->call_count);
    for (int c = 0; c < spec->call_count; c++)
        self->states[c].slider = (rf_slider){.aggregate = spec->calls[c].aggregate,
                                             .type = op->node->fields[spec->kept_count + c].type,
                                             .arena = op->arena};
    return RF_OK;
}

/* The first row that is still needed. The newest always is, to be compared with the next. */
static int64_t first_needed(window_operator *self) {
    const rf_window_spec *spec = &self->node->spec;
    int64_t first = rf_max64(self->given - self->node->reach.behind,
                             rf_edges_pass(&self->partitions, self->given));
    for (int c = 0; c < spec->call_count; c++) {
        const rf_slider *slider = &self->states[c].slider;
        const bool only_grows = spec->calls[c].frame.first == RF_UNBOUNDED_PRECEDING;
        if (spec->calls[c].id == RF_WINDOW_AGGREGATE)
            first = rf_min64(first, only_grows ? slider->end : slider->first);
    }
    return rf_min64(first, self->received - 1);
}

static rf_status drop_old_rows(window_operator *self) {
    rf_context *cx = self->base.worker->cx;
    const rf_window_spec *spec = &self->node->spec;
    const int64_t first = first_needed(self), dropped = first - self->first_held;
    if (dropped < self->received - first)
        return RF_OK;
    for (int c = 0; c < spec->call_count; c++) {
        const rf_window_call *call = &spec->calls[c];
        if (call->id == RF_WINDOW_AGGREGATE && call->frame.first == RF_UNBOUNDED_PRECEDING)
            RF_TRY(rf_slider_let_go(
                cx, self->spare, &self->states[c].slider,
                rf_call_input(call, self->held.entries.columns, self->first_held)));
    }
    rf_entries rest;
    RF_TRY(rf_entries_slice(cx, self->base.scratch, &self->held.entries, dropped,
                            self->received - first, &rest));
    self->first_held = first;
    return rf_collection_keep(cx, self->base.scratch, &self->held, &rest, &self->spare);
}

/* Finds the edges after `row`. A new partition is a new group of peers too. */
static rf_status find_edges(window_operator *self, int64_t row) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const rf_window_spec *spec = &self->node->spec;
    const int order_count = self->node->reach.uses_peers ? spec->order_count : 0;
    const int64_t count = self->received - row - 1;
    if (count == 0 || spec->partition_count + order_count == 0)
        return RF_OK;
    rf_entries rows;
    uint64_t *changes;
    RF_TRY(rf_entries_slice(cx, scratch, &self->held.entries, row - self->first_held, count + 1,
                            &rows));
    RF_NEW(cx, scratch, changes, rf_word_count(count));
    for (int k = 0; k < spec->partition_count; k++)
        RF_TRY(rf_mark_changes(cx, scratch, &rows.columns[spec->partition_columns[k]], changes));
    RF_TRY(rf_edges_add(cx, &self->partitions, changes, count, row + 1));
    if (!self->node->reach.uses_peers)
        return RF_OK;
    for (int k = 0; k < order_count; k++)
        RF_TRY(rf_mark_changes(cx, scratch, &rows.columns[spec->order_columns[k]], changes));
    return rf_edges_add(cx, &self->peers, changes, count, row + 1);
}

static rf_status receive(window_operator *self) {
    rf_context *cx = self->base.worker->cx;
    const rf_batch *batch;
    RF_TRY(rf_pull_input(&self->base, &batch));
    self->has_all = !batch;
    if (!batch)
        return RF_OK;
    RF_TRY(drop_old_rows(self));
    rf_entries added;
    RF_TRY(rf_entries_of_batch(cx, self->base.scratch, batch, &added));
    RF_TRY(rf_collection_append(cx, self->base.scratch, &self->held, &added));
    const int64_t newest = rf_max64(self->received - 1, 0);
    self->received += added.count;
    return find_edges(self, newest);
}

/* The end of the rows that are ready. */
static int64_t ready_end(const window_operator *self) {
    if (self->has_all)
        return self->received;
    const rf_reach reach = self->node->reach;
    const int64_t end = rf_max64(rf_edges_last(&self->partitions), self->received - reach.ahead);
    return reach.awaits_peers ? rf_min64(end, rf_edges_last(&self->peers)) : end;
}

static rf_status give(window_operator *self, int64_t count, rf_batch *out) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const rf_window_spec *spec = &self->node->spec;
    rf_stretch stretch = {self->given, count, .held = self->held.entries.columns,
                          .first_held = self->first_held};
    RF_TRY(rf_edges_extents(cx, scratch, &self->partitions, self->given, count, self->received,
                            &stretch.partitions));
    if (self->node->reach.uses_peers)
        RF_TRY(rf_edges_extents(cx, scratch, &self->peers, self->given, count, self->received,
                                &stretch.peers));
    rf_column *columns;
    RF_ALLOC(cx, scratch, columns, self->node->node.column_count);
    for (int c = 0; c < spec->kept_count; c++)
        RF_TRY(rf_column_slice(cx, scratch, &stretch.held[c], self->given - self->first_held, count,
                               &columns[c]));
    for (int c = 0; c < spec->call_count; c++)
        RF_TRY(rf_window_compute(cx, scratch, &spec->calls[c], &self->states[c], &stretch,
                                 &columns[spec->kept_count + c]));
    self->given += count;
    *out = (rf_batch){count, self->node->node.column_count, columns, rf_select_all(count), 0};
    return RF_OK;
}

static rf_status window_next(rf_operator *op, rf_batch *out) {
    window_operator *self = (window_operator *)op;
    while (!self->has_all && ready_end(self) <= self->given) {
        RF_TRY(receive(self));
        rf_arena_reset(op->scratch);
    }
    const int64_t count =
        rf_min64(ready_end(self) - self->given, op->worker->run->options.batch_entries);
    return count > 0 ? give(self, count, out) : RF_OK;
}

static void describe_columns(const char *title, const int *columns, int count,
                             const rf_field *fields, rf_text *out) {
    for (int k = 0; k < count; k++)
        rf_text_printf(out, "%s%s", k ? ", " : title, fields[columns[k]].name);
}

static void window_describe(const rf_node *node, rf_text *out) {
    const rf_window_spec *spec = &((const window_node *)node)->spec;
    const rf_field *fields = node->inputs[0]->fields;
    for (int c = 0; c < spec->call_count; c++)
        rf_text_printf(out, "%s%s", c ? ", " : "", spec->calls[c].name);
    describe_columns("; partition by ", spec->partition_columns, spec->partition_count, fields,
                     out);
    describe_columns("; in order of ", spec->order_columns, spec->order_count, fields, out);
}

static rf_decode_reason window_needs_rows(const rf_node *node, int input, int column) {
    (void)node, (void)input, (void)column;
    return RF_DECODE_ORDER_DEPENDENT;
}

static const rf_node_kind window_kind = {
    .name = "Window",
    .operator_size = sizeof(window_operator),
    .open = window_open,
    .next = window_next,
    .describe = window_describe,
    .needs_rows = window_needs_rows,
};

static rf_status bind_aggregate(rf_context *cx, rf_arena *arena, const rf_node *input,
                                const rf_window_call *call, rf_field *out) {
    const rf_frame frame = call->frame;
    if (frame.by_peers && ((frame.first != 0 && frame.first != RF_UNBOUNDED_PRECEDING) ||
                           (frame.last != 0 && frame.last != RF_UNBOUNDED_FOLLOWING)))
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "a RANGE frame with an offset is not supported");
    if (call->aggregate == RF_AGGREGATE_COUNT && call->argument < 0)
        return RF_OK;
    RF_TRY(rf_check_column(cx, "a window's argument", call->argument, input->column_count));
    rf_aggregate aggregate;
    RF_TRY(rf_aggregate_bind(cx, arena, call->aggregate, input->fields[call->argument].type,
                             &aggregate));
    out->type = aggregate.type;
    return RF_OK;
}

static rf_status bind_call(rf_context *cx, rf_arena *arena, const rf_node *input,
                           const rf_window_call *call, rf_field *out) {
    *out = (rf_field){call->name, &rf_type_int64, RF_FLAT};
    if (call->id == RF_WINDOW_AGGREGATE)
        return bind_aggregate(cx, arena, input, call, out);
    if (call->id != RF_WINDOW_LAG && call->id != RF_WINDOW_LEAD)
        return RF_OK;
    RF_TRY(rf_check_column(cx, "a window's argument", call->argument, input->column_count));
    *out = rf_collected_field(input->fields[call->argument], false);
    out->name = call->name;
    if (call->fallback < 0)
        return RF_OK;
    RF_TRY(rf_check_column(cx, "a window's default", call->fallback, input->column_count));
    const rf_type *type = input->fields[call->fallback].type;
    if (!rf_type_equal(type, out->type))
        return RF_FAIL(cx, RF_ERROR_TYPE, "the default of %s must be %s, not %s", call->name,
                       rf_type_name(out->type).text, rf_type_name(type).text);
    return RF_OK;
}

rf_status rf_node_window(rf_context *cx, rf_arena *arena, const rf_node *input,
                         const rf_window_spec *spec, const rf_node **out) {
    for (int k = 0; k < spec->partition_count; k++)
        RF_TRY(rf_check_column(cx, "a partition key", spec->partition_columns[k],
                               input->column_count));
    for (int k = 0; k < spec->order_count; k++)
        RF_TRY(rf_check_column(cx, "an order key", spec->order_columns[k], input->column_count));
    if (spec->kept_count != 0)
        RF_TRY(rf_check_column(cx, "the last that a window keeps", spec->kept_count - 1,
                               input->column_count));
    window_node *self;
    rf_field *fields;
    RF_NEW(cx, arena, self, 1);
    RF_NEW(cx, arena, fields, spec->kept_count + spec->call_count);
    *self = (window_node){{&window_kind, {input}, spec->kept_count + spec->call_count, fields},
                          .spec = *spec};
    for (int c = 0; c < spec->kept_count; c++)
        fields[c] = rf_collected_field(input->fields[c], false);
    for (int c = 0; c < spec->call_count; c++) {
        RF_TRY(bind_call(cx, arena, input, &spec->calls[c], &fields[spec->kept_count + c]));
        rf_reach_include(&self->reach, &spec->calls[c]);
    }
    *out = &self->node;
    return RF_OK;
}
