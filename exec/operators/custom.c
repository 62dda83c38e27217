/* The host pulls its input through a feed, which copies it into Arrow batches, and what the host
 * gives back comes in through an inlet. So each row is copied once on its way there. */
#include "exec/operators/custom.h"

#include "exec/operators/custom_host.h"
#include "exec/result_feed.h"
#include "kernels/arrow/stream.h"

typedef struct custom_node {
    rf_node node;
    const rf_host_operator *custom;
    rf_adapter_spec input;
    const struct ArrowSchema *input_schema;
    rf_array model; /* of the host's batches */
} custom_node;

typedef struct custom_operator {
    rf_operator op;
    rf_feed feed;
    struct ArrowArrayStream input;
    rf_status input_status;
    void *cursor;
    rf_inlet inlet;
} custom_operator;

static void release_schema(void *object) {
    struct ArrowSchema *schema = object;
    if (schema->release)
        schema->release(schema);
}

static rf_status new_schema(rf_context *cx, rf_arena *arena, struct ArrowSchema **out) {
    RF_NEW(cx, arena, *out, 1);
    return rf_arena_defer(cx, arena, release_schema, *out);
}

/* Fills in all of `node` but its kind and input. */
static rf_status agree_on_schemas(rf_context *cx, rf_arena *arena, const rf_field *inputs,
                                  int input_count, custom_node *node) {
    const rf_custom_operator *host = &node->custom->host;
    node->input = (rf_adapter_spec){
        inputs, input_count, .consumer = {.reads_runs = host->reads_runs, .run_end_widths = 32}};
    rf_adapter *adapter;
    struct ArrowSchema *input, *output;
    RF_TRY(rf_adapter_create(cx, arena, &node->input, &adapter));
    RF_TRY(new_schema(cx, arena, &input));
    RF_TRY(rf_export_schema(cx, rf_adapter_model(adapter), "", NULL, input));
    node->input_schema = output = input;
    if (host->schema) {
        rf_error error;
        RF_TRY(new_schema(cx, arena, &output));
        const rf_status status = host->schema(host->context, input, output, rf_host_error(&error));
        RF_TRY(rf_host_status(cx, status, &error, "operator", node->custom->name));
    }
    RF_TRY(rf_explain_error(cx, rf_import_batch_schema(cx, arena, output, &node->model),
                            "operator %s: ", node->custom->name));
    node->node.column_count = node->model.type->child_count;
    node->node.fields = node->model.type->children;
    return RF_OK;
}

rf_status rf_custom_fields(rf_context *cx, rf_arena *arena, const rf_host_operator *custom,
                           const rf_field *inputs, int input_count, const rf_field **out,
                           int *out_count) {
    custom_node node = {.custom = custom};
    RF_TRY(agree_on_schemas(cx, arena, inputs, input_count, &node));
    *out = node.node.fields;
    *out_count = node.node.column_count;
    return RF_OK;
}

/* The input stream. It works in the query's context, which counts and can be cancelled. */

static rf_status input_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    const custom_operator *self = state;
    return rf_export_schema(cx, rf_adapter_model(self->feed.adapter), "", NULL, out);
}

static rf_status input_next(rf_context *cx, void *state, struct ArrowArray *out) {
    custom_operator *self = state;
    self->input_status = rf_feed_next(self->op.worker->cx, &self->feed, out);
    if (self->input_status == RF_OK)
        return RF_OK;
    const rf_error *cause = self->op.worker->cx->error;
    return RF_FAIL(cx, self->input_status, "%s", cause ? cause->message : "the input failed");
}

static void release_stream(void *object) {
    struct ArrowArrayStream *stream = object;
    if (stream->release)
        stream->release(stream);
}

static rf_status open_input(rf_context *cx, custom_operator *self) {
    const custom_node *node = (const custom_node *)self->op.node;
    rf_arena *arena = self->op.arena;
    RF_TRY(rf_open(self->op.worker, node->node.inputs[0], &self->feed.input));
    RF_TRY(rf_adapter_create(cx, arena, &node->input, &self->feed.adapter));
    RF_TRY(rf_arena_child(cx, arena, &self->feed.scratch));
    RF_TRY(rf_arena_defer(cx, arena, release_stream, &self->input));
    rf_owner *owner;
    RF_TRY(rf_owner_create(cx, &owner));
    const rf_status status =
        rf_stream_make(cx, owner, (rf_stream_source){input_schema, input_next, self}, &self->input);
    rf_owner_release(owner);
    return status;
}

static rf_status open_custom(rf_operator *op) {
    custom_operator *self = (custom_operator *)op;
    const custom_node *node = (const custom_node *)op->node;
    const rf_custom_operator *host = &node->custom->host;
    rf_context *cx = op->worker->cx;
    RF_TRY(open_input(cx, self));
    self->cursor = host->context;
    if (host->open) {
        rf_error error;
        const rf_status status =
            host->open(host->context, node->input_schema, &self->cursor, rf_host_error(&error));
        RF_TRY(rf_host_status(cx, status, &error, "operator", node->custom->name));
    }
    if (host->close)
        RF_TRY(rf_arena_defer(cx, op->arena, host->close, self->cursor));
    return rf_arena_child(cx, op->arena, &self->inlet.arena);
}

static rf_status next_batch(rf_operator *op, rf_batch *out) {
    custom_operator *self = (custom_operator *)op;
    const custom_node *node = (const custom_node *)op->node;
    const rf_host_operator *custom = node->custom;
    rf_context *cx = op->worker->cx;
    while (rf_inlet_is_empty(&self->inlet)) {
        RF_TRY(rf_check_cancelled(cx));
        rf_arena_reset(self->inlet.arena);
        struct ArrowArray batch = {0};
        rf_error error;
        const rf_status status =
            custom->host.next(self->cursor, &self->input, &batch, rf_host_error(&error));
        if (self->input_status != RF_OK && status == RF_OK && batch.release)
            batch.release(&batch);
        RF_TRY(self->input_status);
        RF_TRY(rf_host_status(cx, status, &error, "operator", custom->name));
        if (!batch.release)
            return RF_OK;
        RF_TRY(rf_explain_error(cx, rf_inlet_accept(cx, &self->inlet, &node->model, &batch),
                                "operator %s: ", custom->name));
    }
    return rf_inlet_next(op, &self->inlet, out);
}

static void describe(const rf_node *node, rf_text *out) {
    rf_text_printf(out, "%s", ((const custom_node *)node)->custom->name);
}

static rf_decode_reason needs_rows(const rf_node *node, int input, int column) {
    (void)input, (void)column;
    return ((const custom_node *)node)->custom->host.reads_runs ? RF_KEEP_RUNS : RF_DECODE_CONSUMER;
}

static const rf_node_kind kind = {.name = "Custom",
                                  .operator_size = sizeof(custom_operator),
                                  .open = open_custom,
                                  .next = next_batch,
                                  .describe = describe,
                                  .needs_rows = needs_rows};

rf_status rf_node_custom(rf_context *cx, rf_arena *arena, const rf_node *input,
                         const rf_host_operator *custom, const rf_node **out) {
    custom_node *node;
    RF_NEW(cx, arena, node, 1);
    *node = (custom_node){.node = {.kind = &kind, .inputs = {input}}, .custom = custom};
    *out = &node->node;
    return agree_on_schemas(cx, arena, input->fields, input->column_count, node);
}
