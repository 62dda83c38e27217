#include "cli/results.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"

const rf_consumer cli_reads_everything = {.reads_runs = true, .reads_dictionaries = true};

static int write_out(void *state, const char *bytes, size_t size) {
    (void)state;
    if (isatty(STDOUT_FILENO))
        cli_end_progress();
    if (cli_is_signalled())
        return ECANCELED;
    return fwrite(bytes, 1, size, stdout) == size && fflush(stdout) == 0 ? 0 : errno;
}

const rf_sink cli_standard_output = {write_out, NULL};

static bool on_poll(void *state, rf_progress progress) {
    (void)state;
    cli_show_progress(progress.rows_scanned, progress.rows_to_scan);
    return true;
}

rf_query_options cli_query_options(const cli_options *options) {
    return (rf_query_options){.streaming = true,
                              .force_flat = options->force_flat,
                              .canceller = options->file.canceller,
                              .poll = on_poll};
}

const char *cli_check_sql(const cli_options *options) {
    if (options->sql_file && options->operands.count > 0)
        return "give the query either as an argument or with -f, not both";
    return options->sql_file || options->operands.count > 0 ? NULL : "the query is missing";
}

rf_status cli_get_sql(const cli_options *options, char **out, rf_error *error) {
    if (options->sql_file)
        return cli_read_text(options->sql_file, out, error);
    *out = cli_format("%s", options->operands.items[0]);
    return RF_OK;
}

/* A stream that passes another's batches on, and counts their rows, until a signal comes. */
typedef struct watched {
    struct ArrowArrayStream *inner;
    int64_t row_count;
} watched;

static struct ArrowArrayStream *inner_of(struct ArrowArrayStream *stream) {
    return ((watched *)stream->private_data)->inner;
}

static int watched_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    return inner_of(stream)->get_schema(inner_of(stream), out);
}

static int watched_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    watched *self = stream->private_data;
    const int code = cli_is_signalled() ? ECANCELED : self->inner->get_next(self->inner, out);
    if (code == 0 && out->release)
        cli_show_progress(self->row_count += out->length, 0);
    return code;
}

static const char *watched_error(struct ArrowArrayStream *stream) {
    return cli_is_signalled() ? "cancelled" : inner_of(stream)->get_last_error(inner_of(stream));
}

static void watched_release(struct ArrowArrayStream *stream) {
    inner_of(stream)->release(inner_of(stream));
    stream->release = NULL;
}

rf_status cli_write(rf_session *session, const char *path, struct ArrowArrayStream *batches,
                    const rf_write_options *options, rf_error *error) {
    watched state = {batches, 0};
    struct ArrowArrayStream stream = {watched_schema, watched_next, watched_error, watched_release,
                                      &state};
    cli_begin_progress("writing");
    return rf_write_file(rf_session_memory(session), path, &stream, options, error);
}

static rf_status send(rf_session *session, const cli_options *options, rf_result *result,
                      rf_error *error) {
    const bool as_csv = cli_wants_format(options, "csv");
    if (rf_result_plan(result) && !options->output && !as_csv) {
        cli_end_progress();
        cli_print_lines(stdout, rf_result_plan(result));
        return RF_OK;
    }
    rf_memory *memory = rf_session_memory(session);
    struct ArrowArrayStream batches;
    CLI_TRY(rf_result_stream(result, &batches, error));
    if (options->output) {
        const bool is_arrow = strcasestr(options->output, ".arrow") != NULL;
        const rf_write_options how = {as_csv && !is_arrow ? RF_FORMAT_TEXT : RF_FORMAT_AUTO,
                                      options->csv};
        return rf_write_file(memory, options->output, &batches, &how, error);
    }
    if (as_csv)
        return rf_write_csv(memory, &batches, &options->csv, cli_standard_output, error);
    return rf_write_view(memory, &batches, &options->view, cli_standard_output, error);
}

rf_status cli_run_sql(rf_session *session, const cli_options *options, const char *sql,
                      rf_stats *stats, rf_error *error) {
    rf_query_options how = cli_query_options(options);
    if (options->keep_encodings && options->output)
        how.consumer = cli_reads_everything;
    rf_result *result;
    cli_begin_progress("running");
    CLI_TRY(rf_query(session, sql, &how, &result, error));
    rf_status status = send(session, options, result, error);
    cli_end_progress();
    if (status != RF_OK && cli_is_signalled())
        status = cli_fail(error, RF_ERROR_CANCELLED, "cancelled");
    if (stats)
        *stats = rf_result_stats(result);
    rf_result_destroy(result);
    return status;
}
