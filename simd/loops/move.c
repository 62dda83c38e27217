/* Moving values without looking at them. */
#include "simd/loops/compress.h"

/* The bits of `word` that `mask` selects, packed at the low end. */
RF_INLINE uint64_t extract_bits(uint64_t word, uint64_t mask) {
#ifdef __BMI2__
    return __builtin_ia32_pext_di(word, mask);
#else
    uint64_t packed = 0;
    for (int i = 0; mask; mask &= mask - 1, i++)
        packed |= (word >> __builtin_ctzll(mask) & 1) << i;
    return packed;
#endif
}

/* The low bits of `packed`, spread over the set bits of `mask`. */
RF_INLINE uint64_t deposit_bits(uint64_t packed, uint64_t mask) {
#ifdef __BMI2__
    return __builtin_ia32_pdep_di(packed, mask);
#else
    uint64_t word = 0;
    for (; mask; mask &= mask - 1, packed >>= 1)
        word |= (packed & 1) << __builtin_ctzll(mask);
    return word;
#endif
}

static int64_t compress_bits(const uint64_t *values, const uint64_t *mask, int64_t count,
                             uint64_t *out) {
    int64_t kept = 0;
    uint64_t pending = 0; /* the word of `out` that is being filled */
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        const uint64_t bits = rf_bits_word(mask, word, count);
        const uint64_t packed = extract_bits(values[word], bits);
        const int64_t used = kept & 63, added = __builtin_popcountll(bits);
        out[kept >> 6] = pending |= packed << used;
        pending = used + added < 64 ? pending : packed >> 1 >> (63 - used);
        kept += added;
    }
    out[kept >> 6] = pending;
    return kept;
}

RF_INLINE int64_t compress_in(int width, const void *values, const uint64_t *mask, int64_t count,
                              char *out) {
    char *next = out;
    spare_block spare;
    for (int64_t first = 0; first < count; first += 64) {
        const uint64_t bits = rf_bits_word(mask, first >> 6, count);
        if (!bits)
            continue;
        const char *block = block_at(values, width, first, count, &spare);
        fetch_ahead(block, width);
        next = compress_block(block, width, bits, next);
    }
    return (next - out) / width;
}

static int64_t compress(const void *values, int width, const uint64_t *mask, int64_t count,
                        void *out) {
    if (width == 0)
        return compress_bits(values, mask, count, out);
    return WITH_WIDTH(width, compress_in, values, mask, count, out);
}

/* A word with few set bits writes a fixed number of positions, wanted or not: no branch depends on
 * where the bits are. A fuller one compresses the block's own row numbers. */
RF_INLINE int64_t positions_in(rf_lane lane, const uint64_t *mask, int64_t count, int64_t base,
                               char *out) {
    enum { FEW = REGISTER_BYTES == 64 ? 4 : 8 };
    const int width = rf_lane_width(lane);
    int64_t found = 0;
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t bits = rf_bits_word(mask, first >> 6, count);
        const int set_count = __builtin_popcountll(bits);
        if (set_count <= FEW) {
            for (int i = 0; i < FEW; i++, bits &= bits - 1)
                rf_lane_store(out, lane, found + i,
                              (int64_t)((uint64_t)(base + first) +
                                        __builtin_ctzll(bits | UINT64_C(1) << 63)));
        } else {
            spare_block rows;
            fetch_ahead(out + found * width, width);
            for (int i = 0; i < 64; i++)
                rf_lane_store(rows.bytes, lane, i, (int64_t)((uint64_t)(base + first) + i));
            compress_block(rows.bytes, width, bits, out + found * width);
        }
        found += set_count;
    }
    return found;
}

static int64_t positions(const uint64_t *mask, int64_t count, int64_t base, rf_lane lane,
                         void *out) {
    return lane == RF_LANE_I32 ? positions_in(RF_LANE_I32, mask, count, base, out)
                               : positions_in(RF_LANE_I64, mask, count, base, out);
}

RF_INLINE void gather_by(rf_lane lane, int width, const void *values, const void *indices,
                         int64_t count, char *out) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * width, value_at(values, width, rf_lane_load(indices, lane, i)),
               (size_t)width);
}

RF_INLINE void gather_in(int width, const void *values, const void *indices, rf_lane lane,
                         int64_t count, void *out) {
    WITH_LANE(lane, gather_by, width, values, indices, count, out);
}

static void gather(const void *values, int width, const void *indices, rf_lane lane, int64_t count,
                   void *out) {
    WITH_WIDTH(width, gather_in, values, indices, lane, count, out);
}

static void gather_small(const int32_t table[RF_SMALL_TABLE], const int32_t *indices, int64_t count,
                         int32_t *out) {
    int64_t done = 0;
    for (; done + lanes_of(4) <= count; done += lanes_of(4))
        store(out, 4, done, pick_small(table, load(indices, 4, done)));
    gather(table, 4, indices + done, RF_LANE_I32, count - done, out + done);
}

RF_INLINE void blend_in(int width, const uint64_t *mask, const void *a, int a_step, const void *b,
                        int b_step, int64_t count, char *out) {
    operand chosen, other;
    operand_start(&chosen, a, a_step, width);
    operand_start(&other, b, b_step, width);
    for (int64_t first = 0; first < count; first += 64, out += (ptrdiff_t)64 * width) {
        const uint64_t bits = rf_bits_word(mask, first >> 6, count);
        const char *x = operand_block(&chosen, width, first, count);
        const char *y = operand_block(&other, width, first, count);
        if (width == 16)
            for (int i = 0; i < 64 && first + i < count; i++)
                memcpy(out + (ptrdiff_t)i * 16, value_at(bits >> i & 1 ? x : y, 16, i), 16);
        else
            for (int i = 0; i < 64 && first + i < count; i += lanes_of(width))
                store(out, width, i,
                      where_bits(bits >> i, load(x, width, i), load(y, width, i), width));
    }
}

static void blend(const uint64_t *mask, const void *a, int a_step, const void *b, int b_step,
                  int width, int64_t count, void *out) {
    WITH_WIDTH(width, blend_in, mask, a, a_step, b, b_step, count, out);
}

static void deposit(const uint64_t *bits, const uint64_t *mask, int64_t count, uint64_t *out) {
    int64_t used = 0;
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        const uint64_t places = rf_bits_word(mask, word, count);
        const int64_t shift = used & 63, needed = __builtin_popcountll(places);
        /* Reads only words that hold a needed bit, or the word before those. */
        const int64_t last = rf_max64(used + needed - 1, 0) >> 6;
        const uint64_t packed = bits[rf_min64(used >> 6, last)] >> shift | bits[last]
                                                                               << 1 << (63 - shift);
        out[word] = deposit_bits(packed, places);
        used += needed;
    }
}

RF_INLINE void point_in(rf_lane lane, const char *bytes, const void *restrict offsets,
                        int64_t count, int64_t *restrict out) {
    for (int64_t first = 0; first < count; first += 64) {
        fetch_ahead(value_at(offsets, rf_lane_width(lane), first), rf_lane_width(lane));
        for (int64_t i = first; i < rf_min64(first + 64, count); i++) {
            out[2 * i] = (int64_t)(intptr_t)bytes + rf_lane_load(offsets, lane, i);
            out[2 * i + 1] = rf_lane_load(offsets, lane, i + 1) - rf_lane_load(offsets, lane, i);
        }
    }
}

static void point(const char *bytes, const void *offsets, rf_lane lane, int64_t count, void *out) {
    if (lane == RF_LANE_I32)
        point_in(RF_LANE_I32, bytes, offsets, count, out);
    else
        point_in(RF_LANE_I64, bytes, offsets, count, out);
}

TABLE(move) = {compress, positions, gather, gather_small, blend, deposit, point};
