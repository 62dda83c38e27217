/* A string as kernels see it, and its equality and order. No byte outside a string is ever read. */
#ifndef RF_KERNELS_COLUMN_STRING_H
#define RF_KERNELS_COLUMN_STRING_H

#include "simd/bits.h"

/* A string or binary value. `bytes` is never NULL. Under a null it is readable but arbitrary. */
typedef struct rf_string {
    const char *bytes;
    int64_t size;
} rf_string;

/* For loops over strings, whose bytes usually follow each other in memory. */
RF_INLINE rf_string rf_string_ahead(rf_string string) {
    __builtin_prefetch(string.bytes + 2048);
    return string;
}

RF_INLINE void rf_copy_edges(char *to, rf_string from, size_t width) {
    __builtin_memcpy(to, from.bytes, width);
    __builtin_memcpy(to + from.size - width, from.bytes + from.size - width, width);
}

/* Like memcpy, but most short strings take no call. Gives the copy. */
RF_INLINE rf_string rf_string_copy(char *to, rf_string from) {
    if (from.size >= 8 && from.size <= 16)
        rf_copy_edges(to, from, 8);
    else if (from.size >= 4 && from.size < 8)
        rf_copy_edges(to, from, 4);
    else
        __builtin_memcpy(to, from.bytes, (size_t)from.size);
    return (rf_string){to, from.size};
}

/* Whether the first and the last `width` bytes of two strings of one size are the same. */
RF_INLINE bool rf_same_edges(rf_string a, rf_string b, size_t width) {
    return (__builtin_memcmp(a.bytes, b.bytes, width) == 0) &&
           (__builtin_memcmp(a.bytes + a.size - width, b.bytes + a.size - width, width) == 0);
}

/* Short strings take two loads that may overlap, and no call. */
RF_INLINE bool rf_string_equal(rf_string a, rf_string b) {
    if (a.size != b.size)
        return false;
    if (a.size > 16)
        return __builtin_memcmp(a.bytes, b.bytes, (size_t)a.size) == 0;
    if (a.size >= 4)
        return a.size >= 8 ? rf_same_edges(a, b, 8) : rf_same_edges(a, b, 4);
    return a.size >= 2 ? rf_same_edges(a, b, 2) : a.size == 0 || *a.bytes == *b.bytes;
}

/* The first eight bytes, with zeros for any that are missing, as a number that has their order. */
RF_INLINE uint64_t rf_string_prefix(rf_string string) {
    const uint8_t *bytes = (const uint8_t *)string.bytes;
    const int64_t last = string.size - 1;
    uint64_t word = 0;
    if (string.size >= 8) {
        __builtin_memcpy(&word, bytes, 8);
    } else if (string.size >= 4) {
        uint32_t start, end;
        __builtin_memcpy(&start, bytes, 4);
        __builtin_memcpy(&end, bytes + last - 3, 4);
        word = start | (uint64_t)end << 8 * (last - 3);
    } else if (string.size > 0) {
        word = bytes[0] | (uint64_t)bytes[last / 2] << 8 * (last / 2) |
               (uint64_t)bytes[last] << 8 * last;
    }
    return __builtin_bswap64(word);
}

/* The order of two strings with the same prefix. */
RF_INLINE int rf_string_break_tie(rf_string a, rf_string b) {
    const int64_t common = rf_min64(a.size, b.size);
    const int order =
        common > 8 ? __builtin_memcmp(a.bytes + 8, b.bytes + 8, (size_t)common - 8) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* a < b, for a loop that has the prefix of one side at hand. */
RF_INLINE bool rf_string_less(rf_string a, uint64_t a_prefix, rf_string b, uint64_t b_prefix) {
    if (__builtin_expect(a_prefix == b_prefix, 0))
        return rf_string_break_tie(a, b) < 0;
    return a_prefix < b_prefix;
}

/* Below, at or above 0, byte by byte. */
RF_INLINE int rf_string_compare(rf_string a, rf_string b) {
    const uint64_t x = rf_string_prefix(a), y = rf_string_prefix(b);
    return x == y ? rf_string_break_tie(a, b) : (x > y) - (x < y);
}

/* The greatest or the least of the strings in [first, end) that `mask` selects; without `bytes` if
 * there is none. */
rf_string rf_extreme_string(const rf_string *strings, const uint64_t *mask, int64_t first,
                            int64_t end, bool greatest);

#endif
