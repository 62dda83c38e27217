/* Table functions: runs(table, column), take(table, positions) and the host's operators. */

#include "planner/bind/binder.h"

static bool is_name(const rf_term *term) {
    return (term->kind == RF_TERM_COLUMN && !term->qualifier) || term->kind == RF_TERM_STRING;
}

static rf_status fail_usage(rf_binder *binder, const rf_relation *call, const char *arguments) {
    return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, call->place, "%s takes %s", call->name, arguments);
}

/* A string is a table's name if there is such a table, and else a path. */
static rf_status bind_table_name(rf_binder *binder, const rf_term *name, bool reads_all,
                                 const rf_table **out) {
    RF_TRY(rf_find_table(binder, name->name, false, reads_all, out));
    if (!*out && name->kind == RF_TERM_STRING && strpbrk(name->name, "./"))
        RF_TRY(rf_find_table(binder, name->name, true, reads_all, out));
    return *out ? RF_OK : rf_fail_unknown_table(binder, name->name, name->place);
}

static rf_status bind_runs(rf_binder *binder, const rf_relation *call, rf_bound *out) {
    const rf_term *const *args = call->args.items;
    if (call->args.count != 2 || !is_name(args[0]) || !is_name(args[1]))
        return fail_usage(binder, call, "a stored table and one of its columns");
    const rf_table *table;
    RF_TRY(bind_table_name(binder, args[0], false, &table));
    rf_scope scope = {0};
    for (int i = 0; i < table->column_count; i++)
        RF_PUSH(binder, scope.columns, ((rf_binding){.name = table->fields[i].name, .slot = i}));
    const rf_term name = {.kind = RF_TERM_COLUMN, .place = args[1]->place, .name = args[1]->name};
    int column;
    RF_TRY(rf_scope_find(binder, &scope, &name, &column));
    if (column < 0)
        return rf_fail_unknown_column(binder, &scope, &name, NULL, 0);
    const rf_expr *readable;
    RF_TRY_AT(
        binder->cx, name.place,
        rf_expr_column(binder->cx, binder->arena, column, table->fields[column].type, &readable));
    const rf_field fields[] = {{.name = "value", .type = readable->type},
                               {.name = "first_row", .type = &rf_type_int64},
                               {.name = "length", .type = &rf_type_int64}};
    RF_TRY(rf_bind_fields(binder, RF_STEP_RUNS, NULL, "runs", fields, RF_COUNT_OF(fields), out));
    out->step->table = table;
    out->step->column = column;
    return RF_OK;
}

static rf_status bind_position_list(rf_binder *binder, const rf_relation *call, rf_bound *out) {
    const rf_field field = {.name = "position", .type = &rf_type_int64};
    RF_TRY(rf_bind_fields(binder, RF_STEP_POSITIONS, NULL, NULL, &field, 1, out));
    for (int i = 1; i < call->args.count; i++) {
        rf_value position;
        RF_TRY(rf_bind_integer(binder, "a position", call->args.items[i], &position));
        if (position.is_null)
            return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, call->args.items[i]->place,
                              "a listed position cannot be NULL");
        RF_PUSH(binder, out->step->positions, (int64_t)position.integer);
    }
    return RF_OK;
}

static rf_status bind_take(rf_binder *binder, const rf_relation *call, bool reads_all,
                           rf_bound *out) {
    const rf_term *const *args = call->args.items;
    if (call->args.count < 1 || !is_name(args[0]))
        return fail_usage(binder, call,
                          "a stored table, then positions or a query that gives them");
    const rf_table *table;
    RF_TRY(bind_table_name(binder, args[0], reads_all, &table));
    if (call->args.count == 2 && args[1]->kind == RF_TERM_SUBQUERY)
        RF_TRY(rf_bind_column_query(binder, args[1], out));
    else
        RF_TRY(bind_position_list(binder, call, out));
    int slot = out->scope.columns.items[0].slot;
    const rf_type *type = rf_slot_at(binder->plan, slot)->type;
    if (!rf_type_is_exact(type) || type->scale != 0)
        return RF_FAIL_AT(binder->cx, RF_ERROR_TYPE, args[1]->place,
                          "positions must be integers, not %s", rf_type_name(type).text);
    if (type->id != RF_TYPE_INTEGER) { /* a sum of integers */
        rf_definitions cast = {0};
        const rf_expr *position;
        RF_TRY(rf_slot_expr(binder->plan, slot, &position));
        RF_TRY(rf_expr_cast(binder->cx, binder->arena, position, &rf_type_int64, &position));
        RF_TRY(rf_define(binder->plan, &cast, position, "position", &slot));
        RF_TRY(rf_add_compute(binder->plan, &cast, &out->step));
    }
    RF_TRY(rf_bind_fields(binder, RF_STEP_TAKE, out->step, args[0]->name, table->fields,
                          table->column_count, out));
    out->step->table = table;
    RF_PUSH(binder, out->step->reads, slot);
    return RF_OK;
}

static rf_status bind_custom(rf_binder *binder, const rf_relation *call,
                             const rf_host_operator *custom, rf_bound *out) {
    const rf_term *arg = call->args.count == 1 ? call->args.items[0] : NULL;
    if (!arg || (!is_name(arg) && arg->kind != RF_TERM_SUBQUERY))
        return fail_usage(binder, call, "a table, or a query in parentheses of its own");
    rf_relation *table;
    RF_NEW(binder->cx, binder->arena, table, 1);
    *table = (rf_relation){.kind = RF_RELATION_TABLE, .place = arg->place, .name = arg->name};
    RF_TRY(rf_bind_relation(binder, is_name(arg) ? table : arg->query, true, out));

    rf_ints reads = {0};
    rf_field *inputs;
    const char **names;
    RF_NEW(binder->cx, binder->arena, inputs, out->scope.columns.count);
    RF_NEW(binder->cx, binder->arena, names, out->scope.columns.count);
    for (int i = 0; i < out->scope.columns.count; i++) {
        const rf_binding *column = &out->scope.columns.items[i];
        if (column->is_hidden)
            continue;
        names[reads.count] = column->name;
        inputs[reads.count] =
            (rf_field){column->name, rf_slot_at(binder->plan, column->slot)->type, RF_FLAT};
        RF_PUSH(binder, reads, column->slot);
    }
    const rf_field *fields;
    int field_count;
    RF_TRY_AT(binder->cx, call->place,
              rf_custom_fields(binder->cx, binder->arena, custom, inputs, reads.count, &fields,
                               &field_count));
    RF_TRY(rf_bind_fields(binder, RF_STEP_CUSTOM, out->step, call->name, fields, field_count, out));
    out->step->custom = custom;
    out->step->reads = reads;
    out->step->read_names = names;
    return RF_OK;
}

static rf_status fail_unknown_function(rf_binder *binder, const rf_relation *call) {
    rf_suggestion suggestion = {.wanted = call->name};
    rf_suggest(&suggestion, "runs");
    rf_suggest(&suggestion, "take");
    return rf_fail_not_in_catalog(binder, RF_ENTRY_OPERATOR, "table function", call->place,
                                  &suggestion);
}

rf_status rf_bind_table_function(rf_binder *binder, const rf_relation *relation, bool reads_all,
                                 rf_bound *out) {
    const rf_host_operator *custom;
    RF_TRY(rf_find_operator(binder->cx, binder->arena, binder->session, relation->name, &custom));
    if (custom)
        return bind_custom(binder, relation, custom, out);
    if (rf_same_name(relation->name, "runs"))
        return bind_runs(binder, relation, out);
    if (rf_same_name(relation->name, "take"))
        return bind_take(binder, relation, reads_all, out);
    return fail_unknown_function(binder, relation);
}
