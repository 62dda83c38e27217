/* The stated limits, on a 256 KB stack and under caps on memory and processor time: what is within
 * them works, what is past them is refused, and memory grows in proportion on the way. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <criterion/criterion.h>

#include "kernels/arrow/schema.h"
#include "planner/planner.h"
#include "tests/support/arrays.h"
#include "tests/support/workload.h"

#ifdef RF_ADDRESS_SANITIZER
enum { STACK_SIZE = 4 << 20 }; /* its frames are many times larger */
#else
enum { STACK_SIZE = 256 << 10 };
#endif

static workload *data;
static rf_session *session;
static rf_error error;

static void set_up(void) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){120, 120});
    data = workload_make(400);
    session = workload_session(data, &(rf_session_options){.memory_limit = 1 << 30, .threads = 1});
}

static void tear_down(void) {
    rf_session_destroy(session);
    workload_free(data);
}

TestSuite(limits, .init = set_up, .fini = tear_down);

static void on_small_stack(void *(*task)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert(!pthread_attr_init(&attributes) &&
              !pthread_attr_setstacksize(&attributes, STACK_SIZE) &&
              !pthread_create(&thread, &attributes, task, argument) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}

/* SQL that is `head`, n times `before`, `core`, n times `after` and `tail`. Each # in a repeated
 * part stands for its number, and each @ for the number before. */
typedef struct shape {
    const char *head, *before, *core, *after, *tail;
    int within, past; /* values of n; `past` is 0 if only the size of the text limits it */
} shape;

static void repeat(FILE *out, const char *part, int count) {
    for (int n = 1; n <= count && *part; n++) {
        for (const char *c = part; *c; c++) {
            if (*c == '#' || *c == '@')
                fprintf(out, "%d", n - (*c == '@'));
            else
                fputc_unlocked(*c, out);
        }
    }
}

typedef struct trial {
    const shape *form;
    int count;
    const char *prefix;
    rf_status status;
    int64_t peak_bytes;
} trial;

static void *run_trial(void *argument) {
    trial *self = argument;
    char *sql;
    size_t size;
    FILE *out = open_memstream(&sql, &size);
    fprintf(out, "%s%s", self->prefix, self->form->head);
    repeat(out, self->form->before, self->count);
    fputs(self->form->core, out);
    repeat(out, self->form->after, self->count);
    fprintf(out, self->form->tail, self->count);
    fclose(out);
    rf_result *result;
    self->status = rf_query(session, sql, NULL, &result, &error);
    self->peak_bytes = result ? rf_result_stats(result).peak_bytes : 0;
    rf_result_destroy(result);
    free(sql);
    return NULL;
}

static trial expect_status(const shape *form, int count, const char *prefix, rf_status expected) {
    trial self = {form, count, .prefix = prefix};
    on_small_stack(run_trial, &self);
    cr_expect_eq(self.status, expected, "%s%s%d x \"%s\"%s\"%s\": %s", prefix, form->head, count,
                 form->before, form->core, form->after, self.status ? error.message : "it ran");
    return self;
}

enum { DEEP = RF_MAX_EXPRESSION_DEPTH - 6, FAR = 100000 };

Test(limits, depth) {
    static const shape shapes[] = {
        {"SELECT ", "(", "id", ")", " FROM status", DEEP, FAR},
        {"SELECT id", "", "", " + reading", " FROM status", DEEP, FAR},
        {"SELECT ", "reading - (", "id", ")", " FROM status", DEEP / 2, FAR},
        {"SELECT ", "NOT ", "id = 1", "", " FROM status", DEEP, FAR},
        {"SELECT ", "- ", "id", "", " FROM status", DEEP, FAR},
        {"SELECT ", "abs(", "state", ")", " FROM given", DEEP, FAR},
        {"SELECT ", "twice_rows(", "0", ")", " FROM given", DEEP, FAR},
        {"SELECT id", "", "", "::double::bigint", " FROM status", DEEP / 2, FAR},
        {"SELECT ", "CASE WHEN id > # THEN ", "level", " END", " FROM status", DEEP, FAR},
        {"SELECT ", "coalesce(level, ", "id", ")", " FROM status", DEEP, FAR},
        {"SELECT id FROM status WHERE ", "id > # AND (level = # OR ", "true", ")", "", DEEP / 4,
         FAR},
        {"SELECT ", "nullif(", "id", ", #)", " FROM status", 8, DEEP},
        {"SELECT * FROM ", "(SELECT id + 1 AS id FROM ", "status", " LIMIT 99)", "", 50, FAR},
        {"SELECT * FROM ", "(SELECT DISTINCT id FROM ", "status", " ORDER BY id)", "", 15, FAR},
        {"SELECT * FROM ", "passed((SELECT * FROM ", "given", "))", "", 25, FAR},
        {"SELECT * FROM ", "(SELECT lag(id) OVER () AS id FROM ", "status", ")", "", 25, FAR},
        {"SELECT count(*) FROM status t0", "", "", " JOIN status t# ON t#.id = t@.id", "",
         RF_MAX_QUERY_TABLES - 1, FAR},
        {"WITH w0 AS (SELECT id FROM status)", "", "", ", w# AS (SELECT id + id AS id FROM w@)",
         " SELECT count(*) FROM w%d WHERE id > 0", 30, FAR},
        {"WITH w0 AS (SELECT id FROM status)", "", "",
         ", w# AS (SELECT a.id FROM w@ a JOIN w@ b USING (id))", " SELECT * FROM w%d", 5, 40},
    };
    for (const shape *form = shapes; form < shapes + RF_COUNT_OF(shapes); form++) {
        expect_status(form, form->within, "EXPLAIN ANALYZE ", RF_OK);
        expect_status(form, form->past, "", RF_ERROR_LIMIT);
        /* Wherever the limit lies between the two, the deepest query that it allows must fit. */
        trial self = {form, form->within, "", RF_OK, 0};
        while (self.status == RF_OK && self.count < rf_min64(form->past, 4 * form->within)) {
            self.count += 1 + form->within / 20;
            on_small_stack(run_trial, &self);
        }
    }
}

/* Stacks one kind of stage until the pipeline is refused, and runs it at each depth. */
static void *deepen_pipeline(void *kind) {
    const rf_wire_order order = {.column = "id"};
    const rf_wire_output id = {.name = "id"};
    rf_pipeline *p = rf_pipeline_create(session);
    rf_stage *stage = rf_wire_scan(p, "status", &id.name, 1);
    rf_result *result;
    while (rf_pipeline_explain(p, stage, NULL, true, &result, &error) == RF_OK) {
        rf_result_destroy(result);
        switch (*(int *)kind) {
        case 0: stage = rf_wire_project(p, stage, &id, 1); break;
        case 1: stage = rf_wire_aggregate(p, stage, &id, 1, NULL, 0); break;
        case 2: stage = rf_wire_top(p, stage, &order, 1, 9); break;
        default: stage = rf_wire_operator(p, stage, "passed"); break;
        }
    }
    rf_pipeline_destroy(p);
    return NULL;
}

Test(limits, depth_of_a_pipeline) {
    for (int kind = 0; kind < 4; kind++) {
        on_small_stack(deepen_pipeline, &kind);
        cr_assert_eq(error.status, RF_ERROR_LIMIT, "%s", error.message);
    }
}

Test(limits, length) {
    const shape spaces = {"SELECT", "                ", "1", "", "", 0, 0};
    expect_status(&spaces, RF_MAX_SQL_BYTES / 16 - 1, "", RF_OK);
    expect_status(&spaces, RF_MAX_SQL_BYTES / 16, "", RF_ERROR_LIMIT);
    expect_status(&(shape){"SELECT $1000000000", "", "", "", "", 0, 0}, 0, "", RF_ERROR_LIMIT);
}

Test(limits, memory_follows_the_length_of_a_query) {
    static const shape shapes[] = {
        {"SELECT count(*) FROM status WHERE reading IN (", "#0, ", "0", "", ")", 5000, 0},
        {"SELECT count(*) FROM status WHERE name IN (", "'#', ", "''", "", ")", 5000, 0},
        {"SELECT count(*) FROM status WHERE ", "reading + id = # OR ", "false", "", "", 500, 0},
        {"SELECT count(*) FROM status WHERE ", "reading + id <> # AND ", "true", "", "", 500, 0},
        {"SELECT CASE ", "WHEN reading = # THEN # ", "END", "", " FROM status", 500, 0},
        {"SELECT ", "id + # AS c#, ", "id", "", " FROM status", 300, 0},
        {"SELECT ", "sum(id + #), ", "state", "", " FROM status GROUP BY state", 300, 0},
    };
    for (const shape *form = shapes; form < shapes + RF_COUNT_OF(shapes); form++) {
        const int64_t usual = expect_status(form, form->within, "", RF_OK).peak_bytes;
        const int64_t large = expect_status(form, 10 * form->within, "", RF_OK).peak_bytes;
        cr_expect_leq(large, 20 * usual, "%s%s", form->head, form->before);
    }
}

/* The memory that a loaded table and a query of all of it take. */
static int64_t bytes_for(int column_count, int batch_count) {
    test_array *batches = calloc((size_t)batch_count, sizeof *batches);
    test_array *columns = calloc((size_t)column_count, sizeof *columns);
    for (int b = 0; b < batch_count; b++) {
        for (int c = 0; c < column_count; c++)
            columns[c] = array_of(c % 2 ? "u" : "l", b % 2 ? "1 2 N" : "3 3 3");
        batches[b] = array_batch(columns, NULL, column_count);
    }
    struct ArrowArrayStream stream = array_stream(batches, batch_count);
    rf_result *result;
    cr_assert(!rf_register(session, "t", &stream, &error) &&
                  !rf_query(session, "SELECT * FROM t", NULL, &result, &error) &&
                  !rf_result_stream(result, &stream, &error) &&
                  !rf_load(session, "loaded", &stream, NULL, &error),
              "%s", error.message);
    cr_assert_eq(rf_result_row_count(result), 3 * batch_count);
    const int64_t bytes =
        rf_memory_used(rf_session_memory(session)) + rf_result_stats(result).peak_bytes;
    rf_result_destroy(result);
    free(batches);
    free(columns);
    return bytes;
}

Test(limits, memory_follows_the_width_of_a_table_and_its_number_of_batches) {
    const int64_t usual_width = bytes_for(500, 2), usual_batches = bytes_for(2, 2000);
    cr_expect_leq(bytes_for(5000, 2), 20 * usual_width);
    cr_expect_leq(bytes_for(2, 20000), 20 * usual_batches);
}

static void *query_nested(void *depth) {
    char type[5 * RF_MAX_TYPE_DEPTH + 100], *end = type;
    for (int level = 0; level < *(int *)depth; level++)
        end = stpcpy(end, "+s(");
    *end++ = 'l';
    memset(end, ')', (size_t) * (int *)depth);
    end[*(int *)depth] = '\0';
    test_array column = array_make((array_recipe){type, 5, .end_width = 32, .nulls = true});
    test_array batch = array_batch(&column, NULL, 1);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    char *text = NULL;
    error.status = RF_OK;
    if (rf_load(session, "nested", &stream, NULL, &error) == RF_OK)
        query_text(session, "SELECT DISTINCT c0 FROM nested ORDER BY 1", NULL, &text, &error);
    free(text);
    return NULL;
}

Test(limits, nesting_of_types) {
    on_small_stack(query_nested, &(int){RF_MAX_TYPE_DEPTH - 3});
    cr_assert_eq(error.status, RF_OK, "%s", error.message);
    on_small_stack(query_nested, &(int){RF_MAX_TYPE_DEPTH + 1});
    cr_assert_eq(error.status, RF_ERROR_LIMIT, "%s", error.message);
}

static void *run_workload(void *failed) {
    for (int q = 0; q < workload_query_count; q++) {
        char *text;
        *(bool *)failed |= query_text(session, workload_queries[q], NULL, &text, &error) != RF_OK;
        free(text);
    }
    return NULL;
}

Test(limits, every_operator_fits_a_small_stack) {
    bool failed = false;
    on_small_stack(run_workload, &failed);
    cr_assert_not(failed, "%s", error.message);
}
