/* Looking values up in a bitmap: codes in the truths of their dictionary, or keys in a set. */
#include "simd/loops/primitives.h"

/* A stretch of values goes through each step in turn, so that the loads of one step overlap. */
enum { STRETCH = 512 };

/* Values as positions in a set's bitmap. One that lies outside gets the last. */
typedef struct places {
    _Alignas(64) uint32_t offsets[STRETCH];
    uint32_t inside[STRETCH]; /* all ones or 0 */
} places;

/* Places the values from `first` on, in whole blocks, and gives their number. */
RF_INLINE int place(rf_lane lane, rf_members set, const void *values, int64_t first, int64_t end,
                    places *restrict out) {
    const uint32_t span = (uint32_t)(set.high - set.low);
    const int count = (int)rf_min64(end - first, STRETCH);
    spare_block spare;
    for (int done = 0; done < count; done += 64) {
        const char *block = block_at(values, rf_lane_width(lane), first + done, end, &spare);
        fetch_ahead(block, rf_lane_width(lane));
        for (int i = 0; i < 64; i++) {
            const uint64_t offset = (uint64_t)rf_lane_load(block, lane, i) - (uint64_t)set.low;
            const bool is_inside = lane == RF_LANE_I64 ? offset <= span : (uint32_t)offset <= span;
            out->offsets[done + i] = is_inside ? (uint32_t)offset : span;
            out->inside[done + i] = 0 - (uint32_t)is_inside;
        }
    }
    return count;
}

/* The bitmap in pieces of 32 bits, of which there are at least RF_SMALL_TABLE. */
typedef struct pieces {
    const char *bytes;
    uint32_t count;
    uint32_t padded[RF_SMALL_TABLE];
} pieces;

RF_INLINE void pieces_start(pieces *out, const rf_members *set) {
    const int64_t count = 2 * rf_word_count(set->high - set->low + 1);
    *out = (pieces){(const char *)set->bits, (uint32_t)rf_max64(count, RF_SMALL_TABLE), {0}};
    if (count < RF_SMALL_TABLE)
        out->bytes = memcpy(out->padded, set->bits, (size_t)count * 4);
}

/* The piece around each offset of a block. Offsets that lie close together, as sorted keys do, are
 * served from a window of the bitmap in registers. Others are fetched one at a time. */
RF_INLINE void fetch_pieces(const pieces *bitmap, const uint32_t *offsets, uint32_t *out) {
    const uint32_t first = (uint32_t)rf_min64(offsets[0] >> 5, bitmap->count - RF_SMALL_TABLE);
    uint32_t spread = 0;
    for (int i = 0; i < 64; i++)
        spread |= (offsets[i] >> 5) - first;
    if (spread < RF_SMALL_TABLE) {
        for (int i = 0; i < 64; i += lanes_of(4))
            store(out, 4, i,
                  pick_small(value_at(bitmap->bytes, 4, first),
                             (reg)(((reg_u32)load(offsets, 4, i) >> 5) - first)));
        return;
    }
#pragma GCC unroll 8
    for (int i = 0; i < 64; i++) {
        uint32_t piece;
        memcpy(&piece, value_at(bitmap->bytes, 4, offsets[i] >> 5), 4);
        out[i] = piece;
    }
}

RF_INLINE uint64_t test_block(const uint32_t *found, const uint32_t *offsets,
                              const uint32_t *inside) {
    uint64_t word = 0;
    for (int i = 0; i < 64; i += lanes_of(4)) {
        const reg_u32 bit = (reg_u32)load(found, 4, i) >> ((reg_u32)load(offsets, 4, i) & 31);
        word |= to_bits((reg)(0 - (bit & 1)) & load(inside, 4, i), 4) << i;
    }
    return word;
}

RF_INLINE void members_in(rf_lane lane, rf_members set, const void *values, int64_t count,
                          uint64_t *out) {
    pieces bitmap;
    pieces_start(&bitmap, &set);
    for (int64_t first = 0; first < count; first += STRETCH) {
        places at;
        _Alignas(64) uint32_t found[STRETCH];
        const int size = place(lane, set, values, first, count, &at);
        for (int i = 0; i < size; i += 64)
            fetch_pieces(&bitmap, at.offsets + i, found + i);
        for (int i = 0; i < size; i += 64)
            *out++ = test_block(found + i, at.offsets + i, at.inside + i) & rf_low_bits(size - i);
    }
}

static void members(rf_members set, const void *values, rf_lane lane, int64_t count,
                    uint64_t *out) {
    WITH_LANE(lane, members_in, set, values, count, out);
}

/* A table of up to 128 bits fits one byte shuffle: one picks the byte, another the bit in it. */
static void look_up_bytes(const uint64_t *table, int64_t table_count, const void *indices,
                          int64_t count, uint64_t *out) {
    const uint64_t start[2] = {table[0], table_count > 64 ? table[1] : 0};
    const reg bytes = splat_from(start, 16), bit_of = splat((int64_t)0x8040201008040201, 8);
    spare_block spare;
    for (int64_t first = 0; first < count; first += 64) {
        const char *block = block_at(indices, 1, first, count, &spare);
        fetch_ahead(block, 1);
        uint64_t word = 0;
        for (int i = 0; i < 64; i += lanes_of(1)) {
            const reg index = load(block, 1, i);
            const reg byte = SIMDE(shuffle_epi8)(bytes, (reg)((reg_u64)index >> 3) & splat(15, 1));
            const reg bit = SIMDE(shuffle_epi8)(bit_of, index);
            word |= to_bits(equal(byte & bit, bit, 1), 1) << i;
        }
        *out++ = word & rf_low_bits(count - first);
    }
}

static void look_up(const uint64_t *table, int64_t table_count, const void *indices, rf_lane lane,
                    int64_t count, uint64_t *out) {
    if (count > 0 && lane == RF_LANE_I8)
        look_up_bytes(table, table_count, indices, count, out);
    else if (count > 0 && table_count <= RF_MAX_MEMBER_SPAN)
        members((rf_members){0, table_count - 1, table}, indices, lane, count, out);
    else
        for (int64_t i = 0; i < count; i++) {
            out[i >> 6] = i & 63 ? out[i >> 6] : 0;
            rf_bit_put(out, i, rf_bit(table, rf_lane_load(indices, lane, i)));
        }
}

static void count_before(const uint64_t *bits, int64_t word_count, int32_t *out) {
    for (int64_t word = 0, total = 0; word < word_count;
         total += __builtin_popcountll(bits[word++]))
        out[word] = (int32_t)total;
}

RF_INLINE void ranks_in(rf_lane lane, rf_members set, const int32_t *before, const void *values,
                        int64_t count, int32_t *restrict out) {
    for (int64_t first = 0; first < count; first += STRETCH, out += STRETCH) {
        places at;
        const int size = place(lane, set, values, first, count, &at);
        for (int i = 0; set.bits && i < size; i++) {
            const uint32_t offset = at.offsets[i];
            const uint64_t up_to_it = set.bits[offset >> 6] << (~offset & 63);
            at.offsets[i] = (uint32_t)(before[offset >> 6] + __builtin_popcountll(up_to_it) - 1) |
                            ((uint32_t)(up_to_it >> 63) - 1);
        }
        for (int i = 0; i < size; i += lanes_of(4))
            store(out, 4, i, load(at.offsets, 4, i) | ~load(at.inside, 4, i));
    }
}

static void ranks(rf_members set, const int32_t *before, const void *values, rf_lane lane,
                  int64_t count, int32_t *out) {
    WITH_LANE(lane, ranks_in, set, before, values, count, out);
}

TABLE(sets) = {look_up, members, count_before, ranks};
