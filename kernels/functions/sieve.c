#include "kernels/functions/sieve.h"

#include "kernels/functions/characters.h"

enum { FEWEST_BYTES = 256, TEXTS_AT_ONCE = 1024, BITS_PER_LOAD = 56 };

static rf_string without_outer_wildcards(rf_string needle) {
    while (needle.size > 0 && needle.bytes[0] == RF_ANY_CHARACTER)
        needle = rf_string_part(needle, 1, needle.size);
    while (needle.size > 0 && needle.bytes[needle.size - 1] == RF_ANY_CHARACTER)
        needle.size--;
    return needle;
}

/* A bit for each byte of `all`, with a clear word after them. */
static rf_status mark_places(rf_context *cx, rf_arena *scratch, rf_string all, rf_string needle,
                             uint64_t **out) {
    const int64_t distance = needle.size - 1, count = all.size - distance;
    const int8_t first = (int8_t)needle.bytes[0], last = (int8_t)needle.bytes[distance];
    uint64_t *lasts;
    RF_NEW(cx, scratch, *out, rf_word_count(all.size) + 2);
    RF_ALLOC(cx, scratch, lasts, rf_word_count(count));
    cx->simd->compare->range(all.bytes, RF_LANE_I8, count, first, first, *out);
    cx->simd->compare->range(all.bytes + distance, RF_LANE_I8, count, last, last, lasts);
    for (int64_t word = 0; word < rf_word_count(count); word++)
        (*out)[word] &= lasts[word];
    return RF_OK;
}

RF_INLINE bool has_place(const uint64_t *places, int64_t first, int64_t count) {
    if (count > BITS_PER_LOAD)
        return rf_bits_find(places, first, first + count, true) < first + count;
    return rf_load_word((const char *)places + first / 8) >> first % 8 & rf_low_bits(count);
}

rf_status rf_sieve(rf_context *cx, rf_arena *scratch, const rf_vector *texts, int64_t count,
                   rf_string needle, bool has_wildcards, bool *flags) {
    const rf_string *strings = texts->data;
    memset(flags, true, (size_t)count);
    needle = has_wildcards ? without_outer_wildcards(needle) : needle;
    for (int64_t next = 0; needle.size > 0 && next < texts->count && texts->count == count;) {
        const int64_t first = next;
        const rf_string all =
            rf_take_adjacent(strings, rf_min64(first + TEXTS_AT_ONCE, count), &next);
        uint64_t *places;
        /* A wildcard has a known size only in ASCII. */
        if (all.size < FEWEST_BYTES + needle.size || (has_wildcards && !rf_is_ascii(all)))
            continue;
        RF_TRY(mark_places(cx, scratch, all, needle, &places));
        for (int64_t i = first; i < next; i++)
            flags[i] = has_place(places, strings[i].bytes - all.bytes,
                                 rf_max64(strings[i].size - needle.size + 1, 0));
    }
    return RF_OK;
}
