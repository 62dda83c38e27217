#include "kernels/join/table.h"

#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/compute/function.h"
#include "kernels/compute/members.h"
#include "kernels/encoding/profile.h"

/* Whether a bitmap is worth its bits. One that stays in cache may be far emptier, if enough keys
 * use it to pay for clearing it. */
static bool is_dense(uint64_t span, int64_t row_count, int64_t probe_count) {
    enum { CACHED_BITS = 1 << 25 };
    const int64_t paid_for = (1 << 16) + 1024 * row_count + 32 * rf_min64(probe_count, CACHED_BITS);
    const int64_t most = rf_max64(rf_min64(paid_for, CACHED_BITS), 128 * row_count);
    return span < (uint64_t)rf_min64(most, RF_MAX_MEMBER_SPAN);
}

static rf_status describe_key(rf_context *cx, rf_arena *arena, const rf_column *key,
                              int64_t probe_count, rf_key_set *set) {
    const rf_vector *keys = &key->values;
    if (keys->lane > RF_LANE_I64 || rf_column_has_codes(key))
        return RF_OK;
    set->rises = rf_vector_is_sorted(cx, keys, true);
    if (set->rises)
        set->bounds = (rf_bounds){true, rf_lane_load(keys->data, keys->lane, 0),
                                  rf_lane_load(keys->data, keys->lane, keys->count - 1)};
    else
        set->bounds = rf_vector_find_bounds(cx, keys);
    const uint64_t span = (uint64_t)set->bounds.max - (uint64_t)set->bounds.min;
    if (!is_dense(span, keys->count, probe_count))
        return RF_OK;
    set->member_count = keys->count;
    set->members = (rf_members){set->bounds.min, set->bounds.max, NULL};
    if (!set->rises || (uint64_t)keys->count <= span)
        RF_TRY(rf_members_make(cx, arena, keys, set->bounds, &set->members));
    if (!set->rises)
        set->member_count = cx->simd->reduce->count_bits(set->members.bits, 0, (int64_t)span + 1);
    if ((uint64_t)set->member_count > span)
        set->members.bits = NULL;
    return RF_OK;
}

static rf_status rank_members(rf_context *cx, rf_arena *arena, rf_join_table *table) {
    const rf_members set = table->sets[table->ranked_key].members;
    const int64_t word_count = set.bits ? rf_word_count(set.high - set.low + 1) : 0;
    int32_t *ranks;
    RF_ALLOC(cx, arena, ranks, word_count);
    cx->simd->sets->count_before(set.bits, word_count, ranks);
    table->ranks = ranks;
    return RF_OK;
}

static rf_status rank_column(rf_context *cx, rf_arena *scratch, const rf_join_table *table,
                             const rf_column *key, int32_t *ids) {
    rf_vector values;
    RF_TRY(rf_column_entry_values(cx, scratch, key, &values));
    rf_tally(cx, RF_COUNTER_KEYS_INDEXED, values.count);
    return rf_members_rank(cx, scratch, table->sets[table->ranked_key].members, table->ranks,
                           &values, ids);
}

/* Takes the id from each entry whose key number `k` is not that of the id's one row. */
static rf_status check_key(rf_context *cx, rf_arena *scratch, const rf_join_table *table, int k,
                           const rf_column *key, const rf_vector *rows, int32_t *ids) {
    rf_column pair[] = {*key, table->keys[k]}, same;
    pair[0].ends = NULL;
    pair[0].row_count = pair[1].row_count = rows->count;
    rf_vector *fetched = rf_column_entry_vector(&pair[1]), bits;
    RF_TRY(rf_vector_take(cx, scratch, fetched, rows, fetched));
    const rf_bound_function equal = {&rf_function_compare[RF_EQ], &rf_type_bool, NULL};
    RF_TRY(rf_apply(cx, scratch, &equal, pair, 2, NULL, &same));
    RF_TRY(rf_column_row_values(cx, scratch, &same, &bits));
    for (int64_t i = 0; i < bits.count; i++)
        ids[i] |= ((int32_t)rf_bit(bits.data, i) & rf_vector_is_valid(&bits, i)) - 1;
    return RF_OK;
}

rf_status rf_join_table_rows(rf_context *cx, rf_arena *arena, const rf_join_table *table,
                             rf_vector *places) {
    const int32_t *found = places->data, *rows = table->rows;
    const int64_t count = places->count;
    int32_t *data;
    RF_ALLOC(cx, arena, data, count);
    for (int64_t i = 0; i < count; i++) {
        const int32_t place = found[i] < 0 ? 0 : found[i];
        data[i] = rows ? rows[place] : place;
    }
    places->data = data;
    places->bounds = (rf_bounds){true, 0, rf_max64(table->row_count - 1, 0)};
    return RF_OK;
}

rf_status rf_join_table_find(rf_context *cx, rf_arena *scratch, const rf_join_table *table,
                             const rf_column *keys, int32_t *ids) {
    rf_vector rows = {&rf_type_int32, RF_LANE_I32, rf_column_entry_count(keys), .data = ids};
    if (table->id_count == 0) {
        memset(ids, RF_NO_GROUP, (size_t)rows.count * sizeof *ids);
        return RF_OK;
    }
    if (table->groups)
        return rf_groups_find(cx, scratch, table->groups, keys, NULL, ids);
    RF_TRY(rank_column(cx, scratch, table, &keys[table->ranked_key], ids));
    if (table->key_count > 1)
        RF_TRY(rf_join_table_rows(cx, scratch, table, &rows));
    for (int k = 0; k < table->key_count; k++)
        if (k != table->ranked_key)
            RF_TRY(check_key(cx, scratch, table, k, &keys[k], &rows, ids));
    return RF_OK;
}

/* Writes the ids of the build's rows [first, first + count). */
static rf_status number_rows(rf_context *cx, rf_arena *scratch, rf_join_table *table,
                             const rf_column *keys, int64_t first, int64_t count, int32_t *ids) {
    rf_column *slices;
    RF_ALLOC(cx, scratch, slices, table->key_count);
    const uint64_t *complete = NULL;
    for (int k = 0; k < table->key_count; k++) {
        RF_TRY(rf_column_slice(cx, scratch, &keys[k], first, count, &slices[k]));
        rf_vector values = *rf_column_entry_vector(&slices[k]);
        if (slices[k].values.validity)
            RF_TRY(rf_column_entry_values(cx, scratch, &slices[k], &values));
        RF_TRY(rf_bits_and(cx, scratch, complete, values.validity, count, &complete));
    }
    if (table->groups)
        return rf_groups_assign(cx, scratch, table->groups, slices, complete, ids);
    return rank_column(cx, scratch, table, &slices[table->ranked_key], ids);
}

/* A counting sort of the rows by id. */
static rf_status list_rows(rf_context *cx, rf_arena *arena, rf_join_table *table,
                           const int32_t *ids, int64_t row_count) {
    int64_t listed_count = 0, in_place_count = 0;
    for (int32_t row = 0; row < row_count; row++) {
        listed_count += ids[row] != RF_NO_GROUP;
        in_place_count += ids[row] == row;
    }
    if (in_place_count == listed_count)
        return RF_OK;
    int32_t *rows, *starts;
    RF_ALLOC(cx, arena, rows, listed_count);
    table->rows = rows;
    if (listed_count == table->id_count) {
        for (int32_t row = 0; row < row_count; row++)
            if (ids[row] != RF_NO_GROUP)
                rows[ids[row]] = row;
        return RF_OK;
    }
    RF_NEW(cx, arena, starts, table->id_count + 1);
    for (int32_t row = 0; row < row_count; row++)
        if (ids[row] != RF_NO_GROUP)
            starts[ids[row]]++;
    for (int64_t id = 1; id <= table->id_count; id++)
        starts[id] += starts[id - 1];
    RF_TRY(rf_check_cancelled(cx));
    for (int32_t row = (int32_t)row_count - 1; row >= 0; row--)
        if (ids[row] != RF_NO_GROUP)
            rows[--starts[ids[row]]] = row;
    table->starts = starts;
    return RF_OK;
}

static rf_status index_keys(rf_context *cx, rf_arena *arena, rf_join_table *table,
                            const rf_column *keys) {
    for (int k = 0; k < table->key_count; k++) {
        const rf_key_set *set = &table->sets[k];
        table->ranked_key = k;
        if (set->member_count > 0 &&
            (table->key_count == 1 || set->member_count == table->row_count))
            return rank_members(cx, arena, table);
    }
    const rf_type **types;
    RF_NEED(types = rf_arena_objects(cx, arena, table->key_count, sizeof(const rf_type *)));
    for (int k = 0; k < table->key_count; k++)
        types[k] = keys[k].values.type;
    return rf_groups_create(cx, arena, types, table->key_count, false, &table->groups);
}

static rf_status index_rows(rf_context *cx, rf_arena *arena, rf_join_table *table) {
    const int64_t row_count = table->row_count;
    rf_arena *work, *scratch;
    RF_TRY(rf_arena_child(cx, arena, &work));
    RF_TRY(rf_arena_child(cx, work, &scratch));
    int32_t *ids;
    RF_ALLOC(cx, work, ids, row_count);
    if (table->key_count == 0)
        memset(ids, 0, (size_t)row_count * sizeof *ids);
    for (int64_t first = 0; table->key_count > 0 && first < row_count; first += RF_BATCH_ENTRIES) {
        RF_TRY(rf_check_cancelled(cx));
        rf_arena_reset(scratch);
        const int64_t count = rf_min64(row_count - first, RF_BATCH_ENTRIES);
        RF_TRY(number_rows(cx, scratch, table, table->keys, first, count, ids + first));
    }
    table->id_count = table->key_count == 0 ? 1
                      : table->groups       ? rf_groups_count(table->groups)
                                            : table->sets[table->ranked_key].member_count;
    RF_TRY(list_rows(cx, arena, table, ids, row_count));
    rf_arena_destroy(work);
    return RF_OK;
}

rf_status rf_join_table_build(rf_context *cx, rf_arena *arena, const rf_column *keys, int key_count,
                              int64_t row_count, int64_t probe_count, rf_join_table *out) {
    rf_key_set *sets;
    RF_NEW(cx, arena, sets, key_count);
    *out = (rf_join_table){row_count, key_count, keys, .sets = sets};
    if (row_count == 0)
        return RF_OK;
    for (int k = 0; k < key_count; k++)
        RF_TRY(describe_key(cx, arena, &keys[k], probe_count, &sets[k]));
    if (key_count > 0)
        RF_TRY(index_keys(cx, arena, out, keys));
    if (key_count == 1 && !out->groups && sets->rises) { /* each row is its own id */
        out->id_count = row_count;
        return RF_OK;
    }
    return index_rows(cx, arena, out);
}
