/* Making syntax trees, within the limits on their depth. */
#include "planner/syntax.h"

#include "planner/diagnose.h"

void *rf_build_copy(rf_builder *builder, const void *object, size_t size) {
    if (builder->status != RF_OK)
        return NULL;
    void *copy = rf_arena_objects(builder->cx, builder->arena, 1, size);
    if (!rf_builder_ok(builder, copy ? RF_OK : RF_ERROR_MEMORY))
        return NULL;
    return size ? memcpy(copy, object, size) : copy;
}

char *rf_build_text(rf_builder *builder, const char *bytes, int64_t size) {
    if (builder->status != RF_OK)
        return NULL;
    char *text = rf_arena_text(builder->cx, builder->arena, bytes, size);
    (void)rf_builder_ok(builder, text ? RF_OK : RF_ERROR_MEMORY);
    return text;
}

static rf_status push_term(rf_builder *builder, rf_terms *list, const rf_term *term) {
    RF_PUSH(builder, *list, term);
    return RF_OK;
}

static rf_status push_ordering(rf_builder *builder, rf_orderings *list, rf_ordering ordering) {
    RF_PUSH(builder, *list, ordering);
    return RF_OK;
}

static rf_status push_name(rf_builder *builder, rf_name_list *list, const char *name) {
    RF_PUSH(builder, *list, name);
    return RF_OK;
}

void rf_build_add_term(rf_builder *builder, rf_terms *list, const rf_term *term) {
    if (builder->status == RF_OK)
        builder->status = push_term(builder, list, term);
}

void rf_build_add_ordering(rf_builder *builder, rf_orderings *list, rf_ordering ordering) {
    if (builder->status == RF_OK)
        builder->status = push_ordering(builder, list, ordering);
}

void rf_build_add_name(rf_builder *builder, rf_name_list *list, const char *name) {
    if (builder->status == RF_OK)
        builder->status = push_name(builder, list, name);
}

/* The deepest of some subtrees, and the highest parameter in them. */
typedef struct extent {
    int depth, parameter;
} extent;

static void cover(extent *all, int depth, int parameter) {
    all->depth = depth > all->depth ? depth : all->depth;
    all->parameter = parameter > all->parameter ? parameter : all->parameter;
}

static void cover_term(extent *all, const rf_term *term) {
    if (term)
        cover(all, term->depth, term->parameter);
}

static void cover_terms(extent *all, rf_terms terms) {
    for (int i = 0; i < terms.count; i++)
        cover_term(all, terms.items[i]);
}

static void cover_order(extent *all, rf_orderings order) {
    for (int i = 0; i < order.count; i++)
        cover_term(all, order.items[i].term);
}

static void cover_window(extent *all, const rf_window_syntax *window) {
    cover_terms(all, window->partition);
    cover_order(all, window->order);
}

static void cover_relation(extent *all, const rf_relation *relation) {
    if (relation)
        cover(all, relation->depth, relation->parameter);
}

const rf_term *rf_build_term(rf_builder *builder, const rf_term *model) {
    rf_term *term = rf_build_copy(builder, model, sizeof *model);
    if (!term)
        return NULL;
    extent all = {.parameter = model->parameter};
    cover_terms(&all, model->args);
    cover_term(&all, model->filter);
    if (model->kind == RF_TERM_CALL && model->over)
        cover_window(&all, model->over);
    if (model->kind >= RF_TERM_SUBQUERY)
        cover(&all, 0, model->query->parameter);
    term->depth = all.depth + 1;
    term->parameter = all.parameter;
    if (term->depth > RF_MAX_EXPRESSION_DEPTH)
        builder->status = rf_fail_too_deep(builder->cx, term->place);
    return builder->status == RF_OK ? term : NULL;
}

static void cover_select(extent *relations, extent *terms, const rf_select *select) {
    const rf_term *const clauses[] = {select->where, select->having, select->qualify, select->limit,
                                      select->offset};
    for (int i = 0; i < RF_COUNT_OF(clauses); i++)
        cover_term(terms, clauses[i]);
    cover_terms(terms, select->outputs);
    cover_terms(terms, select->keys);
    cover_order(terms, select->order);
    for (int i = 0; i < select->windows.count; i++)
        cover_window(terms, select->windows.items[i].window);
    for (int i = 0; i < select->with.count; i++)
        cover_relation(relations, select->with.items[i]);
}

const rf_relation *rf_build_relation(rf_builder *builder, const rf_relation *model) {
    rf_relation *relation = rf_build_copy(builder, model, sizeof *model);
    if (!relation)
        return NULL;
    extent all = {0}, terms = {0};
    cover_relation(&all, model->input);
    cover_relation(&all, model->right);
    cover_term(&terms, model->condition);
    cover_terms(&terms, model->args);
    if (model->select)
        cover_select(&all, &terms, model->select);
    cover(&all, 0, terms.parameter);
    relation->depth = all.depth + (model->kind != RF_RELATION_ALIAS);
    relation->parameter = all.parameter;
    if (relation->depth > RF_MAX_RELATION_DEPTH)
        builder->status = rf_fail_too_nested(builder->cx, relation->place);
    return builder->status == RF_OK ? relation : NULL;
}

const rf_term *rf_build_over(rf_builder *builder, rf_term_kind kind, const char *place,
                             const char *name, const rf_term *const *args, int arg_count) {
    const rf_terms list = {rf_build_copy(builder, args, (size_t)arg_count * sizeof *args),
                           .count = arg_count};
    return rf_build_term(builder,
                         &(rf_term){.kind = kind, .place = place, .name = name, .args = list});
}

const rf_term *rf_build_constant(rf_builder *builder, const char *place, const rf_type *type,
                                 rf_value value) {
    const rf_parameter_value constant = {type, value};
    return rf_build_term(
        builder, &(rf_term){.kind = RF_TERM_CONSTANT,
                            .place = place,
                            .constant = rf_build_copy(builder, &constant, sizeof constant)});
}

bool rf_same_term(const rf_term *a, const rf_term *b) {
    if (a->kind != b->kind || a->depth != b->depth || a->parameter != b->parameter ||
        a->args.count != b->args.count ||
        !rf_same_name(a->name ? a->name : "", b->name ? b->name : ""))
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (!rf_same_term(a->args.items[i], b->args.items[i]))
            return false;
    return true;
}
