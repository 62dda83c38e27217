/* A table that the tool fills row by row and hands to the library as an Arrow stream: the demo's
 * data, and reports, which so get the table view's alignment and escaping.
 *
 *     cli_sheet *sheet = cli_sheet_create(columns, 2);
 *     cli_put_text(sheet, "north");  cli_put_number(sheet, 12);        cells go in reading order
 *     cli_sheet_stream(sheet, &stream);
 */
#ifndef CLI_SHEET_H
#define CLI_SHEET_H

#include "runfold/session.h"

typedef enum cli_kind { CLI_INT32, CLI_INT64, CLI_CENTS, CLI_DATE, CLI_STRING } cli_kind;

typedef struct cli_column {
    const char *name;
    cli_kind kind;
} cli_column;

typedef struct cli_sheet cli_sheet;

/* Keeps `columns`. */
cli_sheet *cli_sheet_create(const cli_column *columns, int column_count);
/* An integer, a count of hundredths, or days since 1970. */
void cli_put_number(cli_sheet *sheet, int64_t value);
void cli_put_text(cli_sheet *sheet, const char *text);

/* Both take the sheet over. */
void cli_sheet_stream(cli_sheet *sheet, struct ArrowArrayStream *out);
rf_status cli_sheet_print(rf_session *session, cli_sheet *sheet, rf_error *error);

#endif
