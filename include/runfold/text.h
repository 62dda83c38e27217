/* Delimited text (CSV, TSV and dbgen's .tbl): the options for reading it, and writing results as
 * CSV or as a table for people. docs/files.md has the rules in full.
 *
 * With no options, the reader works out the separator, the header and the types from the file.
 * Where two readings are possible it fails, naming the line, the column and the option. Messages
 * spell each option as the command line does; that spelling stands beside it here. */
#ifndef RUNFOLD_TEXT_H
#define RUNFOLD_TEXT_H

#include "runfold/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rf_choice { RF_DETECT, RF_YES, RF_NO } rf_choice;

typedef struct rf_text_options {
    char separator;   /* --separator; 0: a comma, semicolon, tab or bar */
    bool no_quotes;   /* --no-quotes: " is a character like any other */
    bool trim;        /* --trim: drops the spaces around text that is not quoted */
    int skip_lines;   /* --skip-lines: the lines above the table; 0: a title is looked for */
    rf_choice header; /* --header: whether the first row has names; else column0, column1... */
    bool units_row;   /* --units-row: the row below the header is not data */

    rf_choice total_row;  /* --total-row: whether the last row is totals, and not data */
    rf_choice empty_rows; /* --empty-rows: whether a row of bare separators is a row of NULLs */

    /* --null: what stands for NULL beside an empty field, as a list that ends with NULL.
     * Without a list: NA, N/A, n/a, #N/A, NULL, null and \N. */
    const char *const *null_markers;
    /* --type: a list that ends with NULL, of items like "zip=text" or "price=decimal(9,2)". The
     * name * stands for every other column. */
    const char *const *column_types;

    char decimal_mark;      /* --decimal: '.' or ','; 0: whichever the numbers show */
    const char *date_order; /* --date-order: "dmy", "mdy" or "ymd"; NULL: as the dates show */
    const char *encoding;   /* --text-encoding: a name that iconv knows; NULL: UTF-8 */
} rf_text_options;

/* Where written text goes. `write` takes all `size` bytes and gives 0, or gives an errno value. */
typedef struct rf_sink {
    int (*write)(void *state, const char *bytes, size_t size);
    void *state;
} rf_sink;

typedef struct rf_csv_options {
    /* Text that a spreadsheet would run, such as =1+1, is written as "'=1+1", which Runfold reads
     * back without the apostrophe. This leaves the apostrophe out, for other programs to read. */
    bool raw_formulas;
} rf_csv_options;

/* Writes a stream of record batches, in any encoding, as CSV: a header row, NULL as an empty field,
 * the empty string as "", ISO dates and every digit of a number. Memory use is that of a batch. */
RF_API RF_MUST_CHECK rf_status rf_write_csv(rf_memory *memory, struct ArrowArrayStream *batches,
                                            const rf_csv_options *options, rf_sink sink,
                                            rf_error *error);

typedef struct rf_view_options {
    int64_t max_rows; /* it stops reading after these, and says so; 0: 100; negative: no limit */
    int max_width;    /* terminal columns for a value, cut with …; 0: 120; negative: no limit */
    bool bare;        /* leaves out the row of types, and the count of rows if all are shown */
} rf_view_options;

/* Writes a stream of record batches, in any encoding, as a table for a terminal. Wide characters
 * line up, and control characters are escaped. */
RF_API RF_MUST_CHECK rf_status rf_write_view(rf_memory *memory, struct ArrowArrayStream *batches,
                                             const rf_view_options *options, rf_sink sink,
                                             rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
