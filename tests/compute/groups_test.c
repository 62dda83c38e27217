/* Ids stay those of first appearance while batches move between the array and the hash table. */
#include "kernels/compute/groups.h"
#include "tests/compute/fixture.h"

enum { SIDE = 40, BATCHES = 12 };

/* Each batch draws two keys from a window that moves, and at times hides its bounds behind a far
 * value, so that it has to be hashed. */
static void check_ids(fixture *f) {
    const rf_type *types[] = {&rf_type_int64, &rf_type_int64};
    const bool stays_dense = f->random.seed % 2;
    int32_t *known = zeroed(f, SIDE * SIDE, sizeof *known), count = 0; /* ids, plus 1 */
    rf_groups *groups;
    OK(f, rf_groups_create(f->cx, f->arena, types, 2, false, &groups));
    rf_groups_forgo_finding(groups);
    f->row_count = 300;
    for (int batch = 0; batch < BATCHES; batch++) {
        rf_column keys[2];
        int64_t *values[2];
        int32_t *ids = rf_arena_values(f->cx, f->arena, f->row_count, sizeof *ids);
        for (int k = 0; k < 2; k++) {
            const int64_t low = stays_dense ? 0 : random_between(&f->random, 0, SIDE - 1);
            const int64_t high = stays_dense ? SIDE - 1 : random_between(&f->random, low, SIDE - 1);
            const bool is_far = !stays_dense && random_one_in(&f->random, 6);
            keys[k] = (rf_column){.row_count = f->row_count};
            values[k] = rf_vector_make(f->cx, f->arena, types[k], RF_LANE_I64, f->row_count,
                                       &keys[k].values);
            keys[k].values.bounds = (rf_bounds){true, low, is_far ? INT64_MAX : high};
            for (int64_t row = 0; row < f->row_count; row++)
                values[k][row] = random_between(&f->random, low, high);
        }
        OK(f, rf_groups_assign(f->cx, f->arena, groups, keys, NULL, ids));
        for (int64_t row = 0; row < f->row_count; row++) {
            int32_t *id = &known[values[0][row] * SIDE + values[1][row]];
            *id = *id ? *id : ++count;
            CHECK(f, ids[row] == *id - 1);
        }
    }
    CHECK(f, rf_groups_count(groups) == count);
    CHECK(f, !stays_dense || f->cx->counters[RF_COUNTER_KEYS_HASHED] == 0);
}

Test(groups, dense_keys_are_not_hashed_until_they_must_be) {
    for_seeds(600, check_ids);
}
