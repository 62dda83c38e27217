/* Scan: cuts a table into batches.
 *
 * A batch ends where one of its columns reaches batch_entries entries or the end of a segment. So
 * runs travel by the thousand, however many rows that is. Before each batch the scan steps over
 * whatever its hints rule out: whole segments by their bounds, and single runs by their value. */
#include "exec/operators/scan.h"

#include <inttypes.h>

#include "exec/expr/evaluate.h"
#include "kernels/base/thresholds.h"

typedef struct scan_node {
    rf_node base;
    rf_scan_spec spec;   /* with its rows clamped */
    int64_t entry_count; /* an estimate, for the column that has most */
} scan_node;

/* What the copies of a scan share. */
typedef struct scan_shared {
    rf_buffer hints;
    int64_t morsel_rows; /* 0 until the first copy opens */
    bool reverses;
    _Atomic int64_t next_morsel;
} scan_shared;

/* The scan's place in one column. It only walks forward, unless the scan reverses. */
typedef struct cursor {
    const rf_segment *segment;
    rf_array_reader reader;
} cursor;

typedef struct scan_operator {
    rf_operator base;
    cursor *cursors;
    rf_column *columns;
    rf_evaluator **member_tests; /* for each hint; NULL if it has no members */
    bool defers_members;
    int64_t morsel, row, morsel_end;
    int64_t stretch;    /* of batches of flat columns: see RF_BATCH_STRETCH */
    int64_t unreported; /* rows passed; progress is shared, so it moves by morsels */
} scan_operator;

static const rf_node_kind kind;

static int hint_count(const scan_shared *shared) {
    return (int)(shared->hints.size / (int64_t)sizeof(rf_scan_hint));
}

static rf_status find_shared(rf_worker *worker, const rf_node *node, scan_shared **out) {
    const rf_scan_spec *spec = &((const scan_node *)node)->spec;
    rf_node_state *state = rf_run_state(worker->run, node);
    *out = state->shared;
    if (*out)
        return RF_OK;
    RF_NEW(worker->cx, worker->run->arena, *out, 1);
    state->shared = *out;
    return rf_buffer_append(worker->cx, worker->run->arena, &(*out)->hints, spec->hints,
                            spec->hint_count * (int64_t)sizeof *spec->hints);
}

/* The scan that `*column` of `node` comes from, or NULL. The column becomes the scan's. */
static const rf_node *find_scan(const rf_node *node, int *column) {
    for (; node->kind != &kind; node = node->inputs[0]) {
        *column = node->kind->source_column ? node->kind->source_column(node, *column) : -1;
        if (*column < 0)
            return NULL;
    }
    return node;
}

rf_status rf_push_hint(rf_worker *worker, const rf_node *node, rf_scan_hint hint) {
    const rf_node *scan = find_scan(node, &hint.column);
    scan_shared *shared;
    if (!scan)
        return RF_OK;
    RF_TRY(find_shared(worker, scan, &shared));
    return rf_buffer_append(worker->cx, worker->run->arena, &shared->hints, &hint, sizeof hint);
}

static rf_status make_member_test(rf_operator *op, const rf_scan_hint *hint, rf_evaluator **out) {
    rf_context *cx = op->worker->cx;
    rf_members *members;
    RF_NEW(cx, op->arena, members, 1);
    *members = (rf_members){hint->low, hint->high, hint->members};
    const rf_expr column = {.kind = RF_EXPR_COLUMN,
                            .type = op->node->fields[hint->column].type,
                            .column = hint->column};
    const rf_expr *arg, *test;
    RF_TRY(rf_expr_make(cx, op->arena, &column, &arg));
    const rf_expr call = {.kind = RF_EXPR_CALL,
                          .type = &rf_type_bool,
                          .arg_count = 1,
                          .args = &arg,
                          .function = &rf_function_member,
                          .options = members};
    RF_TRY(rf_expr_make(cx, op->arena, &call, &test));
    return rf_evaluator_create(cx, op->arena, &test, 1, out);
}

static int64_t morsel_count(const scan_node *node, int64_t batch_entries) {
    const int64_t batch_count = node->entry_count / batch_entries;
    return rf_max64(rf_max64(rf_min64(batch_count / RF_MORSEL_BATCHES, RF_ENOUGH_MORSELS),
                             batch_count / RF_LONG_MORSEL_BATCHES),
                    1);
}

rf_status rf_scan_best_first(rf_worker *worker, const rf_node *node, int column, bool wants_high,
                             bool *reverses) {
    const scan_node *scan = (const scan_node *)find_scan(node, &column);
    scan_shared *shared;
    *reverses = scan && morsel_count(scan, worker->run->options.batch_entries) > 1 &&
                rf_table_column_trend(&scan->spec.table->columns[scan->spec.columns[column]]) ==
                    (wants_high ? 1 : -1);
    if (!*reverses)
        return RF_OK;
    RF_TRY(find_shared(worker, &scan->base, &shared));
    shared->reverses = true;
    return RF_OK;
}

static rf_status open_scan(rf_operator *op) {
    scan_operator *self = (scan_operator *)op;
    const scan_node *node = (const scan_node *)op->node;
    rf_context *cx = op->worker->cx;
    rf_run *run = op->worker->run;
    scan_shared *shared;
    RF_TRY(find_shared(op->worker, op->node, &shared));
    if (!shared->morsel_rows) {
        /* A power of two, so that morsels start where a loaded table's segments do. */
        const int64_t rows = node->spec.row_count / morsel_count(node, run->options.batch_entries);
        for (shared->morsel_rows = 1; shared->morsel_rows <= rows / 2;)
            shared->morsel_rows *= 2;
        if (rows == node->spec.row_count)
            shared->morsel_rows = rf_max64(rows, 1);
        run->rows_to_scan += rf_min64(node->spec.row_count, INT64_MAX - run->rows_to_scan);
    }
    RF_NEW(cx, op->arena, self->cursors, node->spec.column_count);
    RF_NEW(cx, op->arena, self->columns, node->spec.column_count);
    for (int i = 0; i < node->spec.column_count; i++)
        self->cursors[i].segment = node->spec.table->columns[node->spec.columns[i]].segments;
    self->stretch = 1;
    const rf_scan_hint *hints = shared->hints.data;
    RF_NEED(self->member_tests =
                rf_arena_objects(cx, op->arena, hint_count(shared), sizeof(rf_evaluator *)));
    for (int i = 0; i < hint_count(shared); i++)
        if (hints[i].members && hints[i].low <= hints[i].high)
            RF_TRY(make_member_test(op, &hints[i], &self->member_tests[i]));
    return RF_OK;
}

static int64_t segment_end(const rf_segment *segment) {
    return segment->first_row + segment->array->row_count;
}

static bool has_runs(const cursor *at) {
    return at->segment->array->layout == RF_LAYOUT_RUNS;
}

/* Brings every cursor to the current row, and says whether a column is flat there. */
static bool enter_row(scan_operator *self) {
    bool has_flat_columns = false;
    for (cursor *at = self->cursors; at < self->cursors + self->base.node->column_count; at++) {
        while (segment_end(at->segment) <= self->row) {
            at->segment++;
            at->reader.array = NULL;
        }
        const int64_t row = self->row - at->segment->first_row;
        if (!at->reader.array)
            at->reader = rf_reader_at(at->segment->array, row);
        else if (at->reader.end < row)
            rf_reader_step(&at->reader, row - at->reader.end);
        has_flat_columns |= !has_runs(at);
    }
    return has_flat_columns;
}

static bool take_morsel(scan_operator *self) {
    const rf_scan_spec *spec = &((const scan_node *)self->base.node)->spec;
    scan_shared *shared = self->base.state->shared;
    const int64_t taken = shared->next_morsel++, last = (spec->row_count - 1) / shared->morsel_rows;
    if (taken > last || spec->row_count == 0)
        return false;
    self->morsel = shared->reverses ? last - taken : taken;
    const int64_t first = self->morsel * shared->morsel_rows;
    self->row = spec->first_row + first;
    self->morsel_end = self->row + rf_min64(shared->morsel_rows, spec->row_count - first);
    for (int i = 0; shared->reverses && i < spec->column_count; i++)
        self->cursors[i] = (cursor){
            .segment = rf_table_column_find(&spec->table->columns[spec->columns[i]], self->row)};
    return true;
}

/* The first row that one hint does not rule out. Testing runs one by one pays only by sparing the
 * flat columns beside them; else the filter does it faster. */
static int64_t skip_by_hint(scan_operator *self, const rf_scan_hint *hint, bool has_flat_columns) {
    cursor *at = &self->cursors[hint->column];
    const rf_segment *segment = at->segment;
    const int64_t end = rf_min64(segment_end(segment), self->morsel_end);
    rf_scan_hint now;
    if (!rf_hint_read(hint, &now))
        return self->row;
    if (rf_hint_rules_out(&now, segment))
        return end;
    if (has_flat_columns)
        rf_reader_skip_outside(&at->reader, end - self->row, now.low, now.high);
    return segment->first_row + at->reader.end;
}

/* Stops at a row that every hint allows, or at the morsel's end. */
static void skip_rows(scan_operator *self) {
    const scan_shared *shared = self->base.state->shared;
    const rf_scan_hint *hints = shared->hints.data;
    const int64_t first = self->row;
    for (int64_t before = -1; before != self->row && self->row < self->morsel_end;) {
        const bool has_flat_columns = enter_row(self);
        before = self->row;
        for (int i = 0; i < hint_count(shared) && self->row == before; i++)
            self->row = skip_by_hint(self, &hints[i], has_flat_columns);
    }
    rf_tally(self->base.worker->cx, RF_COUNTER_ROWS_SKIPPED, self->row - first);
    self->stretch = self->row > first ? RF_BATCH_STRETCH : rf_max64(self->stretch / 2, 1);
}

static rf_status read_batch(scan_operator *self, rf_batch *out) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    const int column_count = op->node->column_count;
    const int64_t batch_entries = op->worker->run->options.batch_entries;
    int64_t row_count = self->morsel_end - self->row;
    for (const cursor *at = self->cursors; at < self->cursors + column_count; at++)
        row_count = rf_min64(
            row_count,
            rf_reader_reach(&at->reader, batch_entries * (has_runs(at) ? 1 : self->stretch)));
    for (int i = 0; i < column_count; i++) {
        rf_reader_step(&self->cursors[i].reader, row_count);
        const rf_status status =
            rf_reader_window(cx, op->scratch, &self->cursors[i].reader, &self->columns[i]);
        if (status != RF_OK)
            return rf_explain_error(cx, status, "column %s: ", op->node->fields[i].name);
    }
    *out =
        (rf_batch){row_count, column_count, self->columns, rf_select_all(row_count), self->morsel};
    self->row += row_count;
    return RF_OK;
}

static rf_status next(rf_operator *op, rf_batch *out) {
    scan_operator *self = (scan_operator *)op;
    int64_t passed = 0;
    do {
        if (self->row == self->morsel_end && !take_morsel(self))
            break;
        const int64_t first = self->row;
        skip_rows(self);
        if (self->row < self->morsel_end)
            RF_TRY(read_batch(self, out));
        passed += self->row - first;
    } while (out->row_count == 0);
    self->unreported += passed;
    if (self->row == self->morsel_end) {
        op->worker->run->rows_scanned += self->unreported;
        self->unreported = 0;
    }
    return self->defers_members ? RF_OK : rf_scan_test_members(op, op->scratch, out);
}

bool rf_scan_defer_members(rf_operator *op) {
    if (op->node->kind == &kind)
        ((scan_operator *)op)->defers_members = true;
    return op->node->kind == &kind;
}

rf_status rf_scan_test_members(rf_operator *op, rf_arena *scratch, rf_batch *batch) {
    const scan_operator *self = (scan_operator *)op;
    for (int i = 0; i < hint_count(op->state->shared); i++)
        if (self->member_tests[i])
            RF_TRY(rf_evaluate_filter(op->worker->cx, scratch, self->member_tests[i], batch));
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const rf_scan_spec *spec = &((const scan_node *)base)->spec;
    rf_text_printf(out, "%s", spec->table->name ? spec->table->name : "table");
    if (spec->row_count < spec->table->row_count)
        rf_text_printf(out, ", %" PRId64 " rows from row %" PRId64, spec->row_count,
                       spec->first_row);
    for (int i = 0; i < spec->hint_count; i++)
        rf_text_printf(out, "%s%s", i ? ", " : ", skipping by ",
                       base->fields[spec->hints[i].column].name);
}

static int useful_threads(const rf_node *node, int64_t batch_entries) {
    return (int)rf_min64(morsel_count((const scan_node *)node, batch_entries), INT32_MAX);
}

static const rf_node_kind kind = {.name = "Scan",
                                  .operator_size = sizeof(scan_operator),
                                  .open = open_scan,
                                  .next = next,
                                  .describe = describe,
                                  .useful_threads = useful_threads};

rf_status rf_node_scan(rf_context *cx, rf_arena *arena, const rf_scan_spec *spec,
                       const rf_node **out) {
    const rf_table *table = spec->table;
    scan_node *node;
    rf_field *fields;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, spec->column_count);
    *node = (scan_node){
        {.kind = &kind, .column_count = spec->column_count, .fields = fields}, *spec, 0};
    node->spec.first_row = rf_min64(rf_max64(spec->first_row, 0), table->row_count);
    node->spec.row_count =
        rf_min64(rf_max64(spec->row_count, 0), table->row_count - node->spec.first_row);
    for (int i = 0; i < spec->column_count; i++) {
        fields[i] = table->fields[spec->columns[i]];
        node->entry_count =
            rf_max64(node->entry_count, table->columns[spec->columns[i]].entry_count);
    }
    node->entry_count = rf_min64(node->entry_count, node->spec.row_count);
    *out = &node->base;
    return RF_OK;
}
