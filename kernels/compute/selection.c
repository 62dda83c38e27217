#include "kernels/compute/selection.h"

#include <string.h>

#include "kernels/base/thresholds.h"

static rf_selection select_none(int64_t row_count) {
    return (rf_selection){.kind = RF_SELECT_SPANS, .row_count = row_count};
}

/* Takes over `mask`, and clears its bits past the last row. */
static rf_selection select_by_mask(const rf_context *cx, uint64_t *mask, int64_t row_count) {
    if (row_count & 63)
        mask[row_count >> 6] &= rf_low_bits(row_count & 63);
    const int64_t selected_count = cx->simd->reduce->count_bits(mask, 0, row_count);
    if (selected_count == row_count)
        return rf_select_all(row_count);
    return (rf_selection){.kind = RF_SELECT_MASK,
                          .row_count = row_count,
                          .selected_count = selected_count,
                          .mask = mask};
}

/* Bit i of `flips`: bit i of `truth` differs from the next, or is the last and set. Gives their
 * number. The two may be the same. */
static int64_t find_flips(const rf_context *cx, const uint64_t *truth, int64_t count,
                          uint64_t *flips) {
    const int64_t last = (count - 1) >> 6;
    for (int64_t word = 0; word < last; word++)
        flips[word] = truth[word] ^ (truth[word] >> 1 | truth[word + 1] << 63);
    const uint64_t end = truth[last] & rf_low_bits(count - last * 64);
    flips[last] = end ^ end >> 1;
    return cx->simd->reduce->count_bits(flips, 0, count);
}

/* A span starts or ends wherever a run's truth differs from the next one's. Overwrites `truth`. */
static rf_status select_by_runs(rf_context *cx, rf_arena *arena, uint64_t *truth,
                                const int64_t *ends, int64_t run_count, rf_selection *out) {
    const bool starts_true = truth[0] & 1;
    int64_t *edges;
    RF_ALLOC(cx, arena, edges, find_flips(cx, truth, run_count, truth) + 1);
    edges[0] = 0;
    const int64_t span_count =
        (starts_true + cx->simd->move->compress(ends, 8, truth, run_count, edges + starts_true)) /
        2;
    int64_t selected_count = 0;
    for (int64_t span = 0; span < span_count; span++)
        selected_count += edges[2 * span + 1] - edges[2 * span];
    *out = rf_select_all(ends[run_count - 1]);
    if (selected_count < out->row_count)
        *out = (rf_selection){.kind = RF_SELECT_SPANS,
                              .row_count = out->row_count,
                              .selected_count = selected_count,
                              .edges = edges,
                              .span_count = span_count};
    return RF_OK;
}

/* The entries of `condition` that are true and in `also`, which may be NULL. */
static rf_status select_entries(rf_context *cx, rf_arena *arena, const rf_column *condition,
                                const uint64_t *also, rf_selection *out) {
    rf_vector values;
    uint64_t *truth;
    RF_TRY(rf_column_entry_values(cx, arena, condition, &values));
    const int64_t word_count = rf_word_count(values.count);
    const uint64_t *bits = values.data;
    RF_TRY(rf_bits_and(cx, arena, values.validity, also, values.count, &also));
    RF_ALLOC(cx, arena, truth, word_count);
    for (int64_t word = 0; word < word_count; word++)
        truth[word] = also ? bits[word] & also[word] : bits[word];
    if (condition->ends && values.count > 0)
        return select_by_runs(cx, arena, truth, condition->ends, values.count, out);
    *out = select_by_mask(cx, truth, values.count);
    return RF_OK;
}

rf_status rf_select_true(rf_context *cx, rf_arena *arena, const rf_column *condition,
                         rf_selection *out) {
    return select_entries(cx, arena, condition, NULL, out);
}

/* Says whether `condition` is one run, and narrows the selection by it if so. */
static bool apply_constant(rf_selection *selection, const rf_column *condition) {
    if (!rf_column_is_constant(condition))
        return false;
    const rf_value value = rf_column_get(condition, 0);
    if (value.is_null || !value.integer)
        *selection = select_none(selection->row_count);
    return true;
}

rf_status rf_selection_intersect(rf_context *cx, rf_arena *arena, rf_selection *selection,
                                 const rf_column *condition) {
    if (apply_constant(selection, condition))
        return RF_OK;
    if (selection->kind == RF_SELECT_ALL)
        return rf_select_true(cx, arena, condition, selection);
    rf_column both[2];
    RF_TRY(rf_column_resolve(cx, arena, condition, &both[0]));
    RF_TRY(rf_selection_column(cx, arena, selection, &both[1]));
    for (int i = 0; i < 2; i++)
        if (!both[!i].ends)
            RF_TRY(rf_column_decode(cx, arena, &both[i], &both[i]));
    RF_TRY(rf_columns_align(cx, arena, both, 2));
    return select_entries(cx, arena, &both[0], both[1].values.data, selection);
}

/* Turns a mask into spans if those would be few for `row_count` rows. */
static rf_status prefer_spans(rf_context *cx, rf_arena *arena, int64_t row_count,
                              rf_selection *selection) {
    const bool starts_true = selection->mask[0] & 1;
    uint64_t *flips;
    int64_t *edges;
    RF_ALLOC(cx, arena, flips, rf_word_count(selection->row_count));
    const int64_t span_count =
        (starts_true + find_flips(cx, selection->mask, selection->row_count, flips)) / 2;
    if (span_count > row_count / RF_ROWS_PER_REFINED_SPAN)
        return RF_OK;
    RF_ALLOC(cx, arena, edges, 2 * span_count);
    edges[0] = 0;
    cx->simd->move->positions(flips, selection->row_count, 1, RF_LANE_I64, edges + starts_true);
    *selection = (rf_selection){RF_SELECT_SPANS, selection->row_count, selection->selected_count,
                                .edges = edges, .span_count = span_count};
    return RF_OK;
}

/* `inner` counts only the rows inside the spans of `outer`. One that crosses a gap is cut there. */
static rf_status refine_spans(rf_context *cx, rf_arena *arena, rf_selection *outer,
                              const rf_selection *inner) {
    int64_t *edges, count = 0, packed = 0; /* the rows in the outer spans before `around` */
    RF_ALLOC(cx, arena, edges, 2 * (outer->span_count + inner->span_count));
    const int64_t *around = outer->edges, *const last = inner->edges + 2 * inner->span_count;
    for (const int64_t *span = inner->edges; span < last;) {
        const int64_t length = around[1] - around[0];
        edges[count] = around[0] + rf_min64(rf_max64(span[0] - packed, 0), length);
        edges[count + 1] = around[0] + rf_min64(span[1] - packed, length);
        count += edges[count] < edges[count + 1] ? 2 : 0;
        const bool ends_inside = span[1] - packed <= length;
        span += ends_inside ? 2 : 0;
        around += ends_inside ? 0 : 2;
        packed += ends_inside ? 0 : length;
    }
    *outer = (rf_selection){RF_SELECT_SPANS, outer->row_count, inner->selected_count,
                            .edges = edges, .span_count = count / 2};
    return RF_OK;
}

rf_status rf_selection_refine(rf_context *cx, rf_arena *arena, rf_selection *selection,
                              const rf_column *condition) {
    if (apply_constant(selection, condition))
        return RF_OK;
    rf_selection inner;
    RF_TRY(rf_select_true(cx, arena, condition, &inner));
    if (inner.kind == RF_SELECT_ALL)
        return RF_OK;
    if (selection->kind == RF_SELECT_ALL || inner.selected_count == 0) {
        *selection = inner.selected_count ? inner : select_none(selection->row_count);
        return RF_OK;
    }
    if (selection->kind == RF_SELECT_SPANS && inner.kind == RF_SELECT_MASK)
        RF_TRY(prefer_spans(cx, arena, selection->row_count, &inner));
    if (selection->kind == RF_SELECT_SPANS && inner.kind == RF_SELECT_SPANS)
        return refine_spans(cx, arena, selection, &inner);
    const uint64_t *inner_mask, *outer_mask;
    uint64_t *mask;
    RF_TRY(rf_selection_mask(cx, arena, &inner, &inner_mask));
    RF_TRY(rf_selection_mask(cx, arena, selection, &outer_mask));
    RF_ALLOC(cx, arena, mask, rf_word_count(selection->row_count));
    cx->simd->move->deposit(inner_mask, outer_mask, selection->row_count, mask);
    *selection = select_by_mask(cx, mask, selection->row_count);
    return RF_OK;
}

/* The edges of spans are the ends of runs that are false and true in turn. */
rf_status rf_selection_column(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                              rf_column *out) {
    const int64_t row_count = selection->row_count;
    if (selection->kind == RF_SELECT_MASK) {
        *out = rf_column_flat((rf_vector){.type = &rf_type_bool,
                                          .lane = RF_LANE_BIT,
                                          .count = row_count,
                                          .data = selection->mask});
        return RF_OK;
    }
    const int64_t edge_count = 2 * selection->span_count;
    const bool starts_at_edge = edge_count > 0 && selection->edges[0] == 0;
    int64_t run_count = edge_count - starts_at_edge, *ends;
    RF_ALLOC(cx, arena, ends, run_count + 1);
    if (run_count > 0)
        memcpy(ends, selection->edges + starts_at_edge, (size_t)run_count * sizeof *ends);
    if ((run_count > 0 ? ends[run_count - 1] : 0) < row_count)
        ends[run_count++] = row_count;
    *out = (rf_column){.row_count = row_count, .ends = ends};
    void *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, run_count, &out->values);
    RF_NEED(bits);
    const bool starts_true = starts_at_edge || selection->kind == RF_SELECT_ALL;
    memset(bits, starts_true ? 0x55 : 0xAA, (size_t)rf_word_count(run_count) * 8);
    return RF_OK;
}

rf_status rf_selection_mask(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                            const uint64_t **out) {
    *out = selection->kind == RF_SELECT_MASK ? selection->mask : NULL;
    if (selection->kind != RF_SELECT_SPANS)
        return RF_OK;
    rf_column runs;
    RF_TRY(rf_selection_column(cx, arena, selection, &runs));
    RF_TRY(rf_vector_expand(cx, arena, &runs.values, runs.ends, &runs.values));
    *out = runs.values.data;
    return RF_OK;
}

/* Counts selected rows along the merged ends. The count after a run's last piece stays. */
static rf_status weigh_by_spans(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                                const int64_t *ends, int64_t run_count, int64_t *weights) {
    rf_column spans;
    rf_merged_runs merged;
    int64_t *selected_through;
    RF_TRY(rf_selection_column(cx, arena, selection, &spans));
    RF_TRY(rf_merge_ends(cx, arena, ends, run_count, spans.ends, spans.values.count, &merged));
    RF_ALLOC(cx, arena, selected_through, run_count);
    const int32_t *runs = merged.a_runs.data, *pieces = merged.b_runs.data;
    const int64_t starts_true = rf_bit(spans.values.data, 0), piece_count = merged.a_runs.count;
    const int64_t *piece_ends = merged.ends;
    for (int64_t i = 0, row = 0, selected = 0; i < piece_count; row = piece_ends[i++]) {
        selected += (piece_ends[i] - row) & -((pieces[i] ^ starts_true) & 1);
        selected_through[runs[i]] = selected;
    }
    cx->simd->runs->lengths(selected_through, run_count, weights);
    return RF_OK;
}

static rf_status weigh_by_mask(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                               const int64_t *ends, int64_t run_count, int64_t *weights) {
    const uint64_t *mask;
    int64_t *scratch;
    RF_TRY(rf_selection_mask(cx, arena, selection, &mask));
    RF_ALLOC(cx, arena, scratch, rf_word_count(selection->row_count));
    cx->simd->runs->count_bits(mask, ends, run_count, scratch, weights);
    return RF_OK;
}

rf_status rf_selection_weights(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                               const int64_t *ends, int64_t run_count, int64_t **out) {
    RF_ALLOC(cx, arena, *out, run_count);
    if (run_count <= 1)
        **out = selection->selected_count;
    else if (selection->kind == RF_SELECT_ALL)
        cx->simd->runs->lengths(ends, run_count, *out);
    else if (selection->kind == RF_SELECT_SPANS &&
             selection->row_count / RF_MASK_ROWS_PER_RUN > run_count)
        return weigh_by_spans(cx, arena, selection, ends, run_count, *out);
    else
        return weigh_by_mask(cx, arena, selection, ends, run_count, *out);
    return RF_OK;
}

rf_status rf_weighty_runs(rf_context *cx, rf_arena *arena, const int64_t *weights,
                          int64_t run_count, uint64_t **out) {
    RF_ALLOC(cx, arena, *out, rf_word_count(run_count));
    cx->simd->compare->range(weights, RF_LANE_I64, run_count, 1, INT64_MAX, *out);
    return RF_OK;
}

/* Each run shrinks to its selected rows, and those without any go. */
static rf_status pack_runs(rf_context *cx, rf_arena *arena, const rf_selection *selection,
                           rf_column *column) {
    rf_vector *entries = rf_column_entry_vector(column);
    int64_t *weights, *ends;
    uint64_t *kept;
    RF_TRY(rf_selection_weights(cx, arena, selection, column->ends, entries->count, &weights));
    RF_TRY(rf_weighty_runs(cx, arena, weights, entries->count, &kept));
    RF_ALLOC(cx, arena, ends, entries->count);
    const int64_t run_count = cx->simd->move->compress(weights, 8, kept, entries->count, ends);
    for (int64_t run = 0, row = 0; run < run_count; run++)
        ends[run] = row += ends[run];
    column->ends = ends;
    return rf_vector_compress(cx, arena, entries, kept, run_count, entries);
}

static void move_by_spans(const rf_simd *simd, const void *how, const void *values, int width,
                          int64_t count, void *out) {
    const rf_selection *selection = how;
    if (width > 0) {
        simd->runs->copy_spans(values, width, count, selection->edges, selection->span_count, out);
        return;
    }
    for (int64_t span = 0, done = 0; span < selection->span_count; span++) {
        const int64_t first = selection->edges[2 * span], end = selection->edges[2 * span + 1];
        rf_bits_copy(out, done, values, first, end - first);
        done += end - first;
    }
}

static rf_status pack_rows(rf_context *cx, rf_arena *arena, rf_selection *selection,
                           rf_vector *rows) {
    const int64_t kept = selection->selected_count;
    rf_tally(cx, RF_COUNTER_ROWS_PACKED, kept);
    if (selection->kind == RF_SELECT_SPANS && selection->span_count == 1)
        return rf_vector_slice(cx, arena, rows, selection->edges[0], kept, rows);
    if (selection->kind == RF_SELECT_SPANS)
        return rf_vector_move(cx, arena, rows, kept, move_by_spans, selection, rows);
    if (kept > selection->row_count / RF_GATHER_BELOW || selection->row_count > INT32_MAX)
        return rf_vector_compress(cx, arena, rows, selection->mask, kept, rows);
    if (!selection->positions) {
        int32_t *positions;
        RF_ALLOC(cx, arena, positions, kept);
        cx->simd->move->positions(selection->mask, selection->row_count, 0, RF_LANE_I32, positions);
        selection->positions = positions;
    }
    const rf_vector positions = {.lane = RF_LANE_I32, .count = kept, .data = selection->positions};
    return rf_vector_take(cx, arena, rows, &positions, rows);
}

rf_status rf_selection_pack(rf_context *cx, rf_arena *arena, rf_selection *selection,
                            const rf_column *column, rf_column *out) {
    *out = *column;
    if (selection->kind == RF_SELECT_ALL)
        return RF_OK;
    out->row_count = selection->selected_count;
    return out->ends ? pack_runs(cx, arena, selection, out)
                     : pack_rows(cx, arena, selection, rf_column_entry_vector(out));
}
