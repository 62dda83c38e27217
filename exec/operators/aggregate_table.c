#include "exec/operators/aggregate_table.h"

#include <string.h>

#include "kernels/base/thresholds.h"

static bool share_states(const rf_measure *a, const rf_measure *b) {
    return a->aggregate.accumulator == b->aggregate.accumulator &&
           a->is_distinct == b->is_distinct && !a->argument->needs_rows &&
           rf_expr_equal(a->argument, b->argument);
}

/* Pairs have the value first, so that without keys the group can be left off. */
static int pair_size(const rf_aggregate_table *table) {
    return table->groups ? 2 : 1;
}

static rf_status add_tracker(rf_context *cx, rf_arena *arena, rf_aggregate_table *table,
                             const rf_measure *measure) {
    const rf_type *pair[2] = {measure->argument->type, &rf_type_int32};
    rf_tracker *tracker = &table->trackers[table->tracker_count++];
    tracker->measure = measure;
    tracker->states = rf_states_make(arena, measure->aggregate.accumulator, pair[0]);
    if (!measure->is_distinct)
        return RF_OK;
    RF_TRY(rf_groups_create(cx, arena, pair, pair_size(table), false, &tracker->seen));
    rf_groups_forgo_finding(tracker->seen);
    return RF_OK;
}

rf_status rf_aggregate_table_init(rf_context *cx, rf_arena *arena, const rf_aggregate_spec *spec,
                                  rf_aggregate_table *out) {
    *out = (rf_aggregate_table){.spec = spec};
    if (spec->key_count > 0) {
        const rf_type **types = rf_arena_objects(cx, arena, spec->key_count, sizeof(rf_type *));
        RF_NEED(types);
        for (int i = 0; i < spec->key_count; i++)
            types[i] = spec->keys[i]->type;
        RF_TRY(rf_groups_create(cx, arena, types, spec->key_count, false, &out->groups));
        rf_groups_forgo_finding(out->groups);
    }
    RF_NEW(cx, arena, out->trackers, spec->measure_count);
    RF_NEW(cx, arena, out->tracker_of, spec->measure_count);
    for (int i = 0; i < spec->measure_count; i++) {
        /* Only recent trackers are searched, which keeps very wide queries linear. */
        int found = (int)rf_max64(out->tracker_count - 64, 0);
        while (found < out->tracker_count &&
               !share_states(out->trackers[found].measure, &spec->measures[i]))
            found++;
        if (found == out->tracker_count)
            RF_TRY(add_tracker(cx, arena, out, &spec->measures[i]));
        out->tracker_of[i] = found;
    }
    return RF_OK;
}

int64_t rf_aggregate_table_size(const rf_aggregate_table *table) {
    return table->groups ? rf_groups_count(table->groups) : 1;
}

rf_status rf_aggregate_table_add(rf_context *cx, rf_arena *scratch, rf_aggregate_table *table,
                                 const rf_batch *values, rf_column *ids) {
    const rf_aggregate_spec *spec = table->spec;
    rf_grouping grouping, pairs;
    RF_TRY(rf_group_rows(cx, scratch, table->groups, values->columns, spec->key_count,
                         &values->selection, &grouping));
    *ids = grouping.ids;
    for (int i = 0; i < table->tracker_count; i++) {
        rf_tracker *tracker = &table->trackers[i];
        const rf_column *argument =
            &values->columns[spec->key_count + (tracker->measure - spec->measures)];
        if (tracker->seen)
            RF_TRY(rf_group_rows(cx, scratch, tracker->seen, (rf_column[]){*argument, grouping.ids},
                                 pair_size(table), &values->selection, &pairs));
        else
            RF_TRY(rf_fold(cx, scratch, &grouping, argument, &tracker->states));
    }
    return RF_OK;
}

rf_status rf_aggregate_table_adopt(rf_context *cx, rf_arena *scratch, rf_aggregate_table *table,
                                   const rf_aggregate_table *other, const rf_column *groups,
                                   rf_column *ids) {
    const rf_vector *old_ids = &groups[table->spec->key_count].values;
    int32_t *new_ids;
    RF_ALLOC(cx, scratch, new_ids, old_ids->count);
    RF_TRY(rf_groups_assign(cx, scratch, table->groups, groups, NULL, new_ids));
    *ids =
        rf_column_flat((rf_vector){&rf_type_int32, RF_LANE_I32, old_ids->count, .data = new_ids});
    for (int t = 0; t < table->tracker_count; t++) {
        rf_states *into = &table->trackers[t].states;
        rf_states picked = rf_states_make(scratch, into->accumulator, into->type);
        RF_TRY(rf_states_reserve(cx, &picked, old_ids->count));
        for (int64_t i = 0; i < old_ids->count; i++)
            memcpy(
                rf_state(&picked, i),
                rf_state(&other->trackers[t].states, rf_lane_load(old_ids->data, old_ids->lane, i)),
                (size_t)into->accumulator->state_size);
        RF_TRY(rf_states_reserve(cx, into, rf_aggregate_table_size(table)));
        RF_TRY(into->accumulator->merge(cx, into, &picked, 0, new_ids, old_ids->count));
    }
    return RF_OK;
}

/* One batch of the keys of `groups`, from `first` on, as flat columns. Resets `scratch`. */
static rf_status read_keys(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                           int key_count, int64_t first, rf_column **out) {
    const int64_t count = rf_min64(rf_groups_count(groups) - first, RF_BATCH_ENTRIES);
    RF_TRY(rf_check_cancelled(cx));
    rf_arena_reset(scratch);
    RF_NEW(cx, scratch, *out, key_count);
    for (int i = 0; i < key_count; i++) {
        (*out)[i].row_count = count;
        RF_TRY(rf_groups_keys(cx, scratch, groups, i, first, count, &(*out)[i].values));
    }
    return RF_OK;
}

static rf_status merge_pairs(rf_context *cx, rf_arena *scratch, const rf_aggregate_table *table,
                             rf_groups *seen, const rf_groups *other, const rf_vector *ids) {
    for (int64_t first = 0; first < rf_groups_count(other); first += RF_BATCH_ENTRIES) {
        rf_column *pairs;
        int32_t *unused;
        RF_TRY(read_keys(cx, scratch, other, pair_size(table), first, &pairs));
        if (table->groups)
            RF_TRY(rf_vector_take(cx, scratch, ids, &pairs[1].values, &pairs[1].values));
        RF_ALLOC(cx, scratch, unused, pairs->row_count);
        RF_TRY(rf_groups_assign(cx, scratch, seen, pairs, NULL, unused));
    }
    return RF_OK;
}

rf_status rf_aggregate_table_merge(rf_context *cx, rf_arena *scratch, rf_aggregate_table *table,
                                   rf_aggregate_table *other, int32_t *ids) {
    const int64_t count = rf_aggregate_table_size(other);
    ids[0] = 0;
    for (int64_t first = 0; other->groups && first < count; first += RF_BATCH_ENTRIES) {
        rf_column *keys;
        RF_TRY(read_keys(cx, scratch, other->groups, table->spec->key_count, first, &keys));
        RF_TRY(rf_groups_assign(cx, scratch, table->groups, keys, NULL, ids + first));
    }
    const rf_vector new_ids = {
        .type = &rf_type_int32, .lane = RF_LANE_I32, .count = count, .data = ids};
    for (int i = 0; i < table->tracker_count; i++) {
        rf_tracker *into = &table->trackers[i], *from = &other->trackers[i];
        if (into->seen) {
            RF_TRY(merge_pairs(cx, scratch, table, into->seen, from->seen, &new_ids));
            continue;
        }
        RF_TRY(rf_states_reserve(cx, &into->states, rf_aggregate_table_size(table)));
        RF_TRY(rf_states_reserve(cx, &from->states, count));
        RF_TRY(into->states.accumulator->merge(cx, &into->states, &from->states, 0, ids,
                                               from->states.group_count));
    }
    return RF_OK;
}

static rf_status fold_pairs(rf_context *cx, rf_arena *scratch, const rf_aggregate_table *table,
                            rf_tracker *tracker) {
    for (int64_t first = 0; first < rf_groups_count(tracker->seen); first += RF_BATCH_ENTRIES) {
        rf_column *pairs;
        RF_TRY(read_keys(cx, scratch, tracker->seen, pair_size(table), first, &pairs));
        const rf_selection all = rf_select_all(pairs->row_count);
        rf_grouping grouping;
        RF_TRY(rf_group_rows(cx, scratch, NULL, NULL, 0, &all, &grouping));
        grouping.ids = table->groups ? pairs[1] : grouping.ids;
        grouping.group_count = rf_aggregate_table_size(table);
        RF_TRY(rf_fold(cx, scratch, &grouping, &pairs[0], &tracker->states));
    }
    return RF_OK;
}

rf_status rf_aggregate_table_finish(rf_context *cx, rf_arena *arena, rf_arena *scratch,
                                    rf_aggregate_table *table, rf_vector **out) {
    const rf_aggregate_spec *spec = table->spec;
    const int64_t count = rf_aggregate_table_size(table);
    RF_NEW(cx, arena, *out, spec->key_count + spec->measure_count);
    for (int i = 0; i < spec->key_count; i++)
        RF_TRY(rf_groups_keys(cx, arena, table->groups, i, 0, count, &(*out)[i]));
    for (int i = 0; i < table->tracker_count; i++) {
        RF_TRY(rf_states_reserve(cx, &table->trackers[i].states, count));
        if (table->trackers[i].seen)
            RF_TRY(fold_pairs(cx, scratch, table, &table->trackers[i]));
    }
    for (int i = 0; i < spec->measure_count && count > 0; i++) {
        const rf_aggregate *aggregate = &spec->measures[i].aggregate;
        RF_TRY(aggregate->finish(cx, arena, aggregate,
                                 &table->trackers[table->tracker_of[i]].states, 0, count,
                                 &(*out)[spec->key_count + i]));
    }
    return RF_OK;
}
