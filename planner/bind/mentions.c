/* The names that a statement mentions. A file is read only for those columns, and it has to be read
 * before binding, since a column of text has no type until then.
 *
 * The set is made when a file first asks. If it cannot be finished, every column is mentioned. */
#include "planner/bind/binder.h"

typedef struct walk {
    rf_context *cx;
    rf_arena *arena;
    rf_mentions *mentions;
    int64_t visits;
    int depth;
} walk;

static rf_status visit_relation(walk *w, const rf_relation *relation);
static rf_status visit_term(walk *w, const rf_term *term);

static bool contains(const rf_mentions *mentions, const char *name) {
    int i = rf_index_first(&mentions->index, rf_name_hash(name));
    while (i >= 0 && !rf_same_name(mentions->names.items[i], name))
        i = rf_index_next(&mentions->index, i);
    return i >= 0;
}

static rf_status add(walk *w, const char *name) {
    if (contains(w->mentions, name))
        return RF_OK;
    RF_PUSH(w, w->mentions->names, name);
    return rf_index_add(w->cx, w->arena, &w->mentions->index, rf_name_hash(name));
}

static rf_status descend(walk *w) {
    const bool fits = ++w->depth <= RF_MAX_EXPRESSION_DEPTH && ++w->visits <= RF_MAX_QUERY_TERMS;
    return fits ? RF_OK : RF_ERROR_LIMIT;
}

static rf_status visit_lists(walk *w, const rf_terms *terms, const rf_orderings *order) {
    for (int i = 0; i < terms->count; i++)
        RF_TRY(visit_term(w, terms->items[i]));
    for (int i = 0; order && i < order->count; i++)
        RF_TRY(visit_term(w, order->items[i].term));
    return RF_OK;
}

static rf_status visit_term(walk *w, const rf_term *term) {
    if (!term)
        return RF_OK;
    RF_TRY(descend(w));
    if (term->kind == RF_TERM_COLUMN)
        RF_TRY(add(w, term->name));
    if (term->kind == RF_TERM_CALL && term->over)
        RF_TRY(visit_lists(w, &term->over->partition, &term->over->order));
    if (term->kind >= RF_TERM_SUBQUERY)
        RF_TRY(visit_relation(w, term->query));
    RF_TRY(visit_lists(w, &term->args, NULL));
    RF_TRY(visit_term(w, term->filter));
    w->depth--;
    return RF_OK;
}

static rf_status visit_select(walk *w, const rf_select *select) {
    for (int i = 0; i < select->with.count; i++)
        RF_TRY(visit_relation(w, select->with.items[i]));
    for (int i = 0; i < select->windows.count; i++) {
        const rf_window_syntax *window = select->windows.items[i].window;
        RF_TRY(visit_lists(w, &window->partition, &window->order));
    }
    RF_TRY(visit_term(w, select->where));
    RF_TRY(visit_term(w, select->having));
    RF_TRY(visit_term(w, select->qualify));
    RF_TRY(visit_lists(w, &select->keys, NULL));
    return visit_lists(w, &select->outputs, &select->order);
}

static rf_status visit_relation(walk *w, const rf_relation *relation) {
    if (!relation)
        return RF_OK;
    RF_TRY(descend(w));
    for (int i = 0; i < relation->names.count; i++)
        RF_TRY(add(w, relation->names.items[i]));
    for (int i = 1; i < relation->args.count; i++) /* as in runs(t, 'state') */
        if (relation->args.items[i]->kind == RF_TERM_STRING)
            RF_TRY(add(w, relation->args.items[i]->name));
    if (relation->select)
        RF_TRY(visit_select(w, relation->select));
    RF_TRY(visit_lists(w, &relation->args, NULL));
    RF_TRY(visit_term(w, relation->condition));
    RF_TRY(visit_relation(w, relation->input));
    RF_TRY(visit_relation(w, relation->right));
    w->depth--;
    return RF_OK;
}

bool rf_is_mentioned(const void *binder, const char *column_name) {
    rf_binder *own = (rf_binder *)binder;
    rf_mentions *mentions = &own->mentions;
    if (!mentions->is_made) {
        rf_context quiet = {.memory = own->cx->memory};
        walk w = {.cx = &quiet, .arena = own->arena, .mentions = mentions};
        mentions->is_made = true;
        mentions->is_complete = visit_relation(&w, own->statement) == RF_OK;
    }
    return !mentions->is_complete || contains(mentions, column_name);
}
