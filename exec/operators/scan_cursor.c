#include "exec/operators/scan_cursor.h"

/* Where a run ends, as a row of the table; at most the segment's end. */
RF_INLINE int64_t end_of_run(const rf_segment *segment, int64_t run) {
    const rf_array *runs = segment->array;
    const int64_t end = rf_lane_load(runs->data, runs->lane, run) - runs->offset;
    return segment->first_row + rf_min64(end, runs->row_count);
}

static void move_to_run(rf_scan_cursor *cursor, int64_t row) {
    const rf_segment *segment = cursor->segment;
    const rf_array *runs = segment->array;
    int64_t first = cursor->run, step = 1;
    for (; first + step < runs->run_count && end_of_run(segment, first + step - 1) <= row;
         step *= 2)
        first += step;
    const char *ends = (const char *)runs->data + first * rf_lane_width(runs->lane);
    cursor->run = first + rf_find_run(ends, runs->lane, rf_min64(step, runs->run_count - first) - 1,
                                      row - segment->first_row + runs->offset);
}

int64_t rf_scan_cursor_reach(rf_scan_cursor *cursor, int64_t row, int64_t entry_count) {
    const rf_segment *segment = cursor->segment;
    if (!rf_scan_cursor_has_runs(cursor))
        return row + rf_min64(entry_count, rf_segment_end(segment) - row);
    move_to_run(cursor, row);
    if (entry_count >= segment->array->run_count - cursor->run)
        return rf_segment_end(segment);
    return end_of_run(segment, cursor->run + entry_count - 1);
}

int64_t rf_scan_cursor_skip(rf_scan_cursor *cursor, int64_t row, int64_t end, int64_t low,
                            int64_t high) {
    const rf_array *values = cursor->segment->array->children;
    if (!rf_scan_cursor_has_runs(cursor) || values->layout != RF_LAYOUT_FIXED ||
        values->lane > RF_LANE_I64)
        return row;
    move_to_run(cursor, row);
    for (int64_t run = cursor->run; row < end; row = end_of_run(cursor->segment, run++)) {
        const int64_t value = rf_lane_load(values->data, values->lane, values->offset + run);
        cursor->run = run;
        if (low <= value && value <= high)
            return row;
    }
    return end;
}

rf_status rf_scan_cursor_read(rf_context *cx, rf_arena *arena, rf_scan_cursor *cursor, int64_t row,
                              int64_t end, rf_column *out) {
    const rf_segment *segment = cursor->segment;
    if (!rf_scan_cursor_has_runs(cursor))
        return rf_array_window(cx, arena, segment->array, row - segment->first_row, end - row, out);
    const int64_t first_run = cursor->run;
    move_to_run(cursor, end - 1);
    return rf_array_window_runs(cx, arena, segment->array, first_run, cursor->run - first_run + 1,
                                row - segment->first_row, end - row, out);
}
