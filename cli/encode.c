/* runfold encode: load a file, sorted if asked, and write it as Arrow in the chosen encodings. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report.h"
#include "cli/results.h"
#include "cli/tables.h"
#include "cli/terminal.h"

/* Each name goes in quotes, so that it stays a name whatever it holds. */
static char *sorting_query(const char *names) {
    char *sql = cli_format("select * from input order by \"");
    for (const char *at = names + strspn(names, " "); *at; at++) {
        if (*at == ',') {
            cli_append(&sql, "\", \"");
            at += strspn(at + 1, " ");
        } else {
            cli_append(&sql, *at == '"' ? "\"%c" : "%c", *at);
        }
    }
    cli_append(&sql, "\"");
    return sql;
}

static rf_status load_sorted(rf_session *session, const cli_options *options,
                             const rf_load_options *load, rf_error *error) {
    CLI_TRY(cli_open_input(session, options, "input", options->operands.items[0], NULL, error));
    rf_query_options how = cli_query_options(options);
    how.consumer = cli_reads_everything;
    char *sql = sorting_query(options->sort_by);
    rf_result *result;
    cli_begin_progress("reading");
    rf_status status = rf_query(session, sql, &how, &result, error);
    free(sql);
    CLI_TRY(status);
    struct ArrowArrayStream batches;
    status = rf_result_stream(result, &batches, error);
    rf_result_destroy(result);
    return status == RF_OK ? cli_load(session, "input", &batches, load, error) : status;
}

static rf_status load(rf_session *session, const cli_options *options, rf_error *error) {
    rf_load_options how = options->load;
    char *log = NULL;
    if (options->replay) {
        CLI_TRY(cli_read_text(options->replay, &log, error));
        how.replay = log;
        how.replay_size = (int64_t)strlen(log);
    }
    const rf_status status =
        options->sort_by
            ? load_sorted(session, options, &how, error)
            : cli_open_input(session, options, "input", options->operands.items[0], &how, error);
    free(log);
    return status;
}

static rf_status print_log(rf_session *session, rf_error *error) {
    const rf_saved_log *log;
    CLI_TRY(rf_table_save_log(session, "input", &log, error));
    (void)fputs(log->text, stdout);
    rf_report_release(log);
    return RF_OK;
}

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    const rf_write_options as_arrow = {.format = RF_FORMAT_ARROW_FILE};
    struct ArrowArrayStream batches;
    CLI_TRY(load(session, options, error));
    CLI_TRY(rf_table_export(session, "input", &batches, error));
    CLI_TRY(cli_write(session, options->operands.items[1], &batches, &as_arrow, error));
    cli_end_progress();
    if (options->print_log)
        return print_log(session, error);
    return cli_print_report(session, "input", cli_wants_format(options, "json"), error);
}

static const char *check(const cli_options *options) {
    const char *ending = strrchr(options->operands.items[1], '.');
    static const char *const text_endings[] = {".csv", ".tsv", ".tbl", ".gz"};
    for (int i = 0; ending && i < CLI_COUNT_OF(text_endings); i++)
        if (strcasecmp(ending, text_endings[i]) == 0)
            return "the second argument is the Arrow file to write, but its name is that of text";
    return NULL;
}

const cli_command cli_encode = {
    .name = "encode",
    .usage = "IN OUT.arrow [--sort-by A,B] [--goal scan|random|size] [--encoding COLUMN=NAME]...",
    .summary = "write a file as Arrow, each column in the encoding that suits it",
    .description =
        "Measures each column of IN, chooses flat, dict, ree or ree-dict for it, writes the Arrow\n"
        "IPC file OUT and reports the choices. An existing OUT is replaced only on success.\n\n"
        "  runfold encode flights.csv.gz flights.arrow --sort-by origin,carrier\n"
        "  runfold encode weather.csv weather.arrow --goal size --encoding temp=flat\n",
    .option_groups = CLI_FORMAT | CLI_POLICY | CLI_ENCODE | CLI_TEXT,
    .formats = "table|json",
    .fewest_operands = 2,
    .most_operands = 2,
    .check = check,
    .run = run,
};
