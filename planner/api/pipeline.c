/* The life of a pipeline, and the look-ups that its operators share. */
#include "planner/api/pipeline.h"

#include <string.h>
#include <strings.h>

#include "exec/session.h"
#include "planner/api/deliver.h"

static void destroy_terms(void *terms) {
    rf_plan_destroy(terms);
}

static rf_status set_up(rf_context *cx, rf_owner *owner, rf_session *session, rf_pipeline **out) {
    rf_pipeline *pipeline;
    RF_NEW(cx, &owner->arena, pipeline, 1);
    pipeline->owner = owner;
    pipeline->arena = &owner->arena;
    pipeline->session = session;
    pipeline->cx = rf_session_context(session, &pipeline->error);
    RF_TRY(rf_arena_hold(cx, pipeline->arena, session->owner));
    RF_NEED(pipeline->terms = rf_plan_create(session));
    *out = pipeline;
    return rf_arena_defer(cx, pipeline->arena, destroy_terms, pipeline->terms);
}

rf_pipeline *rf_pipeline_create(rf_session *session) {
    if (!session)
        return NULL;
    rf_context cx = rf_session_context(session, NULL);
    rf_owner *owner;
    rf_pipeline *pipeline;
    if (rf_owner_create(&cx, &owner) == RF_OK && set_up(&cx, owner, session, &pipeline) == RF_OK)
        return pipeline;
    rf_owner_release(owner);
    return NULL;
}

void rf_pipeline_destroy(rf_pipeline *pipeline) {
    if (pipeline)
        rf_owner_release(pipeline->owner);
}

rf_plan *rf_pipeline_terms(rf_pipeline *pipeline) {
    return pipeline ? pipeline->terms : NULL;
}

static rf_status check_stage(rf_context *cx, const rf_pipeline *pipeline, const rf_stage *stage) {
    if (!pipeline)
        return RF_FAIL(cx, RF_ERROR_MEMORY, "there is no pipeline: no memory, or no session");
    if (pipeline->status != RF_OK)
        return RF_FAIL(cx, pipeline->status, "%s", pipeline->error.message);
    RF_TRY(rf_plan_status(pipeline->terms, cx->error));
    if (!stage || stage->pipeline != pipeline)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a stage is missing, or belongs to another pipeline");
    return RF_OK;
}

static rf_status run(const rf_pipeline *pipeline, const rf_stage *stage,
                     const rf_query_options *options, rf_explain_mode explain, rf_result **out,
                     rf_error *error) {
    rf_context cx = {.error = error};
    *out = NULL;
    RF_TRY(check_stage(&cx, pipeline, stage));
    if (options && (options->parameter_count || options->force_flat))
        return RF_FAIL(&cx, RF_ERROR_INVALID, "a pipeline takes neither parameters nor force_flat");
    rf_result *result;
    RF_TRY(rf_result_create(pipeline->session, options, &result, error));
    rf_status status = rf_arena_hold(&result->cx, result->work, pipeline->owner);
    if (status == RF_OK)
        status = rf_deliver(result, stage->node, explain);
    return rf_result_hand_over(result, status, out, error);
}

rf_status rf_pipeline_run(const rf_pipeline *pipeline, const rf_stage *stage,
                          const rf_query_options *options, rf_result **out, rf_error *error) {
    return run(pipeline, stage, options, RF_NO_EXPLAIN, out, error);
}

rf_status rf_pipeline_explain(const rf_pipeline *pipeline, const rf_stage *stage,
                              const rf_query_options *options, bool analyze, rf_result **out,
                              rf_error *error) {
    return run(pipeline, stage, options, analyze ? RF_EXPLAIN_ANALYZE : RF_EXPLAIN, out, error);
}

static rf_status add_stage(rf_pipeline *pipeline, rf_stage *const *inputs, int input_count,
                           rf_stage **out) {
    rf_context *cx = &pipeline->cx;
    int depth = 0;
    for (int i = 0; i < input_count; i++) {
        RF_TRY(check_stage(cx, pipeline, inputs[i]));
        if (inputs[i]->is_consumed)
            return RF_FAIL(cx, RF_ERROR_INVALID, "a stage can be the input of only one other");
        inputs[i]->is_consumed = true;
        const int levels = inputs[i]->node->kind->is_streaming ? 1 : RF_HEAVY_STEP_LEVELS;
        depth = (int)rf_max64(depth, inputs[i]->depth + levels);
    }
    if (depth > RF_MAX_RELATION_DEPTH)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "the pipeline is more than %d levels deep",
                       RF_MAX_RELATION_DEPTH);
    RF_NEW(cx, pipeline->arena, *out, 1);
    **out = (rf_stage){.pipeline = pipeline, .depth = depth};
    return RF_OK;
}

rf_stage *rf_wire_begin(rf_pipeline *pipeline, rf_stage *const *inputs, int input_count) {
    if (!pipeline || pipeline->status != RF_OK)
        return NULL;
    rf_stage *stage = NULL;
    const rf_status status = add_stage(pipeline, inputs, input_count, &stage);
    return rf_wire_end(pipeline, stage, status);
}

rf_stage *rf_wire_end(rf_pipeline *pipeline, rf_stage *stage, rf_status status) {
    pipeline->status = status;
    return status == RF_OK ? stage : NULL;
}

rf_status rf_wire_check_list(rf_pipeline *pipeline, const char *what, const void *list, int count,
                             int least) {
    if (count < least || (count > 0 && !list))
        return RF_FAIL(&pipeline->cx, RF_ERROR_INVALID, "the list of %s is missing or too short",
                       what);
    return RF_OK;
}

rf_status rf_wire_copy_name(rf_pipeline *pipeline, const char *name, const char **out) {
    if (!name)
        return RF_FAIL(&pipeline->cx, RF_ERROR_INVALID, "a name is missing");
    RF_NEED(*out = rf_arena_text(&pipeline->cx, pipeline->arena, name, (int64_t)strlen(name)));
    return RF_OK;
}

rf_status rf_wire_find_column(rf_pipeline *pipeline, const rf_field *fields, int field_count,
                              const char *name, int *out) {
    int matches = 0;
    for (int c = 0; name && c < field_count; c++) {
        if (strcasecmp(fields[c].name, name) == 0) {
            *out = c;
            matches++;
        }
    }
    if (matches == 1)
        return rf_type_check_readable(&pipeline->cx, fields[*out].type);
    return RF_FAIL(&pipeline->cx, RF_ERROR_INVALID, "the input has %s column named \"%s\"",
                   matches ? "more than one" : "no", name ? name : "");
}

rf_status rf_wire_find_columns(rf_pipeline *pipeline, const rf_field *fields, int field_count,
                               const char *const *names, int *count, const int **out) {
    *count = names ? *count : field_count;
    RF_TRY(rf_wire_check_list(pipeline, "columns", fields, *count, 0));
    int *columns;
    RF_NEW(&pipeline->cx, pipeline->arena, columns, *count);
    for (int c = 0; c < *count; c++) {
        columns[c] = c;
        RF_TRY(names ? rf_wire_find_column(pipeline, fields, field_count, names[c], &columns[c])
                     : rf_type_check_readable(&pipeline->cx, fields[c].type));
    }
    *out = columns;
    return RF_OK;
}

typedef struct name_list {
    const char *const *names;
    int count;
} name_list;

static bool is_listed(const void *state, const char *name) {
    const name_list *list = state;
    for (int i = 0; i < list->count; i++)
        if (list->names[i] && strcasecmp(list->names[i], name) == 0)
            return true;
    return false;
}

rf_status rf_wire_find_table(rf_pipeline *pipeline, const char *name, const char *const *columns,
                             int column_count, const rf_table **out) {
    const name_list list = {columns, column_count};
    const rf_wanted wanted = {is_listed, &list};
    RF_TRY(rf_wire_copy_name(pipeline, name, &name));
    RF_TRY(rf_session_find_table(&pipeline->cx, pipeline->arena, pipeline->session, name,
                                 columns ? &wanted : NULL, out));
    return *out ? RF_OK
                : RF_FAIL(&pipeline->cx, RF_ERROR_INVALID, "there is no table \"%s\"", name);
}

rf_status rf_wire_bind(rf_pipeline *pipeline, const rf_field *fields, int field_count,
                       const rf_term *term, const rf_expr **out) {
    RF_TRY(rf_plan_status(pipeline->terms, &pipeline->error));
    if (!term)
        return RF_FAIL(&pipeline->cx, RF_ERROR_INVALID, "a term is missing");
    return rf_bind_term(&pipeline->cx, pipeline->arena, pipeline->session, term, fields,
                        field_count, out);
}

bool rf_wire_aggregate_id(const char *name, rf_aggregate_id *out) {
    static const char *const names[] = {"count", "sum", "avg", "min", "max"};
    for (int id = 0; id < RF_COUNT_OF(names); id++) {
        *out = id;
        if (strcasecmp(name, names[id]) == 0)
            return true;
    }
    return false;
}
