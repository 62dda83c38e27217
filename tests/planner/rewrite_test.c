/* Folding, pushdown and the order of predicates: the plans, and that errors stay where they were.
 */
#include <string.h>

#include "tests/planner/fixture.h"

PLANNER_SUITE(rewrite);

Test(rewrite, constants_are_folded_unless_they_fail) {
    EXPECT_SHAPE("select c from pairs where a < 1 + 2 * 3 and 1 < 2", "Filter<a < 7>(pairs[c a])");
    EXPECT_ROWS("select max(case when a < 9 then a else cast('x' as int) end) from pairs", "2");
    EXPECT_ROWS("select count(2147483647 + 1) from pairs where a = 9", "0");
    expect_failure("select count(2147483647 + 1) from pairs", RF_ERROR_OVERFLOW, "");
}

Test(rewrite, columns_that_nothing_reads_are_not_scanned_or_computed) {
    EXPECT_SHAPE("select count(*) from (select * from pairs)", "Aggregate(pairs[])");
    EXPECT_SHAPE("select b from (select a * 2 as d, b, c from pairs)", "pairs[b]");
    EXPECT_SHAPE("select a from (select a, sum(b), max(c) from pairs group by a)",
                 "Aggregate(pairs[a])");
    EXPECT_SHAPE("select count(*) from (select * from pairs order by c desc)",
                 "Aggregate(pairs[])");
    EXPECT_SHAPE("select a from (select a, lag(c) over () from pairs)", "pairs[a]");
}

Test(rewrite, predicates_sink_as_far_as_they_may) {
    EXPECT_SHAPE("select * from (select a, b + 1 as d from pairs) where a = 1 and d = 3",
                 "Filter<d = 3>(Project(Filter<a = 1>(pairs[a b])))");
    EXPECT_SHAPE("select a, sum(b) s from pairs group by a having a = 1 and s > 5",
                 "Filter<s > 5>(Aggregate(Filter<a = 1>(pairs[a b])))");
    EXPECT_SHAPE("select * from (select a from pairs order by a desc) where a = 1",
                 "Sort(Filter<a = 1>(pairs[a]))");
    EXPECT_SHAPE("select * from (select a from pairs limit 600) where a = 2",
                 "Filter<a = 2>(pairs[a])");
    EXPECT_ROWS("select count(*) from (select a from pairs limit 600) where a = 2", "100");
    EXPECT_ROWS("select count(*) from (select count(*) from pairs) where false", "0");
    EXPECT_ROWS("select min(n), count(*) from (select a, b, row_number() over (partition by a "
                "order by c) n from pairs) where a = 2 and b = 4",
                "251 | 250");
    EXPECT_SHAPE("select n from (select a, b, count(*) over (partition by a) n from pairs) where a "
                 "= 2 and b = 4",
                 "Filter<b = 4>(Project(Window(Flat<b (order-dependent), a "
                 "(order-dependent)>(Sort(Filter<a = 2>(pairs[b a]))))))");
}

Test(rewrite, comparisons_of_one_column_fuse_into_a_range_and_a_hint) {
    const char *sql =
        "select a from pairs where c >= 10 and 500 > c and c between 0 and 600 and c >= 10";
    EXPECT_SHAPE(sql, "Filter<c between 10 and 499>(pairs[a c])");
    cr_expect_str_eq(description_of(plan_of(sql), "Scan"), "pairs, skipping by c");
    EXPECT_ROWS("select count(*) from pairs where c > 7 and c < 3", "0");
    EXPECT_ROWS("select count(*) from pairs where c > 9223372036854775807", "0");
}

Test(rewrite, runs_go_first_then_what_is_cheap_and_selective) {
    EXPECT_SHAPE("select 1 from pairs where c = 5 and a > 0",
                 "Project(Filter<a > 0, then c = 5>(pairs[c a]))");
    add_shop();
    EXPECT_SHAPE("select sale from sales where amount > 5 and item = 7",
                 "Filter<item = 7, then amount > 5>(sales[sale amount item])");
}

Test(rewrite, a_predicate_that_can_fail_waits_for_all_before_it) {
    EXPECT_SHAPE("select 1 from pairs where c * 3 > 1 and a * 3 > 1 and c > 0",
                 "Project(Filter<c > 0, then (c * 3) > 1, then (a * 3) > 1>(pairs[c a]))");
    EXPECT_ROWS("select count(*) from pairs where c + 0 < 500 and a * 2000000000 > 0", "500");
    expect_failure("select count(*) from pairs where a * 2000000000 > 0 and c + 0 < 500",
                   RF_ERROR_OVERFLOW, "");
    /* Only a = 1 finds a partner. */
    EXPECT_ROWS("select count(*) from pairs join states on a = state and label = 'b' where a * "
                "2000000000 > 0",
                "500");
    EXPECT_ROWS("select count(*) from (select a from pairs group by a having max(c) < 500) where a "
                "* 2000000000 > 0",
                "1");
    EXPECT_ROWS("select count(*) from pairs, states where c + 0 < 500 and a * 2000000000 = state",
                "0");
}

Test(rewrite, what_the_branches_of_an_or_share_is_factored_out) {
    EXPECT_SHAPE("select 1 from pairs where (a = 1 and c = 3) or (c = 4 and a = 1)",
                 "Project(Filter<a = 1, then (c = 3) or (c = 4)>(pairs[a c]))");
    EXPECT_SHAPE("select a from pairs where (a = 1 and c = 3) or a = 1", "Filter<a = 1>(pairs[a])");
}

Test(rewrite, limits_reach_the_scan_or_make_a_top_k) {
    EXPECT_SHAPE("select c * 2 from (select * from pairs limit 10 offset 5) limit 100 offset 8",
                 "Project(pairs[c])");
    EXPECT_ROWS("select c * 2 from (select * from pairs limit 10 offset 5) limit 100 offset 8",
                "26 28");
    EXPECT_SHAPE("select c from pairs where a = 2 limit 2", "Slice(Filter<a = 2>(pairs[c a]))");
    EXPECT_SHAPE("select c + 1 from pairs order by c desc limit 2 offset 1",
                 "Project(Slice(TopK(pairs[c])))");
    EXPECT_ROWS("select c + 1 from pairs order by c desc limit 2 offset 1", "999 998");
    EXPECT_ROWS("select * from (select a * 2000000000 from pairs) limit 1 offset 499",
                "2000000000");
    EXPECT_ROWS("select count(*) from (select * from (select c from pairs offset "
                "9223372036854775807) offset 5)",
                "0");
}

Test(rewrite, a_known_order_is_used) {
    add_shop();
    EXPECT_SHAPE("select amount from sales order by sale limit 3", "sales[amount]");
    EXPECT_SHAPE("select amount from sales order by sale desc limit 3", "TopK(sales[amount sale])");
    EXPECT_SHAPE("select sum(amount) over (order by sale) from sales",
                 "Window(sales[amount sale])");
    const char *streaming = description_of(
        plan_of("select count(*) from sales group by amount + 0, sale"), "Aggregate");
    cr_expect(strstr(streaming, "by sale, ") && strstr(streaming, "streaming"), "%s", streaming);
    cr_expect(
        !strstr(description_of(plan_of("select count(*) from sales group by buyer"), "Aggregate"),
                "streaming"));
    cr_expect(!strstr(
        description_of(plan_of("select count(*) from regions group by region"), "Aggregate"),
        "streaming"));
}

Test(rewrite, keys_that_follow_from_a_tables_key_are_fetched_afterwards) {
    add_shop();
#define GROUPED(key, join)                                                                         \
    "select " key " as k, credit, zone, sum(amount) from sales " join                              \
    " buyers using (buyer) " join                                                                  \
    " regions using (region) where amount = 7 group by all order by 1"
    const rf_node *plan = plan_of(GROUPED("buyer", "join"));
    cr_expect_str_eq(description_of(plan, "Aggregate"), "sum(amount) by buyer");
    cr_expect(!strstr(shape_of(plan), "credit") && !strstr(shape_of(plan), "zone"), "%s",
              shape_of(plan));
    cr_expect_str_eq(rows_of(GROUPED("buyer", "join")), rows_of(GROUPED("buyer + 0", "join")));
    cr_expect_str_eq(description_of(plan_of(GROUPED("buyer", "left join")), "Aggregate"),
                     "sum(amount) by buyer, credit, zone");
    EXPECT_ROWS("select r.region, zone from states left join regions r on state = r.region and "
                "state < 2 group by all order by 1",
                "1 N | 1 N");
}
