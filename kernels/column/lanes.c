/* Moving a vector's values between lanes, and knowing how large they can be. */
#include "kernels/column/vector.h"

static rf_bounds lane_bounds(rf_lane lane) {
    const int bits = 8 * rf_lane_width(lane);
    if (!rf_lane_is_integer(lane) || lane == RF_LANE_I128 || lane == RF_LANE_U64)
        return (rf_bounds){0};
    if (lane >= RF_LANE_U8)
        return (rf_bounds){true, 0, (int64_t)rf_low_bits(bits)};
    const int64_t max = (int64_t)rf_low_bits(bits - 1);
    return (rf_bounds){true, -max - 1, max};
}

rf_bounds rf_vector_bounds(const rf_vector *vector) {
    return vector->bounds.known ? vector->bounds : lane_bounds(vector->lane);
}

rf_bounds rf_vector_measure(const rf_context *cx, const rf_vector *vector) {
    rf_bounds bounds = {true, INT64_MAX, INT64_MIN};
    cx->simd->reduce->min_max(vector->data, vector->lane, NULL, 0, vector->count, &bounds.min,
                              &bounds.max);
    return vector->count ? bounds : (rf_bounds){.known = true};
}

static bool lane_holds(rf_lane lane, rf_bounds bounds) {
    const rf_bounds room = lane_bounds(lane);
    if (!room.known)
        return lane == RF_LANE_I128 || bounds.min >= 0;
    return room.min <= bounds.min && bounds.max <= room.max;
}

rf_status rf_vector_to_lane(rf_context *cx, rf_arena *arena, const rf_vector *vector, rf_lane lane,
                            rf_vector *out) {
    const rf_vector from = *vector;
    *out = from;
    if (from.lane == lane)
        return RF_OK;
    if (rf_lane_width(from.lane) != rf_lane_width(lane)) {
        void *data = rf_vector_make(cx, arena, from.type, lane, from.count, out);
        RF_NEED(data);
        cx->simd->math->convert(from.data, from.lane, lane, from.count, data);
    }
    out->lane = lane;
    out->validity = from.validity;
    out->bounds = rf_vector_bounds(&from);
    out->bounds.known = out->bounds.known && lane_holds(lane, out->bounds);
    return RF_OK;
}

/* Most decimals are small, so it pays to look. */
static rf_status narrow_if_possible(rf_context *cx, rf_arena *arena, rf_vector *vector) {
    int64_t *narrow;
    RF_ALLOC(cx, arena, narrow, vector->count);
    if (cx->simd->reduce->narrow(vector->data, vector->count, narrow)) {
        vector->data = narrow;
        vector->lane = RF_LANE_I64;
    }
    return RF_OK;
}

rf_status rf_vector_to_computable(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                  rf_vector *out) {
    *out = *vector;
    switch (out->lane) {
    case RF_LANE_F32: return rf_vector_to_lane(cx, arena, out, RF_LANE_F64, out);
    case RF_LANE_I128: return narrow_if_possible(cx, arena, out);
    case RF_LANE_U8:
    case RF_LANE_U16:
    case RF_LANE_U32:
    case RF_LANE_U64: {
        /* Read as signed, the values stay the same unless one turns negative. */
        rf_vector as_signed = *out;
        as_signed.lane = out->lane - RF_LANE_U8;
        as_signed.bounds = rf_vector_measure(cx, &as_signed);
        if (as_signed.bounds.min < 0)
            return rf_vector_to_lane(cx, arena, out, as_signed.lane + 1, out);
        *out = as_signed;
        return RF_OK;
    }
    default: return RF_OK;
    }
}

rf_status rf_vectors_to_common_lane(rf_context *cx, rf_arena *arena, rf_vector *a, rf_vector *b) {
    RF_TRY(rf_vector_to_computable(cx, arena, a, a));
    RF_TRY(rf_vector_to_computable(cx, arena, b, b));
    return a->lane < b->lane ? rf_vector_to_lane(cx, arena, a, b->lane, a)
                             : rf_vector_to_lane(cx, arena, b, a->lane, b);
}

rf_status rf_bits_as_integers(rf_context *cx, rf_arena *arena, const uint64_t *bits, int64_t count,
                              rf_vector *out) {
    static const int8_t one = 1, zero = 0;
    void *data = rf_vector_make(cx, arena, &rf_type_int8, RF_LANE_I8, count, out);
    RF_NEED(data);
    cx->simd->move->blend(bits, &one, 0, &zero, 0, 1, count, data);
    out->bounds = (rf_bounds){true, 0, 1};
    return RF_OK;
}
