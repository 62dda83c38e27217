#include "kernels/compute/fold.h"

#include "kernels/base/thresholds.h"
#include "kernels/compute/recode.h"

rf_status rf_group_rows(rf_context *cx, rf_arena *scratch, rf_groups *groups, const rf_column *keys,
                        int key_count, const rf_selection *selection, rf_grouping *out) {
    static const int32_t only_group = 0;
    *out = (rf_grouping){.selection = *selection, .group_count = 1};
    if (key_count == 0) {
        const rf_vector id = {
            .type = &rf_type_int32, .lane = RF_LANE_I32, .count = 1, .data = &only_group};
        return rf_column_constant(cx, scratch, &id, selection->row_count, &out->ids);
    }
    rf_column *aligned;
    RF_NEW(cx, scratch, aligned, key_count);
    for (int i = 0; i < key_count; i++)
        aligned[i] = keys[i];
    RF_TRY(rf_find_long_runs(cx, scratch, aligned, key_count));
    bool has_rows = false;
    for (int i = 0; i < key_count; i++)
        has_rows |= !aligned[i].ends;
    for (int i = 0; i < key_count && has_rows; i++)
        RF_TRY(rf_code_runs(cx, scratch, &aligned[i]));
    RF_TRY(rf_columns_align(cx, scratch, aligned, key_count));
    const int64_t entry_count = rf_column_entry_count(aligned);

    /* An entry without selected rows must not found a group. */
    const uint64_t *selected = NULL;
    if (!aligned->ends) {
        RF_TRY(rf_selection_mask(cx, scratch, selection, &selected));
    } else if (selection->kind != RF_SELECT_ALL) {
        int64_t *weights;
        uint64_t *weighty;
        RF_TRY(rf_selection_weights(cx, scratch, selection, aligned->ends, entry_count, &weights));
        RF_TRY(rf_weighty_runs(cx, scratch, weights, entry_count, &weighty));
        selected = weighty;
    }
    out->ids = (rf_column){.row_count = selection->row_count, .ends = aligned->ends};
    int32_t *ids =
        rf_vector_make(cx, scratch, &rf_type_int32, RF_LANE_I32, entry_count, &out->ids.values);
    RF_NEED(ids);
    RF_TRY(rf_groups_assign(cx, scratch, groups, aligned, selected, ids));
    out->group_count = rf_groups_count(groups);
    return RF_OK;
}

/* Runs that all belong to one group need no ids. */
static rf_status weigh_one_group(rf_context *cx, rf_arena *scratch, const rf_grouping *grouping,
                                 const rf_vector *values, int64_t *weights, rf_states *states) {
    const int32_t id = *(const int32_t *)grouping->ids.values.data;
    const int64_t run_count = values->count, none = 0;
    int64_t total = grouping->selection.selected_count;
    if (values->validity) {
        cx->simd->move->blend(values->validity, weights, 1, &none, 0, 8, run_count, weights);
        total = (int64_t)cx->simd->reduce->sum(weights, RF_LANE_I64, NULL, 0, run_count);
    }
    if (states->accumulator->weigh)
        return states->accumulator->weigh(cx, states, id, values, weights, total);
    uint64_t *counted;
    RF_TRY(rf_weighty_runs(cx, scratch, weights, run_count, &counted));
    return states->accumulator->reduce(cx, states, id, values, counted, 0, run_count);
}

static rf_status fold_weighted(rf_context *cx, rf_arena *scratch, const rf_grouping *grouping,
                               const rf_column *values, rf_states *states) {
    const rf_accumulator *accumulator = states->accumulator;
    const bool as_one =
        rf_column_is_constant(&grouping->ids) &&
        (accumulator->weigh || (accumulator->reduce && accumulator->ignores_repeats));
    rf_column pair[2] = {*values, grouping->ids};
    if (!as_one)
        RF_TRY(rf_columns_align(cx, scratch, pair, 2));
    const rf_vector *runs = &pair[0].values;
    int64_t *weights;
    RF_TRY(rf_selection_weights(cx, scratch, &grouping->selection, pair[0].ends, runs->count,
                                &weights));
    rf_tally(cx, RF_COUNTER_WEIGHTED, runs->count);
    return as_one ? weigh_one_group(cx, scratch, grouping, runs, weights, states)
                  : accumulator->scatter(cx, states, runs, pair[1].values.data, weights);
}

static rf_status fold_segmented(rf_context *cx, rf_arena *scratch, rf_grouping *grouping,
                                const rf_vector *rows, rf_states *states) {
    const int32_t *ids = grouping->ids.values.data;
    const int64_t *ends = grouping->ids.ends, run_count = grouping->ids.values.count;
    const uint64_t *counted;
    RF_TRY(rf_selection_mask(cx, scratch, &grouping->selection, &counted));
    RF_TRY(rf_bits_and(cx, scratch, counted, rows->validity, rows->count, &counted));
    for (int64_t run = 0, first = 0; run < run_count; first = ends[run++])
        if (ids[run] != RF_NO_GROUP)
            RF_TRY(
                states->accumulator->reduce(cx, states, ids[run], rows, counted, first, ends[run]));
    rf_tally(cx, RF_COUNTER_SEGMENTED, run_count);
    return RF_OK;
}

static rf_status make_row_ids(rf_context *cx, rf_arena *scratch, rf_grouping *grouping) {
    const int32_t none = RF_NO_GROUP;
    rf_vector ids = grouping->ids.values;
    if (grouping->ids.ends)
        RF_TRY(rf_vector_expand(cx, scratch, &ids, grouping->ids.ends, &ids));
    grouping->row_ids = ids.data;
    if (!grouping->ids.ends || grouping->selection.kind == RF_SELECT_ALL)
        return RF_OK;
    const uint64_t *selected;
    int32_t *masked;
    RF_TRY(rf_selection_mask(cx, scratch, &grouping->selection, &selected));
    RF_ALLOC(cx, scratch, masked, ids.count);
    cx->simd->move->blend(selected, ids.data, 1, &none, 0, 4, ids.count, masked);
    grouping->row_ids = masked;
    return RF_OK;
}

static rf_status make_group_masks(rf_context *cx, rf_arena *scratch, rf_grouping *grouping) {
    const int64_t row_count = grouping->ids.row_count;
    int8_t *ids;
    RF_ALLOC(cx, scratch, ids, row_count);
    cx->simd->math->convert(grouping->row_ids, RF_LANE_I32, RF_LANE_I8, row_count, ids);
    RF_NEW(cx, scratch, grouping->group_masks, grouping->group_count);
    for (int64_t id = 0; id < grouping->group_count; id++) {
        uint64_t *mask;
        RF_ALLOC(cx, scratch, mask, rf_word_count(row_count));
        cx->simd->compare->range(ids, RF_LANE_I8, row_count, id, id, mask);
        grouping->group_masks[id] = mask;
    }
    return RF_OK;
}

/* With few groups, rows that follow each other keep waiting on the same state. One masked pass for
 * each group is then faster. */
static rf_status fold_scattered(rf_context *cx, rf_arena *scratch, rf_grouping *grouping,
                                const rf_vector *rows, rf_states *states) {
    rf_tally(cx, RF_COUNTER_SCATTERED, grouping->selection.selected_count);
    if (!grouping->row_ids)
        RF_TRY(make_row_ids(cx, scratch, grouping));
    const bool has_few_groups =
        grouping->group_count * RF_REGISTER_BYTES_PER_MASKED_GROUP <= cx->simd->register_bytes;
    if (!has_few_groups || !states->accumulator->reduce || rows->lane == RF_LANE_I128)
        return states->accumulator->scatter(cx, states, rows, grouping->row_ids, NULL);
    if (!grouping->group_masks)
        RF_TRY(make_group_masks(cx, scratch, grouping));
    for (int32_t id = 0; id < grouping->group_count; id++) {
        const uint64_t *counted;
        RF_TRY(rf_bits_and(cx, scratch, grouping->group_masks[id], rows->validity, rows->count,
                           &counted));
        RF_TRY(states->accumulator->reduce(cx, states, id, rows, counted, 0, rows->count));
    }
    return RF_OK;
}

static bool compares_strings(const rf_column *values, const rf_accumulator *accumulator) {
    return accumulator->ignores_repeats && accumulator->reduce &&
           rf_lane_width(values->values.lane) == 16 && !rf_lane_is_integer(values->values.lane);
}

/* min and max of strings under codes: notes which codes occur in which group, and then compares
 * only the dictionary's values. */
static bool suits_dictionary(const rf_grouping *grouping, const rf_column *values,
                             const rf_accumulator *accumulator) {
    return compares_strings(values, accumulator) && !values->ends && rf_column_has_codes(values) &&
           values->values.count > 0 &&
           values->values.count <= values->row_count / (grouping->group_count + 1);
}

static rf_status fold_dictionary(rf_context *cx, rf_arena *scratch, rf_grouping *grouping,
                                 const rf_column *column, rf_states *states) {
    const rf_vector *codes = &column->codes, *values = &column->values;
    const int32_t unused = 0; /* a slot of RF_NO_GROUP */
    int32_t *slots;
    int8_t *occurs;
    uint64_t *mask;
    if (!grouping->row_ids)
        RF_TRY(make_row_ids(cx, scratch, grouping));
    RF_ALLOC(cx, scratch, slots, codes->count);
    RF_ALLOC(cx, scratch, mask, rf_word_count(values->count));
    RF_NEW(cx, scratch, occurs, (grouping->group_count + 1) * values->count);
    cx->simd->math->add_digit(grouping->row_ids, RF_LANE_I32, codes->count, RF_NO_GROUP, 0, true,
                              slots);
    cx->simd->math->add_digit(codes->data, codes->lane, codes->count, 0, (int32_t)values->count,
                              false, slots);
    if (codes->validity)
        cx->simd->move->blend(codes->validity, slots, 1, &unused, 0, 4, codes->count, slots);
    for (int64_t i = 0, count = codes->count; i < count; i++)
        occurs[slots[i]] = 1;
    for (int32_t id = 0; id < grouping->group_count; id++) {
        const uint64_t *counted;
        cx->simd->compare->range(occurs + (id + 1) * values->count, RF_LANE_I8, values->count, 1, 1,
                                 mask);
        RF_TRY(rf_bits_and(cx, scratch, mask, values->validity, values->count, &counted));
        RF_TRY(states->accumulator->reduce(cx, states, id, values, counted, 0, values->count));
    }
    rf_tally(cx, RF_COUNTER_SCATTERED, grouping->selection.selected_count);
    return RF_OK;
}

/* The column without codes, and in the lane that the accumulator takes. */
static rf_status prepare_values(rf_context *cx, rf_arena *scratch,
                                const rf_accumulator *accumulator, const rf_column *values,
                                rf_column *out) {
    static const uint64_t word = 0;
    if (accumulator->ignores_values && !values->values.validity && !values->codes.validity) {
        const rf_vector any = {
            .type = &rf_type_bool, .lane = RF_LANE_BIT, .count = 1, .data = &word};
        return rf_column_constant(cx, scratch, &any, values->row_count, out);
    }
    RF_TRY(rf_column_resolve(cx, scratch, values, out));
    if (accumulator->takes_any_lane)
        return RF_OK;
    const rf_vector entries = out->values;
    if (entries.lane != RF_LANE_BIT)
        return rf_vector_to_computable(cx, scratch, &entries, &out->values);
    RF_TRY(rf_bits_as_integers(cx, scratch, entries.data, entries.count, &out->values));
    out->values.validity = entries.validity;
    return RF_OK;
}

rf_status rf_fold(rf_context *cx, rf_arena *scratch, rf_grouping *grouping, const rf_column *values,
                  rf_states *states) {
    const rf_accumulator *accumulator = states->accumulator;
    const rf_column *ids = &grouping->ids;
    RF_TRY(rf_states_reserve(cx, states, grouping->group_count));
    if (grouping->selection.selected_count == 0)
        return RF_OK;
    rf_column column = *values;
    if (!ids->ends && column.ends && compares_strings(&column, accumulator)) {
        RF_TRY(rf_code_runs(cx, scratch, &column));
        RF_TRY(rf_column_expand(cx, scratch, &column, &column));
    }
    if (suits_dictionary(grouping, &column, accumulator))
        return fold_dictionary(cx, scratch, grouping, &column, states);
    RF_TRY(prepare_values(cx, scratch, accumulator, &column, &column));
    if (column.values.count == column.row_count && column.row_count >= RF_BATCH_ENTRIES)
        column.ends = NULL; /* a batch of runs that are all one row long is flat already */
    if (ids->ends && column.ends && !accumulator->needs_rows)
        return fold_weighted(cx, scratch, grouping, &column, states);
    rf_vector rows;
    if (rf_column_is_constant(&column)) /* as for count(*): nothing is decoded */
        RF_TRY(rf_vector_expand(cx, scratch, &column.values, column.ends, &rows));
    else
        RF_TRY(rf_column_row_values(cx, scratch, &column, &rows));
    const bool has_long_runs = ids->ends && (ids->values.count - 1) * RF_SEGMENT_ROWS <= rows.count;
    return has_long_runs && accumulator->reduce
               ? fold_segmented(cx, scratch, grouping, &rows, states)
               : fold_scattered(cx, scratch, grouping, &rows, states);
}
