/* runfold encode: load a file, sorted if asked, and write it as Arrow in the chosen encodings. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool is_standard_output(const struct stat *file) {
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

/* The report is on the file, which has one encoding for each column where the table may have had
 * several. A pipe cannot be read back, and standard output must hold nothing but the file. */
static rf_status report(rf_session *session, const cli_options *options, const char *path,
                        rf_error *error) {
    struct stat file;
    if (!path || stat(path, &file) != 0 || is_standard_output(&file))
        return RF_OK;
    if (options->print_log)
        return print_log(session, error);
    if (!S_ISREG(file.st_mode))
        return RF_OK;
    CLI_TRY(rf_offer_file(session, "input", path, &options->file, error));
    return cli_print_report(session, "input", cli_wants_format(options, "json"), error);
}

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    const char *path = cli_path(options->operands.items[1]);
    const rf_write_options as_arrow = {.format = RF_FORMAT_ARROW_FILE};
    struct ArrowArrayStream batches;
    CLI_TRY(load(session, options, error));
    CLI_TRY(rf_table_export(session, "input", &batches, error));
    CLI_TRY(cli_write(session, path, &batches, &as_arrow, error));
    cli_end_progress();
    return report(session, options, path, error);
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
