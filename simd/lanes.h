/* Lanes: the physical forms of a value. All but bits have a fixed width, strings and nested values
 * too, so one loop per width moves every type. */
#ifndef RF_SIMD_LANES_H
#define RF_SIMD_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a function that is specialized by a constant argument. */
#define RF_INLINE static inline __attribute__((always_inline))

/* Output buffers have this many spare bytes at their end. Inputs are never read past theirs. */
enum { RF_PADDING = 128 };

/* Arrow aligns 128-bit decimals to 8 bytes only. */
__extension__ typedef __int128 rf_i128 __attribute__((aligned(8)));
__extension__ typedef unsigned __int128 rf_u128 __attribute__((aligned(8)));

typedef enum rf_lane {
    RF_LANE_I8, /* the signed lanes come first, by width */
    RF_LANE_I16,
    RF_LANE_I32,
    RF_LANE_I64,
    RF_LANE_I128,
    RF_LANE_U8,
    RF_LANE_U16,
    RF_LANE_U32,
    RF_LANE_U64,
    RF_LANE_F32,
    RF_LANE_F64,
    RF_LANE_STRING, /* rf_string */
    RF_LANE_BOX,    /* rf_box */
    RF_LANE_BIT     /* 64 to a word, the first in the lowest bit */
} rf_lane;

/* Bytes per value; 0 for bits. */
RF_INLINE int rf_lane_width(rf_lane lane) {
    static const int8_t widths[] = {1, 2, 4, 8, 16, 1, 2, 4, 8, 4, 8, 16, 16, 0};
    return widths[lane];
}

RF_INLINE bool rf_lane_is_integer(rf_lane lane) {
    return lane <= RF_LANE_U64;
}

RF_INLINE bool rf_lane_is_float(rf_lane lane) {
    return lane == RF_LANE_F32 || lane == RF_LANE_F64;
}

/* The narrowest signed lane that holds both values. */
RF_INLINE rf_lane rf_lane_holding(int64_t min, int64_t max) {
    if (min >= INT8_MIN && max <= INT8_MAX)
        return RF_LANE_I8;
    if (min >= INT16_MIN && max <= INT16_MAX)
        return RF_LANE_I16;
    return min >= INT32_MIN && max <= INT32_MAX ? RF_LANE_I32 : RF_LANE_I64;
}

/* One value of an integer lane, cut to 64 bits. In a loop, pass a constant lane. */
RF_INLINE int64_t rf_lane_load(const void *data, rf_lane lane, int64_t i) {
    switch (lane) {
    case RF_LANE_I8: return ((const int8_t *)data)[i];
    case RF_LANE_I16: return ((const int16_t *)data)[i];
    case RF_LANE_I32: return ((const int32_t *)data)[i];
    case RF_LANE_I128: return (int64_t)((const rf_i128 *)data)[i];
    case RF_LANE_U8: return ((const uint8_t *)data)[i];
    case RF_LANE_U16: return ((const uint16_t *)data)[i];
    case RF_LANE_U32: return ((const uint32_t *)data)[i];
    default: return ((const int64_t *)data)[i];
    }
}

/* One value of an integer lane, whole. */
RF_INLINE rf_i128 rf_lane_load_wide(const void *data, rf_lane lane, int64_t i) {
    if (lane == RF_LANE_I128)
        return ((const rf_i128 *)data)[i];
    if (lane == RF_LANE_U64)
        return ((const uint64_t *)data)[i];
    return rf_lane_load(data, lane, i);
}

RF_INLINE void rf_lane_store(void *data, rf_lane lane, int64_t i, int64_t value) {
    switch (rf_lane_width(lane)) {
    case 1: ((int8_t *)data)[i] = (int8_t)value; break;
    case 2: ((int16_t *)data)[i] = (int16_t)value; break;
    case 4: ((int32_t *)data)[i] = (int32_t)value; break;
    case 8: ((int64_t *)data)[i] = value; break;
    default: ((rf_i128 *)data)[i] = value; break;
    }
}

/* In rising values, the position of the first that is above `value`, or `count`. The search has no
 * branch on the data. */
RF_INLINE int64_t rf_first_above(const void *values, rf_lane lane, int64_t count, int64_t value) {
    int64_t first = 0;
    for (; count > 1; count -= count / 2)
        first += rf_lane_load(values, lane, first + count / 2 - 1) <= value ? count / 2 : 0;
    return first + (count == 1 && rf_lane_load(values, lane, first) <= value);
}

RF_INLINE int64_t rf_min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

RF_INLINE int64_t rf_max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
