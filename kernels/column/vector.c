/* Making, reading and moving the values of a vector. */
#include "kernels/column/vector.h"

#include <math.h>
#include <string.h>

#include "kernels/column/box.h"

void *rf_vector_make(rf_context *cx, rf_arena *arena, const rf_type *type, rf_lane lane,
                     int64_t count, rf_vector *out) {
    void *data = lane == RF_LANE_BIT
                     ? rf_arena_values(cx, arena, rf_word_count(count), 8)
                     : rf_arena_values(cx, arena, count, (size_t)rf_lane_width(lane));
    *out = (rf_vector){.type = type, .lane = lane, .count = count, .data = data};
    return data;
}

rf_status rf_vector_write(rf_context *cx, rf_arena *arena, const rf_type *type, rf_lane lane,
                          int64_t count, rf_vector *out, rf_vector_writer *writer) {
    writer->vector = out;
    RF_NEED(writer->data = rf_vector_make(cx, arena, type, lane, count, out));
    RF_ALLOC(cx, arena, writer->validity, rf_word_count(count));
    memset(writer->validity, 0xFF, (size_t)rf_word_count(count) * 8);
    return RF_OK;
}

static void put_in_lane(void *data, rf_lane lane, int64_t i, const rf_value *value) {
    static const rf_value zero = {0}, empty = {.string = {"", 0}};
    if (value->is_null)
        value = lane == RF_LANE_STRING ? &empty : &zero;
    switch (lane) {
    case RF_LANE_BIT: rf_bit_put(data, i, value->integer != 0); break;
    case RF_LANE_F32: ((float *)data)[i] = (float)value->real; break;
    case RF_LANE_F64: ((double *)data)[i] = value->real; break;
    case RF_LANE_STRING: ((rf_string *)data)[i] = value->string; break;
    case RF_LANE_BOX: ((rf_box *)data)[i] = value->box; break;
    case RF_LANE_I128: ((rf_i128 *)data)[i] = value->integer; break;
    default: rf_lane_store(data, lane, i, (int64_t)value->integer); break;
    }
}

void rf_vector_put(rf_vector_writer *writer, int64_t i, const rf_value *value) {
    put_in_lane(writer->data, writer->vector->lane, i, value);
    if (value->is_null) {
        rf_bit_put(writer->validity, i, false);
        writer->vector->validity = writer->validity;
    }
}

rf_status rf_vector_repeat(rf_context *cx, rf_arena *arena, const rf_type *type, rf_value value,
                           int64_t count, rf_vector *out) {
    rf_lane lane = type->lane;
    rf_bounds bounds = {0};
    if (rf_lane_is_integer(lane)) {
        const int64_t cut = value.is_null ? 0 : (int64_t)value.integer;
        bounds = (rf_bounds){value.is_null || cut == value.integer, cut, cut};
        lane = bounds.known ? rf_lane_holding(cut, cut) : RF_LANE_I128;
    }
    _Alignas(8) char one[16] = {0};
    put_in_lane(one, lane, 0, &value);
    void *data = rf_vector_make(cx, arena, type, lane, count, out);
    RF_NEED(data);
    out->bounds = bounds;
    if (count > 0)
        cx->simd->runs->expand(one, rf_lane_width(lane), &count, 1, data);
    if (value.is_null)
        RF_NEW(cx, arena, out->validity, rf_word_count(count));
    return RF_OK;
}

rf_value rf_vector_get(const rf_vector *vector, int64_t i) {
    rf_value value = {.is_null = !rf_vector_is_valid(vector, i)};
    if (value.is_null)
        return value;
    switch (vector->lane) {
    case RF_LANE_BIT: value.integer = rf_bit(vector->data, i); break;
    case RF_LANE_F32: value.real = ((const float *)vector->data)[i]; break;
    case RF_LANE_F64: value.real = ((const double *)vector->data)[i]; break;
    case RF_LANE_STRING: value.string = ((const rf_string *)vector->data)[i]; break;
    case RF_LANE_BOX: value.box = ((const rf_box *)vector->data)[i]; break;
    default: value.integer = rf_lane_load_wide(vector->data, vector->lane, i); break;
    }
    return value;
}

int rf_value_compare(const rf_type *type, const rf_value *a, const rf_value *b) {
    switch (type->lane) {
    case RF_LANE_F32:
    case RF_LANE_F64:
        if (isnan(a->real) || isnan(b->real))
            return (isnan(a->real) != 0) - (isnan(b->real) != 0);
        return (a->real > b->real) - (a->real < b->real);
    case RF_LANE_STRING: return rf_string_compare(a->string, b->string);
    case RF_LANE_BOX: return rf_box_compare(a->box, b->box);
    default: return (a->integer > b->integer) - (a->integer < b->integer);
    }
}

rf_status rf_bits_and(rf_context *cx, rf_arena *arena, const uint64_t *a, const uint64_t *b,
                      int64_t count, const uint64_t **out) {
    if (!a || !b || a == b) {
        *out = a ? a : b;
        return RF_OK;
    }
    uint64_t *both;
    RF_ALLOC(cx, arena, both, rf_word_count(count));
    for (int64_t word = 0; word < rf_word_count(count); word++)
        both[word] = a[word] & b[word];
    *out = both;
    return RF_OK;
}

rf_status rf_vector_move(rf_context *cx, rf_arena *arena, const rf_vector *vector, int64_t count,
                         rf_mover mover, const void *how, rf_vector *out) {
    const rf_vector from = *vector;
    void *data = rf_vector_make(cx, arena, from.type, from.lane, count, out);
    RF_NEED(data);
    out->bounds = from.bounds;
    mover(cx->simd, how, from.data, rf_lane_width(from.lane), from.count, data);
    if (from.validity) {
        uint64_t *validity;
        RF_ALLOC(cx, arena, validity, rf_word_count(count));
        mover(cx->simd, how, from.validity, 0, from.count, validity);
        out->validity = validity;
    }
    return RF_OK;
}

static rf_status slice_bits(rf_context *cx, rf_arena *arena, const uint64_t *bits, int64_t first,
                            int64_t count, const uint64_t **out) {
    if (!bits || first % 64 == 0) {
        *out = bits ? bits + first / 64 : NULL;
        return RF_OK;
    }
    uint64_t *shifted;
    RF_ALLOC(cx, arena, shifted, rf_word_count(count));
    rf_bits_copy(shifted, 0, bits, first, count);
    *out = shifted;
    return RF_OK;
}

rf_status rf_vector_slice(rf_context *cx, rf_arena *arena, const rf_vector *vector, int64_t first,
                          int64_t count, rf_vector *out) {
    *out = *vector;
    out->count = count;
    if (out->lane == RF_LANE_BIT) {
        const uint64_t *bits;
        RF_TRY(slice_bits(cx, arena, out->data, first, count, &bits));
        out->data = bits;
    } else if (first > 0) {
        out->data = (const char *)out->data + first * rf_lane_width(out->lane);
    }
    return slice_bits(cx, arena, out->validity, first, count, &out->validity);
}

static void move_by_indices(const rf_simd *simd, const void *how, const void *values, int width,
                            int64_t count, void *out) {
    const rf_vector *indices = how;
    if (width == 0)
        simd->sets->look_up(values, count, indices->data, indices->lane, indices->count, out);
    else
        simd->move->gather(values, width, indices->data, indices->lane, indices->count, out);
}

rf_status rf_vector_take(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                         const rf_vector *indices, rf_vector *out) {
    const rf_vector by = *indices;
    if (vector->count == 0)
        return rf_vector_repeat(cx, arena, vector->type, (rf_value){.is_null = true}, by.count,
                                out);
    RF_TRY(rf_vector_move(cx, arena, vector, by.count, move_by_indices, &by, out));
    return rf_bits_and(cx, arena, out->validity, by.validity, by.count, &out->validity);
}

static void move_by_mask(const rf_simd *simd, const void *mask, const void *values, int width,
                         int64_t count, void *out) {
    simd->move->compress(values, width, mask, count, out);
}

rf_status rf_vector_compress(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                             const uint64_t *mask, int64_t kept, rf_vector *out) {
    if (kept < vector->count)
        return rf_vector_move(cx, arena, vector, kept, move_by_mask, mask, out);
    *out = *vector;
    return RF_OK;
}

static void move_by_ends(const rf_simd *simd, const void *ends, const void *values, int width,
                         int64_t count, void *out) {
    simd->runs->expand(values, width, ends, count, out);
}

rf_status rf_vector_expand(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                           const int64_t *ends, rf_vector *out) {
    const int64_t row_count = vector->count ? ends[vector->count - 1] : 0;
    if (row_count > vector->count)
        return rf_vector_move(cx, arena, vector, row_count, move_by_ends, ends, out);
    *out = *vector;
    return RF_OK;
}
