#include "tests/planner/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "exec/session.h"

fixture the;

static void register_runs(void) {
    static const int32_t values[] = {1, 2, 3, 4, 5, 6, 7, 8}, halves[] = {500, 1000},
                         quarters[] = {250, 500, 750, 1000};
    const rf_plain_column pairs[] = {{"a", "i", values, .has_runs = true, halves, 2},
                                     {"b", "i", values, .has_runs = true, quarters, 4},
                                     {"c", "l", .values = the.data->ids}};
    const rf_plain_column choppy[] = {{"a", "i", values, .has_runs = true, values, 8},
                                      {"b", "i", values, .has_runs = true, values, 8}};
    struct ArrowArrayStream stream;
    MUST(rf_plain_stream(the.cx.memory, pairs, RF_COUNT_OF(pairs), 1000, &stream, &the.error));
    MUST(rf_register(the.session, "pairs", &stream, &the.error));
    MUST(rf_plain_stream(the.cx.memory, choppy, RF_COUNT_OF(choppy), 8, &stream, &the.error));
    MUST(rf_register(the.session, "choppy", &stream, &the.error));
}

void set_up(void) {
    the.data = workload_make(1000);
    the.session = workload_session(the.data, &(rf_session_options){.threads = 1});
    the.cx = rf_session_context(the.session, &the.error);
    the.arena = rf_arena_make(the.cx.memory);
    the.planning = (rf_planning){.session = the.session, .consumer.reads_runs = true};
    register_runs();
}

void tear_down(void) {
    rf_arena_destroy(&the.arena);
    rf_session_destroy(the.session);
    workload_free(the.data);
}

/* The first column counts from 1. Each other is spread evenly below its limit. */
static void load(const char *name, int row_count, const char *const *names, const int *limits,
                 int column_count) {
    rf_plain_column columns[4];
    rf_forced_encoding forced[4];
    for (int c = 0; c < column_count; c++) {
        int32_t *values = rf_arena_objects(&the.cx, &the.arena, row_count, sizeof *values);
        for (int64_t row = 0; row < row_count; row++)
            values[row] = 1 + (int32_t)(c ? (row * 7919 + row / 3 * c) % limits[c] : row);
        columns[c] = (rf_plain_column){names[c], "i", .values = values};
        forced[c] = (rf_forced_encoding){names[c], RF_ENCODING_FLAT};
    }
    struct ArrowArrayStream stream;
    MUST(rf_plain_stream(the.cx.memory, columns, column_count, row_count, &stream, &the.error));
    MUST(rf_load(the.session, name, &stream,
                 &(rf_load_options){.forced = forced, .forced_count = column_count}, &the.error));
}

void add_shop(void) {
    load("sales", 120000, (const char *[]){"sale", "buyer", "item", "amount"},
         (int[]){0, 3000, 500, 100}, 4);
    load("buyers", 3000, (const char *[]){"buyer", "region", "credit"}, (int[]){0, 20, 1000}, 3);
    load("items", 500, (const char *[]){"item", "region", "weight"}, (int[]){0, 20, 50}, 3);
    load("regions", 20, (const char *[]){"region", "zone"}, (int[]){0, 5}, 2);
}

rf_status try_plan(const char *sql, const rf_node **out) {
    rf_statement statement;
    RF_TRY(rf_parse_sql(&the.cx, &the.arena, sql, &statement));
    return rf_plan_query(&the.cx, &the.arena, &statement, &the.planning, out);
}

const rf_node *plan_of(const char *sql) {
    const rf_node *plan = NULL;
    cr_assert(try_plan(sql, &plan) == RF_OK, "%.200s: %s", sql, the.error.message);
    return plan;
}

const char *description_of(const rf_node *node, const char *kind) {
    if (!node)
        return NULL;
    if (strcmp(node->kind->name, kind) != 0) {
        const char *found = description_of(node->inputs[0], kind);
        return found ? found : description_of(node->inputs[1], kind);
    }
    rf_text text = rf_text_make(&the.cx, &the.arena);
    node->kind->describe(node, &text);
    return rf_text_get(&text);
}

static void add_shape(const rf_node *node, rf_text *out) {
    const char *kind = node->kind->name;
    if (strcmp(kind, "Scan") == 0) {
        const char *table = description_of(node, kind);
        rf_text_printf(out, "%.*s[", (int)strcspn(table, ", "), table);
        for (int i = 0; i < node->column_count; i++)
            rf_text_printf(out, "%s%s", i ? " " : "", node->fields[i].name);
        rf_text_printf(out, "]");
        return;
    }
    const bool decodes = strcmp(kind, "MaterializeFlat") == 0;
    rf_text_printf(out, "%s", decodes ? "Flat" : kind);
    if (decodes || strcmp(kind, "Filter") == 0)
        rf_text_printf(out, "<%s>", description_of(node, kind));
    for (int i = 0; i < 2 && node->inputs[i]; i++) {
        rf_text_printf(out, "%s", i ? ", " : "(");
        add_shape(node->inputs[i], out);
    }
    rf_text_printf(out, "%s", node->inputs[0] ? ")" : "");
}

const char *shape_of(const rf_node *node) {
    rf_text text = rf_text_make(&the.cx, &the.arena);
    add_shape(node, &text);
    return rf_text_get(&text);
}

const char *keep_text(char *allocated) {
    MUST(rf_arena_defer(&the.cx, &the.arena, free, allocated));
    return allocated;
}

const char *rows_of(const char *sql) {
    char *rows;
    cr_assert(query_text(the.session, sql, NULL, &rows, &the.error) == RF_OK, "%.200s: %s", sql,
              the.error.message);
    return keep_text(rows);
}

void expect_failure(const char *sql, rf_status status, const char *words) {
    char *rows;
    the.error.message[0] = '\0';
    const rf_status got = query_text(the.session, sql, NULL, &rows, &the.error);
    cr_expect(got == status && strstr(the.error.message, words), "%.200s\n  gives status %d: %s",
              sql, got, the.error.message);
    free(rows);
}
