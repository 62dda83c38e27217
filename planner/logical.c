/* Making steps and slots, and walking expressions over slots. */
#include "planner/logical.h"

#include "planner/diagnose.h"

rf_status rf_step_make(rf_logical *plan, rf_step_kind kind, rf_step *input, rf_step *right,
                       rf_step **out) {
    if (!input && plan->table_count == RF_MAX_QUERY_TABLES)
        return RF_FAIL(plan->cx, RF_ERROR_LIMIT, "the query reads more than %d tables",
                       RF_MAX_QUERY_TABLES);
    rf_step *step;
    RF_NEW(plan->cx, plan->arena, step, 1);
    step->kind = kind;
    step->input = input;
    step->right = right;
    step->tables =
        input ? input->tables | (right ? right->tables : 0) : UINT64_C(1) << plan->table_count++;
    const bool is_heavy = kind >= RF_STEP_CUSTOM && kind <= RF_STEP_SORT && kind != RF_STEP_COMPUTE;
    step->height = (is_heavy ? RF_HEAVY_STEP_LEVELS : 1) +
                   (int)rf_max64(input ? input->height : 0, right ? right->height : 0);
    *out = step;
    return step->height > RF_MAX_RELATION_DEPTH ? rf_fail_too_nested(plan->cx, NULL) : RF_OK;
}

rf_status rf_slot_make(rf_logical *plan, const char *name, const rf_type *type, int *out) {
    *out = plan->slots.count;
    RF_PUSH(plan, plan->slots, ((rf_slot){.name = name, .type = type}));
    return RF_OK;
}

rf_status rf_step_add_fields(rf_logical *plan, rf_step *step, const rf_field *fields,
                             int field_count) {
    step->first_slot = plan->slots.count;
    RF_RESERVE(plan, plan->slots, field_count + 4);
    for (int i = 0; i < field_count; i++)
        plan->slots.items[plan->slots.count++] =
            (rf_slot){.name = fields[i].name, .type = fields[i].type, .origin = step};
    return RF_OK;
}

/* Gives whether there was anything to define. */
static bool claim(rf_logical *plan, const rf_definitions *definitions, const rf_step *step) {
    bool any = false;
    for (int i = 0; i < definitions->slots.count; i++) {
        const rf_expr *expr = definitions->exprs.list.items[i];
        if (expr->kind != RF_EXPR_COLUMN || expr->column != definitions->slots.items[i]) {
            rf_slot_at(plan, definitions->slots.items[i])->origin = step;
            any = true;
        }
    }
    return any;
}

rf_status rf_add_compute(rf_logical *plan, const rf_definitions *definitions, rf_step **step) {
    if (!claim(plan, definitions, NULL))
        return RF_OK;
    RF_TRY(rf_step_make(plan, RF_STEP_COMPUTE, *step, NULL, step));
    (*step)->definitions = *definitions;
    claim(plan, definitions, *step);
    return RF_OK;
}

rf_status rf_add_aggregate(rf_logical *plan, const rf_definitions *keys, rf_measures measures,
                           rf_step **step) {
    RF_TRY(rf_step_make(plan, RF_STEP_AGGREGATE, *step, NULL, step));
    if (keys)
        (*step)->definitions = *keys;
    (*step)->measures = measures;
    claim(plan, &(*step)->definitions, *step);
    for (int i = 0; i < measures.count; i++)
        rf_slot_at(plan, measures.items[i].slot)->origin = *step;
    return RF_OK;
}

rf_status rf_add_slice(rf_logical *plan, rf_row_range range, rf_step **step) {
    RF_TRY(rf_step_make(plan, RF_STEP_SLICE, *step, NULL, step));
    (*step)->range = range;
    return RF_OK;
}

/* It does not ask whether the type can be read: SELECT * may pass on a column that nothing uses. */
rf_status rf_slot_expr(rf_logical *plan, int slot, const rf_expr **out) {
    rf_slot *about = rf_slot_at(plan, slot);
    if (!about->expr)
        RF_TRY(rf_expr_make(plan->cx, plan->arena,
                            &(rf_expr){.kind = RF_EXPR_COLUMN, .type = about->type, .column = slot},
                            &about->expr));
    *out = about->expr;
    return RF_OK;
}

rf_status rf_define(rf_logical *plan, rf_definitions *definitions, const rf_expr *expr,
                    const char *name, int *slot) {
    int item;
    RF_TRY(rf_expr_set_add(plan->cx, plan->arena, &definitions->exprs, expr, &item));
    if (item == definitions->slots.count) {
        *slot = expr->column;
        if (expr->kind != RF_EXPR_COLUMN)
            RF_TRY(rf_slot_make(plan, name ? name : "key", expr->type, slot));
        RF_PUSH(plan, definitions->slots, *slot);
    }
    *slot = definitions->slots.items[item];
    return RF_OK;
}

rf_status rf_add_measure(rf_logical *plan, rf_measures *measures, rf_aggregate_id id,
                         const rf_expr *argument, const char *name, const rf_expr **out) {
    rf_slot_measure added = {.id = (int)id, .measure.argument = argument};
    rf_measure *measure = &added.measure;
    if (!argument)
        RF_TRY(rf_expr_integer(plan->cx, plan->arena, 1, &measure->argument));
    RF_TRY(
        rf_aggregate_bind(plan->cx, plan->arena, id, measure->argument->type, &measure->aggregate));
    RF_TRY(rf_slot_make(plan, name, measure->aggregate.type, &added.slot));
    RF_PUSH(plan, *measures, added);
    return rf_slot_expr(plan, added.slot, out);
}

uint64_t rf_expr_tables(const rf_logical *plan, const rf_expr *expr) {
    if (expr->kind == RF_EXPR_COLUMN)
        return rf_slot_at(plan, expr->column)->origin->tables;
    uint64_t tables = 0;
    for (int i = 0; i < expr->arg_count; i++)
        tables |= rf_expr_tables(plan, expr->args[i]);
    return tables;
}

static __attribute__((noinline)) rf_status with_args(rf_logical *plan, const rf_expr *expr,
                                                     const rf_expr **args, const rf_expr **out) {
    rf_expr model = *expr;
    model.args = args;
    return rf_expr_make(plan->cx, plan->arena, &model, out);
}

rf_status rf_expr_replace(rf_logical *plan, const rf_expr *expr, rf_replacer replacer, void *state,
                          const rf_expr **out) {
    const rf_expr *replacement = NULL, **args = NULL;
    RF_TRY(replacer(state, expr, &replacement));
    for (int i = 0; !replacement && i < expr->arg_count; i++) {
        const rf_expr *arg;
        RF_TRY(rf_expr_replace(plan, expr->args[i], replacer, state, &arg));
        if (arg != expr->args[i] && !args) {
            RF_NEW(plan->cx, plan->arena, args, expr->arg_count);
            memcpy(args, expr->args, (size_t)expr->arg_count * sizeof *args);
        }
        if (args)
            args[i] = arg;
    }
    *out = replacement ? replacement : expr;
    return args ? with_args(plan, expr, args, out) : RF_OK;
}

rf_status rf_expr_apply(rf_logical *plan, const char *name, const rf_expr *a, const rf_expr *b,
                        const rf_expr **out) {
    const rf_expr *const args[] = {a, b};
    return rf_expr_call(plan->cx, plan->arena, name, args, b ? 2 : 1, out);
}

rf_status rf_lineup_start(rf_logical *plan, rf_ints slots, rf_lineup *out) {
    *out = (rf_lineup){.plan = plan, .number = ++plan->lineup_count};
    for (int i = 0; i < slots.count; i++)
        RF_TRY(rf_lineup_add(out, slots.items[i], NULL));
    return RF_OK;
}

rf_status rf_lineup_add(rf_lineup *lineup, int slot, int *position) {
    rf_slot *about = rf_slot_at(lineup->plan, slot);
    if (about->lineup != lineup->number) {
        about->lineup = lineup->number;
        about->position = lineup->slots.count;
        RF_PUSH(lineup->plan, lineup->slots, slot);
    }
    if (position)
        *position = about->position;
    return RF_OK;
}

rf_status rf_lineup_gather(rf_lineup *lineup, const rf_expr *expr) {
    for (int i = 0; i < expr->arg_count; i++)
        RF_TRY(rf_lineup_gather(lineup, expr->args[i]));
    return expr->kind == RF_EXPR_COLUMN ? rf_lineup_add(lineup, expr->column, NULL) : RF_OK;
}

static rf_status to_position(void *state, const rf_expr *expr, const rf_expr **out) {
    rf_lineup *lineup = state;
    if (expr->kind != RF_EXPR_COLUMN)
        return RF_OK;
    rf_expr model = *expr;
    RF_TRY(rf_lineup_add(lineup, expr->column, &model.column));
    if (model.column == expr->column)
        return RF_OK;
    return rf_expr_make(lineup->plan->cx, lineup->plan->arena, &model, out);
}

rf_status rf_lineup_localize(rf_lineup *lineup, const rf_expr *expr, const rf_expr **out) {
    return rf_expr_replace(lineup->plan, expr, to_position, lineup, out);
}
