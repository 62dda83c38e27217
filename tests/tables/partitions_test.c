/* GROUP BY in partitions. Small batches make a few thousand groups count as many. */
#include <inttypes.h>

#include "exec/operators/ordinals.h"
#include "tests/tables/support.h"

enum { ROWS = 30000, KEYS = 9000 };

/* Too sparse for an array. The last rows come in runs, which are not dealt. */
static int64_t key_number(int64_t row) {
    return scramble(row < ROWS - 5000 ? row : row / 50) % KEYS;
}

static int64_t key_of(int64_t row) {
    return key_number(row) == 5 ? NO_VALUE : key_number(row) * 1000003;
}

static int64_t value_of(int64_t row) {
    return row % 7 == 0 ? NO_VALUE : row;
}

typedef struct group {
    int64_t key, rows, sum, last;
} group;

/* In the order of their first rows. */
static int64_t find_groups(group *groups) {
    int *place_of = calloc(KEYS, sizeof *place_of), count = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        int *place = &place_of[key_number(row)];
        if (!*place)
            groups[(*place = ++count) - 1] = (group){key_of(row), 0, 0, -1};
        groups[*place - 1].rows++;
        if (value_of(row) != NO_VALUE) {
            groups[*place - 1].sum += row;
            groups[*place - 1].last = row;
        }
    }
    free(place_of);
    return count;
}

static void expect_groups(rf_session *session, const char *key, int threads, const group *groups,
                          int64_t count) {
    char sql[300];
    rf_result *result;
    (void)snprintf(sql, sizeof sql,
                   "select coalesce(min(k), %d), count(*), coalesce(sum(v), 0)::bigint, "
                   "coalesce(max(lpad(v::text, 20, '0'))::bigint, -1) from t group by %s",
                   NO_VALUE, key);
    CHECK(rf_query(session, sql, &(rf_query_options){.threads = threads}, &result, &error));
    for (int64_t i = 0; i < 4 * count; i++) {
        const group *at = &groups[i / 4];
        const int64_t expected[] = {at->key, at->rows, at->sum, at->last};
        rf_cell cell;
        CHECK(rf_result_get(result, i / 4, (int)(i % 4), &cell, &error));
        EXPECT(cell.value.integer == expected[i % 4], "%s: cell %" PRId64, sql, i);
    }
    int64_t dealt = 0;
    rf_result_counter(result, RF_COUNTER_ROWS_PARTITIONED, &dealt);
    cr_assert_gt(dealt, ROWS / 2);
    cr_assert_eq(rf_result_row_count(result), count);
    rf_result_destroy(result);
}

/* With the smallest batches, the rows pass their budget several times on the way. */
Test(partitions, give_the_same_groups_in_the_same_order) {
    static const char *const keys[] = {"k", "k::text || ' is long enough'", "k, k % 2 = 0, k / 2"};
    group *groups = malloc(KEYS * sizeof *groups);
    const int64_t count = find_groups(groups);
    for (int round = 0; round < 4; round++) {
        rf_session *session =
            new_session((rf_session_options){.threads = 3, .batch_entries = round / 2 ? 100 : 16});
        test_array columns[] = {column_by("l", 0, ROWS, key_of), column_by("l", 0, ROWS, value_of)};
        test_array batch = array_batch(columns, (const char *[]){"k", "v"}, 2);
        struct ArrowArrayStream stream = array_stream(&batch, 1);
        CHECK(rf_load(session, "t", &stream, NULL, &error));
        for (int i = 0; i < RF_COUNT_OF(keys); i++)
            expect_groups(session, keys[i], round % 2 ? 3 : 1, groups, count);
        end_session(session);
    }
    free(groups);
}

Test(partitions, ordinals_are_ordered_whether_dense_or_sparse) {
    rf_memory *memory;
    CHECK(rf_memory_create(NULL, 0, &memory, &error));
    rf_context cx = rf_context_make(memory, NULL);
    rf_arena arena = rf_arena_make(memory);
    for (int64_t gap = 1; gap <= 100000; gap *= 100000) {
        int64_t ordinals[1000];
        for (int i = 0; i < 1000; i++)
            ordinals[i * 7 % 1000] = rf_first_ordinal(i / 100 * INT64_C(2)) + i % 100 * gap;
        const rf_vector all = {&rf_type_int64, RF_LANE_I64, 1000, .data = ordinals};
        rf_vector order;
        cr_assert_eq(rf_order_ordinals(&cx, &arena, &all, 1, &order), RF_OK);
        for (int i = 0; i < 1000; i++)
            EXPECT(((const int32_t *)order.data)[i] == i * 7 % 1000, "place %d", i);
    }
    rf_arena_destroy(&arena);
    rf_memory_release(memory);
}
