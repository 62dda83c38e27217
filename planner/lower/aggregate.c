/* Lowering an aggregate: all its keys, and those measures that something reads. */
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"

/* From this many groups on, their table no longer fits a core's cache, and streaming them pays. */
#define MANY_GROUPS 50000.0

typedef struct grouping {
    rf_ints given; /* the slots of the node's columns */
    rf_request below;
    rf_aggregate_spec spec;
} grouping;

/* A key by which the rows come sorted, and that has many values; or -1. */
static int find_streaming_key(const rf_logical *plan, const rf_step *step) {
    const rf_exprs *keys = &step->definitions.exprs.list;
    for (int i = 0; i < keys->count; i++) {
        const rf_expr *key = keys->items[i];
        if (key->kind == RF_EXPR_COLUMN &&
            rf_is_ordered(plan, step->input, &(rf_sort_key){.column = key->column}, 1) &&
            rf_estimate_domain(plan, key).size >= MANY_GROUPS &&
            rf_estimate_rows(plan, step->input) >= MANY_GROUPS)
            return i;
    }
    return -1;
}

static rf_status choose_measures(rf_logical *plan, const rf_step *step, rf_ints wanted,
                                 rf_measure *measures, grouping *out) {
    rf_lineup read;
    RF_TRY(rf_lineup_start(plan, wanted, &read));
    for (int i = 0; i < step->measures.count; i++) {
        const rf_slot_measure *measure = &step->measures.items[i];
        if (rf_slot_at(plan, measure->slot)->lineup == read.number) {
            measures[out->spec.measure_count++] = measure->measure;
            RF_PUSH(plan, out->given, measure->slot);
        }
    }
    return RF_OK;
}

static __attribute__((noinline)) rf_status prepare(rf_logical *plan, const rf_step *step,
                                                   rf_ints wanted, grouping *out) {
    const int key_count = step->definitions.slots.count, first = find_streaming_key(plan, step);
    const rf_expr **keys;
    rf_measure *measures;
    const char **names;
    RF_NEW(plan->cx, plan->arena, keys, key_count);
    RF_NEW(plan->cx, plan->arena, measures, step->measures.count);
    RF_NEW(plan->cx, plan->arena, names, key_count + step->measures.count);
    out->spec =
        (rf_aggregate_spec){keys, key_count, measures, .names = names, .is_sorted = first >= 0};
    for (int i = 0; i < key_count; i++) {
        const int key = i > first ? i : i == 0 ? first : i - 1;
        keys[i] = step->definitions.exprs.list.items[key];
        RF_PUSH(plan, out->given, step->definitions.slots.items[key]);
    }
    RF_TRY(choose_measures(plan, step, wanted, measures, out));
    for (int i = 0; i < out->given.count; i++)
        names[i] = rf_slot_at(plan, out->given.items[i])->name;

    rf_lineup read;
    bool are_apart = key_count == 0;
    RF_TRY(rf_lineup_start(plan, (rf_ints){0}, &read));
    for (int i = 0; i < key_count; i++)
        RF_TRY(rf_lineup_localize(&read, keys[i], &keys[i]));
    for (int i = 0; i < out->spec.measure_count; i++) {
        are_apart &= measures[i].argument->arg_count == 0;
        RF_TRY(rf_lineup_localize(&read, measures[i].argument, &measures[i].argument));
    }
    out->below = rf_request_all(read.slots);
    out->below.any_order = true;
    out->below.are_apart = are_apart;
    return RF_OK;
}

rf_status rf_lower_aggregate(rf_logical *plan, rf_step *step, const rf_request *request,
                             const rf_node **out) {
    grouping own = {0};
    const rf_node *input;
    RF_TRY(prepare(plan, step, request->slots, &own));
    if (own.given.count == 0)
        return rf_node_rows(plan->cx, plan->arena, 1, out);
    RF_TRY(rf_lower(plan, step->input, &own.below, &input));
    RF_MAKE_NODE(plan, &input, out,
                 rf_node_aggregate(plan->cx, plan->arena, input, &own.spec, out));
    return rf_put_columns(plan, own.given, request->slots, NULL, out);
}
