/* The stated limits: a query just inside them runs on a small stack, one outside is refused, and
 * long lists cost memory in proportion. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/planner/fixture.h"

PLANNER_SUITE(limits);

#ifdef RF_ADDRESS_SANITIZER
enum { STACK_SIZE = 4 << 20 }; /* its red zones make frames several times larger */
#else
enum { STACK_SIZE = 256 << 10 };
#endif

/* `before`, `count` times `open`, `middle`, `count` times `close`, `after`. In the repeated parts,
 * # stands for the number of the repeat and @ for the next number. An `after` that ends in _ gets
 * the count. */
typedef struct pattern {
    const char *before, *open, *middle, *close, *after;
} pattern;

static void add_repeats(rf_text *out, const char *part, int count) {
    for (int i = 0; i < count; i++) {
        for (const char *at = part; *at; at++) {
            if (*at == '#' || *at == '@')
                rf_text_printf(out, "%d", i + (*at == '@'));
            else
                rf_text_add(out, at, 1);
        }
    }
}

static const char *expand(const pattern *form, int count) {
    rf_text sql = rf_text_make(&the.cx, &the.arena);
    rf_text_printf(&sql, "%s", form->before);
    add_repeats(&sql, form->open, count);
    rf_text_printf(&sql, "%s", form->middle);
    add_repeats(&sql, form->close, count);
    rf_text_printf(&sql, "%s", form->after);
    if (*form->after && form->after[strlen(form->after) - 1] == '_')
        rf_text_printf(&sql, "%d", count);
    return rf_text_get(&sql);
}

static void *run(void *sql) {
    rf_result *result = NULL;
    rf_prepared *prepared = NULL;
    the.error.status = RF_OK;
    if (rf_prepare(the.session, sql, &prepared, &the.error) == RF_OK &&
        rf_execute_explain(prepared, NULL, true, &result, &the.error) == RF_OK)
        rf_result_destroy(result);
    rf_prepared_destroy(prepared);
    return NULL;
}

static rf_status run_on_small_stack(const char *sql) {
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert(
        !pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_SIZE) &&
        !pthread_create(&thread, &attributes, run, (void *)sql) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
    return the.error.status;
}

/* Finds the deepest query of this form that is accepted, which must be at least `least` deep. */
static void expect_limit(const pattern *form, int least) {
    int accepted = 0, refused = 2000;
    while (refused - accepted > 1) {
        const int count = accepted || refused < 2000 ? (accepted + refused) / 2 : refused - 1;
        const rf_status status = run_on_small_stack(expand(form, count));
        cr_assert(status == RF_OK || status == RF_ERROR_LIMIT, "%s: %s", form->open,
                  the.error.message);
        *(status == RF_OK ? &accepted : &refused) = count;
    }
    cr_expect(accepted >= least && refused < 2000, "%s%s goes %d deep", form->open, form->close,
              accepted);
}

Test(limits, deep_expressions) {
    static const pattern forms[] = {
        {"select ", "(", "a", ")", " from choppy"},
        {"select ", "", "a", " + b", " from choppy"},

        {"select 1 from choppy where ", "not ", "a is null", "", ""},
        {"select ", "- ", "a", "", " from choppy"},
        {"select ", "abs(", "a", ")", " from choppy group by a"},
        {"select ", "", "a", "::varchar", "::int from choppy"},
        {"select ", "coalesce(a, ", "b", ")", " from choppy"},
        {"select sum(", "case when a = # then b else ", "0", " end", ") from choppy"},
        {"select 1 from choppy where ", "", "a = 1", " is null", ""}};
    for (int i = 0; i < RF_COUNT_OF(forms); i++)
        expect_limit(&forms[i], RF_MAX_EXPRESSION_DEPTH - 4);
    expect_limit(
        &(pattern){"select 1 from choppy where ", "a = # or (b > # and (", "true", "))", ""}, 60);
    expect_limit(&(pattern){"select ", "a + (", "a", ")", " from choppy"},
                 RF_MAX_EXPRESSION_DEPTH / 2 - 1);
    expect_limit(&(pattern){"select a as x0", ", x# + 1 as x@", "", "", " from choppy"}, 250);
}

Test(limits, deep_relations) {
    static const pattern forms[] = {{"", "select * from (", "from choppy", ")", ""},
                                    {"", "(", "from choppy", ")", ""},
                                    {"from ", "(", "choppy", ")", ""},
                                    {"with t_0 as (from choppy)",
                                     ", t_@ as (select a + 1 as a from t_# where a + 0 > 0)", "",
                                     "", " from t_"}};
    static const pattern heavy_forms[] = {
        {"", "from passed_rows((select b a, a b from (", "from pairs", ")))", ""},
        {"", "select * from (", "from pairs",
         ") where c + a > 0 order by -1 + 0, c desc limit 999 offset 1", ""},
        {"", "select b as a, sum(a) as b from (", "from pairs", ") where a + 0 > 0 group by b", ""},
        {"", "select lag(a) over (order by b desc) a, a b from (", "from pairs",
         ") where a + 0 > 0", ""}};
    for (int i = 0; i < RF_COUNT_OF(forms); i++)
        expect_limit(&forms[i], RF_MAX_RELATION_DEPTH - 4);
    for (int i = 0; i < RF_COUNT_OF(heavy_forms); i++)
        expect_limit(&heavy_forms[i], RF_MAX_RELATION_DEPTH / (RF_HEAVY_STEP_LEVELS + 1) - 1);
    expect_limit(&(pattern){"select ", "(select ", "1", ")", ""}, RF_MAX_QUERY_TABLES - 1);
    expect_limit(&(pattern){"", "from take(pairs, (select a from (", "from choppy", ")))", ""}, 40);
    expect_limit(
        &(pattern){"select 1 from states", " left join states t# using (state)", "", "", ""},
        RF_MAX_QUERY_TABLES - 1);
}

Test(limits, a_deep_expression_at_the_bottom_of_a_deep_query) {
    const pattern inner = {"select a, ", "case when a = # then b else ", "0", " end",
                           " as b from pairs"};
    const pattern outer = {"", "select lag(a) over (order by b desc) a, a b from (",
                           expand(&inner, RF_MAX_EXPRESSION_DEPTH - 4), ") where a + 0 > 0", ""};
    cr_expect_eq(
        run_on_small_stack(expand(&outer, (RF_MAX_RELATION_DEPTH - 2) / RF_HEAVY_STEP_LEVELS)),
        RF_OK, "%s", the.error.message);
}

Test(limits, short_texts_that_stand_for_huge_queries) {
    static const pattern forms[] = {
        {"select ratio as x0", ", x# + x# as x@", "", "", " from status"},
        {"with t_0 as (from states)", ", t_@ as (select x.state from t_# x, t_# y)", "", "",
         " from t_"},
        {"select ", "(", "a > 1", " between false and a > #)", " from choppy"},
        {"select ", "1 not in (select 1 where ", "true", ")", ""}};
    for (int i = 0; i < RF_COUNT_OF(forms); i++)
        cr_expect_eq(run_on_small_stack(expand(&forms[i], 60)), RF_ERROR_LIMIT, "%s",
                     forms[i].open);
}

Test(limits, the_length_of_the_text) {
    char *sql = memset(calloc(RF_MAX_SQL_BYTES + 2, 1), ' ', RF_MAX_SQL_BYTES);
    memcpy(sql, "select 1 --", sizeof "select 1 --" - 1);
    EXPECT_ROWS(sql, "1");
    sql[RF_MAX_SQL_BYTES] = ' ';
    expect_failure(keep_text(sql), RF_ERROR_LIMIT, "longer than");
}

static int64_t bytes_to_plan(const char *sql) {
    rf_arena arena = rf_arena_make(the.cx.memory);
    rf_statement statement;
    const rf_node *plan;
    MUST(rf_parse_sql(&the.cx, &arena, sql, &statement));
    MUST(rf_plan_query(&the.cx, &arena, &statement, &the.planning, &plan));
    const int64_t size = rf_arena_size(&arena);
    rf_arena_destroy(&arena);
    return size;
}

Test(limits, long_lists_are_not_deep_and_cost_in_proportion) {
    static const pattern forms[] = {
        {"select a from pairs where c in (", "#, ", "0", "", ")"},
        {"select a from pairs where ", "c <> # and ", "true", "", ""},
        {"select a from pairs where ", "(a = 1 and c = #) or ", "false", "", ""},
        {"select case c ", "when # then @ ", "end", "", " from pairs"},
        {"select ", "x#, ", "1 from (select 1", ", c + # as x#", " from pairs)"},
        {"select ", "sum(c + #), ", "1 from pairs group by a", ", b + #", ""}};
    for (int i = 0; i < RF_COUNT_OF(forms); i++)
        cr_expect_lt(bytes_to_plan(expand(&forms[i], 10000)),
                     20 * bytes_to_plan(expand(&forms[i], 1000)), "%s", forms[i].open);
}
