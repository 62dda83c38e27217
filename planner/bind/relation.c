/* Binding what stands after FROM: tables, WITH queries, aliases and joins. */
#include "exec/session.h"
#include "planner/bind/binder.h"

rf_status rf_binder_spend(rf_binder *binder, int64_t amount) {
    if (amount > RF_MAX_QUERY_TERMS - binder->spent)
        return RF_FAIL(binder->cx, RF_ERROR_LIMIT,
                       "the query has more than %d terms and columns, counted at each use",
                       RF_MAX_QUERY_TERMS);
    binder->spent += amount;
    return RF_OK;
}

rf_status rf_bind_fields(rf_binder *binder, rf_step_kind kind, rf_step *input, const char *table,
                         const rf_field *fields, int field_count, rf_bound *out) {
    *out = (rf_bound){0};
    RF_TRY(rf_binder_spend(binder, field_count));
    RF_TRY(rf_step_make(binder->plan, kind, input, NULL, &out->step));
    RF_TRY(rf_step_add_fields(binder->plan, out->step, fields, field_count));
    RF_NEW(binder->cx, binder->arena, out->scope.columns.items, field_count);
    for (int i = 0; i < field_count; i++)
        out->scope.columns.items[i] =
            (rf_binding){.table = table, .name = fields[i].name, .slot = out->step->first_slot + i};
    out->scope.columns.count = field_count;
    return RF_OK;
}

rf_status rf_find_table(rf_binder *binder, const char *name, bool is_path, bool reads_all,
                        const rf_table **out) {
    const rf_wanted mentioned = {rf_is_mentioned, binder}, *wanted = reads_all ? NULL : &mentioned;
    if (!binder->session)
        return RF_FAIL(binder->cx, RF_ERROR_INVALID, "reading \"%s\" needs a session", name);
    if (is_path)
        return rf_session_find_file(binder->cx, binder->arena, binder->session, name, wanted, out);
    return rf_session_find_table(binder->cx, binder->arena, binder->session, name, wanted, out);
}

rf_status rf_fail_not_in_catalog(rf_binder *binder, rf_entry_kind kind, const char *what,
                                 const char *place, rf_suggestion *suggestion) {
    const char **names = NULL;
    int count = 0;
    if (binder->session)
        RF_TRY(rf_catalog_names(binder->cx, binder->arena, binder->session->catalog, kind, &names,
                                &count));
    for (int i = 0; i < count; i++)
        rf_suggest(suggestion, names[i]);
    return rf_fail_unknown(binder->cx, place, what, suggestion);
}

rf_status rf_fail_unknown_table(rf_binder *binder, const char *name, const char *place) {
    rf_suggestion suggestion = {.wanted = name};
    for (const rf_with *with = binder->with; with; with = with->outer)
        for (int i = 0; i < with->count; i++)
            rf_suggest(&suggestion, with->select->with.items[i]->name);
    return rf_fail_not_in_catalog(binder, RF_ENTRY_TABLE, "table", place, &suggestion);
}

/* A file goes by its stem: data/flights.csv is `flights`. */
static rf_status name_file(rf_binder *binder, const char **name) {
    const char *slash = strrchr(*name, '/'), *stem = slash ? slash + 1 : *name;
    RF_NEED(*name = rf_arena_text(binder->cx, binder->arena, stem, (int64_t)strcspn(stem, ".")));
    return RF_OK;
}

static rf_status bind_stored(rf_binder *binder, const rf_relation *relation, bool reads_all,
                             rf_bound *out) {
    const bool is_path = relation->kind == RF_RELATION_FILE;
    const char *name = relation->name;
    const rf_table *table;
    RF_TRY(rf_find_table(binder, name, is_path, reads_all, &table));
    if (table) {
        if (is_path)
            RF_TRY(name_file(binder, &name));
        RF_TRY(rf_bind_fields(binder, RF_STEP_SCAN, NULL, name, table->fields, table->column_count,
                              out));
        out->step->table = table;
        return RF_OK;
    }
    const rf_source *source;
    RF_TRY(rf_find_source(binder->cx, binder->arena, binder->session, name, &source));
    if (!source)
        return rf_fail_unknown_table(binder, name, relation->place);
    RF_TRY(rf_bind_fields(binder, RF_STEP_SOURCE, NULL, name, source->fields, source->column_count,
                          out));
    out->step->source = source;
    return RF_OK;
}

/* A WITH query sees those before it, and not itself. */
static rf_status bind_named(rf_binder *binder, const rf_relation *relation, bool reads_all,
                            rf_bound *out) {
    const rf_with *const here = binder->with;
    for (const rf_with *with = here; with; with = with->outer) {
        for (int i = rf_index_first(with->index, rf_name_hash(relation->name)); i >= 0;
             i = rf_index_next(with->index, i)) {
            const rf_relation *query = with->select->with.items[i];
            if (i >= with->count || !rf_same_name(query->name, relation->name))
                continue;
            const rf_with before = {with->outer, with->select, with->index, i};
            binder->with = &before;
            const rf_status status = rf_bind_relation(binder, query, reads_all, out);
            binder->with = here;
            return status;
        }
    }
    return bind_stored(binder, relation, reads_all, out);
}

static rf_status bind_alias(rf_binder *binder, const rf_relation *alias, bool reads_all,
                            rf_bound *out) {
    RF_TRY(rf_bind_relation(binder, alias->input, reads_all || alias->names.count, out));
    RF_TRY(rf_binder_spend(binder, out->scope.columns.count));
    rf_binding *columns = out->scope.columns.items;
    int count = 0;
    for (int i = 0; i < out->scope.columns.count; i++) {
        if (columns[i].is_hidden)
            continue;
        const char *name = count < alias->names.count ? alias->names.items[count] : columns[i].name;
        columns[count++] = (rf_binding){alias->name, name, columns[i].slot, false};
    }
    out->scope.columns.count = count;
    out->scope.index = (rf_index){0};
    if (alias->names.count > count)
        return RF_FAIL_AT(binder->cx, RF_ERROR_SQL, alias->place,
                          "\"%s\" has %d columns, but %d names are given", alias->name, count,
                          alias->names.count);
    return RF_OK;
}

static rf_status find_shared(rf_binder *binder, rf_scope *scope, const rf_term *column, int *place,
                             const rf_expr **out) {
    RF_TRY(rf_scope_find(binder, scope, column, place));
    if (*place < 0)
        return rf_fail_unknown_column(binder, scope, column, NULL, 0);
    return rf_slot_expr(binder->plan, scope->columns.items[*place].slot, out);
}

/* USING: the two columns are equal, and the name alone means that of the side that is kept. */
static rf_status bind_using(rf_binder *binder, const rf_relation *join, rf_scope *left,
                            rf_scope *right, rf_exprs *conditions) {
    for (int i = 0; i < join->names.count; i++) {
        const rf_term column = {.place = join->place, .name = join->names.items[i]};
        const rf_expr *a, *b, *equal;
        int in_left, in_right;
        RF_TRY(find_shared(binder, left, &column, &in_left, &a));
        RF_TRY(find_shared(binder, right, &column, &in_right, &b));
        RF_TRY_AT(binder->cx, join->place, rf_expr_apply(binder->plan, "=", a, b, &equal));
        RF_PUSH(binder, *conditions, equal);
        right->columns.items[in_right].is_hidden = true;
        if (join->kept == RF_KEEP_RIGHT) {
            rf_binding replaced = left->columns.items[in_left];
            left->columns.items[in_left] = (rf_binding){.name = replaced.name, .slot = b->column};
            replaced.is_hidden = true;
            RF_PUSH(binder, left->columns, replaced);
        }
    }
    return RF_OK;
}

static rf_status bind_join(rf_binder *binder, const rf_relation *join, bool reads_all,
                           rf_bound *out) {
    rf_bound right;
    RF_TRY(rf_bind_relation(binder, join->input, reads_all, out));
    RF_TRY(rf_bind_relation(binder, join->right, reads_all, &right));
    const bool is_inner = join->kept == RF_KEEP_NEITHER, swaps = join->kept == RF_KEEP_RIGHT;
    RF_TRY(rf_step_make(binder->plan, is_inner ? RF_STEP_JOIN : RF_STEP_LEFT_JOIN,
                        swaps ? right.step : out->step, swaps ? out->step : right.step,
                        &out->step));
    rf_exprs *conditions = is_inner ? &out->step->filters : &out->step->conditions;
    RF_TRY(bind_using(binder, join, &out->scope, &right.scope, conditions));
    RF_TRY(rf_binder_spend(binder, right.scope.columns.count));
    for (int i = 0; i < right.scope.columns.count; i++)
        RF_PUSH(binder, out->scope.columns, right.scope.columns.items[i]);
    if (!join->condition)
        return RF_OK;

    rf_query_block *block;
    RF_TRY(rf_query_block_make(binder, out, &block));
    if (is_inner) {
        RF_TRY(rf_bind_filter(block, "ON", join->condition));
    } else {
        const rf_expr *condition;
        RF_TRY(rf_bind_condition(block, "the ON of an outer join", 0, join->condition, &condition));
        RF_PUSH(binder, *conditions, condition);
    }
    *out = block->from;
    return RF_OK;
}

static rf_status bind_kind(rf_binder *binder, const rf_relation *relation, bool reads_all,
                           rf_bound *out) {
    switch (relation->kind) {
    case RF_RELATION_TABLE: return bind_named(binder, relation, reads_all, out);
    case RF_RELATION_FILE: return bind_stored(binder, relation, reads_all, out);
    case RF_RELATION_FUNCTION: return rf_bind_table_function(binder, relation, reads_all, out);
    case RF_RELATION_ALIAS: return bind_alias(binder, relation, reads_all, out);
    case RF_RELATION_JOIN: return bind_join(binder, relation, reads_all, out);
    default: return rf_bind_select(binder, relation, reads_all, out);
    }
}

rf_status rf_bind_relation(rf_binder *binder, const rf_relation *relation, bool reads_all,
                           rf_bound *out) {
    /* A name and its alias are no level of their own: what they stand for is. */
    const int level = relation->kind != RF_RELATION_ALIAS && relation->kind != RF_RELATION_TABLE;
    RF_TRY(rf_check_cancelled(binder->cx));
    if ((binder->relation_depth += level) > RF_MAX_RELATION_DEPTH)
        return rf_fail_too_nested(binder->cx, relation->place);
    RF_TRY(bind_kind(binder, relation, reads_all, out));
    binder->relation_depth -= level;
    return RF_OK;
}

static rf_binder make_binder(rf_logical *plan, const rf_relation *statement) {
    return (rf_binder){.cx = plan->cx,
                       .arena = plan->arena,
                       .plan = plan,
                       .session = plan->planning->session,
                       .statement = statement};
}

rf_status rf_bind(rf_logical *plan, const rf_relation *relation) {
    rf_binder binder = make_binder(plan, relation);
    rf_bound bound;
    RF_TRY(rf_bind_relation(&binder, relation, true, &bound));
    plan->root = bound.step;
    RF_NEW(plan->cx, plan->arena, plan->output_names, bound.scope.columns.count);
    for (int i = 0; i < bound.scope.columns.count; i++) {
        const rf_binding *column = &bound.scope.columns.items[i];
        if (column->is_hidden)
            continue;
        plan->output_names[plan->outputs.count] = column->name;
        RF_PUSH(plan, plan->outputs, column->slot);
    }
    return RF_OK;
}

/* The fields get the first slots, so slots are positions. */
rf_status rf_bind_term(rf_context *cx, rf_arena *arena, rf_session *session, const rf_term *term,
                       const rf_field *fields, int field_count, const rf_expr **out) {
    const rf_planning planning = {.session = session};
    rf_logical plan = {.cx = cx, .arena = arena, .planning = &planning};
    rf_binder binder = make_binder(&plan, NULL);
    rf_bound from;
    rf_query_block *block;
    RF_TRY(rf_bind_fields(&binder, RF_STEP_ROW, NULL, NULL, fields, field_count, &from));
    RF_TRY(rf_query_block_make(&binder, &from, &block));
    return rf_bind_clause(block, "an operator's expression", 0, term, out);
}
