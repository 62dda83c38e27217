/* Lining up columns whose runs differ, so that a value kernel can take them entry by entry. The
 * cost is the total number of runs, however many rows they stand for. */
#include <string.h>

#include "kernels/column/column.h"

rf_status rf_merge_ends(rf_context *cx, rf_arena *arena, const int64_t *a, int64_t a_count,
                        const int64_t *b, int64_t b_count, rf_merged_runs *out) {
    const int64_t room = a_count + b_count + 8;
    int32_t *a_runs = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, room, &out->a_runs);
    RF_NEED(a_runs);
    int32_t *b_runs = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, room, &out->b_runs);
    RF_NEED(b_runs);
    RF_ALLOC(cx, arena, out->ends, room);
    out->a_runs.count = out->b_runs.count =
        cx->simd->runs->merge(a, a_count, b, b_count, out->ends, a_runs, b_runs);
    rf_tally(cx, RF_COUNTER_RUNS_ALIGNED, out->a_runs.count);
    return RF_OK;
}

static bool same_ends(const rf_column *a, const rf_column *b) {
    const int64_t run_count = rf_column_entry_count(a);
    return run_count == rf_column_entry_count(b) &&
           (a->ends == b->ends || memcmp(a->ends, b->ends, (size_t)run_count * 8) == 0);
}

static rf_status split_runs(rf_context *cx, rf_arena *arena, rf_column *column,
                            const rf_vector *runs, const int64_t *ends) {
    rf_vector *entries = rf_column_entry_vector(column);
    column->ends = ends;
    return entries->count == runs->count ? RF_OK
                                         : rf_vector_take(cx, arena, entries, runs, entries);
}

static rf_status repeat_constant(rf_context *cx, rf_arena *arena, rf_column *constant,
                                 const rf_column *model) {
    const int64_t run_count = rf_column_entry_count(model);
    rf_vector *entries = rf_column_entry_vector(constant);
    constant->ends = model->ends;
    return rf_vector_expand(cx, arena, entries, &run_count, entries);
}

/* Adds columns[last] to those before it, which are aligned already. */
static rf_status align_next(rf_context *cx, rf_arena *arena, rf_column *columns, int last) {
    rf_column *next = &columns[last];
    if (same_ends(&columns[0], next)) {
        next->ends = columns[0].ends;
        return RF_OK;
    }
    if (rf_column_is_constant(next))
        return repeat_constant(cx, arena, next, &columns[0]);
    if (rf_column_is_constant(&columns[0])) {
        for (int i = 0; i < last; i++)
            RF_TRY(repeat_constant(cx, arena, &columns[i], next));
        return RF_OK;
    }
    rf_merged_runs merged;
    RF_TRY(rf_merge_ends(cx, arena, columns[0].ends, rf_column_entry_count(&columns[0]), next->ends,
                         rf_column_entry_count(next), &merged));
    for (int i = 0; i < last; i++)
        RF_TRY(split_runs(cx, arena, &columns[i], &merged.a_runs, merged.ends));
    return split_runs(cx, arena, next, &merged.b_runs, merged.ends);
}

rf_status rf_columns_align(rf_context *cx, rf_arena *arena, rf_column *columns, int column_count) {
    bool all_runs = true;
    for (int i = 0; i < column_count; i++)
        all_runs = all_runs && columns[i].ends;
    for (int i = 0; i < column_count; i++) {
        if (!all_runs)
            RF_TRY(rf_column_expand(cx, arena, &columns[i], &columns[i]));
        else if (i > 0)
            RF_TRY(align_next(cx, arena, columns, i));
    }
    return RF_OK;
}
