/* The plan builder gives what SQL gives, and reports its first failure once. */
#include <string.h>

#include "tests/planner/fixture.h"

static rf_plan *plan;

static void set_up_plan(void) {
    set_up();
    plan = rf_plan_create(the.session);
}

static void tear_down_plan(void) {
    rf_plan_destroy(plan);
    tear_down();
}

TestSuite(builder, .init = set_up_plan, .fini = tear_down_plan);

#define COLUMN(name) rf_term_column(plan, name)
#define TERMS(...)                                                                                 \
    (const rf_term *const[]) {                                                                     \
        __VA_ARGS__                                                                                \
    }

static void expect_same(const rf_relation *relation, const char *sql) {
    rf_statement statement;
    const rf_node *built;
    MUST(rf_plan_statement(&the.cx, &the.arena, plan, relation, &statement));
    MUST(rf_plan_query(&the.cx, &the.arena, &statement, &the.planning, &built));
    EXPECT_SHAPE(sql, shape_of(built));
    for (int i = 0; i < built->column_count; i++)
        cr_expect_str_eq(built->fields[i].name, plan_of(sql)->fields[i].name);
    rf_prepared *prepared;
    rf_result *result;
    char *rows;
    MUST(rf_prepare_plan(the.session, plan, relation, &prepared, &the.error));
    MUST(rf_execute(prepared, NULL, &result, &the.error));
    MUST(result_text(result, &rows, &the.error));
    keep_text(rows);
    EXPECT_ROWS(sql, rows);
    rf_result_destroy(result);
    rf_prepared_destroy(prepared);
}

Test(builder, one_table) {
    const rf_relation *rows = rf_plan_table(plan, "status");
    rows = rf_plan_filter(
        plan, rows,
        rf_term_call(plan, "BETWEEN",
                     TERMS(COLUMN("state"), rf_term_integer(plan, 2), rf_term_integer(plan, 9)),
                     3));
    const rf_term *total = rf_term_as(plan, rf_term_unary(plan, "sum", COLUMN("level")), "total");
    rows = rf_plan_aggregate(
        plan, rows, TERMS(COLUMN("state")), 1,
        TERMS(total, rf_term_unary(plan, "count", rf_term_star(plan)),
              rf_term_distinct(plan, rf_term_unary(plan, "count", COLUMN("name")))),
        3);
    rows = rf_plan_slice(
        plan, rf_plan_sort(plan, rows, &(rf_ordering){COLUMN("total"), true, true}, 1), 1, 3);
    expect_same(rows, "select state, sum(level) total, count(*), count(distinct name) from status "
                      "where state between 2 and 9 "
                      "group by state order by total desc nulls first limit 3 offset 1");
}

Test(builder, constants_casts_and_windows) {
    const rf_ordering by_id = {.term = COLUMN("id"), .descending = true};
    const rf_over over = {TERMS(COLUMN("state")), 1, &by_id, 1, true, -1, RF_UNBOUNDED_FOLLOWING};
    const rf_term *const outputs[] = {
        rf_term_null(plan),
        rf_term_bool(plan, true),
        rf_term_string(plan, "x"),
        rf_term_as(plan, rf_term_double(plan, 0.5), "half"),
        rf_term_as(plan, rf_term_scalar(plan, (rf_scalar){RF_SCALAR_DATE, .integer = 1}), "day"),
        rf_term_cast(plan, COLUMN("id"), "decimal(9, 1)"),
        rf_term_sql(plan, "id % 3 as rest"),
        rf_term_over(plan, rf_term_unary(plan, "max", COLUMN("reading")), &over)};
    expect_same(rf_plan_project(plan, rf_plan_table(plan, "given"), outputs, RF_COUNT_OF(outputs)),
                "select null, true, 'x', 5e-1 half, date '1970-01-02' as day, id::decimal(9, 1), "
                "id % 3 rest, "
                "max(reading) over (partition by state order by id desc rows between 1 preceding "
                "and unbounded following) from given");
}

Test(builder, joins_and_table_functions) {
    const rf_relation *states = rf_plan_table(plan, "states"),
                      *other = rf_plan_alias(plan, states, "other");
    const rf_term *next = rf_term_binary(plan, rf_term_sql(plan, "states.state + 1"), "=",
                                         rf_term_column_of(plan, "other", "state"));
    const rf_relation *some = rf_plan_filter(plan, states, rf_term_sql(plan, "state > 12"));
    expect_same(
        rf_plan_join(plan, some, other, next),
        "from states, states other where states.state + 1 = other.state and states.state > 12");
    expect_same(rf_plan_left_join(plan, some, other, next),
                "from states left join states other on states.state + 1 = other.state where "
                "states.state > 12");
    expect_same(rf_plan_take_at(plan, "pairs", (const int64_t[]){999, 0, 999}, 3),
                "from take(pairs, 999, 0, 999)");
    EXPECT_ROWS("select b, c from take(pairs, 999, 0, 999)", "4 1 4 | 999 0 999");
    EXPECT_ROWS("select count(*) from take(pairs)", "0");
    const rf_relation *starts =
        rf_plan_project(plan, rf_plan_runs(plan, "pairs", "b"), TERMS(COLUMN("first_row")), 1);
    expect_same(rf_plan_take(plan, "pairs", starts),
                "from take(pairs, (select first_row from runs(pairs, b)))");
    expect_same(
        rf_plan_distinct(
            plan, rf_plan_operator(plan, "passed", rf_plan_sql(plan, "select a, b from pairs"))),
        "select distinct * from passed((select a, b from pairs))");
}

Test(builder, the_first_failure_is_passed_along) {
    const rf_relation *rows = rf_plan_table(plan, "status");
    cr_expect_eq(rf_plan_status(plan, NULL), RF_OK);
    rows = rf_plan_filter(plan, rows, rf_term_sql(plan, "state <"));
    rows = rf_plan_project(plan, rf_plan_slice(plan, rows, -1, 1), TERMS(COLUMN(NULL)), 1);
    cr_expect(!rows && !rf_plan_table(plan, "status"));
    rf_prepared *prepared;
    cr_expect_eq(rf_prepare_plan(the.session, plan, rows, &prepared, &the.error), RF_ERROR_SQL);
    cr_expect(strstr(the.error.message, "expected an expression"), "%s", the.error.message);

    cr_expect(!rf_plan_filter(NULL, rf_plan_table(NULL, "t"),
                              rf_term_unary(NULL, "not", rf_term_null(NULL))));
    cr_expect_neq(rf_plan_status(NULL, NULL), RF_OK);
}

Test(builder, bad_arguments_are_named) {
    for (int fault = 0; fault < 6; fault++) {
        static const char *const functions[] = {"rf_plan_slice",     "rf_plan_project",
                                                "rf_term_call",      "rf_term_distinct",
                                                "rf_term_parameter", "rf_plan_sort"};
        rf_plan_destroy(plan);
        plan = rf_plan_create(the.session);
        const rf_relation *rows = rf_plan_table(plan, "status");
        const void *made = fault == 0   ? (const void *)rf_plan_slice(plan, rows, 0, -1)
                           : fault == 1 ? (const void *)rf_plan_project(plan, rows, NULL, 0)
                           : fault == 2 ? (const void *)rf_term_call(plan, "+", NULL, 2)
                           : fault == 3 ? (const void *)rf_term_distinct(plan, COLUMN("id"))
                           : fault == 4
                               ? (const void *)rf_term_parameter(plan, 0)
                               : (const void *)rf_plan_sort(plan, rows, &(rf_ordering){0}, 1);
        cr_expect(!made && rf_plan_status(plan, &the.error) == RF_ERROR_INVALID);
        cr_expect(strstr(the.error.message, functions[fault]), "%s", the.error.message);
    }
}

Test(builder, sharing_cannot_make_a_small_plan_huge) {
    const rf_term *term = COLUMN("ratio");
    for (int i = 0; i < 100; i++)
        term = rf_term_binary(plan, term, "+", term);
    rf_statement statement;
    const rf_node *node;
    MUST(rf_plan_statement(&the.cx, &the.arena, plan,
                           rf_plan_project(plan, rf_plan_table(plan, "status"), &term, 1),
                           &statement));
    cr_expect_eq(rf_plan_query(&the.cx, &the.arena, &statement, &the.planning, &node),
                 RF_ERROR_LIMIT);
}
