/* Expressions become steps, equal ones the same step, and a step keeps its result for one batch.
 *
 * Every step computes on all entries, whichever branch of a CASE a row takes: that is what keeps
 * runs whole and loops free of branches. The guard that goes with it only excuses errors. */
#include "exec/expr/evaluate.h"

#include "kernels/base/thresholds.h"

typedef struct step {
    const rf_expr *expr;
    struct step **args;
    rf_vector constant;
    rf_column result;
    int64_t result_round; /* the batch that `result` belongs to */
    struct step *next_in_bucket, *next_column;
} step;

struct rf_evaluator {
    step **roots;
    int root_count;
    step **buckets;
    int64_t bucket_count; /* a power of two */
    step *columns;        /* the steps that read a column */
    bool is_costly;       /* it has a function that takes a loop of its own for each value */
    int64_t round;
};

/* One batch's evaluation. */
typedef struct evaluation {
    rf_context *cx;
    rf_arena *scratch;
    const rf_batch *batch;
    rf_selection *packing; /* if not NULL, columns are read through it */
    int64_t row_count, round;
    const rf_guard *outermost;
} evaluation;

static bool is_core_function(const rf_function *function) {
    for (int i = 0; i < RF_COUNT_OF(rf_function_compare); i++)
        if (function == &rf_function_compare[i])
            return true;
    for (int i = 0; i < RF_COUNT_OF(rf_function_arithmetic); i++)
        if (function == &rf_function_arithmetic[i])
            return true;
    return function == &rf_function_range || function == &rf_function_not ||
           function == &rf_function_is_null || function == &rf_function_is_not_null;
}

/* Whether a call takes its time over each value. Strings are judged by their column instead, as a
 * small dictionary makes any function cheap; and a widening cast does nothing at all. */
static bool is_costly_call(const rf_expr *call) {
    const rf_lane from = call->args[0]->type->lane;
    if (from == RF_LANE_STRING || is_core_function(call->function))
        return false;
    return !(call->function->never_fails && call->arg_count == 1 && call->options_size == 0 &&
             call->function != &rf_function_member && rf_lane_is_integer(from) &&
             rf_lane_is_integer(call->type->lane) && call->args[0]->type->id <= RF_TYPE_DECIMAL);
}

static rf_status compile(rf_context *cx, rf_arena *arena, rf_evaluator *evaluator,
                         const rf_expr *expr, step **out) {
    step **bucket = &evaluator->buckets[expr->hash & (uint64_t)(evaluator->bucket_count - 1)];
    for (*out = *bucket; *out && !expr->needs_rows; *out = (*out)->next_in_bucket)
        if (rf_expr_equal((*out)->expr, expr))
            return RF_OK;
    step *self;
    RF_NEW(cx, arena, self, 1);
    *self = (step){.expr = expr, .next_in_bucket = *bucket};
    *out = *bucket = self;
    if (expr->kind == RF_EXPR_CONSTANT)
        return rf_vector_repeat(cx, arena, expr->type, expr->constant, 1, &self->constant);
    if (expr->kind == RF_EXPR_COLUMN) {
        self->next_column = evaluator->columns;
        evaluator->columns = self;
    }
    evaluator->is_costly |= expr->kind == RF_EXPR_CALL && is_costly_call(expr);
    RF_NEED(self->args = rf_arena_objects(cx, arena, expr->arg_count, sizeof(step *)));
    for (int i = 0; i < expr->arg_count; i++)
        RF_TRY(compile(cx, arena, evaluator, expr->args[i], &self->args[i]));
    return RF_OK;
}

rf_status rf_evaluator_create(rf_context *cx, rf_arena *arena, const rf_expr *const *exprs,
                              int expr_count, rf_evaluator **out) {
    rf_evaluator *evaluator;
    RF_NEW(cx, arena, evaluator, 1);
    int64_t size = 0;
    for (int i = 0; i < expr_count; i++)
        size = rf_min64(size + exprs[i]->size, 1 << 20);
    for (evaluator->bucket_count = 1; evaluator->bucket_count < size;)
        evaluator->bucket_count *= 2;
    RF_NEED(evaluator->buckets =
                rf_arena_objects(cx, arena, evaluator->bucket_count, sizeof(step *)));
    RF_NEED(evaluator->roots = rf_arena_objects(cx, arena, expr_count, sizeof(step *)));
    evaluator->root_count = expr_count;
    for (int i = 0; i < expr_count; i++)
        RF_TRY(compile(cx, arena, evaluator, exprs[i], &evaluator->roots[i]));
    *out = evaluator;
    return RF_OK;
}

static rf_status evaluate(const evaluation *ev, step *self, const rf_guard *guard, rf_column *out);

/* Applies one of the functions that the special forms are made of. */
static rf_status combine(const evaluation *ev, const rf_function *function, const rf_type *type,
                         const rf_column *args, int arg_count, rf_column *out) {
    const rf_bound_function bound = {function, type, NULL};
    return rf_apply(ev->cx, ev->scratch, &bound, args, arg_count, NULL, out);
}

static bool is_always(const rf_column *condition, bool truth) {
    if (!rf_column_is_constant(condition))
        return false;
    const rf_value value = rf_column_get(condition, 0);
    return !value.is_null && value.integer == truth;
}

/* The special forms keep their columns in scratch space, as expressions may nest deeply. */

static rf_status evaluate_call(const evaluation *ev, step *self, const rf_guard *guard,
                               rf_column *out) {
    const rf_expr *expr = self->expr;
    rf_column *args;
    RF_NEW(ev->cx, ev->scratch, args, expr->arg_count);
    for (int i = 0; i < expr->arg_count; i++)
        RF_TRY(evaluate(ev, self->args[i], guard, &args[i]));
    const rf_bound_function bound = {expr->function, expr->type, expr->options};
    return rf_apply(ev->cx, ev->scratch, &bound, args, expr->arg_count, guard, out);
}

static rf_status evaluate_connective(const evaluation *ev, step *self, const rf_guard *guard,
                                     rf_column *out) {
    const bool is_and = self->expr->kind == RF_EXPR_AND;
    rf_column *pair;
    RF_NEW(ev->cx, ev->scratch, pair, 2);
    const rf_guard undecided = {guard, NULL, &pair[0], is_and ? RF_IF_NOT_FALSE : RF_IF_NOT_TRUE};
    RF_TRY(evaluate(ev, self->args[0], guard, out));
    for (int i = 1; i < self->expr->arg_count && !is_always(out, !is_and); i++) {
        pair[0] = *out;
        RF_TRY(evaluate(ev, self->args[i], &undecided, &pair[1]));
        RF_TRY(
            combine(ev, is_and ? &rf_function_and : &rf_function_or, &rf_type_bool, pair, 2, out));
    }
    return RF_OK;
}

/* CASE and COALESCE, from the first arm on. Rows that an arm has taken keep their value:
 * out = taken ? out : this arm's value. */
static rf_status evaluate_arms(const evaluation *ev, step *self, const rf_guard *guard,
                               rf_column *out) {
    enum { TAKEN, SO_FAR, VALUE, OLD_TAKEN, CONDITION, COLUMN_COUNT };
    const bool is_case = self->expr->kind == RF_EXPR_CASE;
    const int last = self->expr->arg_count - 1;
    rf_column *c;
    RF_NEW(ev->cx, ev->scratch, c, COLUMN_COUNT);
    const rf_guard untaken = {guard, NULL, &c[TAKEN], RF_IF_NOT_TRUE};
    for (int i = 0;; i++) {
        const bool is_first = i == 0;
        const rf_guard *open = is_first ? guard : &untaken;
        const rf_guard chosen = {open, NULL, &c[CONDITION], RF_IF_TRUE};
        const bool has_condition = is_case && i < last;
        if (has_condition)
            RF_TRY(evaluate(ev, self->args[i++], open, &c[CONDITION]));
        RF_TRY(evaluate(ev, self->args[i], has_condition ? &chosen : open, &c[VALUE]));
        *out = c[VALUE];
        if (!is_first)
            RF_TRY(combine(ev, &rf_function_choose, self->expr->type, &c[TAKEN], 3, out));
        if (i == last)
            return RF_OK;
        c[SO_FAR] = *out;
        c[OLD_TAKEN] = c[TAKEN];
        if (!is_case)
            RF_TRY(combine(ev, &rf_function_is_not_null, &rf_type_bool, out, 1, &c[TAKEN]));
        else if (is_first)
            c[TAKEN] = c[CONDITION];
        else
            RF_TRY(combine(ev, &rf_function_or, &rf_type_bool, &c[OLD_TAKEN], 2, &c[TAKEN]));
        if (is_always(&c[TAKEN], true))
            return RF_OK;
    }
}

static rf_status evaluate(const evaluation *ev, step *self, const rf_guard *guard, rf_column *out) {
    const rf_expr *expr = self->expr;
    if (self->result_round == ev->round) {
        *out = self->result;
        return RF_OK;
    }
    switch (expr->kind) {
    case RF_EXPR_CONSTANT:
        return rf_column_constant(ev->cx, ev->scratch, &self->constant, ev->row_count, out);
    case RF_EXPR_COLUMN:
        *out = ev->batch->columns[expr->column];
        if (ev->packing)
            RF_TRY(rf_selection_pack(ev->cx, ev->scratch, ev->packing, out, out));
        break;
    case RF_EXPR_CALL: RF_TRY(evaluate_call(ev, self, guard, out)); break;
    case RF_EXPR_AND:
    case RF_EXPR_OR: RF_TRY(evaluate_connective(ev, self, guard, out)); break;
    case RF_EXPR_CASE:
    case RF_EXPR_COALESCE: RF_TRY(evaluate_arms(ev, self, guard, out)); break;
    }
    /* Inside a branch, a result is right only in that branch's rows. */
    if (guard == ev->outermost || expr->kind == RF_EXPR_COLUMN) {
        self->result = *out;
        self->result_round = ev->round;
    }
    return RF_OK;
}

/* Packing pays when it spares enough flat rows. Runs alone are never worth it. */
static bool should_pack(const rf_evaluator *evaluator, const rf_batch *batch, int cheap_ratio) {
    const rf_selection *selection = &batch->selection;
    bool has_rows = false, is_costly = evaluator->is_costly;
    for (const step *reader = evaluator->columns; reader; reader = reader->next_column) {
        const rf_column *column = &batch->columns[reader->expr->column];
        has_rows = has_rows || !column->ends;
        is_costly = is_costly || (!column->ends && rf_lane_width(column->values.lane) == 16 &&
                                  column->values.count >= selection->selected_count);
    }
    if (!has_rows || selection->kind == RF_SELECT_ALL)
        return false;
    const int64_t rows = selection->row_count, selected = selection->selected_count;
    if (is_costly || selection->kind == RF_SELECT_SPANS)
        return rows - selected > rows / RF_PACK_UNLESS_ALL_BUT;
    return selected <= rows / cheap_ratio;
}

/* Evaluates every root into `results`: over the selected rows only if `packs`, else over all. */
static rf_status evaluate_roots(rf_context *cx, rf_arena *scratch, rf_evaluator *evaluator,
                                rf_batch *batch, bool packs, rf_column *results) {
    const rf_guard selected = {.selection = &batch->selection};
    const evaluation ev = {.cx = cx,
                           .scratch = scratch,
                           .batch = batch,
                           .packing = packs ? &batch->selection : NULL,
                           .row_count = packs ? batch->selection.selected_count : batch->row_count,
                           .round = ++evaluator->round,
                           .outermost =
                               packs || batch->selection.kind == RF_SELECT_ALL ? NULL : &selected};
    for (int i = 0; i < evaluator->root_count; i++)
        RF_TRY(evaluate(&ev, evaluator->roots[i], ev.outermost, &results[i]));
    return RF_OK;
}

rf_status rf_evaluate(rf_context *cx, rf_arena *scratch, rf_evaluator *evaluator,
                      const rf_batch *batch, rf_batch *out) {
    rf_batch input = *batch;
    const bool packs = should_pack(evaluator, &input, RF_PACK_FOR_VALUES);
    rf_column *results;
    RF_NEW(cx, scratch, results, evaluator->root_count);
    RF_TRY(evaluate_roots(cx, scratch, evaluator, &input, packs, results));
    const rf_selection selection =
        packs ? rf_select_all(input.selection.selected_count) : input.selection;
    *out = (rf_batch){selection.row_count, evaluator->root_count, results, selection, input.morsel};
    return RF_OK;
}

rf_status rf_evaluate_filter(rf_context *cx, rf_arena *scratch, rf_evaluator *evaluator,
                             rf_batch *batch) {
    if (batch->selection.selected_count == 0)
        return RF_OK;
    const bool packs = should_pack(evaluator, batch, RF_PACK_FOR_PREDICATE);
    rf_column condition = {0};
    RF_TRY(evaluate_roots(cx, scratch, evaluator, batch, packs, &condition));
    return packs ? rf_selection_refine(cx, scratch, &batch->selection, &condition)
                 : rf_selection_intersect(cx, scratch, &batch->selection, &condition);
}

rf_status rf_evaluate_constant(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                               rf_value *out) {
    rf_batch one_row = {.row_count = 1, .selection = rf_select_all(1)};
    rf_evaluator *evaluator;
    rf_column result;
    RF_TRY(rf_evaluator_create(cx, arena, &expr, 1, &evaluator));
    RF_TRY(evaluate_roots(cx, arena, evaluator, &one_row, false, &result));
    *out = rf_column_get(&result, 0);
    return RF_OK;
}
