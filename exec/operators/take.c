/* Each batch of positions is read by the best route that the column has at that moment, and timed.
 * The times go to the table, which builds better routes if it needs them (exec/table/access.h). */
#include "exec/operators/take.h"

#include <inttypes.h>

#include "exec/table/stored.h"

typedef struct take_node {
    rf_node base;
    rf_take_spec spec;
    const rf_rung *rungs; /* of each column, when the plan was made */
} take_node;

/* Whether the column should have an index before the first read, without waiting for slow ones. */
static bool wants_index(const take_node *node, int i) {
    const rf_take_spec *spec = &node->spec;
    const rf_table *table = spec->table;
    if (node->rungs[i] != RF_RUNG_SEARCH || spec->is_sorted || !table->stored)
        return false;
    if (table->stored->policy.goal == RF_GOAL_RANDOM)
        return true;
    const rf_segment *segment = table->columns[spec->columns[i]].segments;
    while (segment->array->layout != RF_LAYOUT_RUNS)
        segment++;
    const rf_i128 share =
        (rf_i128)spec->expected_count * segment->array->row_count / table->row_count;
    return rf_run_index_pays(segment->array, (int64_t)share);
}

static rf_status open_take(rf_operator *op) {
    const take_node *node = (const take_node *)op->node;
    for (int i = 0; i < node->spec.column_count && !op->state->shared; i++)
        if (wants_index(node, i))
            rf_access_want_index(op->worker->cx, node->spec.table, node->spec.columns[i]);
    op->state->shared = op;
    return RF_OK;
}

static rf_status take_column(rf_operator *op, int column, const rf_vector *positions,
                             bool are_sorted, rf_column *out) {
    rf_context *cx = op->worker->cx;
    const rf_table *table = ((const take_node *)op->node)->spec.table;
    rf_route route;
    RF_TRY(rf_access_route(cx, op->scratch, table, column, true, &route));
    const int64_t start = rf_access_now(table);
    RF_TRY(rf_chunks_take(cx, op->scratch, table->fields[column].type, route.chunks,
                          route.chunk_count, positions, out));
    rf_access_record(cx, table, column, route.rung, positions->count, are_sorted, start);
    return RF_OK;
}

static rf_status next_take(rf_operator *op, rf_batch *out) {
    const rf_take_spec *spec = &((const take_node *)op->node)->spec;
    rf_context *cx = op->worker->cx;
    const rf_batch *input;
    RF_TRY(rf_pull(op->input, &input));
    if (!input)
        return RF_OK;
    rf_selection selection = input->selection;
    rf_column wanted, *columns;
    rf_vector positions;
    RF_TRY(rf_selection_pack(cx, op->scratch, &selection, &input->columns[spec->position_column],
                             &wanted));
    RF_TRY(rf_column_entry_values(cx, op->scratch, &wanted, &positions));
    const bool are_sorted = positions.count > 1 && rf_vector_is_sorted(cx, &positions, false);
    RF_NEW(cx, op->scratch, columns, spec->column_count);
    for (int i = 0; i < spec->column_count; i++) {
        RF_TRY(take_column(op, spec->columns[i], &positions, are_sorted, &columns[i]));
        columns[i].ends = wanted.ends;
        columns[i].row_count = wanted.row_count;
    }
    *out = (rf_batch){wanted.row_count, spec->column_count, columns,
                      rf_select_all(wanted.row_count), input->morsel};
    return RF_OK;
}

static const char *method(const take_node *node, int i) {
    const rf_rung rung = node->rungs[i];
    if (rung == RF_RUNG_DIRECT)
        return "directly (it has no runs)";
    if (rung == RF_RUNG_CACHE)
        return "from the flat cache (earlier reads were over the budget)";
    if (node->spec.is_sorted)
        return "by cursor (the positions rise)";
    if (rung == RF_RUNG_INDEX)
        return "by run index (it has one)";
    if (!wants_index(node, i))
        return "by search (too few positions are expected to pay for an index)";
    return node->spec.table->stored->policy.goal == RF_GOAL_RANDOM
               ? "by run index (the table's goal is random reads)"
               : "by run index (enough positions are expected to pay for it)";
}

static void describe_take(const rf_node *base, rf_text *out) {
    const take_node *node = (const take_node *)base;
    rf_text_printf(out, "%s at %s", node->spec.table->name,
                   base->inputs[0]->fields[node->spec.position_column].name);
    for (int i = 0; i < base->column_count; i++)
        rf_text_printf(out, "%s%s %s", i ? ", " : ": ", base->fields[i].name, method(node, i));
}

static const rf_node_kind take_kind = {.name = "Take",
                                       .operator_size = sizeof(rf_operator),
                                       .is_streaming = true,
                                       .open = open_take,
                                       .next = next_take,
                                       .describe = describe_take};

static rf_status check_spec(rf_context *cx, const rf_node *input, const rf_take_spec *spec) {
    if (spec->position_column < 0 || spec->position_column >= input->column_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the input has no column %d", spec->position_column);
    const rf_type *type = input->fields[spec->position_column].type;
    if (type->id != RF_TYPE_INTEGER && type->id != RF_TYPE_NULL &&
        (type->id != RF_TYPE_DECIMAL || type->scale))
        return RF_FAIL(cx, RF_ERROR_TYPE, "positions must be integers, not %s",
                       rf_type_name(type).text);
    for (int i = 0; i < spec->column_count; i++) {
        const int column = spec->columns[i];
        if (column < 0 || column >= spec->table->column_count)
            return RF_FAIL(cx, RF_ERROR_INVALID, "table \"%s\" has no column %d", spec->table->name,
                           column);
        RF_TRY(rf_type_check_readable(cx, spec->table->fields[column].type));
    }
    return RF_OK;
}

rf_status rf_node_take(rf_context *cx, rf_arena *arena, const rf_node *input,
                       const rf_take_spec *spec, const rf_node **out) {
    RF_TRY(check_spec(cx, input, spec));
    take_node *node;
    rf_field *fields;
    rf_rung *rungs;
    rf_arena *routes;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, spec->column_count);
    RF_NEW(cx, arena, rungs, spec->column_count);
    RF_TRY(rf_arena_child(cx, arena, &routes));
    const unsigned given = input->fields[spec->position_column].encodings;
    for (int i = 0; i < spec->column_count; i++) {
        rf_route route;
        RF_TRY(rf_access_route(cx, routes, spec->table, spec->columns[i], false, &route));
        rungs[i] = route.rung;
        fields[i] = spec->table->fields[spec->columns[i]];
        const bool has_codes = fields[i].encodings & (RF_DICTIONARY | RF_DICTIONARY_RUNS);
        const unsigned rows = RF_FLAT | (has_codes ? RF_DICTIONARY : 0);
        const unsigned runs = RF_RUNS | (has_codes ? RF_DICTIONARY_RUNS : 0);
        fields[i].encodings = rows | (given & RF_ANY_RUNS ? runs : 0);
    }
    rf_arena_destroy(routes);
    *node = (take_node){{&take_kind, {input}, spec->column_count, fields}, *spec, rungs};
    *out = &node->base;
    return RF_OK;
}

typedef struct positions_node {
    rf_node base;
    const int64_t *positions;
    int64_t count;
} positions_node;

typedef struct positions_operator {
    rf_operator base;
    int64_t given;
    rf_column column;
} positions_operator;

static rf_status next_positions(rf_operator *op, rf_batch *out) {
    positions_operator *self = (positions_operator *)op;
    const positions_node *node = (const positions_node *)op->node;
    const int64_t entries = op->worker->run->options.batch_entries;
    const int64_t count = rf_min64(node->count - self->given, entries);
    if (count == 0)
        return RF_OK;
    self->column = rf_column_flat((rf_vector){.type = &rf_type_int64,
                                              .lane = RF_LANE_I64,
                                              .count = count,
                                              .data = node->positions + self->given});
    self->given += count;
    *out = (rf_batch){count, 1, &self->column, rf_select_all(count), 0};
    return RF_OK;
}

static void describe_positions(const rf_node *node, rf_text *out) {
    rf_text_printf(out, "%" PRId64 " given", ((const positions_node *)node)->count);
}

rf_status rf_node_positions(rf_context *cx, rf_arena *arena, const int64_t *positions,
                            int64_t count, const rf_node **out) {
    static const rf_field field = {"position", &rf_type_int64, RF_FLAT};
    static const rf_node_kind kind = {.name = "Positions",
                                      .operator_size = sizeof(positions_operator),
                                      .next = next_positions,
                                      .describe = describe_positions};
    if (count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the number of positions is %" PRId64, count);
    positions_node *node;
    RF_NEW(cx, arena, node, 1);
    *node =
        (positions_node){{.kind = &kind, .column_count = 1, .fields = &field}, positions, count};
    *out = &node->base;
    return RF_OK;
}
