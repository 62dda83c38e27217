/* Binding a SELECT. All its terms are bound first, since any may hold an aggregate or a window
 * function. Then the steps go on, in SQL's order:
 *
 *     FROM, WHERE, aggregate, HAVING, windows, QUALIFY, DISTINCT, ORDER BY, LIMIT, outputs
 *
 * The outputs come last, so they are computed only for the rows that are left. */
#include <stdlib.h>

#include "planner/bind/binder.h"

enum {
    AFTER_GROUPING = RF_HAS_AGGREGATE | RF_HAS_SUBQUERY | RF_HAS_LATE_SUBQUERY,
    ANYTHING = AFTER_GROUPING | RF_HAS_WINDOW
};

typedef struct sort_term {
    const rf_expr *expr;
    const char *name;
    rf_sort_key key;
} sort_term;

/* The clauses that wait for the aggregate. */
typedef struct late_terms {
    const rf_expr *having, *qualify;
    RF_LIST(sort_term) order;
} late_terms;

/* A name means the last output that has it as an alias, so one without must not hide that. */
static rf_status add_item(rf_query_block *block, rf_item item) {
    rf_binder *binder = block->binder;
    const bool is_shadowed = !item.is_aliased && rf_find_item(block, item.name, true);
    RF_PUSH(binder, block->items, item);
    return rf_index_add(binder->cx, binder->arena, &block->item_index,
                        rf_name_hash(item.name) + is_shadowed);
}

static rf_status expand_star(rf_query_block *block, const rf_term *star) {
    rf_binder *binder = block->binder;
    const rf_scope *scope = &block->from.scope;
    const int count_before = block->items.count;
    RF_TRY(rf_binder_spend(binder, scope->columns.count));
    for (int i = 0; i < scope->columns.count; i++) {
        const rf_binding *column = &scope->columns.items[i];
        if (star->qualifier ? !column->table || !rf_same_name(column->table, star->qualifier)
                            : column->is_hidden)
            continue;
        rf_item item = {.name = column->name, .place = star->place};
        rf_slot_at(binder->plan, column->slot)->place = star->place;
        RF_TRY(rf_slot_expr(binder->plan, column->slot, &item.expr));
        RF_TRY(add_item(block, item));
    }
    if (block->items.count > count_before)
        return RF_OK;
    if (star->qualifier)
        return rf_fail_unknown_column(binder, scope, star, NULL, 0);
    return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, star->place, "* needs a table with columns");
}

static rf_status bind_output(rf_query_block *block, const rf_term *term) {
    if (term->kind == RF_TERM_STAR)
        return expand_star(block, term);
    rf_binder *binder = block->binder;
    rf_item item = {.place = term->place, .is_aliased = term->alias != NULL};
    RF_TRY(rf_bind_clause(block, "the outputs", ANYTHING, term, &item.expr));
    item.contents = block->contents;
    int found = -1;
    if (term->kind == RF_TERM_COLUMN && !term->alias)
        RF_TRY(rf_scope_find(binder, &block->from.scope, term, &found));
    if (found >= 0) /* a column keeps the case in which its table spells it */
        item.name = block->from.scope.columns.items[found].name;
    else
        RF_TRY(rf_name_term(binder, term, &item.name));

    return add_item(block, item);
}

/* The output that a number in GROUP BY or ORDER BY stands for, or NULL for any other term. */
static rf_status find_ordinal(rf_query_block *block, const char *clause, const rf_term *term,
                              const rf_item **out) {
    *out = NULL;
    if (term->kind != RF_TERM_NUMBER || term->name[strspn(term->name, "-0123456789")])
        return RF_OK;
    const long number = strtol(term->name, NULL, 10);
    if (number < 1 || number > block->items.count)
        return RF_FAIL_AT(block->binder->cx, RF_ERROR_SQL, term->place,
                          "%s %s is out of range: the outputs are 1 to %d", clause, term->name,
                          block->items.count);
    *out = &block->items.items[number - 1];
    return rf_binder_spend(block->binder, (*out)->expr->size);
}

static bool reads_columns(const rf_expr *expr) {
    for (int i = 0; i < expr->arg_count; i++)
        if (reads_columns(expr->args[i]))
            return true;
    return expr->kind == RF_EXPR_COLUMN;
}

static rf_status bind_key(rf_query_block *block, const rf_term *term) {
    const rf_item *item;
    rf_item own;
    RF_TRY(find_ordinal(block, "GROUP BY", term, &item));
    if (item) {
        block->clause = "GROUP BY";
        block->allowed = RF_HAS_SUBQUERY;
        RF_TRY(rf_admit(block, item->contents, term->place));
    } else {
        RF_TRY(rf_bind_clause(block, "GROUP BY", RF_HAS_SUBQUERY, term, &own.expr));
        RF_TRY(rf_name_term(block->binder, term, &own.name));
        item = &own;
    }
    int slot;
    return rf_define(block->binder->plan, &block->keys, item->expr, item->name, &slot);
}

static rf_status bind_keys(rf_query_block *block) {
    for (int i = 0; i < block->select->keys.count; i++)
        RF_TRY(bind_key(block, block->select->keys.items[i]));
    for (int i = 0; block->select->groups_by_all && i < block->items.count; i++) {
        const rf_item *item = &block->items.items[i];
        int slot;
        if (!item->contents && reads_columns(item->expr))
            RF_TRY(rf_define(block->binder->plan, &block->keys, item->expr, item->name, &slot));
    }
    return RF_OK;
}

static rf_status add_sort_term(rf_binder *binder, late_terms *late, const rf_item *item,
                               const rf_ordering *ordering) {
    const sort_term added = {
        item->expr, item->name, {0, ordering->descending, ordering->nulls_first}};
    if (item->expr->kind != RF_EXPR_CONSTANT)
        RF_PUSH(binder, late->order, added);
    return rf_binder_spend(binder, item->expr->size);
}

/* A name by itself means an output before it means a column. */
static rf_status bind_ordering(rf_query_block *block, const rf_ordering *ordering,
                               late_terms *late) {
    const rf_term *term = ordering->term;
    if (term->kind == RF_TERM_STAR && !term->qualifier) {
        for (int i = 0; i < block->items.count; i++)
            RF_TRY(add_sort_term(block->binder, late, &block->items.items[i], ordering));
        return RF_OK;
    }
    const rf_item *item;
    rf_item own;
    RF_TRY(find_ordinal(block, "ORDER BY", term, &item));
    if (term->kind == RF_TERM_COLUMN && !term->qualifier)
        item = rf_find_item(block, term->name, false);
    if (!item) {
        RF_TRY(rf_bind_clause(block, "ORDER BY", ANYTHING, term, &own.expr));
        RF_TRY(rf_name_term(block->binder, term, &own.name));
        item = &own;
    }
    return add_sort_term(block->binder, late, item, ordering);
}

/* A built step has no outputs of its own, and passes its input on with the names of its tables. */
static rf_status bind_outputs(rf_query_block *block) {

    const rf_select *select = block->select;
    for (int i = 0; i < select->outputs.count; i++)
        RF_TRY(bind_output(block, select->outputs.items[i]));
    return RF_OK;
}

static rf_status bind_terms(rf_query_block *block, late_terms *late) {
    const rf_select *select = block->select;
    RF_TRY(bind_outputs(block));
    if (select->where)
        RF_TRY(rf_bind_filter(block, "WHERE", select->where));
    RF_TRY(bind_keys(block));
    block->prefers_aliases = true;
    if (select->having)
        RF_TRY(rf_bind_condition(block, "HAVING", AFTER_GROUPING, select->having, &late->having));
    block->prefers_aliases = false;
    if (select->qualify)
        RF_TRY(rf_bind_condition(block, "QUALIFY", ANYTHING, select->qualify, &late->qualify));
    for (int i = 0; i < select->order.count; i++)
        RF_TRY(bind_ordering(block, &select->order.items[i], late));
    return RF_OK;
}

static rf_status regroup_results(rf_query_block *block, late_terms *late) {
    for (int i = 0; i < block->items.count; i++)
        RF_TRY(rf_regroup(block, &block->items.items[i].expr));
    for (int i = 0; i < late->order.count; i++)
        RF_TRY(rf_regroup(block, &late->order.items[i].expr));
    return RF_OK;
}

static rf_status add_grouping(rf_query_block *block, late_terms *late) {
    if (!block->items.count)
        return RF_FAIL(block->binder->cx, RF_ERROR_SQL, "a query with an aggregate needs outputs");
    RF_TRY(rf_add_aggregate(block->binder->plan, &block->keys, block->measures, &block->from.step));
    block->clause = "GROUP BY or inside an aggregate";
    for (int i = 0; i < block->late_joins.count; i++)
        RF_TRY(rf_regroup(block, &block->late_joins.items[i].value));
    RF_TRY(rf_regroup(block, &late->having));
    RF_TRY(rf_regroup(block, &late->qualify));
    return regroup_results(block, late);
}

static rf_status add_distinct(rf_query_block *block, late_terms *late) {
    rf_logical *plan = block->binder->plan;
    block->keys = (rf_definitions){0};
    block->first_own_slot = plan->slots.count;
    block->clause = "the outputs of SELECT DISTINCT, to be sorted by";
    for (int i = 0; i < block->items.count; i++) {
        int slot;
        RF_TRY(rf_define(plan, &block->keys, block->items.items[i].expr, block->items.items[i].name,
                         &slot));
    }
    RF_TRY(rf_add_aggregate(plan, &block->keys, (rf_measures){0}, &block->from.step));
    return regroup_results(block, late);
}

/* An output that is also a key is computed once. */
static rf_status add_sort(rf_query_block *block, late_terms *late) {
    rf_logical *plan = block->binder->plan;
    rf_definitions computed = {0};
    rf_sort_keys order = {0};
    for (int i = 0; i < late->order.count; i++) {
        sort_term *term = &late->order.items[i];
        const int known_count = computed.slots.count;
        RF_TRY(rf_define(plan, &computed, term->expr, term->name, &term->key.column));
        if (computed.slots.count > known_count)
            RF_PUSH(plan, order, term->key);
    }
    for (int i = 0; i < block->items.count; i++) {
        const int key = rf_expr_set_find(&computed.exprs, block->items.items[i].expr);
        if (key >= 0)
            RF_TRY(rf_slot_expr(plan, computed.slots.items[key], &block->items.items[i].expr));
    }
    RF_TRY(rf_add_compute(plan, &computed, &block->from.step));
    RF_TRY(rf_step_make(plan, RF_STEP_SORT, block->from.step, NULL, &block->from.step));
    block->from.step->order = order;
    return RF_OK;
}

/* Leaves `*out` alone if the term is absent or NULL. */
static rf_status bind_count(rf_binder *binder, const char *clause, const rf_term *term,
                            int64_t *out) {
    rf_value count = {.is_null = true};
    if (term)
        RF_TRY(rf_bind_integer(binder, clause, term, &count));
    if (!count.is_null && count.integer < 0)
        return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, term->place, "%s cannot be negative", clause);
    if (!count.is_null)
        *out = (int64_t)count.integer;
    return RF_OK;
}

static rf_status add_limits(rf_query_block *block) {
    rf_row_range range = {0, INT64_MAX};
    RF_TRY(bind_count(block->binder, "OFFSET", block->select->offset, &range.first));
    RF_TRY(bind_count(block->binder, "LIMIT", block->select->limit, &range.count));
    if (range.first == 0 && range.count == INT64_MAX)
        return RF_OK;
    return rf_add_slice(block->binder->plan, range, &block->from.step);
}

static rf_status add_outputs(rf_query_block *block, rf_bound *out) {
    rf_logical *plan = block->binder->plan;
    *out = block->from;
    if (!block->items.count)
        return RF_OK;
    rf_definitions computed = {0};
    out->scope = (rf_scope){0};
    for (int i = 0; i < block->items.count; i++) {
        const rf_item *item = &block->items.items[i];
        rf_binding column = {.name = item->name, .slot = item->expr->column};
        if (item->expr->kind != RF_EXPR_COLUMN)
            RF_TRY(rf_define(plan, &computed, item->expr, item->name, &column.slot));
        RF_PUSH(plan, out->scope.columns, column);
    }
    return rf_add_compute(plan, &computed, &out->step);
}

static __attribute__((noinline)) rf_status add_steps(rf_query_block *block, late_terms *late,
                                                     rf_bound *out) {
    const rf_select *select = block->select;
    const bool is_grouped = block->keys.slots.count || block->measures.count || late->having ||
                            (select->is_grouped && !select->groups_by_all);
    if (is_grouped)
        RF_TRY(add_grouping(block, late));
    for (int i = 0; i < block->late_joins.count; i++)
        RF_TRY(rf_add_join(block, &block->late_joins.items[i]));
    if (late->having)
        RF_PUSH(block->binder, block->from.step->filters, late->having);
    RF_TRY(rf_add_windows(block, is_grouped));
    if (late->qualify)
        RF_PUSH(block->binder, block->from.step->filters, late->qualify);
    if (select->is_distinct)
        RF_TRY(add_distinct(block, late));
    if (late->order.count)
        RF_TRY(add_sort(block, late));
    RF_TRY(add_limits(block));
    return add_outputs(block, out);
}

static rf_status enter_with(rf_binder *binder, const rf_select *select) {
    rf_with *with;
    rf_index *index;
    RF_TRY(rf_binder_spend(binder, select->with.count));
    RF_NEW(binder->cx, binder->arena, with, 1);
    RF_NEW(binder->cx, binder->arena, index, 1);
    for (int i = 0; i < select->with.count; i++) {
        const rf_relation *query = select->with.items[i];
        const uint64_t hash = rf_name_hash(query->name);
        for (int j = rf_index_first(index, hash); j >= 0; j = rf_index_next(index, j))
            if (rf_same_name(select->with.items[j]->name, query->name))
                return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, query->place, "WITH names \"%s\" twice",
                                  query->name);
        RF_TRY(rf_index_add(binder->cx, binder->arena, index, hash));
    }
    *with = (rf_with){binder->with, select, index, select->with.count};
    binder->with = with;
    return RF_OK;
}

static bool has_star(const rf_select *select, bool reads_all) {
    for (int i = 0; i < select->outputs.count; i++)
        if (select->outputs.items[i]->kind == RF_TERM_STAR)
            return true;
    return !select->outputs.count && reads_all;
}

rf_status rf_bind_select(rf_binder *binder, const rf_relation *relation, bool reads_all,
                         rf_bound *out) {
    const rf_select *select = relation->select;
    const rf_with *const outer_with = binder->with;
    if (select->with.count)
        RF_TRY(enter_with(binder, select));
    if (relation->input)
        RF_TRY(rf_bind_relation(binder, relation->input, has_star(select, reads_all), out));
    else
        RF_TRY(rf_bind_fields(binder, RF_STEP_ROW, NULL, NULL, NULL, 0, out));
    rf_query_block *block;
    late_terms late = {0};
    RF_TRY(rf_query_block_make(binder, out, &block));
    block->select = select;
    RF_TRY(bind_terms(block, &late));
    RF_TRY(add_steps(block, &late, out));
    binder->with = outer_with;
    return RF_OK;
}
