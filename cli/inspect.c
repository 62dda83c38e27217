/* runfold inspect: how a file's columns are encoded, or would be. */
#include "cli/command.h"
#include "cli/report.h"
#include "cli/tables.h"

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    const bool chooses = options->goal || options->encodings.count > 0;
    CLI_TRY(cli_open_input(session, options, "input", options->operands.items[0],
                           chooses ? &options->load : NULL, error));
    return cli_print_report(session, "input", cli_wants_format(options, "json"), error);
}

const cli_command cli_inspect = {
    .name = "inspect",
    .usage = "FILE [--format table|json]",
    .summary = "show each column's encoding, runs and size",
    .description =
        "Shows each column's encoding and its reason, the lengths of its runs, and its bytes "
        "under\n"
        "every encoding. An Arrow file is shown as it is stored. Text, or any file with --goal or\n"
        "--encoding, is shown as Runfold would load it.\n\n"
        "  runfold inspect weather.csv\n"
        "  runfold inspect sample_sales --format json\n",
    .option_groups = CLI_FORMAT | CLI_POLICY | CLI_TEXT,
    .formats = "table|json",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
