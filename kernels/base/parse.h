/* Text to values, whatever the locale. Each function takes the whole of `size` bytes or gives
 * false: it skips no spaces, reads nothing past the end, and may write `out` even when it fails.
 *
 * The usual spellings are read inline, and the rest by a call. `point` is the decimal mark. */
#ifndef RF_KERNELS_BASE_PARSE_H
#define RF_KERNELS_BASE_PARSE_H

#include "kernels/base/calendar.h"

RF_INLINE bool rf_is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

RF_INLINE bool rf_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

RF_INLINE char rf_ascii_lower(char c) {
    return (char)((unsigned)(c - 'A') < 26 ? c + ('a' - 'A') : c);
}

/* Whether the text is `word`, which is in lower case, in any letter case. */
bool rf_is_word(const char *text, int64_t size, const char *word);

/* Numbers. */

/* A sign, and 1 to 18 digits with at most one point among them: -12.50 gives -1250 and a scale
 * of 2. Without a point the scale is -1. */
RF_INLINE bool rf_parse_plain(const char *text, int64_t size, char point, int64_t *digits,
                              int *scale) {
    const bool negative = size > 0 && text[0] == '-';
    const int64_t first = negative || (size > 0 && text[0] == '+');
    uint64_t value = 0;
    int64_t i = first;
    for (; i < size && rf_is_digit(text[i]); i++)
        value = value * 10 + (uint64_t)(text[i] - '0');
    const bool has_point = i < size && text[i] == point;
    *scale = has_point ? (int)(size - ++i) : -1;
    for (; i < size && rf_is_digit(text[i]); i++)
        value = value * 10 + (uint64_t)(text[i] - '0');
    *digits = (int64_t)(negative ? 0 - value : value);
    return i == size && (uint64_t)(size - first - has_point - 1) < 18;
}

/* A sign and up to 38 significant digits. */
bool rf_parse_integer(const char *text, int64_t size, rf_i128 *out);

RF_INLINE bool rf_parse_int64(const char *text, int64_t size, int64_t *out) {
    int scale;
    if (rf_parse_plain(text, size, '.', out, &scale))
        return scale < 0;
    rf_i128 wide;
    if (!rf_parse_integer(text, size, &wide))
        return false;
    *out = (int64_t)wide;
    return *out == wide;
}

/* Any number, with an exponent or without, as a count of 10^-scale, rounded half away from zero.
 * False if that needs more than `precision` digits. */
bool rf_parse_decimal(const char *text, int64_t size, char point, int precision, int scale,
                      rf_i128 *out);
/* The nearest float. Also nan, inf and infinity; false for a number too large to be finite. */
bool rf_parse_double(const char *text, int64_t size, char point, double *out);
bool rf_parse_float(const char *text, int64_t size, char point, float *out);
/* The double nearest to digits x 10^exponent. */
double rf_double_from_digits(uint64_t digits, int exponent);

/* 10^n is 5^n shifted by n bits, and 5^n fits 63 bits up to this n. */
enum { RF_MAX_FIVES = 27 };
RF_INLINE uint64_t rf_power_of_five(int exponent) {
    return (uint64_t)(rf_power_of_ten(exponent) >> exponent);
}

/* true, t, yes, y, 1 and their opposites, in any letter case. */
bool rf_parse_bool(const char *text, int64_t size, bool *out);

/* Dates and times. The year comes first and has at least four digits, so nothing is guessed. */

typedef struct rf_moment {
    int64_t days, nanos; /* as written: the date, and the time since its midnight */
    bool has_time, has_zone;
    int zone_seconds; /* ahead of UTC */
} rf_moment;

/* 2020-01-31, 2020/1/31 or 2020.01.31; optionally "T" or a space, and a time; optionally "Z", "UTC"
 * or an offset such as +02, -0330 or +05:30. */
bool rf_parse_moment(const char *text, int64_t size, rf_moment *out);
/* A moment in `unit` since 1970 in UTC, any finer digits dropped. False if that overflows. */
bool rf_moment_to_unit(const rf_moment *moment, rf_unit unit, int64_t *out);
/* A date alone. */
bool rf_parse_date(const char *text, int64_t size, int32_t *days);
/* Both of rf_parse_moment and rf_moment_to_unit. */
bool rf_parse_timestamp(const char *text, int64_t size, rf_unit unit, int64_t *out);
/* 9:05, 09:05:30 or 09:05:30.25, optionally with AM or PM, in `unit` since midnight. */
bool rf_parse_time(const char *text, int64_t size, rf_unit unit, int64_t *out);
/* Amounts with units, and optionally a clock time: "1 year 2 days", "-3 days 04:05:06.5". */
bool rf_parse_interval(const char *text, int64_t size, int64_t *months, rf_i128 *nanos);

#endif
