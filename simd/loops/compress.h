/* The primitive behind every filter: packing the selected values of one block to its front. */
#ifndef RF_SIMD_LOOPS_COMPRESS_H
#define RF_SIMD_LOOPS_COMPRESS_H

#include "simd/loops/primitives.h"

/* One value at a time: best for a few set bits, and all that the baseline has. */
RF_INLINE char *compress_singly(const char *block, int width, uint64_t bits, char *out) {
    for (; bits; bits &= bits - 1, out += width)
        memcpy(out, value_at(block, width, __builtin_ctzll(bits)), (size_t)width);
    return out;
}

#if REGISTER_BYTES == 64

/* Bytes and 16-bit values pass through 32-bit lanes, the narrowest that x86-64-v4 compresses. */
RF_INLINE char *compress_block(const char *block, int width, uint64_t bits, char *out) {
    if (width == 16)
        return compress_singly(block, width, bits, out);
    const int step = width == 8 ? 8 : 16;
    for (int i = 0; i < 64; i += step) {
        const __mmask16 part = (__mmask16)(bits >> i & rf_low_bits(step));
        const void *from = value_at(block, width, i);
        if (width == 8) {
            store(out, 1, 0, _mm512_maskz_compress_epi64((__mmask8)part, load(from, 1, 0)));
        } else if (width == 4) {
            store(out, 1, 0, _mm512_maskz_compress_epi32(part, load(from, 1, 0)));
        } else if (width == 2) {
            const reg wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
            _mm256_storeu_si256((void *)out,
                                _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(part, wide)));
        } else {
            const reg wide = _mm512_cvtepu8_epi32(_mm_loadu_si128(from));
            _mm_storeu_si128((void *)out,
                             _mm512_cvtepi32_epi8(_mm512_maskz_compress_epi32(part, wide)));
        }
        out += (ptrdiff_t)__builtin_popcount(part) * width;
    }
    return out;
}

#elif REGISTER_BYTES == 32

/* For each 8-bit mask, the positions of its set bits, one to a byte. */
#define PLACE(m, bit)                                                                              \
    ((uint64_t)((m) >> (bit)&1) * (bit) << 8 * __builtin_popcount((m) % (1 << (bit))))
#define PLACES(m)                                                                                  \
    (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) |           \
     PLACE(m, 7))
#define PLACES_4(m) PLACES(m), PLACES((m) + 1), PLACES((m) + 2), PLACES((m) + 3)
#define PLACES_16(m) PLACES_4(m), PLACES_4((m) + 4), PLACES_4((m) + 8), PLACES_4((m) + 12)
#define PLACES_64(m) PLACES_16(m), PLACES_16((m) + 16), PLACES_16((m) + 32), PLACES_16((m) + 48)
static const uint64_t set_bit_places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128),
                                             PLACES_64(192)};

/* A shuffle by looked-up positions. Values of 2 and 8 bytes move as pairs of halves. */
RF_INLINE char *compress_block(const char *block, int width, uint64_t bits, char *out) {
    if (width == 16)
        return compress_singly(block, width, bits, out);
    const int step = width == 8 ? 4 : 8;
    for (int i = 0; i < 64; i += step) {
        const uint64_t part = bits >> i & rf_low_bits(step);
        const void *from = value_at(block, width, i);
        simde__m128i places = simde_mm_cvtsi64_si128((int64_t)set_bit_places[part]);
        if (width == 2 || width == 8) {
            places = simde_mm_add_epi8(places, places);
            places = simde_mm_unpacklo_epi8(places, places | simde_mm_set1_epi8(1));
        }
        if (width == 1)
            simde_mm_storeu_si64(out, simde_mm_shuffle_epi8(simde_mm_loadu_si64(from), places));
        else if (width == 2)
            simde_mm_storeu_si128(out, simde_mm_shuffle_epi8(simde_mm_loadu_si128(from), places));
        else
            store(out, 1, 0,
                  simde_mm256_permutevar8x32_epi32(load(from, 1, 0),
                                                   simde_mm256_cvtepu8_epi32(places)));
        out += (ptrdiff_t)__builtin_popcountll(part) * width;
    }
    return out;
}

#else
#define compress_block compress_singly
#endif

#endif
