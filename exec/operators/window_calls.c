#include "exec/operators/window_calls.h"

#include "kernels/compute/function.h"

/* An offset that can be added to a row number. No stream of rows gets that far. */
static int64_t bounded(int64_t offset) {
    const int64_t far = INT64_C(1) << 62;
    return rf_max64(-far, rf_min64(offset, far));
}

/* From the current row to the one that lag or lead reads. */
static int64_t distance_of(const rf_window_call *call) {
    return call->id == RF_WINDOW_LAG ? -bounded(call->offset) : bounded(call->offset);
}

void rf_reach_include(rf_reach *reach, const rf_window_call *call) {
    if (call->id == RF_WINDOW_LAG || call->id == RF_WINDOW_LEAD) {
        reach->behind = rf_max64(reach->behind, -distance_of(call));
        reach->ahead = rf_max64(reach->ahead, distance_of(call));
    } else if (call->id == RF_WINDOW_AGGREGATE) {
        const rf_frame frame = call->frame;
        reach->ahead = rf_max64(reach->ahead, bounded(rf_max64(frame.first, frame.last)));
        reach->uses_peers |= frame.by_peers;
        reach->awaits_peers |= frame.by_peers;
    } else {
        reach->uses_peers |= call->id != RF_WINDOW_ROW_NUMBER;
    }
}

rf_slider_input rf_call_input(const rf_window_call *call, const rf_column *held,
                              int64_t first_held) {
    return (rf_slider_input){call->argument < 0 ? NULL : &held[call->argument], first_held};
}

static rf_status rank_rows(rf_context *cx, rf_arena *arena, rf_window_id id, rf_call_state *state,
                           const rf_stretch *stretch, rf_vector *out) {
    const int64_t first_row = stretch->first_row, count = stretch->row_count;
    const int64_t *partitions = stretch->partitions.firsts, *peers = stretch->peers.firsts;
    int64_t *ranks, dense_rank = state->dense_rank;
    RF_NEED(ranks = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, count, out));
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = first_row + i;
        if (id == RF_WINDOW_DENSE_RANK)
            ranks[i] = dense_rank = (row == partitions[i] ? 0 : dense_rank) + (row == peers[i]);
        else
            ranks[i] = (id == RF_WINDOW_RANK ? peers[i] : row) - partitions[i] + 1;
    }
    state->dense_rank = dense_rank;
    out->bounds = (rf_bounds){true, 1, first_row + count};
    return RF_OK;
}

static rf_status shift_rows(rf_context *cx, rf_arena *arena, const rf_window_call *call,
                            const rf_stretch *stretch, rf_column *out) {
    const int64_t count = stretch->row_count, first_read = stretch->first_row + distance_of(call);
    const rf_extents partitions = stretch->partitions;
    rf_vector positions, exists;
    int64_t *data;
    uint64_t *bits;
    RF_NEED(data = rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, count, &positions));
    RF_NEED(bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, count, &exists));
    for (int64_t i = 0, first_held = stretch->first_held; i < count; i++) {
        const int64_t row = first_read + i;
        const bool is_inside = (row >= partitions.firsts[i]) & (row < partitions.ends[i]);
        data[i] = is_inside ? row - first_held : -1;
    }
    cx->simd->compare->range(data, RF_LANE_I64, count, 0, INT64_MAX, bits);
    for (int64_t i = 0; i < count; i++)
        data[i] = rf_max64(data[i], 0);
    const bool all_exist = rf_bits_find(bits, 0, count, false) == count;
    positions.validity = all_exist ? NULL : bits;
    *out = stretch->held[call->argument];
    out->row_count = count;
    rf_vector *moved = rf_column_entry_vector(out);
    RF_TRY(rf_vector_take(cx, arena, moved, &positions, moved));
    if (call->fallback < 0 || all_exist)
        return RF_OK;
    rf_column args[] = {rf_column_flat(exists), *out, {0}};
    RF_TRY(rf_column_slice(cx, arena, &stretch->held[call->fallback],
                           stretch->first_row - stretch->first_held, count, &args[2]));
    const rf_bound_function choose = {&rf_function_choose, out->values.type, NULL};
    return rf_apply(cx, arena, &choose, args, 3, NULL, out);
}

/* One end of each row's frame: `offset` rows from it, and inside its partition. */
static rf_status frame_edge(rf_context *cx, rf_arena *arena, const rf_stretch *stretch,
                            int64_t offset, const int64_t **out) {
    const rf_extents partitions = stretch->partitions;
    const int64_t first = stretch->first_row + offset, count = stretch->row_count;
    int64_t *edges;
    RF_ALLOC(cx, arena, edges, count);
    for (int64_t i = 0; i < count; i++)
        edges[i] = rf_max64(partitions.firsts[i], rf_min64(first + i, partitions.ends[i]));
    *out = edges;
    return RF_OK;
}

static rf_status aggregate_rows(rf_context *cx, rf_arena *arena, const rf_window_call *call,
                                rf_slider *slider, const rf_stretch *stretch, rf_vector *out) {
    const rf_frame frame = call->frame;
    rf_extents frames = frame.by_peers ? stretch->peers : stretch->partitions;
    if (frame.first == RF_UNBOUNDED_PRECEDING)
        frames.firsts = stretch->partitions.firsts;
    else if (!frame.by_peers)
        RF_TRY(frame_edge(cx, arena, stretch, bounded(frame.first), &frames.firsts));
    if (frame.last < frame.first)
        frames.ends = frames.firsts;
    else if (frame.last == RF_UNBOUNDED_FOLLOWING)
        frames.ends = stretch->partitions.ends;
    else if (!frame.by_peers)
        RF_TRY(frame_edge(cx, arena, stretch, bounded(frame.last) + 1, &frames.ends));
    return rf_slider_run(cx, arena, slider, rf_call_input(call, stretch->held, stretch->first_held),
                         frames.firsts, frames.ends, stretch->row_count, out);
}

rf_status rf_window_compute(rf_context *cx, rf_arena *arena, const rf_window_call *call,
                            rf_call_state *state, const rf_stretch *stretch, rf_column *out) {
    if (call->id == RF_WINDOW_LAG || call->id == RF_WINDOW_LEAD)
        return shift_rows(cx, arena, call, stretch, out);
    *out = (rf_column){.row_count = stretch->row_count};
    if (call->id == RF_WINDOW_AGGREGATE)
        return aggregate_rows(cx, arena, call, &state->slider, stretch, &out->values);
    return rank_rows(cx, arena, call->id, state, stretch, &out->values);
}
