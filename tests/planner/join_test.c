/* Join plans. In HashJoin(a, b), a is the probe and b the build. */
#include <string.h>

#include "tests/planner/fixture.h"

static void set_up_shop(void) {
    set_up();
    add_shop();
}

TestSuite(join, .init = set_up_shop, .fini = tear_down);

Test(join, the_side_with_fewer_rows_is_built) {
    EXPECT_SHAPE("select count(*) from buyers join sales using (buyer)",
                 "Aggregate(HashJoin(sales[buyer], buyers[buyer]))");
    EXPECT_SHAPE("select count(*) from sales join buyers using (buyer) where sale < 100",
                 "Aggregate(HashJoin(buyers[buyer], Filter<sale < 100>(sales[buyer sale])))");
}

Test(join, the_order_follows_the_statistics_not_the_text) {
    static const char *const orders[] = {"regions r, sales s, buyers b",
                                         "sales s, regions r, buyers b",
                                         "buyers b, sales s, regions r"};
    for (int i = 0; i < RF_COUNT_OF(orders); i++) {
        rf_text sql = rf_text_make(&the.cx, &the.arena);
        rf_text_printf(&sql,
                       "select sum(amount) from %s where s.buyer = b.buyer and b.region = r.region "
                       "and zone = 1",
                       orders[i]);
        EXPECT_SHAPE(rf_text_get(&sql),
                     "Aggregate(HashJoin(sales[buyer amount], HashJoin(buyers[region buyer], "
                     "Filter<zone = 1>(regions[region zone]))))");
    }
}

Test(join, equalities_that_are_only_implied_are_joined_on) {
    EXPECT_SHAPE("select count(*) from sales s, buyers b, items i where s.buyer = b.buyer and "
                 "s.buyer = i.item and weight = 1",
                 "Aggregate(HashJoin(sales[buyer], HashJoin(buyers[buyer], Filter<weight = "
                 "1>(items[item weight]))))");
    EXPECT_SHAPE(
        "select count(*) from sales s, items i where s.item = i.item and s.amount = i.item",
        "Aggregate(HashJoin(Filter<item = amount>(sales[item amount]), items[item]))");
}

static int count_joins_with_keys(const rf_node *node) {
    if (!node)
        return 0;
    const bool has_keys = node->inputs[1] && strstr(description_of(node, "HashJoin"), " = ");
    return has_keys + count_joins_with_keys(node->inputs[0]) +
           count_joins_with_keys(node->inputs[1]);
}

Test(join, there_is_no_cross_product_where_there_is_a_path) {
    /* Here the product of the two single rows would be the cheapest start. */
    cr_expect_eq(count_joins_with_keys(
                     plan_of("select count(*) from buyers b, items i, sales s where s.buyer = "
                             "b.buyer and s.item = i.item and b.buyer = 1 and i.item = 1")),
                 2);
    cr_expect_eq(
        count_joins_with_keys(plan_of("select 1 from regions r, items i, buyers b where r.region + "
                                      "i.item = b.buyer and i.weight - 1 = r.zone")),
        2);
    for (int count = 2; count <= RF_MAX_QUERY_TABLES; count += count < 12 ? 1 : 26) {
        rf_text sql = rf_text_make(&the.cx, &the.arena);
        rf_text_printf(&sql, "select count(*) from regions t0");
        for (int i = count - 1; i > 0; i--)
            rf_text_printf(&sql, ", regions t%d", i);
        for (int i = 1; i < count; i++)
            rf_text_printf(&sql, " %s t%d.zone = t%d.region", i > 1 ? "and" : "where", i / 2, i);
        cr_expect_eq(count_joins_with_keys(plan_of(rf_text_get(&sql))), count - 1);
        EXPECT_ROWS(rf_text_get(&sql), "20");
    }
}

Test(join, an_or_gives_its_key_to_the_join_and_a_filter_to_each_side) {
    EXPECT_SHAPE("select count(*) from sales s, items i where (s.item = i.item and amount = 1 and "
                 "weight = 2) or (s.item = i.item and amount = 3 and weight = 4)",
                 "Aggregate(Filter<((amount = 1) and (weight = 2)) or ((amount = 3) and (weight = "
                 "4))>(HashJoin("
                 "Filter<(amount = 1) or (amount = 3)>(sales[item amount]), Filter<(weight = 2) or "
                 "(weight = 4)>(items[item weight]))))");
    EXPECT_SHAPE(
        "select count(*) from sales join items using (item) where amount = 1 or weight = 2",
        "Aggregate(Filter<(amount = 1) or (weight = 2)>(HashJoin(sales[item amount], items[item "
        "weight])))");
}

Test(join, a_left_join_keeps_its_rows) {
    EXPECT_SHAPE("select count(*) from regions r left join items i on r.region = i.region and "
                 "weight = 1 and zone = 2 where r.region > 3 and item is null",
                 "Aggregate(Filter<item is null>(HashJoin(Filter<region > 3>(regions[region "
                 "zone]), Filter<weight = 1>(items[region item weight]))))");
    EXPECT_ROWS("select count(*), count(item) from regions left join items on false", "20 | 0");
    EXPECT_ROWS("select count(*), count(one) from regions left join (select item, 1 as one from "
                "items where item = 3) on item = region",
                "20 | 1");
    const char *dropping = description_of(
        plan_of("select 1 from regions left join items using (region) where weight > 1"),
        "HashJoin");
    cr_expect(strstr(dropping, "inner"), "%s", dropping);
    const char *keeping = description_of(
        plan_of(
            "select 1 from regions left join items using (region) where coalesce(weight, 2) > 1"),
        "HashJoin");
    cr_expect(strstr(keeping, "left"), "%s", keeping);
}

Test(join, using_gives_one_column_from_the_side_that_is_kept) {
#define ONE "(select 1 as k, 'l' as x) l"
#define TWO "(select 2 as k, 'r' as y) r"
    EXPECT_ROWS("select *, l.k, r.k from " ONE " left join " TWO " using (k)",
                "1 | \"l\" | N | 1 | N");
    EXPECT_ROWS("select *, l.k, r.k from " ONE " right join " TWO " using (k)",
                "2 | N | \"r\" | N | 2");
}

Test(join, subqueries_in_terms_are_joins) {
    EXPECT_ROWS("select count(*) from items where item in (select zone from regions)", "5");
    EXPECT_ROWS("select count(*) from items where item > (select max(zone) from regions)", "495");
    EXPECT_ROWS("select (select zone from regions where region = 99), exists (from regions), "
                "exists (from regions where zone > 5)",
                "N | 1 | 0");
    EXPECT_ROWS(
        "select 1 in (select nullif(zone, 2) from regions), 2 in (select nullif(zone, 2) from "
        "regions), 9 in (select zone from regions), "
        "null in (select zone from regions), null in (select zone from regions where false)",
        "1 | N | 0 | N | 0");
    EXPECT_ROWS(
        "select zone, (select 10) + zone from regions group by zone having zone in (select 2)",
        "2 | 12");
    expect_failure("select (select zone from regions)", RF_ERROR_VALUE, "gave several rows");
}
