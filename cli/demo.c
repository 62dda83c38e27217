/* runfold demo: the same queries on the same rows, loaded once with the encodings that Runfold
 * chooses and once flat. A query gives one text as CSV both times, or the demo fails. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/demo_data.h"
#include "cli/report.h"
#include "cli/results.h"
#include "cli/tables.h"
#include "cli/terminal.h"

enum { STATUS_ROWS = 4000000, MEAN_RUN_LENGTH = 1000, LINEITEM_ROWS = 1000000, TIMINGS = 7 };

/* Each query is `before`, a table's name and `after`. */
static const struct {
    const char *title, *before, *table, *after;
} queries[] = {
    {"a filtered sum, all on runs", "select sum(level) as total from ", "status",
     " where state < 8"},
    {"groups of runs", "select state, count(*) as n, sum(level) as total from ", "status",
     "\n  group by state order by state limit 4"},
    {"runs choose the flat rows to read", "select sum(reading) as total from ", "status",
     " where state = 3"},
    {"like TPC-H Q1",
     "select l_returnflag, l_linestatus, sum(l_quantity) as quantity,\n"
     "  sum(l_extendedprice * (1 - l_discount)) as revenue, count(*) as n\n  from ",
     "lineitem",
     " where l_shipdate <= date '1998-09-02'\n"
     "  group by l_returnflag, l_linestatus order by l_returnflag, l_linestatus"},
    {"like TPC-H Q6", "select sum(l_extendedprice * l_discount) as revenue from ", "lineitem",
     "\n  where l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'\n"
     "  and l_discount between 0.05 and 0.07 and l_quantity < 24"},
};

/* Loads NAME_flat: the rows of the report's table, with every column forced flat. */
static rf_status load_flat(rf_session *session, const rf_table_report *report, rf_error *error) {
    struct ArrowArrayStream batches;
    CLI_TRY(rf_table_export(session, report->name, &batches, error));
    rf_forced_encoding *forced = cli_allocate((size_t)report->column_count, sizeof *forced);
    for (int i = 0; i < report->column_count; i++)
        forced[i] = (rf_forced_encoding){report->columns[i].name, RF_ENCODING_FLAT};
    const rf_load_options flat = {.forced = forced, .forced_count = report->column_count};
    char *name = cli_format("%s_flat", report->name);
    const rf_status status = cli_load(session, name, &batches, &flat, error);
    free(name);
    free(forced);
    return status;
}

static rf_status load_both(rf_session *session, const char *name, cli_sheet *sheet,
                           rf_error *error) {
    const rf_load_options chosen = {0};
    struct ArrowArrayStream batches;
    cli_sheet_stream(sheet, &batches);
    CLI_TRY(cli_load(session, name, &batches, &chosen, error));
    const rf_table_report *report;
    CLI_TRY(rf_inspect(session, name, &report, error));
    rf_status status = load_flat(session, report, error);
    cli_end_progress();
    printf("\nTable %s, %lld rows:\n\n", name, (long long)report->row_count);
    if (status == RF_OK)
        status = cli_print_sizes(session, report, error);
    rf_report_release(report);
    return status;
}

typedef struct outcome {
    char *csv;
    double seconds; /* the median, from the SQL text to the collected result */
} outcome;

static int append_text(void *state, const char *bytes, size_t size) {
    cli_append(state, "%.*s", (int)size, bytes);
    return 0;
}

static int compare_seconds(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static rf_status measure(rf_session *session, const cli_options *options, const char *sql,
                         outcome *out, rf_error *error) {
    const rf_query_options how = {.canceller = options->file.canceller};
    double seconds[TIMINGS];
    rf_result *result = NULL;
    for (int i = 0; i < TIMINGS; i++) {
        rf_result_destroy(result);
        const double began = cli_now();
        CLI_TRY(rf_query(session, sql, &how, &result, error));
        seconds[i] = cli_now() - began;
    }
    qsort(seconds, TIMINGS, sizeof *seconds, compare_seconds);
    out->seconds = seconds[TIMINGS / 2];
    struct ArrowArrayStream batches;
    const rf_status status = rf_result_stream(result, &batches, error);
    rf_result_destroy(result);
    CLI_TRY(status);
    return rf_write_csv(rf_session_memory(session), &batches, NULL,
                        (rf_sink){append_text, (void *)&out->csv}, error);
}

static rf_status show(rf_session *session, const cli_options *options, const char *prefix,
                      int query, rf_error *error) {
    char *sql = cli_format("%s%s%s%s", prefix, queries[query].before, queries[query].table,
                           queries[query].after);
    printf("\n");
    const rf_status status = cli_run_sql(session, options, sql, NULL, error);
    free(sql);
    return status;
}

/* Fills outcomes[0] for the encoded table and outcomes[1] for the flat one. */
static rf_status compare(rf_session *session, const cli_options *options, int query,
                         outcome *outcomes, rf_error *error) {
    printf("\n%d. %s\n\n%s%s%s\n", query + 1, queries[query].title, queries[query].before,
           queries[query].table, queries[query].after);
    CLI_TRY(show(session, options, "explain analyze ", query, error));
    CLI_TRY(show(session, options, "", query, error));
    for (int flat = 0; flat < 2; flat++) {
        char *sql = cli_format("%s%s%s%s", queries[query].before, queries[query].table,
                               flat ? "_flat" : "", queries[query].after);
        const rf_status status = measure(session, options, sql, &outcomes[flat], error);
        free(sql);
        CLI_TRY(status);
    }
    if (strcmp(outcomes[0].csv, outcomes[1].csv) != 0)
        return cli_fail(error, RF_ERROR_INVALID, "the answers differ; on runs:\n%s\nflat:\n%s",
                        outcomes[0].csv, outcomes[1].csv);
    return RF_OK;
}

static rf_status print_times(rf_session *session, outcome (*outcomes)[2], rf_error *error) {
    static const cli_column columns[] = {{"query", CLI_STRING},
                                         {"on runs, µs", CLI_INT64},
                                         {"flat, µs", CLI_INT64},
                                         {"times faster", CLI_CENTS}};
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    for (int i = 0; i < CLI_COUNT_OF(queries); i++) {
        cli_put_text(sheet, queries[i].title);
        cli_put_number(sheet, (int64_t)(1e6 * outcomes[i][0].seconds));
        cli_put_number(sheet, (int64_t)(1e6 * outcomes[i][1].seconds));
        cli_put_number(sheet, (int64_t)(100 * outcomes[i][1].seconds / outcomes[i][0].seconds));
    }
    printf(
        "\nAll %d answers agree with those on flat copies of the tables. Median times of %d:\n\n",
        CLI_COUNT_OF(queries), TIMINGS);
    return cli_sheet_print(session, sheet, error);
}

static rf_status run(rf_session *session, const cli_options *options, rf_error *error) {
    printf(
        "Runfold %s on %s. Two tables are generated, and an encoding is chosen for each column.\n",
        rf_version(), rf_instruction_set());
    CLI_TRY(load_both(session, "status", cli_make_status(STATUS_ROWS, MEAN_RUN_LENGTH), error));
    CLI_TRY(load_both(session, "lineitem", cli_make_lineitem(LINEITEM_ROWS), error));
    outcome outcomes[CLI_COUNT_OF(queries)][2] = {0};
    rf_status status = RF_OK;
    for (int i = 0; i < CLI_COUNT_OF(queries) && status == RF_OK; i++)
        status = compare(session, options, i, outcomes[i], error);
    if (status == RF_OK)
        status = print_times(session, outcomes, error);
    for (int i = 0; i < CLI_COUNT_OF(queries); i++) {
        free(outcomes[i][0].csv);
        free(outcomes[i][1].csv);
    }
    return status;
}

const cli_command cli_demo = {
    .name = "demo",
    .usage = "",
    .summary = "compare queries on runs and on flat data, on generated tables",
    .description =
        "Generates a status table and a TPC-H-like lineitem, runs a few queries on runs and on\n"
        "flat copies, checks that the answers agree, and prints the bytes, plans and times.\n",
    .run = run,
};
