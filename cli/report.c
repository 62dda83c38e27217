#include "cli/report.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/sheet.h"
#include "cli/terminal.h"

rf_status cli_print_sizes(rf_session *session, const rf_table_report *report, rf_error *error) {
    static const cli_column columns[] = {
        {"column", CLI_STRING}, {"type", CLI_STRING},      {"encoding", CLI_STRING},
        {"runs", CLI_INT64},    {"nulls", CLI_INT64},      {"distinct", CLI_INT64},
        {"bytes", CLI_INT64},   {"as flat", CLI_INT64},    {"as dict", CLI_INT64},
        {"as ree", CLI_INT64},  {"as ree-dict", CLI_INT64}};
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    for (int i = 0; i < report->column_count; i++) {
        const rf_column_report *column = &report->columns[i];
        cli_put_text(sheet, column->name);
        cli_put_text(sheet, column->type);
        cli_put_text(sheet, rf_encoding_name(column->encoding));
        cli_put_number(sheet, column->run_count);
        cli_put_number(sheet, column->null_count);
        cli_put_number(sheet, column->distinct_count);
        cli_put_number(sheet, column->bytes);
        for (int encoding = 0; encoding < RF_ENCODING_COUNT; encoding++)
            cli_put_number(sheet, column->bytes_as[encoding]);
    }
    return cli_sheet_print(session, sheet, error);
}

/* A bar for each power of two, as high as its share of the commonest; a dot where there is none. */
static char *draw_histogram(const int64_t *counts) {
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t most = 1;
    for (int i = 0; i < RF_HISTOGRAM_SIZE; i++)
        most = counts[i] > most ? counts[i] : most;
    char *drawn = NULL;
    for (int i = 0; i < RF_HISTOGRAM_SIZE; i++)
        cli_append(&drawn, "%s",
                   bars[counts[i] ? 1 + (int)(7.0 * (double)counts[i] / (double)most) : 0]);
    return drawn;
}

static rf_status print_reasons(rf_session *session, const rf_table_report *report,
                               rf_error *error) {
    static const cli_column columns[] = {
        {"column", CLI_STRING}, {"1   16  256 4k", CLI_STRING}, {"reason", CLI_STRING}};
    cli_sheet *sheet = cli_sheet_create(columns, CLI_COUNT_OF(columns));
    for (int i = 0; i < report->column_count; i++) {
        char *histogram = draw_histogram(report->columns[i].histogram);
        cli_put_text(sheet, report->columns[i].name);
        cli_put_text(sheet, histogram);
        cli_put_text(sheet, report->columns[i].reason);
        free(histogram);
    }
    printf("\nRuns by their length in rows, and the reason for each encoding:\n\n");
    return cli_sheet_print(session, sheet, error);
}

static void print_json_text(const char *key, const char *text) {
    printf("\"%s\": \"", key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7F)
            printf("\\u%04x", *at);
        else
            printf("%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    printf("\", ");
}

static void print_json_column(const rf_column_report *column) {
    printf("  {");
    print_json_text("name", column->name);
    print_json_text("type", column->type);
    print_json_text("encoding", rf_encoding_name(column->encoding));
    print_json_text("reason", column->reason);
    printf("\"rows\": %lld, \"runs\": %lld, \"nulls\": %lld, \"distinct\": %lld, \"bytes\": %lld, "
           "\"bytes_as\": {",
           (long long)column->row_count, (long long)column->run_count,
           (long long)column->null_count, (long long)column->distinct_count,
           (long long)column->bytes);
    for (int i = 0; i < RF_ENCODING_COUNT; i++)
        printf("%s\"%s\": %lld", i ? ", " : "", rf_encoding_name((rf_encoding)i),
               (long long)column->bytes_as[i]);
    printf("}, \"histogram\": [");
    for (int i = 0; i < RF_HISTOGRAM_SIZE; i++)
        printf("%s%lld", i ? ", " : "", (long long)column->histogram[i]);
    printf("]}");
}

static rf_status print_report(rf_session *session, const rf_table_report *report, bool as_json,
                              rf_error *error) {
    if (!as_json) {
        printf("%lld row%s\n\n", (long long)report->row_count, report->row_count == 1 ? "" : "s");
        CLI_TRY(cli_print_sizes(session, report, error));
        return print_reasons(session, report, error);
    }
    printf("[\n");
    for (int i = 0; i < report->column_count; i++) {
        print_json_column(&report->columns[i]);
        printf("%s\n", i + 1 < report->column_count ? "," : "");
    }
    printf("]\n");
    return RF_OK;
}

rf_status cli_print_report(rf_session *session, const char *table, bool as_json, rf_error *error) {
    const rf_table_report *report;
    CLI_TRY(rf_inspect(session, table, &report, error));
    cli_end_progress();
    const rf_status status = print_report(session, report, as_json, error);
    rf_report_release(report);
    return status;
}
