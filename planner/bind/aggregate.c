/* Binding aggregates. A term is first bound over the rows of FROM, with a slot for each aggregate
 * in it. Once the block is known to be grouped, each part of it that equals a key becomes that key.
 */
#include "planner/bind/binder.h"
#include "planner/bind/why_text.h"

static const struct {
    const char *name;
    rf_aggregate_id id;
} built_in[] = {{"count", RF_AGGREGATE_COUNT}, {"sum", RF_AGGREGATE_SUM},
                {"avg", RF_AGGREGATE_AVG},     {"min", RF_AGGREGATE_MIN},
                {"max", RF_AGGREGATE_MAX},     {"mean", RF_AGGREGATE_AVG}};

const char *rf_aggregate_name_at(int index) {
    return index < RF_COUNT_OF(built_in) ? built_in[index].name : NULL;
}

int rf_find_aggregate(const char *name) {
    for (int i = 0; i < RF_COUNT_OF(built_in); i++)
        if (rf_same_name(name, built_in[i].name))
            return (int)built_in[i].id;
    return -1;
}

/* Aggregates skip nulls, so FILTER (WHERE c) on x is CASE WHEN c THEN x END. */
rf_status rf_bind_aggregate_argument(rf_query_block *block, const rf_term *call,
                                     const rf_expr **out) {
    rf_binder *binder = block->binder;
    const rf_term *arg = call->args.count == 1 ? call->args.items[0] : NULL;
    const bool counts_rows =
        rf_term_calls(call, "count") && !call->is_distinct &&
        (!call->args.count || (arg && arg->kind == RF_TERM_STAR && !arg->qualifier));
    *out = NULL;
    if (!arg && !counts_rows)
        return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, call->place, "%s takes one argument, not %d",
                          call->name, call->args.count);
    if (!counts_rows)
        RF_TRY(rf_bind_part(block, arg, out));
    if (!call->filter)
        return RF_OK;
    const rf_expr *condition;
    RF_TRY(rf_bind_part(block, call->filter, &condition));
    if (counts_rows)
        RF_TRY(rf_expr_integer(binder->cx, binder->arena, 1, out));
    RF_TRY_AT(binder->cx, call->filter->place,
              rf_expr_apply(binder->plan, "case", condition, *out, out));
    return RF_OK;
}

static bool same_measure(const rf_slot_measure *a, const rf_slot_measure *b) {
    return a->id == b->id && a->measure.is_distinct == b->measure.is_distinct &&
           strcmp(a->measure.aggregate.name, b->measure.aggregate.name) == 0 &&
           rf_expr_equal(a->measure.argument, b->measure.argument);
}

/* `id` is -1 for an aggregate of the host's. */
static __attribute__((noinline)) rf_status add_measure(rf_query_block *block, const rf_term *call,
                                                       int id, const rf_expr **expr) {
    rf_binder *binder = block->binder;
    rf_context *cx = binder->cx;
    const bool ignores_repeats = id == RF_AGGREGATE_MIN || id == RF_AGGREGATE_MAX;
    rf_slot_measure added = {
        .id = id,
        .measure = {.argument = *expr, .is_distinct = call->is_distinct && !ignores_repeats}};
    rf_measure *measure = &added.measure;
    if (!measure->argument)
        RF_TRY(rf_expr_integer(cx, binder->arena, 1, &measure->argument));
    const rf_aggregate *custom;
    const rf_status status =
        id >= 0 ? rf_aggregate_bind(cx, binder->arena, (rf_aggregate_id)id, measure->argument->type,
                                    &measure->aggregate)
                : rf_bind_custom_aggregate(cx, binder->arena, binder->session, call->name,
                                           &measure->argument, &custom);
    RF_TRY_AT(cx, call->place, rf_explain_text(binder->plan, status, &measure->argument, 1));
    if (id < 0)
        measure->aggregate = *custom;

    rf_index *index = &block->measure_index;
    for (int i = rf_index_first(index, measure->argument->hash); i >= 0;
         i = rf_index_next(index, i))
        if (same_measure(&block->measures.items[i], &added))
            return rf_slot_expr(binder->plan, block->measures.items[i].slot, expr);
    const char *name;
    RF_TRY(rf_name_term(binder, call, &name));
    RF_TRY(rf_slot_make(binder->plan, name, measure->aggregate.type, &added.slot));
    RF_PUSH(binder, block->measures, added);
    RF_TRY(rf_index_add(cx, binder->arena, index, measure->argument->hash));
    return rf_slot_expr(binder->plan, added.slot, expr);
}

rf_status rf_bind_aggregate(rf_query_block *block, const rf_term *call, const rf_expr **out) {
    rf_binder *binder = block->binder;
    const rf_aggregate *custom;
    RF_TRY(rf_bind_custom_aggregate(binder->cx, binder->arena, binder->session, call->name, NULL,
                                    &custom));
    const int id = custom ? -1 : rf_find_aggregate(call->name);
    *out = NULL;
    if (!custom && id < 0)
        return RF_OK;
    RF_TRY(rf_admit(block, RF_HAS_AGGREGATE, call->place));

    const char *const clause = block->clause;
    const unsigned allowed = block->allowed;
    const bool prefers_aliases = block->prefers_aliases;
    block->clause = "another aggregate";
    block->allowed = RF_HAS_SUBQUERY;
    block->prefers_aliases = false;
    RF_TRY(rf_bind_aggregate_argument(block, call, out));
    block->clause = clause;
    block->allowed = allowed;
    block->prefers_aliases = prefers_aliases;
    return add_measure(block, call, id, out);
}

static rf_status to_key(void *state, const rf_expr *expr, const rf_expr **out) {
    rf_query_block *block = state;
    rf_logical *plan = block->binder->plan;
    const int key =
        expr->kind == RF_EXPR_CONSTANT ? -1 : rf_expr_set_find(&block->keys.exprs, expr);
    if (key >= 0)
        return rf_slot_expr(plan, block->keys.slots.items[key], out);
    if (expr->kind != RF_EXPR_COLUMN || expr->column >= block->first_own_slot)
        return RF_OK;
    const rf_slot *slot = rf_slot_at(plan, expr->column);
    return RF_FAIL_AT(plan->cx, RF_ERROR_SQL, slot->place, "column \"%s\" must stand in %s",
                      slot->name, block->clause);
}

rf_status rf_regroup(rf_query_block *block, const rf_expr **expr) {
    return *expr ? rf_expr_replace(block->binder->plan, *expr, to_key, block, expr) : RF_OK;
}
