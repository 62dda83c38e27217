/* Probing: one look-up per entry of the keys.
 *
 * With at most one match for a row, the join is a filter that adds columns. The probe's columns go
 * on as they are, under a narrower selection. Each build column goes on as a dictionary whose codes
 * are the matching build rows, in the runs of the keys. So no value is fetched before it is used.
 */
#include "exec/operators/join_probe.h"

rf_status rf_join_find(rf_join_operator *self, rf_arena *arena, const rf_column *probe,
                       rf_selection *selection, rf_column *ids) {
    rf_context *cx = self->base.worker->cx;
    const rf_join_spec *spec = &self->node->spec;
    rf_vector vector;
    int32_t *data;
    if (spec->key_count == 0) {
        RF_NEED(data = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, 1, &vector));
        *data = self->build->table.id_count > 0 ? 0 : RF_NO_GROUP;
        return rf_column_constant(cx, arena, &vector, selection->selected_count, ids);
    }
    rf_column *keys;
    RF_ALLOC(cx, arena, keys, spec->key_count);
    for (int k = 0; k < spec->key_count; k++)
        RF_TRY(rf_selection_pack(cx, arena, selection, &probe[spec->probe_keys[k]], &keys[k]));
    RF_TRY(rf_columns_align(cx, arena, keys, spec->key_count));
    RF_NEED(data = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32,
                                  rf_column_entry_count(keys), &vector));
    *ids = (rf_column){.row_count = keys->row_count, .values = vector, .ends = keys->ends};
    return rf_join_table_find(cx, arena, &self->build->table, keys, data);
}

rf_status rf_join_attach(rf_join_operator *self, const rf_column *rows, rf_column *wide) {
    rf_context *cx = self->base.worker->cx;
    const rf_join_node *node = self->node;
    for (int c = 0; c < node->wide_count; c++) {
        if (!node->is_read[c])
            wide[c] = *rows;
        if (!node->is_read[c] || c < node->probe_count)
            continue;
        const rf_column *stored = &self->build->rows.columns[c - node->probe_count];
        wide[c] = (rf_column){rows->row_count, stored->values, rows->values, rows->ends, stored};
        if (rf_column_has_codes(stored))
            RF_TRY(rf_vector_take(cx, self->base.scratch, &stored->codes, &rows->values,
                                  &wide[c].codes));
        else if (stored->row_count == 0)
            RF_TRY(rf_column_resolve(cx, self->base.scratch, &wide[c], &wide[c]));
    }
    return RF_OK;
}

rf_status rf_join_give(rf_join_operator *self, const rf_batch *wide, rf_batch *out) {
    const rf_join_spec *spec = &self->node->spec;
    rf_column *columns;
    RF_ALLOC(self->base.worker->cx, self->base.scratch, columns, spec->output_count);
    for (int c = 0; c < spec->output_count; c++)
        columns[c] = wide->columns[spec->outputs[c]];
    *out = (rf_batch){wide->row_count, spec->output_count, columns, wide->selection, wide->morsel};
    return RF_OK;
}

/* Whether each id is one, as a boolean column. */
static rf_status find_matched(rf_context *cx, rf_arena *arena, const rf_column *ids,
                              rf_column *out) {
    *out = *ids;
    uint64_t *bits;
    RF_NEED(bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, ids->values.count,
                                  &out->values));
    cx->simd->compare->range(ids->values.data, RF_LANE_I32, ids->values.count, 0, INT32_MAX, bits);
    return RF_OK;
}

static bool is_sparse(const rf_selection *selection) {
    return selection->selected_count < selection->row_count / 2;
}

/* Whether to look up only the selected rows. Packing runs would cost more than it spares. */
static bool packs_keys(const rf_join_spec *spec, const rf_batch *batch) {
    bool has_rows = false;
    for (int k = 0; k < spec->key_count; k++)
        has_rows |= !batch->columns[spec->probe_keys[k]].ends;
    return has_rows && is_sparse(&batch->selection);
}

/* Packs the probe and the ids, which cover all rows or those that were selected before. */
static rf_status pack_matches(rf_join_operator *self, const rf_column *matched, rf_column *ids,
                              rf_batch *batch, rf_column *wide) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    for (int c = 0; c < self->node->probe_count; c++)
        if (self->node->is_read[c])
            RF_TRY(rf_selection_pack(cx, scratch, &batch->selection, &wide[c], &wide[c]));
    rf_selection kept = batch->selection;
    batch->row_count = kept.selected_count;
    batch->selection = rf_select_all(kept.selected_count);
    if (ids->row_count == kept.selected_count)
        return RF_OK;
    if (ids->row_count < kept.row_count)
        RF_TRY(rf_select_true(cx, scratch, matched, &kept));
    return rf_selection_pack(cx, scratch, &kept, ids, ids);
}

static rf_status add_build(rf_join_operator *self, const rf_column *matched, rf_column ids,
                           rf_batch *batch) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const rf_join_node *node = self->node;
    rf_column *wide;
    RF_ALLOC(cx, scratch, wide, node->wide_count);
    for (int c = 0; c < node->probe_count; c++)
        wide[c] = batch->columns[c];
    batch->columns = wide;
    batch->column_count = node->wide_count;
    if (node->spec.kind == RF_JOIN_LEFT &&
        rf_bits_find(matched->values.data, 0, ids.values.count, false) < ids.values.count)
        ids.values.validity = matched->values.data;
    if (is_sparse(&batch->selection))
        RF_TRY(pack_matches(self, matched, &ids, batch, wide));
    RF_TRY(rf_join_table_rows(cx, scratch, &self->build->table, &ids.values));
    return rf_join_attach(self, &ids, wide);
}

rf_status rf_join_next_unique(rf_join_operator *self, rf_batch *out) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const rf_batch *pulled;
    RF_TRY(rf_pull(self->base.input, &pulled));
    if (!pulled)
        return RF_OK;
    rf_batch batch = *pulled;
    rf_column ids, matched;
    rf_selection all = rf_select_all(batch.row_count);
    const bool packs = packs_keys(&self->node->spec, &batch);
    RF_TRY(rf_join_find(self, scratch, batch.columns, packs ? &batch.selection : &all, &ids));
    RF_TRY(find_matched(cx, scratch, &ids, &matched));
    if (self->node->spec.kind == RF_JOIN_INNER)
        RF_TRY(packs ? rf_selection_refine(cx, scratch, &batch.selection, &matched)
                     : rf_selection_intersect(cx, scratch, &batch.selection, &matched));
    if (batch.selection.selected_count == 0) {
        *out = (rf_batch){.row_count = batch.row_count, .selection = batch.selection};
        return RF_OK;
    }
    if (self->node->reads_build)
        RF_TRY(add_build(self, &matched, ids, &batch));
    if (self->condition)
        RF_TRY(rf_evaluate_filter(cx, scratch, self->condition, &batch));
    return rf_join_give(self, &batch, out);
}
