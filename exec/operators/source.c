/* Each of the host's parts is a morsel: a worker claims the next one, opens a cursor on it and
 * reads that to its end. It holds one of the host's batches at a time, and copies none. */
#include "exec/operators/source.h"

#include "exec/expr/typing.h"
#include "exec/operators/custom_host.h"
#include "kernels/base/parallel.h"
#include "kernels/column/scalar.h"

typedef struct source_node {
    rf_node node;
    const rf_source *source;
    rf_scan_request request;
    rf_array model; /* of the batches that the request asks for */
} source_node;

typedef struct source_operator {
    rf_operator op;
    rf_scan_request request;
    void *cursor;
    bool is_open;
    rf_inlet inlet;
} source_operator;

static int64_t part_count(const rf_source *source) {
    return rf_max64(source->host.part_count, 1);
}

static void close_cursor(void *state) {
    source_operator *self = state;
    const rf_custom_source *host = &((const source_node *)self->op.node)->source->host;
    if (self->is_open && host->close)
        host->close(self->cursor);
    self->is_open = false;
}

static rf_status open_source(rf_operator *op) {
    source_operator *self = (source_operator *)op;
    const source_node *node = (const source_node *)op->node;
    rf_context *cx = op->worker->cx;
    if (!op->state->shared) {
        _Atomic int64_t *next_part;
        RF_NEW(cx, op->worker->run->arena, next_part, 1);
        op->state->shared = next_part;
        op->worker->run->rows_to_scan += node->source->host.row_count;
    }
    self->request = node->request;
    /* In this order, so that the last batch goes back before its cursor closes. */
    RF_TRY(rf_arena_defer(cx, op->arena, close_cursor, self));
    return rf_arena_child(cx, op->arena, &self->inlet.arena);
}

/* Refills the inlet, with no rows at the end of a part. */
static rf_status fetch(rf_context *cx, source_operator *self, bool *has_ended) {
    const source_node *node = (const source_node *)self->op.node;
    const rf_source *source = node->source;
    rf_error error;
    rf_arena_reset(self->inlet.arena);
    if (!self->is_open) {
        self->request.part = atomic_fetch_add((_Atomic int64_t *)self->op.state->shared, 1);
        *has_ended = self->request.part >= part_count(source);
        if (*has_ended)
            return RF_OK;
        const rf_status opened = source->host.open(source->host.context, &self->request,
                                                   &self->cursor, rf_host_error(&error));
        RF_TRY(rf_host_status(cx, opened, &error, "source", source->name));
        self->is_open = true;
    }
    struct ArrowArray batch = {0};
    const rf_status status = source->host.next(self->cursor, &batch, rf_host_error(&error));
    RF_TRY(rf_host_status(cx, status, &error, "source", source->name));
    if (!batch.release) {
        close_cursor(self);
        return RF_OK;
    }
    return rf_explain_error(cx, rf_inlet_accept(cx, &self->inlet, &node->model, &batch),
                            "source %s: ", source->name);
}

static rf_status next_batch(rf_operator *op, rf_batch *out) {
    source_operator *self = (source_operator *)op;
    for (bool has_ended = false; rf_inlet_is_empty(&self->inlet);) {
        RF_TRY(rf_check_cancelled(op->worker->cx));
        RF_TRY(fetch(op->worker->cx, self, &has_ended));
        if (has_ended)
            return RF_OK;
    }
    RF_TRY(rf_inlet_next(op, &self->inlet, out));
    out->morsel = self->request.part;
    op->worker->run->rows_scanned += out->row_count;
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const source_node *node = (const source_node *)base;
    rf_text_printf(out, "%s", node->source->name);
    if (node->request.predicate_count)
        rf_text_printf(out, ", predicates offered: %d", node->request.predicate_count);
}

static int useful_threads(const rf_node *node, int64_t batch_entries) {
    (void)batch_entries;
    return (int)rf_min64(part_count(((const source_node *)node)->source), RF_MAX_THREADS);
}

static const rf_node_kind kind = {.name = "Source",
                                  .operator_size = sizeof(source_operator),
                                  .open = open_source,
                                  .next = next_batch,
                                  .describe = describe,
                                  .useful_threads = useful_threads};

/* Predicates, in the host's terms. */

typedef struct offer {
    rf_context *cx;
    rf_arena *arena;
    const int *columns;
    rf_buffer predicates;
} offer;

/* An rf_scalar counts microseconds and days, so it could not state a finer value exactly. */
static bool fits_scalar(const rf_type *type) {
    switch (type->id) {
    case RF_TYPE_DATE: return type->unit == RF_DAYS;
    case RF_TYPE_TIME:
    case RF_TYPE_TIMESTAMP:
    case RF_TYPE_DURATION: return type->unit != RF_NANOS;
    default: return type->id <= RF_TYPE_BINARY;
    }
}

static rf_status offer_test(offer *self, const rf_expr *operand, rf_test test, rf_value value) {
    if (operand->kind != RF_EXPR_COLUMN)
        return RF_OK;
    rf_cell *cell;
    RF_NEW(self->cx, self->arena, cell, 1);
    rf_context quiet = {.memory = self->cx->memory, .simd = self->cx->simd};
    if (test < RF_TEST_IS_NULL && (value.is_null || !fits_scalar(operand->type) ||
                                   rf_value_to_cell(&quiet, operand->type, value, cell) != RF_OK))
        return RF_OK;
    const rf_predicate predicate = {self->columns[operand->column], test, cell->value};
    return rf_buffer_append(self->cx, self->arena, &self->predicates, &predicate, sizeof predicate);
}

static rf_status offer_range(offer *self, const rf_expr *operand, rf_range range) {
    const rf_value low = {.integer = range.low}, high = {.integer = range.high};
    rf_range all;
    rf_type_range(operand->type, &all.low, &all.high);
    if (range.low > range.high)
        return RF_OK;
    if (range.low == range.high)
        return offer_test(self, operand, RF_TEST_EQUAL, low);
    if (range.low > all.low)
        RF_TRY(offer_test(self, operand, RF_TEST_AT_LEAST, low));
    return range.high < all.high ? offer_test(self, operand, RF_TEST_AT_MOST, high) : RF_OK;
}

static rf_status offer_predicate(offer *self, const rf_expr *expr) {
    /* By rf_comparison: with the constant on the right, and on the left. */
    static const rf_test tests[][2] = {
        {RF_TEST_EQUAL, RF_TEST_EQUAL},  {RF_TEST_NOT_EQUAL, RF_TEST_NOT_EQUAL},
        {RF_TEST_LESS, RF_TEST_GREATER}, {RF_TEST_AT_MOST, RF_TEST_AT_LEAST},
        {RF_TEST_GREATER, RF_TEST_LESS}, {RF_TEST_AT_LEAST, RF_TEST_AT_MOST}};
    const rf_expr *operand;
    rf_range range;
    if (rf_expr_as_range(expr, &operand, &range))
        return offer_range(self, operand, range);
    if (expr->kind != RF_EXPR_CALL)
        return RF_OK;
    if (expr->function == &rf_function_is_null)
        return offer_test(self, expr->args[0], RF_TEST_IS_NULL, (rf_value){0});
    if (expr->function == &rf_function_is_not_null)
        return offer_test(self, expr->args[0], RF_TEST_IS_NOT_NULL, (rf_value){0});
    for (int op = 0; op < RF_COUNT_OF(tests); op++) {
        for (int side = 0; expr->function == &rf_function_compare[op] && side < 2; side++) {
            const rf_expr *other = expr->args[!side];
            if (other->kind == RF_EXPR_CONSTANT)
                return offer_test(self, expr->args[side], tests[op][side], other->constant);
        }
    }
    return RF_OK;
}

rf_status rf_node_source(rf_context *cx, rf_arena *arena, const rf_source *source,
                         const int *columns, int column_count, const rf_expr *const *predicates,
                         int predicate_count, const rf_node **out) {
    source_node *node;
    rf_field *fields;
    rf_array *models;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, column_count);
    RF_NEW(cx, arena, models, column_count);
    for (int c = 0; c < column_count; c++) {
        fields[c] = source->fields[columns[c]];
        models[c] = source->model.children[columns[c]];
    }
    RF_TRY(rf_array_struct(cx, arena, fields, models, column_count, 0, &node->model));
    offer offered = {cx, arena, columns, {0}};
    for (int p = 0; p < predicate_count; p++)
        RF_TRY(offer_predicate(&offered, predicates[p]));
    node->node = (rf_node){.kind = &kind, .column_count = column_count, .fields = fields};
    node->source = source;
    node->request = (rf_scan_request){columns, column_count, offered.predicates.data,
                                      (int)(offered.predicates.size / sizeof(rf_predicate)), 0};
    *out = &node->node;
    return RF_OK;
}
