#include "tests/support/workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/context.h"
#include "tests/support/oracle.h"

const char *const workload_queries[] = {
    "SELECT 1 + 2, 'text'",
    "SELECT * FROM status",
    "SELECT id, state, name FROM given WHERE state < 8 AND reading > 500",
    "SELECT sum(level), count(*), min(name), max(ratio), avg(reading) FROM status WHERE state <> 3",
    "SELECT state, sum(level), sum(reading), count(level) FROM given GROUP BY state",
    "SELECT name, reading % 50, sum(ratio) FROM status GROUP BY 1, 2 HAVING count(*) > 1",
    "SELECT id, sum(level) FROM status GROUP BY id",
    "SELECT id % 5000 * 1000003, sum(reading), max(name) FROM status GROUP BY 1",
    "SELECT count(DISTINCT level), count(DISTINCT name) FROM status",
    "SELECT DISTINCT state, name FROM status",
    "SELECT CASE WHEN state > 4 THEN upper(name) ELSE CAST(level AS varchar) END, "
    "coalesce(level, -1) * 1.5, DATE '2020-01-31' + state FROM status "
    "WHERE name LIKE '%l%' OR reading IN (1, 5, 9, 13, 200, 201, 640, 999)",
    "SELECT state, level FROM status LIMIT 300 OFFSET 150",
    "SELECT name, reading, id FROM status ORDER BY name DESC, reading",
    "SELECT state FROM given ORDER BY state DESC",
    "SELECT id, level FROM status ORDER BY level DESC, reading LIMIT 7",
    "SELECT label, sum(level) FROM status JOIN states USING (state) GROUP BY label ORDER BY label",
    "SELECT s.id, t.label FROM given s LEFT JOIN states t ON s.state = t.state + 8 AND s.id > 99",
    "WITH few AS (SELECT name, id FROM status WHERE id % 97 = 0) "
    "SELECT a.id, b.id FROM few a, few b WHERE a.name = b.name AND a.id < 500 ORDER BY 1, 2",
    "SELECT id, row_number() OVER w, lag(level) OVER w, sum(reading) OVER w FROM status "
    "WINDOW w AS (PARTITION BY state ORDER BY id) ORDER BY id",
    "SELECT max(level) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) FROM status",
    "SELECT * FROM runs(status, state) ORDER BY length, first_row",
    "SELECT name, level FROM take(status, (SELECT id * 7 % 400 FROM status WHERE id < 90))",
    "SELECT state, total(twice(id)), total_rows(twice_rows(state)) FROM feed WHERE id >= 50 "
    "GROUP BY state",
    "SELECT state, id FROM passed((SELECT * FROM feed WHERE state < 9))",
    "SELECT sum(state) FROM passed_rows(given)",
};
const int workload_query_count = RF_COUNT_OF(workload_queries);

int32_t workload_state(int64_t row) {
    return (int32_t)(row / WORKLOAD_STATE_RUN * 5 % 16);
}

int64_t workload_reading(int64_t row) {
    return row * 2654435761 % 1000;
}

workload *workload_make(int64_t row_count) {
    static const char *const words[] = {"idle", "load", "a long stop for cleaning", "", "größe"};
    const size_t room = (size_t)row_count + 1;
    workload *data = calloc(1, sizeof *data);
    data->row_count = row_count;
    data->ids = calloc(room, sizeof(int64_t));
    data->levels = calloc(room, sizeof(int64_t));
    data->readings = calloc(room, sizeof(int64_t));
    data->run_states = calloc(room, sizeof(int32_t));
    data->run_ends = calloc(room, sizeof(int32_t));
    data->name_offsets = calloc(room, sizeof(int32_t));
    data->level_validity = calloc(room, 1);
    data->ratios = calloc(room, sizeof(double));
    data->names = calloc(room, 32);
    char *name_end = data->names;
    for (int64_t row = 0; row < row_count; row++) {
        data->ids[row] = row;
        data->levels[row] = row / 101 * 7 % 1000;
        data->level_validity[row / 8] |= (row / 101 % 9 != 2) << row % 8;
        data->readings[row] = workload_reading(row);
        data->ratios[row] = (double)data->readings[row] / 8; /* these sum exactly in any order */
        data->run_count = row / WORKLOAD_STATE_RUN + 1;
        data->run_states[data->run_count - 1] = workload_state(row);
        data->run_ends[data->run_count - 1] = (int32_t)row + 1;
        name_end = stpcpy(name_end, words[row / 53 % 5]);
        data->name_offsets[row + 1] = (int32_t)(name_end - data->names);
    }
    return data;
}

void workload_free(workload *data) {
    void *blocks[] = {data->ids,          data->levels,
                      data->readings,     data->run_states,
                      data->run_ends,     data->level_validity,
                      data->ratios,       data->names,
                      data->name_offsets, data};
    for (int i = 0; i < RF_COUNT_OF(blocks); i++)
        free(blocks[i]);
}

rf_status workload_stream(const workload *data, rf_memory *memory, struct ArrowArrayStream *out,
                          rf_error *error) {
    const rf_plain_column columns[] = {
        {"id", "l", .values = data->ids},
        {"state", "i", data->run_states, .has_runs = true, data->run_ends, data->run_count},
        {"level", "l", data->levels, .validity = data->level_validity},
        {"reading", "l", .values = data->readings},
        {"ratio", "g", .values = data->ratios},
        {"name", "u", data->name_offsets, .bytes = data->names}};
    return rf_plain_stream(memory, columns, RF_COUNT_OF(columns), data->row_count, out, error);
}

rf_status workload_add_tables(workload *data, rf_session *session, rf_error *error) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    const rf_plain_column states[] = {{"state", "i", .values = numbers},
                                      {"label", "u", numbers, .bytes = "abcdabcdeeffgghh"}};
    rf_memory *memory = rf_session_memory(session);
    struct ArrowArrayStream stream;
    RF_TRY(workload_stream(data, memory, &stream, error));
    RF_TRY(rf_load(session, "status", &stream, NULL, error));
    RF_TRY(workload_stream(data, memory, &stream, error));
    RF_TRY(rf_register(session, "given", &stream, error));
    RF_TRY(rf_plain_stream(memory, states, 2, 16, &stream, error));
    return rf_register(session, "states", &stream, error);
}

rf_session *workload_session(workload *data, const rf_session_options *options) {
    rf_session *session;
    rf_error error;
    if (rf_session_create(options, &session, &error) ||
        workload_add_tables(data, session, &error) ||
        workload_add_extensions(data, session, &error)) {
        fprintf(stderr, "making the workload's session: %s\n", error.message);
        exit(1);
    }
    return session;
}

typedef struct column_text {
    FILE *file;
    char *text;
    size_t size;
} column_text;

static void read_columns(struct ArrowArrayStream *stream, const struct ArrowSchema *schema,
                         FILE *out, int *code) {
    column_text *columns = calloc((size_t)schema->n_children, sizeof *columns);
    for (int c = 0; c < schema->n_children; c++)
        columns[c].file = open_memstream(&columns[c].text, &columns[c].size);
    struct ArrowArray batch;
    for (int count = 0; (*code = stream->get_next(stream, &batch)) == 0 && batch.release; count++) {
        for (int c = 0; c < schema->n_children; c++) {
            char *text = oracle_text(schema->children[c], batch.children[c]);
            fprintf(columns[c].file, count ? " %s" : "%s", text);
            free(text);
        }
        batch.release(&batch);
    }
    for (int c = 0; c < schema->n_children; c++) {
        fclose(columns[c].file);
        fprintf(out, c ? " | %s" : "%s", columns[c].text);
        free(columns[c].text);
    }
    free(columns);
}

rf_status result_text(rf_result *result, char **out, rf_error *error) {
    struct ArrowSchema schema;
    struct ArrowArrayStream stream;
    *out = NULL;
    RF_TRY(rf_result_schema(result, &schema, error));
    rf_status status = rf_result_stream(result, &stream, error);
    if (status == RF_OK) {
        size_t size;
        int code;
        FILE *file = open_memstream(out, &size);
        read_columns(&stream, &schema, file, &code);
        fclose(file);
        status = rf_result_status(result, error);
        if (code && status == RF_OK) /* handing out a collected batch can only lack memory */
            status = rf_fail(error, RF_ERROR_MEMORY, "%s", stream.get_last_error(&stream));
        stream.release(&stream);
    }
    schema.release(&schema);
    if (status != RF_OK) {
        free(*out);
        *out = NULL;
    }
    return status;
}

rf_status query_text(rf_session *session, const char *sql, const rf_query_options *options,
                     char **out, rf_error *error) {
    rf_result *result;
    *out = NULL;
    RF_TRY(rf_query(session, sql, options, &result, error));
    const rf_status status = result_text(result, out, error);
    rf_result_destroy(result);
    return status;
}

int64_t result_counter(const rf_result *result, const char *name) {
    int64_t value;
    const char *found;
    for (int index = 0; (found = rf_result_counter(result, index, &value)); index++)
        if (strcmp(found, name) == 0)
            return value;
    return -1;
}
