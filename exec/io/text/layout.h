/* What opening a file has learnt about it: where the table lies, and how it is spelled.
 *
 *     Sales by region,,        a title
 *     region,day,amount        the header
 *     North,2024-01-31,12.5    <- first
 *     South,2024-01-31,7
 *     ,,                       <- end: empty rows and totals below the table are left out
 */
#ifndef RF_EXEC_IO_TEXT_LAYOUT_H
#define RF_EXEC_IO_TEXT_LAYOUT_H

#include "exec/io/text/reader.h"
#include "kernels/column/vector.h"

/* The ways in which a value may be read, as a set. */
enum {
    RF_AS_BOOL = 1,
    RF_AS_POINT = 2, /* a number like 1,234.5 */
    RF_AS_COMMA = 4, /* a number like 1.234,5 */
    RF_AS_TIME = 8,
    RF_AS_YMD = 16, /* a date, with or without a time; one such as 2024-01-31 fits every order */
    RF_AS_DMY = 32,
    RF_AS_MDY = 64,
    RF_AS_CODE = 128, /* two capitals, among which NA may be Namibia */
    RF_AS_NUMBER = RF_AS_POINT | RF_AS_COMMA,
    RF_AS_DATE = RF_AS_YMD | RF_AS_DMY | RF_AS_MDY,
    RF_AS_TYPED = RF_AS_BOOL | RF_AS_NUMBER | RF_AS_TIME | RF_AS_DATE
};

struct rf_delimited {
    rf_owner *owner;
    const char *path;
    const char *bytes; /* in UTF-8, after any byte order mark */
    int64_t size;
    int64_t first, end; /* the rows of data, as offsets in `bytes` */

    char separator;
    bool has_quotes;       /* a field may be quoted */
    bool quotes_mean_text; /* the file quotes only where it must, so "12" is not a number */
    bool trims;            /* the spaces around bare text are padding */
    bool skips_empty_rows; /* those of bare separators; blank lines are always skipped */
    int spare_fields;      /* the empty fields that may follow a row's last column */

    const rf_string *null_markers;
    int null_marker_count;
    uint64_t null_initials, null_sizes; /* the markers' first bytes and sizes, as sets modulo 64 */
    bool null_is_number; /* a marker such as -999 must be looked for before a number is read */
    unsigned readings;   /* those that the options leave open */
    unsigned marks_seen; /* RF_AS_POINT and RF_AS_COMMA, if a column proves them */
    bool na_is_null;     /* NA was asked for, or stands among numbers or dates */

    int column_count;
    const char **names;
    bool *prints_doubles;  /* its first rows are plainly doubles, printed with all their digits */
    const rf_type **types; /* NULL where the values decide */

    int64_t block_size; /* bytes that are split at once */
    int64_t piece_size; /* bytes that one thread makes into one batch */
};

/* Keeps `markers`. */
void rf_set_null_markers(rf_delimited *file, const rf_string *markers, int count);

/* Records "line 7, column price: " and the message, for the byte at `offset`, and gives
 * RF_ERROR_INVALID. `column` may be -1. Lines are counted only now, so reading never counts them.
 */
rf_status rf_fail_at(rf_context *cx, const rf_delimited *file, int64_t offset, int column,
                     const char *format, ...) __attribute__((format(printf, 5, 6), cold));
/* The start of a value, fit to stand in a message. */
rf_short_text rf_excerpt(const char *bytes, int64_t size);
/* The start of the line after the one that holds `offset`, quotes aside; `end` at the latest. */
int64_t rf_next_line(const rf_delimited *file, int64_t offset);
/* Fails, naming --text-encoding, unless bytes [first, end) are UTF-8. */
RF_MUST_CHECK rf_status rf_check_encoding(rf_context *cx, const rf_delimited *file, int64_t first,
                                          int64_t end);

RF_INLINE bool rf_is_line_end(char c) {
    return c == '\n' || c == '\r';
}

#endif
