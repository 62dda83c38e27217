/* Listing pairs of a probe entry and a build row, a batch of them at a time, whatever the fan-out.
 *
 * If the keys and all the probe's columns have runs, a pair stands for a whole run. Only where the
 * order would show does a run with several matches come out row by row.
 *
 * A left join ends the pairs of a probe row with a *blank*, which has no build row. It is selected
 * just if no pair before it met the condition, so unmatched rows come out in their places. */
#include <string.h>

#include "exec/operators/join_probe.h"

typedef struct pair_list {
    int64_t count, capacity;
    int32_t *entries; /* of the probe */
    int32_t *places;  /* in the table's list of rows; -1 for a blank */
    int64_t *lengths; /* NULL if the probe has rows */
} pair_list;

/* Where the build rows of a key lie in the table's list. */
typedef struct rf_matches {
    int32_t first, count;
} rf_matches;

/* A loop of its own, without branches, so that its cache misses overlap. */
static rf_status find_matches(rf_context *cx, rf_arena *arena, const rf_join_table *table,
                              rf_pair_cursor *cursor) {
    const int32_t *ids = cursor->probe.columns[--cursor->probe.column_count].values.data;
    const int32_t *starts = table->starts;
    rf_matches *matches;
    RF_ALLOC(cx, arena, matches, cursor->probe.count);
    for (int64_t i = 0; i < cursor->probe.count; i++) {
        const int32_t found = ids[i] == RF_NO_GROUP ? 0 : -1, id = ids[i] & found;
        matches[i] = starts ? (rf_matches){starts[id], (starts[id + 1] - starts[id]) & found}
                            : (rf_matches){id, 1 & found};
    }
    cursor->matches = matches;
    return RF_OK;
}

/* Pulls a probe batch and looks it up. At the end of the input, the cursor stays at its end. */
static rf_status start_batch(rf_join_operator *self) {
    rf_context *cx = self->base.worker->cx;
    const rf_batch *pulled;
    RF_TRY(rf_pull(self->base.input, &pulled));
    if (!pulled)
        return RF_OK;
    rf_arena_reset(self->held);
    rf_batch batch = *pulled;
    rf_column *columns;
    RF_ALLOC(cx, self->held, columns, batch.column_count + 1);
    int count = 0;
    for (int c = 0; c < batch.column_count; c++)
        if (self->node->is_read[c])
            RF_TRY(rf_selection_pack(cx, self->held, &batch.selection, &batch.columns[c],
                                     &columns[count++]));
    RF_TRY(rf_join_find(self, self->held, batch.columns, &batch.selection, &columns[count++]));
    const int64_t row_count = batch.selection.selected_count;
    const rf_batch found = {row_count, count, columns, rf_select_all(row_count), batch.morsel};
    self->cursor = (rf_pair_cursor){.morsel = batch.morsel};
    RF_TRY(rf_entries_of_batch(cx, self->held, &found, &self->cursor.probe));
    return find_matches(cx, self->held, &self->build->table, &self->cursor);
}

static int64_t count_pairs(const rf_join_operator *self, rf_matches matches) {
    const bool is_left = self->node->spec.kind == RF_JOIN_LEFT;
    return matches.count + (is_left & (self->condition != NULL || matches.count == 0));
}

/* Lists the pairs of a probe entry, from the cursor's on, as far as there is `room`. Gives whether
 * that was all. It writes whole blocks, so that the number of a few matches is not a branch. */
RF_INLINE bool add_pairs(rf_pair_cursor *at, int64_t pair_count, int64_t room, pair_list *list) {
    enum { BLOCK = 8 };
    const rf_matches matches = at->matches[at->entry];
    const int64_t count = rf_min64(pair_count - at->match, room);
    int32_t *entries = list->entries + list->count, *places = list->places + list->count;
    int64_t done = 0;
    do {
        const uint32_t first = (uint32_t)(matches.first + at->match + done);
        for (uint32_t i = 0; i < BLOCK; i++)
            entries[done + i] = (int32_t)at->entry;
        for (uint32_t i = 0; i < BLOCK; i++)
            places[done + i] = (int32_t)(first + i);
        done += BLOCK;
    } while (done < count);
    places[rf_min64(matches.count - at->match, count)] = -1; /* the blank, or past the end */
    list->count += count;
    at->match = at->match + count < pair_count ? at->match + count : 0;
    return at->match == 0 && (count > 0 || pair_count == 0);
}

/* These two list pairs until the list is full or the probe batch is done. */

static void list_pairs_of_rows(rf_join_operator *self, pair_list *list) {
    rf_pair_cursor at = self->cursor;
    pair_list own = *list;
    while (at.entry < at.probe.count &&
           add_pairs(&at, count_pairs(self, at.matches[at.entry]), own.capacity - own.count, &own))
        at.entry++;
    self->cursor = at;
    *list = own;
}

static void list_pairs_of_runs(rf_join_operator *self, pair_list *list) {
    const rf_join_node *node = self->node;
    const bool order_shows = node->gives_build && !node->spec.any_order;
    rf_pair_cursor *at = &self->cursor;
    for (int64_t row_count = 0; at->entry < at->probe.count;) {
        const int64_t length = at->probe.lengths[at->entry], first = list->count;
        const int64_t step = order_shows && at->matches[at->entry].count > 1 ? 1 : length;
        int64_t pair_count = count_pairs(self, at->matches[at->entry]), weight = step;
        if (!node->reads_build && !self->condition && pair_count > 1 &&
            length <= INT64_MAX / pair_count) {
            weight = length * pair_count; /* nothing tells the pairs apart */
            pair_count = 1;
        }
        const int64_t room = rf_min64(list->capacity - first, (INT64_MAX - row_count) / weight);
        const bool is_done = add_pairs(at, pair_count, room, list);
        for (int64_t i = first; i < list->count; i++)
            row_count += list->lengths[i] = weight;
        if (!is_done)
            return;
        at->row = at->row + step < length ? at->row + step : 0;
        at->entry += at->row == 0;
    }
}

/* The build rows of the pairs, with nulls for the blanks. */
static rf_status build_rows(rf_join_operator *self, const pair_list *list, rf_vector *out) {
    rf_context *cx = self->base.worker->cx;
    *out = (rf_vector){&rf_type_int32, RF_LANE_I32, list->count, .data = list->places};
    if (self->node->spec.kind == RF_JOIN_LEFT) {
        uint64_t *validity;
        RF_ALLOC(cx, self->base.scratch, validity, rf_word_count(list->count));
        cx->simd->compare->range(list->places, RF_LANE_I32, list->count, 0, INT32_MAX, validity);
        out->validity = validity;
    }
    if (!self->node->reads_build)
        return RF_OK;
    return rf_join_table_rows(cx, self->base.scratch, &self->build->table, out);
}

/* The pairs as a wide batch, and their build rows. */
static rf_status fetch_pairs(rf_join_operator *self, const pair_list *list, rf_batch *wide,
                             rf_column *rows) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const rf_vector positions = {&rf_type_int32, RF_LANE_I32, list->count, .data = list->entries};
    rf_entries pairs = self->cursor.probe;
    pairs.lengths = NULL;
    RF_TRY(rf_entries_take(cx, scratch, &pairs, &positions, &pairs));
    rf_column *columns;
    RF_ALLOC(cx, scratch, columns, self->node->wide_count + 1);
    rf_vector row_numbers;
    RF_TRY(build_rows(self, list, &row_numbers));
    for (int c = 0, next = 0; c <= self->node->probe_count; c++) {
        const bool is_read = c < self->node->probe_count && self->node->is_read[c];
        columns[c] = is_read ? pairs.columns[next++] : rf_column_flat(row_numbers);
    }
    pairs = (rf_entries){list->count, self->node->probe_count + 1, columns, list->lengths};
    RF_TRY(rf_entries_to_batch(cx, scratch, &pairs, wide));
    *rows = wide->columns[self->node->probe_count];
    memcpy(columns, wide->columns, (size_t)self->node->probe_count * sizeof *columns);
    wide->columns = columns;
    wide->column_count = self->node->wide_count;
    wide->morsel = self->cursor.morsel;
    return rf_join_attach(self, rows, columns);
}

/* A bit for each pair that is selected. */
static rf_status selected_pairs(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                                const rf_column *rows, const uint64_t **out) {
    if (!rows->ends)
        return rf_selection_mask(cx, arena, selection, out);
    int64_t *weights;
    uint64_t *bits;
    RF_TRY(rf_selection_weights(cx, arena, selection, rows->ends, rows->values.count, &weights));
    RF_TRY(rf_weighty_runs(cx, arena, weights, rows->values.count, &bits));
    *out = bits;
    return RF_OK;
}

/* Selects the pairs that meet the condition, and the blanks of the rows that have no such pair. */
static rf_status filter_left(rf_join_operator *self, const rf_column *rows, rf_batch *wide) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    const int64_t count = rows->values.count;
    const uint64_t *is_pair = rows->values.validity, *passed;
    rf_column chosen = *rows;
    chosen.values = (rf_vector){&rf_type_bool, RF_LANE_BIT, count, .data = is_pair};
    RF_TRY(rf_select_true(cx, scratch, &chosen, &wide->selection));
    if (wide->selection.selected_count > 0)
        RF_TRY(rf_evaluate_filter(cx, scratch, self->condition, wide));
    RF_TRY(selected_pairs(cx, scratch, &wide->selection, rows, &passed));
    uint64_t *kept;
    RF_NEW(cx, scratch, kept, rf_word_count(count));
    bool has_match = self->cursor.has_match;
    for (int64_t i = 0; i < count; i++) {
        const bool is_blank = !rf_bit(is_pair, i), passes = rf_bit_or_all(passed, i);
        kept[i >> 6] |= (uint64_t)(passes | (is_blank & !has_match)) << (i & 63);
        has_match = !is_blank && (has_match || passes);
    }
    self->cursor.has_match = has_match;
    chosen.values.data = kept;
    return rf_select_true(cx, scratch, &chosen, &wide->selection);
}

rf_status rf_join_next_pairs(rf_join_operator *self, rf_batch *out) {
    rf_context *cx = self->base.worker->cx;
    rf_arena *scratch = self->base.scratch;
    pair_list list = {.capacity = self->base.worker->run->options.batch_entries};
    RF_ALLOC(cx, scratch, list.entries, list.capacity);
    RF_ALLOC(cx, scratch, list.places, list.capacity);
    while (list.count == 0) {
        if (self->cursor.entry == self->cursor.probe.count)
            RF_TRY(start_batch(self));
        if (self->cursor.entry == self->cursor.probe.count)
            return RF_OK;
        if (self->cursor.probe.lengths) {
            if (!list.lengths)
                RF_ALLOC(cx, scratch, list.lengths, list.capacity);
            list_pairs_of_runs(self, &list);
        } else {
            list_pairs_of_rows(self, &list);
        }
    }
    if (!self->cursor.probe.lengths)
        list.lengths = NULL;
    rf_batch wide;
    rf_column rows;
    RF_TRY(fetch_pairs(self, &list, &wide, &rows));
    if (self->condition && self->node->spec.kind == RF_JOIN_LEFT)
        RF_TRY(filter_left(self, &rows, &wide));
    else if (self->condition)
        RF_TRY(rf_evaluate_filter(cx, scratch, self->condition, &wide));
    return rf_join_give(self, &wide, out);
}
