/* The hash table has every key. In front of it stands an array, for keys whose parts each have few
 * possible values: the parts are digits, the number they spell is a slot, and the slot remembers
 * the id that the hash table gave. So each distinct key is hashed once, not each entry.
 *
 * The array is made anew when a batch brings other dictionaries or bounds. Where the digits are the
 * keys' own values it is then filled from the table, and new keys need no hashing either. */
#include "kernels/compute/groups.h"

#include <string.h>

#include "kernels/base/thresholds.h"
#include "kernels/compute/key_table.h"

enum { UNKNOWN_BYTE = 0x80, UNKNOWN = INT32_MIN + 0x808080, ASKED = -2 };

/* The values that one part of the key may take. */
typedef struct digit {
    int64_t min, max;
    bool has_nulls; /* adds a binary digit */
    bool is_code;
    const void *dictionary_id;
} digit;

struct rf_groups {
    rf_key_table table;
    digit *digits;
    int64_t slot_count; /* 0 without an array. One more slot takes the entries left out. */
    int64_t known_slots;
    bool forgoes_finding, are_dense;
    bool is_complete; /* an unknown slot means a new key */
    rf_buffer slots;
    int64_t keys_seen; /* since the array was made */
};

rf_status rf_groups_create(rf_context *cx, rf_arena *arena, const rf_type *const *types,
                           int key_count, bool exact_bits, rf_groups **out) {
    RF_NEW(cx, arena, *out, 1);
    RF_NEW(cx, arena, (*out)->digits, key_count);
    return rf_key_table_init(cx, arena, types, key_count, exact_bits, &(*out)->table);
}

void rf_groups_forgo_finding(rf_groups *groups) {
    groups->forgoes_finding = true;
}

bool rf_groups_are_dense(const rf_groups *groups) {
    return groups->are_dense;
}

int64_t rf_groups_count(const rf_groups *groups) {
    return groups->table.key_count;
}

rf_status rf_groups_keys(rf_context *cx, rf_arena *arena, const rf_groups *groups, int key,
                         int64_t first, int64_t count, rf_vector *out) {
    return rf_key_table_read(cx, arena, &groups->table, key, first, count, out);
}

/* The values of the entries at `positions`, or of all if it is NULL: a vector for each key. */
static rf_status key_values(rf_context *cx, rf_arena *scratch, const rf_column *keys, int key_count,
                            const int32_t *positions, int64_t count, rf_vector **out) {
    const rf_vector picked = {.lane = RF_LANE_I32, .count = count, .data = positions};
    RF_NEW(cx, scratch, *out, key_count);
    for (int i = 0; i < key_count; i++) {
        rf_column key = keys[i];
        rf_vector *entries = rf_column_entry_vector(&key);
        if (positions)
            RF_TRY(rf_vector_take(cx, scratch, entries, &picked, entries));
        RF_TRY(rf_column_entry_values(cx, scratch, &key, &(*out)[i]));
    }
    return RF_OK;
}

rf_status rf_groups_hash(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                         const rf_column *keys, const uint32_t **out) {
    rf_vector *values;
    RF_TRY(key_values(cx, scratch, keys, groups->table.part_count, NULL, 0, &values));
    return rf_key_table_hash(cx, scratch, &groups->table, values, out);
}

/* Marks the last of each stretch of neighbours with the same bits in every key, and counts them.
 * Strings are the same if they point at the same bytes. It gives up once there are too many. */
static rf_status find_stretches(rf_context *cx, rf_arena *scratch, const rf_vector *values,
                                int key_count, int64_t most, uint64_t **lasts, int64_t *count) {
    const int64_t word_count = rf_word_count(values->count);
    RF_NEW(cx, scratch, *lasts, word_count);
    *count = 0;
    for (int i = 0; i < key_count && *count <= most; i++) {
        rf_vector bits = values[i];
        bits.lane = rf_lane_width(bits.lane) == 16 ? RF_LANE_I128 : bits.lane;
        uint64_t *changes;
        RF_TRY(rf_vector_changes(cx, scratch, &bits, &changes));
        for (int64_t word = 0; word < word_count; word++)
            (*lasts)[word] |= changes[word];
        *count = cx->simd->reduce->count_bits(*lasts, 0, values->count);
    }
    return RF_OK;
}

/* Equal neighbours, as sorted keys and a join's fan-out give, are looked up once. */
static rf_status hash_values(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                             rf_key_table *growing, rf_vector *values, int32_t *ids) {
    const int64_t count = values->count, most = count * 2 / 3;
    int64_t stretch_count = count, *ends;
    uint64_t *lasts = NULL;
    int32_t *found = ids;
    if (count > 0)
        RF_TRY(
            find_stretches(cx, scratch, values, table->part_count, most, &lasts, &stretch_count));
    const bool skips = count > 0 && stretch_count <= most;
    for (int i = 0; skips && i < table->part_count; i++)
        RF_TRY(rf_vector_compress(cx, scratch, &values[i], lasts, stretch_count, &values[i]));
    if (skips)
        RF_ALLOC(cx, scratch, found, stretch_count);
    RF_TRY(growing ? rf_key_table_add(cx, scratch, growing, values, found)
                   : rf_key_table_find(cx, scratch, table, values, found));
    if (!skips)
        return RF_OK;
    RF_ALLOC(cx, scratch, ends, stretch_count);
    cx->simd->move->positions(lasts, count, 1, RF_LANE_I64, ends);
    cx->simd->runs->expand(found, 4, ends, stretch_count, ids);
    return RF_OK;
}

/* Asks the hash table about each entry in `mask`. New keys go into `growing`, if there is one. */
static rf_status hash_entries(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                              rf_key_table *growing, const rf_column *keys, const uint64_t *mask,
                              int32_t *ids) {
    const int64_t entry_count = rf_column_entry_count(keys);
    int64_t count = entry_count;
    int32_t *positions = NULL, *found = ids;
    if (mask) {
        RF_ALLOC(cx, scratch, positions, entry_count);
        RF_ALLOC(cx, scratch, found, entry_count);
        count = cx->simd->move->positions(mask, entry_count, 0, RF_LANE_I32, positions);
        memset(ids, 0xFF, (size_t)entry_count * sizeof *ids);
    }
    rf_vector *values;
    RF_TRY(key_values(cx, scratch, keys, table->part_count, positions, count, &values));
    RF_TRY(hash_values(cx, scratch, table, growing, values, found));
    for (int64_t i = 0; mask && i < count; i++)
        ids[positions[i]] = found[i];
    return RF_OK;
}

/* The small integers that stand for a key's entries; `numbers` has no data if there are none. */
static rf_status to_digit(rf_context *cx, rf_arena *scratch, const rf_column *key,
                          rf_vector *numbers, digit *out) {
    if (rf_column_has_codes(key)) {
        *numbers = key->codes;
        *out =
            (digit){0, key->values.count - 1, numbers->validity != NULL, true, key->dictionary_id};
        numbers->data = key->values.count > 0 ? numbers->data : NULL;
        return RF_OK;
    }
    if (key->values.lane == RF_LANE_BIT) {
        RF_TRY(rf_bits_as_integers(cx, scratch, key->values.data, key->values.count, numbers));
        numbers->validity = key->values.validity;
    } else if (rf_lane_is_integer(key->values.lane)) {
        RF_TRY(rf_vector_to_computable(cx, scratch, &key->values, numbers));
    }
    if (!numbers->data || numbers->lane == RF_LANE_I128) {
        numbers->data = NULL;
        return RF_OK;
    }
    const rf_bounds bounds = rf_vector_find_bounds(cx, numbers);
    *out = (digit){.min = bounds.min, .max = bounds.max, .has_nulls = numbers->validity != NULL};
    return RF_OK;
}

static bool digit_covers(const digit *have, const digit *need) {
    if (have->is_code != need->is_code || (need->has_nulls && !have->has_nulls))
        return false;
    if (need->is_code && (!need->dictionary_id || have->dictionary_id != need->dictionary_id))
        return false;
    return have->min <= need->min && need->max <= have->max;
}

/* The product of the digits' extents, or more than RF_INDEX_SLOTS. */
static int64_t slots_for(const digit *digits, int count) {
    rf_i128 product = 1;
    for (int i = 0; i < count && product <= RF_INDEX_SLOTS; i++)
        product *= ((rf_i128)digits[i].max - digits[i].min + 1) * (1 + digits[i].has_nulls);
    return product > RF_INDEX_SLOTS ? RF_INDEX_SLOTS + 1 : (int64_t)product;
}

/* Bounds that differ a little from batch to batch should not clear the array each time. So a digit
 * takes in the range that it `had`, if any, and a wide one gets a margin. */
static digit widened(digit need, const digit *had) {
    if (need.is_code)
        return need;
    if (had && !had->is_code)
        need = (digit){.min = rf_min64(need.min, had->min),
                       .max = rf_max64(need.max, had->max),
                       .has_nulls = need.has_nulls || had->has_nulls};
    const rf_i128 margin = ((rf_i128)need.max - need.min) / 64;
    need.min = need.min - margin < INT64_MIN ? INT64_MIN : (int64_t)(need.min - margin);
    need.max = need.max + margin > INT64_MAX ? INT64_MAX : (int64_t)(need.max + margin);
    return need;
}

/* The slot of key i, or -1 if it lies outside the array. */
static int64_t slot_of_key(const rf_groups *groups, const rf_vector *parts, int64_t i) {
    int64_t slot = 0;
    for (int part = 0; part < groups->table.part_count; part++) {
        const digit range = groups->digits[part];
        const rf_vector *keys = &parts[part];
        const rf_i128 key = keys->lane == RF_LANE_BIT
                                ? rf_bit(keys->data, i)
                                : rf_lane_load_wide(keys->data, keys->lane, i);
        if (!rf_vector_is_valid(keys, i) || key < range.min || key > range.max)
            return -1;
        slot = slot * (range.max - range.min + 1) + (int64_t)(key - range.min);
    }
    return slot;
}

/* Enters the known keys in a new array, if each has just one slot there. Codes and nulls have many.
 */
static rf_status complete_array(rf_context *cx, rf_arena *scratch, rf_groups *groups) {
    const rf_key_table *table = &groups->table;
    rf_vector *parts;
    for (int i = 0; i < table->part_count; i++)
        if (groups->digits[i].is_code || groups->digits[i].has_nulls)
            return RF_OK;
    RF_NEW(cx, scratch, parts, table->part_count);
    for (int i = 0; i < table->part_count && table->key_count > 0; i++)
        RF_TRY(rf_key_table_read(cx, scratch, table, i, 0, table->key_count, &parts[i]));
    for (int32_t id = 0; id < table->key_count; id++) {
        const int64_t slot = slot_of_key(groups, parts, id);
        if (slot >= 0)
            ((int32_t *)groups->slots.data)[slot] = id;
        groups->known_slots += slot >= 0;
    }
    groups->is_complete = true;
    return RF_OK;
}

/* Makes the array fit the `needed` digits, unless that would cost too much. */
static rf_status prepare_array(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                               const digit *needed, bool *usable) {
    const int key_count = groups->table.part_count;
    *usable = groups->slot_count > 0;
    for (int i = 0; i < key_count; i++)
        *usable = *usable && digit_covers(&groups->digits[i], &needed[i]);
    const int64_t budget = rf_min64(groups->keys_seen * RF_INDEX_SLOTS_PER_KEY, RF_INDEX_SLOTS);
    /* A large array waits until its margins are affordable too. */
    const int64_t least = slots_for(needed, key_count);
    if (*usable || least + least / 16 > budget)
        return RF_OK;
    for (int i = 0; i < key_count; i++)
        groups->digits[i] = widened(needed[i], groups->slot_count ? &groups->digits[i] : NULL);
    if (slots_for(groups->digits, key_count) > budget)
        memcpy(groups->digits, needed, (size_t)key_count * sizeof *needed);
    const int64_t slot_count = slots_for(groups->digits, key_count);
    const bool completes = groups->forgoes_finding && groups->table.key_count <= groups->keys_seen;
    groups->slot_count = groups->known_slots = groups->keys_seen = 0;
    groups->is_complete = false;
    RF_TRY(rf_buffer_reserve(cx, groups->table.arena, &groups->slots, (slot_count + 1) * 4));
    int32_t *slots = memset(groups->slots.data, UNKNOWN_BYTE, (size_t)slot_count * 4);
    slots[slot_count] = RF_NO_GROUP;
    groups->slot_count = slot_count;
    *usable = true;
    return completes ? complete_array(cx, scratch, groups) : RF_OK;
}

static rf_status spell_slots(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                             const rf_vector *numbers, const uint64_t *mask, int32_t *out) {
    const int64_t count = numbers[0].count;
    for (int i = 0; i < groups->table.part_count; i++) {
        const digit range = groups->digits[i];
        cx->simd->math->add_digit(numbers[i].data, numbers[i].lane, count, range.min,
                                  (int32_t)(range.max - range.min + 1), i == 0, out);
        if (range.has_nulls) {
            rf_vector valid;
            RF_TRY(rf_bits_as_integers(cx, scratch, numbers[i].validity, count, &valid));
            cx->simd->math->add_digit(valid.data, valid.lane, count, 0, 2, false, out);
        }
    }
    const int32_t left_out = (int32_t)groups->slot_count;
    if (mask)
        cx->simd->move->blend(mask, out, 1, &left_out, 0, 4, count, out);
    return RF_OK;
}

/* Asks the table about the first entry of each slot that has no id yet, and fills those slots. */
static rf_status learn_slots(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                             const rf_column *keys, const int32_t *spelled, const int32_t *unknown,
                             int64_t unknown_count) {
    int32_t *slots = groups->slots.data, *firsts, *ids;
    int64_t new_count = 0;
    RF_ALLOC(cx, scratch, firsts, unknown_count);
    RF_ALLOC(cx, scratch, ids, unknown_count);
    for (int64_t i = 0; i < unknown_count; i++) {
        int32_t *slot = &slots[spelled[unknown[i]]];
        firsts[new_count] = unknown[i];
        new_count += *slot == UNKNOWN;
        *slot = ASKED;
    }
    rf_vector *values;
    RF_TRY(key_values(cx, scratch, keys, groups->table.part_count, firsts, new_count, &values));
    RF_TRY(groups->is_complete ? rf_key_table_append(cx, scratch, &groups->table, values, ids)
                               : rf_key_table_add(cx, scratch, &groups->table, values, ids));
    for (int64_t i = 0; i < new_count; i++)
        slots[spelled[firsts[i]]] = ids[i];
    groups->known_slots += new_count;
    return RF_OK;
}

static rf_status index_entries(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                               const rf_column *keys, const rf_vector *numbers,
                               const uint64_t *mask, int32_t *ids) {
    const int64_t count = numbers[0].count;
    const int32_t *slots = groups->slots.data;
    int32_t *spelled, *unknown;
    uint64_t *is_unknown;
    RF_ALLOC(cx, scratch, spelled, count);
    RF_TRY(spell_slots(cx, scratch, groups, numbers, mask, spelled));
    rf_tally(cx, RF_COUNTER_KEYS_INDEXED, count);
    if (groups->slot_count + (mask != NULL) <= RF_SMALL_TABLE)
        cx->simd->move->gather_small(slots, spelled, count, ids);
    else
        cx->simd->move->gather(slots, 4, spelled, RF_LANE_I32, count, ids);
    if (groups->known_slots == groups->slot_count)
        return RF_OK;
    RF_ALLOC(cx, scratch, is_unknown, rf_word_count(count));
    cx->simd->compare->range(ids, RF_LANE_I32, count, UNKNOWN, UNKNOWN, is_unknown);
    const int64_t unknown_count = cx->simd->reduce->count_bits(is_unknown, 0, count);
    if (unknown_count == 0)
        return RF_OK;
    RF_ALLOC(cx, scratch, unknown, unknown_count);
    cx->simd->move->positions(is_unknown, count, 0, RF_LANE_I32, unknown);
    RF_TRY(learn_slots(cx, scratch, groups, keys, spelled, unknown, unknown_count));
    for (int64_t i = 0; i < unknown_count; i++)
        ids[unknown[i]] = slots[spelled[unknown[i]]];
    return RF_OK;
}

rf_status rf_groups_assign(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                           const rf_column *keys, const uint64_t *mask, int32_t *ids) {
    const int key_count = groups->table.part_count;
    rf_vector *numbers;
    digit *needed;
    RF_NEW(cx, scratch, numbers, key_count);
    RF_NEW(cx, scratch, needed, key_count);
    bool usable = rf_column_entry_count(keys) > 0;
    for (int i = 0; i < key_count && usable; i++) {
        RF_TRY(to_digit(cx, scratch, &keys[i], &numbers[i], &needed[i]));
        usable = numbers[i].data != NULL;
    }
    groups->keys_seen += rf_column_entry_count(keys);
    groups->are_dense = usable && slots_for(needed, key_count) <= RF_INDEX_SLOTS;
    if (usable)
        RF_TRY(prepare_array(cx, scratch, groups, needed, &usable));
    groups->is_complete = groups->is_complete && usable;
    return usable ? index_entries(cx, scratch, groups, keys, numbers, mask, ids)
                  : hash_entries(cx, scratch, &groups->table, &groups->table, keys, mask, ids);
}

/* One key with a small dictionary is looked up value by value, not entry by entry. */
rf_status rf_groups_find(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                         const rf_column *keys, const uint64_t *mask, int32_t *ids) {
    const int64_t count = rf_column_entry_count(keys);
    if (groups->table.part_count > 1 || !rf_column_has_codes(keys) || keys->codes.validity ||
        keys->values.count >= count)
        return hash_entries(cx, scratch, &groups->table, NULL, keys, mask, ids);
    const int32_t none = RF_NO_GROUP;
    int32_t *ids_of_values;
    RF_ALLOC(cx, scratch, ids_of_values, keys->values.count);
    RF_TRY(rf_key_table_find(cx, scratch, &groups->table, &keys->values, ids_of_values));
    cx->simd->move->gather(ids_of_values, 4, keys->codes.data, keys->codes.lane, count, ids);
    if (mask)
        cx->simd->move->blend(mask, ids, 1, &none, 0, 4, count, ids);
    return RF_OK;
}
