/* Finding a column by its name. Letter case counts only where it tells two columns apart. */
#include "planner/bind/binder.h"

enum { WIDEST_UNINDEXED = 32 };

static bool in_table(const rf_binding *binding, const char *table) {
    return binding->table && rf_same_name(binding->table, table);
}

typedef struct search {
    int found, rival; /* places in the scope, or -1 */
    bool is_exact;
} search;

static void consider(search *best, const rf_scope *scope, int i, const rf_term *column) {
    const rf_binding *binding = &scope->columns.items[i];
    if (!rf_same_name(binding->name, column->name) ||
        (column->qualifier ? !in_table(binding, column->qualifier) : binding->is_hidden))
        return;
    const bool is_exact = strcmp(binding->name, column->name) == 0;
    if (best->found < 0 || (is_exact && !best->is_exact))
        *best = (search){.found = i, .rival = -1, .is_exact = is_exact};
    else if (is_exact == best->is_exact && binding->slot != scope->columns.items[best->found].slot)
        best->rival = i;
}

static rf_status fail_ambiguous(rf_context *cx, const rf_term *column, const rf_binding *a,
                                const rf_binding *b) {
    if (a->table && b->table && !rf_same_name(a->table, b->table))
        return RF_FAIL_AT(cx, RF_ERROR_SQL, column->place,
                          "column \"%s\" is ambiguous: write %s.%s or %s.%s", column->name,
                          a->table, a->name, b->table, b->name);
    return RF_FAIL_AT(cx, RF_ERROR_SQL, column->place,
                      "column \"%s\" is ambiguous: two columns have that name; give one an alias",
                      column->name);
}

rf_status rf_scope_find(rf_binder *binder, rf_scope *scope, const rf_term *column, int *out) {
    search best = {-1, -1, false};
    const rf_binding *columns = scope->columns.items;
    if (scope->columns.count <= WIDEST_UNINDEXED) {
        for (int i = scope->columns.count - 1; i >= 0; i--)
            consider(&best, scope, i, column);
    } else {
        rf_index *index = &scope->index;
        while (index->count < scope->columns.count)
            RF_TRY(rf_index_add(binder->cx, binder->arena, index,
                                rf_name_hash(columns[index->count].name)));
        for (int i = rf_index_first(index, rf_name_hash(column->name)); i >= 0;
             i = rf_index_next(index, i)) {
            RF_TRY(rf_binder_spend(binder, best.found >= 0));
            consider(&best, scope, i, column);
        }
    }
    *out = best.found;
    if (best.rival >= 0)
        return fail_ambiguous(binder->cx, column, &columns[best.rival], &columns[best.found]);
    return RF_OK;
}

rf_status rf_fail_unknown_column(rf_binder *binder, const rf_scope *scope, const rf_term *column,
                                 const rf_item *items, int item_count) {
    rf_suggestion name = {.wanted = column->name}, table = {.wanted = column->qualifier};
    bool table_exists = !column->qualifier;
    for (int i = 0; i < scope->columns.count; i++) {
        const rf_binding *binding = &scope->columns.items[i];
        const bool is_in_reach = !column->qualifier || in_table(binding, column->qualifier);
        table_exists |= is_in_reach;
        if (is_in_reach && column->kind == RF_TERM_COLUMN)
            rf_suggest(&name, binding->name);
        else if (!is_in_reach && binding->table)
            rf_suggest(&table, binding->table);
    }
    if (!table_exists)
        return rf_fail_unknown(binder->cx, column->place, "table", &table);
    for (int i = 0; i < item_count && !column->qualifier; i++)
        if (items[i].is_aliased)
            rf_suggest(&name, items[i].name);
    return rf_fail_unknown(binder->cx, column->place, "column", &name);
}
