/* Walking and searching UTF-8. Strings are valid, except under nulls; whatever the bytes are, these
 * stay inside them. */
#ifndef RF_KERNELS_FUNCTIONS_CHARACTERS_H
#define RF_KERNELS_FUNCTIONS_CHARACTERS_H

#include <string.h>

#include "kernels/column/vector.h"

#define RF_HIGH_BITS UINT64_C(0x8080808080808080)

RF_INLINE bool rf_continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

RF_INLINE uint64_t rf_load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

RF_INLINE uint32_t rf_load_half(const char *bytes) {
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

/* Overlapping loads cover any length without a loop over single bytes. */
RF_INLINE bool rf_is_ascii(rf_string text) {
    const char *bytes = text.bytes;
    const int64_t size = text.size;
    uint64_t seen = 0;
    if (size >= 8) {
        seen = rf_load_word(bytes + size - 8);
        for (int64_t i = 0; i < size - 8; i += 8)
            seen |= rf_load_word(bytes + i);
    } else if (size >= 4) {
        seen = rf_load_half(bytes) | rf_load_half(bytes + size - 4);
    } else if (size > 0) {
        seen = (uint8_t)(bytes[0] | bytes[size / 2] | bytes[size - 1]);
    }
    return !(seen & RF_HIGH_BITS);
}

RF_INLINE int64_t rf_character_count(rf_string text) {
    int64_t count = text.size;
    if (!rf_is_ascii(text))
        for (int64_t i = 0; i < text.size; i++)
            count -= rf_continues_character(text.bytes[i]);
    return count;
}

/* Strings that come straight from an Arrow array lie end to end, and can be treated as one long
 * text. Gives the longest such stretch from `*next` on, and moves `*next` behind it. */
RF_INLINE rf_string rf_take_adjacent(const rf_string *strings, int64_t count, int64_t *next) {
    int64_t i = *next;
    rf_string all = strings[i];
    for (i++; i < count && strings[i].bytes == all.bytes + all.size; i++)
        all.size += strings[i].size;
    *next = i;
    return all;
}

/* The bytes [first, end). */
RF_INLINE rf_string rf_string_part(rf_string text, int64_t first, int64_t end) {
    return (rf_string){text.bytes + first, end - first};
}

/* The byte that lies `count` characters after byte `from`, or the end. */
RF_INLINE int64_t rf_skip_characters(rf_string text, int64_t from, int64_t count) {
    if (count >= text.size - from)
        return text.size;
    if (rf_is_ascii(rf_string_part(text, from, from + count)))
        return from + count;
    for (; count > 0 && from < text.size; count--)
        for (from++; from < text.size && rf_continues_character(text.bytes[from]);)
            from++;
    return from;
}

/* The byte that lies `count` characters before byte `from`, or -1 if there are fewer. */
RF_INLINE int64_t rf_back_characters(rf_string text, int64_t from, int64_t count) {
    if (count > from)
        return -1;
    if (rf_is_ascii(rf_string_part(text, from - count, from)))
        return from - count;
    for (; count > 0 && from >= 0; count--)
        for (from--; from > 0 && rf_continues_character(text.bytes[from]);)
            from--;
    return from;
}

/* The first byte from `from` on at which `needle` stands, or -1. Linear in the text. */
int64_t rf_string_find(rf_string text, int64_t from, rf_string needle);

#endif
