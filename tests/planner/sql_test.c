/* The SQL front end: what names mean, what outputs are called, and what errors say. */
#include <string.h>

#include "tests/planner/fixture.h"

PLANNER_SUITE(sql);

Test(sql, tokens_and_precedence) {
    EXPECT_ROWS("select c not null, c from pairs offset 2 rows fetch first row only", "1 | 2");
    EXPECT_ROWS("/* a /* nested */ one */ SeLeCt 1_000+.5e1--rest\n, 'it''s';;", "1005 | \"it's\"");
    EXPECT_ROWS("select 2 + 3 * 4 - 1 - 1, not 1 = 2 and false or true, 1 + 1 between 1 and 1 + 1, "
                "- - 2, '1'::int + 1",
                "12 | 1 | 1 | 2 | 2");
    EXPECT_ROWS("select \"a\"\"b\", \"Select\" from (select 1 \"a\"\"b\", 2 as select)", "1 | 2");
    cr_expect(
        rf_type_equal(plan_of("select -9223372036854775808")->fields[0].type, &rf_type_int64));
}

Test(sql, columns_win_over_aliases_except_in_order_by_and_having) {
    EXPECT_ROWS("select a + 1 as d, d * 2 from pairs where d = 3 group by d", "3 | 6");
    EXPECT_ROWS("select -c as c from pairs where c < 3 order by c", "-2 -1 0");
    EXPECT_ROWS("select -c as c from pairs where c < 3 order by c + 0", "0 -1 -2");
    EXPECT_ROWS("select a, sum(b) as b from pairs group by 1 having b > 1000 order by 2",
                "2 | 1750");
    EXPECT_ROWS("select a + 1 as a from pairs group by a + 1 having a + 1 > 2", "3");
    EXPECT_ROWS("select a + 1 as a from pairs group by 1 having a > 2", "3");
    EXPECT_ROWS("select -c as d, d from pairs where d > -2 order by d", "-1 0 | -1 0");
    EXPECT_ROWS("select X, x, T.x from (select 1 as x, 2 as \"X\") t", "2 | 1 | 1");
    EXPECT_ROWS("with pairs as (select max(a) m from pairs), next(n) as (select m + 1 from pairs) "
                "from next, pairs",
                "3 | 2");
}

Test(sql, outputs_are_named_as_in_duckdb) {
    static const char *const names[][2] = {
        {"A", "a"},
        {"pairs.b", "b"},
        {"count(*)", "count_star()"},
        {"SUM(distinct a)", "sum(DISTINCT a)"},
        {"a+1<>-b", "((a + 1) != (-(b)))"},
        {"a in (1,2) or a is null", "((a IN (1, 2)) OR (a IS NULL))"},
        {"a::decimal(9,2)", "CAST(a AS DECIMAL(9, 2))"},
        {"coalesce(a, 1.50)", "COALESCE(a, 1.50)"},
        {"case when a > 1 then 'o''k' end", "CASE  WHEN ((a > 1)) THEN ('o''k') ELSE NULL END"},
        {"sum(a) over (partition by b order by c desc rows 2 preceding)",
         "sum(a) OVER (PARTITION BY b ORDER BY c DESC ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)"}};
    for (int i = 0; i < RF_COUNT_OF(names); i++) {
        rf_text sql = rf_text_make(&the.cx, &the.arena);
        rf_text_printf(&sql, "select %s from pairs", names[i][0]);
        cr_expect_str_eq(plan_of(rf_text_get(&sql))->fields[0].name, names[i][1]);
    }
}

Test(sql, parameters_are_values) {
    const rf_scalar values[] = {rf_scalar_integer(2), rf_scalar_string("'; --")};
    const rf_query_options options = {.parameters = values, .parameter_count = 2};
    char *rows;
    MUST(query_text(the.session, "select c, $2 from pairs where a = $1 limit $1", &options, &rows,
                    &the.error));
    cr_expect_str_eq(keep_text(rows), "500 501 | \"'; --\" \"'; --\"");
    rf_statement statement;
    MUST(rf_parse_sql(&the.cx, &the.arena, "explain select ? from (select ?) where 1 in (select ?)",
                      &statement));
    cr_expect(statement.parameter_count == 3 && statement.explain == RF_EXPLAIN);
    expect_failure("select ?, $1", RF_ERROR_SQL, "all ? or all numbered");
    expect_failure("select $0", RF_ERROR_SQL, "count from $1");
}

Test(sql, an_error_points_at_its_place) {
    expect_failure("select 'größe',\n\t'ü', sum(levle) from status\nwhere true", RF_ERROR_SQL, "");
    cr_expect_str_eq(the.error.message,
                     "unknown column \"levle\"; did you mean \"level\"? (line 2, column 11)\n"
                     "     'ü', sum(levle) from status\n"
                     "              ^");
    rf_text sql = rf_text_make(&the.cx, &the.arena);
    rf_text_printf(&sql, "select %5000s) %5000s1", "", "");
    expect_failure(rf_text_get(&sql), RF_ERROR_SQL, "(line 1, column 5008)");
    const char *excerpt = strchr(the.error.message, '\n'),
               *marker = strrchr(the.error.message, '\n');
    cr_expect(strchr(excerpt, ')') - excerpt == strchr(marker, '^') - marker &&
              marker - excerpt < 120);
}

Test(sql, mistakes_are_named) {
    static const char *const cases[][2] = {
        {"", "expected SELECT, but the text ends"},
        {"select from pairs", "expected an expression, found the keyword \"from\""},
        {"select (1", "expected \")\""},
        {"select case when true 1 end", "expected THEN"},
        {"select 'abc", "quote is never closed"},
        {"select 1 /* x", "comment is never closed"},
        {"select 0x1F", "after the number"},
        {"select * from pairs join states", "expected ON or USING"},
        {"select * from piars", "unknown table \"piars\"; did you mean \"pairs\"?"},
        {"select stauts.id from status", "unknown table \"stauts\"; did you mean \"status\"?"},
        {"select p.* from pairs", "unknown table \"p\""},
        {"select zzzzzz from status", "unknown column \"zzzzzz\" (line"},
        {"select id as total from status order by totl", "did you mean \"total\"?"},
        {"select lenght(name) from status", "did you mean \"length\"?"},
        {"select twise(id) from status", "did you mean \"twice\"?"},
        {"select * from run(pairs, a)", "did you mean \"runs\"?"},
        {"select * from runs(status, stat)", "did you mean \"state\"?"},
        {"select * from runs(status)", "runs takes a stored table and one of its columns"},
        {"select rank() over win from pairs window wnd as (), wins as ()",
         "did you mean \"wins\"?"},
        {"select state from status, states", "write status.state or states.state"},
        {"select a from (select a, b as a from pairs)", "ambiguous"},
        {"select x.a, y.a from pairs x, pairs y order by a", "ambiguous"},
        {"select a, b from pairs group by a",
         "\"b\" must stand in GROUP BY or inside an aggregate (line 1, column 11)"},
        {"select distinct a from pairs order by b", "SELECT DISTINCT"},
        {"select 1 from pairs where sum(a) > 1", "an aggregate cannot stand in WHERE"},
        {"select sum(a) s from pairs group by 1", "an aggregate cannot stand in GROUP BY"},
        {"select sum(max(a)) from pairs", "an aggregate cannot stand in another aggregate"},
        {"select rank() over () r from pairs where r = 1",
         "a window function cannot stand in WHERE"},
        {"select rank() from pairs", "rank needs OVER"},
        {"select sum(a, b) from pairs", "sum takes one argument"},
        {"select abs(distinct a) from pairs", "abs is not an aggregate"},
        {"select abs(*) from pairs", "* can stand only"},
        {"select *", "* needs a table"},
        {"select a from pairs order by 2", "the outputs are 1 to 1"},
        {"select a from pairs limit -1", "LIMIT cannot be negative"},
        {"select (select a, b from pairs)", "one column, not 2"},
        {"select * from pairs p(w, x, y, z)", "has 3 columns, but 4 names"},
        {"with t as (select 1), T as (select 2) from t", "twice"}};
    for (int i = 0; i < RF_COUNT_OF(cases); i++)
        expect_failure(cases[i][0], RF_ERROR_SQL, cases[i][1]);
    expect_failure("select 'caf\xE9'", RF_ERROR_INVALID, "not UTF-8 from byte 12");
    expect_failure("select 1 +\n name from status", RF_ERROR_TYPE, "(line 1, column 10)");
    expect_failure("select * from take(pairs, (select 'x'))", RF_ERROR_TYPE,
                   "positions must be integers");
}

Test(sql, what_is_not_supported_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"select 1 union all select 2", "UNION"},
        {"from (select 1 except select 2)", "EXCEPT"},
        {"from pairs full outer join states on true", "FULL JOIN"},
        {"from pairs natural join states", "NATURAL JOIN"},
        {"from pairs, lateral (select a)", "LATERAL"},
        {"from (values (1))", "VALUES"},
        {"with recursive t as (select 1) from t", "WITH RECURSIVE"},
        {"select a from pairs where exists (select 1 from states where state = a)",
         "a correlated subquery"},
        {"select (select max(state) from states s where s.state < p.a) from pairs p",
         "a correlated subquery"},
        {"from pairs left join states on a in (select 1)", "a subquery in the ON of an outer join"},
        {"select distinct on (a) b from pairs", "DISTINCT ON"},
        {"select a from pairs group by rollup (a)", "ROLLUP"},
        {"select * exclude (a) from pairs", "EXCLUDE"},
        {"select sum(a) over (order by c range 2 preceding) from pairs",
         "a RANGE frame with an offset"},
        {"select sum(a) over (order by c groups 2 preceding) from pairs", "a GROUPS frame"},
        {"select ntile(2) over () from pairs", "ntile is not supported as a window function"},
        {"select count(distinct a) over () from pairs", "DISTINCT in the window function"},
        {"select lag(a, b) over () from pairs", "an offset of lag"},
        {"select a = any (select 1) from pairs", "ANY"},
        {"select (1, 2)", "a row of values"},
        {"select 1; select 2", "more than one statement"},
        {"insert into pairs values (1)", "INSERT"},
        {"create table t (a int)", "CREATE"}};
    for (int i = 0; i < RF_COUNT_OF(cases); i++)
        expect_failure(cases[i][0], RF_ERROR_UNSUPPORTED, cases[i][1]);
}
