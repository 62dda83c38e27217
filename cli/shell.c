/* runfold shell: an SQL prompt. A statement ends with a semicolon, and a line that starts with a
 * dot is a command to the shell itself. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/editor.h"
#include "cli/report.h"
#include "cli/results.h"
#include "cli/samples.h"
#include "cli/sheet.h"
#include "cli/tables.h"
#include "cli/terminal.h"

static const char help[] =
    "End SQL with a semicolon. EXPLAIN and EXPLAIN ANALYZE show the plan.\n"
    "Tab completes a name, Up and Ctrl-R find earlier lines, and Ctrl-C cancels.\n\n"
    "  .tables [NAME]        the tables, their columns and their encodings\n"
    "  .inspect NAME         a table's runs, bytes and reasons\n"
    "  .open NAME=FILE       another table; or a FILE or DIR, as with -t\n"
    "  .flat on|off          decode every column first, for comparison\n"
    "  .timing on|off        show the time and the rows decoded\n"
    "  .format table|csv     how to print results\n"
    "  .help  .quit\n";

static const char *const words[] = {
    ".tables", ".inspect", ".open",    ".flat",    ".timing", ".format", ".help",
    ".quit",   "select",   "distinct", "from",     "where",   "group",   "having",
    "order",   "limit",    "offset",   "join",     "between", "explain", "analyze",
    "count",   "coalesce", "extract",  "interval", NULL};

typedef struct shell {
    rf_session *session;
    cli_options options; /* a copy, which the dot commands change */
    cli_editor *editor;
    bool shows_time, wants_to_quit;
    char *pending; /* the lines of a statement that has not ended */
    int failure_count;
} shell;

static rf_status add_table(const shell *self, cli_sheet *sheet, const char *name, rf_error *error) {
    const rf_table_report *report;
    CLI_TRY(rf_inspect(self->session, name, &report, error));
    for (int i = 0; i < report->column_count; i++) {
        cli_put_text(sheet, i == 0 ? report->name : "");
        cli_put_text(sheet, report->columns[i].name);
        cli_put_text(sheet, report->columns[i].type);
        cli_put_text(sheet, rf_encoding_name(report->columns[i].encoding));
        cli_put_number(sheet, report->row_count);
        cli_put_number(sheet, report->columns[i].run_count);
    }
    rf_report_release(report);
    return RF_OK;
}

/* A folder may hold files that are no tables; each gets its message, and the rest are listed. */
static rf_status list_tables(const shell *self, const char *only, rf_error *error) {
    static const cli_column columns[] = {{"table", CLI_STRING}, {"column", CLI_STRING},
                                         {"type", CLI_STRING},  {"encoding", CLI_STRING},
                                         {"rows", CLI_INT64},   {"runs", CLI_INT64}};
    const rf_names *tables;
    CLI_TRY(rf_list_tables(self->session, &tables, error));
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    for (int i = 0; i < (*only ? 1 : tables->count) && !cli_is_signalled(); i++)
        if (add_table(self, sheet, *only ? only : tables->names[i], error) != RF_OK)
            cli_print_error(error->message);
    rf_report_release(tables);
    return cli_sheet_print(self->session, sheet, error);
}

static rf_status set_switch(const char *command, const char *value, const char *yes, const char *no,
                            bool *out, rf_error *error) {
    if (strcmp(value, yes) != 0 && strcmp(value, no) != 0)
        return cli_fail(error, RF_ERROR_INVALID, "%s takes %s or %s", command, yes, no);
    *out = strcmp(value, yes) == 0;
    return RF_OK;
}

static rf_status run_dot_command(shell *self, const char *command, const char *value,
                                 rf_error *error) {
    if (strcmp(command, ".tables") == 0)
        return list_tables(self, value, error);
    if (strcmp(command, ".inspect") == 0 && *value)
        return cli_print_report(self->session, value, false, error);
    if (strcmp(command, ".open") == 0 && *value)
        return cli_offer(self->session, &self->options, value, error);
    if (strcmp(command, ".flat") == 0)
        return set_switch(command, value, "on", "off", &self->options.force_flat, error);
    if (strcmp(command, ".timing") == 0)
        return set_switch(command, value, "on", "off", &self->shows_time, error);
    if (strcmp(command, ".format") == 0) {
        bool as_csv = false;
        CLI_TRY(set_switch(command, value, "csv", "table", &as_csv, error));
        self->options.format = as_csv ? "csv" : "table";
    } else if (strcmp(command, ".help") == 0) {
        printf("%s", help);
    } else if (strcmp(command, ".quit") == 0 || strcmp(command, ".exit") == 0) {
        self->wants_to_quit = true;
    } else {
        return cli_fail(error, RF_ERROR_INVALID, "'%s' is no whole command; .help lists them",
                        command);
    }
    return RF_OK;
}

static rf_status run_sql(const shell *self, const char *sql, rf_error *error) {
    rf_stats stats;
    const double began = cli_now();
    CLI_TRY(cli_run_sql(self->session, &self->options, sql, &stats, error));
    if (self->shows_time)
        printf("%.3f ms, %lld rows decoded\n", 1e3 * (cli_now() - began),
               (long long)stats.rows_decoded);
    return RF_OK;
}

/* Runs a statement or a dot command of `size` bytes. A failure is printed, and the shell goes on.
 */
static void run_one(shell *self, const char *start, size_t size) {
    while (size > 0 && strchr(" \t\r\n", start[size - 1]))
        size--;
    char *text = cli_format("%.*s", (int)size, start);
    cli_editor_remember(self->editor, text);
    rf_error error;
    rf_status status;
    if (text[0] == '.') {
        char *gap = text + strcspn(text, " \t");
        const char *value = gap + strspn(gap, " \t");
        *gap = '\0';
        status = run_dot_command(self, text, value, &error);
    } else {
        status = run_sql(self, text, &error);
    }
    if (status != RF_OK) {
        cli_print_error(error.message);
        self->failure_count++;
    }
    free(text);
}

/* The end of the quotes or the comment at `at`, or of the character; NULL if it does not close. */
static const char *token_end(const char *at) {
    const char *close;
    if (*at == '\'' || *at == '"')
        return (close = strchr(at + 1, *at)) ? close + 1 : NULL;
    if (strncmp(at, "/*", 2) == 0)
        return (close = strstr(at + 2, "*/")) ? close + 2 : NULL;
    return strncmp(at, "--", 2) == 0 ? at + strcspn(at, "\n") : at + 1;
}

/* Passes spaces, comments and empty statements. */
static const char *skip_blanks(const char *at) {
    while (*at && token_end(at) &&
           (strchr(" \t\r\n;", *at) || strncmp(at, "--", 2) == 0 || strncmp(at, "/*", 2) == 0))
        at = token_end(at);
    return at;
}

/* Just past the semicolon that ends the statement; NULL if there is none yet. */
static const char *statement_end(const char *at) {
    while (at && *at && *at != ';')
        at = token_end(at);
    return at && *at ? at + 1 : NULL;
}

static void take_line(shell *self, const char *line) {
    cli_append(&self->pending, "%s", line);
    const char *start = skip_blanks(self->pending);
    while (!cli_is_signalled()) {
        const char *end = *start == '.' ? start + strlen(start) : statement_end(start);
        if (!end)
            break;
        run_one(self, start, (size_t)(end - start));
        start = skip_blanks(end);
    }
    memmove(self->pending, start, strlen(start) + 1);
}

static void converse(shell *self) {
    (void)cli_forget_interrupt();
    while (!self->wants_to_quit) {
        const char *prompt = self->options.force_flat ? "   flat> " : "runfold> ";
        const char *line = cli_editor_read(self->editor, *self->pending ? "    ...> " : prompt);
        const bool was_interrupted = cli_forget_interrupt();
        if (line)
            take_line(self, line);
        else
            printf("\n");
        if (cli_forget_interrupt() || (was_interrupted && !line))
            self->pending[0] = '\0';
        else if (!line)
            return;
    }
}

/* Ctrl-C ends a script, and its last statement needs no semicolon. */
static rf_status run_script(shell *self, rf_error *error) {
    for (const char *line; !self->wants_to_quit && (line = cli_editor_read(self->editor, ""));) {
        take_line(self, line);
        cli_end_if_signalled();
    }
    cli_end_if_signalled();
    if (*self->pending)
        run_one(self, self->pending, strlen(self->pending));
    if (self->failure_count > 0)
        return cli_fail(error, RF_ERROR_SQL, "%d of the statements failed", self->failure_count);
    return RF_OK;
}

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    if (options->tables.count > 0)
        CLI_TRY(cli_load_samples(session, error));
    shell self = {.session = session,
                  .options = *options,
                  .editor = cli_editor_create(session, words),
                  .pending = cli_format("%s", "")};
    rf_status status = RF_OK;
    if (cli_editor_is_interactive(self.editor)) {
        printf("Runfold %s. Try .tables, .help, or: select * from sample_status;\n", rf_version());
        self.shows_time = true;
        converse(&self);
    } else {
        status = run_script(&self, error);
    }
    cli_editor_destroy(self.editor);
    free(self.pending);
    return status;
}

const cli_command cli_shell = {
    .name = "shell",
    .usage = "[-t NAME=FILE | -t DIR]...",
    .summary = "an SQL prompt, with sample tables",
    .description = help,
    .option_groups = CLI_TABLES | CLI_FORMAT | CLI_RESULTS | CLI_TEXT,
    .formats = "table|csv",
    .run = run,
};
