/* With the gaps between morsels closed, ordinals are a dense set, and the place of each is its rank
 * there. That is several times quicker than a sort, which is left for those that stay sparse. */
#include "exec/operators/ordinals.h"

#include "kernels/compute/members.h"
#include "kernels/sort/sort.h"

enum { MORSEL_SHIFT = 36, MOST_BITS_PER_ORDINAL = 256 };

int64_t rf_first_ordinal(int64_t morsel) {
    return (int64_t)((uint64_t)morsel << MORSEL_SHIFT);
}

/* `*closed` gets no data if the ordinals stay sparse. */
static rf_status close_gaps(rf_context *cx, rf_arena *arena, const rf_vector *wide,
                            rf_vector *closed) {
    const int64_t *ordinals = wide->data, count = wide->count;
    const int64_t within = (int64_t)rf_low_bits(MORSEL_SHIFT);
    const rf_bounds bounds = rf_vector_find_bounds(cx, wide);
    const int64_t morsel_count = (bounds.max >> MORSEL_SHIFT) + 1;
    int64_t *starts, total = 0;
    *closed = (rf_vector){0};
    if (bounds.min < 0 || morsel_count > count)
        return RF_OK;
    RF_NEW(cx, arena, starts, morsel_count);
    for (int64_t i = 0; i < count; i++) {
        int64_t *size = &starts[ordinals[i] >> MORSEL_SHIFT];
        if (*size <= (ordinals[i] & within))
            *size = (ordinals[i] & within) + 1;
    }
    for (int64_t morsel = 0; morsel < morsel_count; morsel++) {
        total += starts[morsel];
        starts[morsel] = total - starts[morsel];
        if (total >= rf_min64(count * MOST_BITS_PER_ORDINAL, RF_MAX_MEMBER_SPAN))
            return RF_OK;
    }
    int32_t *numbers = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, count, closed);
    RF_NEED(numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (int32_t)(starts[ordinals[i] >> MORSEL_SHIFT] + (ordinals[i] & within));
    closed->bounds = (rf_bounds){true, 0, total - 1};
    return RF_OK;
}

static rf_status order_by_rank(rf_context *cx, rf_arena *scratch, const rf_vector *numbers,
                               int32_t *order) {
    const int64_t word_count = rf_word_count(numbers->bounds.max + 1);
    int32_t *before, *ranks;
    rf_members set;
    RF_ALLOC(cx, scratch, before, word_count);
    RF_ALLOC(cx, scratch, ranks, numbers->count);
    RF_TRY(rf_members_make(cx, scratch, numbers, numbers->bounds, &set));
    cx->simd->sets->count_before(set.bits, word_count, before);
    RF_TRY(rf_members_rank(cx, scratch, set, before, numbers, ranks));
    for (int32_t i = 0; i < numbers->count; i++)
        order[ranks[i]] = i;
    return RF_OK;
}

rf_status rf_order_ordinals(rf_context *cx, rf_arena *arena, const rf_vector *ordinals, int threads,
                            rf_vector *out) {
    rf_arena *scratch;
    rf_vector wide, closed;
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    RF_TRY(rf_vector_to_lane(cx, scratch, ordinals, RF_LANE_I64, &wide));
    RF_TRY(close_gaps(cx, scratch, &wide, &closed));
    if (closed.data) {
        int32_t *order = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, wide.count, out);
        RF_NEED(order);
        RF_TRY(order_by_rank(cx, scratch, &closed, order));
    } else {
        const rf_sort_column key = {.column = rf_column_flat(wide)};
        RF_TRY(rf_sort_order(cx, arena, &key, 1, wide.count, threads, out));
    }
    rf_arena_destroy(scratch);
    return RF_OK;
}
