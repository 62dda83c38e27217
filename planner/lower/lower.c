/* Lowering a step with its filters, and the steps that only compute or count rows. */
#include "planner/lower/lower.h"

static bool is_whole(rf_row_range range) {
    return range.first == 0 && range.count == INT64_MAX;
}

rf_status rf_put_slice(rf_logical *plan, rf_row_range range, const rf_node **node) {
    return is_whole(range)
               ? RF_OK
               : rf_node_slice(plan->cx, plan->arena, *node, range.first, range.count, node);
}

static bool is_as_wanted(const rf_node *node, rf_ints given, rf_ints wanted,
                         const char *const *names) {
    for (int i = 0; given.count == wanted.count && i < wanted.count; i++)
        if (given.items[i] != wanted.items[i] || (names && names[i] != node->fields[i].name &&
                                                  strcmp(names[i], node->fields[i].name) != 0))
            return false;
    return given.count == wanted.count;
}

/* The columns of a Project, and the slots that they read. */
typedef struct projection {
    rf_lineup read;
    const rf_expr **exprs;
    const char **names;
} projection;

/* `computing` may be NULL. Its definitions stand for its slots. */
static rf_status project_slots(rf_logical *plan, rf_ints given, rf_ints wanted,
                               const rf_step *computing, projection *out) {
    RF_NEW(plan->cx, plan->arena, out->exprs, wanted.count);
    RF_NEW(plan->cx, plan->arena, out->names, wanted.count);
    RF_TRY(rf_lineup_start(plan, computing ? computing->definitions.slots : given, &out->read));
    for (int i = 0; i < wanted.count; i++) {
        const rf_slot *slot = rf_slot_at(plan, wanted.items[i]);
        out->names[i] = slot->name;
        if (slot->origin == computing)
            out->exprs[i] = computing->definitions.exprs.list.items[slot->position];
        else
            RF_TRY(rf_slot_expr(plan, wanted.items[i], &out->exprs[i]));
    }
    if (computing)
        RF_TRY(rf_lineup_start(plan, given, &out->read));
    for (int i = 0; i < wanted.count; i++)
        RF_TRY(rf_lineup_localize(&out->read, out->exprs[i], &out->exprs[i]));
    return RF_OK;
}

rf_status rf_put_columns(rf_logical *plan, rf_ints given, rf_ints wanted, const char *const *names,
                         const rf_node **node) {
    if (is_as_wanted(*node, given, wanted, names))
        return RF_OK;
    projection columns;
    RF_TRY(project_slots(plan, given, wanted, NULL, &columns));
    return rf_node_project(plan->cx, plan->arena, *node, columns.exprs,
                           names ? names : columns.names, wanted.count, node);
}

static bool computes_any(const rf_logical *plan, const rf_step *step, rf_ints slots) {
    for (int i = 0; i < slots.count; i++)
        if (rf_slot_at(plan, slots.items[i])->origin == step)
            return true;
    return false;
}

/* The range goes below it, so that a row outside raises nothing. `names` may be NULL. */
static rf_status lower_compute(rf_logical *plan, rf_step *step, const rf_request *request,
                               const char *const *names, const rf_node **out) {
    if (!computes_any(plan, step, request->slots))
        return rf_lower(plan, step->input, request, out);
    projection columns;
    RF_TRY(project_slots(plan, (rf_ints){0}, request->slots, step, &columns));
    const rf_request below = {columns.read.slots, request->range, .any_order = request->any_order};
    const rf_node *input;
    RF_TRY(rf_lower(plan, step->input, &below, &input));
    RF_MAKE_NODE(plan, &input, out,
                 rf_node_project(plan->cx, plan->arena, input, columns.exprs,
                                 names ? names : columns.names, request->slots.count, out));
    return RF_OK;
}

static rf_status lower_slice(rf_logical *plan, rf_step *step, const rf_request *request,
                             const rf_node **out) {
    const rf_row_range inner = step->range, outer = request->range;
    rf_request below = {.slots = request->slots, .is_result = request->is_result};
    if (__builtin_add_overflow(inner.first, outer.first, &below.range.first))
        below.range.first = INT64_MAX;
    below.range.count = inner.count == INT64_MAX
                            ? outer.count
                            : rf_min64(rf_max64(inner.count - outer.first, 0), outer.count);
    return rf_lower(plan, step->input, &below, out);
}

static rf_status lower_kind(rf_logical *plan, rf_step *step, const rf_request *request,
                            rf_exprs predicates, const rf_node **out) {
    switch (step->kind) {
    case RF_STEP_COMPUTE: return lower_compute(plan, step, request, NULL, out);
    case RF_STEP_SLICE: return lower_slice(plan, step, request, out);
    case RF_STEP_SORT: return rf_lower_sort(plan, step, request, out);
    case RF_STEP_SCAN:
    case RF_STEP_TAKE: return rf_lower_table(plan, step, request, predicates, out);
    case RF_STEP_AGGREGATE: RF_TRY(rf_lower_aggregate(plan, step, request, out)); break;
    case RF_STEP_WINDOW: RF_TRY(rf_lower_window(plan, step, request, out)); break;
    case RF_STEP_JOIN:
    case RF_STEP_LEFT_JOIN: RF_TRY(rf_lower_join(plan, step, request, out)); break;
    default: RF_TRY(rf_lower_table(plan, step, request, predicates, out)); break;
    }
    return rf_put_slice(plan, request->range, out);
}

static __attribute__((noinline)) rf_status localize_filters(rf_logical *plan, const rf_step *step,
                                                            rf_ints *slots, rf_exprs *out) {
    rf_lineup read;
    RF_TRY(rf_lineup_start(plan, *slots, &read));
    RF_NEW(plan->cx, plan->arena, out->items, step->filters.count);
    for (; out->count < step->filters.count; out->count++)
        RF_TRY(rf_lineup_localize(&read, step->filters.items[out->count], &out->items[out->count]));
    *slots = read.slots;
    return RF_OK;
}

rf_status rf_lower(rf_logical *plan, rf_step *step, const rf_request *request,
                   const rf_node **out) {
    rf_request own = *request;
    rf_exprs predicates = {0};
    if (step->filters.count) {
        own = rf_request_all(request->slots);
        own.any_order = request->any_order;
        RF_TRY(localize_filters(plan, step, &own.slots, &predicates));
    }
    RF_TRY(lower_kind(plan, step, &own, predicates, out));
    RF_TRY(rf_put_filter(plan, step->filters, predicates, request->slots.count, out));
    if (predicates.count)
        RF_TRY(rf_put_slice(plan, request->range, out));
    if (step->kind == RF_STEP_SCAN && !request->is_result)
        RF_TRY(rf_decode_short_runs(plan, request->slots,
                                    request->are_apart && !predicates.count ? 1 : own.slots.count,
                                    out));
    return RF_OK;
}

rf_status rf_lower_named(rf_logical *plan, rf_step *step, rf_request request,
                         const char *const *names, const rf_node **out) {
    const rf_ints wanted = request.slots;
    if (step->kind == RF_STEP_COMPUTE && !step->filters.count && computes_any(plan, step, wanted))
        return lower_compute(plan, step, &request, names, out);
    rf_lineup different;
    RF_TRY(rf_lineup_start(plan, wanted, &different));
    request.slots = different.slots;
    RF_TRY(rf_lower(plan, step, &request, out));
    return rf_put_columns(plan, request.slots, wanted, names, out);
}
