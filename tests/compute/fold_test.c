/* Grouping and the aggregates, over several batches in all encodings, against one row at a time. */
#include <math.h>

#include "kernels/compute/fold.h"
#include "tests/compute/fixture.h"

enum { MAX_KEYS = 3, MAX_GROUPS = 1200, BATCHES = 3 };

typedef struct naive_group {
    rf_value keys[MAX_KEYS], min, max;
    int64_t count;
    rf_i128 sum;
    long double real_sum;
} naive_group;

typedef struct naive {
    const rf_type *key_types[MAX_KEYS], *type;
    int key_count;
    naive_group *groups;
    int64_t group_count;
} naive;

static naive_group *naive_find(naive *oracle, const sample *keys, int64_t row) {
    for (int64_t id = 0;; id++) {
        naive_group *group = &oracle->groups[id];
        bool is_same = true;
        for (int i = 0; i < oracle->key_count; i++) {
            if (id == oracle->group_count)
                group->keys[i] = keys[i].rows[row];
            is_same =
                is_same && same_value(oracle->key_types[i], group->keys[i], keys[i].rows[row]);
        }
        oracle->group_count = rf_max64(oracle->group_count, id + 1);
        if (is_same)
            return group;
    }
}

static void naive_add(const naive *oracle, naive_group *group, rf_value value) {
    if (value.is_null)
        return;
    if (group->count == 0 || rf_value_compare(oracle->type, &value, &group->min) < 0)
        group->min = value;
    if (group->count == 0 || rf_value_compare(oracle->type, &value, &group->max) > 0)
        group->max = value;
    group->count++;
    if (rf_lane_is_float(oracle->type->lane))
        group->real_sum += value.real;
    else if (oracle->type->lane != RF_LANE_STRING)
        group->sum += value.integer;
}

static rf_value naive_result(const naive *oracle, const naive_group *group, rf_aggregate_id id) {
    const bool is_real = rf_lane_is_float(oracle->type->lane);
    if (id == RF_AGGREGATE_COUNT)
        return (rf_value){.integer = group->count};
    if (group->count == 0)
        return (rf_value){.is_null = true};
    if (id == RF_AGGREGATE_SUM)
        return is_real ? (rf_value){.real = (double)group->real_sum}
                       : (rf_value){.integer = group->sum};
    if (id == RF_AGGREGATE_AVG)
        return (rf_value){.real = is_real ? (double)group->real_sum / (double)group->count
                                          : (double)((long double)group->sum / group->count)};
    return id == RF_AGGREGATE_MIN ? group->min : group->max;
}

static void check_results(fixture *f, const naive *oracle, const rf_groups *groups,
                          const rf_aggregate *aggregate, rf_aggregate_id id,
                          const rf_states *states) {
    const int64_t count = oracle->group_count;
    rf_vector found;
    CHECK(f, !groups || rf_groups_count(groups) == count);
    for (int i = 0; i < oracle->key_count; i++) {
        OK(f, rf_groups_keys(f->cx, f->arena, groups, i, 0, count, &found));
        for (int64_t g = 0; g < count; g++)
            CHECK(f, same_value(found.type, rf_vector_get(&found, g), oracle->groups[g].keys[i]));
    }
    OK(f, aggregate->finish(f->cx, f->arena, aggregate, states, 0, count, &found));
    for (int64_t g = 0; g < count; g++)
        CHECK(f, same_value(found.type, rf_vector_get(&found, g),
                            naive_result(oracle, &oracle->groups[g], id)));
}

/* Each batch is folded into states of its own and then merged, as a thread's would be. */
static void check_folds(fixture *f) {
    naive oracle = {.type = random_type(f),
                    .key_count = (int)random_between(&f->random, 0, MAX_KEYS),
                    .groups = zeroed(f, MAX_GROUPS + 1, sizeof(naive_group))};
    const rf_aggregate_id id =
        (rf_aggregate_id)random_between(&f->random, RF_AGGREGATE_COUNT, RF_AGGREGATE_MAX);
    rf_aggregate aggregate;
    rf_groups *groups = NULL;
    if (rf_aggregate_bind(f->cx, f->arena, id, oracle.type, &aggregate) != RF_OK) {
        CHECK(f, oracle.type == &rf_type_string);
        return;
    }
    for (int i = 0; i < oracle.key_count; i++)
        oracle.key_types[i] = random_type(f);
    oracle.group_count = oracle.key_count == 0;
    if (oracle.key_count > 0)
        OK(f,
           rf_groups_create(f->cx, f->arena, oracle.key_types, oracle.key_count, false, &groups));
    if (groups && random_one_in(&f->random, 2))
        rf_groups_forgo_finding(groups);
    int32_t *same_ids = zeroed(f, MAX_GROUPS, sizeof *same_ids);
    for (int32_t i = 0; i < MAX_GROUPS; i++)
        same_ids[i] = i;
    rf_states total = rf_states_make(f->arena, aggregate.accumulator, oracle.type);
    for (int batch = 0; batch < BATCHES; batch++) {
        sample keys[MAX_KEYS];
        rf_column columns[MAX_KEYS];
        for (int i = 0; i < oracle.key_count; i++) {
            keys[i] = random_sample(f, oracle.key_types[i],
                                    (rf_i128)1 << (f->random.seed % 2 ? 2 + batch : 70), 0);
            columns[i] = keys[i].column;
        }
        const sample values =
            random_sample(f, oracle.type, (rf_i128)1 << random_between(&f->random, 1, 110), 0);
        bool *selected;
        const rf_selection selection = random_selection(f, &selected);
        rf_grouping grouping;
        rf_states part = rf_states_make(f->arena, aggregate.accumulator, oracle.type);
        OK(f, rf_group_rows(f->cx, f->arena, groups, columns, oracle.key_count, &selection,
                            &grouping));
        OK(f, rf_fold(f->cx, f->arena, &grouping, &values.column, batch == 1 ? &part : &total));
        OK(f, rf_states_reserve(f->cx, &total, grouping.group_count));
        OK(f, rf_states_reserve(f->cx, &part, 0));
        OK(f, aggregate.accumulator->merge(f->cx, &total, &part, 0, same_ids, part.group_count));
        for (int64_t row = 0; row < f->row_count; row++)
            if (selected[row])
                naive_add(&oracle, naive_find(&oracle, keys, row), values.rows[row]);
    }
    check_results(f, &oracle, groups, &aggregate, id, &total);
}

Test(fold, agrees_with_one_row_at_a_time) {
    for_seeds(2500, check_folds);
}

static void check_shapes(fixture *f) {
    static const struct {
        unsigned keys, values;
        rf_counter shape;
    } cases[] = {{RF_RUNS, RF_RUNS, RF_COUNTER_WEIGHTED},
                 {RF_RUNS, RF_FLAT, RF_COUNTER_SEGMENTED},
                 {RF_DICTIONARY, RF_FLAT, RF_COUNTER_SCATTERED}};
    const int which = (int)(f->random.seed / 3 % 3);
    const rf_type *type = &rf_type_int32;
    f->row_count = 2000;
    sample key;
    do
        key = random_sample(f, type, 5, cases[which].keys);
    while (key.column.ends && key.column.values.count > 20);
    const sample values = random_sample(f, type, 1000, cases[which].values);
    const rf_selection all = rf_select_all(f->row_count);
    rf_states states = rf_states_make(f->arena, rf_exact_sum.accumulator, type);
    rf_groups *groups;
    rf_grouping grouping;
    OK(f, rf_groups_create(f->cx, f->arena, &type, 1, false, &groups));
    OK(f, rf_group_rows(f->cx, f->arena, groups, &key.column, 1, &all, &grouping));
    OK(f, rf_fold(f->cx, f->arena, &grouping, &values.column, &states));
    for (int i = 0; i < 3; i++)
        CHECK(f, (f->cx->counters[cases[i].shape] > 0) == (i == which));
    CHECK(f, f->cx->counters[RF_COUNTER_ROWS_EXPANDED] == 0);
    CHECK(f, f->cx->counters[RF_COUNTER_KEYS_HASHED] <= 20);
}

Test(fold, takes_the_shape_that_the_encodings_allow) {
    for_seeds(45, check_shapes);
}

static void check_mixed_keys(fixture *f) {
    const rf_type *types[] = {&rf_type_string, &rf_type_int32};
    f->row_count = 2000;
    sample runs;
    do
        runs = random_sample(f, types[0], 5, RF_RUNS);
    while (runs.column.values.count > 20);
    const rf_column keys[] = {runs.column, random_sample(f, types[1], 2, RF_FLAT).column};
    const rf_selection all = rf_select_all(f->row_count);
    rf_groups *groups;
    rf_grouping grouping;
    OK(f, rf_groups_create(f->cx, f->arena, types, 2, false, &groups));
    OK(f, rf_group_rows(f->cx, f->arena, groups, keys, 2, &all, &grouping));
    CHECK(f, f->cx->counters[RF_COUNTER_KEYS_INDEXED] == f->row_count);
}

Test(fold, strings_in_runs_beside_a_flat_key_index_an_array) {
    for_seeds(15, check_mixed_keys);
}

/* In the second round only the first rows are in runs. */
static void check_found_runs(fixture *f) {
    enum { ROWS = 3000, LENGTH = 100 };
    const rf_type *type = &rf_type_int64;
    const int64_t in_runs = f->random.seed % 2 ? ROWS : 5 * LENGTH;
    int64_t *keys = zeroed(f, ROWS, sizeof *keys), expected[7] = {0};
    for (int64_t row = 0; row < ROWS; row++) {
        keys[row] = (row < in_runs ? row / LENGTH : row) % 7;
        expected[keys[row]] += keys[row];
    }
    const rf_column key = rf_column_flat((rf_vector){type, RF_LANE_I64, ROWS, .data = keys});
    const rf_selection all = rf_select_all(ROWS);
    rf_states states = rf_states_make(f->arena, rf_exact_sum.accumulator, type);
    rf_groups *groups;
    rf_grouping grouping;
    rf_vector found, sums;
    OK(f, rf_groups_create(f->cx, f->arena, &type, 1, false, &groups));
    OK(f, rf_group_rows(f->cx, f->arena, groups, &key, 1, &all, &grouping));
    OK(f, rf_fold(f->cx, f->arena, &grouping, &key, &states));
    OK(f, rf_groups_keys(f->cx, f->arena, groups, 0, 0, 7, &found));
    OK(f, rf_exact_sum.finish(f->cx, f->arena, &rf_exact_sum, &states, 0, 7, &sums));
    for (int id = 0; id < 7; id++)
        CHECK(f, rf_vector_get(&sums, id).integer == expected[rf_vector_get(&found, id).integer]);
    CHECK(f, f->cx->counters[RF_COUNTER_SEGMENTED] == (in_runs == ROWS ? ROWS / LENGTH : 0));
}

Test(fold, finds_long_runs_in_a_flat_key) {
    for_seeds(6, check_found_runs);
}

static rf_status sum_runs(fixture *f, const rf_aggregate *aggregate, rf_vector values,
                          const int64_t *ends, rf_value *out) {
    const int64_t row_count = ends ? ends[values.count - 1] : values.count;
    const rf_column column = {.row_count = row_count, .values = values, .ends = ends};
    const rf_selection all = rf_select_all(row_count);
    rf_states states = rf_states_make(f->arena, aggregate->accumulator, values.type);
    rf_grouping grouping;
    rf_vector sums;
    RF_TRY(rf_group_rows(f->cx, f->arena, NULL, NULL, 0, &all, &grouping));
    RF_TRY(rf_fold(f->cx, f->arena, &grouping, &column, &states));
    RF_TRY(aggregate->finish(f->cx, f->arena, aggregate, &states, 0, 1, &sums));
    *out = rf_vector_get(&sums, 0);
    return RF_OK;
}

static void check_extremes(fixture *f) {
    const rf_i128 huge = rf_power_of_ten(38) - 1, there_and_back[] = {huge, -huge, 7};
    const int64_t trillion = 1000000000000, ends[] = {trillion, 2 * trillion, 2 * trillion + 3};
    rf_vector values = {
        .type = &rf_type_hugeint, .lane = RF_LANE_I128, .count = 3, .data = there_and_back};
    rf_value sum;
    OK(f, sum_runs(f, &rf_exact_sum, values, ends, &sum));
    CHECK(f, sum.integer == 21);
    values.count = 1;
    CHECK(f, sum_runs(f, &rf_exact_sum, values, (int64_t[]){2}, &sum) == RF_ERROR_OVERFLOW);

    /* A plain loop would lose every one of the small values. */
    enum { COUNT = 200000 };
    double *reals = zeroed(f, COUNT, sizeof *reals);
    int64_t *singles = zeroed(f, COUNT, sizeof *singles);
    for (int i = 0; i < COUNT; i++) {
        reals[i] = i ? 1e-16 : 1;
        singles[i] = i + 1;
    }
    values =
        (rf_vector){.type = &rf_type_float64, .lane = RF_LANE_F64, .count = COUNT, .data = reals};
    for (int as_runs = 0; as_runs < 2; as_runs++) {
        OK(f, sum_runs(f, &rf_float_sum, values, as_runs ? singles : NULL, &sum));
        CHECK(f, fabs(sum.real - (1 + 1e-16 * (COUNT - 1))) < 1e-13);
    }
}

Test(fold, sums_are_exact_or_close_at_the_extremes) {
    for_seeds(3, check_extremes);
}
