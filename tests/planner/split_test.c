/* A partial plan on each part of a table, and a merge plan, give the answer of the whole. */
#include <stdlib.h>
#include <string.h>

#include "tests/planner/fixture.h"

PLANNER_SUITE(split);

static void store(const char *name, rf_result *result, bool appends) {
    struct ArrowArrayStream stream;
    MUST(rf_result_stream(result, &stream, &the.error));
    MUST(appends ? rf_append(the.session, name, &stream, &the.error)
                 : rf_load(the.session, name, &stream, NULL, &the.error));
    rf_result_destroy(result);
}

static void make_part(const char *sql) {
    rf_result *result;
    MUST(rf_query(the.session, sql, NULL, &result, &the.error));
    store("t", result, false);
}

/* Gives the number of rows that the parts sent. */
static int64_t expect_same(const char *sql) {
    static const char *const parts[] = {"from status limit 300", "from status limit 0",
                                        "from status offset 300"};
    rf_prepared *query;
    rf_result *result, *states;
    MUST(rf_prepare(the.session, sql, &query, &the.error));
    for (int i = 0; i < RF_COUNT_OF(parts); i++) {
        make_part(parts[i]);
        cr_assert(rf_execute_partial(query, "T", NULL, &result, &the.error) == RF_OK, "%s: %s", sql,
                  the.error.message);
        store("sent", result, i > 0);
    }
    struct ArrowArrayStream stream;
    char *rows;
    make_part("from status limit 0");
    MUST(rf_query(the.session, "from sent", NULL, &states, &the.error));
    MUST(rf_result_stream(states, &stream, &the.error));
    MUST(rf_execute_merge(query, "t", &stream, NULL, &result, &the.error));
    MUST(result_text(result, &rows, &the.error));
    make_part("from status");
    keep_text(rows);
    EXPECT_ROWS(sql, rows);
    const int64_t sent_count = rf_result_row_count(states);
    rf_result_destroy(result);
    rf_result_destroy(states);
    rf_prepared_destroy(query);
    return sent_count;
}

Test(split, aggregates_send_one_row_for_each_group) {
    cr_expect_eq(
        expect_same(
            "select count(*), sum(level), avg(level), avg(ratio), min(name), max(id) from t"),
        3);
    cr_expect_eq(expect_same("select count(level), sum(level), avg(level) from t where id < 0"), 3);
    cr_expect_leq(expect_same("select state % 2 k, sum(ratio) / count(*) from t group by k having "
                              "k = 1 or max(id) < 0"),
                  4);
    expect_same("select label, avg(reading) a from t left join states using (state) group by 1 "
                "order by a desc limit 3 offset 1");
    expect_same("select count(distinct level), sum(distinct state), count(*), total(distinct "
                "state) from t");
    expect_same("select count(distinct level), count(*) from t where false");
    expect_same("select distinct name from t order by 1");
    expect_same("select max(n), sum(r) from (select count(*) n, rank() over (order by sum(id)) r "
                "from t group by state)");
    expect_same(
        "select count(*) from t where state in (select state from states where label = 'a')");
    expect_same("select 1 from t having true");
}

Test(split, other_queries_send_their_rows) {
    expect_same(
        "select id * 2, label from t join states using (state) where reading < 20 order by id");
    expect_same("select 7 from t where reading < 20");
    expect_same("select sum(id) from (select id from t order by reading, id limit 10)");
    cr_expect_eq(expect_same("select name, id + 1 from t order by -reading, id limit 4 offset 1"),
                 10);
    cr_expect_eq(expect_same("select id from t limit 2"), 4);
}

Test(split, what_cannot_be_split_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"select 1 from states", "no use of that table"},
        {"select count(*) from status a join status b using (id)", "a self-join"},
        {"select lag(id) over () from status", "a window function"},
        {"select count(*) from states left join status using (state)", "an outer join"},
        {"select total(id) from status", "the custom aggregate total"},
        {"select * from passed(status)", "the custom operator passed"},
        {"select * from runs(status, state)", "runs()"},
        {"select * from take(status, 1)", "take()"},
        {"from (select state from status group by 1) join states using (state)",
         "a join or subquery after"}};
    the.planning.phase = RF_PHASE_PARTIAL;
    the.planning.split_table = "status";
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        const rf_node *plan;
        cr_expect(try_plan(cases[i][0], &plan) == RF_ERROR_UNSUPPORTED &&
                      strstr(the.error.message, cases[i][1]),
                  "%s: %s", cases[i][0], the.error.message);
    }
}

Test(split, states_of_another_query_are_refused) {
    static const char *const others[] = {"select 1, 2", "select 'x'"};
    rf_prepared *query;
    MUST(rf_prepare(the.session, "select sum(id) from status", &query, &the.error));
    for (int i = 0; i < RF_COUNT_OF(others); i++) {
        rf_result *states, *result;
        struct ArrowArrayStream stream;
        MUST(rf_query(the.session, others[i], NULL, &states, &the.error));
        MUST(rf_result_stream(states, &stream, &the.error));
        cr_expect_neq(rf_execute_merge(query, "status", &stream, NULL, &result, &the.error), RF_OK);
        cr_expect(strstr(the.error.message, "partial plan gives"), "%s", the.error.message);
        rf_result_destroy(states);
    }
    rf_prepared_destroy(query);
}
