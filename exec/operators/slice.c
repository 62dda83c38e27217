/* Slice: OFFSET and LIMIT. Batches before the slice are dropped by their row count. Inside a batch
 * the first run is found by search and the ends are rebased. After the slice nothing is pulled. */
#include <inttypes.h>

#include "exec/operators/operators.h"

typedef struct slice_node {
    rf_node base;
    int64_t first_row, row_count;
} slice_node;

typedef struct slice_operator {
    rf_operator base;
    int64_t skipped, given;
} slice_operator;

static rf_status next(rf_operator *op, rf_batch *out) {
    slice_operator *self = (slice_operator *)op;
    const slice_node *node = (const slice_node *)op->node;
    while (self->given < node->row_count) {
        const rf_batch *input;
        RF_TRY(rf_pull_input(op, &input));
        if (!input)
            return RF_OK;
        const int64_t available = input->selection.selected_count;
        const int64_t first = rf_min64(node->first_row - self->skipped, available);
        const int64_t count = rf_min64(node->row_count - self->given, available - first);
        self->skipped += first;
        self->given += count;
        if (count == available) {
            *out = *input;
            return RF_OK;
        }
        if (count > 0) {
            RF_TRY(rf_batch_pack(op->worker->cx, op->scratch, input, out));
            return rf_batch_slice(op->worker->cx, op->scratch, out, first, count, out);
        }
    }
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const slice_node *node = (const slice_node *)base;
    rf_text_printf(out, "offset %" PRId64, node->first_row);
    if (node->row_count < INT64_MAX)
        rf_text_printf(out, ", limit %" PRId64, node->row_count);
}

static const rf_node_kind kind = {
    .name = "Slice", .operator_size = sizeof(slice_operator), .next = next, .describe = describe};

rf_status rf_node_slice(rf_context *cx, rf_arena *arena, const rf_node *input, int64_t first_row,
                        int64_t row_count, const rf_node **out) {
    if (first_row < 0 || row_count < 0)
        return RF_FAIL(cx, RF_ERROR_RANGE, "a slice cannot take %" PRId64 " rows from row %" PRId64,
                       row_count, first_row);
    slice_node *node;
    RF_NEW(cx, arena, node, 1);
    *node =
        (slice_node){{&kind, {input}, input->column_count, input->fields}, first_row, row_count};
    *out = &node->base;
    return RF_OK;
}
