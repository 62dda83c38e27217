#include "kernels/compute/key_table.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kernels/column/box.h"

enum { MAX_KEYS = 1 << 30, FETCH_AHEAD = 48, DIGESTED_BYTES = 12 };

static bool is_reference(const rf_type *type) {
    return type->lane == RF_LANE_STRING || type->lane == RF_LANE_BOX;
}

static int words_of(const rf_type *type) {
    return rf_lane_width(type->lane) == 16 ? 2 : 1;
}

/* Gives the numbers, or the references, their places from `word` on; returns the next free word. */
static int place_parts(rf_key_table *table, bool references, int word) {
    for (int i = 0; i < table->part_count; i++) {
        if (is_reference(table->parts[i].type) == references) {
            table->parts[i].word = word;
            word += words_of(table->parts[i].type);
        } else if (table->parts[i].type->lane == RF_LANE_STRING) {
            table->parts[i].digest_word = word;
            word += 2;
        }
    }
    return word;
}

rf_status rf_key_table_init(rf_context *cx, rf_arena *arena, const rf_type *const *types,
                            int part_count, bool exact_bits, rf_key_table *out) {
    *out = (rf_key_table){.arena = arena, .part_count = part_count, .exact_bits = exact_bits};
    RF_NEW(cx, arena, out->parts, part_count);
    for (int i = 0; i < part_count; i++)
        out->parts[i].type = types[i];
    out->null_word = place_parts(out, false, 0);
    out->reference_word = out->null_word + (int)rf_word_count(part_count);
    out->row_words = place_parts(out, true, out->reference_word);
    return RF_OK;
}

/* The values of a part in words: integers widened, floats by their bits. */
static rf_status to_words(rf_context *cx, rf_arena *arena, const rf_key_table *table,
                          const rf_type *type, const rf_vector *values, rf_vector *out) {
    *out = *values;
    if (is_reference(type))
        return RF_OK;
    if (type->lane == RF_LANE_BIT)
        RF_TRY(rf_bits_as_integers(cx, arena, values->data, values->count, out));
    if (rf_lane_is_float(type->lane) && !table->exact_bits) {
        double *plain = rf_vector_make(cx, arena, type, RF_LANE_F64, values->count, out);
        RF_NEED(plain);
        cx->simd->math->convert(values->data, values->lane, RF_LANE_F64, values->count, plain);
        for (int64_t i = 0; i < values->count; i++)
            plain[i] = isnan(plain[i]) ? NAN : plain[i] + 0.0; /* -0.0 + 0.0 is 0.0 */
    }
    if (rf_lane_is_float(out->lane))
        out->lane = out->lane == RF_LANE_F32 ? RF_LANE_I32 : RF_LANE_I64;
    return rf_vector_to_lane(cx, arena, out, words_of(type) == 2 ? RF_LANE_I128 : RF_LANE_I64, out);
}

/* The loads overlap, so that only very short strings take another branch. */
RF_INLINE void write_digest(rf_string string, uint64_t *out) {
    uint32_t first = 0, middle = 0, last = 0;
    const uint8_t *bytes = (const uint8_t *)string.bytes;
    if (string.size >= 4) {
        memcpy(&first, bytes, 4);
        memcpy(&middle, bytes + rf_min64(string.size - 4, 4), 4);
        memcpy(&last, bytes + string.size - 4, 4);
    } else if (string.size > 0) {
        first = bytes[0] | bytes[string.size / 2] << 8 | bytes[string.size - 1] << 16;
    }
    out[0] = (uint64_t)middle << 32 | first;
    out[1] = (uint64_t)string.size << 32 | last;
}

/* Writes one part into the zeroed rows. A null sets its bit and leaves its words zero. */
static void write_part(const rf_key_table *table, int part, const rf_vector *words,
                       const uint64_t *validity, uint64_t *rows) {
    const int64_t stride = table->row_words, count = words->count;
    const int word = table->parts[part].word, word_count = words_of(table->parts[part].type);
    const uint64_t *from = words->data;
    if (word_count == 1)
        for (int64_t i = 0; i < count; i++)
            rows[i * stride + word] = from[i];
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(&rows[i * stride + word], &from[2 * i], 16);
    const rf_string *strings = words->data;
    uint64_t *digests = rows + table->parts[part].digest_word;
    for (int64_t i = 0; words->lane == RF_LANE_STRING && i < count; i++) {
        __builtin_prefetch(strings[rf_min64(i + 2 * (int64_t)FETCH_AHEAD, count - 1)].bytes);
        if (rf_bit_or_all(validity, i))
            write_digest(strings[i], digests + i * stride);
    }
    for (int64_t first = 0; validity && first < count; first += 64) {
        uint64_t nulls = ~validity[first >> 6] & rf_low_bits(count - first);
        for (; nulls; nulls &= nulls - 1) {
            uint64_t *row = rows + (first + __builtin_ctzll(nulls)) * stride;
            row[word] = row[word + word_count - 1] = 0;
            rf_bit_put(row + table->null_word, part, true);
        }
    }
}

/* The keys of one call. */
typedef struct probes {
    int64_t count;
    uint64_t *rows;
    uint32_t *tags;
} probes;

RF_INLINE rf_value reference_at(const uint64_t *words) {
    rf_value value = {.is_null = words[0] == 0};
    memcpy(&value.string, words, sizeof value.string);
    return value;
}

/* Whether a part has more to it than the row's numbers say. */
RF_INLINE bool lies_outside(const rf_key_table *table, rf_key_part part, const uint64_t *row) {
    return part.word >= table->reference_word && row[part.word] &&
           (row[part.word + 1] > DIGESTED_BYTES || part.type->lane == RF_LANE_BOX);
}

RF_INLINE uint32_t hash_row(const rf_key_table *table, bool is_simple, const uint64_t *row) {
    if (is_simple)
        return (uint32_t)XXH3_64bits(row, 16);
    uint64_t hash = XXH3_64bits(row, (size_t)table->reference_word * 8);
    for (int i = 0; i < table->part_count; i++) {
        const rf_key_part part = table->parts[i];
        if (!lies_outside(table, part, row))
            continue;
        const rf_value value = reference_at(row + part.word);
        hash = part.type->lane == RF_LANE_BOX
                   ? rf_box_hash(value.box, hash)
                   : XXH3_64bits_withSeed(value.string.bytes, (size_t)value.string.size, hash);
    }
    return (uint32_t)hash;
}

RF_INLINE bool rows_equal(const rf_key_table *table, bool is_simple, const uint64_t *a,
                          const uint64_t *b) {
    uint64_t difference = 0;
    for (int word = 0; word < (is_simple ? 2 : table->reference_word); word++)
        difference |= a[word] ^ b[word];
    for (int i = 0; !is_simple && !difference && i < table->part_count; i++) {
        const rf_key_part part = table->parts[i];
        if (!lies_outside(table, part, a))
            continue;
        const rf_value x = reference_at(a + part.word), y = reference_at(b + part.word);
        difference = part.type->lane == RF_LANE_STRING ? !rf_string_equal(x.string, y.string)
                     : table->exact_bits               ? !rf_box_identical(x.box, y.box)
                                                       : rf_box_compare(x.box, y.box) != 0;
    }
    return !difference;
}

/* One number and its null bit: the usual key, for which the loops are specialized. */
static bool has_simple_keys(const rf_key_table *table) {
    return table->row_words == 2;
}

/* `rows` are zeroed. */
static rf_status write_rows(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                            const rf_vector *parts, uint64_t *rows) {
    for (int i = 0; i < table->part_count; i++) {
        rf_vector words;
        RF_TRY(to_words(cx, scratch, table, table->parts[i].type, &parts[i], &words));
        write_part(table, i, &words, parts[i].validity, rows);
    }
    return RF_OK;
}

static rf_status make_probes(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                             const rf_vector *parts, probes *out) {
    out->count = parts[0].count;
    RF_NEW(cx, scratch, out->rows, out->count * table->row_words);
    RF_ALLOC(cx, scratch, out->tags, out->count);
    RF_TRY(write_rows(cx, scratch, table, parts, out->rows));
    if (has_simple_keys(table))
        for (int64_t i = 0; i < out->count; i++)
            out->tags[i] = hash_row(table, true, out->rows + i * 2);
    else
        for (int64_t i = 0; i < out->count; i++)
            out->tags[i] = hash_row(table, false, out->rows + i * table->row_words);
    rf_tally(cx, RF_COUNTER_KEYS_HASHED, out->count);
    return RF_OK;
}

rf_status rf_key_table_hash(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                            const rf_vector *parts, const uint32_t **out) {
    probes keys;
    RF_TRY(make_probes(cx, scratch, table, parts, &keys));
    *out = keys.tags;
    return RF_OK;
}

/* A tag's high bits are its home, so growing moves the slots in order and hashes nothing again. */
RF_INLINE uint64_t home_of(uint32_t tag, int slot_bits) {
    return tag >> (32 - slot_bits);
}

RF_INLINE uint64_t *row_of_slot(const rf_key_table *table, uint64_t slot) {
    return (uint64_t *)table->rows.data + ((int64_t)(uint32_t)slot - 1) * table->row_words;
}

/* The slot that holds probe i, or the empty one where it belongs. Two cache misses lie on the way,
 * the slot and then its key: both are started for later probes. */
RF_INLINE uint64_t *find_slot(const rf_key_table *table, bool is_simple, const probes *keys,
                              int64_t i) {
    uint64_t *slots = table->slots.data;
    const int bits = table->slot_bits;
    if (bits > 14 && i + FETCH_AHEAD < keys->count) {
        __builtin_prefetch(&slots[home_of(keys->tags[i + FETCH_AHEAD], bits)]);
        const uint64_t soon = slots[home_of(keys->tags[i + FETCH_AHEAD / 2], bits)];
        const uint64_t after =
            slots[(home_of(keys->tags[i + FETCH_AHEAD / 2], bits) + 1) & rf_low_bits(bits)];
        const uint64_t likely = soon >> 32 == keys->tags[i + FETCH_AHEAD / 2] ? soon : after;
        const uint64_t *row = row_of_slot(table, likely + !likely);
        __builtin_prefetch(row);
        if (!is_simple)
            __builtin_prefetch(row + table->row_words - 1);
    }
    const uint64_t *row = keys->rows + i * table->row_words;
    for (uint64_t at = home_of(keys->tags[i], bits);; at = (at + 1) & rf_low_bits(bits))
        if (!slots[at] || (slots[at] >> 32 == keys->tags[i] &&
                           rows_equal(table, is_simple, row, row_of_slot(table, slots[at]))))
            return &slots[at];
}

/* Small tables stay sparse: a probe that meets no other key mispredicts no branch. */
static int64_t key_capacity(int slot_bits) {
    return (INT64_C(1) << slot_bits) >> (slot_bits <= 15 ? 3 : 1);
}

static void put_in_free_slot(uint64_t *slots, int slot_bits, uint64_t slot) {
    uint64_t at = home_of((uint32_t)(slot >> 32), slot_bits);
    while (slots[at])
        at = (at + 1) & rf_low_bits(slot_bits);
    slots[at] = slot;
}

static rf_status check_key_count(rf_context *cx, int64_t key_count) {
    if (key_count >= MAX_KEYS)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "there are more than %d distinct keys", MAX_KEYS);
    return RF_OK;
}

static rf_status grow(rf_context *cx, rf_key_table *table) {
    RF_TRY(check_key_count(cx, table->key_count));
    const int bits = table->slot_bits ? table->slot_bits + 1 : 7;
    rf_buffer grown = {0};
    RF_TRY(rf_buffer_reserve(cx, table->arena, &table->rows,
                             key_capacity(bits) * table->row_words * 8 - table->rows.size));
    RF_TRY(rf_buffer_reserve(cx, table->arena, &grown, INT64_C(8) << bits));
    grown.size = INT64_C(8) << bits;
    uint64_t *slots = memset(grown.data, 0, (size_t)grown.size);
    uint64_t *old = table->slots.data;
    int64_t used = 0;
    for (int64_t i = 0; i < table->slots.size / 8; i++) {
        old[used] = old[i];
        used += old[i] != 0;
    }
    for (int64_t i = 0; i < used; i++)
        put_in_free_slot(slots, bits, old[i]);
    rf_buffer_discard(table->arena, &table->slots);
    table->slots = grown;
    table->slot_bits = bits;
    return RF_OK;
}

/* Points the strings and boxes of a stored row at copies that last. */
static rf_status keep_references(rf_context *cx, const rf_key_table *table, uint64_t *row) {
    for (int i = 0; i < table->part_count; i++) {
        const rf_key_part part = table->parts[i];
        if (part.word < table->reference_word || !row[part.word])
            continue;
        if (part.type->lane == RF_LANE_STRING) {
            const rf_string string = reference_at(row + part.word).string;
            char *bytes;
            RF_NEED(bytes = rf_arena_bytes(cx, table->arena, string.size));
            row[part.word] = (uintptr_t)rf_string_copy(bytes, string).bytes;
            continue;
        }
        const rf_value value = reference_at(row + part.word);
        rf_vector one = {.type = part.type, .lane = RF_LANE_BOX, .count = 1, .data = &value.box};
        RF_TRY(rf_boxes_keep(cx, table->arena, &one, &one));
        memcpy(row + part.word, one.data, 16);
    }
    return RF_OK;
}

RF_INLINE rf_status add_all(rf_context *cx, rf_key_table *table, bool is_simple, const probes *keys,
                            int32_t *ids) {
    const int64_t row_words = is_simple ? 2 : table->row_words;
    for (int64_t i = 0; i < keys->count; i++) {
        uint64_t *slot = find_slot(table, is_simple, keys, i);
        const bool is_new = *slot == 0;
        if (is_new)
            *slot = (uint64_t)keys->tags[i] << 32 | (uint64_t)++table->key_count;
        ids[i] = (int32_t)(uint32_t)*slot - 1;
        if (!is_new)
            continue;
        uint64_t *row = row_of_slot(table, *slot);
        for (int64_t word = 0; word < row_words; word++)
            row[word] = keys->rows[i * row_words + word];
        table->rows.size += row_words * 8;
        if (!is_simple)
            RF_TRY(keep_references(cx, table, row));
        if (table->key_count == key_capacity(table->slot_bits))
            RF_TRY(grow(cx, table));
    }
    return RF_OK;
}

rf_status rf_key_table_append(rf_context *cx, rf_arena *scratch, rf_key_table *table,
                              const rf_vector *parts, int32_t *ids) {
    const int64_t count = parts[0].count, size = count * table->row_words * 8;
    RF_TRY(check_key_count(cx, table->key_count + count));
    RF_TRY(rf_buffer_reserve(cx, table->arena, &table->rows, size));
    uint64_t *rows = memset((char *)table->rows.data + table->rows.size, 0, (size_t)size);
    RF_TRY(write_rows(cx, scratch, table, parts, rows));
    for (int64_t i = 0; i < count; i++)
        ids[i] = (int32_t)(table->key_count + i);
    table->rows.size += size;
    table->key_count += count;
    table->unhashed_count += count;
    return RF_OK;
}

/* Gives every key a slot, and leaves room for one more. */
static rf_status catch_up(rf_context *cx, rf_key_table *table) {
    while (table->key_count >= key_capacity(table->slot_bits))
        RF_TRY(grow(cx, table));
    rf_tally(cx, RF_COUNTER_KEYS_HASHED, table->unhashed_count);
    for (; table->unhashed_count > 0; table->unhashed_count--) {
        const uint64_t number = (uint64_t)(table->key_count - table->unhashed_count + 1);
        const uint64_t tag = hash_row(table, has_simple_keys(table), row_of_slot(table, number));
        put_in_free_slot(table->slots.data, table->slot_bits, tag << 32 | number);
    }
    return RF_OK;
}

rf_status rf_key_table_add(rf_context *cx, rf_arena *scratch, rf_key_table *table,
                           const rf_vector *parts, int32_t *ids) {
    probes keys;
    RF_TRY(make_probes(cx, scratch, table, parts, &keys));
    RF_TRY(catch_up(cx, table));
    return has_simple_keys(table) ? add_all(cx, table, true, &keys, ids)
                                  : add_all(cx, table, false, &keys, ids);
}

rf_status rf_key_table_find(rf_context *cx, rf_arena *scratch, const rf_key_table *table,
                            const rf_vector *parts, int32_t *ids) {
    if (table->key_count == 0) {
        memset(ids, 0xFF, (size_t)parts[0].count * sizeof *ids);
        return RF_OK;
    }
    probes keys;
    RF_TRY(make_probes(cx, scratch, table, parts, &keys));
    const rf_key_table view = *table; /* a copy that stores to `ids` cannot touch */
    if (has_simple_keys(table))
        for (int64_t i = 0; i < keys.count; i++)
            ids[i] = (int32_t)(uint32_t)*find_slot(&view, true, &keys, i) - 1;
    else
        for (int64_t i = 0; i < keys.count; i++)
            ids[i] = (int32_t)(uint32_t)*find_slot(&view, false, &keys, i) - 1;
    return RF_OK;
}

rf_status rf_key_table_read(rf_context *cx, rf_arena *arena, const rf_key_table *table, int part,
                            int64_t first, int64_t count, rf_vector *out) {
    const rf_type *type = table->parts[part].type;
    const bool is_widened_float = type->lane == RF_LANE_F32 && !table->exact_bits;
    const rf_lane lane = is_widened_float ? RF_LANE_F64 : type->lane;
    const int width = rf_lane_width(lane);
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, type, lane, count, out, &writer));
    for (int64_t i = 0; i < count; i++) {
        const uint64_t *row = (const uint64_t *)table->rows.data + (first + i) * table->row_words;
        const uint64_t *words = row + table->parts[part].word;
        if (rf_bit(row + table->null_word, part))
            rf_vector_put(&writer, i, &(rf_value){.is_null = true});
        else if (width == 0)
            rf_bit_put(writer.data, i, *words);
        else if (width == 16)
            memcpy((char *)writer.data + i * 16, words, 16);
        else /* the next value overwrites what a narrow one spills */
            memcpy((char *)writer.data + i * width, words, 8);
    }
    return rf_vector_to_lane(cx, arena, out, type->lane, out);
}
