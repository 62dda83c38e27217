/* Reading a script, and storing its tables in a given form. */
#include "tests/sql/script.h"

#include <criterion/criterion.h>
#include <runfold/runfold.h>
#include <stdio.h>

/* Gives what comes before `mark`, and moves `*text` behind it; or gives the rest, and sets NULL. */
static char *cut(char **text, const char *mark) {
    char *first = *text, *end = strstr(first, mark);
    *text = end ? end + strlen(mark) : NULL;
    if (end)
        *end = '\0';
    return first;
}

static void read_line(char *line, script_table *table) {
    cr_assert_lt(table->line_count, MOST_LINES);
    char *end;
    const int64_t repeats = strtoll(line, &end, 10);
    const bool repeated = strncmp(end, " x ", 3) == 0;
    line = repeated ? end + 3 : line;
    for (int column = 0; column < table->column_count; column++) {
        cr_assert_not_null(line, "a row of %s is short", table->name);
        const char *cell = cut(&line, " | ");
        table->cells[column][table->line_count] = strcmp(cell, "NULL") == 0   ? NULL
                                                  : strcmp(cell, "\"\"") == 0 ? ""
                                                                              : cell;
    }
    table->row_count += table->repeats[table->line_count++] = repeated ? repeats : 1;
}

static void read_table(char *block, script_table *table) {
    table->name = cut(&block, ": ");
    for (char *header = cut(&block, "\n"); header; table->column_count++) {
        cr_assert_lt(table->column_count, MOST_COLUMNS);
        table->names[table->column_count] = cut(&header, " ");
        table->types[table->column_count] = cut(&header, " | ");
    }
    while (block && *block)
        read_line(cut(&block, "\n"), table);
}

static void read_case(char *block, script_case *out) {
    out->sql = cut(&block, "\n----");
    cr_assert_not_null(block, "no dashes after: %s", out->sql);
    out->fails = strstr(cut(&block, "\n"), "error") != NULL;
    out->expected = block ? block : "";
}

script *script_read(const char *path) {
    script *file = calloc(1, sizeof *file);
    FILE *input = fopen(path, "r");
    size_t room = 0;
    cr_assert(file && input, "cannot read %s", path);
    const ssize_t size = getdelim(&file->text, &room, '\0', input);
    cr_assert(size > 0 && fclose(input) == 0);
    file->text[size - 1] = '\0';
    for (char *rest = file->text; rest;) {
        char *block = cut(&rest, "\n\n");
        while (block && *block == '#')
            cut(&block, "\n");
        cr_assert(file->table_count < MOST_TABLES && file->case_count < MOST_CASES);
        if (block && strncmp(block, "table ", 6) == 0)
            read_table(block + 6, &file->tables[file->table_count++]);
        else if (block)
            read_case(block, &file->cases[file->case_count++]);
    }
    return file;
}

void script_free(script *file) {
    free(file->text);
    free(file);
}

static void release_strings(struct ArrowArray *array) {
    for (int i = 0; i < 3; i++)
        free((void *)array->buffers[i]);
    free((void *)array->buffers);
    array->release = NULL;
}

static test_array strings_of(const char *const *cells, int64_t count) {
    uint8_t *validity = calloc((size_t)count / 8 + 1, 1);
    int32_t *offsets = calloc((size_t)count + 1, sizeof *offsets);
    for (int64_t i = 0; i < count; i++) {
        validity[i / 8] |= (uint8_t)((cells[i] != NULL) << i % 8);
        offsets[i + 1] = offsets[i] + (cells[i] ? (int32_t)strlen(cells[i]) : 0);
    }
    char *bytes = malloc((size_t)offsets[count] + 1);
    for (int64_t i = 0; i < count; i++)
        memcpy(bytes + offsets[i], cells[i] ? cells[i] : "", (size_t)(offsets[i + 1] - offsets[i]));
    const void **buffers = memcpy(malloc(3 * sizeof *buffers),
                                  (const void *[]){validity, offsets, bytes}, 3 * sizeof *buffers);
    test_array strings = array_of("u", "");
    strings.array.release(&strings.array);
    strings.array = (struct ArrowArray){.length = count,
                                        .null_count = -1,
                                        .n_buffers = 3,
                                        .buffers = buffers,
                                        .release = release_strings};
    return strings;
}

/* The cells in their type, by a query that casts them. */
static test_array values_of(const char *const *cells, int64_t count, const char *type) {
    rf_error error;
    rf_session *session;
    rf_result *result;
    test_array strings = strings_of(cells, count ? count : 1),
               batch = array_batch(&strings, NULL, 1);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    char sql[128];
    (void)snprintf(sql, sizeof sql, "select cast(c0 as %s) from cells", type);
    cr_assert(!rf_session_create(&(rf_session_options){.threads = 1}, &session, &error) &&
                  !rf_register(session, "cells", &stream, &error) &&
                  !rf_query(session, sql, NULL, &result, &error) &&
                  !rf_result_stream(result, &stream, &error),
              "%s: %s", sql, error.message);
    cr_assert(!stream.get_schema(&stream, &batch.schema) &&
              !stream.get_next(&stream, &batch.array));
    test_array values = array_of(batch.schema.children[0]->format, "");
    values.array.release(&values.array);
    values.array = *batch.array.children[0];
    batch.array.children[0]->release = NULL;
    cr_assert_geq(values.array.length, count);
    values.array.length = count;
    values.array.null_count = -1;
    array_release(&batch);
    stream.release(&stream);
    rf_result_destroy(result);
    rf_session_destroy(session);
    return values;
}

static test_array integers_of(int width, const int64_t *numbers, int64_t count) {
    char *words = calloc((size_t)count + 1, 24), *next = words;
    for (int64_t i = 0; i < count; i++)
        next += snprintf(next, 24, "%s%lld", i ? " " : "", (long long)numbers[i]);
    test_array array = array_of(width == 16 ? "s" : width == 32 ? "i" : "l", words);
    free(words);
    return array;
}

static bool same_cell(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Leaves the distinct cells at the front, and gives their number. */
static int64_t make_codes(const char **cells, int64_t count, int64_t *codes) {
    int64_t distinct = 0;
    for (int64_t i = 0; i < count; i++) {
        for (codes[i] = 0; codes[i] < distinct && !same_cell(cells[codes[i]], cells[i]);)
            codes[i]++;
        if (codes[i] == distinct)
            cells[distinct++] = cells[i];
    }
    return distinct;
}

static test_array column_of(const script_table *table, int column, column_form form) {
    const size_t room = (size_t)(form.end_width ? table->line_count : table->row_count) + 1;
    const char **cells = calloc(room, sizeof *cells);
    int64_t *ends = calloc(room, sizeof *ends), *codes = calloc(room, sizeof *codes);
    int64_t count = 0, row = 0;
    for (int line = 0; line < table->line_count; line++) {
        const char *cell = table->cells[column][line];
        row += table->repeats[line];
        count -= form.end_width && count > 0 && same_cell(cells[count - 1], cell);
        do {
            ends[count] = row;
            cells[count++] = cell;
        } while (!form.end_width && count < row);
    }
    const int64_t value_count = form.has_codes ? make_codes(cells, count, codes) : count;
    test_array array = values_of(cells, value_count, table->types[column]);
    if (form.has_codes)
        array = array_dictionary(integers_of(16, codes, count), array);
    if (form.end_width)
        array = array_runs(integers_of(form.end_width, ends, count), array, 0, row);
    free((void *)cells);
    free(ends);
    free(codes);
    return array;
}

test_array script_table_batch(const script_table *table, const column_form *forms, int form_count) {
    test_array columns[MOST_COLUMNS];
    for (int i = 0; i < table->column_count; i++)
        columns[i] = column_of(table, i, forms[i % form_count]);
    return array_batch(columns, (const char *const *)table->names, table->column_count);
}
