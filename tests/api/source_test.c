/* The host's sources and operators. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/api/fixture.h"
#include "tests/support/arrays.h"

TestSuite(source, .init = open_fixture, .fini = close_fixture);

static char request_text[300];

/* Writes the request down, as in "0 2; 0 >= 5", and gives no rows. */
static rf_status note_request(void *context, const rf_scan_request *request, void **cursor,
                              rf_error *failure) {
    static const char *const tests[] = {"=", "<>", "<", "<=", ">", ">=", "null", "not null"};
    (void)failure;
    *cursor = context;
    FILE *out = fmemopen(request_text, sizeof request_text, "w");
    fprintf(out, "columns");
    for (int c = 0; c < request->column_count; c++)
        fprintf(out, " %d", request->columns[c]);
    for (int p = 0; p < request->predicate_count; p++) {
        const rf_predicate *predicate = &request->predicates[p];
        const rf_scalar value = predicate->value;
        fprintf(out, "; %d %s", predicate->column, tests[predicate->test]);
        if (value.kind == RF_SCALAR_STRING || value.kind == RF_SCALAR_DECIMAL)
            fprintf(out, " %.*s", (int)value.size, value.bytes);
        else if (value.kind == RF_SCALAR_FLOAT)
            fprintf(out, " %g", value.real);
        else if (value.kind != RF_SCALAR_NULL)
            fprintf(out, " %" PRId64, value.integer);
    }
    fclose(out);
    return RF_OK;
}

static rf_status give_nothing(void *cursor, struct ArrowArray *out, rf_error *failure) {
    (void)cursor, (void)out, (void)failure;
    return RF_OK;
}

static void add_source(const rf_plain_column *columns, int count, const rf_custom_source *source) {
    struct ArrowSchema schema;
    OK(rf_plain_schema(NULL, columns, count, &schema, &error));
    OK(rf_register_source(session, "s", &schema, source, &error));
}

Test(source, it_is_told_the_wanted_columns_and_predicates) {
    const rf_plain_column columns[] = {{.name = "n", "i"},     {.name = "text", "u"},
                                       {.name = "real", "g"},  {.name = "price", "d:9,2"},
                                       {.name = "day", "tdD"}, {.name = "fine", "tsn:"}};
    add_source(columns, 6, &(rf_custom_source){.open = note_request, .next = give_nothing});
    static const char *const cases[][2] = {{"true", "columns"},
                                           {"n BETWEEN 3 AND 9", "columns 0; 0 >= 3; 0 <= 9"},
                                           {"n < 2.5", "columns 0; 0 <= 2"},
                                           {"n = 4", "columns 0; 0 = 4"},
                                           {"n <> 4", "columns 0; 0 <> 4"},
                                           {"'m' > text", "columns 1; 1 < m"},
                                           {"text IS NULL", "columns 1; 1 null"},
                                           {"text IS NOT NULL", "columns 1; 1 not null"},
                                           {"real >= 0.5", "columns 2; 2 >= 0.5"},
                                           {"price > 1.5", "columns 3; 3 >= 1.51"},
                                           {"day = DATE '1970-01-11'", "columns 4; 4 = 10"},
                                           {"fine > TIMESTAMP '2020-01-01 00:00:00'", "columns 5"},
                                           {"n % 2 = 1", "columns 0"},
                                           {"n = 1 OR real = 2", "columns 0 2"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char sql[100];
        snprintf(sql, sizeof sql, "SELECT count(*) FROM s WHERE %s", cases[i][0]);
        expect_rows(sql, NULL, "0");
        cr_expect_str_eq(request_text, cases[i][1], "%s: %s", cases[i][0], request_text);
    }
}

Test(source, rows_are_tested_again_and_keep_their_order_and_runs) {
    rf_result *result;
    OK(rf_query(session, "SELECT id, state FROM feed WHERE state < 8 AND id > 50",
                &(rf_query_options){.consumer.reads_runs = true}, &result, &error));
    cr_assert_eq(rf_result_stats(result).rows_decoded, 0);
    cr_assert_eq(result_counter(result, "threads_started"), 1);
    cr_assert_eq(data->open_cursors, 0);
    expect_same(result, "SELECT id, state FROM status WHERE state < 8 AND id > 50");
    expect_rows("SELECT count(*) FROM feed a JOIN feed b USING (id)", NULL, "3000");

    data->feed_batches = 0;
    expect_rows("SELECT id FROM feed LIMIT 2", NULL, "0 1");
    cr_assert_eq(data->feed_batches, 1);
    OK(rf_drop(session, "feed", &error));
    FAILS(try_query("SELECT id FROM feed", NULL), RF_ERROR_SQL, "feed");
}

static rf_status give_falling_ends(void *cursor, struct ArrowArray *out, rf_error *failure) {
    static const int32_t ends[] = {5, 3};
    (void)cursor;
    return rf_plain_batch(NULL, &(rf_plain_column){"n", "i", ends, .has_runs = true, ends, 2}, 1, 3,
                          out, failure);
}

Test(source, its_batches_are_validated) {
    add_source(&(rf_plain_column){"n", "i", .has_runs = true}, 1,
               &(rf_custom_source){.open = note_request, .next = give_falling_ends});
    FAILS(try_query("SELECT sum(n) FROM s", NULL), RF_ERROR_INVALID, "source s: ");
    FAILS(try_query("SELECT count(*) FROM s", NULL), RF_ERROR_INVALID, "source s: ");

    struct ArrowArray batch;
    FAILS(rf_plain_batch(NULL, &(rf_plain_column){.name = "n"}, 1, 0, &batch, &error),
          RF_ERROR_INVALID, "format");
    FAILS(rf_plain_batch(NULL, &(rf_plain_column){.name = "n", "vu"}, 1, 0, &batch, &error),
          RF_ERROR_UNSUPPORTED, "vu");
    FAILS(rf_plain_batch(NULL, NULL, 0, -1, &batch, &error), RF_ERROR_INVALID, "-1 rows");
}

static struct ArrowArrayStream random_stream(uint64_t seed) {
    test_random random = {.seed = seed};
    array_recipe recipes[] = {random_recipe(&random, "u", 0), random_recipe(&random, "i", 0),
                              random_recipe(&random, test_types[seed % test_type_count], 0)};
    test_array batches[4];
    for (int b = 0; b < 4; b++) {
        test_array columns[3];
        const int64_t row_count = b == 1 ? 0 : random_between(&random, 1, 700);
        for (int c = 0; c < 3; c++) {
            recipes[c].row_count = row_count;
            recipes[c].seed = random_word(&random);
            columns[c] = array_make(recipes[c]);
        }
        batches[b] = array_batch(columns, NULL, 3);
    }
    return array_stream(batches, 4);
}

/* Each batch has dictionaries of its own, which may lie where those of the last one did. */
Test(source, a_stream_or_an_operator_gives_what_a_table_gives) {
    static const char *const queries[] = {
        "SELECT c2, c0 FROM %s WHERE c1 > 0",
        "SELECT c0, count(*), max(c1) FROM %s WHERE c0 >= 'b' GROUP BY c0",
        "SELECT count(*) FROM %s"};
    static const char *const sources[] = {"t", "once", "passed(t)", "passed_rows(t)"};
    for (int seed = 0; seed < 3 * test_type_count; seed++) {
        struct ArrowArrayStream stream = random_stream((uint64_t)seed);
        OK(rf_register(session, "t", &stream, &error));
        stream = random_stream((uint64_t)seed);
        OK(rf_register_stream(session, "once", &stream, &error));
        char sql[100], *expected;
        for (int s = 0; s < 4; s++) {
            snprintf(sql, sizeof sql, queries[seed / test_type_count], sources[s]);
            if (s == 0)
                OK(query_text(session, sql, NULL, &expected, &error));
            else
                expect_rows(sql, NULL, expected);
        }
        free(expected);
    }
    FAILS(try_query("SELECT c0 FROM once", NULL), RF_ERROR_INVALID, "only once");
}

Test(source, an_operator_gets_runs_only_if_it_reads_them) {
    cr_assert(plan_has("SELECT sum(state) FROM passed_rows(feed)", "MaterializeFlat"));
    OK(try_query("SELECT sum(state) FROM passed_rows(feed)", NULL));
    cr_assert_eq(data->operator_run_batches, 0);
    cr_assert_not(plan_has("SELECT sum(state) FROM passed(feed)", "MaterializeFlat"));
    OK(try_query("SELECT sum(state) FROM passed(feed)", NULL));
    cr_assert_gt(data->operator_run_batches, 0);
}

/* An operator with a schema and a cursor of its own: one row, with the size of its input. */

typedef struct sizes {
    int64_t counts[2];
    bool is_done;
} sizes;

static rf_status size_schema(void *context, const struct ArrowSchema *input,
                             struct ArrowSchema *out, rf_error *failure) {
    (void)context;
    if (input->n_children > 2)
        return rf_fail(failure, RF_ERROR_TYPE, "too wide");
    return rf_plain_schema(NULL,
                           (rf_plain_column[]){{.name = "width", "l"}, {.name = "height", "l"}}, 2,
                           out, failure);
}

static rf_status open_sizes(void *context, const struct ArrowSchema *input, void **cursor,
                            rf_error *failure) {
    (void)context, (void)failure;
    sizes *self = *cursor = calloc(1, sizeof *self);
    self->counts[0] = input->n_children;
    return RF_OK;
}

/* It ignores a failure of its input, which must fail the query all the same. */
static rf_status next_sizes(void *cursor, struct ArrowArrayStream *input, struct ArrowArray *out,
                            rf_error *failure) {
    sizes *self = cursor;
    if (self->is_done)
        return RF_OK;
    self->is_done = true;
    for (struct ArrowArray batch; input->get_next(input, &batch) == 0 && batch.release;) {
        self->counts[1] += batch.length;
        batch.release(&batch);
    }
    const rf_plain_column columns[] = {{"width", "l", .values = &self->counts[0]},
                                       {"height", "l", .values = &self->counts[1]}};
    return rf_plain_batch(NULL, columns, 2, 1, out, failure);
}

Test(source, an_operator_may_change_the_schema) {
    const rf_custom_operator custom = {
        .reads_runs = true, size_schema, open_sizes, next_sizes, free};
    OK(rf_register_operator(session, "size", &custom, &error));
    register_huge();
    expect_rows("SELECT height, width FROM size(huge)", NULL, "1000000000000 | 1");
    expect_rows("SELECT * FROM size((SELECT id, name FROM status WHERE id < 9))", NULL, "2 | 9");
    FAILS(try_query("SELECT * FROM size(status)", NULL), RF_ERROR_TYPE, "operator size: too wide");
    data->failing_batch = 3;
    FAILS(try_query("SELECT * FROM size(feed)", NULL), RF_ERROR_IO, "the disk is gone");
}
