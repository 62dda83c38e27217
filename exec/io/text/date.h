/* Dates as people write them in tables: 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31 Jan 2024 or
 * January 31, 2024, each with an optional time. The three parts are put in order here, and
 * kernels/base/parse.h reads the rest. */
#ifndef RF_EXEC_IO_TEXT_DATE_H
#define RF_EXEC_IO_TEXT_DATE_H

#include <string.h>

#include "exec/io/text/layout.h"
#include "kernels/base/parse.h"

/* The usual case, 2024-01-31, in two loads. `text` has 10 bytes. */
RF_INLINE bool rf_read_iso_date(const char *text, rf_date *out) {
    uint64_t head;
    uint16_t tail;
    memcpy(&head, text, sizeof head);
    memcpy(&tail, text + 8, sizeof tail);
    head ^= UINT64_C(0x2D30302D30303030); /* "0000-00-" */
    tail ^= 0x3030;
    /* Each byte reaches 128 if it is past 9 in the place of a digit, or not 0 in that of a dash. */
    const uint64_t wrong = (head + UINT64_C(0x7F76767F76767676)) | head | (tail + 0x7676U) | tail;
    const uint64_t pairs = head * 10 + (head >> 8);
    *out = (rf_date){.year = (int64_t)((pairs & 255) * 100 + (pairs >> 16 & 255)),
                     .month = (int)(pairs >> 40 & 255),
                     .day = (tail & 255) * 10 + (tail >> 8)};
    return !(wrong & UINT64_C(0x8080808080808080)) && (unsigned)(out->month - 1) < 12 &&
           out->day > 0 && (out->day <= 28 || out->day <= rf_days_in_month(out->year, out->month));
}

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
