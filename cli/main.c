/* The runfold tool: the table of commands, and what happens before and after each. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/tables.h"
#include "cli/terminal.h"

#ifdef CLI_HAS_JEMALLOC
#include "runfold/jemalloc.h"
#endif

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

static const cli_command *const commands[] = {
    &cli_query, &cli_encode, &cli_inspect, &cli_trace, &cli_shell, &cli_demo,
};

static void print_commands(FILE *to) {
    (void)fputs("Runfold runs SQL on Arrow, CSV and .tbl files, and computes on runs of equal\n"
                "values without expanding them.\n\nUsage: runfold COMMAND [OPTIONS]\n\n",
                to);
    for (int i = 0; i < CLI_COUNT_OF(commands); i++)
        (void)fprintf(to, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n'runfold COMMAND --help' tells more, and 'runfold --version' the version.\n"
                "Exit status: 0, 1 for a failed query or a bad file, 2 for bad usage.\n"
                "RUNFOLD_ISA=baseline|avx2|avx512 caps the instruction set.\n",
                to);
}

static int bad_usage(const cli_command *command, const char *message) {
    cli_print_error(message);
    if (command)
        (void)fprintf(stderr, "Usage: runfold %s %s\n'runfold %s --help' tells more.\n",
                      command->name, command->usage, command->name);
    else
        (void)fputs("'runfold --help' lists the commands.\n", stderr);
    return EXIT_USAGE;
}

static rf_status check_usage(const cli_command *command, const cli_options *options,
                             rf_error *error) {
    if (options->operands.count > command->most_operands)
        return cli_fail(error, RF_ERROR_INVALID, "one argument too many: '%s'",
                        options->operands.items[command->most_operands]);
    if (options->operands.count < command->fewest_operands)
        return cli_fail(error, RF_ERROR_INVALID, "an argument is missing");
    const char *problem = command->check ? command->check(options) : NULL;
    return problem ? cli_fail(error, RF_ERROR_INVALID, "%s", problem) : RF_OK;
}

static rf_status run_in_session(const cli_command *command, cli_options *options, rf_error *error) {
    options->file.canceller = cli_watch_signals();
    cli_enable_progress(!options->quiet);
    rf_session_options wanted = {.memory_limit = options->memory_limit,
                                 .threads = options->file.threads,
                                 .allow_file_queries = true,
                                 .file_options = &options->file};
#ifdef CLI_HAS_JEMALLOC
    const rf_allocator jemalloc = rf_jemalloc_allocator();
    wanted.allocator = &jemalloc;
#endif
    rf_session *session;
    CLI_TRY(rf_session_create(&wanted, &session, error));
    rf_status status = RF_OK;
    if (command->option_groups & CLI_TABLES)
        status = cli_offer_tables(session, options, error);
    if (status == RF_OK)
        status = command->run(session, options, error);
    cli_end_progress();
    rf_session_destroy(session);
    return status;
}

static int run(const cli_command *command, int count, char **arguments) {
    cli_options options;
    rf_error error;
    int exit_status = 0;
    if (cli_parse_options(command, count, arguments, &options, &error) != RF_OK ||
        (!options.help && check_usage(command, &options, &error) != RF_OK)) {
        exit_status = bad_usage(command, error.message);
    } else if (options.help) {
        cli_print_help(command);
    } else if (run_in_session(command, &options, &error) != RF_OK) {
        cli_print_error(error.message);
        cli_end_if_signalled();
        exit_status = EXIT_FAILED;
    }
    cli_release_options(&options);
    return exit_status;
}

static int dispatch(int count, char **arguments) {
    if (count < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    const char *word = arguments[1];
    const bool wants_help = !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
    if (wants_help && count == 2) {
        print_commands(stdout);
        return 0;
    }
    if (strcmp(word, "--version") == 0) {
        printf("runfold %s (%s)\n", rf_version(), rf_instruction_set());
        return 0;
    }
    word = arguments[wants_help ? 2 : 1];
    for (int i = 0; i < CLI_COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i]->name) != 0)
            continue;
        if (!wants_help)
            return run(commands[i], count - 1, arguments + 1);
        cli_print_help(commands[i]);
        return 0;
    }
    rf_error error;
    (void)cli_fail(&error, RF_ERROR_INVALID, "there is no command '%s'", word);
    return bad_usage(NULL, error.message);
}

int main(int count, char **arguments) {
    const int exit_status = dispatch(count, arguments);
    if (exit_status != 0 || (fflush(stdout) == 0 && !ferror(stdout)))
        return exit_status;
    (void)fprintf(stderr, "runfold: cannot write: %s\n", strerror(errno));
    return EXIT_FAILED;
}
