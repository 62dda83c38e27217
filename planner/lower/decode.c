/* Inserting MaterializeFlat: for just the columns that need it, right below the node that asks. */
#include "kernels/encoding/cost.h"
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"

typedef rf_decode_reason (*judge)(const void *state, int column);

/* Asks about each column that may have runs, and decodes those for which there is a reason. */
static rf_status decode(rf_logical *plan, judge reason_for, const void *state,
                        const rf_node **node) {
    rf_decode_reason *reasons = NULL;
    for (int i = 0; i < (*node)->column_count; i++) {
        const bool has_runs = (*node)->fields[i].encodings & RF_ANY_RUNS;
        const rf_decode_reason reason = has_runs ? reason_for(state, i) : RF_KEEP_RUNS;
        if (reason == RF_KEEP_RUNS)
            continue;
        if (!reasons)
            RF_NEW(plan->cx, plan->arena, reasons, (*node)->column_count);
        reasons[i] = reason;
    }
    return reasons ? rf_node_materialize(plan->cx, plan->arena, *node, reasons, node) : RF_OK;
}

typedef struct demand {
    const rf_node *node;
    int input;
} demand;

static rf_decode_reason as_demanded(const void *state, int column) {
    const demand *by = state;
    return by->node->kind->needs_rows(by->node, by->input, column);
}

rf_status rf_supply_rows(rf_logical *plan, const rf_node *node, const rf_node **inputs,
                         bool *again) {
    *again = false;
    for (int i = 0; i < 2 && node->kind->needs_rows && node->inputs[i]; i++) {
        RF_TRY(decode(plan, as_demanded, &(demand){node, i}, &inputs[i]));
        *again |= inputs[i] != node->inputs[i];
    }
    return RF_OK;
}

static rf_decode_reason always(const void *reason, int column) {
    (void)column;
    return *(const rf_decode_reason *)reason;
}

rf_status rf_decode_all(rf_logical *plan, rf_decode_reason reason, const rf_node **node) {
    return decode(plan, always, &reason, node);
}

typedef struct meeting {
    const rf_logical *plan;
    const int *slots;
    int count;
} meeting;

static rf_decode_reason if_short(const void *state, int column) {
    const meeting *where = state;
    const int slot = where->slots[column];
    const rf_table_column *stored = rf_slot_statistics(where->plan, slot);
    const bool is_short = rf_runs_are_too_short(
        rf_slot_at(where->plan, slot)->type, stored->rows_in_runs, stored->run_count, where->count);
    return is_short ? RF_DECODE_SHORT_RUNS : RF_KEEP_RUNS;
}

rf_status rf_decode_short_runs(rf_logical *plan, rf_ints slots, int meeting_count,
                               const rf_node **node) {
    return decode(plan, if_short, &(meeting){plan, slots.items, meeting_count}, node);
}
