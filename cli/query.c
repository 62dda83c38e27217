/* runfold query: one statement, and its result on the screen or in a file. */
#include <stdlib.h>

#include "cli/command.h"
#include "cli/results.h"

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    char *sql;
    CLI_TRY(cli_get_sql(options, &sql, error));
    const rf_status status = cli_run_sql(session, options, sql, NULL, error);
    free(sql);
    return status;
}

const cli_command cli_query = {
    .name = "query",
    .usage = "[-t NAME=FILE | -t DIR]... [-o OUT.arrow|OUT.csv] (SQL | -f FILE.sql)",
    .summary = "run SQL on files",
    .description =
        "Runs one query on Arrow IPC, CSV, TSV or .tbl files, gzipped or not, and reads only the\n"
        "columns that it uses. Without -t there are small samples, such as sample_status.\n\n"
        "  runfold query \"select origin, avg(temp) from 'weather.csv' group by origin\"\n"
        "  runfold query -t tpch/ -f q01.sql --format csv\n"
        "  runfold query \"explain analyze select sum(level) from sample_status\"\n",
    .option_groups = CLI_TABLES | CLI_SQL_FILE | CLI_OUTPUT | CLI_FORMAT | CLI_RESULTS | CLI_TEXT,
    .formats = "table|csv",
    .most_operands = 1,
    .check = cli_check_sql,
    .run = run,
};
