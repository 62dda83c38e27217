/* Replays the scripts in cases/ through the public API: with their tables in every encoding, on
 * every instruction set, with several batch sizes and thread counts.
 *
 * A script with a table too long for rows runs on 64-bit ends only, and may decode no row
 * but those of a short table that it joins. */
#include <criterion/criterion.h>
#include <glob.h>
#include <runfold/runfold.h>
#include <stdio.h>

#include "tests/sql/script.h"

typedef struct storage {
    const char *name;
    column_form forms[3];
    int form_count;
    bool is_loaded;
} storage;

static int write_to_file(void *file, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size ? 0 : 1;
}

/* From CSV with a header to the rows of a script. */
static char *script_rows(const char *csv) {
    char *rows;
    size_t size;
    FILE *out = open_memstream(&rows, &size);
    for (const char *next = strchr(csv, '\n') + 1; *next; next++) {
        if (*next == ',' || *next == '\n')
            (void)fputs("NULL", out);
        else if (strncmp(next, "\"\"", 2) == 0 && next[2] != '"')
            (void)fputs("\"\"", out);
        for (bool quoted = false; quoted || (*next != ',' && *next != '\n'); next++) {
            if (*next == '"' && !(quoted && next[1] == '"' && next++))
                quoted = !quoted;
            else
                (void)fputc(*next, out);
        }
        (void)fputs(*next == ',' ? " | " : next[1] ? "\n" : "", out);
    }
    cr_assert_eq(fclose(out), 0);
    return rows;
}

static char *rows_of(rf_result *result) {
    rf_error error;
    struct ArrowArrayStream stream;
    char *csv;
    size_t size;
    FILE *file = open_memstream(&csv, &size);
    if (rf_result_stream(result, &stream, &error) ||
        rf_write_csv(NULL, &stream, &(rf_csv_options){.raw_formulas = true},
                     (rf_sink){write_to_file, file}, &error) ||
        fflush(file))
        cr_assert_fail("%s", error.message);
    if (csv[size - 1] != '\n') /* a last row of nulls has no line end */
        (void)fputc('\n', file);
    cr_assert_eq(fclose(file), 0);
    char *rows = script_rows(csv);
    free(csv);
    return rows;
}

static bool check_case(rf_session *session, const script_case *wanted, bool is_long,
                       const char *where) {
    const rf_query_options options = {.consumer.reads_runs = is_long};
    rf_error error;
    rf_result *result;
    if (rf_query(session, wanted->sql, &options, &result, &error) != RF_OK) {
        if (wanted->fails && strstr(error.message, wanted->expected))
            return true;
        cr_expect_fail("%s\n%s\nfails with: %s\ninstead of:\n%s", where, wanted->sql, error.message,
                       wanted->expected);
        return false;
    }
    char *rows = rows_of(result);
    const long long decoded = is_long ? rf_result_stats(result).rows_decoded : 0;
    const long long allowed = strstr(wanted->sql, " join ") ? MOST_LINES : 0;
    const bool passes = !wanted->fails && strcmp(rows, wanted->expected) == 0 && decoded <= allowed;
    if (!passes)
        cr_expect_fail("%s\n%s\ndecodes %lld rows and gives:\n%s\ninstead of:\n%s", where,
                       wanted->sql, decoded, rows, wanted->expected);
    free(rows);
    rf_result_destroy(result);
    return passes;
}

static rf_session *open_session(const script *file, const storage *how,
                                const rf_session_options *options) {
    rf_error error;
    rf_session *session;
    cr_assert_eq(rf_session_create(options, &session, &error), RF_OK);
    for (const script_table *table = file->tables; table < file->tables + file->table_count;
         table++) {
        test_array batch = script_table_batch(table, how->forms, how->form_count);
        struct ArrowArrayStream stream = array_stream(&batch, 1);
        const rf_status status = how->is_loaded
                                     ? rf_load(session, table->name, &stream, NULL, &error)
                                     : rf_register(session, table->name, &stream, &error);
        cr_assert_eq(status, RF_OK, "%s: %s", table->name, error.message);
    }
    return session;
}

static void replay_script(const char *path, const storage *how) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    static const rf_session_options shapes[] = {
        {.threads = 1}, {.threads = 1, .batch_entries = 1}, {.threads = 3, .batch_entries = 3}};
    script *file = script_read(path);
    bool is_long = false, failed[MOST_CASES] = {0};
    for (int i = 0; i < file->table_count; i++)
        is_long |= file->tables[i].row_count > INT16_MAX;
    for (int setting = 0; setting < 9 && (!is_long || how->forms->end_width == 64); setting++) {
        rf_session_options options = shapes[setting % 3];
        options.instruction_set = sets[setting / 3];
        rf_session *session = open_session(file, how, &options);
        char where[256];
        (void)snprintf(where, sizeof where, "%s, %s, %s, %d threads, batches of %d",
                       strrchr(path, '/') + 1, how->name, options.instruction_set, options.threads,
                       (int)options.batch_entries);
        for (int i = 0; i < file->case_count; i++)
            failed[i] = failed[i] || !check_case(session, &file->cases[i], is_long, where);
        rf_session_destroy(session);
    }
    script_free(file);
}

static void replay(storage how) {
    glob_t found;
    cr_assert_eq(glob(RF_SOURCE_DIR "/tests/sql/cases/*.txt", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay_script(found.gl_pathv[i], &how);
    globfree(&found);
}

Test(replay, flat) {
    replay((storage){"flat", {{0, false}}, 1, false});
}

Test(replay, dictionaries) {
    replay((storage){"dictionaries", {{0, true}}, 1, false});
}

Test(replay, runs_16) {
    replay((storage){"16-bit runs", {{16, false}}, 1, false});
}

Test(replay, runs_32) {
    replay((storage){"32-bit runs", {{32, false}}, 1, false});
}

Test(replay, runs_64) {
    replay((storage){"64-bit runs", {{64, false}}, 1, false});
}

Test(replay, runs_over_dictionaries) {
    replay((storage){"runs over dictionaries", {{64, true}}, 1, false});
}

Test(replay, mixed) {
    replay((storage){"mixed", {{32, false}, {0, false}, {0, true}}, 3, false});
}

Test(replay, loaded) {
    replay((storage){"loaded", {{64, false}}, 1, true});
}
