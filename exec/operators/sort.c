/* Sort: collects its input, orders the positions of the entries, and fetches them a batch at a
 * time.
 *
 * The rows of a run that spans all columns are equal and neighbours, so a stable sort keeps them
 * together. Such a run is one entry, and costs as much as one row. */
#include "kernels/sort/sort.h"
#include "exec/operators/sorted.h"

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

/* Cuts runs to `row_count` rows in all. Gives the number of runs that are left. */
static int64_t cut_runs(int64_t *lengths, int64_t run_count, int64_t row_count) {
    int64_t run = 0;
    for (; run < run_count && row_count > 0; run++) {
        lengths[run] = rf_min64(lengths[run], row_count);
        row_count -= lengths[run];
    }
    return run;
}

rf_status rf_sort_give(rf_sort_operator *self, rf_batch *out) {
    rf_operator *op = &self->base;
    rf_context *cx = op->worker->cx;
    const rf_sort_node *node = (const rf_sort_node *)op->node;
    const int64_t count =
        rf_min64(self->order.count - self->given_entries, op->worker->run->options.batch_entries);
    if (count == 0)
        return RF_OK;
    rf_vector positions;
    rf_entries entries = self->entries;
    entries.column_count = node->spec.kept_count;
    RF_TRY(rf_vector_slice(cx, op->scratch, &self->order, self->given_entries, count, &positions));
    RF_TRY(rf_entries_take(cx, op->scratch, &entries, &positions, &entries));
    if (entries.lengths) {
        int64_t *lengths = (int64_t *)entries.lengths; /* the copy that was just taken */
        const int64_t last = lengths[count - 1];
        const int64_t kept = cut_runs(lengths, count, node->row_count - self->given_rows);
        if (node->row_count == INT64_MAX && (kept < count || lengths[count - 1] < last))
            return RF_FAIL(cx, RF_ERROR_LIMIT, "a sort can give at most 2^63 - 1 rows");
    }
    RF_TRY(rf_entries_to_batch(cx, op->scratch, &entries, out));
    self->given_entries += count;
    self->given_rows += out->row_count;
    return RF_OK;
}

static rf_status sort_next(rf_operator *op, rf_batch *out) {
    rf_sort_operator *self = (rf_sort_operator *)op;
    const rf_sort_spec *spec = &((const rf_sort_node *)op->node)->spec;
    if (!self->is_sorted) {
        RF_TRY(rf_collect(op->worker, op->node->inputs[0], RF_MAX_SORT_ENTRIES, "a sort",
                          &self->entries));
        RF_TRY(rf_sort_entries(op->worker->cx, op->arena, &self->entries, spec->keys,
                               spec->key_count, INT64_MAX, op->worker->run->options.threads,
                               &self->order));
        self->is_sorted = true;
    }
    return rf_sort_give(self, out);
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
    .operator_size = sizeof(rf_sort_operator),
    .next = sort_next,
    .describe = sort_describe,
    .needs_rows = sort_needs_rows,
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
