/* runfold trace: a query drawn pull by pull. */
#include "runfold/trace.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/results.h"

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    const rf_trace_options wanted = {options->output, options->output != NULL,
                                     options->file.canceller};
    char *sql;
    CLI_TRY(cli_get_sql(options, &sql, error));
    const rf_status status = rf_trace_query(session, sql, &wanted, error);
    free(sql);
    return status;
}

const cli_command cli_trace = {
    .name = "trace",
    .usage = "[-t NAME=FILE | -t DIR]... [-o OUT.html] (SQL | -f FILE.sql)",
    .summary = "draw a query's batches, pull by pull",
    .description =
        "Runs a query on a small table and draws each batch: the run ends over the values, the\n"
        "selection and the arithmetic. With -o it writes a page to step through instead.\n\n"
        "  runfold trace \"select sum(level) from sample_status where state = 'idle'\"\n"
        "  runfold trace -o trace.html \"select * from sample_letters limit 4 offset 2\"\n",
    .option_groups = CLI_TABLES | CLI_SQL_FILE | CLI_OUTPUT | CLI_TEXT,
    .most_operands = 1,
    .check = cli_check_sql,
    .run = run,
};
