#include "kernels/column/store.h"

#include <string.h>

#include "kernels/column/box.h"

/* A dictionary of at most this many values is copied at first sight. */
enum { SMALL_DICTIONARY = 256 };

typedef struct met_dictionary {
    const void *id;
    int64_t entry_count; /* that have referred to it */
    int64_t first_code;  /* of its copy in the store; -1 while there is none */
} met_dictionary;

static rf_pile make_pile(const rf_type *type) {
    const rf_lane lane = rf_lane_is_integer(type->lane) ? RF_LANE_I8 : type->lane;
    return (rf_pile){.vector = {.type = type, .lane = lane}};
}

rf_store rf_store_make(rf_arena *arena, const rf_type *type) {
    return (rf_store){
        .arena = arena, .values = make_pile(type), .codes = make_pile(&rf_type_int64)};
}

static int64_t size_in(rf_lane lane, int64_t count) {
    return lane == RF_LANE_BIT ? rf_word_count(count) * 8 : count * rf_lane_width(lane);
}

/* Gives `buffer` the size of `count` values. */
static rf_status resize(rf_context *cx, const rf_store *store, rf_buffer *buffer, rf_lane lane,
                        int64_t count) {
    const int64_t room = size_in(lane, rf_max64(count, store->expected_count));
    RF_TRY(rf_buffer_reserve(cx, store->arena, buffer, room - buffer->size));
    buffer->size = size_in(lane, count);
    return RF_OK;
}

static rf_status widen(rf_context *cx, const rf_store *store, rf_pile *pile, rf_lane lane) {
    rf_buffer wider = {0};
    if (pile->vector.count > 0) {
        RF_TRY(resize(cx, store, &wider, lane, pile->vector.count));
        cx->simd->math->convert(pile->data.data, pile->vector.lane, lane, pile->vector.count,
                                wider.data);
    }
    rf_buffer_discard(store->arena, &pile->data);
    pile->data = wider;
    pile->vector.lane = lane;
    return RF_OK;
}

/* Widens the pile's bounds, and its lane if need be, to hold the values that are not null. */
static rf_status admit_integers(rf_context *cx, const rf_store *store, rf_pile *pile,
                                const rf_vector *added) {
    rf_bounds bounds = pile->vector.bounds;
    rf_lane lane = RF_LANE_I128;
    if (added->lane == RF_LANE_I128 || pile->vector.lane == RF_LANE_I128) {
        bounds = (rf_bounds){0};
    } else {
        if (!bounds.known)
            bounds = (rf_bounds){true, INT64_MAX, INT64_MIN};
        cx->simd->reduce->min_max(added->data, added->lane, added->validity, 0, added->count,
                                  &bounds.min, &bounds.max);
        if (bounds.min > bounds.max)
            bounds.min = bounds.max = 0;
        lane = rf_lane_holding(bounds.min, bounds.max);
    }
    pile->vector.bounds = bounds;
    return lane > pile->vector.lane ? widen(cx, store, pile, lane) : RF_OK;
}

/* Bounds hold under nulls too, so whatever lay there is replaced. */
static void cover_nulls(const rf_vector *added, rf_lane lane, int64_t filler, void *data) {
    for (int64_t word = 0; word < rf_word_count(added->count); word++) {
        uint64_t nulls = ~added->validity[word] & rf_low_bits(added->count - word * 64);
        for (; nulls; nulls &= nulls - 1)
            rf_lane_store(data, lane, word * 64 + __builtin_ctzll(nulls), filler);
    }
}

/* Points the strings at copies of their bytes. Neighbours in memory are copied in one go. */
static rf_status own_strings(rf_context *cx, rf_arena *arena, rf_string *strings,
                             const uint64_t *validity, int64_t count) {
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!rf_bit_or_all(validity, i))
            strings[i].size = 0;
        size += strings[i].size;
    }
    char *next;
    RF_NEED(next = rf_arena_bytes(cx, arena, size));
    for (int64_t i = 0; i < count;) {
        const char *source = strings[i].bytes;
        int64_t joined = 0;
        for (; i < count && strings[i].bytes == source + joined; i++) {
            strings[i].bytes = next + joined;
            joined += strings[i].size;
        }
        rf_string_copy(next, (rf_string){source, joined});
        next += joined;
    }
    return RF_OK;
}

static rf_status add_validity(rf_context *cx, const rf_store *store, rf_pile *pile,
                              const rf_vector *added) {
    if (!added->validity && !pile->vector.validity)
        return RF_OK;
    const int64_t first = pile->vector.count;
    RF_TRY(resize(cx, store, &pile->validity, RF_LANE_BIT, first + added->count));
    if (!pile->vector.validity)
        memset(pile->validity.data, 0xFF, (size_t)pile->validity.size);
    if (added->validity)
        rf_bits_copy(pile->validity.data, first, added->validity, 0, added->count);
    else
        rf_bits_fill(pile->validity.data, first, first + added->count, true);
    pile->vector.validity = pile->validity.data;
    return RF_OK;
}

static rf_status pile_up(rf_context *cx, rf_arena *scratch, const rf_store *store, rf_pile *pile,
                         rf_vector added) {
    const bool is_integer = rf_lane_is_integer(added.lane);
    if (is_integer) {
        RF_TRY(rf_vector_to_computable(cx, scratch, &added, &added));
        RF_TRY(admit_integers(cx, store, pile, &added));
    } else if (added.lane == RF_LANE_BOX && !store->borrows) {
        RF_TRY(rf_boxes_keep(cx, store->arena, &added, &added));
    }
    const rf_lane lane = pile->vector.lane;
    const int64_t first = pile->vector.count;
    RF_TRY(resize(cx, store, &pile->data, lane, first + added.count));
    void *place = (char *)pile->data.data + first * rf_lane_width(lane);
    if (lane == RF_LANE_BIT)
        rf_bits_copy(pile->data.data, first, added.data, 0, added.count);
    else if (lane == added.lane)
        memcpy(place, added.data, (size_t)size_in(lane, added.count));
    else
        cx->simd->math->convert(added.data, added.lane, lane, added.count, place);
    if (is_integer && added.validity)
        cover_nulls(&added, lane, pile->vector.bounds.min, place);
    if (lane == RF_LANE_STRING && !store->borrows)
        RF_TRY(own_strings(cx, store->arena, place, added.validity, added.count));
    RF_TRY(add_validity(cx, store, pile, &added));
    pile->vector.data = pile->data.data;
    pile->vector.count += added.count;
    return RF_OK;
}

/* Gives the values from `first` on a code each. */
static rf_status add_own_codes(rf_context *cx, rf_arena *scratch, rf_store *store, int64_t first) {
    const int64_t count = store->values.vector.count - first;
    if (count == 0)
        return RF_OK;
    rf_vector codes;
    int64_t *data;
    RF_NEED(data = rf_vector_make(cx, scratch, &rf_type_int64, RF_LANE_I64, count, &codes));
    for (int64_t i = 0; i < count; i++)
        data[i] = first + i;
    return pile_up(cx, scratch, store, &store->codes, codes);
}

static rf_status add_codes(rf_context *cx, rf_arena *scratch, rf_store *store,
                           const rf_vector *codes, int64_t first_code) {
    rf_vector moved = *codes;
    if (first_code > 0) {
        int32_t *data;
        RF_NEED(data = rf_vector_make(cx, scratch, codes->type, RF_LANE_I32, codes->count, &moved));
        cx->simd->math->add_digit(codes->data, codes->lane, codes->count, -first_code, 0, true,
                                  data);
        moved.validity = codes->validity;
    }
    return pile_up(cx, scratch, store, &store->codes, moved);
}

static rf_status meet(rf_context *cx, rf_store *store, const void *id, met_dictionary **out) {
    met_dictionary *met = store->dictionaries.data;
    const int64_t count = store->dictionaries.size / (int64_t)sizeof *met;
    for (int64_t i = count - 1; i >= 0; i--) {
        if (met[i].id == id) {
            *out = &met[i];
            return RF_OK;
        }
    }
    const met_dictionary first_sight = {.id = id, .first_code = -1};
    RF_TRY(rf_buffer_append(cx, store->arena, &store->dictionaries, &first_sight, sizeof *met));
    *out = (met_dictionary *)store->dictionaries.data + count;
    return RF_OK;
}

/* Where the column's dictionary lies in the store, or -1. A large one is copied only once as many
 * entries have referred to it as it has values, so copying never more than doubles the work. */
static rf_status place_dictionary(rf_context *cx, rf_arena *scratch, rf_store *store,
                                  const rf_column *column, int64_t *first_code) {
    met_dictionary nameless = {.first_code = -1}, *met = &nameless;
    if (column->dictionary_id)
        RF_TRY(meet(cx, store, column->dictionary_id, &met));
    met->entry_count += column->codes.count;
    const int64_t size = column->values.count, first = store->values.vector.count;
    const bool is_cheap = store->borrows || size <= SMALL_DICTIONARY;
    const bool pays = size <= met->entry_count || (column->dictionary_id && is_cheap);
    if (met->first_code < 0 && pays && size > 0 && first + size <= INT32_MAX) {
        if (store->codes.vector.count == 0)
            RF_TRY(add_own_codes(cx, scratch, store, 0));
        RF_TRY(pile_up(cx, scratch, store, &store->values, column->values));
        met->first_code = first;
    }
    *first_code = met->first_code;
    return RF_OK;
}

rf_status rf_store_append(rf_context *cx, rf_arena *scratch, rf_store *store,
                          const rf_column *column) {
    if (rf_column_entry_count(column) == 0)
        return RF_OK;
    if (rf_column_has_codes(column) && column->values.lane == RF_LANE_STRING) {
        int64_t first_code;
        const int64_t expected_count = store->expected_count;
        store->expected_count = 0; /* it counts entries, not the values of dictionaries */
        RF_TRY(place_dictionary(cx, scratch, store, column, &first_code));
        store->expected_count = expected_count;
        if (first_code >= 0)
            return add_codes(cx, scratch, store, &column->codes, first_code);
    }
    const int64_t first = store->values.vector.count;
    rf_vector values;
    RF_TRY(rf_column_entry_values(cx, scratch, column, &values));
    RF_TRY(pile_up(cx, scratch, store, &store->values, values));
    return store->codes.vector.count > 0 ? add_own_codes(cx, scratch, store, first) : RF_OK;
}

rf_column rf_store_column(const rf_store *store) {
    rf_column column = rf_column_flat(store->values.vector);
    if (store->codes.vector.count > 0) {
        column.codes = store->codes.vector;
        column.row_count = column.codes.count;
    }
    return column;
}

void rf_store_discard(rf_store *store) {
    rf_buffer *buffers[] = {&store->values.data, &store->values.validity, &store->codes.data,
                            &store->codes.validity};
    for (int i = 0; i < RF_COUNT_OF(buffers); i++)
        rf_buffer_discard(store->arena, buffers[i]);
    *store = rf_store_make(store->arena, store->values.vector.type);
}
