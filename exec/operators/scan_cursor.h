/* A scan's place in one column of a table. Rows only ever rise, so the cursor walks forward: to the
 * next segment, and within runs by steps that double. It never searches from the start. */
#ifndef RF_EXEC_OPERATORS_SCAN_CURSOR_H
#define RF_EXEC_OPERATORS_SCAN_CURSOR_H

#include "exec/table/table.h"

typedef struct rf_scan_cursor {
    const rf_segment *segment;
    int64_t run; /* within the segment, if that has runs */
} rf_scan_cursor;

RF_INLINE int64_t rf_segment_end(const rf_segment *segment) {
    return segment->first_row + segment->array->row_count;
}

RF_INLINE bool rf_scan_cursor_has_runs(const rf_scan_cursor *cursor) {
    return cursor->segment->array->layout == RF_LAYOUT_RUNS;
}

/* Moves to the segment that holds `row`. The functions below need that done first. */
RF_INLINE void rf_scan_cursor_enter(rf_scan_cursor *cursor, int64_t row) {
    for (; rf_segment_end(cursor->segment) <= row; cursor->run = 0)
        cursor->segment++;
}

/* The row at which `entry_count` entries from `row` on end, or the segment does. */
int64_t rf_scan_cursor_reach(rf_scan_cursor *cursor, int64_t row, int64_t entry_count);
/* The first row from `row` on, up to `end`, that is not in a run of values outside [low, high]. */
int64_t rf_scan_cursor_skip(rf_scan_cursor *cursor, int64_t row, int64_t end, int64_t low,
                            int64_t high);
/* The rows [row, end), after rf_scan_cursor_reach from that row. */
RF_MUST_CHECK rf_status rf_scan_cursor_read(rf_context *cx, rf_arena *arena, rf_scan_cursor *cursor,
                                            int64_t row, int64_t end, rf_column *out);

#endif
