#include "planner/rewrite/predicates.h"

rf_status rf_connect(rf_logical *plan, rf_expr_kind kind, rf_exprs predicates,
                     const rf_expr **out) {
    const rf_expr model = {.kind = kind,
                           .type = &rf_type_bool,
                           .args = predicates.items,
                           .arg_count = predicates.count};
    *out = predicates.items[0];
    return predicates.count == 1 ? RF_OK : rf_expr_make(plan->cx, plan->arena, &model, out);
}

/* Appends the operands of nested ANDs, or of nested ORs. */
static rf_status flatten(rf_logical *plan, rf_expr_kind kind, const rf_expr *expr, rf_exprs *out) {
    if (expr->kind != kind)
        RF_PUSH(plan, *out, expr);
    for (int i = 0; expr->kind == kind && i < expr->arg_count; i++)
        RF_TRY(flatten(plan, kind, expr->args[i], out));
    return RF_OK;
}

static bool is_true(const rf_expr *expr) {
    return expr->kind == RF_EXPR_CONSTANT && !expr->constant.is_null && expr->constant.integer;
}

/* What is known of one operand, or of a predicate that is no range. */
typedef struct fusion {
    int place; /* of its first predicate, among those kept */
    bool is_range, is_fused;
    rf_range range;
} fusion;

static void intersect(fusion *known, rf_range range) {
    known->is_fused = true;
    known->range.low = range.low > known->range.low ? range.low : known->range.low;
    known->range.high = range.high < known->range.high ? range.high : known->range.high;
}

/* Drops and fuses in place. */
static __attribute__((noinline)) rf_status fuse(rf_logical *plan, rf_exprs *predicates) {
    rf_expr_set seen = {0};
    RF_LIST(fusion) fusions = {0};
    int kept = 0;
    for (int i = 0; i < predicates->count; i++) {
        const rf_expr *predicate = predicates->items[i], *operand;
        if (is_true(predicate))
            continue;
        if (predicates->count > 1 && !rf_expr_can_fail(predicate)) {
            fusion own = {.place = kept};
            own.is_range = rf_expr_as_range(predicate, &operand, &own.range) &&
                           operand->type->id != RF_TYPE_BOOL;
            int item;
            RF_TRY(rf_expr_set_add(plan->cx, plan->arena, &seen, own.is_range ? operand : predicate,
                                   &item));
            if (item < fusions.count) {
                intersect(&fusions.items[item], own.range);
                continue;
            }
            RF_PUSH(plan, fusions, own);
        }
        predicates->items[kept++] = predicate;
    }
    predicates->count = kept;
    for (int i = 0; i < fusions.count; i++)
        if (fusions.items[i].is_range && fusions.items[i].is_fused)
            RF_TRY(rf_expr_in_range(plan->cx, plan->arena, seen.list.items[i],
                                    fusions.items[i].range,
                                    &predicates->items[fusions.items[i].place]));
    return RF_OK;
}

/* The safe conditions of an OR's first branch, and in how many branches each has been seen. */
typedef struct candidates {
    rf_expr_set set;
    int *counts;
} candidates;

static rf_status count_shared(rf_logical *plan, const rf_exprs *branches, int branch_count,
                              candidates *out) {
    for (int i = 0; i < branches[0].count; i++) {
        int item;
        if (!rf_expr_can_fail(branches[0].items[i]))
            RF_TRY(rf_expr_set_add(plan->cx, plan->arena, &out->set, branches[0].items[i], &item));
    }
    RF_NEW(plan->cx, plan->arena, out->counts, out->set.list.count);
    for (int branch = 0; branch < branch_count; branch++) {
        for (int i = 0; i < branches[branch].count; i++) {
            const int item = rf_expr_set_find(&out->set, branches[branch].items[i]);
            if (item >= 0 && out->counts[item] == branch)
                out->counts[item]++;
        }
    }
    return RF_OK;
}

/* (A AND B) OR (A AND C) is A AND (B OR C), also where some are null. */
static __attribute__((noinline)) rf_status factor(rf_logical *plan, const rf_expr *any,
                                                  rf_exprs *out) {
    rf_exprs alternatives = {0}, *branches;
    candidates shared = {0};
    RF_TRY(flatten(plan, RF_EXPR_OR, any, &alternatives));
    const int branch_count = alternatives.count;
    RF_NEW(plan->cx, plan->arena, branches, branch_count);
    for (int i = 0; i < branch_count; i++)
        RF_TRY(flatten(plan, RF_EXPR_AND, alternatives.items[i], &branches[i]));
    RF_TRY(count_shared(plan, branches, branch_count, &shared));
    for (int i = 0; i < shared.set.list.count; i++)
        if (shared.counts[i] == branch_count)
            RF_PUSH(plan, *out, shared.set.list.items[i]);

    for (int branch = 0; branch < branch_count; branch++) {
        rf_exprs *own = &branches[branch];
        int kept = 0;
        for (int i = 0; i < own->count; i++) {
            const int item = rf_expr_set_find(&shared.set, own->items[i]);
            if (item < 0 || shared.counts[item] < branch_count)
                own->items[kept++] = own->items[i];
        }
        own->count = kept;
        RF_TRY(fuse(plan, own));
        if (own->count == 0) /* the shared conditions are enough */
            return RF_OK;
        RF_TRY(rf_connect(plan, RF_EXPR_AND, *own, &alternatives.items[branch]));
    }
    RF_TRY(rf_connect(plan, RF_EXPR_OR, alternatives, &any));
    RF_PUSH(plan, *out, any);
    return RF_OK;
}

rf_status rf_simplify(rf_logical *plan, rf_exprs *predicates) {
    if (predicates->count == 0 ||
        (predicates->count == 1 && predicates->items[0]->kind == RF_EXPR_CALL))
        return RF_OK;
    rf_exprs parts = {0}, factored = {0};
    for (int i = 0; i < predicates->count; i++)
        RF_TRY(flatten(plan, RF_EXPR_AND, predicates->items[i], &parts));
    for (int i = 0; i < parts.count; i++) {
        if (parts.items[i]->kind == RF_EXPR_OR)
            RF_TRY(factor(plan, parts.items[i], &factored));
        else
            RF_PUSH(plan, factored, parts.items[i]);
    }
    *predicates = factored;
    return fuse(plan, predicates);
}

rf_status rf_implied_predicate(rf_logical *plan, const rf_expr *predicate, uint64_t tables,
                               const rf_expr **out) {
    const uint64_t read = rf_expr_tables(plan, predicate);
    *out = NULL;
    if (predicate->kind != RF_EXPR_OR || !(read & tables) || rf_within(read, tables))
        return RF_OK;
    rf_exprs alternatives = {0};
    for (int branch = 0; branch < predicate->arg_count; branch++) {
        rf_exprs parts = {0}, own = {0};
        RF_TRY(flatten(plan, RF_EXPR_AND, predicate->args[branch], &parts));
        for (int i = 0; i < parts.count; i++)
            if (rf_within(rf_expr_tables(plan, parts.items[i]), tables) &&
                !rf_expr_can_fail(parts.items[i]))
                RF_PUSH(plan, own, parts.items[i]);
        if (own.count == 0)
            return RF_OK;
        const rf_expr *alternative;
        RF_TRY(rf_connect(plan, RF_EXPR_AND, own, &alternative));
        RF_PUSH(plan, alternatives, alternative);
    }
    return rf_connect(plan, RF_EXPR_OR, alternatives, out);
}
