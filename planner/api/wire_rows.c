/* Wiring the operators that find rows and compute on them: scans, Filter, Project, Aggregate. */
#include "exec/api/extensions.h"
#include "exec/expr/typing.h"
#include "exec/operators/operators.h"
#include "exec/operators/runs.h"
#include "planner/api/pipeline.h"
#include "planner/rewrite/predicates.h"

/* The node of a scan stage, told of the predicates that a filter above it will test. */
static rf_status make_scan(rf_pipeline *p, const rf_stage *stage, const rf_expr *const *predicates,
                           int predicate_count, const rf_node **out) {
    rf_scan_spec spec = stage->scan;
    if (stage->source)
        return rf_node_source(&p->cx, p->arena, stage->source, spec.columns, spec.column_count,
                              predicates, predicate_count, out);
    rf_scan_hint *hints;
    RF_NEW(&p->cx, p->arena, hints, predicate_count);
    for (int i = 0; i < predicate_count; i++)
        spec.hint_count += rf_predicate_hint(predicates[i], &hints[spec.hint_count]);
    spec.hints = hints;
    spec.row_count = INT64_MAX;
    return rf_node_scan(&p->cx, p->arena, &spec, out);
}

static rf_status choose_columns(rf_pipeline *p, rf_stage *stage, const char *const *columns,
                                int column_count) {
    const rf_table *table = stage->scan.table;
    stage->scan.column_count = column_count;
    RF_TRY(rf_wire_find_columns(p, table ? table->fields : stage->source->fields,
                                table ? table->column_count : stage->source->column_count, columns,
                                &stage->scan.column_count, &stage->scan.columns));
    return make_scan(p, stage, NULL, 0, &stage->node);
}

static rf_status scan(rf_pipeline *p, rf_stage *stage, const char *name, const char *const *columns,
                      int column_count) {
    RF_TRY(rf_wire_copy_name(p, name, &name));
    RF_TRY(rf_find_source(&p->cx, p->arena, p->session, name, &stage->source));
    if (!stage->source)
        RF_TRY(rf_wire_find_table(p, name, columns, column_count, &stage->scan.table));
    return choose_columns(p, stage, columns, column_count);
}

rf_stage *rf_wire_scan(rf_pipeline *pipeline, const char *table, const char *const *columns,
                       int column_count) {
    rf_stage *stage = rf_wire_begin(pipeline, NULL, 0);
    return stage ? rf_wire_end(pipeline, stage, scan(pipeline, stage, table, columns, column_count))
                 : NULL;
}

static rf_status stream(rf_pipeline *p, rf_stage *stage, struct ArrowArrayStream *batches,
                        const char *const *columns, int column_count) {
    rf_source *source;
    RF_NEW(&p->cx, p->arena, source, 1);
    RF_TRY(rf_source_of_stream(&p->cx, p->arena, "stream", batches, source));
    stage->source = source;
    return choose_columns(p, stage, columns, column_count);
}

rf_stage *rf_wire_stream(rf_pipeline *pipeline, struct ArrowArrayStream *batches,
                         const char *const *columns, int column_count) {
    rf_stage *stage = rf_wire_begin(pipeline, NULL, 0);
    if (stage)
        stage =
            rf_wire_end(pipeline, stage, stream(pipeline, stage, batches, columns, column_count));
    if (batches && batches->release)
        batches->release(batches);
    return stage;
}

static rf_status runs(rf_pipeline *p, const char *table_name, const char *name,
                      const rf_node **out) {
    const rf_table *table;
    int column;
    RF_TRY(rf_wire_find_table(p, table_name, &name, 1, &table));
    RF_TRY(rf_wire_find_column(p, table->fields, table->column_count, name, &column));
    return rf_node_runs(&p->cx, p->arena, table, column, out);
}

rf_stage *rf_wire_runs(rf_pipeline *pipeline, const char *table, const char *column) {
    rf_stage *stage = rf_wire_begin(pipeline, NULL, 0);
    return stage ? rf_wire_end(pipeline, stage, runs(pipeline, table, column, &stage->node)) : NULL;
}

static rf_status filter(rf_pipeline *p, const rf_stage *input, const rf_term *condition,
                        const rf_node **out) {
    const rf_node *node = input->node;
    const rf_expr *whole;
    RF_TRY(rf_wire_bind(p, node->fields, node->column_count, condition, &whole));
    RF_TRY(rf_expr_condition(&p->cx, p->arena, whole, &whole));
    rf_logical plan = {.cx = &p->cx, .arena = p->arena};
    rf_exprs parts = {0};
    RF_PUSH(&plan, parts, whole);
    RF_TRY(rf_simplify(&plan, &parts));
    /* Skipping rows must not hide an error that an earlier part would raise in them. */
    int safe_count = 0;
    while (safe_count < parts.count && !rf_expr_can_fail(parts.items[safe_count]))
        safe_count++;
    if (input->scan.columns)
        RF_TRY(make_scan(p, input, parts.items, safe_count, &node));
    return rf_node_filter(&p->cx, p->arena, node, parts.items, parts.count, node->column_count,
                          out);
}

rf_stage *rf_wire_filter(rf_pipeline *pipeline, rf_stage *input, const rf_term *condition) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    return stage ? rf_wire_end(pipeline, stage, filter(pipeline, input, condition, &stage->node))
                 : NULL;
}

/* `names` gets room for `spare` more. */
static rf_status bind_outputs(rf_pipeline *p, const rf_node *input, const rf_wire_output *outputs,
                              int count, int spare, const rf_expr ***exprs, const char ***names) {
    RF_NEW(&p->cx, p->arena, *exprs, count);
    RF_NEW(&p->cx, p->arena, *names, (int64_t)count + spare);
    for (int c = 0; c < count; c++) {
        RF_TRY(rf_wire_copy_name(p, outputs[c].name, &(*names)[c]));
        const rf_term *term =
            outputs[c].term ? outputs[c].term : rf_term_column(p->terms, outputs[c].name);
        RF_TRY(rf_wire_bind(p, input->fields, input->column_count, term, &(*exprs)[c]));
    }
    return RF_OK;
}

static rf_status project(rf_pipeline *p, const rf_node *input, const rf_wire_output *outputs,
                         int count, const rf_node **out) {
    const rf_expr **exprs;
    const char **names;
    RF_TRY(rf_wire_check_list(p, "outputs", outputs, count, 1));
    RF_TRY(bind_outputs(p, input, outputs, count, 0, &exprs, &names));
    return rf_node_project(&p->cx, p->arena, input, exprs, names, count, out);
}

rf_stage *rf_wire_project(rf_pipeline *pipeline, rf_stage *input, const rf_wire_output *outputs,
                          int output_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage,
                       project(pipeline, input->node, outputs, output_count, &stage->node));
}

static rf_status bind_measure(rf_pipeline *p, const rf_node *input, const rf_wire_measure *given,
                              rf_measure *out) {
    rf_context *cx = &p->cx;
    const char *function = given->function ? given->function : "";
    rf_aggregate_id id;
    const bool is_built_in = rf_wire_aggregate_id(function, &id);
    if (!given->argument && is_built_in && id == RF_AGGREGATE_COUNT)
        RF_TRY(rf_expr_integer(cx, p->arena, 1, &out->argument));
    else
        RF_TRY(
            rf_wire_bind(p, input->fields, input->column_count, given->argument, &out->argument));
    out->is_distinct = given->is_distinct;
    const rf_aggregate *custom;
    RF_TRY(rf_bind_custom_aggregate(cx, p->arena, p->session, function, &out->argument, &custom));
    if (custom) {
        out->aggregate = *custom;
        return RF_OK;
    }
    if (!is_built_in)
        return RF_FAIL(cx, RF_ERROR_INVALID, "there is no aggregate \"%s\"", function);
    return rf_aggregate_bind(cx, p->arena, id, out->argument->type, &out->aggregate);
}

static rf_status aggregate(rf_pipeline *p, const rf_node *input, const rf_wire_output *keys,
                           int key_count, const rf_wire_measure *given, int measure_count,
                           const rf_node **out) {
    RF_TRY(rf_wire_check_list(p, "keys", keys, key_count, 0));
    RF_TRY(rf_wire_check_list(p, "measures", given, measure_count, key_count == 0));
    const rf_expr **exprs;
    const char **names;
    rf_measure *measures;
    RF_TRY(bind_outputs(p, input, keys, key_count, measure_count, &exprs, &names));
    RF_NEW(&p->cx, p->arena, measures, measure_count);
    for (int m = 0; m < measure_count; m++) {
        RF_TRY(rf_wire_copy_name(p, given[m].name, &names[key_count + m]));
        RF_TRY(bind_measure(p, input, &given[m], &measures[m]));
    }
    const rf_aggregate_spec spec = {exprs, key_count, measures, measure_count, .names = names};
    return rf_node_aggregate(&p->cx, p->arena, input, &spec, out);
}

rf_stage *rf_wire_aggregate(rf_pipeline *pipeline, rf_stage *input, const rf_wire_output *keys,
                            int key_count, const rf_wire_measure *measures, int measure_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(
        pipeline, stage,
        aggregate(pipeline, input->node, keys, key_count, measures, measure_count, &stage->node));
}

static rf_status materialize(rf_pipeline *p, const rf_node *input, const char *const *names,
                             int count, const rf_node **out) {
    const int *columns;
    rf_decode_reason *reasons;
    RF_TRY(rf_wire_find_columns(p, input->fields, input->column_count, names, &count, &columns));
    RF_NEW(&p->cx, p->arena, reasons, input->column_count);
    for (int c = 0; c < count; c++)
        if (input->fields[columns[c]].encodings & RF_ANY_RUNS)
            reasons[columns[c]] = RF_DECODE_CONSUMER;
    return rf_node_materialize(&p->cx, p->arena, input, reasons, out);
}

rf_stage *rf_wire_materialize(rf_pipeline *pipeline, rf_stage *input, const char *const *columns,
                              int column_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage,
                       materialize(pipeline, input->node, columns, column_count, &stage->node));
}

static rf_status apply_operator(rf_pipeline *p, const rf_node *input, const char *name,
                                const rf_node **out) {
    const rf_host_operator *custom;
    RF_TRY(rf_wire_copy_name(p, name, &name));
    RF_TRY(rf_find_operator(&p->cx, p->arena, p->session, name, &custom));
    if (!custom)
        return RF_FAIL(&p->cx, RF_ERROR_INVALID, "there is no operator \"%s\"", name);
    return rf_node_custom(&p->cx, p->arena, input, custom, out);
}

rf_stage *rf_wire_operator(rf_pipeline *pipeline, rf_stage *input, const char *name) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage, apply_operator(pipeline, input->node, name, &stage->node));
}
