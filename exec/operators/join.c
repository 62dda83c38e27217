/* The join's node and its build. The first copy to open collects the build input, on all threads,
 * and indexes it; the others share the result. That costs time and memory by build rows. */
#include <string.h>

#include "exec/expr/typing.h"
#include "exec/operators/join_probe.h"
#include "exec/operators/scan.h"

/* Tells the probe's scan which keys can match, so that it skips the rest before anything else is
 * computed on them. */
static rf_status push_hints(const rf_join_operator *self, const rf_join_table *table) {
    for (int k = 0; k < table->key_count; k++) {
        const rf_key_set *set = &table->sets[k];
        if (!set->bounds.known)
            continue;
        const rf_scan_hint hint = {self->node->spec.probe_keys[k], set->bounds.min, set->bounds.max,
                                   .members = set->members.bits};
        RF_TRY(rf_push_hint(self->base.worker, self->base.node->inputs[0], hint));
    }
    return RF_OK;
}

static rf_status make_build(rf_join_operator *self) {
    rf_worker *worker = self->base.worker;
    rf_arena *arena = worker->run->arena;
    const rf_join_spec *spec = &self->node->spec;
    rf_join_build *build;
    rf_column *keys;
    RF_NEW(worker->cx, arena, build, 1);
    RF_NEW(worker->cx, arena, keys, spec->key_count);
    RF_TRY(rf_collect(worker, self->base.node->inputs[1], RF_MAX_BUILD_ROWS,
                      "the build side of a join", &build->rows));
    for (int k = 0; k < spec->key_count; k++)
        keys[k] = build->rows.columns[spec->build_keys[k]];
    RF_TRY(rf_join_table_build(worker->cx, arena, keys, spec->key_count, build->rows.count,
                               spec->expected_probe_rows, &build->table));
    self->base.state->shared = build;
    return spec->kind == RF_JOIN_INNER ? push_hints(self, &build->table) : RF_OK;
}

static rf_status join_open(rf_operator *op) {
    rf_join_operator *self = (rf_join_operator *)op;
    self->node = (const rf_join_node *)op->node;
    if (!op->state->shared)
        RF_TRY(make_build(self));
    self->build = op->state->shared;
    if (self->node->spec.condition)
        RF_TRY(rf_evaluator_create(op->worker->cx, op->arena, &self->node->spec.condition, 1,
                                   &self->condition));
    return rf_arena_child(op->worker->cx, op->arena, &self->held);
}

static rf_status join_next(rf_operator *op, rf_batch *out) {
    rf_join_operator *self = (rf_join_operator *)op;
    const bool is_left = self->node->spec.kind == RF_JOIN_LEFT;
    if (!is_left && self->build->table.id_count == 0)
        return RF_OK;
    if (self->build->table.starts || (is_left && self->condition))
        return rf_join_next_pairs(self, out);
    return rf_join_next_unique(self, out);
}

static void join_describe(const rf_node *node, rf_text *out) {
    const rf_join_node *self = (const rf_join_node *)node;
    const rf_join_spec *spec = &self->spec;
    const bool is_cross = spec->key_count == 0 && !spec->condition;
    rf_text_printf(out, "%s", spec->kind == RF_JOIN_LEFT ? "left" : is_cross ? "cross" : "inner");
    for (int k = 0; k < spec->key_count; k++)
        rf_text_printf(out, " %s %s = %s", k ? "and" : "on",
                       node->inputs[0]->fields[spec->probe_keys[k]].name,
                       node->inputs[1]->fields[spec->build_keys[k]].name);
    if (spec->condition) {
        rf_text_printf(out, " %s ", spec->key_count ? "and" : "on");
        rf_expr_describe(spec->condition, self->wide_fields, out);
    }
}

static rf_decode_reason join_needs_rows(const rf_node *node, int input, int column) {
    if (input == 1)
        return RF_DECODE_RANDOM_ACCESS;
    return ((const rf_join_node *)node)->needs_rows[column] ? RF_DECODE_CONSUMER : RF_KEEP_RUNS;
}

static int join_source_column(const rf_node *node, int column) {
    const rf_join_node *self = (const rf_join_node *)node;
    if (self->spec.condition && rf_expr_can_fail(self->spec.condition))
        return -1;
    return self->spec.outputs[column] < self->probe_count ? self->spec.outputs[column] : -1;
}

static const rf_node_kind join_kind = {
    .name = "HashJoin",
    .operator_size = sizeof(rf_join_operator),
    .is_streaming = true,
    .open = join_open,
    .next = join_next,
    .describe = join_describe,
    .needs_rows = join_needs_rows,
    .source_column = join_source_column,
};

static rf_status check_spec(rf_context *cx, const rf_node *probe, const rf_node *build,
                            const rf_join_spec *spec) {
    for (int k = 0; k < spec->key_count; k++) {
        RF_TRY(rf_check_column(cx, "a probe key", spec->probe_keys[k], probe->column_count));
        RF_TRY(rf_check_column(cx, "a build key", spec->build_keys[k], build->column_count));
        const rf_type *a = probe->fields[spec->probe_keys[k]].type;
        const rf_type *b = build->fields[spec->build_keys[k]].type;
        const bool differ_in_form = a->id == b->id && a->lane == RF_LANE_STRING;
        if (!differ_in_form && !rf_type_equal(a, b))
            return RF_FAIL(cx, RF_ERROR_TYPE, "a join cannot match %s with %s",
                           rf_type_name(a).text, rf_type_name(b).text);
    }
    for (int c = 0; c < spec->output_count; c++)
        RF_TRY(rf_check_column(cx, "an output of a join", spec->outputs[c],
                               probe->column_count + build->column_count));
    if (spec->condition && spec->condition->type->id != RF_TYPE_BOOL)
        return RF_FAIL(cx, RF_ERROR_TYPE, "a join's condition must be boolean, not %s",
                       rf_type_name(spec->condition->type).text);
    return RF_OK;
}

/* Listing pairs may spread the probe's runs. The build's columns have runs where the keys do. */
static rf_status describe_wide(rf_context *cx, rf_arena *arena, rf_join_node *self) {
    const rf_node *probe = self->node.inputs[0], *build = self->node.inputs[1];
    unsigned of_build = RF_FLAT | RF_DICTIONARY | RF_ANY_RUNS;
    for (int k = 0; k < self->spec.key_count; k++)
        if (!(probe->fields[self->spec.probe_keys[k]].encodings & RF_ANY_RUNS))
            of_build = RF_FLAT | RF_DICTIONARY;
    rf_field *fields;
    RF_NEW(cx, arena, fields, self->wide_count);
    for (int c = 0; c < probe->column_count; c++) {
        fields[c] = probe->fields[c];
        fields[c].encodings |= (fields[c].encodings & RF_RUNS ? RF_FLAT : 0) |
                               (fields[c].encodings & RF_DICTIONARY_RUNS ? RF_DICTIONARY : 0);
    }
    for (int c = 0; c < build->column_count; c++)
        fields[probe->column_count + c] =
            (rf_field){build->fields[c].name, build->fields[c].type, of_build};
    self->wide_fields = fields;
    return RF_OK;
}

rf_status rf_node_join(rf_context *cx, rf_arena *arena, const rf_node *probe, const rf_node *build,
                       const rf_join_spec *spec, const rf_node **out) {
    RF_TRY(check_spec(cx, probe, build, spec));
    rf_join_node *self;
    rf_field *fields;
    bool *is_read;
    RF_NEW(cx, arena, self, 1);
    RF_NEW(cx, arena, fields, spec->output_count);
    RF_NEW(cx, arena, is_read, probe->column_count + build->column_count);
    *self = (rf_join_node){.node = {&join_kind, {probe, build}, spec->output_count, fields},
                           .spec = *spec,
                           .probe_count = probe->column_count,
                           .wide_count = probe->column_count + build->column_count,
                           .is_read = is_read};
    RF_TRY(describe_wide(cx, arena, self));
    for (int c = 0; c < spec->output_count; c++) {
        fields[c] = self->wide_fields[spec->outputs[c]];
        is_read[spec->outputs[c]] = true;
        self->gives_build |= spec->outputs[c] >= self->probe_count;
    }
    RF_NEW(cx, arena, self->needs_rows, self->wide_count);
    if (spec->condition) {
        rf_expr_mark_columns(spec->condition, is_read);
        rf_expr_mark_row_columns(spec->condition, self->needs_rows);
    }
    self->reads_build = memchr(is_read + self->probe_count, true, (size_t)build->column_count);
    *out = &self->node;
    return RF_OK;
}
