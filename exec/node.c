#include "exec/node.h"

const char *rf_decode_reason_name(rf_decode_reason reason) {
    static const char *const names[] = {"kept", "order-dependent", "random-access", "short-runs",
                                        "consumer"};
    return names[reason];
}

int rf_node_same_column(const rf_node *node, int column) {
    (void)node;
    return column;
}

rf_status rf_node_check(rf_context *cx, const rf_node *node) {
    for (int input = 0; input < 2 && node->inputs[input] && node->kind->needs_rows; input++) {
        const rf_node *below = node->inputs[input];
        for (int column = 0; column < below->column_count; column++) {
            const rf_decode_reason reason = below->fields[column].encodings & RF_ANY_RUNS
                                                ? node->kind->needs_rows(node, input, column)
                                                : RF_KEEP_RUNS;
            if (reason != RF_KEEP_RUNS)
                return RF_FAIL(cx, RF_ERROR_INVALID,
                               "%s needs rows (%s), but column %s may come in runs: put a "
                               "MaterializeFlat below it",
                               node->kind->name, rf_decode_reason_name(reason),
                               below->fields[column].name);
        }
    }
    return RF_OK;
}
