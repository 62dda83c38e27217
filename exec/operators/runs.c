/* A run reader as an operator. The cost follows the column's entries. */
#include "exec/operators/runs.h"

#include "exec/table/run_reader.h"

enum { COLUMN_COUNT = 3 };

typedef struct runs_node {
    rf_node base;
    const rf_table *table;
    int column;
    rf_field fields[COLUMN_COUNT];
} runs_node;

typedef struct runs_operator {
    rf_operator base;
    rf_run_reader reader;
    rf_column columns[COLUMN_COUNT];
} runs_operator;

static rf_column numbers(const int64_t *data, int64_t count, int64_t most) {
    return rf_column_flat(
        (rf_vector){&rf_type_int64, RF_LANE_I64, count, data, NULL, {true, 0, most}});
}

static rf_status next(rf_operator *op, rf_batch *out) {
    runs_operator *self = (runs_operator *)op;
    const runs_node *node = (const runs_node *)op->node;
    rf_context *cx = op->worker->cx;
    const int64_t entries = op->worker->run->options.batch_entries;
    self->reader.column = &node->table->columns[node->column];
    rf_run_batch runs = {0};
    while (runs.values.count == 0) {
        if (rf_run_reader_is_done(&self->reader))
            return RF_OK;
        rf_arena_reset(op->scratch);
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_run_reader_next(cx, op->scratch, &self->reader, entries, &runs));
    }
    const int64_t count = runs.values.count;
    self->columns[0] = rf_column_flat(runs.values);
    self->columns[1] = numbers(runs.first_rows, count, node->table->row_count);
    self->columns[2] = numbers(runs.lengths, count, node->table->row_count);
    *out = (rf_batch){.row_count = count,
                      .column_count = COLUMN_COUNT,
                      .columns = self->columns,
                      .selection = rf_select_all(count)};
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const runs_node *node = (const runs_node *)base;
    const rf_field *field = &node->table->fields[node->column];
    rf_text_printf(out, "%s.%s from %s", node->table->name, field->name,
                   rf_encodings_name(field->encodings));
}

static const rf_node_kind kind = {
    .name = "Runs", .operator_size = sizeof(runs_operator), .next = next, .describe = describe};

rf_status rf_node_runs(rf_context *cx, rf_arena *arena, const rf_table *table, int column,
                       const rf_node **out) {
    if (column < 0 || column >= table->column_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "table \"%s\" has no column %d", table->name, column);
    RF_TRY(rf_type_check_readable(cx, table->fields[column].type));
    runs_node *node;
    RF_NEW(cx, arena, node, 1);
    *node =
        (runs_node){.base = {.kind = &kind, .column_count = COLUMN_COUNT, .fields = node->fields},
                    .table = table,
                    .column = column,
                    .fields = {{"value", table->fields[column].type, RF_FLAT},
                               {"first_row", &rf_type_int64, RF_FLAT},
                               {"length", &rf_type_int64, RF_FLAT}}};
    *out = &node->base;
    return RF_OK;
}
