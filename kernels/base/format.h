/* Values to text, whatever the locale, in spellings that parse.h reads back to the same value.
 *
 * A function that takes `out` may use RF_FORMAT_SIZE bytes there, writes no NUL, and gives the end
 * of its text. */
#ifndef RF_KERNELS_BASE_FORMAT_H
#define RF_KERNELS_BASE_FORMAT_H

#include "kernels/base/text.h"
#include "kernels/column/vector.h"

enum { RF_FORMAT_SIZE = 96 };

char *rf_format_int64(char *out, int64_t value);
/* Every digit: -0.50 for -50 at scale 2. */
char *rf_format_decimal(char *out, rf_i128 value, int scale);
/* The fewest digits that read back the same: 0.1, 100.0, 1e+16, 1e-05, nan, -inf. */
char *rf_format_double(char *out, double value);
char *rf_format_float(char *out, float value);
/* 2020-01-31 */
char *rf_format_date(char *out, int64_t days);
/* 09:05:30, and any fraction without its trailing zeros. */
char *rf_format_time(char *out, int64_t value, rf_unit unit);
/* 2020-01-31 09:05:30.25 */
char *rf_format_timestamp(char *out, int64_t value, rf_unit unit);
/* 3 days 04:05:06 */
char *rf_format_duration(char *out, int64_t value, rf_unit unit);

/* A value that is not null, of a type from RF_TYPE_BOOL to RF_TYPE_DURATION. A timestamp with a
 * zone is written in UTC, and ends in "+00". */
char *rf_format_scalar(char *out, const rf_type *type, const rf_value *value);

/* Appends any value: NULL, a string as it is, binary with \xAB for what is not printable ASCII,
 * [1, 2] for a list and {'a': 1, 'b': 'text'} for a struct. */
void rf_format_value(rf_text *out, const rf_type *type, const rf_value *value);
/* The same, but a string, binary, date or time stands in single quotes, as in SQL. */
void rf_format_quoted(rf_text *out, const rf_type *type, const rf_value *value);

#endif
