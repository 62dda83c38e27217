/* What a command is, and how it fails.
 *
 * main.c parses the arguments, makes the session, offers the tables of -t and calls the command.
 * A command that fails gives a status and fills the error; main.c prints it and picks the exit
 * status. The tool uses the public API only. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"

typedef struct cli_command {
    const char *name;
    const char *usage;       /* what follows the name */
    const char *summary;     /* one line */
    const char *description; /* for --help, with examples */
    unsigned option_groups;
    const char *formats; /* those that --format takes, the default first, as in "table|csv" */
    int fewest_operands, most_operands;
    /* Optional. What is wrong with the arguments beyond that, or NULL. */
    const char *(*check)(const cli_options *options);
    rf_status (*run)(rf_session *session, const cli_options *options, rf_error *error);
} cli_command;

extern const cli_command cli_query, cli_encode, cli_inspect, cli_trace, cli_shell, cli_demo;

/* Returns from the calling function if `call` fails. */
#define CLI_TRY(call)                                                                              \
    do {                                                                                           \
        const rf_status tried_ = (call);                                                           \
        if (tried_ != RF_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#define CLI_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Fills `error`, and gives `status`. */
rf_status cli_fail(rf_error *error, rf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Zeroed memory for the tool's own small needs; the program ends if there is none. */
void *cli_allocate(size_t count, size_t size);
void *cli_resize(void *memory, size_t size);
/* A new string, as by printf; free it. */
char *cli_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Appends to *text, which is NULL or from cli_format. */
void cli_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The whole of a text file, or of standard input for "-", without a byte order mark; free it. */
rf_status cli_read_text(const char *path, char **out, rf_error *error);
/* Seconds on a clock that never goes back. */
double cli_now(void);

#endif
