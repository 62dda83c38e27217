/* The Runs and Take nodes, wired by hand. */
#include <inttypes.h>

#include "exec/operators/runs.h"
#include "exec/operators/scan.h"
#include "exec/operators/take.h"
#include "exec/result.h"
#include "tests/tables/support.h"

static const rf_table *find(rf_result *result, rf_session *session, const char *name) {
    const rf_table *table;
    EXPECT(rf_session_get_table(&result->cx, result->work, session, name, NULL, &table) == RF_OK,
           "%s", name);
    return table;
}

static rf_result *new_result(rf_session *session) {
    rf_result *result;
    CHECK(rf_result_create(session, NULL, &result, &error));
    return result;
}

static struct ArrowArrayStream run(rf_result *result, const rf_node *plan) {
    struct ArrowArrayStream stream;
    CHECK(rf_result_hand_over(result, rf_result_start(result, plan), &result, &error));
    CHECK(rf_result_stream(result, &stream, &error));
    return stream;
}

static void expect_runs(rf_session *session, const struct ArrowSchema *schema,
                        const struct ArrowArray *column) {
    int64_t *firsts = malloc((size_t)(column->length + 1) * sizeof *firsts), count = 0;
    for (int64_t row = 0; row < column->length; row++)
        if (row == 0 || !oracle_identical(oracle_read(schema, column, row - 1),
                                          oracle_read(schema, column, row)))
            firsts[count++] = row;
    firsts[count] = column->length;
    rf_result *result = new_result(session);
    const rf_node *plan;
    EXPECT(rf_node_runs(&result->cx, result->work, find(result, session, "t"), 0, &plan) == RF_OK,
           "node");
    struct ArrowArrayStream stream = run(result, plan);
    expect_rows(&stream, schema, column, firsts, count);
    for (int64_t i = 0; i < count; i++) {
        rf_cell first_row, length;
        CHECK(rf_result_get(result, i, 1, &first_row, &error));
        CHECK(rf_result_get(result, i, 2, &length, &error));
        EXPECT(first_row.value.integer == firsts[i] &&
                   length.value.integer == firsts[i + 1] - firsts[i],
               "run %" PRId64 " of %s", i, schema->format);
    }
    EXPECT(rf_result_stats(result).rows_decoded == 0, "it decoded");
    EXPECT(inspect_column(session).run_count == count, "inspect counts other runs");
    rf_result_destroy(result);
    free(firsts);
}

Test(runs, are_maximal_across_batches_and_segments_in_any_encoding) {
    test_random random = {4, 0};
    for (int round = 0; round < test_type_count * 8; round++) {
        rf_session *session =
            new_session((rf_session_options){.batch_entries = random_between(&random, 1, 90)});
        test_array column = array_make(
            random_recipe(&random, test_types[round / 8], random_between(&random, 0, 300)));
        test_array batch = array_batch(&column, NULL, 1);
        struct ArrowArrayStream stream = stream_in_batches(&batch, random_between(&random, 1, 100));
        CHECK(round % 4 ? rf_register(session, "t", &stream, &error)
                        : rf_load(session, "t", &stream, NULL, &error));
        expect_runs(session, batch.schema.children[0], batch.array.children[0]);
        end_session(session);
        array_release(&batch);
    }
}

static int64_t counter(const rf_result *result, rf_counter which) {
    int64_t value;
    return rf_result_counter(result, (int)which, &value) ? value : -1;
}

static int64_t runs_of_ten(int64_t row) {
    return scramble(row / 10);
}

Test(take, reads_as_its_description_says) {
    static const struct {
        rf_encoding encoding;
        rf_goal goal;
        bool is_sorted;
        int count;
        const char *words;
        rf_counter counter;
    } cases[] = {{RF_ENCODING_REE, RF_GOAL_SCAN, true, 1000, "c0 by cursor (the positions rise)",
                  RF_COUNTER_CURSOR_READS},
                 {RF_ENCODING_REE, RF_GOAL_SCAN, false, 20, "c0 by search (too few",
                  RF_COUNTER_SEARCH_READS},
                 {RF_ENCODING_REE_DICT, RF_GOAL_SCAN, false, 1000, "c0 by run index (enough",
                  RF_COUNTER_INDEX_READS},
                 {RF_ENCODING_REE, RF_GOAL_RANDOM, false, 20, "c0 by run index (the table's goal",
                  RF_COUNTER_INDEX_READS},
                 {RF_ENCODING_FLAT, RF_GOAL_SCAN, false, 20, "c0 directly", RF_COUNTER_COUNT}};
    test_array expected = column_by("l", 0, 20000, runs_of_ten);
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        rf_session *session = new_session((rf_session_options){0});
        load_column(session, column_by("l", 0, 20000, runs_of_ten),
                    (rf_load_options){.policy.goal = cases[i].goal,
                                      .forced = &(rf_forced_encoding){"c0", cases[i].encoding},
                                      .forced_count = 1});
        int64_t rows[1000];
        for (int n = 0; n < cases[i].count; n++)
            rows[n] = cases[i].is_sorted ? n * 19 : scramble(n) % 20000;
        rf_result *result = new_result(session);
        const rf_take_spec spec = {find(result, session, "t"), (int[]){0},    1, 0,
                                   cases[i].is_sorted,         cases[i].count};
        const rf_node *plan;
        cr_assert_eq(rf_node_positions(&result->cx, result->work, rows, cases[i].count, &plan),
                     RF_OK);
        cr_assert_eq(rf_node_take(&result->cx, result->work, plan, &spec, &plan), RF_OK);
        rf_text text = rf_text_make(&result->cx, result->work);
        plan->kind->describe(plan, &text);
        cr_assert(strstr(rf_text_get(&text), cases[i].words), "%s", rf_text_get(&text));
        struct ArrowArrayStream stream = run(result, plan);
        expect_rows(&stream, &expected.schema, &expected.array, rows, cases[i].count);
        for (rf_counter way = RF_COUNTER_CURSOR_READS; way <= RF_COUNTER_INDEX_READS; way++)
            cr_assert_eq(counter(result, way), way == cases[i].counter ? cases[i].count : 0,
                         "case %d", i);
        rf_result_destroy(result);
        end_session(session);
    }
    array_release(&expected);
}

Test(take, looks_up_a_run_of_positions_once_and_takes_null_for_null) {
    rf_session *session = new_session((rf_session_options){0});
    struct ArrowArrayStream stream =
        stream_of(array_runs(array_of("i", "2 5 9"), array_of("u", "a b c"), 3, 3));
    CHECK(rf_register(session, "t", &stream, &error));
    stream = stream_of(array_runs(array_of("s", "3 4 6"), array_of("C", "2 N 0"), 0, 6));
    CHECK(rf_register(session, "places", &stream, &error));
    rf_result *result = new_result(session);
    const rf_scan_spec scan = {.table = find(result, session, "places"),
                               .columns = (int[]){0},
                               .column_count = 1,
                               .row_count = INT64_MAX};
    const rf_take_spec spec = {
        .table = find(result, session, "t"), .columns = scan.columns, .column_count = 1};
    const rf_node *plan;
    cr_assert_eq(rf_node_scan(&result->cx, result->work, &scan, &plan), RF_OK);
    cr_assert_eq(rf_node_take(&result->cx, result->work, plan, &spec, &plan), RF_OK);
    stream = run(result, plan);
    test_array expected = array_of("u", "c c c N b b");
    expect_rows(&stream, &expected.schema, &expected.array, NULL, 6);
    cr_assert_eq(counter(result, RF_COUNTER_SEARCH_READS), 3);
    array_release(&expected);
    rf_result_destroy(result);

    REFUSED(rf_table_take(session, "t", NULL, 0, (int64_t[]){0, 3}, 2, &stream, &error),
            RF_ERROR_RANGE, "row 3 is outside");
    REFUSED(rf_table_take(session, "t", NULL, 0, (int64_t[]){-1}, 1, &stream, &error),
            RF_ERROR_RANGE, "row -1");
    REFUSED(rf_table_take(session, "t", (const char *[]){"x"}, 1, NULL, 0, &stream, &error),
            RF_ERROR_INVALID, "no column \"x\"");
    end_session(session);
}
