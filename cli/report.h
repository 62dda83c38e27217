/* A table's encodings, as inspect, encode, the shell and the demo print them. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "runfold/tables.h"

/* Each column's encoding, runs and bytes, and its bytes under each encoding. */
rf_status cli_print_sizes(rf_session *session, const rf_table_report *report, rf_error *error);
/* In "table" format those, then each column's run lengths and reason; or all of it as JSON. */
rf_status cli_print_report(rf_session *session, const char *table, bool as_json, rf_error *error);

#endif
