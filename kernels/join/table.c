#include "kernels/join/table.h"

#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/compute/function.h"

/* Without the instruction, which the baseline lacks, the compiler's builtin is a slow call. */
RF_INLINE int count_ones(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (int)(((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static uint64_t span_of(const rf_key_set *set) {
    return (uint64_t)set->bounds.max - (uint64_t)set->bounds.min;
}

/* Whether a bitmap is worth its bits. One that stays in cache may be far emptier. */
static bool is_dense(uint64_t span, int64_t row_count) {
    const int64_t cached = rf_min64((1 << 16) + 1024 * row_count, 1 << 25);
    return span < (uint64_t)rf_max64(cached, 128 * row_count);
}

RF_INLINE void set_members(const rf_vector *keys, rf_lane lane, int64_t low, uint64_t *members) {
    const rf_vector own = *keys;
    for (int64_t i = 0; i < own.count; i++) {
        const int64_t offset = rf_lane_load(own.data, lane, i) - low;
        members[offset >> 6] |= (uint64_t)rf_vector_is_valid(&own, i) << (offset & 63);
    }
}

static rf_status describe_key(rf_context *cx, rf_arena *arena, const rf_column *key,
                              rf_key_set *set) {
    const rf_vector *keys = &key->values;
    if (keys->lane > RF_LANE_I64 || rf_column_has_codes(key))
        return RF_OK;
    set->bounds = keys->bounds.known ? keys->bounds : rf_vector_measure(cx, keys);
    if (!is_dense(span_of(set), keys->count))
        return RF_OK;
    const int64_t bit_count = (int64_t)span_of(set) + 1;
    uint64_t *members;
    RF_NEW(cx, arena, members, rf_word_count(bit_count));
    if (keys->lane == RF_LANE_I32)
        set_members(keys, RF_LANE_I32, set->bounds.min, members);
    else
        set_members(keys, keys->lane, set->bounds.min, members);
    set->members = members;
    set->member_count = cx->simd->reduce->count_bits(members, 0, bit_count);
    return RF_OK;
}

static rf_status rank_members(rf_context *cx, rf_arena *arena, rf_join_table *table) {
    const rf_key_set *set = &table->sets[table->ranked_key];
    const int64_t word_count = rf_word_count((int64_t)span_of(set) + 1);
    int32_t *ranks, rank = 0;
    RF_ALLOC(cx, arena, ranks, word_count);
    for (int64_t word = 0; word < word_count; word++) {
        ranks[word] = rank;
        rank += count_ones(set->members[word]);
    }
    table->ranks = ranks;
    return RF_OK;
}

/* Has no branch on the data. In a full range, every value is a member and its offset is its rank.
 */
RF_INLINE void rank_keys(const rf_join_table *table, const rf_vector *keys, rf_lane lane,
                         int32_t *restrict ids) {
    const rf_key_set set = table->sets[table->ranked_key];
    const rf_vector own = *keys;
    const uint64_t span = span_of(&set);
    const bool is_full = (uint64_t)set.member_count > span;
    const int32_t *ranks = table->ranks;
    for (int64_t i = 0; i < own.count; i++) {
        const rf_i128 key = rf_lane_load_wide(own.data, lane, i);
        const uint64_t offset = (uint64_t)key - (uint64_t)set.bounds.min;
        const bool is_inside =
            (offset <= span) & (key == (int64_t)key) & rf_vector_is_valid(&own, i);
        if (is_full) {
            ids[i] = (int32_t)offset | (is_inside - 1);
            continue;
        }
        const uint64_t word = (offset & -(uint64_t)is_inside) >> 6;
        const uint64_t up_to_key = set.members[word] << (~offset & 63);
        const int32_t is_member = is_inside & (int32_t)(up_to_key >> 63);
        ids[i] = (ranks[word] + count_ones(up_to_key) - 1) | (is_member - 1);
    }
}

static rf_status rank_column(rf_context *cx, rf_arena *scratch, const rf_join_table *table,
                             const rf_column *key, int32_t *ids) {
    rf_vector values;
    RF_TRY(rf_column_entry_values(cx, scratch, key, &values));
    RF_TRY(rf_vector_to_computable(cx, scratch, &values, &values));
    rf_tally(cx, RF_COUNTER_KEYS_INDEXED, values.count);
    switch (values.lane) {
    case RF_LANE_I8: rank_keys(table, &values, RF_LANE_I8, ids); break;
    case RF_LANE_I16: rank_keys(table, &values, RF_LANE_I16, ids); break;
    case RF_LANE_I32: rank_keys(table, &values, RF_LANE_I32, ids); break;
    case RF_LANE_I64: rank_keys(table, &values, RF_LANE_I64, ids); break;
    default: rank_keys(table, &values, RF_LANE_I128, ids); break;
    }
    return RF_OK;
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
        if (set->members && (table->key_count == 1 || set->member_count == table->row_count))
            return rank_members(cx, arena, table);
    }
    const rf_type **types;
    RF_NEED(types = rf_arena_objects(cx, arena, table->key_count, sizeof(const rf_type *)));
    for (int k = 0; k < table->key_count; k++)
        types[k] = keys[k].values.type;
    return rf_groups_create(cx, arena, types, table->key_count, false, &table->groups);
}

rf_status rf_join_table_build(rf_context *cx, rf_arena *arena, const rf_column *keys, int key_count,
                              int64_t row_count, rf_join_table *out) {
    rf_key_set *sets;
    RF_NEW(cx, arena, sets, key_count);
    *out = (rf_join_table){row_count, key_count, keys, .sets = sets};
    if (row_count == 0)
        return RF_OK;
    for (int k = 0; k < key_count; k++)
        RF_TRY(describe_key(cx, arena, &keys[k], &sets[k]));
    rf_arena *work, *scratch;
    RF_TRY(rf_arena_child(cx, arena, &work));
    RF_TRY(rf_arena_child(cx, work, &scratch));
    int32_t *ids;
    RF_ALLOC(cx, work, ids, row_count);
    if (key_count == 0) {
        memset(ids, 0, (size_t)row_count * sizeof *ids);
        out->id_count = 1;
    } else {
        RF_TRY(index_keys(cx, arena, out, keys));
        for (int64_t first = 0; first < row_count; first += RF_BATCH_ENTRIES) {
            RF_TRY(rf_check_cancelled(cx));
            rf_arena_reset(scratch);
            const int64_t count = rf_min64(row_count - first, RF_BATCH_ENTRIES);
            RF_TRY(number_rows(cx, scratch, out, keys, first, count, ids + first));
        }
        out->id_count =
            out->groups ? rf_groups_count(out->groups) : sets[out->ranked_key].member_count;
    }
    RF_TRY(list_rows(cx, arena, out, ids, row_count));
    rf_arena_destroy(work);
    return RF_OK;
}
