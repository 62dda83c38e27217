/* rf_trace_query: plans a query twice, as stored and on flat data, records both and draws. */
#include "runfold/trace.h"

#include "exec/io/output.h"
#include "exec/session.h"
#include "planner/planner.h"
#include "planner/trace/trace.h"

static rf_status record_both(rf_trace *trace, rf_session *session) {
    rf_statement statement;
    RF_TRY(rf_parse_sql(trace->cx, trace->arena, trace->sql, &statement));
    if (statement.parameter_count > 0)
        return RF_FAIL(trace->cx, RF_ERROR_INVALID, "a traced query takes no parameters");
    const rf_planning as_stored = {.session = session},
                      flat = {.session = session, .force_flat = true};
    const rf_node *plan, *flat_plan;
    RF_TRY(rf_plan_query(trace->cx, trace->arena, &statement, &as_stored, &plan));
    RF_TRY(rf_plan_query(trace->cx, trace->arena, &statement, &flat, &flat_plan));
    RF_TRY(rf_trace_record(trace, plan, true, &trace->on_runs));
    return rf_trace_record(trace, flat_plan, false, &trace->on_rows);
}

static rf_status trace_query(rf_context *cx, rf_arena *arena, rf_session *session, const char *sql,
                             const rf_trace_options *options) {
    rf_trace *trace;
    RF_NEW(cx, arena, trace, 1);
    trace->cx = cx;
    trace->arena = arena;
    trace->sql = sql;
    trace->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const rf_status status = record_both(trace, session);
    if (trace->unicode)
        freelocale(trace->unicode);
    RF_TRY(status);
    rf_text text = rf_text_make(cx, arena);
    (options->html ? rf_trace_draw_page : rf_trace_draw_text)(trace, &text);
    RF_TRY(text.status);
    rf_output *output;
    RF_TRY(rf_output_open(cx, arena, options->path, &output));
    RF_TRY(rf_output_write(cx, output, rf_text_get(&text), text.bytes.size));
    return rf_output_commit(cx, output);
}

rf_status rf_trace_query(rf_session *session, const char *sql, const rf_trace_options *options,
                         rf_error *error) {
    const rf_trace_options given = options ? *options : (rf_trace_options){0};
    rf_context cx = rf_session_context(session, error);
    rf_arena arena = rf_arena_make(cx.memory);
    cx.cancelled = given.canceller ? (const atomic_bool *)&given.canceller->is_set : NULL;
    const rf_status status = trace_query(&cx, &arena, session, sql ? sql : "", &given);
    rf_arena_destroy(&arena);
    return status;
}
