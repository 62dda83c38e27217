/* One SIMD register at the target's own width, and the few operations on it that differ between
 * instruction sets. Everything else in simd/loops/ is written once, on top of these.
 *
 * A `width` is the bytes of one lane: 1, 2, 4 or 8. It is always a constant after inlining. */
#ifndef RF_SIMD_LOOPS_PRIMITIVES_H
#define RF_SIMD_LOOPS_PRIMITIVES_H

#include <string.h>

#include "simd/loops/tables.h"

#if defined(__AVX512F__)
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/maddubs.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/shuffle.h>
#define REGISTER_BYTES 64
#define SIMDE(operation) simde_mm512_##operation
#define WIDEN(operation) _mm512_##operation /* SIMDe lacks these at 512 bits */
typedef simde__m512i reg;
typedef simde__m256i half_reg;
#elif defined(__AVX2__)
#include <simde/x86/avx2.h>
#define REGISTER_BYTES 32
#define SIMDE(operation) simde_mm256_##operation
#define WIDEN SIMDE
typedef simde__m256i reg;
typedef simde__m128i half_reg;
#else
#include <simde/x86/sse4.1.h>
#define REGISTER_BYTES 16
#define SIMDE(operation) simde_mm_##operation
#define WIDEN SIMDE
typedef simde__m128i reg, half_reg;
#endif

/* The same register, seen as lanes. C's operators work on each lane; a comparison gives all ones.
 */
typedef int8_t reg_i8 __attribute__((vector_size(REGISTER_BYTES)));
typedef int16_t reg_i16 __attribute__((vector_size(REGISTER_BYTES)));
typedef int32_t reg_i32 __attribute__((vector_size(REGISTER_BYTES)));
typedef int64_t reg_i64 __attribute__((vector_size(REGISTER_BYTES)));
typedef uint8_t reg_u8 __attribute__((vector_size(REGISTER_BYTES)));
typedef uint16_t reg_u16 __attribute__((vector_size(REGISTER_BYTES)));
typedef uint32_t reg_u32 __attribute__((vector_size(REGISTER_BYTES)));
typedef uint64_t reg_u64 __attribute__((vector_size(REGISTER_BYTES)));
typedef double reg_f64 __attribute__((vector_size(REGISTER_BYTES)));

/* Calls `loop` with a constant lane, I8 to I64, as its first argument. */
#define WITH_LANE(lane, loop, ...)                                                                 \
    ((lane) == RF_LANE_I8    ? loop(RF_LANE_I8, __VA_ARGS__)                                       \
     : (lane) == RF_LANE_I16 ? loop(RF_LANE_I16, __VA_ARGS__)                                      \
     : (lane) == RF_LANE_I32 ? loop(RF_LANE_I32, __VA_ARGS__)                                      \
                             : loop(RF_LANE_I64, __VA_ARGS__))

/* Calls `loop` with a constant width, 1 to 16, as its first argument. */
#define WITH_WIDTH(width, loop, ...)                                                               \
    ((width) == 1   ? loop(1, __VA_ARGS__)                                                         \
     : (width) == 2 ? loop(2, __VA_ARGS__)                                                         \
     : (width) == 4 ? loop(4, __VA_ARGS__)                                                         \
     : (width) == 8 ? loop(8, __VA_ARGS__)                                                         \
                    : loop(16, __VA_ARGS__))

RF_INLINE int lanes_of(int width) {
    return REGISTER_BYTES / width;
}

RF_INLINE const char *value_at(const void *values, int width, int64_t i) {
    return (const char *)values + i * width;
}

RF_INLINE reg load(const void *values, int width, int64_t i) {
    reg lanes;
    memcpy(&lanes, value_at(values, width, i), sizeof lanes);
    return lanes;
}

RF_INLINE void store(void *values, int width, int64_t i, reg lanes) {
    memcpy((char *)values + i * width, &lanes, sizeof lanes);
}

/* Loops go 64 values at a time, the reach of one mask word. The last block may be short, and is
 * then read from a copy, so that no load passes the end of the input. */
typedef struct spare_block {
    _Alignas(64) char bytes[64 * 16];
} spare_block;

RF_INLINE const char *block_at(const void *values, int width, int64_t first, int64_t end,
                               spare_block *spare) {
    if (__builtin_expect(first + 64 <= end, 1))
        return value_at(values, width, first);
    memset(spare->bytes, 0, (size_t)width * 64);
    return memcpy(spare->bytes, value_at(values, width, first), (size_t)((end - first) * width));
}

/* Asks for the block that lies some way after `block`. Near the end of a batch that is the start of
 * the next, so memory keeps coming while the operators do their bookkeeping. */
RF_INLINE void fetch_ahead(const char *block, int width) {
    enum { AHEAD_BYTES = 2048 };
    for (int line = 0; line < width; line++)
        __builtin_prefetch(block + AHEAD_BYTES + (ptrdiff_t)64 * line);
}

RF_INLINE reg splat(int64_t value, int width) {
    switch (width) {
    case 1: return (reg)((reg_i8){0} + (int8_t)value);
    case 2: return (reg)((reg_i16){0} + (int16_t)value);
    case 4: return (reg)((reg_i32){0} + (int32_t)value);
    default: return (reg)((reg_i64){0} + value);
    }
}

/* Fills a register with copies of the value at `value`, whose width may be 16 too. */
RF_INLINE reg splat_from(const void *value, int width) {
    int64_t halves[2] = {0, 0};
    memcpy(halves, value, (size_t)width);
    if (width < 16)
        return splat(halves[0], width);
    reg_i64 lanes = {0};
    for (int i = 0; i < lanes_of(8); i++)
        lanes[i] = halves[i & 1];
    return (reg)lanes;
}

/* One side of a binary loop: a vector or, at step 0, one value, which is read as a block of copies.
 */
typedef struct operand {
    const void *values; /* NULL for one value */
    spare_block spare;
} operand;

RF_INLINE void operand_start(operand *side, const void *values, int step, int width) {
    side->values = step ? values : NULL;
    for (int i = 0; !step && i < 64; i += lanes_of(width))
        store(side->spare.bytes, width, i, splat_from(values, width));
}

RF_INLINE const char *operand_block(operand *side, int width, int64_t first, int64_t end) {
    return side->values ? block_at(side->values, width, first, end, &side->spare)
                        : side->spare.bytes;
}

RF_INLINE reg wrapping_add(reg a, reg b, int width) {
    switch (width) {
    case 1: return (reg)((reg_u8)a + (reg_u8)b);
    case 2: return (reg)((reg_u16)a + (reg_u16)b);
    case 4: return (reg)((reg_u32)a + (reg_u32)b);
    default: return (reg)((reg_u64)a + (reg_u64)b);
    }
}

RF_INLINE reg wrapping_multiply(reg a, reg b, int width) {
    switch (width) {
    case 1: return (reg)((reg_u8)a * (reg_u8)b);
    case 2: return (reg)((reg_u16)a * (reg_u16)b);
    case 4: return (reg)((reg_u32)a * (reg_u32)b);
    default: return (reg)((reg_u64)a * (reg_u64)b);
    }
}

/* A register of lane `to` from the narrower values at position i. */
RF_INLINE reg load_widened(const void *values, rf_lane from, rf_lane to, int64_t i) {
    half_reg narrow = {0};
    memcpy(&narrow, value_at(values, rf_lane_width(from), i),
           (size_t)lanes_of(rf_lane_width(to)) * rf_lane_width(from));
    simde__m128i low;
    memcpy(&low, &narrow, sizeof low);
    if (to == RF_LANE_I16)
        return WIDEN(cvtepi8_epi16)(narrow);
    if (to == RF_LANE_I32)
        return from == RF_LANE_I8 ? WIDEN(cvtepi8_epi32)(low) : WIDEN(cvtepi16_epi32)(narrow);
    return from == RF_LANE_I8    ? WIDEN(cvtepi8_epi64)(low)
           : from == RF_LANE_I16 ? WIDEN(cvtepi16_epi64)(low)
                                 : WIDEN(cvtepi32_epi64)(narrow);
}

RF_INLINE reg less(reg a, reg b, int width) {
    switch (width) {
    case 1: return (reg)((reg_i8)a < (reg_i8)b);
    case 2: return (reg)((reg_i16)a < (reg_i16)b);
    case 4: return (reg)((reg_i32)a < (reg_i32)b);
    default: return (reg)((reg_i64)a < (reg_i64)b);
    }
}

RF_INLINE reg equal(reg a, reg b, int width) {
    switch (width) {
    case 1: return (reg)((reg_i8)a == (reg_i8)b);
    case 2: return (reg)((reg_i16)a == (reg_i16)b);
    case 4: return (reg)((reg_i32)a == (reg_i32)b);
    default: return (reg)((reg_i64)a == (reg_i64)b);
    }
}

/* Each lane from `a` where `condition` is all ones, else from `b`. */
RF_INLINE reg where(reg condition, reg a, reg b) {
    return (condition & a) | (~condition & b);
}

RF_INLINE reg lesser(reg a, reg b, int width) {
    switch (width) {
    case 1: return SIMDE(min_epi8)(a, b);
    case 2: return SIMDE(min_epi16)(a, b);
    case 4: return SIMDE(min_epi32)(a, b);
    default: return where(less(a, b, width), a, b);
    }
}

RF_INLINE reg greater(reg a, reg b, int width) {
    switch (width) {
    case 1: return SIMDE(max_epi8)(a, b);
    case 2: return SIMDE(max_epi16)(a, b);
    case 4: return SIMDE(max_epi32)(a, b);
    default: return where(less(a, b, width), b, a);
    }
}

#if REGISTER_BYTES == 64

/* One bit for each lane of a comparison's result. */
RF_INLINE uint64_t to_bits(reg condition, int width) {
    switch (width) {
    case 1: return _mm512_movepi8_mask(condition);
    case 2: return _mm512_movepi16_mask(condition);
    case 4: return _mm512_movepi32_mask(condition);
    default: return _mm512_movepi64_mask(condition);
    }
}

/* Lane i from `a` if bit i is set, else from `b`. Bits past the last lane are ignored. */
RF_INLINE reg where_bits(uint64_t bits, reg a, reg b, int width) {
    /* Keeps the compiler from making a masked load of this: those do not drive the prefetcher. */
    __asm__("" : "+v"(a));
    switch (width) {
    case 1: return _mm512_mask_blend_epi8(bits, b, a);
    case 2: return _mm512_mask_blend_epi16((__mmask32)bits, b, a);
    case 4: return _mm512_mask_blend_epi32((__mmask16)bits, b, a);
    default: return _mm512_mask_blend_epi64((__mmask8)bits, b, a);
    }
}

#else

RF_INLINE uint64_t to_bits(reg condition, int width) {
#if REGISTER_BYTES == 32
    const simde__m128i low = simde_mm256_castsi256_si128(condition);
    const simde__m128i high = simde_mm256_extracti128_si256(condition, 1);
    typedef simde__m256 floats;
    typedef simde__m256d doubles;
#else
    const reg low = condition, high = {0};
    typedef simde__m128 floats;
    typedef simde__m128d doubles;
#endif
    switch (width) {
    case 1: return (uint32_t)SIMDE(movemask_epi8)(condition);
    case 2: return (uint32_t)simde_mm_movemask_epi8(simde_mm_packs_epi16(low, high));
    case 4: return (uint32_t)SIMDE(movemask_ps)((floats)condition);
    default: return (uint32_t)SIMDE(movemask_pd)((doubles)condition);
    }
}

RF_INLINE reg where_bits(uint64_t bits, reg a, reg b, int width) {
    /* Give every lane the bits, then let it test its own. A byte gets only the eight near it. */
    static const int16_t own_16[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                     256, 512, 1024, 2048, 4096, 8192, 16384, INT16_MIN};
    static const int32_t own_32[] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const int64_t own_64[] = {1, 2, 4, 8};
    const reg own = width == 1   ? splat((int64_t)0x8040201008040201, 8)
                    : width == 2 ? load(own_16, 2, 0)
                    : width == 4 ? load(own_32, 4, 0)
                                 : load(own_64, 8, 0);
    reg spread = splat((int64_t)bits, width);
    if (width == 1) {
        const uint64_t bytes = 0x0101010101010101;
#if REGISTER_BYTES == 32
        spread = simde_mm256_shuffle_epi8(splat((int64_t)bits, 4),
                                          (reg)(reg_u64){0, bytes, 2 * bytes, 3 * bytes});
#else
        spread = (reg)(reg_u64){(bits & 0xFF) * bytes, (bits >> 8 & 0xFF) * bytes};
#endif
    }
    return where(equal(spread & own, own, width), a, b);
}

#endif

/* The 32-bit value of `table` at each index. It has RF_SMALL_TABLE of them, and all are read. */
RF_INLINE reg pick_small(const void *table, reg indices) {
#if REGISTER_BYTES == 64
    return _mm512_permutexvar_epi32(indices, load(table, 4, 0));
#elif REGISTER_BYTES == 32
    return where(less(indices, splat(8, 4), 4),
                 simde_mm256_permutevar8x32_epi32(load(table, 4, 0), indices),
                 simde_mm256_permutevar8x32_epi32(load(table, 4, 8), indices));
#else
    int32_t picked[4];
    for (int i = 0; i < 4; i++)
        memcpy(&picked[i], value_at(table, 4, ((reg_i32)indices)[i]), 4);
    return load(picked, 4, 0);
#endif
}

/* Defines this instruction set's part of the dispatch table: see tables.h. */
#define TABLE_NAME(part, isa) rf_simd_##part##_##isa
#define TABLE_OF(part, isa) const rf_simd_##part TABLE_NAME(part, isa)
#define TABLE(part) TABLE_OF(part, RF_ISA)

#endif
