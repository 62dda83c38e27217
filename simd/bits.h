/* Bitmaps, as 64-bit words with the first bit lowest. Bits past the count are arbitrary unless a
 * function says that it clears them. Where a bitmap may be NULL, that stands for all ones. */
#ifndef RF_SIMD_BITS_H
#define RF_SIMD_BITS_H

#include "simd/lanes.h"

RF_INLINE int64_t rf_word_count(int64_t bit_count) {
    return (int64_t)(((uint64_t)bit_count + 63) >> 6);
}

/* A word with its lowest `count` bits set; all of them from 64 on. */
RF_INLINE uint64_t rf_low_bits(int64_t count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

RF_INLINE bool rf_bit(const uint64_t *bits, int64_t i) {
    return bits[i >> 6] >> (i & 63) & 1;
}

RF_INLINE bool rf_bit_or_all(const uint64_t *bits, int64_t i) {
    return !bits || rf_bit(bits, i);
}

RF_INLINE void rf_bit_put(uint64_t *bits, int64_t i, bool value) {
    bits[i >> 6] = (bits[i >> 6] & ~(UINT64_C(1) << (i & 63))) | (uint64_t)value << (i & 63);
}

/* Word `word` of a bitmap of `count` bits, which may be NULL, with the bits past the end clear. */
RF_INLINE uint64_t rf_bits_word(const uint64_t *bits, int64_t word, int64_t count) {
    return (bits ? bits[word] : UINT64_MAX) & rf_low_bits(count - word * 64);
}

/* Sets or clears bits [first, end). */
void rf_bits_fill(uint64_t *bits, int64_t first, int64_t end, bool value);
/* Copies `count` bits from an Arrow bitmap or from words, reading no byte outside them. Keeps the
 * target's bits before `to_first`, and clears the rest of the last word. */
void rf_bits_copy(uint64_t *to, int64_t to_first, const void *from, int64_t from_first,
                  int64_t count);
/* The first bit in [first, end) that equals `value`, or `end`. */
int64_t rf_bits_find(const uint64_t *bits, int64_t first, int64_t end, bool value);

#endif
