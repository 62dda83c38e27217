/* Lowering what depends on order: sorts and windows. Rows that come in order are not sorted. */
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"

static bool starts_with(const rf_sort_keys *order, const rf_sort_key *keys, int key_count) {
    for (int i = 0; i < key_count && key_count <= order->count; i++) {
        const rf_sort_key *known = &order->items[i];
        if (known->column != keys[i].column || known->descending != keys[i].descending ||
            known->nulls_first != keys[i].nulls_first)
            return false;
    }
    return key_count <= order->count;
}

static bool never_falls(const rf_logical *plan, const rf_step *leaf, int slot) {
    if (rf_slot_at(plan, slot)->origin != leaf)
        return false;
    if (leaf->kind == RF_STEP_RUNS)
        return slot == leaf->first_slot + 1; /* first_row */
    return leaf->kind == RF_STEP_SCAN && rf_slot_statistics(plan, slot)->is_sorted;
}

/* Groups come in the order of their first rows, and a join's rows in the order of its probe. . */
bool rf_is_ordered(const rf_logical *plan, const rf_step *step, const rf_sort_key *keys,
                   int key_count) {
    for (; step->kind >= RF_STEP_COMPUTE; step = step->input)
        if (step->kind == RF_STEP_SORT || (step->kind == RF_STEP_WINDOW && step->order.count))
            return starts_with(&step->order, keys, key_count);
    for (int i = 0; i < key_count; i++)
        if (keys[i].descending || !never_falls(plan, step, keys[i].column))
            return false;
    return true;
}

/* The request's slots of `step`, in this order. */
static rf_status lower_sorted(rf_logical *plan, rf_step *step, const rf_sort_keys *order,
                              const rf_request *request, const rf_node **out) {
    if (order->count == 0 || request->slots.count == 0 ||
        rf_is_ordered(plan, step, order->items, order->count)) {
        rf_request below = *request;
        below.any_order = false;
        return rf_lower(plan, step, &below, out);
    }
    rf_lineup read;
    rf_sort_key *keys;
    RF_TRY(rf_lineup_start(plan, request->slots, &read));
    RF_NEW(plan->cx, plan->arena, keys, order->count);
    for (int i = 0; i < order->count; i++) {
        keys[i] = order->items[i];
        RF_TRY(rf_lineup_add(&read, keys[i].column, &keys[i].column));
    }
    const rf_request below = rf_request_all(read.slots);
    const rf_sort_spec spec = {keys, order->count, request->slots.count};
    const rf_node *input;
    RF_TRY(rf_lower(plan, step, &below, &input));
    rf_row_range range = request->range;
    int64_t end;
    if (range.count == INT64_MAX || __builtin_add_overflow(range.first, range.count, &end)) {
        RF_MAKE_NODE(plan, &input, out, rf_node_sort(plan->cx, plan->arena, input, &spec, out));
    } else {
        RF_MAKE_NODE(plan, &input, out, rf_node_top(plan->cx, plan->arena, input, &spec, end, out));
        range.count = INT64_MAX;
    }
    return rf_put_slice(plan, range, out);
}

rf_status rf_lower_sort(rf_logical *plan, rf_step *step, const rf_request *request,
                        const rf_node **out) {
    return lower_sorted(plan, step->input, &step->order, request, out);
}

typedef struct windowing {
    rf_ints given; /* the slots of the node's columns */
    rf_lineup read;
    rf_window_spec spec;
} windowing;

static rf_status localize_optional(rf_lineup *read, int *column) {
    return *column < 0 ? RF_OK : rf_lineup_add(read, *column, column);
}

static __attribute__((noinline)) rf_status prepare(rf_logical *plan, const rf_step *step,
                                                   rf_ints wanted, windowing *out) {
    rf_window_call *calls;
    int *keys;
    RF_NEW(plan->cx, plan->arena, calls, step->calls.count);
    RF_NEW(plan->cx, plan->arena, keys, step->order.count);
    for (int i = 0; i < wanted.count; i++)
        if (rf_slot_at(plan, wanted.items[i])->origin != step)
            RF_PUSH(plan, out->given, wanted.items[i]);
    const rf_ints kept = out->given;
    out->spec = (rf_window_spec){keys,
                                 keys + step->partition_count,
                                 step->partition_count,
                                 step->order.count - step->partition_count,
                                 calls,
                                 .kept_count = kept.count};
    RF_TRY(rf_lineup_start(plan, wanted, &out->read));
    for (int i = 0; i < step->calls.count; i++) {
        if (rf_slot_at(plan, step->calls.items[i].slot)->lineup == out->read.number) {
            calls[out->spec.call_count++] = step->calls.items[i].call;
            RF_PUSH(plan, out->given, step->calls.items[i].slot);
        }
    }
    RF_TRY(rf_lineup_start(plan, kept, &out->read));
    for (int i = 0; i < out->spec.call_count; i++) {
        RF_TRY(localize_optional(&out->read, &calls[i].argument));
        RF_TRY(localize_optional(&out->read, &calls[i].fallback));
    }
    for (int i = 0; i < step->order.count; i++)
        RF_TRY(rf_lineup_add(&out->read, step->order.items[i].column, &keys[i]));
    return RF_OK;
}

rf_status rf_lower_window(rf_logical *plan, rf_step *step, const rf_request *request,
                          const rf_node **out) {
    windowing own = {0};
    RF_TRY(prepare(plan, step, request->slots, &own));
    const rf_request below = rf_request_all(own.spec.call_count ? own.read.slots : request->slots);
    RF_TRY(lower_sorted(plan, step->input, &step->order, &below, out));
    if (own.spec.call_count == 0)
        return RF_OK;
    const rf_node *input = *out;
    RF_MAKE_NODE(plan, &input, out, rf_node_window(plan->cx, plan->arena, input, &own.spec, out));
    return rf_put_columns(plan, own.given, request->slots, NULL, out);
}
