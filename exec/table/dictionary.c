#include "exec/table/dictionary.h"

#include "kernels/encoding/profile.h"

enum {
    SHARED_VALUES = INT16_MAX + 1, /* beyond these, codes need 32 bits */
    FEWEST_MEMO_KEYS = 512
};

/* What the first segment added says nothing of what the next will. */
bool rf_dictionary_is_full(const rf_dictionary *dictionary) {
    const int64_t growth = dictionary->segment_count > 1 ? dictionary->last_added : 0;
    return dictionary->count + growth > SHARED_VALUES;
}

/* Only what the memo lacks is hashed. */
static rf_status look_up_strings(rf_context *cx, rf_arena *scratch, rf_dictionary *dictionary,
                                 const rf_column *keys, int32_t *codes) {
    const rf_string *strings = keys->values.data;
    const int64_t count = keys->row_count, reach = rf_memo_reach(strings, count);
    uint64_t *missing;
    int32_t *ids;
    if (!dictionary->memo)
        RF_NEW(cx, dictionary->work, dictionary->memo, 1);
    RF_ALLOC(cx, scratch, missing, rf_word_count(count));
    RF_ALLOC(cx, scratch, ids, count);
    for (int64_t word = 0; word < rf_word_count(count); word++)
        missing[word] = rf_bits_word(keys->values.validity, word, count);
    rf_memo_find(dictionary->memo, strings, reach, codes, missing);
    RF_TRY(rf_groups_assign(cx, scratch, dictionary->groups, keys, missing, ids));
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        for (uint64_t rest = missing[word]; rest; rest &= rest - 1) {
            const int64_t i = word * 64 + __builtin_ctzll(rest);
            codes[i] = ids[i];
            if (i < reach)
                rf_memo_add(dictionary->memo, strings[i], ids[i]);
        }
    }
    return RF_OK;
}

rf_status rf_dictionary_look_up(rf_context *cx, rf_arena *scratch, rf_dictionary *dictionary,
                                const rf_shelf *shelf, const rf_column *keys,
                                const uint64_t *validity, int32_t *codes, int64_t *value_count) {
    if (!dictionary->groups)
        RF_TRY(rf_groups_create(cx, dictionary->work, &shelf->type, 1, true, &dictionary->groups));
    const bool suits_memo = keys->values.lane == RF_LANE_STRING && !rf_column_has_codes(keys) &&
                            keys->row_count >= FEWEST_MEMO_KEYS &&
                            rf_groups_count(dictionary->groups) <= 1 << RF_MEMO_BITS;
    RF_TRY(suits_memo ? look_up_strings(cx, scratch, dictionary, keys, codes)
                      : rf_groups_assign(cx, scratch, dictionary->groups, keys, validity, codes));
    *value_count = rf_groups_count(dictionary->groups);
    return RF_OK;
}

rf_status rf_dictionary_commit(rf_context *cx, rf_dictionary *dictionary, rf_shelf *shelf,
                               const rf_vector *codes, rf_array *out) {
    if (!dictionary->values) {
        RF_NEW(cx, shelf->arena, dictionary->values, 1);
        RF_NEW(cx, shelf->arena, dictionary->vector, 1);
    }
    dictionary->last_added = rf_groups_count(dictionary->groups) - dictionary->count;
    dictionary->count += dictionary->last_added;
    dictionary->segment_count++;
    const rf_bounds bounds = {true, 0, rf_max64(dictionary->count - 1, 0)};
    RF_TRY(rf_shelf_put_integers(cx, shelf, codes, bounds, out));
    out->layout = RF_LAYOUT_DICTIONARY;
    out->bounds = (rf_bounds){0};
    out->children = dictionary->values;
    out->dictionary = dictionary->vector;
    return RF_OK;
}

rf_status rf_dictionary_close(rf_context *cx, rf_dictionary *dictionary, rf_shelf *shelf) {
    rf_arena *work = dictionary->work;
    if (dictionary->values) {
        rf_vector values;
        rf_bounds bounds;
        RF_TRY(rf_groups_keys(cx, work, dictionary->groups, 0, 0, dictionary->count, &values));
        RF_TRY(rf_vector_valid_bounds(cx, work, &values, &bounds));
        RF_TRY(rf_shelf_put(cx, shelf, &values, rf_shelf_narrowing(shelf, bounds),
                            dictionary->values));
        RF_TRY(rf_array_values(cx, shelf->arena, dictionary->values, dictionary->vector));
    }
    rf_arena_destroy(work);
    *dictionary = (rf_dictionary){.work = work};
    return RF_OK;
}
