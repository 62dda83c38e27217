/* Sort: collects its input, orders the positions of the entries, and fetches them a batch at a
 * time. Threads share the fetching by morsels, as they do a scan.
 *
 * The rows of a run that spans all columns are equal and neighbours, so a stable sort keeps them
 * together. Such a run is one entry, and costs as much as one row. */
#include "kernels/sort/sort.h"
#include "exec/operators/sorted.h"
#include "kernels/base/thresholds.h"

rf_status rf_sort_entries(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                          const rf_sort_key *keys, int key_count, int64_t row_count, int threads,
                          rf_vector *out) {
    rf_sort_column *columns;
    RF_ALLOC(cx, arena, columns, key_count);
    for (int k = 0; k < key_count; k++)
        columns[k] = (rf_sort_column){entries->columns[keys[k].column], keys[k].descending,
                                      keys[k].nulls_first};
    rf_tally(cx, RF_COUNTER_ENTRIES_SORTED, entries->count);
    RF_TRY(rf_sort_order(cx, arena, columns, key_count, row_count, threads, out));
    if (entries->lengths && row_count < INT64_MAX) {
        const int32_t *order = out->data;
        int64_t needed = 0;
        while (needed < out->count && row_count > 0)
            row_count -= entries->lengths[order[needed++]];
        out->count = needed;
    }
    return RF_OK;
}

/* Shortens the last run so that there are at most `most_rows`. In top-k the others always fit. */
static rf_status cut_runs(rf_context *cx, int64_t *lengths, int64_t run_count, int64_t most_rows) {
    int64_t left = most_rows;
    for (int64_t run = 0; run < run_count; run++) {
        if (left == 0 || (lengths[run] > left && most_rows == INT64_MAX))
            return RF_FAIL(cx, RF_ERROR_LIMIT, "a sort can give at most 2^63 - 1 rows");
        lengths[run] = rf_min64(lengths[run], left);
        left -= lengths[run];
    }
    return RF_OK;
}

rf_status rf_sorted_batch(rf_operator *op, const rf_sorted *sorted, int64_t first,
                          int64_t most_rows, rf_batch *out) {
    rf_context *cx = op->worker->cx;
    const int64_t count =
        rf_min64(sorted->order.count - first, op->worker->run->options.batch_entries);
    if (count <= 0)
        return RF_OK;
    rf_vector positions;
    rf_entries entries = sorted->entries;
    entries.column_count = op->node->column_count;
    RF_TRY(rf_vector_slice(cx, op->scratch, &sorted->order, first, count, &positions));
    RF_TRY(rf_entries_take(cx, op->scratch, &entries, &positions, &entries));
    if (entries.lengths) /* a copy, just taken */
        RF_TRY(cut_runs(cx, (int64_t *)entries.lengths, count, most_rows));
    return rf_entries_to_batch(cx, op->scratch, &entries, out);
}

typedef struct sort_shared {
    rf_sorted sorted;
    _Atomic int64_t next_morsel;
} sort_shared;

typedef struct sort_operator {
    rf_operator base;
    int64_t morsel, batches_left;
} sort_operator;

static rf_status sort_open(rf_operator *op) {
    if (op->state->shared)
        return RF_OK;
    const rf_sort_spec *spec = &((const rf_sort_node *)op->node)->spec;
    rf_run *run = op->worker->run;
    sort_shared *shared;
    RF_NEW(op->worker->cx, run->arena, shared, 1);
    op->state->shared = shared;
    rf_sorted *sorted = &shared->sorted;
    RF_TRY(rf_collect(op->worker, op->node->inputs[0], RF_MAX_SORT_ENTRIES, "a sort",
                      &sorted->entries));
    return rf_sort_entries(op->worker->cx, run->arena, &sorted->entries, spec->keys,
                           spec->key_count, INT64_MAX, run->options.threads, &sorted->order);
}

static rf_status sort_next(rf_operator *op, rf_batch *out) {
    sort_operator *self = (sort_operator *)op;
    sort_shared *shared = op->state->shared;
    if (self->batches_left == 0) {
        self->morsel = shared->next_morsel++;
        self->batches_left = RF_MORSEL_BATCHES;
    }
    const int64_t batch = (self->morsel + 1) * RF_MORSEL_BATCHES - self->batches_left--;
    int64_t first;
    if (__builtin_mul_overflow(batch, op->worker->run->options.batch_entries, &first))
        return RF_OK;
    RF_TRY(rf_sorted_batch(op, &shared->sorted, first, INT64_MAX, out));
    out->morsel = self->morsel;
    return RF_OK;
}

/* As many as can share its input, which has no fewer entries. */
static int sort_threads(const rf_node *node, int64_t batch_entries) {
    const rf_run unlimited = {.options = {INT32_MAX, .batch_entries = batch_entries}};
    return rf_drain_worker_count(&unlimited, node->inputs[0]);
}

void rf_sort_keys_describe(const rf_sort_key *keys, int key_count, const rf_field *fields,
                           rf_text *out) {
    for (int k = 0; k < key_count; k++)
        rf_text_printf(out, "%s%s%s%s", k ? ", " : "", fields[keys[k].column].name,
                       keys[k].descending ? " desc" : "",
                       keys[k].nulls_first ? " nulls first" : "");
}

static void sort_describe(const rf_node *node, rf_text *out) {
    const rf_sort_node *self = (const rf_sort_node *)node;
    rf_text_printf(out, "%s by ", self->keeps_runs ? "runs" : "rows");
    rf_sort_keys_describe(self->spec.keys, self->spec.key_count, node->inputs[0]->fields, out);
}

static rf_decode_reason sort_needs_rows(const rf_node *node, int input, int column) {
    (void)input, (void)column;
    return ((const rf_sort_node *)node)->keeps_runs ? RF_KEEP_RUNS : RF_DECODE_ORDER_DEPENDENT;
}

static const rf_node_kind sort_kind = {
    .name = "Sort",
    .operator_size = sizeof(sort_operator),
    .open = sort_open,
    .next = sort_next,
    .describe = sort_describe,
    .needs_rows = sort_needs_rows,
    .useful_threads = sort_threads,
};

static rf_status check_spec(rf_context *cx, const rf_node *input, const rf_sort_spec *spec) {
    if (spec->key_count < 1)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a sort needs at least one key");
    if (spec->kept_count < 0 || spec->kept_count > input->column_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a sort cannot keep %d of %d columns",
                       spec->kept_count, input->column_count);
    for (int k = 0; k < spec->key_count; k++)
        RF_TRY(rf_check_column(cx, "a sort key", spec->keys[k].column, input->column_count));
    return RF_OK;
}

rf_status rf_sort_node_create(rf_context *cx, rf_arena *arena, const rf_node_kind *kind,
                              const rf_node *input, const rf_sort_spec *spec, int64_t row_count,
                              const rf_node **out) {
    RF_TRY(check_spec(cx, input, spec));
    bool keeps_runs = true;
    for (int c = 0; c < input->column_count; c++)
        keeps_runs &= (input->fields[c].encodings & RF_ANY_RUNS) != 0;
    rf_field *fields;
    RF_NEW(cx, arena, fields, spec->kept_count);
    for (int c = 0; c < spec->kept_count; c++)
        fields[c] = rf_collected_field(input->fields[c], keeps_runs);
    rf_sort_node *node;
    RF_NEW(cx, arena, node, 1);
    *node = (rf_sort_node){{kind, {input}, spec->kept_count, fields}, *spec, keeps_runs, row_count};
    *out = &node->node;
    return RF_OK;
}

rf_status rf_node_sort(rf_context *cx, rf_arena *arena, const rf_node *input,
                       const rf_sort_spec *spec, const rf_node **out) {
    return rf_sort_node_create(cx, arena, &sort_kind, input, spec, INT64_MAX, out);
}
