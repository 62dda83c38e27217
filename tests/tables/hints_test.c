/* Scans skip what filters and top-k rule out, and the answers stay those of reading every row. */
#include <inttypes.h>

#include "tests/tables/support.h"

enum { ROWS = 1 << 18, TOP = 5 };

static int64_t row_number(int64_t row) {
    return row;
}

static int64_t rising_with_ties(int64_t row) {
    return row % 1001 == 7 ? NO_VALUE : 1000000 + row / 3;
}

static int64_t falling_in_runs(int64_t row) {
    return 2000000 - row / 3000;
}

static int64_t rising_roughly(int64_t row) {
    return 1000000 + row / 100 + scramble(row) % 40;
}

static rf_session *open_table(const char *format, row_rule rule, bool loads) {
    rf_session *session = new_session((rf_session_options){.threads = 2, .batch_entries = 500});
    test_array columns[] = {column_by(format, 0, ROWS, rule), column_by("l", 0, ROWS, row_number)};
    test_array batch = array_batch(columns, (const char *[]){"v", "id"}, 2);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    CHECK(loads ? rf_load(session, "t", &stream, NULL, &error)
                : rf_register(session, "t", &stream, &error));
    return session;
}

/* Checks the first column of the answer, and gives the rows that were skipped. */
static int64_t expect_answer(rf_session *session, const char *sql, int threads,
                             const int64_t *expected, int count) {
    rf_result *result;
    int64_t skipped = 0;
    CHECK(rf_query(session, sql, &(rf_query_options){.threads = threads}, &result, &error));
    for (int i = 0; i < count; i++) {
        rf_cell cell;
        CHECK(rf_result_get(result, i, 0, &cell, &error));
        EXPECT(cell.value.integer == expected[i], "%s: row %d is %" PRId64, sql, i,
               cell.value.integer);
    }
    rf_result_counter(result, RF_COUNTER_ROWS_SKIPPED, &skipped);
    rf_result_destroy(result);
    return skipped;
}

/* Among all rows but the second from each end. Of equal values, the first row wins. */
static void find_top(row_rule rule, bool descending, bool nulls_first, int64_t *rows) {
    int64_t ranks[TOP];
    int count = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        const int64_t value = rule(row), of_null = nulls_first ? INT64_MIN : INT64_MAX;
        const int64_t rank = value == NO_VALUE ? of_null : descending ? -value : value;
        if (row == 1 || row == ROWS - 2 || (count == TOP && rank >= ranks[TOP - 1]))
            continue;
        int place = count < TOP ? count++ : TOP - 1;
        for (; place > 0 && rank < ranks[place - 1]; place--) {
            ranks[place] = ranks[place - 1];
            rows[place] = rows[place - 1];
        }
        ranks[place] = rank;
        rows[place] = row;
    }
}

Test(hints, top_k_starts_at_the_best_end_and_skips_the_rest) {
    static const row_rule rules[] = {rising_with_ties, falling_in_runs, rising_roughly};
    for (int table = 0; table < 9; table++) {
        const bool loads = table / 3 != 1, has_strings = table / 3 == 2;
        rf_session *session = open_table(has_strings ? "u" : "l", rules[table % 3], loads);
        for (int order = 0; order < 8; order++) {
            const bool descending = order & 1, nulls_first = order & 2;
            char sql[200];
            int64_t expected[TOP];
            (void)snprintf(
                sql, sizeof sql,
                "select id from t where id not in (1, 262142) order by v %s nulls %s limit %d",
                descending ? "desc" : "asc", nulls_first ? "first" : "last", TOP);
            find_top(rules[table % 3], descending, nulls_first, expected);
            const int64_t skipped = expect_answer(session, sql, 1 + order / 4, expected, TOP);
            if (table < 3 && !nulls_first && table % 3 != 1 && order < 4)
                EXPECT(skipped >= ROWS / 2, "%s skipped %" PRId64, sql, skipped);
        }
        end_session(session);
    }
}

Test(hints, top_k_skips_no_row_that_would_raise_an_error) {
    static const char *const queries[] = {
        "select id from t where ((262143 - id) // 7)::smallint <> 0 order by id desc limit 1",
        "select a.id, b.id from t a left join t b on a.id = b.id and "
        "((524286 - a.id - b.id) // 14)::smallint <> 1 order by a.id desc limit 1"};
    rf_session *session = open_table("l", row_number, true);
    for (int i = 0; i < RF_COUNT_OF(queries); i++) {
        rf_result *result;
        REFUSED(rf_query(session, queries[i], NULL, &result, &error), RF_ERROR_OVERFLOW, "int16");
    }
    end_session(session);
}

static int64_t unique_from_a_million(int64_t row) {
    return 1000000 + row;
}

Test(hints, strings_and_lists_skip_segments) {
    static const struct {
        const char *predicate;
        int64_t count;
        bool skips;
    } cases[] = {{"v = 'value-1000005'", 1, true},
                 {"v = 'value-0'", 0, true},
                 {"v < 'value-1000005'", 5, true},
                 {"v <= 'value-0'", 0, true},
                 {"v >= 'value-126214'", 4, true},
                 {"v > 'value-1'", ROWS, false},
                 {"v <> 'value-1000005'", ROWS - 1, false},
                 {"v like 'value-1%'", ROWS, false},
                 {"v like 'value-126214_'", 4, true},
                 {"v like '%262143'", 1, false},
                 {"v ilike 'VALUE-1262143'", 1, false},
                 {"starts_with(v, 'value-100000')", 10, true},
                 {"v in ('value-1262143', 'value-1262000', 'w')", 2, true},
                 {"v not in ('value-1262143', 'w')", ROWS - 1, false},
                 {"id in (3, 1, 4, 15, 9, 26, 5, 35, 8, 97)", 10, true}};
    rf_session *session = open_table("u", unique_from_a_million, true);
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        char sql[200];
        (void)snprintf(sql, sizeof sql, "select count(*) from t where %s", cases[i].predicate);
        const int64_t skipped = expect_answer(session, sql, 2, &cases[i].count, 1);
        EXPECT((skipped > 0) == cases[i].skips, "%s skipped %" PRId64, sql, skipped);
    }
    const int64_t last = ROWS - 1;
    cr_assert_gt(expect_answer(session, "select id from t order by v desc limit 1", 1, &last, 1),
                 0);
    end_session(session);
}
