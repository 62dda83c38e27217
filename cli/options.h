/* Every option of every command. One table in options.c drives both the parsing and the help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "runfold/files.h"
#include "runfold/query.h"
#include "runfold/tables.h"

/* A command takes whole groups. */
enum {
    CLI_TABLES = 1,   /* -t */
    CLI_SQL_FILE = 2, /* -f */
    CLI_OUTPUT = 4,   /* -o */
    CLI_FORMAT = 8,   /* --format */
    CLI_RESULTS = 16, /* how results are computed and shown */
    CLI_POLICY = 32,  /* how encodings are chosen */
    CLI_ENCODE = 64,  /* --sort-by and --replay */
    CLI_TEXT = 128,   /* how delimited text is read */
    CLI_SESSION = 256 /* threads, memory and progress: every command */
};

/* The values of an option that may be repeated; `items` ends with NULL. */
typedef struct cli_list {
    const char **items;
    int count;
} cli_list;

typedef struct cli_options {
    cli_list operands;
    cli_list tables;
    const char *sql_file, *output;
    const char *format; /* NULL if not given */
    bool force_flat, keep_encodings;
    rf_view_options view;
    rf_csv_options csv;

    const char *goal, *sort_by, *replay;
    cli_list encodings;
    bool print_log;
    rf_load_options load; /* from `goal` and `encodings` */

    cli_list null_markers, column_types;
    rf_text_options text;
    rf_file_options file; /* has `text`, and the thread count */

    int64_t memory_limit;
    bool quiet, help;
} cli_options;

struct cli_command;

/* `arguments` starts with the command's name. A failure is bad usage. Release `out` either way. */
rf_status cli_parse_options(const struct cli_command *command, int count, char **arguments,
                            cli_options *out, rf_error *error);
void cli_release_options(cli_options *options);
void cli_print_help(const struct cli_command *command);

/* Whether --format was given as `name`. */
bool cli_wants_format(const cli_options *options, const char *name);

#endif
