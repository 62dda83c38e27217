#include "kernels/sort/digits.h"

#include <math.h>
#include <string.h>

#include "kernels/sort/ranks.h"

/* A digit of a string ends in the number of its bytes that exist, so that "a" precedes "a\0". */
enum { SIZE_BITS = 3 };
enum { FETCH_AHEAD = 32 };

typedef struct planning {
    rf_context *cx;
    rf_arena *arena;
    rf_buffer parts;
    int digit_width;
    int room; /* the bits left in the last digit */
} planning;

static int width_of(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* Adds the `width` low bits of a part, cut where digits end. */
static rf_status add_bits(planning *plan, rf_digit_part part, int width) {
    while (width > 0) {
        part.starts_digit = plan->room == 0;
        if (part.starts_digit)
            plan->room = plan->digit_width;
        part.width = width < plan->room ? width : plan->room;
        width -= part.width;
        plan->room -= part.width;
        part.shift = width;
        RF_TRY(rf_buffer_append(plan->cx, plan->arena, &plan->parts, &part, sizeof part));
    }
    return RF_OK;
}

static rf_status add_integers(planning *plan, const rf_vector *vector, bool descending) {
    const rf_bounds bounds = rf_vector_find_bounds(plan->cx, vector);
    const rf_digit_part part = {*vector, .base = bounds.min, .is_inverted = descending};
    return add_bits(plan, part, width_of((uint64_t)bounds.max - (uint64_t)bounds.min));
}

/* A float is a sign and a magnitude, and magnitudes rise with their bits. */
static int64_t rising_bits(double value) {
    const double magnitude = isnan(value) ? (double)NAN : fabs(value);
    int64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return value < 0 ? -bits : bits;
}

/* Adds floats, or the high or the low half of 128-bit integers, as 64-bit integers. */
static rf_status add_words(planning *plan, const rf_vector *vector, bool is_high, bool descending) {
    rf_vector words;
    int64_t *data;
    RF_NEED(data = rf_vector_make(plan->cx, plan->arena, &rf_type_int64, RF_LANE_I64, vector->count,
                                  &words));
    words.validity = vector->validity;
    const double *reals = vector->data;
    const rf_i128 *wide = vector->data;
    for (int64_t i = 0; i < vector->count; i++) {
        if (vector->lane == RF_LANE_F64)
            data[i] = rising_bits(reals[i]);
        else
            data[i] = is_high ? (int64_t)(wide[i] >> 64) : (int64_t)wide[i] ^ INT64_MIN;
    }
    return add_integers(plan, &words, descending);
}

/* The key's value in each entry, or a rank that orders as it does and is cheaper to sort by. */
static rf_status key_values(rf_context *cx, rf_arena *arena, rf_column column, rf_vector *out) {
    const bool has_few_strings = column.values.lane == RF_LANE_STRING &&
                                 column.values.count * 2 <= rf_column_entry_count(&column);
    if (has_few_strings || column.values.lane == RF_LANE_BOX)
        RF_TRY(rf_rank_values(cx, arena, &column.values, &column.values));
    RF_TRY(rf_column_entry_values(cx, arena, &column, out));
    return rf_vector_to_computable(cx, arena, out, out);
}

static rf_status add_key(planning *plan, const rf_sort_column *key) {
    rf_vector vector;
    RF_TRY(key_values(plan->cx, plan->arena, key->column, &vector));
    if (vector.validity) {
        const rf_vector is_valid = {.lane = RF_LANE_BIT, .data = vector.validity};
        RF_TRY(add_bits(plan, (rf_digit_part){is_valid, .is_inverted = !key->nulls_first}, 1));
    }
    const rf_digit_part whole = {vector, .is_inverted = key->descending, .starts_digit = true};
    switch (vector.lane) {
    case RF_LANE_BIT: return add_bits(plan, whole, 1);
    case RF_LANE_F64: return add_words(plan, &vector, false, key->descending);
    case RF_LANE_I128:
        RF_TRY(add_words(plan, &vector, true, key->descending));
        return add_words(plan, &vector, false, key->descending);
    case RF_LANE_STRING:
        plan->room = 0;
        return rf_buffer_append(plan->cx, plan->arena, &plan->parts, &whole, sizeof whole);
    default: return add_integers(plan, &vector, key->descending);
    }
}

rf_status rf_digits_plan(rf_context *cx, rf_arena *arena, const rf_sort_column *keys, int key_count,
                         rf_digits *out) {
    const int position_width = width_of((uint64_t)rf_column_entry_count(&keys[0].column));
    planning plan = {cx, arena, .digit_width = 64 - position_width};
    for (int k = 0; k < key_count; k++)
        RF_TRY(add_key(&plan, &keys[k]));
    *out = (rf_digits){plan.parts.data, (int)(plan.parts.size / (int64_t)sizeof *out->parts),
                       position_width};
    return RF_OK;
}

/* Puts the part's bits into each item, from bit `lowest` up. */
RF_INLINE void load_bits(const rf_digit_part *from, rf_lane lane, int lowest, uint64_t positions,
                         uint64_t *items, int64_t count) {
    const rf_digit_part part = *from;
    const uint64_t mask = rf_low_bits(part.width), flip = part.is_inverted ? mask : 0;
    const uint64_t kept = part.starts_digit ? positions : UINT64_MAX;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = (int64_t)(items[i] & positions);
        const int64_t value = lane == RF_LANE_BIT ? rf_bit(part.vector.data, at)
                                                  : rf_lane_load(part.vector.data, lane, at);
        const uint64_t bits = (((uint64_t)value - (uint64_t)part.base) >> part.shift & mask) ^ flip;
        items[i] = (items[i] & kept) | (rf_vector_is_valid(&part.vector, at) ? bits << lowest : 0);
    }
}

static void load_part(const rf_digit_part *part, int lowest, uint64_t positions, uint64_t *items,
                      int64_t count) {
    switch (part->vector.lane) {
    case RF_LANE_I8: load_bits(part, RF_LANE_I8, lowest, positions, items, count); break;
    case RF_LANE_I16: load_bits(part, RF_LANE_I16, lowest, positions, items, count); break;
    case RF_LANE_I32: load_bits(part, RF_LANE_I32, lowest, positions, items, count); break;
    case RF_LANE_I64: load_bits(part, RF_LANE_I64, lowest, positions, items, count); break;
    default: load_bits(part, RF_LANE_BIT, lowest, positions, items, count); break;
    }
}

/* The first byte from `byte` on in which the items' strings differ; -1 if they are all equal. */
static int64_t first_difference(const rf_string *strings, int64_t byte, uint64_t positions,
                                const uint64_t *items, int64_t count) {
    const rf_string model = strings[items[0] & positions];
    if (model.size < byte)
        return -1;
    int64_t end = model.size;
    bool are_equal = true;
    for (int64_t i = 1; i < count && (are_equal || end > byte); i++) {
        const rf_string other = strings[items[i] & positions];
        const int64_t shared = rf_min64(end, other.size);
        end = shared;
        if (memcmp(model.bytes + byte, other.bytes + byte, (size_t)(shared - byte)) != 0)
            for (end = byte; model.bytes[end] == other.bytes[end];)
                end++;
        are_equal &= end == model.size && other.size == model.size;
    }
    return are_equal ? -1 : end;
}

/* Up to `wanted` bytes from `byte` on, the first highest, and below them how many exist. */
RF_INLINE uint64_t string_digit(rf_string string, int64_t byte, int wanted) {
    const int64_t left = string.size - byte, size = rf_min64(left, wanted);
    const uint64_t word = rf_string_prefix((rf_string){string.bytes + byte, left});
    return word >> (64 - 8 * wanted) << SIZE_BITS | (uint64_t)size;
}

/* The items agree in being null or not, since that bit comes first. */
bool rf_digits_seek(const rf_digits *digits, rf_digit_place *place, const uint64_t *items,
                    int64_t count) {
    const uint64_t positions = rf_low_bits(digits->position_width);
    for (; place->part < digits->part_count; *place = (rf_digit_place){place->part + 1, 0}) {
        const rf_vector *vector = &digits->parts[place->part].vector;
        if (vector->lane != RF_LANE_STRING)
            return true;
        if (!rf_vector_is_valid(vector, (int64_t)(items[0] & positions)))
            continue;
        place->byte = first_difference(vector->data, place->byte, positions, items, count);
        if (place->byte >= 0)
            return true;
    }
    return false;
}

/* Gives the number of bytes in a digit. */
static int load_strings(const rf_digit_part *part, int64_t byte, int lowest, uint64_t *items,
                        int64_t count) {
    const rf_string *strings = part->vector.data;
    const int wanted = (64 - lowest - SIZE_BITS) / 8;
    const uint64_t positions = rf_low_bits(lowest);
    const uint64_t flip = part->is_inverted ? rf_low_bits(8 * wanted + SIZE_BITS) : 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t at = items[i] & positions;
        if (i + FETCH_AHEAD < count) {
            __builtin_prefetch(&strings[items[i + FETCH_AHEAD] & positions]);
            __builtin_prefetch(strings[items[i + FETCH_AHEAD / 2] & positions].bytes);
        }
        items[i] = (string_digit(strings[at], byte, wanted) ^ flip) << lowest | at;
    }
    return wanted;
}

rf_digit_place rf_digits_load(const rf_digits *digits, rf_digit_place place, uint64_t *items,
                              int64_t count) {
    const rf_digit_part *parts = digits->parts;
    if (parts[place.part].vector.lane == RF_LANE_STRING) {
        place.byte +=
            load_strings(&parts[place.part], place.byte, digits->position_width, items, count);
        return place;
    }
    int lowest = 64;
    do {
        lowest -= parts[place.part].width;
        load_part(&parts[place.part], lowest, rf_low_bits(digits->position_width), items, count);
    } while (++place.part < digits->part_count && !parts[place.part].starts_digit);
    return place;
}

void rf_digits_prefetch(const rf_digits *digits, rf_digit_place place, bool of_bytes,
                        const uint64_t *items, int64_t count) {
    const rf_vector *vector = &digits->parts[place.part].vector;
    const uint64_t positions = rf_low_bits(digits->position_width);
    const uint64_t width = (uint64_t)rf_lane_width(vector->lane);
    if (of_bytes && vector->lane != RF_LANE_STRING)
        return;
    for (int64_t i = 0; i < rf_min64(count, FETCH_AHEAD); i++) {
        const void *value = (const char *)vector->data + (items[i] & positions) * width;
        __builtin_prefetch(of_bytes ? ((const rf_string *)value)->bytes : value);
    }
}
