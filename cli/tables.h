/* Where a command's tables come from: -t, a file among its operands, or the built-in samples. */
#ifndef CLI_TABLES_H
#define CLI_TABLES_H

#include "cli/options.h"

/* As the library takes it: NULL for "-", which is standard input or output. */
const char *cli_path(const char *path);

/* Offers each -t or, without any, loads the samples. A file is read when a query uses it. */
rf_status cli_offer_tables(rf_session *session, const cli_options *options, rf_error *error);
/* One value of -t: NAME=FILE, FILE or DIR. */
rf_status cli_offer(rf_session *session, const cli_options *options, const char *table,
                    rf_error *error);

/* Makes the table `name` of a path, of "-" or of a sample's name. With `load` its encodings are
 * chosen, and progress is shown; without, it is offered as by -t. */
rf_status cli_open_input(rf_session *session, const cli_options *options, const char *name,
                         const char *input, const rf_load_options *load, rf_error *error);
/* rf_load, showing progress and answering Ctrl-C. */
rf_status cli_load(rf_session *session, const char *name, struct ArrowArrayStream *batches,
                   const rf_load_options *load, rf_error *error);

#endif
