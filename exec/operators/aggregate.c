/* Aggregate: GROUP BY and its measures. kernels/compute/fold.h does the work on each batch.
 *
 * Each thread fills a table of its own, and the tables are merged at the end. Groups come out in
 * the order of their first rows whatever the thread count: every thread notes which groups it
 * founded in which morsel, and those notes are replayed in morsel order.
 *
 * Where the groups are too many for that to be quick, aggregate_partitions.h takes over.
 *
 * On sorted keys a group is finished once its key has passed, so the table is emptied as it goes.
 */
#include <stdlib.h>

#include "exec/expr/evaluate.h"
#include "exec/operators/aggregate_partitions.h"
#include "exec/operators/computing.h"
#include "exec/operators/ordinals.h"
#include "kernels/base/thresholds.h"

typedef struct aggregate_node {
    rf_computing_node computing; /* of the keys, then the arguments */
    rf_aggregate_spec spec;
} aggregate_node;

typedef struct partial {
    _Alignas(64) rf_evaluator *evaluator; /* NULL until the thread has had a batch */
    rf_partial gathered;
    int64_t morsel, next_ordinal;
    bool is_crowded;     /* it deals its rows into partitions */
    int32_t *merged_ids; /* of its groups in the first table; NULL for that table itself */
} partial;

typedef struct aggregate_operator {
    rf_operator base;
    partial *partials;
    int partial_count;
    rf_partitions *_Atomic partitions; /* made by the first thread that needs them */
    bool streams, has_read_all;
    /* The finished groups that are being handed out. */
    rf_vector *results;
    const int32_t *order; /* NULL: as they are */
    int64_t result_count, next_result;
    /* While streaming: */
    rf_arena *table_arena, *input_scratch;
    rf_batch held; /* evaluated rows that belong to the next table */
} aggregate_operator;

static rf_status start_partial(rf_context *cx, rf_arena *arena, const aggregate_node *node,
                               partial *own) {
    RF_TRY(rf_evaluator_create(cx, arena, node->computing.exprs, node->computing.expr_count,
                               &own->evaluator));
    return rf_aggregate_table_init(cx, arena, &node->spec, &own->gathered.table);
}

/* A trace sees what is folded: the keys, then the arguments. */
static rf_status fold(rf_operator *op, rf_context *cx, rf_arena *scratch, rf_aggregate_table *table,
                      const rf_batch *values) {
    const rf_run_options *options = &op->worker->run->options;
    if (options->trace)
        RF_TRY(options->trace(options->trace_state, op, values));
    rf_column ids;
    return rf_aggregate_table_add(cx, scratch, table, values, &ids);
}

static bool can_partition(const aggregate_operator *self, const rf_aggregate_spec *spec) {
    for (int i = 0; i < spec->measure_count; i++)
        if (spec->measures[i].is_distinct)
            return false;
    return !self->base.worker->run->options.trace;
}

static rf_status add_to_table(aggregate_operator *self, rf_worker *worker, rf_arena *scratch,
                              const rf_batch *values) {
    rf_context *cx = worker->cx;
    partial *own = &self->partials[worker->index];
    rf_aggregate_table *table = &own->gathered.table;
    const int64_t hashed = cx->counters[RF_COUNTER_KEYS_HASHED];
    rf_founding note = {own->next_ordinal, rf_aggregate_table_size(table), .worker = worker->index};
    RF_TRY(fold(&self->base, cx, scratch, table, values));
    note.end = rf_aggregate_table_size(table);
    if (note.end == note.first)
        return RF_OK;
    own->next_ordinal += note.end - note.first;
    const int64_t most = values->selection.selected_count - values->selection.selected_count / 4;
    own->is_crowded |= note.end / RF_CACHED_GROUP_BATCHES >= worker->run->options.batch_entries &&
                       note.end - note.first >= most &&
                       cx->counters[RF_COUNTER_KEYS_HASHED] - hashed >= most &&
                       !rf_groups_are_dense(table->groups) && can_partition(self, table->spec);
    return rf_buffer_append(cx, worker->arena, &own->gathered.foundings, &note, sizeof note);
}

static rf_status add_to_partitions(aggregate_operator *self, rf_worker *worker, rf_arena *scratch,
                                   const rf_batch *values) {
    partial *own = &self->partials[worker->index];
    const rf_aggregate_table *table = &own->gathered.table;
    if (!self->partitions) {
        rf_partitions *made, *none = NULL;
        RF_TRY(rf_partitions_create(worker, table->spec, self->partial_count, &made));
        atomic_compare_exchange_strong(&self->partitions, &none, made);
    }
    const int64_t ordinal = own->next_ordinal;
    own->next_ordinal += values->selection.selected_count;
    return rf_partitions_add(self->partitions, worker, scratch, table, values, ordinal);
}

static rf_status consume(void *state, rf_worker *worker, rf_arena *scratch, const rf_batch *batch) {
    aggregate_operator *self = state;
    const aggregate_node *node = (const aggregate_node *)self->base.node;
    partial *own = &self->partials[worker->index];
    if (!own->evaluator)
        RF_TRY(start_partial(worker->cx, worker->arena, node, own));
    if (batch->morsel > own->morsel) {
        own->morsel = batch->morsel;
        own->next_ordinal = rf_first_ordinal(batch->morsel);
    }
    rf_batch values;
    RF_TRY(rf_evaluate(worker->cx, scratch, own->evaluator, batch, &values));
    bool deals = false; /* keys that are all in runs stay so */
    for (int i = 0; own->is_crowded && i < node->spec.key_count; i++)
        deals |= !values.columns[i].ends;
    return deals ? add_to_partitions(self, worker, scratch, &values)
                 : add_to_table(self, worker, scratch, &values);
}

static int compare_foundings(const void *left, const void *right) {
    const rf_founding *a = left, *b = right;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static rf_status order_by_first_row(aggregate_operator *self, rf_buffer *foundings) {
    rf_context *cx = self->base.worker->cx;
    const rf_founding *notes = foundings->data;
    const size_t note_count = (size_t)foundings->size / sizeof *notes;
    const int64_t group_count = rf_aggregate_table_size(&self->partials->gathered.table);
    int32_t *order;
    bool *is_placed;
    RF_ALLOC(cx, self->base.arena, order, group_count);
    RF_NEW(cx, self->base.arena, is_placed, group_count);
    self->order = order;
    qsort(foundings->data, note_count, sizeof *notes, compare_foundings);
    for (const rf_founding *note = notes; note < notes + note_count; note++) {
        const int32_t *merged_ids = self->partials[note->worker].merged_ids;
        for (int64_t i = note->first; i < note->end; i++) {
            const int32_t id = merged_ids ? merged_ids[i] : (int32_t)i;
            *order = id;
            order += !is_placed[id];
            is_placed[id] = true;
        }
    }
    return RF_OK;
}

static rf_status merge_partials(aggregate_operator *self) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    partial *first = self->partials;
    bool has_merged_groups = false;
    for (partial *other = first + 1; other < first + self->partial_count; other++) {
        if (!other->evaluator)
            continue;
        RF_ALLOC(cx, op->arena, other->merged_ids, rf_aggregate_table_size(&other->gathered.table));
        RF_TRY(rf_aggregate_table_merge(cx, op->scratch, &first->gathered.table,
                                        &other->gathered.table, other->merged_ids));
        RF_TRY(rf_buffer_append(cx, op->arena, &first->gathered.foundings,
                                other->gathered.foundings.data, other->gathered.foundings.size));
        has_merged_groups = first->gathered.table.groups != NULL;
    }
    return has_merged_groups ? order_by_first_row(self, &first->gathered.foundings) : RF_OK;
}

static rf_status finish(aggregate_operator *self, rf_arena *arena) {
    self->result_count = rf_aggregate_table_size(&self->partials->gathered.table);
    self->next_result = 0;
    return rf_aggregate_table_finish(self->base.worker->cx, arena, self->base.scratch,
                                     &self->partials->gathered.table, &self->results);
}

static rf_status finish_partitions(aggregate_operator *self) {
    rf_operator *op = &self->base;
    rf_vector order;
    rf_partial **all;
    RF_NEED(all = rf_arena_objects(op->worker->cx, op->arena, self->partial_count,
                                   sizeof(rf_partial *)));
    for (int i = 0; i < self->partial_count; i++)
        all[i] = self->partials[i].evaluator ? &self->partials[i].gathered : NULL;
    RF_TRY(rf_partitions_finish(self->partitions, op->worker, all, &self->results, &order));
    self->order = order.data;
    self->result_count = order.count;
    return RF_OK;
}

/* The first row of the batch's last stretch of equal keys, or 0 if that may have begun earlier. */
static int64_t start_of_last_key(const rf_column *key) {
    const rf_value last = rf_column_get(key, key->row_count - 1);
    int64_t low = 0;
    for (int64_t high = key->row_count - 1; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        const rf_value value = rf_column_get(key, middle);
        if (value.is_null == last.is_null &&
            (last.is_null || rf_value_compare(key->values.type, &value, &last) == 0))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Reads until the table is worth emptying, and holds back the rows of the key that may go on. */
static rf_status read_sorted(aggregate_operator *self) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    rf_aggregate_table *table = &self->partials->gathered.table;
    rf_arena_reset(self->table_arena);
    RF_TRY(rf_aggregate_table_init(cx, self->table_arena, table->spec, table));
    if (self->held.row_count > 0)
        RF_TRY(fold(op, cx, op->scratch, table, &self->held));
    for (int64_t cut = 0; cut == 0;) {
        const rf_batch *input;
        rf_batch values;
        RF_TRY(rf_pull_input(op, &input));
        self->has_read_all = !input;
        if (!input)
            break;
        rf_arena_reset(self->input_scratch);
        RF_TRY(rf_evaluate(cx, self->input_scratch, self->partials->evaluator, input, &values));
        if (rf_aggregate_table_size(table) >= op->worker->run->options.batch_entries / 4) {
            RF_TRY(rf_batch_pack(cx, self->input_scratch, &values, &values));
            cut = start_of_last_key(&values.columns[0]);
        }
        if (cut > 0) {
            RF_TRY(rf_batch_slice(cx, self->input_scratch, &values, cut, values.row_count - cut,
                                  &self->held));
            RF_TRY(rf_batch_slice(cx, self->input_scratch, &values, 0, cut, &values));
        }
        RF_TRY(fold(op, cx, self->input_scratch, table, &values));
    }
    return finish(self, self->table_arena);
}

static rf_status read_input(aggregate_operator *self) {
    rf_operator *op = &self->base;
    const aggregate_node *node = (const aggregate_node *)op->node;
    const rf_node *input = op->node->inputs[0];
    rf_context *cx = op->worker->cx;
    if (self->streams)
        return read_sorted(self);
    const int worker_count = rf_drain_worker_count(op->worker->run, input);
    RF_ALLOC(cx, op->arena, self->partials, worker_count);
    self->partial_count = worker_count;
    for (int i = 0; i < worker_count; i++)
        self->partials[i] = (partial){0};
    RF_TRY(start_partial(cx, op->arena, node, self->partials));
    self->streams = node->spec.is_sorted && node->spec.key_count > 0 &&
                    (worker_count == 1 || !node->spec.has_costly_input);
    if (self->streams) {
        RF_TRY(rf_arena_child(cx, op->arena, &self->table_arena));
        RF_TRY(rf_arena_child(cx, op->arena, &self->input_scratch));
        return read_sorted(self);
    }
    RF_TRY(rf_drain(op->worker, input, worker_count, consume, self));
    self->has_read_all = true;
    if (self->partitions)
        return finish_partitions(self);
    RF_TRY(merge_partials(self));
    return finish(self, op->arena);
}

static rf_status next(rf_operator *op, rf_batch *out) {
    aggregate_operator *self = (aggregate_operator *)op;
    rf_context *cx = op->worker->cx;
    if (self->next_result == self->result_count && !self->has_read_all)
        RF_TRY(read_input(self));
    const int64_t first = self->next_result;
    const int64_t count =
        rf_min64(self->result_count - first, op->worker->run->options.batch_entries);
    if (count == 0)
        return RF_OK;
    rf_column *columns;
    RF_NEW(cx, op->scratch, columns, op->node->column_count);
    for (int i = 0; i < op->node->column_count; i++) {
        columns[i].row_count = count;
        if (self->order)
            RF_TRY(rf_vector_take(
                cx, op->scratch, &self->results[i],
                &(rf_vector){.lane = RF_LANE_I32, .count = count, .data = self->order + first},
                &columns[i].values));
        else
            RF_TRY(rf_vector_slice(cx, op->scratch, &self->results[i], first, count,
                                   &columns[i].values));
    }
    self->next_result += count;
    *out = (rf_batch){count, op->node->column_count, columns, rf_select_all(count), 0};
    return RF_OK;
}

static void describe(const rf_node *base, rf_text *out) {
    const rf_aggregate_spec *spec = &((const aggregate_node *)base)->spec;
    const rf_field *fields = base->inputs[0]->fields;
    for (int i = 0; i < spec->measure_count; i++) {
        const rf_measure *measure = &spec->measures[i];
        rf_text_printf(out, "%s%s(%s", i ? ", " : "", measure->aggregate.name,
                       measure->is_distinct ? "distinct " : "");
        if (measure->aggregate.accumulator->ignores_values && !measure->is_distinct &&
            measure->argument->kind == RF_EXPR_CONSTANT && !measure->argument->constant.is_null)
            rf_text_printf(out, "*");
        else
            rf_expr_describe(measure->argument, fields, out);
        rf_text_printf(out, ")");
    }
    for (int i = 0; i < spec->key_count; i++) {
        rf_text_printf(out, "%s", i ? ", " : spec->measure_count ? " by " : "by ");
        rf_expr_describe(spec->keys[i], fields, out);
    }
    rf_text_printf(out, "%s", spec->is_sorted ? ", streaming on sorted keys" : "");
}

static const rf_node_kind kind = {.name = "Aggregate",
                                  .operator_size = sizeof(aggregate_operator),
                                  .next = next,
                                  .describe = describe,
                                  .needs_rows = rf_computing_needs_rows};

rf_status rf_node_aggregate(rf_context *cx, rf_arena *arena, const rf_node *input,
                            const rf_aggregate_spec *spec, const rf_node **out) {
    const int column_count = spec->key_count + spec->measure_count;
    aggregate_node *node;
    rf_field *fields;
    RF_NEW(cx, arena, node, 1);
    RF_NEW(cx, arena, fields, column_count);
    const rf_expr **exprs = rf_arena_objects(cx, arena, column_count, sizeof(rf_expr *));
    RF_NEED(exprs);
    for (int i = 0; i < column_count; i++) {
        const rf_measure *measure =
            i < spec->key_count ? NULL : &spec->measures[i - spec->key_count];
        exprs[i] = measure ? measure->argument : spec->keys[i];
        fields[i] = (rf_field){spec->names[i],
                               measure ? measure->aggregate.type : spec->keys[i]->type, RF_FLAT};
    }
    node->spec = *spec;
    RF_TRY(rf_computing_node_init(cx, arena, (rf_node){&kind, {input}, column_count, fields}, exprs,
                                  column_count, &node->computing));
    for (int i = 0; i < spec->measure_count; i++)
        if (spec->measures[i].aggregate.accumulator->needs_rows && !spec->measures[i].is_distinct)
            rf_expr_mark_columns(spec->measures[i].argument, node->computing.needs_rows);
    *out = &node->computing.base;
    return RF_OK;
}

const rf_aggregate_spec *rf_aggregate_node_spec(const rf_node *node) {
    return &((const aggregate_node *)node)->spec;
}
