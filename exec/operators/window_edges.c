#include "exec/operators/window_edges.h"

#include <string.h>

static int64_t start_count(const rf_edges *edges) {
    return edges->starts.size / 8;
}

rf_status rf_edges_create(rf_context *cx, rf_arena *arena, rf_edges *out) {
    const int64_t first = 0;
    *out = (rf_edges){.arena = arena};
    return rf_buffer_append(cx, arena, &out->starts, &first, sizeof first);
}

static bool differs_from_next(const rf_column *column, int64_t row) {
    const rf_value a = rf_column_get(column, row), b = rf_column_get(column, row + 1);
    if (a.is_null || b.is_null)
        return a.is_null != b.is_null;
    return rf_value_compare(column->values.type, &a, &b) != 0;
}

/* Different bits may be equal values: two codes, two NaNs or the two zeros. */
rf_status rf_mark_changes(rf_context *cx, rf_arena *scratch, const rf_column *column,
                          uint64_t *changes) {
    rf_column own = *column;
    uint64_t *found;
    RF_TRY(rf_vector_changes(cx, scratch, rf_column_entry_vector(&own), &found));
    const bool is_exact = !rf_column_has_codes(column) && !rf_lane_is_float(column->values.lane) &&
                          column->values.lane != RF_LANE_BOX;
    const int64_t count = column->row_count - 1;
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        uint64_t bits = rf_bits_word(found, word, count) & ~changes[word];
        for (uint64_t unsure = is_exact ? 0 : bits; unsure; unsure &= unsure - 1)
            if (!differs_from_next(column, word * 64 + __builtin_ctzll(unsure)))
                bits ^= unsure & -unsure;
        changes[word] |= bits;
    }
    return RF_OK;
}

rf_status rf_edges_add(rf_context *cx, rf_edges *edges, const uint64_t *changes, int64_t count,
                       int64_t first_row) {
    if (edges->passed * 2 > start_count(edges)) {
        edges->starts.size -= edges->passed * 8;
        memmove(edges->starts.data, (int64_t *)edges->starts.data + edges->passed,
                (size_t)edges->starts.size);
        edges->passed = 0;
    }
    RF_TRY(rf_buffer_reserve(cx, edges->arena, &edges->starts, count * 8));
    int64_t *next = (int64_t *)edges->starts.data + start_count(edges);
    edges->starts.size +=
        8 * cx->simd->move->positions(changes, count, first_row, RF_LANE_I64, next);
    return RF_OK;
}

int64_t rf_edges_last(const rf_edges *edges) {
    return ((const int64_t *)edges->starts.data)[start_count(edges) - 1];
}

int64_t rf_edges_pass(rf_edges *edges, int64_t row) {
    const int64_t *starts = edges->starts.data;
    edges->passed = rf_first_above(starts, RF_LANE_I64, start_count(edges), row) - 1;
    return starts[edges->passed];
}

/* The groups are runs, and their starts and ends are the values of two columns to expand. */
rf_status rf_edges_extents(rf_context *cx, rf_arena *arena, rf_edges *edges, int64_t first_row,
                           int64_t count, int64_t end_row, rf_extents *out) {
    RF_TRY(rf_buffer_reserve(cx, edges->arena, &edges->starts, 8));
    rf_edges_pass(edges, first_row);
    int64_t *starts = (int64_t *)edges->starts.data + edges->passed;
    const int64_t left = start_count(edges) - edges->passed;
    starts[left] = end_row;
    const int64_t run_count = rf_first_above(starts, RF_LANE_I64, left, first_row + count - 1);
    int64_t *run_ends, *firsts, *ends;
    RF_ALLOC(cx, arena, run_ends, run_count);
    RF_ALLOC(cx, arena, firsts, count);
    RF_ALLOC(cx, arena, ends, count);
    cx->simd->runs->rebase(starts + 1, RF_LANE_I64, run_count, first_row, run_ends);
    run_ends[run_count - 1] = count;
    cx->simd->runs->expand(starts, 8, run_ends, run_count, firsts);
    cx->simd->runs->expand(starts + 1, 8, run_ends, run_count, ends);
    *out = (rf_extents){firsts, ends};
    return RF_OK;
}
