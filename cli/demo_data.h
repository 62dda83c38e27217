/* The demo's two tables, made up from a fixed seed. */
#ifndef CLI_DEMO_DATA_H
#define CLI_DEMO_DATA_H

#include "cli/sheet.h"

/* A machine's log: `state` and `level` change now and then, on their own; `reading` always does. */
cli_sheet *cli_make_status(int64_t row_count, int mean_run_length);
/* Like the lineitem of TPC-H, in the order of return flag, line status and ship date. */
cli_sheet *cli_make_lineitem(int64_t row_count);

#endif
