/* The public plan builder: checks its arguments, copies them, and makes syntax. */
#include "exec/session.h"
#include "kernels/column/scalar.h"
#include "planner/diagnose.h"
#include "planner/sql/parser.h"

struct rf_plan {
    rf_owner *owner; /* keeps this and all its syntax */
    rf_context cx;
    rf_error error;
    rf_builder builder;
};

rf_plan *rf_plan_create(rf_session *session) {
    if (!session)
        return NULL;
    rf_context cx = rf_session_context(session, NULL);
    rf_owner *owner;
    if (rf_owner_create(&cx, &owner) != RF_OK)
        return NULL;
    rf_plan *plan = rf_arena_objects(&cx, &owner->arena, 1, sizeof *plan);
    if (!plan) {
        rf_owner_release(owner);
        return NULL;
    }
    plan->owner = owner;
    plan->cx = rf_session_context(session, &plan->error);
    plan->builder = (rf_builder){&plan->cx, &owner->arena, RF_OK};
    return plan;
}

void rf_plan_destroy(rf_plan *plan) {
    if (plan)
        rf_owner_release(plan->owner);
}

rf_status rf_plan_status(const rf_plan *plan, rf_error *error) {
    rf_context cx = {.error = error};
    if (!plan)
        return RF_FAIL(&cx, RF_ERROR_MEMORY,
                       "there is no plan: rf_plan_create had no session or no memory");
    const rf_status status = plan->builder.status;
    return status == RF_OK ? RF_OK : RF_FAIL(&cx, status, "%s", plan->error.message);
}

rf_status rf_plan_statement(rf_context *cx, rf_arena *arena, const rf_plan *plan,
                            const rf_relation *relation, rf_statement *out) {
    RF_TRY(rf_plan_status(plan, cx->error));
    if (!relation)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the relation is NULL");
    *out = (rf_statement){.relation = relation, .parameter_count = relation->parameter};
    return rf_arena_hold(cx, arena, plan->owner);
}

/* Whether building can go on. If `holds` is false and nothing has failed yet, that is the failure.
 */
static bool require(rf_plan *plan, bool holds, const char *function, const char *fault) {
    if (plan && !holds && plan->builder.status == RF_OK)
        plan->builder.status = RF_FAIL(&plan->cx, RF_ERROR_INVALID, "%s: %s", function, fault);
    return plan && plan->builder.status == RF_OK;
}

#define GIVEN(plan, pointers) require(plan, pointers, __func__, "an argument is NULL")

static char *copy_text(rf_plan *plan, const char *text) {
    return rf_build_text(&plan->builder, text, (int64_t)strlen(text));
}

static bool has_items(rf_plan *plan, const char *function, const void *items, int count) {
    return require(plan, count >= 0 && count <= RF_MAX_QUERY_TERMS, function,
                   "a count is out of range") &&
           require(plan, items || !count, function, "a list is NULL");
}

static bool add_terms(rf_plan *plan, const char *function, const rf_term *const *terms, int count,
                      rf_terms *list) {
    for (int i = 0; has_items(plan, function, terms, count) && i < count; i++)
        if (require(plan, terms[i], function, "a term is NULL"))
            rf_build_add_term(&plan->builder, list, terms[i]);
    return GIVEN(plan, true);
}

static bool add_order(rf_plan *plan, const char *function, const rf_ordering *order, int count,
                      rf_orderings *list) {
    for (int i = 0; has_items(plan, function, order, count) && i < count; i++)
        if (require(plan, order[i].term, function, "a term is NULL"))
            rf_build_add_ordering(&plan->builder, list, order[i]);
    return GIVEN(plan, true);
}

/* Terms. */

const rf_term *rf_term_column(rf_plan *plan, const char *name) {
    return GIVEN(plan, name)
               ? rf_build_over(&plan->builder, RF_TERM_COLUMN, NULL, copy_text(plan, name), NULL, 0)
               : NULL;
}

const rf_term *rf_term_column_of(rf_plan *plan, const char *table, const char *name) {
    if (!GIVEN(plan, table && name))
        return NULL;
    return rf_build_term(&plan->builder, &(rf_term){.kind = RF_TERM_COLUMN,
                                                    .name = copy_text(plan, name),
                                                    .qualifier = copy_text(plan, table)});
}

const rf_term *rf_term_star(rf_plan *plan) {
    return plan ? rf_build_term(&plan->builder, &(rf_term){.kind = RF_TERM_STAR}) : NULL;
}

static const rf_term *constant(rf_plan *plan, const rf_type *type, rf_value value) {
    return plan ? rf_build_constant(&plan->builder, NULL, type, value) : NULL;
}

const rf_term *rf_term_null(rf_plan *plan) {
    return constant(plan, &rf_type_null, (rf_value){.is_null = true});
}

const rf_term *rf_term_bool(rf_plan *plan, bool value) {
    return constant(plan, &rf_type_bool, (rf_value){.integer = value});
}

const rf_term *rf_term_integer(rf_plan *plan, int64_t value) {
    return constant(plan, &rf_type_int64, (rf_value){.integer = value});
}

const rf_term *rf_term_double(rf_plan *plan, double value) {
    return constant(plan, &rf_type_float64, (rf_value){.real = value});
}

const rf_term *rf_term_scalar(rf_plan *plan, rf_scalar scalar) {
    const rf_type *type;
    rf_value value;
    if (!GIVEN(plan, true) ||
        !rf_builder_ok(&plan->builder,
                       rf_value_from_scalar(&plan->cx, plan->builder.arena, scalar, &type, &value)))
        return NULL;

    return constant(plan, type, value);
}

const rf_term *rf_term_string(rf_plan *plan, const char *text) {
    return GIVEN(plan, text) ? rf_term_scalar(plan, rf_scalar_string(text)) : NULL;
}

const rf_term *rf_term_parameter(rf_plan *plan, int number) {
    if (!require(plan, number >= 1 && number <= RF_MAX_PARAMETERS, __func__,
                 "the number is out of range; the first is 1"))
        return NULL;
    return rf_build_term(&plan->builder,
                         &(rf_term){.kind = RF_TERM_PARAMETER, .parameter = number});
}

const rf_term *rf_term_cast(rf_plan *plan, const rf_term *term, const char *type) {
    if (!GIVEN(plan, term && type))
        return NULL;
    rf_parser parser = rf_parser_start(&plan->builder, type);
    const rf_term *cast = rf_parse_type(&parser, RF_TERM_CAST, NULL, term);
    return parser.token.kind == RF_TOKEN_END ? cast
                                             : rf_parser_expected(&parser, "the end of the type");
}

const rf_term *rf_term_call(rf_plan *plan, const char *name, const rf_term *const *args,
                            int arg_count) {
    rf_term call = {.kind = RF_TERM_CALL};
    if (!GIVEN(plan, name) || !add_terms(plan, __func__, args, arg_count, &call.args))
        return NULL;
    char *lower_case = copy_text(plan, name);
    for (char *at = lower_case; at && *at; at++)
        *at = rf_fold_letter(*at);
    call.name = lower_case;
    return rf_build_term(&plan->builder, &call);
}

const rf_term *rf_term_unary(rf_plan *plan, const char *name, const rf_term *arg) {
    return rf_term_call(plan, name, &arg, 1);
}

const rf_term *rf_term_binary(rf_plan *plan, const rf_term *left, const char *name,
                              const rf_term *right) {
    return rf_term_call(plan, name, (const rf_term *const[]){left, right}, 2);
}

static bool is_call(rf_plan *plan, const char *function, const rf_term *term) {
    return require(plan, term && term->kind == RF_TERM_CALL, function, "the term is not a call");
}

const rf_term *rf_term_distinct(rf_plan *plan, const rf_term *call) {
    if (!is_call(plan, __func__, call))
        return NULL;
    rf_term changed = *call;
    changed.is_distinct = true;
    return rf_build_term(&plan->builder, &changed);
}

const rf_term *rf_term_as(rf_plan *plan, const rf_term *term, const char *name) {
    if (!GIVEN(plan, term && name))
        return NULL;
    rf_term named = *term;
    named.alias = copy_text(plan, name);
    return rf_build_term(&plan->builder, &named);
}

const rf_term *rf_term_sql(rf_plan *plan, const char *text) {
    return GIVEN(plan, text) ? rf_parse_term(&plan->builder, text) : NULL;
}

const rf_term *rf_term_over(rf_plan *plan, const rf_term *call, const rf_over *over) {
    const rf_over given = over ? *over : (rf_over){0};
    rf_window_syntax window = {.frame = {RF_UNBOUNDED_PRECEDING, 0, true}};
    if (given.has_frame)
        window.frame = (rf_frame){given.first, given.last, false};
    if (!is_call(plan, __func__, call) ||
        !add_terms(plan, __func__, given.partition, given.partition_count, &window.partition) ||
        !add_order(plan, __func__, given.order, given.order_count, &window.order))
        return NULL;
    rf_term changed = *call;
    changed.over = rf_build_copy(&plan->builder, &window, sizeof window);
    return rf_build_term(&plan->builder, &changed);
}

/* Relations. */

const rf_relation *rf_plan_table(rf_plan *plan, const char *name) {
    if (!GIVEN(plan, name))
        return NULL;
    return rf_build_relation(
        &plan->builder, &(rf_relation){.kind = RF_RELATION_TABLE, .name = copy_text(plan, name)});
}

static const rf_term *query_term(rf_plan *plan, const rf_relation *query) {
    return rf_build_term(&plan->builder, &(rf_term){.kind = RF_TERM_SUBQUERY, .query = query});
}

static const rf_relation *table_function(rf_plan *plan, const char *name, const rf_term *first,
                                         const rf_term *second) {
    rf_relation call = {.kind = RF_RELATION_FUNCTION, .name = copy_text(plan, name)};
    rf_build_add_term(&plan->builder, &call.args, first);
    if (second)
        rf_build_add_term(&plan->builder, &call.args, second);
    return rf_build_relation(&plan->builder, &call);
}

const rf_relation *rf_plan_runs(rf_plan *plan, const char *table, const char *column) {
    if (!GIVEN(plan, table && column))
        return NULL;
    return table_function(plan, "runs", rf_term_column(plan, table), rf_term_column(plan, column));
}

const rf_relation *rf_plan_take(rf_plan *plan, const char *table, const rf_relation *positions) {
    if (!GIVEN(plan, table && positions))
        return NULL;
    return table_function(plan, "take", rf_term_column(plan, table), query_term(plan, positions));
}

const rf_relation *rf_plan_take_at(rf_plan *plan, const char *table, const int64_t *positions,
                                   int position_count) {
    if (!GIVEN(plan, table) || !has_items(plan, __func__, positions, position_count))
        return NULL;
    rf_relation call = {.kind = RF_RELATION_FUNCTION, .name = "take"};
    rf_build_add_term(&plan->builder, &call.args, rf_term_column(plan, table));
    for (int i = 0; i < position_count; i++)
        rf_build_add_term(&plan->builder, &call.args, rf_term_integer(plan, positions[i]));
    return rf_build_relation(&plan->builder, &call);
}

const rf_relation *rf_plan_operator(rf_plan *plan, const char *name, const rf_relation *input) {
    return GIVEN(plan, name && input) ? table_function(plan, name, query_term(plan, input), NULL)
                                      : NULL;
}

const rf_relation *rf_plan_alias(rf_plan *plan, const rf_relation *input, const char *name) {
    if (!GIVEN(plan, input && name))
        return NULL;
    if (input->kind == RF_RELATION_ALIAS && !input->names.count) /* aliases never pile up */
        input = input->input;
    return rf_build_relation(
        &plan->builder,
        &(rf_relation){.kind = RF_RELATION_ALIAS, .input = input, .name = copy_text(plan, name)});
}

const rf_relation *rf_plan_sql(rf_plan *plan, const char *sql) {
    return GIVEN(plan, sql) ? rf_parse_statement(&plan->builder, sql, NULL) : NULL;
}

static const rf_relation *select_from(rf_plan *plan, const rf_relation *input,
                                      const rf_select *select) {
    return rf_build_relation(
        &plan->builder,
        &(rf_relation){.kind = RF_RELATION_SELECT,
                       .input = input,
                       .select = rf_build_copy(&plan->builder, select, sizeof *select)});
}

const rf_relation *rf_plan_filter(rf_plan *plan, const rf_relation *input,
                                  const rf_term *condition) {
    return GIVEN(plan, input && condition)
               ? select_from(plan, input, &(rf_select){.where = condition})
               : NULL;
}

const rf_relation *rf_plan_project(rf_plan *plan, const rf_relation *input,
                                   const rf_term *const *outputs, int output_count) {
    rf_select select = {0};
    if (!GIVEN(plan, input) || !add_terms(plan, __func__, outputs, output_count, &select.outputs) ||
        !require(plan, output_count > 0, __func__, "there are no outputs"))
        return NULL;
    return select_from(plan, input, &select);
}

const rf_relation *rf_plan_aggregate(rf_plan *plan, const rf_relation *input,
                                     const rf_term *const *keys, int key_count,
                                     const rf_term *const *measures, int measure_count) {
    rf_select select = {.is_grouped = true};
    if (!GIVEN(plan, input) || !add_terms(plan, __func__, keys, key_count, &select.keys) ||
        !add_terms(plan, __func__, keys, key_count, &select.outputs) ||
        !add_terms(plan, __func__, measures, measure_count, &select.outputs) ||
        !require(plan, select.outputs.count > 0, __func__, "there are no keys and no measures"))
        return NULL;
    return select_from(plan, input, &select);
}

const rf_relation *rf_plan_distinct(rf_plan *plan, const rf_relation *input) {
    rf_select select = {.is_distinct = true};
    if (!GIVEN(plan, input))
        return NULL;
    rf_build_add_term(&plan->builder, &select.outputs, rf_term_star(plan));
    return select_from(plan, input, &select);
}

const rf_relation *rf_plan_sort(rf_plan *plan, const rf_relation *input, const rf_ordering *order,
                                int order_count) {
    rf_select select = {0};
    if (!GIVEN(plan, input) || !add_order(plan, __func__, order, order_count, &select.order))
        return NULL;
    return select_from(plan, input, &select);
}

const rf_relation *rf_plan_slice(rf_plan *plan, const rf_relation *input, int64_t first_row,
                                 int64_t row_count) {
    if (!GIVEN(plan, input) || !require(plan, first_row >= 0 && row_count >= 0, __func__,
                                        "the first row or the row count is negative"))
        return NULL;
    return select_from(plan, input,
                       &(rf_select){.offset = rf_term_integer(plan, first_row),
                                    .limit = rf_term_integer(plan, row_count)});
}

static const rf_relation *join(rf_plan *plan, rf_join_side kept, const rf_relation *left,
                               const rf_relation *right, const rf_term *condition) {
    return rf_build_relation(&plan->builder, &(rf_relation){.kind = RF_RELATION_JOIN,
                                                            .kept = kept,
                                                            .input = left,
                                                            .right = right,
                                                            .condition = condition});
}

const rf_relation *rf_plan_join(rf_plan *plan, const rf_relation *left, const rf_relation *right,
                                const rf_term *condition) {
    return GIVEN(plan, left && right && condition)
               ? join(plan, RF_KEEP_NEITHER, left, right, condition)
               : NULL;
}

const rf_relation *rf_plan_left_join(rf_plan *plan, const rf_relation *left,
                                     const rf_relation *right, const rf_term *condition) {
    return GIVEN(plan, left && right && condition)
               ? join(plan, RF_KEEP_LEFT, left, right, condition)
               : NULL;
}
