/* Lowering an aggregate: all its keys, and those measures that something reads. */
#include "planner/lower/fetch.h"
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"

/* From this many groups on, their table no longer fits a core's cache, and streaming them pays. */
#define MANY_GROUPS 50000.0

/* From this many distinct values on, an Aggregate of their own finds them faster, in partitions. */
#define MANY_DISTINCT 500000.0

typedef struct grouping {
    rf_ints given;           /* the slots of the node's columns */
    const rf_expr **fetched; /* of each key, as in fetch.h */
    bool fetches, takes_two_stages;
    rf_request below;
    rf_aggregate_spec spec;
} grouping;

/* Whether the rows come sorted by it, and it has many values. */
static bool can_stream(const rf_logical *plan, const rf_step *step, const rf_expr *key) {
    return key->kind == RF_EXPR_COLUMN &&
           rf_is_ordered(plan, step->input, &(rf_sort_key){.column = key->column}, 1) &&
           rf_estimate_domain(plan, key).size >= MANY_GROUPS &&
           rf_estimate_rows(plan, step->input) >= MANY_GROUPS;
}

/* Whether most of the rows that are scanned for the key are dropped on the way. */
static bool has_costly_input(const rf_logical *plan, const rf_step *step, const rf_expr *key) {
    enum { SCANNED_PER_GROUPED = 8 };
    const rf_table_column *scanned = rf_slot_statistics(plan, key->column);
    return !scanned || rf_estimate_rows(plan, step->input) * SCANNED_PER_GROUPED <
                           (double)rf_table_column_rows(scanned);
}

/* A key that the groups can stream by goes first. */
static rf_status choose_keys(rf_logical *plan, const rf_step *step, const rf_expr **keys,
                             grouping *out) {
    const rf_definitions *all = &step->definitions;
    RF_NEW(plan->cx, plan->arena, out->fetched, all->slots.count);
    RF_TRY(rf_find_fetched_keys(plan, step, out->fetched));
    for (int i = 0; i < all->slots.count; i++) {
        out->fetches |= out->fetched[i] != NULL;
        if (out->fetched[i])
            continue;
        const bool leads = !out->spec.is_sorted && can_stream(plan, step, all->exprs.list.items[i]);
        const int last = out->spec.key_count++, place = leads ? 0 : last;
        out->spec.is_sorted |= leads;
        out->spec.has_costly_input |=
            leads && has_costly_input(plan, step, all->exprs.list.items[i]);
        RF_PUSH(plan, out->given, 0);
        keys[last] = keys[place];
        out->given.items[last] = out->given.items[place];
        keys[place] = all->exprs.list.items[i];
        out->given.items[place] = all->slots.items[i];
    }
    return RF_OK;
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

/* Whether every measure is DISTINCT on one argument that has many values. */
static bool counts_many_distinct(const rf_logical *plan, const rf_step *step,
                                 const rf_aggregate_spec *spec) {
    for (const rf_measure *at = spec->measures; at < spec->measures + spec->measure_count; at++)
        if (!at->is_distinct || !rf_expr_equal(at->argument, spec->measures->argument) ||
            at->argument->needs_rows)
            return false;
    return spec->measure_count > 0 && !spec->is_sorted &&
           rf_estimate_domain(plan, spec->measures->argument).size >= MANY_DISTINCT &&
           rf_estimate_rows(plan, step->input) >= MANY_DISTINCT;
}

static __attribute__((noinline)) rf_status prepare(rf_logical *plan, const rf_step *step,
                                                   rf_ints wanted, grouping *out) {
    const int most_keys = step->definitions.slots.count;
    const rf_expr **keys;
    rf_measure *measures;
    const char **names;
    RF_NEW(plan->cx, plan->arena, keys, most_keys);
    RF_NEW(plan->cx, plan->arena, measures, step->measures.count);
    RF_NEW(plan->cx, plan->arena, names, most_keys + step->measures.count);
    out->spec = (rf_aggregate_spec){.keys = keys, .measures = measures, .names = names};
    RF_TRY(choose_keys(plan, step, keys, out));
    RF_TRY(choose_measures(plan, step, wanted, measures, out));
    for (int i = 0; i < out->given.count; i++)
        names[i] = rf_slot_at(plan, out->given.items[i])->name;
    out->takes_two_stages = counts_many_distinct(plan, step, &out->spec);

    rf_lineup read;
    bool are_apart = most_keys == 0;
    RF_TRY(rf_lineup_start(plan, (rf_ints){0}, &read));
    for (int i = 0; i < out->spec.key_count; i++)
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

static rf_status put_fetched(rf_logical *plan, const rf_step *step, const grouping *own,
                             rf_ints wanted, const rf_node **node) {
    const rf_expr **exprs;
    const char **names;
    rf_lineup columns;
    RF_NEW(plan->cx, plan->arena, exprs, wanted.count);
    RF_NEW(plan->cx, plan->arena, names, wanted.count);
    RF_TRY(rf_lineup_start(plan, own->given, &columns));
    for (int i = 0; i < wanted.count; i++) {
        names[i] = rf_slot_at(plan, wanted.items[i])->name;
        RF_TRY(rf_slot_expr(plan, wanted.items[i], &exprs[i]));
        const int key = rf_expr_set_find(&step->definitions.exprs, exprs[i]);
        RF_TRY(rf_lineup_localize(
            &columns, key >= 0 && own->fetched[key] ? own->fetched[key] : exprs[i], &exprs[i]));
    }
    return rf_node_project(plan->cx, plan->arena, *node, exprs, names, wanted.count, node);
}

/* Groups by the keys and the argument, and turns `spec` into a plain aggregate over that. */
static __attribute__((noinline)) rf_status
put_first_stage(rf_logical *plan, rf_aggregate_spec *spec, const rf_node **node) {
    const int count = spec->key_count + 1;
    const rf_node *input = *node;
    const rf_expr **exprs, **columns;
    const char **names;
    rf_measure *measures;
    RF_NEW(plan->cx, plan->arena, exprs, count);
    RF_NEW(plan->cx, plan->arena, columns, count);
    RF_NEW(plan->cx, plan->arena, names, count);
    RF_NEW(plan->cx, plan->arena, measures, spec->measure_count);
    for (int i = 0; i < count; i++) {
        exprs[i] = i < spec->key_count ? spec->keys[i] : spec->measures->argument;
        names[i] = i < spec->key_count ? spec->names[i] : "value";
        const rf_expr column = {RF_EXPR_COLUMN, exprs[i]->type, .column = i};
        RF_TRY(rf_expr_make(plan->cx, plan->arena, &column, &columns[i]));
    }
    const rf_aggregate_spec pairs = {exprs, count, .names = names};
    RF_MAKE_NODE(plan, &input, node, rf_node_aggregate(plan->cx, plan->arena, input, &pairs, node));
    for (int i = 0; i < spec->measure_count; i++)
        measures[i] = (rf_measure){spec->measures[i].aggregate, columns[count - 1], false};
    spec->keys = columns;
    spec->measures = measures;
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
    if (own.takes_two_stages)
        RF_TRY(put_first_stage(plan, &own.spec, &input));
    RF_MAKE_NODE(plan, &input, out,
                 rf_node_aggregate(plan->cx, plan->arena, input, &own.spec, out));
    if (own.fetches)
        return put_fetched(plan, step, &own, request->slots, out);
    return rf_put_columns(plan, own.given, request->slots, NULL, out);
}
