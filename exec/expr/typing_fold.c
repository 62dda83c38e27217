/* Constant folding, one node at a time: the arguments of a node have been folded before it. */
#include "exec/expr/evaluate.h"
#include "exec/expr/typing_rules.h"

static bool is_true(const rf_expr *expr) {
    return rf_expr_is_constant(expr) && !expr->constant.is_null && expr->constant.integer;
}

/* Leaves `*out` alone if the value is an error. */
static rf_status replace_by_value(rf_context *cx, rf_arena *arena, const rf_expr **out) {
    rf_error error;
    rf_context quiet = *cx;
    quiet.error = &error;
    rf_arena scratch = rf_arena_make(cx->memory);
    rf_value value;
    rf_status status = rf_evaluate_constant(&quiet, &scratch, *out, &value);
    if (status == RF_OK)
        status = rf_expr_constant(cx, arena, (*out)->type, value, out);
    else if (status == RF_ERROR_OVERFLOW || status == RF_ERROR_VALUE)
        status = RF_OK;
    else
        rf_record_error(cx, status, "%s", error.message);
    rf_arena_destroy(&scratch);
    return status;
}

static rf_status fold_call(rf_context *cx, rf_arena *arena, const rf_expr *model,
                           const rf_expr **out) {
    const rf_function *function = model->function;
    bool all_constant = !function->needs_rows && model->type->lane != RF_LANE_BOX;
    for (int i = 0; i < model->arg_count; i++) {
        if (rf_expr_is_null(model->args[i]) && !function->sees_nulls)
            return rf_expr_constant(cx, arena, model->type, (rf_value){.is_null = true}, out);
        all_constant &= rf_expr_is_constant(model->args[i]);
    }
    RF_TRY(rf_expr_make(cx, arena, model, out));
    return all_constant ? replace_by_value(cx, arena, out) : RF_OK;
}

/* Each of these three copies the arguments that matter to `kept`, and gives their number. */

static int prune_logic(const rf_expr *model, const rf_expr **kept) {
    int count = 0;
    bool has_null = false;
    for (int i = 0; i < model->arg_count; i++) {
        const rf_expr *arg = model->args[i];
        if (!rf_expr_is_constant(arg) || (rf_expr_is_null(arg) && !has_null)) {
            has_null |= rf_expr_is_null(arg);
            kept[count++] = arg;
        } else if (!rf_expr_is_null(arg) && is_true(arg) == (model->kind == RF_EXPR_OR)) {
            kept[0] = arg;
            return 1;
        }
    }
    if (count == 0)
        kept[count++] = model->args[0];
    return count;
}

static int prune_case(const rf_expr *model, const rf_expr **kept) {
    int count = 0, i = 0;
    for (; i + 1 < model->arg_count && !is_true(model->args[i]); i += 2)
        if (!rf_expr_is_constant(model->args[i])) {
            kept[count++] = model->args[i];
            kept[count++] = model->args[i + 1];
        }
    kept[count++] = model->args[i + 1 < model->arg_count ? i + 1 : i];
    return count;
}

static int prune_coalesce(const rf_expr *model, const rf_expr **kept) {
    int count = 0;
    for (int i = 0; i < model->arg_count && (count == 0 || !rf_expr_is_constant(kept[count - 1]));
         i++)
        if (!rf_expr_is_null(model->args[i]))
            kept[count++] = model->args[i];
    if (count == 0)
        kept[count++] = model->args[0];
    return count;
}

rf_status rf_expr_fold(rf_context *cx, rf_arena *arena, const rf_expr *model, const rf_expr **out) {
    if (model->kind == RF_EXPR_CALL)
        return fold_call(cx, arena, model, out);
    if (model->arg_count == 0)
        return rf_expr_make(cx, arena, model, out);
    const rf_expr **kept;
    RF_NEW(cx, arena, kept, model->arg_count);
    rf_expr pruned = *model;
    pruned.args = kept;
    pruned.arg_count = model->kind == RF_EXPR_CASE       ? prune_case(model, kept)
                       : model->kind == RF_EXPR_COALESCE ? prune_coalesce(model, kept)
                                                         : prune_logic(model, kept);
    if (pruned.arg_count > 1)
        return rf_expr_make(cx, arena, &pruned, out);
    *out = kept[0];
    return RF_OK;
}

rf_status rf_site_call(const rf_site *site, const rf_function *function, const rf_type *type,
                       const rf_expr **out) {
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = type,
                           .arg_count = site->count,
                           .args = site->args,
                           .function = function};
    return fold_call(site->cx, site->arena, &model, out);
}

static bool is_float_arithmetic(const rf_expr *expr) {
    for (int op = RF_ADD; op <= RF_DIVIDE; op++)
        if (expr->function == &rf_function_arithmetic[op])
            return expr->type->id == RF_TYPE_FLOAT;
    return false;
}

bool rf_expr_can_fail(const rf_expr *expr) {
    if (expr->kind == RF_EXPR_CALL && !expr->function->never_fails && !is_float_arithmetic(expr))
        return true;
    for (int i = 0; i < expr->arg_count; i++)
        if (rf_expr_can_fail(expr->args[i]))
            return true;
    return false;
}
