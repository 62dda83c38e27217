/* Wiring the operators that care where rows stand: Slice, Take, Sort, Join and Window. */
#include <strings.h>

#include "exec/expr/typing.h"
#include "exec/operators/join.h"
#include "exec/operators/operators.h"
#include "exec/operators/sort.h"
#include "exec/operators/take.h"
#include "exec/operators/window.h"
#include "planner/api/pipeline.h"

static rf_status check_rows(rf_pipeline *p, int64_t row_count) {
    if (row_count < 0)
        return RF_FAIL(&p->cx, RF_ERROR_INVALID, "a number of rows is negative");
    return RF_OK;
}

/* Here, unlike in a scan, no list means no columns. */
static rf_status find_keys(rf_pipeline *p, const rf_node *input, const char *const *names,
                           int count, const int **out) {
    RF_TRY(rf_wire_check_list(p, "keys", names, count, 0));
    if (count == 0)
        return RF_OK;
    return rf_wire_find_columns(p, input->fields, input->column_count, names, &count, out);
}

rf_stage *rf_wire_slice(rf_pipeline *pipeline, rf_stage *input, int64_t first_row,
                        int64_t row_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    rf_status status = check_rows(pipeline, rf_min64(first_row, row_count));
    if (status == RF_OK)
        status = rf_node_slice(&pipeline->cx, pipeline->arena, input->node, first_row, row_count,
                               &stage->node);
    return rf_wire_end(pipeline, stage, status);
}

static rf_status take(rf_pipeline *p, const rf_node *input, const char *position, const char *table,
                      const char *const *columns, int column_count, const rf_node **out) {
    rf_take_spec spec = {.column_count = column_count};
    RF_TRY(rf_wire_find_column(p, input->fields, input->column_count, position,
                               &spec.position_column));
    RF_TRY(rf_wire_find_table(p, table, columns, column_count, &spec.table));
    RF_TRY(rf_wire_find_columns(p, spec.table->fields, spec.table->column_count, columns,
                                &spec.column_count, &spec.columns));
    return rf_node_take(&p->cx, p->arena, input, &spec, out);
}

rf_stage *rf_wire_take(rf_pipeline *pipeline, rf_stage *input, const char *position,
                       const char *table, const char *const *columns, int column_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(
        pipeline, stage,
        take(pipeline, input->node, position, table, columns, column_count, &stage->node));
}

/* `row_count` is INT64_MAX for a whole sort. */
static rf_status sort(rf_pipeline *p, const rf_node *input, const rf_wire_order *order, int count,
                      int64_t row_count, const rf_node **out) {
    RF_TRY(rf_wire_check_list(p, "keys", order, count, 1));
    RF_TRY(check_rows(p, row_count));
    rf_sort_key *keys;
    RF_NEW(&p->cx, p->arena, keys, count);
    for (int k = 0; k < count; k++) {
        keys[k] = (rf_sort_key){0, order[k].descending, order[k].nulls_first};
        RF_TRY(rf_wire_find_column(p, input->fields, input->column_count, order[k].column,
                                   &keys[k].column));
    }
    const rf_sort_spec spec = {keys, count, input->column_count};
    return row_count == INT64_MAX ? rf_node_sort(&p->cx, p->arena, input, &spec, out)
                                  : rf_node_top(&p->cx, p->arena, input, &spec, row_count, out);
}

rf_stage *rf_wire_top(rf_pipeline *pipeline, rf_stage *input, const rf_wire_order *order,
                      int order_count, int64_t row_count) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage,
                       sort(pipeline, input->node, order, order_count, row_count, &stage->node));
}

rf_stage *rf_wire_sort(rf_pipeline *pipeline, rf_stage *input, const rf_wire_order *order,
                       int order_count) {
    return rf_wire_top(pipeline, input, order, order_count, INT64_MAX);
}

static rf_status join(rf_pipeline *p, const rf_node *probe, const rf_node *build,
                      const rf_wire_join_options *options, const rf_node **out) {
    RF_TRY(rf_wire_check_list(p, "keys", options, 1, 1));
    rf_join_spec spec = {.kind = options->keeps_unmatched ? RF_JOIN_LEFT : RF_JOIN_INNER,
                         .key_count = options->key_count,
                         .output_count = probe->column_count + build->column_count};
    RF_TRY(find_keys(p, probe, options->probe_keys, spec.key_count, &spec.probe_keys));
    RF_TRY(find_keys(p, build, options->build_keys, spec.key_count, &spec.build_keys));
    for (int k = 0; k < spec.key_count; k++) {
        const rf_field *a = &probe->fields[spec.probe_keys[k]];
        const rf_field *b = &build->fields[spec.build_keys[k]];
        if (!rf_type_equal(a->type, b->type))
            return RF_FAIL(&p->cx, RF_ERROR_TYPE, "the keys %s (%s) and %s (%s) differ in type",
                           a->name, rf_type_name(a->type).text, b->name,
                           rf_type_name(b->type).text);
    }
    rf_field *fields;
    RF_NEW(&p->cx, p->arena, fields, spec.output_count);
    for (int c = 0; c < spec.output_count; c++)
        fields[c] =
            c < probe->column_count ? probe->fields[c] : build->fields[c - probe->column_count];
    RF_TRY(rf_wire_find_columns(p, fields, spec.output_count, NULL, &spec.output_count,
                                &spec.outputs));
    if (options->condition) {
        RF_TRY(rf_wire_bind(p, fields, spec.output_count, options->condition, &spec.condition));
        RF_TRY(rf_expr_condition(&p->cx, p->arena, spec.condition, &spec.condition));
    }
    return rf_node_join(&p->cx, p->arena, probe, build, &spec, out);
}

rf_stage *rf_wire_join(rf_pipeline *pipeline, rf_stage *probe, rf_stage *build,
                       const rf_wire_join_options *options) {
    rf_stage *stage = rf_wire_begin(pipeline, (rf_stage *[]){probe, build}, 2);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage,
                       join(pipeline, probe->node, build->node, options, &stage->node));
}

static rf_status bind_window_call(rf_pipeline *p, const rf_node *input,
                                  const rf_wire_window_call *given, rf_window_call *out) {
    static const char *const names[] = {"row_number", "rank", "dense_rank", "lag", "lead"};
    const char *function = given->function ? given->function : "";
    *out = (rf_window_call){.argument = -1,
                            .offset = given->offset,
                            .fallback = -1,
                            .frame = {given->first, given->last, false}};
    RF_TRY(rf_wire_copy_name(p, given->name, &out->name));
    while (out->id < RF_WINDOW_AGGREGATE && strcasecmp(function, names[out->id]) != 0)
        out->id++;
    const bool is_aggregate = out->id == RF_WINDOW_AGGREGATE;
    if (is_aggregate && !rf_wire_aggregate_id(function, &out->aggregate))
        return RF_FAIL(&p->cx, RF_ERROR_INVALID, "there is no window function \"%s\"", function);
    if (out->id < RF_WINDOW_LAG ||
        (is_aggregate && out->aggregate == RF_AGGREGATE_COUNT && !given->column))
        return RF_OK;
    return rf_wire_find_column(p, input->fields, input->column_count, given->column,
                               &out->argument);
}

static rf_status window(rf_pipeline *p, const rf_node *input, const rf_wire_window_options *options,
                        const rf_node **out) {
    RF_TRY(rf_wire_check_list(p, "calls", options ? options->calls : NULL,
                              options ? options->call_count : 0, 1));
    rf_window_call *calls;
    RF_NEW(&p->cx, p->arena, calls, options->call_count);
    for (int c = 0; c < options->call_count; c++)
        RF_TRY(bind_window_call(p, input, &options->calls[c], &calls[c]));
    rf_window_spec spec = {.partition_count = options->partition_count,
                           .order_count = options->order_count,
                           .calls = calls,
                           .call_count = options->call_count,
                           .kept_count = input->column_count};
    RF_TRY(find_keys(p, input, options->partition, spec.partition_count, &spec.partition_columns));
    RF_TRY(find_keys(p, input, options->order, spec.order_count, &spec.order_columns));
    return rf_node_window(&p->cx, p->arena, input, &spec, out);
}

rf_stage *rf_wire_window(rf_pipeline *pipeline, rf_stage *input,
                         const rf_wire_window_options *options) {
    rf_stage *stage = rf_wire_begin(pipeline, &input, 1);
    if (!stage)
        return NULL;
    return rf_wire_end(pipeline, stage, window(pipeline, input->node, options, &stage->node));
}
