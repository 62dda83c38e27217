/* MaterializeFlat stands wherever it is needed, and nowhere else. */
#include <string.h>

#include "exec/operators/operators.h"
#include "tests/planner/fixture.h"

PLANNER_SUITE(decode);

Test(decode, operators_that_take_runs_get_them) {
    EXPECT_SHAPE("select a, sum(b), count(distinct c) from pairs where b < 4 group by a",
                 "Aggregate(Filter<b < 4>(pairs[a b c]))");
    EXPECT_SHAPE("select a + b from pairs limit 3 offset 400", "Project(pairs[a b])");
    EXPECT_SHAPE("select a, b from pairs order by b desc", "Sort(pairs[a b])");
    EXPECT_SHAPE("select a, c from pairs order by c desc limit 2", "TopK(pairs[a c])");
    EXPECT_SHAPE("select a from take(pairs, 7, 600)", "Take(Positions)");
    EXPECT_SHAPE("select * from runs(pairs, b)", "Runs");
    EXPECT_SHAPE("select total(twice(a)) from pairs", "Aggregate(pairs[a])");
}

Test(decode, rows_are_made_for_the_columns_that_need_them) {
    EXPECT_SHAPE("select a, c from pairs where b > 1 order by c desc",
                 "Sort(Flat<a (order-dependent)>(Filter<b > 1>(pairs[a c b])))");
    EXPECT_SHAPE("select lag(a) over () from pairs", "Window(Flat<a (order-dependent)>(pairs[a]))");
    EXPECT_SHAPE("select x.b, y.b from pairs x join pairs y on x.a = y.a where y.c = 1",
                 "HashJoin(pairs[a b], Flat<a (random-access), b (random-access)>(Filter<c = "
                 "1>(pairs[a b c])))");
    EXPECT_SHAPE("select twice_rows(a), b from pairs", "Project(Flat<a (consumer)>(pairs[a b]))");
    EXPECT_SHAPE("select total_rows(a), sum(b) from pairs",
                 "Aggregate(Flat<a (consumer)>(pairs[a b]))");
    EXPECT_SHAPE("select * from passed_rows(pairs)",
                 "Custom(Flat<a (consumer), b (consumer)>(pairs[a b c]))");
}

Test(decode, a_consumer_without_runs_gets_rows_at_the_top) {
    the.planning.consumer.reads_runs = false;
    EXPECT_SHAPE("select a + 1 as d, c from pairs where b = 2",
                 "Flat<d (consumer)>(Project(Filter<b = 2>(pairs[a c b])))");
    EXPECT_SHAPE("select a, sum(b) from pairs group by a", "Aggregate(pairs[a b])");
    EXPECT_SHAPE("select a, b from choppy", "Flat<a (consumer), b (consumer)>(choppy[a b])");
    the.planning.consumer.forbid_decoding = true;
    EXPECT_SHAPE("select a from pairs", "pairs[a]");
}

Test(decode, short_runs_are_decoded_where_they_meet_others) {
    EXPECT_SHAPE("select sum(a * b) from choppy",
                 "Aggregate(Flat<a (short-runs), b (short-runs)>(choppy[a b]))");
    EXPECT_SHAPE("select sum(a * b) from pairs", "Aggregate(pairs[a b])");
    EXPECT_SHAPE("select a from choppy", "choppy[a]");
}

Test(decode, force_flat_decodes_at_the_scan) {
    the.planning.force_flat = true;
    EXPECT_SHAPE("select sum(c) from pairs where a = 1",
                 "Aggregate(Filter<a = 1>(Flat<a (consumer)>(pairs[c a])))");
}

/* Gives the number of columns that are decoded in the tree. */
static int check_tree(const char *sql, const rf_node *parent, int input, const rf_node *node) {
    const rf_decode_reason *reasons = rf_node_decode_reasons(node);
    int decoded = 0;
    for (int c = 0; c < node->column_count; c++) {
        const bool parent_asks = parent && parent->kind->needs_rows;
        const rf_decode_reason asked = parent_asks ? parent->kind->needs_rows(parent, input, c)
                                       : parent || the.planning.consumer.reads_runs
                                           ? RF_KEEP_RUNS
                                           : RF_DECODE_CONSUMER;
        cr_expect(!asked || !(node->fields[c].encodings & RF_ANY_RUNS), "%s: %s stays in runs", sql,
                  node->fields[c].name);
        if (!reasons || !reasons[c])
            continue;
        decoded++;
        cr_expect(node->inputs[0]->fields[c].encodings & RF_ANY_RUNS, "%s: nothing to decode", sql);
        cr_expect(reasons[c] == asked || reasons[c] == RF_DECODE_SHORT_RUNS,
                  "%s: nothing asks for the rows of %s", sql, node->fields[c].name);
    }
    for (int i = 0; i < 2 && node->inputs[i]; i++)
        decoded += check_tree(sql, node, i, node->inputs[i]);
    return decoded;
}

Test(decode, in_a_query_of_every_operator) {
    int decoded[2] = {0, 0};
    for (int reads_runs = 0; reads_runs < 2; reads_runs++) {
        the.planning.consumer.reads_runs = reads_runs;
        for (int i = 0; i < workload_query_count; i++)
            decoded[reads_runs] +=
                check_tree(workload_queries[i], NULL, 0, plan_of(workload_queries[i]));
    }
    cr_expect(decoded[0] > decoded[1] && decoded[1] > 0);
}

Test(decode, explain_shows_encodings_reasons_and_work) {
    const char *plan = rows_of("explain select a, c from pairs");
    cr_expect(strstr(plan, "MaterializeFlat a (consumer) -> a:flat, c:flat"), "%s", plan);
    cr_expect(strstr(plan, "  Scan pairs -> a:ree, c:flat") && !strstr(plan, "rows="), "%s", plan);
    plan = rows_of("EXPLAIN ANALYZE select a from pairs");
    cr_expect(strstr(plan, "[rows=1000 runs=0 batches=1 rows_decoded=1000 bytes_decoded=4000"),
              "%s", plan);
    cr_expect(strstr(plan, "[rows=1000 runs=2 batches=1 rows_decoded=0 time="), "%s", plan);
}
