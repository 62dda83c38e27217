/* Binding scalar terms. The types, casts and constant folding are typing.h's; this finds what each
 * name means, and says where in the text a term went wrong. */
#include <stdlib.h>

#include "exec/expr/evaluate.h"
#include "planner/bind/binder.h"
#include "planner/bind/why_text.h"

/* Levels that implicit casts may add to the deepest term. */
enum { CAST_LEVELS = 16 };

rf_status rf_query_block_make(rf_binder *binder, const rf_bound *from, rf_query_block **out) {
    RF_NEW(binder->cx, binder->arena, *out, 1);
    (*out)->binder = binder;
    (*out)->outer = binder->outer;
    (*out)->from = *from;
    (*out)->first_own_slot = binder->plan->slots.count;
    return RF_OK;
}

rf_status rf_admit(rf_query_block *block, unsigned contents, const char *place) {
    const unsigned refused = contents & ~block->allowed;
    block->contents |= contents;
    if (!refused)
        return RF_OK;
    if (refused & (RF_HAS_AGGREGATE | RF_HAS_WINDOW))
        return RF_FAIL_AT(block->binder->cx, RF_ERROR_SQL, place, "%s cannot stand in %s",
                          refused & RF_HAS_WINDOW ? "a window function" : "an aggregate",
                          block->clause);
    return RF_FAIL_AT(block->binder->cx, RF_ERROR_UNSUPPORTED, place, "%s in %s is not supported",
                      refused & RF_HAS_SUBQUERY ? "a subquery" : "the alias of a subquery",
                      block->clause);
}

const rf_item *rf_find_item(const rf_query_block *block, const char *name, bool must_be_aliased) {
    const rf_item *found = NULL;
    for (int i = rf_index_first(&block->item_index, rf_name_hash(name)); i >= 0;
         i = rf_index_next(&block->item_index, i)) {
        const rf_item *item = &block->items.items[i];
        if (!rf_same_name(item->name, name))
            continue;
        if (found)
            return rf_expr_equal(found->expr, item->expr) ? found : NULL;
        if (item->is_aliased || must_be_aliased)
            return item->is_aliased ? item : NULL;
        found = item;
    }
    return found;
}

static rf_status fail_unbound(rf_query_block *block, const rf_term *column) {
    rf_binder *binder = block->binder;
    for (rf_query_block *outer = block->outer; outer; outer = outer->outer) {
        int found;
        RF_TRY(rf_scope_find(binder, &outer->from.scope, column, &found));
        if (found >= 0)
            return RF_FAIL_AT(binder->cx, RF_ERROR_UNSUPPORTED, column->place,
                              "a correlated subquery is not supported: \"%s\" is a column of the "
                              "outer query; use a join",
                              column->name);
    }
    return rf_fail_unknown_column(binder, &block->from.scope, column, block->items.items,
                                  block->items.count);
}

static rf_status bind_column(rf_query_block *block, const rf_term *column, const rf_expr **out) {
    rf_binder *binder = block->binder;
    int found;
    RF_TRY(rf_scope_find(binder, &block->from.scope, column, &found));
    if (found >= 0) {
        const int slot = block->from.scope.columns.items[found].slot;
        rf_slot *about = rf_slot_at(binder->plan, slot);
        about->place = column->place;
        if (!about->expr || about->type->id == RF_TYPE_UNSUPPORTED)
            RF_TRY_AT(binder->cx, column->place,
                      rf_expr_column(binder->cx, binder->arena, slot, about->type, &about->expr));
        *out = about->expr;
        if (!block->prefers_aliases || rf_expr_set_find(&block->keys.exprs, *out) >= 0)
            return RF_OK;
    }
    const rf_item *item = column->qualifier ? NULL : rf_find_item(block, column->name, true);
    if (!item)
        return found >= 0 ? RF_OK : fail_unbound(block, column);
    *out = item->expr;
    return rf_admit(block, item->contents, column->place);
}

/* Integers and strings adapt to what they meet, as literals do. */
static rf_status bind_value(rf_binder *binder, const rf_parameter_value *given,
                            const rf_expr **out) {
    const rf_value *value = &given->value;
    if (!value->is_null && given->type->id == RF_TYPE_STRING)
        return rf_expr_string(binder->cx, binder->arena, value->string.bytes, value->string.size,
                              out);
    if (!value->is_null && rf_type_equal(given->type, &rf_type_int64))
        return rf_expr_integer(binder->cx, binder->arena, (int64_t)value->integer, out);
    return rf_expr_constant(binder->cx, binder->arena, given->type, *value, out);
}

static rf_status bind_leaf(rf_binder *binder, const rf_term *term, const rf_expr **out) {
    rf_context *cx = binder->cx;
    const rf_planning *planning = binder->plan->planning;
    switch (term->kind) {
    case RF_TERM_NUMBER:
        return rf_expr_number(cx, binder->arena, term->name, (int64_t)strlen(term->name), out);
    case RF_TERM_STRING:
        return rf_expr_string(cx, binder->arena, term->name, (int64_t)strlen(term->name), out);
    case RF_TERM_CONSTANT: return bind_value(binder, term->constant, out);
    case RF_TERM_PARAMETER:
        if (term->parameter > planning->parameter_count)
            return RF_FAIL(cx, RF_ERROR_INVALID, "parameter %d has no value", term->parameter);
        return bind_value(binder, &planning->parameters[term->parameter - 1], out);
    default: return RF_FAIL(cx, RF_ERROR_SQL, "* can stand only among the outputs, or in count(*)");
    }
}

static rf_status convert(rf_binder *binder, const rf_term *term, const rf_expr **expr) {
    if (term->kind == RF_TERM_INTERVAL)
        return rf_expr_interval(binder->cx, binder->arena, *expr, term->name, expr);
    int64_t numbers[RF_MAX_TYPE_NUMBERS] = {0};
    for (int i = 1; i < term->args.count; i++)
        numbers[i - 1] = strtoll(term->args.items[i]->name, NULL, 10);
    const rf_type *type;
    RF_TRY(rf_type_from_name(binder->cx, binder->arena, term->name, numbers, term->args.count - 1,
                             &type));
    if (term->kind == RF_TERM_TRY_CAST)
        return rf_expr_try_cast(binder->cx, binder->arena, *expr, type, expr);
    return rf_expr_cast(binder->cx, binder->arena, *expr, type, expr);
}

static rf_status fail_unknown_function(rf_binder *binder, const rf_term *call) {
    const char *(*const lists[])(int) = {rf_aggregate_name_at, rf_window_name_at,
                                         rf_function_name_at};
    rf_suggestion suggestion = {.wanted = call->name};
    for (int list = 0; list < RF_COUNT_OF(lists); list++)
        for (int i = 0; lists[list](i); i++)
            rf_suggest(&suggestion, lists[list](i));
    return rf_fail_not_in_catalog(binder, RF_ENTRY_FUNCTION, "function", call->place, &suggestion);
}

static bool is_operator(const char *name) {
    return name[0] < 'A' || name[0] == '^' || name[0] == '|' || strcmp(name, "and") == 0 ||
           strcmp(name, "or") == 0;
}

/* A function of the host's wins over a built-in one of the same name. */
static rf_status apply(rf_binder *binder, const rf_term *call, const rf_expr **args,
                       const rf_expr **out) {
    rf_context *cx = binder->cx;
    const int count = call->args.count;
    *out = NULL;
    if (!is_operator(call->name))
        RF_TRY_AT(cx, call->place,
                  rf_bind_custom_function(cx, binder->arena, binder->session, call->name, args,
                                          count, out));
    const rf_status status =
        *out ? RF_OK : rf_expr_call(cx, binder->arena, call->name, args, count, out);
    if (status == RF_ERROR_SQL && !rf_function_exists(call->name))
        return rf_is_window_function(call->name)
                   ? RF_FAIL_AT(cx, RF_ERROR_SQL, call->place, "%s needs OVER", call->name)
                   : fail_unknown_function(binder, call);
    RF_TRY_AT(cx, call->place, rf_explain_text(binder->plan, status, args, count));
    if (call->is_distinct || call->filter)
        return RF_FAIL_AT(cx, RF_ERROR_SQL, call->place,
                          "%s is not an aggregate, so it takes no %s", call->name,
                          call->filter ? "FILTER" : "DISTINCT");
    return RF_OK;
}

static rf_status bind_call(rf_query_block *block, const rf_term *call, const rf_expr **out) {
    rf_binder *binder = block->binder;
    if (call->over)
        return rf_bind_window_call(block, call, out);
    if (!is_operator(call->name)) {
        RF_TRY(rf_bind_aggregate(block, call, out));
        if (*out)
            return RF_OK;
    }
    const rf_expr **args;
    RF_NEW(binder->cx, binder->arena, args, call->args.count);
    for (int i = 0; i < call->args.count; i++)
        RF_TRY(rf_bind_part(block, call->args.items[i], &args[i]));
    return apply(binder, call, args, out);
}

static rf_status bind_kind(rf_query_block *block, const rf_term *term, const rf_expr **out) {
    switch (term->kind) {
    case RF_TERM_COLUMN: return bind_column(block, term, out);
    case RF_TERM_CALL: return bind_call(block, term, out);
    case RF_TERM_INTERVAL:
    case RF_TERM_CAST:
    case RF_TERM_TRY_CAST:
        RF_TRY(rf_bind_part(block, term->args.items[0], out));
        RF_TRY_AT(block->binder->cx, term->place, convert(block->binder, term, out));
        return RF_OK;
    case RF_TERM_SUBQUERY:
    case RF_TERM_EXISTS:
    case RF_TERM_IN_QUERY: return rf_bind_subquery(block, term, false, out);
    default:
        RF_TRY_AT(block->binder->cx, term->place, bind_leaf(block->binder, term, out));
        return RF_OK;
    }
}

/* In HAVING, a term that repeats a key or an output means what it means there. */
static rf_status is_restated(rf_query_block *block, const rf_term *term, bool *out) {
    const rf_terms *const lists[] = {&block->select->keys, &block->select->outputs};
    *out = false;
    for (int list = 0; list < RF_COUNT_OF(lists) && term->args.count; list++) {
        RF_TRY(rf_binder_spend(block->binder, lists[list]->count / 64));
        for (int i = 0; i < lists[list]->count && !*out; i++)
            *out = rf_same_term(lists[list]->items[i], term);
    }
    return RF_OK;
}

/* A term costs the nodes of its expression, shared ones at each use, and at least its own terms. */
rf_status rf_bind_part(rf_query_block *block, const rf_term *term, const rf_expr **out) {
    rf_binder *binder = block->binder;
    const int64_t spent_before = binder->spent;
    if (++binder->term_depth > RF_MAX_EXPRESSION_DEPTH)
        return rf_fail_too_deep(binder->cx, term->place);
    bool means_columns = false;
    if (block->prefers_aliases)
        RF_TRY(is_restated(block, term, &means_columns));
    block->prefers_aliases ^= means_columns;
    RF_TRY(bind_kind(block, term, out));
    block->prefers_aliases ^= means_columns;
    binder->term_depth--;
    if ((*out)->depth > RF_MAX_EXPRESSION_DEPTH + CAST_LEVELS)
        return rf_fail_too_deep(binder->cx, term->place);
    return rf_binder_spend(binder, rf_max64((*out)->size - (binder->spent - spent_before), 1));
}

rf_status rf_bind_clause(rf_query_block *block, const char *clause, unsigned allowed,
                         const rf_term *term, const rf_expr **out) {
    block->clause = clause;
    block->allowed = allowed;
    block->contents = 0;
    return rf_bind_part(block, term, out);
}

rf_status rf_bind_condition(rf_query_block *block, const char *clause, unsigned allowed,
                            const rf_term *term, const rf_expr **out) {
    rf_binder *binder = block->binder;
    RF_TRY(rf_bind_clause(block, clause, allowed, term, out));
    RF_TRY_AT(binder->cx, term->place, rf_expr_condition(binder->cx, binder->arena, *out, out));
    return RF_OK;
}

rf_status rf_bind_filter(rf_query_block *block, const char *clause, const rf_term *term) {
    const bool is_chain = rf_term_calls(term, "and") && term->args.count > 1;
    const rf_term *const *parts = is_chain ? term->args.items : &term;
    for (int i = 0; i < (is_chain ? term->args.count : 1); i++) {
        const rf_expr *condition;
        block->clause = clause;
        block->allowed = RF_HAS_SUBQUERY;
        if (parts[i]->kind == RF_TERM_IN_QUERY)
            RF_TRY(rf_bind_subquery(block, parts[i], true, &condition));
        else
            RF_TRY(rf_bind_condition(block, clause, RF_HAS_SUBQUERY, parts[i], &condition));
        RF_PUSH(block->binder, block->from.step->filters, condition);
    }
    return RF_OK;
}

rf_status rf_bind_integer(rf_binder *binder, const char *clause, const rf_term *term,
                          rf_value *out) {
    rf_query_block block = {.binder = binder};
    const rf_expr *expr;
    RF_TRY(rf_bind_clause(&block, clause, 0, term, &expr));
    RF_TRY_AT(binder->cx, term->place,
              rf_expr_cast(binder->cx, binder->arena, expr, &rf_type_int64, &expr));
    *out = expr->constant;
    if (expr->kind != RF_EXPR_CONSTANT)
        RF_TRY_AT(binder->cx, term->place,
                  rf_evaluate_constant(binder->cx, binder->arena, expr, out));
    return RF_OK;
}

rf_status rf_name_term(rf_binder *binder, const rf_term *term, const char **out) {
    if (term->alias || term->kind == RF_TERM_COLUMN) {
        *out = term->alias ? term->alias : term->name;
        return RF_OK;
    }
    rf_text text = rf_text_make(binder->cx, binder->arena);
    rf_term_describe(term, &text);
    *out = rf_text_get(&text);
    return text.status;
}
