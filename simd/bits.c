#include "simd/bits.h"

#include <string.h>

void rf_bits_fill(uint64_t *bits, int64_t first, int64_t end, bool value) {
    for (int64_t word = first >> 6; first < end; first = ++word * 64) {
        const uint64_t inside = rf_low_bits(end - word * 64) & ~rf_low_bits(first & 63);
        bits[word] = value ? bits[word] | inside : bits[word] & ~inside;
    }
}

/* Up to 64 bits from any position. */
RF_INLINE uint64_t read_bits(const uint8_t *bytes, int64_t first, int64_t count) {
    const int64_t shift = first & 7, byte_count = (shift + count + 7) >> 3;
    uint64_t word = 0;
    bytes += first >> 3;
    if (byte_count >= 8)
        memcpy(&word, bytes, 8);
    else
        for (int64_t i = 0; i < byte_count; i++)
            word |= (uint64_t)bytes[i] << (8 * i);
    word >>= shift;
    if (byte_count > 8)
        word |= (uint64_t)bytes[8] << (64 - shift);
    return word & rf_low_bits(count);
}

void rf_bits_copy(uint64_t *to, int64_t to_first, const void *from, int64_t from_first,
                  int64_t count) {
    const int64_t shift = to_first & 63;
    int64_t done = 0;
    to += to_first >> 6;
    if (shift && count) {
        done = rf_min64(count, 64 - shift);
        *to = (*to & rf_low_bits(shift)) | read_bits(from, from_first, done) << shift;
        to++;
    }
    for (; done + 64 <= count; done += 64)
        *to++ = read_bits(from, from_first + done, 64);
    if (done < count)
        *to = read_bits(from, from_first + done, count - done);
}

int64_t rf_bits_find(const uint64_t *bits, int64_t first, int64_t end, bool value) {
    for (int64_t word = first >> 6; first < end; first = ++word * 64) {
        const uint64_t found = (value ? bits[word] : ~bits[word]) & ~rf_low_bits(first & 63);
        if (found)
            return rf_min64(word * 64 + __builtin_ctzll(found), end);
    }
    return end;
}
