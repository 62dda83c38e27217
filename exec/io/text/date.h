/* Dates as people write them in tables: 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31 Jan 2024 or
 * January 31, 2024, each with an optional time. The three parts are put in order here, and
 * kernels/base/parse.h reads the rest. */
#ifndef RF_EXEC_IO_TEXT_DATE_H
#define RF_EXEC_IO_TEXT_DATE_H

#include "exec/io/text/layout.h"
#include "kernels/base/parse.h"

/* How much a date's spelling says. */
typedef enum rf_date_spelling {
    RF_DATE_PLAIN,      /* the year comes first, or the month is a word: the order is not needed */
    RF_DATE_NUMBERS,    /* 01/02/2024 */
    RF_DATE_SHORT_YEAR, /* 01/02/24: only an option can say which part is the year */
    RF_DATE_OR_CODE     /* 01.02.24 or 01-02-24: a date only if an option says so */
} rf_date_spelling;

/* Reads `text` in `order`: RF_AS_YMD, RF_AS_DMY or RF_AS_MDY. A short year is from 1969 to 2068. */
bool rf_read_date(rf_string text, unsigned order, rf_moment *out, rf_date_spelling *spelling);

#endif
