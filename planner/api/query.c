/* Prepared queries and their execution: parse once, then bind, plan and run each time.
 *
 * Planning anew lets each parameter act as a constant, to be folded and tested against the tables'
 * bounds, and it costs a few microseconds. */
#include "exec/operators/source.h"
#include "exec/session.h"
#include "kernels/column/scalar.h"
#include "planner/api/deliver.h"

struct rf_prepared {
    rf_owner *owner; /* its arena holds this structure; each running query has a reference */
    rf_session *session;
    rf_statement statement;
};

/* A query as text or, if `sql` is NULL, as a built relation. */
typedef struct query_source {
    const char *sql;
    const rf_plan *plan;
    const rf_relation *relation;
} query_source;

static rf_status read_statement(rf_context *cx, rf_owner *owner, rf_session *session,
                                query_source source, rf_prepared **out) {
    rf_prepared *prepared;
    RF_NEW(cx, &owner->arena, prepared, 1);
    *prepared = (rf_prepared){.owner = owner, .session = session};
    RF_TRY(source.sql ? rf_parse_sql(cx, &owner->arena, source.sql, &prepared->statement)
                      : rf_plan_statement(cx, &owner->arena, source.plan, source.relation,
                                          &prepared->statement));
    *out = prepared;
    return RF_OK;
}

static rf_status prepare(rf_session *session, query_source source, rf_prepared **out,
                         rf_error *error) {
    rf_context cx = rf_session_context(session, error);
    rf_owner *owner;
    *out = NULL;
    RF_TRY(rf_owner_create(&cx, &owner));
    const rf_status status = read_statement(&cx, owner, session, source, out);
    if (status != RF_OK)
        rf_owner_release(owner);
    return status;
}

rf_status rf_prepare(rf_session *session, const char *sql, rf_prepared **out, rf_error *error) {
    return prepare(session, (query_source){.sql = sql ? sql : ""}, out, error);
}

rf_status rf_prepare_plan(rf_session *session, const rf_plan *plan, const rf_relation *relation,
                          rf_prepared **out, rf_error *error) {
    return prepare(session, (query_source){.plan = plan, .relation = relation}, out, error);
}

int rf_prepared_parameter_count(const rf_prepared *prepared) {
    return prepared->statement.parameter_count;
}

void rf_prepared_destroy(rf_prepared *prepared) {
    if (prepared)
        rf_owner_release(prepared->owner);
}

/* Executing. */

typedef struct execution {
    rf_explain_mode explain;
    rf_phase phase;
    const char *split;
    struct ArrowArrayStream *states;
} execution;

static rf_status bind_parameters(rf_result *result, int count, const rf_parameter_value **out) {
    rf_context *cx = &result->cx;
    const rf_query_options *options = &result->options;
    if (options->parameter_count != count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the query takes %d parameter%s, but is given %d",
                       count, count == 1 ? "" : "s", options->parameter_count);
    rf_parameter_value *values;
    RF_NEW(cx, result->work, values, count);
    for (int p = 0; p < count; p++) {
        const rf_status status = rf_value_from_scalar(cx, result->work, options->parameters[p],
                                                      &values[p].type, &values[p].value);
        RF_TRY(rf_explain_error(cx, status, "parameter %d: ", p + 1));
    }
    *out = values;
    return RF_OK;
}

static rf_status plan_query(rf_result *result, const rf_prepared *prepared, execution how,
                            const rf_node **out) {
    rf_context *cx = &result->cx;
    rf_planning planning = {.session = prepared->session,
                            .parameter_count = prepared->statement.parameter_count,
                            .consumer = result->options.consumer,
                            .force_flat = result->options.force_flat,
                            .phase = how.phase,
                            .split_table = how.split,
                            .most_rows = &result->most_rows};
    if (how.phase != RF_PHASE_WHOLE && !how.split)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the name of the split table is missing");
    if (how.phase == RF_PHASE_MERGE) {
        rf_source *states;
        RF_NEW(cx, result->work, states, 1);
        RF_TRY(rf_source_of_stream(cx, result->work, "states", how.states, states));
        planning.states = states;
    }
    RF_TRY(rf_arena_hold(cx, result->work, prepared->owner));
    RF_TRY(bind_parameters(result, planning.parameter_count, &planning.parameters));
    return rf_plan_query(cx, result->work, &prepared->statement, &planning, out);
}

static rf_status execute(const rf_prepared *prepared, execution how,
                         const rf_query_options *options, rf_result **out, rf_error *error) {
    rf_result *result;
    *out = NULL;
    RF_TRY(rf_result_create(prepared->session, options, &result, error));
    if (prepared->statement.explain > how.explain)
        how.explain = prepared->statement.explain;
    const rf_node *plan;
    rf_status status = plan_query(result, prepared, how, &plan);
    if (status == RF_OK)
        status = rf_deliver(result, plan, how.explain);
    return rf_result_hand_over(result, status, out, error);
}

rf_status rf_execute(const rf_prepared *prepared, const rf_query_options *options, rf_result **out,
                     rf_error *error) {
    return execute(prepared, (execution){0}, options, out, error);
}

rf_status rf_execute_explain(const rf_prepared *prepared, const rf_query_options *options,
                             bool analyze, rf_result **out, rf_error *error) {
    const execution how = {.explain = analyze ? RF_EXPLAIN_ANALYZE : RF_EXPLAIN};
    return execute(prepared, how, options, out, error);
}

rf_status rf_execute_partial(const rf_prepared *prepared, const char *split,
                             const rf_query_options *options, rf_result **out, rf_error *error) {
    const execution how = {.phase = RF_PHASE_PARTIAL, .split = split};
    return execute(prepared, how, options, out, error);
}

rf_status rf_execute_merge(const rf_prepared *prepared, const char *split,
                           struct ArrowArrayStream *states, const rf_query_options *options,
                           rf_result **out, rf_error *error) {
    const execution how = {.phase = RF_PHASE_MERGE, .split = split, .states = states};
    const rf_status status = execute(prepared, how, options, out, error);
    if (states && states->release)
        states->release(states);
    return status;
}

rf_status rf_query(rf_session *session, const char *sql, const rf_query_options *options,
                   rf_result **out, rf_error *error) {
    rf_prepared *prepared;
    *out = NULL;
    RF_TRY(rf_prepare(session, sql, &prepared, error));
    const rf_status status = rf_execute(prepared, options, out, error);
    rf_prepared_destroy(prepared);
    return status;
}
