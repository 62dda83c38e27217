/* A session for each test, and plans as short text.
 *
 * Beside the tables of tests/support/workload.h, at 1000 rows, it has:
 *
 *     pairs(a, b, c)                              registered; a and b are in runs
 *     choppy(a, b)                                registered; both are in runs of one row
 *
 * and after add_shop(), loaded flat:
 *
 *     sales(sale, buyer, item, amount)            120000 rows, sorted by sale
 *     buyers(buyer, region, credit)               3000
 *     items(item, region, weight)                 500
 *     regions(region, zone)                       20 */
#ifndef RF_TESTS_PLANNER_FIXTURE_H
#define RF_TESTS_PLANNER_FIXTURE_H

#include <criterion/criterion.h>

#include "planner/planner.h"
#include "tests/support/workload.h"

typedef struct fixture {
    rf_session *session;
    rf_context cx;
    rf_arena arena;
    rf_error error;
    rf_planning planning; /* starts with a consumer that reads runs */
    workload *data;
} fixture;

extern fixture the;

void set_up(void);
void tear_down(void);
void add_shop(void);

#define PLANNER_SUITE(name) TestSuite(name, .init = set_up, .fini = tear_down)
#define MUST(call) cr_assert((call) == RF_OK, "%s", the.error.message)

rf_status try_plan(const char *sql, const rf_node **out);
const rf_node *plan_of(const char *sql);

/* Kinds of nodes, with their inputs in parentheses. A scan is its table and columns. A filter, and
 * a MaterializeFlat as Flat, say what they do: Aggregate(Filter<a = 1>(pairs[b a])). */
const char *shape_of(const rf_node *node);
/* What EXPLAIN says about the first node of that kind. */
const char *description_of(const rf_node *node, const char *kind);
/* As query_text gives them. These strings all last as long as the test. */
const char *rows_of(const char *sql);
const char *keep_text(char *allocated);

#define EXPECT_SHAPE(sql, shape)                                                                   \
    cr_expect_str_eq(shape_of(plan_of(sql)), shape, "%s\n  is %s", sql, shape_of(plan_of(sql)))
#define EXPECT_ROWS(sql, rows)                                                                     \
    cr_expect_str_eq(rows_of(sql), rows, "%s\n  gives %s", sql, rows_of(sql))

/* Running it fails so, with `words` in the message. */
void expect_failure(const char *sql, rf_status status, const char *words);

#endif
