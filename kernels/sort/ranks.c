#include "kernels/sort/ranks.h"

#include "kernels/sort/sort.h"

/* Nulls come last. */
static int compare_at(const rf_vector *values, int64_t a, int64_t b) {
    const rf_value left = rf_vector_get(values, a), right = rf_vector_get(values, b);
    if (left.is_null || right.is_null)
        return left.is_null - right.is_null;
    return rf_value_compare(values->type, &left, &right);
}

/* Nested values have no digits, so they are merge-sorted. */
static rf_status order_by_comparing(rf_context *cx, rf_arena *arena, const rf_vector *values,
                                    const int32_t **out) {
    const int64_t count = values->count;
    int32_t *from, *to;
    RF_ALLOC(cx, arena, from, count);
    RF_ALLOC(cx, arena, to, count);
    for (int64_t i = 0; i < count; i++)
        from[i] = (int32_t)i;
    for (int64_t size = 1; size < count; size *= 2) {
        for (int64_t first = 0; first < count; first += 2 * size) {
            RF_TRY(rf_check_cancelled(cx));
            const int64_t middle = rf_min64(first + size, count);
            const int64_t end = rf_min64(middle + size, count);
            for (int64_t i = first, a = first, b = middle; i < end; i++) {
                const bool takes_a =
                    b == end || (a < middle && compare_at(values, from[a], from[b]) <= 0);
                to[i] = from[takes_a ? a++ : b++];
            }
        }
        int32_t *merged = to;
        to = from;
        from = merged;
    }
    *out = from;
    return RF_OK;
}

rf_status rf_rank_values(rf_context *cx, rf_arena *arena, const rf_vector *values, rf_vector *out) {
    const int32_t *order;
    if (values->lane == RF_LANE_BOX) {
        RF_TRY(order_by_comparing(cx, arena, values, &order));
    } else {
        const rf_sort_column key = {.column = rf_column_flat(*values)};
        rf_vector positions;
        RF_TRY(rf_sort_order(cx, arena, &key, 1, values->count, 1, &positions));
        order = positions.data;
    }
    rf_vector ranks;
    int32_t *data, rank = 0;
    RF_NEED(data = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, values->count, &ranks));
    for (int64_t i = 0; i < values->count; i++) {
        rank += i > 0 && compare_at(values, order[i - 1], order[i]) != 0;
        data[order[i]] = rank;
    }
    ranks.validity = values->validity;
    ranks.bounds = (rf_bounds){true, 0, rank};
    return rf_vector_to_lane(cx, arena, &ranks, rf_lane_holding(0, rank), out);
}
