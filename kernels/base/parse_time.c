/* Dates, times and intervals from text, by one pass of a cursor. */
#include "kernels/base/parse.h"

typedef struct cursor {
    const char *next, *end;
} cursor;

RF_INLINE bool take(cursor *at, char c) {
    if (at->next == at->end || *at->next != c)
        return false;
    at->next++;
    return true;
}

static void skip_spaces(cursor *at) {
    while (at->next < at->end && rf_is_space(*at->next))
        at->next++;
}

static bool take_word(cursor *at, const char *word, int size) {
    if (at->end - at->next < size || !rf_is_word(at->next, size, word))
        return false;
    at->next += size;
    return true;
}

RF_INLINE bool take_digits(cursor *at, int fewest, int most, int64_t *out) {
    int count = 0;
    int64_t value = 0;
    for (; count < most && at->next < at->end && rf_is_digit(*at->next); count++)
        value = value * 10 + (*at->next++ - '0');
    *out = value;
    return count >= fewest;
}

RF_INLINE bool take_date(cursor *at, int64_t *days) {
    const bool negative = take(at, '-');
    int64_t year, month, day;
    if (!take_digits(at, 4, 12, &year) || at->next == at->end)
        return false;
    const char mark = *at->next++;
    if ((mark != '-' && mark != '/' && mark != '.') || !take_digits(at, 1, 2, &month) ||
        !take(at, mark) || !take_digits(at, 1, 2, &day))
        return false;
    const rf_date date = {negative ? -year : year, (int)month, (int)day};
    if (year >= 400 * RF_ERAS_BACK || month < 1 || month > 12 || day < 1 ||
        day > rf_days_in_month(date.year, date.month))
        return false;
    *days = rf_days_from_date(date);
    return true;
}

/* An optional point and digits, in billionths. */
static bool take_fraction(cursor *at, int64_t *out) {
    *out = 0;
    if (!take(at, '.'))
        return true;
    const char *first = at->next;
    if (!take_digits(at, 1, 9, out))
        return false;
    *out *= (int64_t)rf_power_of_ten(9 - (int)(at->next - first));
    while (at->next < at->end && rf_is_digit(*at->next))
        at->next++;
    return true;
}

/* What follows the hours: ":05", ":05:30" or ":05:30.25". */
static bool take_minutes(cursor *at, int64_t *nanos) {
    int64_t minute, second = 0, fraction = 0;
    if (!take(at, ':') || !take_digits(at, 2, 2, &minute) ||
        (take(at, ':') && !(take_digits(at, 2, 2, &second) && take_fraction(at, &fraction))))
        return false;
    *nanos = (minute * 60 + second) * RF_NANOS_PER_SECOND + fraction;
    return minute < 60 && second < 60;
}

static bool take_time(cursor *at, int64_t *nanos) {
    int64_t hour;
    if (!take_digits(at, 1, 2, &hour) || !take_minutes(at, nanos))
        return false;
    cursor after = *at;
    skip_spaces(&after);
    const bool afternoon = take_word(&after, "pm", 2);
    if (afternoon || take_word(&after, "am", 2)) {
        if (hour < 1 || hour > 12)
            return false;
        hour = hour % 12 + (afternoon ? 12 : 0);
        *at = after;
    }
    *nanos += hour * 3600 * RF_NANOS_PER_SECOND;
    return hour < 24;
}

static bool take_zone(cursor *at, int *seconds) {
    skip_spaces(at);
    if (take_word(at, "z", 1) || take_word(at, "utc", 3))
        return true;
    const bool behind = take(at, '-');
    int64_t hours, minutes = 0;
    if (!(behind || take(at, '+')) || !take_digits(at, 2, 2, &hours))
        return false;
    if ((take(at, ':') || at->next < at->end) && !take_digits(at, 2, 2, &minutes))
        return false;
    *seconds = (int)(hours * 60 + minutes) * (behind ? -60 : 60);
    return hours < 24 && minutes < 60;
}

bool rf_parse_moment(const char *text, int64_t size, rf_moment *out) {
    cursor at = {text, text + size};
    *out = (rf_moment){0};
    if (!take_date(&at, &out->days))
        return false;
    out->has_time = take(&at, ' ') || take(&at, 'T');
    if (out->has_time && !take_time(&at, &out->nanos))
        return false;
    out->has_zone = out->has_time && at.next < at.end;
    return (!out->has_zone || take_zone(&at, &out->zone_seconds)) && at.next == at.end;
}

bool rf_moment_to_unit(const rf_moment *moment, rf_unit unit, int64_t *out) {
    const int64_t nanos = moment->nanos - moment->zone_seconds * RF_NANOS_PER_SECOND;
    const rf_i128 count = (rf_i128)moment->days * rf_units_per_day(unit) +
                          rf_floor_divide(nanos, rf_unit_nanos(unit));
    *out = (int64_t)count;
    return *out == count;
}

bool rf_parse_date(const char *text, int64_t size, int32_t *days) {
    cursor at = {text, text + size};
    int64_t wide;
    if (!take_date(&at, &wide) || at.next < at.end)
        return false;
    *days = (int32_t)wide;
    return *days == wide;
}

bool rf_parse_timestamp(const char *text, int64_t size, rf_unit unit, int64_t *out) {
    rf_moment moment;
    return rf_parse_moment(text, size, &moment) && rf_moment_to_unit(&moment, unit, out);
}

bool rf_parse_time(const char *text, int64_t size, rf_unit unit, int64_t *out) {
    cursor at = {text, text + size};
    if (!take_time(&at, out) || at.next < at.end)
        return false;
    *out /= rf_unit_nanos(unit);
    return true;
}

/* One amount with its unit, or a clock time. At 15 digits, nanoseconds cannot overflow. */
static bool take_term(cursor *at, int64_t *months, rf_i128 *nanos) {
    const int sign = take(at, '-') ? -1 : 1;
    int64_t amount, rest;
    *months = 0;
    *nanos = 0;
    if (!take_digits(at, 1, 15, &amount))
        return false;
    if (at->next < at->end && *at->next == ':') {
        if (!take_minutes(at, &rest))
            return false;
        *nanos = sign * ((rf_i128)amount * rf_part_length(RF_PART_HOUR) + rest);
        return true;
    }
    if (!take_fraction(at, &rest))
        return false;
    skip_spaces(at);
    const char *word = at->next;
    while (at->next < at->end && (unsigned)(rf_ascii_lower(*at->next) - 'a') < 26)
        at->next++;
    rf_part part;
    if (!rf_part_from_name(word, at->next - word, &part) || part > RF_PART_MICROSECOND)
        return false;
    const rf_i128 length = (rf_i128)sign * rf_part_length(part);
    if (part <= RF_PART_MONTH)
        return rest == 0 && !__builtin_mul_overflow(amount, (int64_t)length, months);
    *nanos = amount * length + rest * length / RF_NANOS_PER_SECOND;
    return true;
}

bool rf_parse_interval(const char *text, int64_t size, int64_t *months, rf_i128 *nanos) {
    cursor at = {text, text + size};
    *months = 0;
    *nanos = 0;
    do {
        int64_t more_months;
        rf_i128 more_nanos;
        if (!take_term(&at, &more_months, &more_nanos) ||
            __builtin_add_overflow(*months, more_months, months) ||
            __builtin_add_overflow(*nanos, more_nanos, nanos))
            return false;
        skip_spaces(&at);
    } while (at.next < at.end);
    return true;
}
