/* MaterializeFlat: the one operator that decodes runs, and the only one whose cost follows rows.
 *
 * It decodes only the columns that have a reason, only their selected rows unless the runs are
 * short, and one batch's worth at a time: a run of a trillion rows streams through it in constant
 * memory. */
#include "exec/operators/operators.h"
#include "kernels/base/thresholds.h"
#include "kernels/column/views.h"

typedef struct materialize_node {
    rf_node base;
    const rf_decode_reason *reasons;
} materialize_node;

typedef struct materialize_operator {
    rf_operator base;
    rf_arena *input_scratch; /* for `input`, which may last many pulls */
    rf_batch input;
    int64_t next_row;
} materialize_operator;

/* Threads share a flag for each column, so that it counts as one decode. */
static rf_status open_materialize(rf_operator *op) {
    rf_context *cx = op->worker->cx;
    if (!op->state->shared)
        RF_NEED(op->state->shared = rf_arena_objects(cx, op->worker->run->arena,
                                                     op->node->column_count, sizeof(atomic_bool)));
    return rf_arena_child(cx, op->arena, &((materialize_operator *)op)->input_scratch);
}

static bool decodes(const rf_operator *op, const rf_batch *batch, int column) {
    return ((const materialize_node *)op->node)->reasons[column] != RF_KEEP_RUNS &&
           batch->columns[column].ends;
}

static rf_status decode(rf_operator *op, int index, rf_column *column) {
    rf_context *cx = op->worker->cx;
    atomic_bool *decoded = (atomic_bool *)op->state->shared + index;
    rf_tally(cx, RF_COUNTER_DECODES, !*decoded && !atomic_exchange(decoded, true));
    rf_tally(cx, RF_COUNTER_ROWS_DECODED, column->row_count);
    int64_t bytes;
    RF_TRY(rf_column_decoded_bytes(cx, op->scratch, column, &bytes));
    rf_tally(cx, RF_COUNTER_BYTES_DECODED, bytes);
    return rf_column_decode(cx, op->scratch, column, column);
}

/* Short runs cost more to pack than to decode. */
static bool decodes_in_place(const rf_operator *op, const rf_batch *batch) {
    const rf_decode_reason *reasons = ((const materialize_node *)op->node)->reasons;
    for (int i = 0; i < batch->column_count; i++)
        if (decodes(op, batch, i) &&
            (reasons[i] != RF_DECODE_SHORT_RUNS ||
             batch->row_count / RF_BATCH_STRETCH > rf_column_entry_count(&batch->columns[i])))
            return false;
    return true;
}

static rf_status decode_columns(rf_operator *op, rf_batch *batch) {
    rf_column *columns;
    RF_NEW(op->worker->cx, op->scratch, columns, batch->column_count);
    for (int i = 0; i < batch->column_count; i++) {
        columns[i] = batch->columns[i];
        if (decodes(op, batch, i))
            RF_TRY(decode(op, i, &columns[i]));
    }
    batch->columns = columns;
    return RF_OK;
}

static rf_status next(rf_operator *op, rf_batch *out) {
    materialize_operator *self = (materialize_operator *)op;
    rf_context *cx = op->worker->cx;
    if (self->next_row == self->input.row_count) {
        const rf_batch *input;
        RF_TRY(rf_pull(op->input, &input));
        if (!input)
            return RF_OK;
        if (decodes_in_place(op, input)) {
            *out = *input;
            return decode_columns(op, out);
        }
        rf_arena_reset(self->input_scratch);
        RF_TRY(rf_batch_pack(cx, self->input_scratch, input, &self->input));
        self->next_row = 0;
    }
    const int64_t row_count =
        rf_min64(self->input.row_count - self->next_row, op->worker->run->options.batch_entries);
    RF_TRY(rf_batch_slice(cx, op->scratch, &self->input, self->next_row, row_count, out));
    self->next_row += row_count;
    return decode_columns(op, out);
}

static void describe(const rf_node *base, rf_text *out) {
    const rf_decode_reason *reasons = ((const materialize_node *)base)->reasons;
    const char *separator = "";
    for (int i = 0; i < base->column_count; i++) {
        if (reasons[i] == RF_KEEP_RUNS)
            continue;
        rf_text_printf(out, "%s%s (%s)", separator, base->fields[i].name,
                       rf_decode_reason_name(reasons[i]));
        separator = ", ";
    }
}

static const rf_node_kind kind = {.name = "MaterializeFlat",
                                  .operator_size = sizeof(materialize_operator),
                                  .is_streaming = true,
                                  .open = open_materialize,
                                  .next = next,
                                  .describe = describe,
                                  .source_column = rf_node_same_column};

rf_status rf_node_materialize(rf_context *cx, rf_arena *arena, const rf_node *input,
                              const rf_decode_reason *reasons, const rf_node **out) {
    materialize_node *node;
    rf_field *fields;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, input->column_count);
    for (int i = 0; i < input->column_count; i++) {
        const unsigned had = input->fields[i].encodings;
        fields[i] = input->fields[i];
        if (reasons[i] != RF_KEEP_RUNS)
            fields[i].encodings = (had & (RF_FLAT | RF_RUNS) ? RF_FLAT : 0) |
                                  (had & (RF_DICTIONARY | RF_DICTIONARY_RUNS) ? RF_DICTIONARY : 0);
    }
    *node = (materialize_node){{&kind, {input}, input->column_count, fields}, reasons};
    *out = &node->base;
    return RF_OK;
}

const rf_decode_reason *rf_node_decode_reasons(const rf_node *node) {
    return node->kind == &kind ? ((const materialize_node *)node)->reasons : NULL;
}
