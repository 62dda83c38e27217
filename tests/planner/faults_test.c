/* Memory runs out at each allocation of parsing and planning in turn. An arena asks its allocator
 * only for whole blocks, so this gives it one block, of every size, and an allocator with nothing.
 */
#include <stdlib.h>

#include "tests/planner/fixture.h"

PLANNER_SUITE(faults);

enum { STEP = 16, MOST_BYTES = 128 << 10 };

static void starve(const char *sql) {
    rf_memory *empty;
    MUST(rf_memory_create(NULL, 1, &empty, &the.error));
    char *block = aligned_alloc(64, MOST_BYTES);
    const char *expected = shape_of(plan_of(sql));
    rf_status status = RF_ERROR_MEMORY;
    for (int size = STEP; status != RF_OK; size += STEP) {
        rf_arena arena = {.memory = empty, .next = block, .end = block + size};
        rf_statement statement;
        const rf_node *plan = NULL;
        the.error.status = RF_OK;
        status = rf_parse_sql(&the.cx, &arena, sql, &statement);
        if (status == RF_OK)
            status = rf_plan_query(&the.cx, &arena, &statement, &the.planning, &plan);
        if (status == RF_OK)
            cr_expect_str_eq(shape_of(plan), expected);
        else if (status != RF_ERROR_MEMORY || the.error.status != status || size == MOST_BYTES)
            cr_assert_fail("%s in %d bytes: %s", sql, size, the.error.message);
        rf_arena_destroy(&arena);
    }
    free(block);
    rf_memory_release(empty);
}

Test(faults, in_a_query_of_every_operator) {
    for (int i = 0; i < workload_query_count; i++)
        starve(workload_queries[i]);
}

Test(faults, in_the_rarer_syntax_and_rewrites) {
    starve(
        "with g(s, n) as (select state, count(*) filter (where id > -1) from given group by all) "
        "select distinct x.n, y.* from g x right join g y using (s) order by all fetch first row "
        "only");
    starve("select extract(year from date '2020-01-31' + a + interval 1 day), trim(both 'x' from "
           "c::varchar), "
           "b::double precision, case a when 1 then 2 end from pairs where c between 1 and 9 and c "
           "> 2");
    starve("select (select a from pairs), exists (from choppy) from states where state not in "
           "(select b from pairs)");
    starve("select x.id, x.name, count(*) from status x, given y where (x.id = y.id and x.state = "
           "1 and y.level = 2) "
           "or (x.id = y.id and x.state = 3 and y.level = 4) group by 1, 2");
    the.planning.phase = RF_PHASE_PARTIAL;
    the.planning.split_table = "pairs";
    starve("select a, avg(b), count(distinct c) from pairs group by a");
    starve("select a from pairs order by b limit 3");
}
