#include "kernels/compute/recode.h"

#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/compute/groups.h"

enum { SMALL_NUMBERS = 1 << 16, SHORTEST_CODED_RUNS = 4, GLANCED_ROWS = 256 };

static bool is_small_number(const rf_context *cx, const rf_column *column) {
    const rf_vector *values = &column->values;
    if (rf_column_has_codes(column))
        return values->count <= SMALL_NUMBERS;
    if (values->lane > RF_LANE_I64)
        return values->lane == RF_LANE_BIT;
    const rf_bounds bounds = rf_vector_find_bounds(cx, values);
    return (uint64_t)bounds.max - (uint64_t)bounds.min < SMALL_NUMBERS;
}

rf_status rf_code_runs(rf_context *cx, rf_arena *arena, rf_column *column) {
    const int64_t run_count = rf_column_entry_count(column);
    if (!column->ends || run_count > column->row_count / SHORTEST_CODED_RUNS ||
        column->values.lane == RF_LANE_BOX || is_small_number(cx, column))
        return RF_OK;
    rf_groups *distinct;
    rf_vector codes;
    int32_t *ids = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I32, run_count, &codes);
    RF_NEED(ids);
    RF_TRY(rf_groups_create(cx, arena, &column->values.type, 1, true, &distinct));
    RF_TRY(rf_groups_assign(cx, arena, distinct, column, NULL, ids));
    const int64_t count = rf_groups_count(distinct);
    column->dictionary_id = NULL;
    RF_TRY(rf_groups_keys(cx, arena, distinct, 0, 0, count, &column->values));
    return rf_vector_to_lane(cx, arena, &codes, rf_lane_holding(0, count), &column->codes);
}

static rf_status starts_with_long_runs(rf_context *cx, rf_arena *arena, rf_column column,
                                       bool *out) {
    rf_vector start = *rf_column_entry_vector(&column);
    uint64_t *changes;
    start.count = GLANCED_ROWS;
    RF_TRY(rf_vector_changes(cx, arena, &start, &changes));
    *out = cx->simd->reduce->count_bits(changes, 0, GLANCED_ROWS) <= GLANCED_ROWS / RF_SEGMENT_ROWS;
    return RF_OK;
}

rf_status rf_find_long_runs(rf_context *cx, rf_arena *arena, rf_column *columns, int column_count) {
    bool are_long = columns->row_count >= 4 * (int64_t)GLANCED_ROWS;
    for (int i = 0; i < column_count && are_long; i++)
        if (!columns[i].ends)
            RF_TRY(starts_with_long_runs(cx, arena, columns[i], &are_long));
    if (!are_long)
        return RF_OK;
    rf_column *runs;
    RF_ALLOC(cx, arena, runs, column_count);
    for (int i = 0; i < column_count; i++) {
        runs[i] = columns[i];
        if (columns[i].ends)
            continue;
        RF_TRY(rf_column_merge_runs(cx, arena, &columns[i], &runs[i]));
        if (rf_column_entry_count(&runs[i]) > columns->row_count / RF_SEGMENT_ROWS)
            return RF_OK;
    }
    memcpy(columns, runs, (size_t)column_count * sizeof *runs);
    return RF_OK;
}
