/* Running SQL and sending record batches where the options say. Results stream: nothing here holds
 * more than a batch. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "cli/options.h"

/* A consumer that takes every encoding, so that nothing is decoded for it. */
extern const rf_consumer cli_reads_everything;

/* Streaming, with --force-flat, Ctrl-C and progress. */
rf_query_options cli_query_options(const cli_options *options);

/* For a command that takes (SQL | -f FILE): what is wrong with that, or NULL. */
const char *cli_check_sql(const cli_options *options);
/* The query of such a command; free it. */
rf_status cli_get_sql(const cli_options *options, char **out, rf_error *error);

/* Runs `sql` and writes its result to -o, or prints it in --format. `stats` may be NULL. */
rf_status cli_run_sql(rf_session *session, const cli_options *options, const char *sql,
                      rf_stats *stats, rf_error *error);

/* Writes to `path`, or to standard output if it is NULL, showing progress and answering Ctrl-C. */
rf_status cli_write(rf_session *session, const char *path, struct ArrowArrayStream *batches,
                    const rf_write_options *options, rf_error *error);

/* Standard output. */
extern const rf_sink cli_standard_output;

#endif
