/* Where runs end: the entries of a vector that differ from the next. */
#include "kernels/column/box.h"

/* Bit i: bit i differs from bit i + 1. */
static uint64_t flips(const uint64_t *bits, int64_t word, int64_t count) {
    const uint64_t following = (word + 1) * 64 < count ? bits[word + 1] << 63 : 0;
    return bits[word] ^ (bits[word] >> 1 | following);
}

/* Strings and boxes that point at different places may still be equal. */
static void clear_equal_contents(const rf_vector *vector, uint64_t *changes) {
    const rf_string *strings = vector->data;
    const rf_box *boxes = vector->data;
    for (int64_t word = 0; word < rf_word_count(vector->count - 1); word++) {
        uint64_t same = 0;
        uint64_t rest = changes[word] & rf_bits_word(vector->validity, word, vector->count - 1);
        for (; rest; rest &= rest - 1) {
            const int64_t i = word * 64 + __builtin_ctzll(rest);
            const bool equal =
                vector->lane == RF_LANE_STRING
                    ? rf_string_equal(strings[i], strings[i + 1])
                    : rf_vector_is_valid(vector, i + 1) && rf_box_identical(boxes[i], boxes[i + 1]);
            same |= (uint64_t)equal << (i & 63);
        }
        changes[word] &= ~same;
    }
}

rf_status rf_vector_changes(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                            uint64_t **out) {
    const int64_t count = vector->count, word_count = rf_word_count(count);
    uint64_t *changes;
    RF_ALLOC(cx, arena, changes, word_count);
    *out = changes;
    if (count == 0)
        return RF_OK;
    if (vector->lane == RF_LANE_BIT)
        for (int64_t word = 0; word < word_count; word++)
            changes[word] = flips(vector->data, word, count);
    else
        cx->simd->compare->changes(vector->data, rf_lane_width(vector->lane), count, changes);
    if (vector->lane == RF_LANE_STRING || vector->lane == RF_LANE_BOX)
        clear_equal_contents(vector, changes);
    for (int64_t word = 0; vector->validity && word < word_count; word++)
        changes[word] =
            (changes[word] & vector->validity[word]) | flips(vector->validity, word, count);
    changes[word_count - 1] &= rf_low_bits(count - (word_count - 1) * 64);
    rf_bit_put(changes, count - 1, true);
    return RF_OK;
}
