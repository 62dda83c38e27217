/* Binding window functions. Calls over the same partition and order share one Sort and one Window.
 */
#include "planner/bind/binder.h"

/* In the order of rf_window_id. */
static const char *const functions[] = {"row_number", "rank", "dense_rank", "lag", "lead"};

const char *rf_window_name_at(int index) {
    return index < RF_COUNT_OF(functions) ? functions[index] : NULL;
}

static rf_window_id find_function(const char *name) {
    int id = 0;
    while (id < RF_COUNT_OF(functions) && strcmp(name, functions[id]) != 0)
        id++;
    return (rf_window_id)id;
}

bool rf_is_window_function(const char *name) {
    return find_function(name) != RF_WINDOW_AGGREGATE;
}

static rf_status resolve(rf_query_block *block, const rf_term *call, const rf_window_syntax **out) {
    const rf_named_window *named = block->select->windows.items;
    const int count = block->select->windows.count;
    rf_suggestion name = {.wanted = call->over->name};
    *out = name.wanted ? NULL : call->over;
    for (int i = 0; !*out && i < count; i++) {
        RF_TRY(rf_binder_spend(block->binder, 1));
        if (rf_same_name(named[i].name, name.wanted))
            *out = named[i].window;
    }
    for (int i = 0; !*out && i < count; i++)
        rf_suggest(&name, named[i].name);
    return *out ? RF_OK : rf_fail_unknown(block->binder->cx, call->place, "window", &name);
}

static rf_status add_key(rf_query_block *block, rf_pending_window *window, rf_ordering key) {
    const rf_expr *expr;
    const char *name;
    RF_TRY(rf_bind_part(block, key.term, &expr));
    if (expr->kind == RF_EXPR_CONSTANT)
        return RF_OK;
    RF_TRY(rf_name_term(block->binder, key.term, &name));
    RF_PUSH(block->binder, window->keys, expr);
    RF_PUSH(block->binder, window->names, name);
    RF_PUSH(block->binder, window->order, ((rf_sort_key){0, key.descending, key.nulls_first}));
    return RF_OK;
}

static bool same_window(const rf_pending_window *a, const rf_pending_window *b) {
    if (a->partition_count != b->partition_count || a->keys.count != b->keys.count)
        return false;
    for (int i = 0; i < a->keys.count; i++)
        if (a->order.items[i].descending != b->order.items[i].descending ||
            a->order.items[i].nulls_first != b->order.items[i].nulls_first ||
            !rf_expr_equal(a->keys.items[i], b->keys.items[i]))
            return false;
    return true;
}

static rf_status bind_window(rf_query_block *block, const rf_window_syntax *syntax, int *out) {
    rf_pending_window window = {0};
    for (int i = 0; i < syntax->partition.count; i++)
        RF_TRY(add_key(block, &window, (rf_ordering){.term = syntax->partition.items[i]}));
    window.partition_count = window.keys.count;
    for (int i = 0; i < syntax->order.count; i++)
        RF_TRY(add_key(block, &window, syntax->order.items[i]));
    for (*out = 0; *out < block->windows.count; ++*out)
        if (same_window(&block->windows.items[*out], &window))
            return RF_OK;
    if (*out == RF_MAX_RELATION_DEPTH)
        return rf_fail_too_nested(block->binder->cx, NULL);
    RF_PUSH(block->binder, block->windows, window);
    return RF_OK;
}

/* lag(value [, offset [, default]]), and lead. */
static rf_status bind_neighbour(rf_query_block *block, const rf_term *call, rf_pending_call *out) {
    rf_binder *binder = block->binder;
    const rf_term *const *args = call->args.items;
    if (call->args.count < 1 || call->args.count > 3)
        return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, call->place,
                          "%s takes a value, and optionally an offset and a default", call->name);
    RF_TRY(rf_bind_part(block, args[0], &out->argument));
    rf_value offset = {.integer = 1};
    if (call->args.count > 1) {
        const rf_expr *given;
        RF_TRY(rf_bind_part(block, args[1], &given));
        if (given->kind != RF_EXPR_CONSTANT || given->constant.is_null)
            return RF_FAIL_AT(binder->cx, RF_ERROR_UNSUPPORTED, args[1]->place,
                              "an offset of %s that varies or is NULL is not supported",
                              call->name);
        RF_TRY(rf_bind_integer(binder, "an offset", args[1], &offset));
    }
    out->bound.call.offset = rf_max64((int64_t)offset.integer, -INT64_MAX);
    if (call->args.count < 3)
        return RF_OK;
    RF_TRY(rf_bind_part(block, args[2], &out->fallback));
    RF_TRY_AT(binder->cx, args[2]->place,
              rf_expr_cast(binder->cx, binder->arena, out->fallback, out->argument->type,
                           &out->fallback));
    return RF_OK;
}

static rf_status bind_moving(rf_query_block *block, const rf_term *call, rf_frame frame,
                             rf_pending_call *out, const rf_type **type) {
    rf_binder *binder = block->binder;
    const int id = rf_find_aggregate(call->name);
    if (id < 0)
        return RF_FAIL_AT(binder->cx, RF_ERROR_UNSUPPORTED, call->place,
                          "%s is not supported as a window function; these are: row_number, rank, "
                          "dense_rank, lag, lead, count, sum, avg, min and max",
                          call->name);
    if (frame.first == RF_UNBOUNDED_FOLLOWING || frame.last == RF_UNBOUNDED_PRECEDING)
        return RF_FAIL_AT(
            binder->cx, RF_ERROR_SQL, call->place,
            "a frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING");
    out->bound.call.aggregate = (rf_aggregate_id)id;
    out->bound.call.frame = frame;
    RF_TRY(rf_bind_aggregate_argument(block, call, &out->argument));
    if (!out->argument)
        return RF_OK;
    rf_aggregate aggregate;
    RF_TRY_AT(binder->cx, call->place,
              rf_aggregate_bind(binder->cx, binder->arena, (rf_aggregate_id)id, out->argument->type,
                                &aggregate));
    *type = aggregate.type;
    return RF_OK;
}

static rf_status bind_function(rf_query_block *block, const rf_term *call, rf_frame frame,
                               rf_pending_call *out, const rf_type **type) {
    rf_context *cx = block->binder->cx;
    const rf_window_id id = out->bound.call.id = find_function(call->name);
    *type = &rf_type_int64;
    if (call->is_distinct || (call->filter && id != RF_WINDOW_AGGREGATE))
        return RF_FAIL_AT(cx, RF_ERROR_UNSUPPORTED, call->place,
                          "%s in the window function %s is not supported",
                          call->is_distinct ? "DISTINCT" : "FILTER", call->name);
    if (id == RF_WINDOW_AGGREGATE)
        return bind_moving(block, call, frame, out, type);
    if (id == RF_WINDOW_LAG || id == RF_WINDOW_LEAD) {
        RF_TRY(bind_neighbour(block, call, out));
        *type = out->argument->type;
    } else if (call->args.count) {
        return RF_FAIL_AT(cx, RF_ERROR_SQL, call->place, "%s takes no arguments", call->name);
    }
    return RF_OK;
}

static bool same_optional(const rf_expr *a, const rf_expr *b) {
    return a && b ? rf_expr_equal(a, b) : a == b;
}

static bool same_call(const rf_pending_call *a, const rf_pending_call *b) {
    const rf_window_call *x = &a->bound.call, *y = &b->bound.call;
    return a->window == b->window && x->id == y->id && x->offset == y->offset &&
           x->aggregate == y->aggregate && x->frame.first == y->frame.first &&
           x->frame.last == y->frame.last && x->frame.by_peers == y->frame.by_peers &&
           same_optional(a->argument, b->argument) && same_optional(a->fallback, b->fallback);
}

static uint64_t hash_call(const rf_pending_call *pending) {
    const rf_window_call *call = &pending->bound.call;
    return (pending->argument ? pending->argument->hash : 0) +
           3 * (pending->fallback ? pending->fallback->hash : 0) + (uint64_t)call->offset +
           ((uint64_t)call->frame.first << 20) + ((uint64_t)call->frame.last << 40);
}

rf_status rf_bind_window_call(rf_query_block *block, const rf_term *call, const rf_expr **out) {
    rf_binder *binder = block->binder;
    RF_TRY(rf_admit(block, RF_HAS_WINDOW, call->place));
    const char *const clause = block->clause;
    const rf_window_syntax *syntax;
    const rf_type *type;
    rf_pending_call pending = {0};
    block->clause = "another window function";
    block->allowed ^= RF_HAS_WINDOW;
    RF_TRY(resolve(block, call, &syntax));
    RF_TRY(bind_function(block, call, syntax->frame, &pending, &type));
    RF_TRY(bind_window(block, syntax, &pending.window));
    block->allowed ^= RF_HAS_WINDOW;
    block->clause = clause;

    rf_index *index = &block->call_index;
    for (int i = rf_index_first(index, hash_call(&pending)); i >= 0; i = rf_index_next(index, i))
        if (same_call(&block->calls.items[i], &pending))
            return rf_slot_expr(binder->plan, block->calls.items[i].bound.slot, out);
    RF_TRY(rf_name_term(binder, call, &pending.bound.call.name));
    RF_TRY(rf_slot_make(binder->plan, pending.bound.call.name, type, &pending.bound.slot));
    RF_PUSH(binder, block->calls, pending);
    RF_TRY(rf_index_add(binder->cx, binder->arena, index, hash_call(&pending)));
    return rf_slot_expr(binder->plan, pending.bound.slot, out);
}

/* The inputs of one window, as slots. */
typedef struct inputs {
    rf_query_block *block;
    bool is_grouped;
    rf_definitions definitions;
} inputs;

static rf_status to_slot(inputs *all, const rf_expr *expr, const char *name, int *slot) {
    *slot = -1;
    if (all->is_grouped)
        RF_TRY(rf_regroup(all->block, &expr));
    return expr ? rf_define(all->block->binder->plan, &all->definitions, expr, name, slot) : RF_OK;
}

static rf_status add_window(rf_query_block *block, bool is_grouped, int number) {
    rf_logical *plan = block->binder->plan;
    rf_pending_window *window = &block->windows.items[number];
    rf_step **step = &block->from.step;
    inputs all = {.block = block, .is_grouped = is_grouped};
    for (int i = 0; i < window->keys.count; i++)
        RF_TRY(to_slot(&all, window->keys.items[i], window->names.items[i],
                       &window->order.items[i].column));
    for (int i = 0; i < block->calls.count; i++) {
        rf_pending_call *pending = &block->calls.items[i];
        if (pending->window != number)
            continue;
        RF_TRY(to_slot(&all, pending->argument, "argument", &pending->bound.call.argument));
        RF_TRY(to_slot(&all, pending->fallback, "default", &pending->bound.call.fallback));
    }
    RF_TRY(rf_add_compute(plan, &all.definitions, step));
    RF_TRY(rf_step_make(plan, RF_STEP_WINDOW, *step, NULL, step));
    (*step)->order = window->order;
    (*step)->partition_count = window->partition_count;
    for (int i = 0; i < block->calls.count; i++) {
        if (block->calls.items[i].window != number)
            continue;
        rf_slot_at(plan, block->calls.items[i].bound.slot)->origin = *step;
        RF_PUSH(plan, (*step)->calls, block->calls.items[i].bound);
    }
    return RF_OK;
}

/* A window without keys goes first, so that it sees the rows in the order in which they come. */
rf_status rf_add_windows(rf_query_block *block, bool is_grouped) {
    for (int has_keys = 0; has_keys < 2; has_keys++)
        for (int i = 0; i < block->windows.count; i++)
            if ((block->windows.items[i].keys.count > 0) == has_keys)
                RF_TRY(add_window(block, is_grouped, i));
    return RF_OK;
}
