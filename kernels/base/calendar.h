/* The proleptic Gregorian calendar, without time zones or leap seconds. Days count from 1970-01-01,
 * and the year before 1 is 0.
 *
 * Both conversions start the year in March, which puts the leap day last and makes the lengths of
 * the months a straight line: 153 days to five months. They take constant time.
 */
#ifndef RF_KERNELS_BASE_CALENDAR_H
#define RF_KERNELS_BASE_CALENDAR_H

#include "kernels/base/type.h"
#include "simd/dates.h"

#define RF_NANOS_PER_SECOND INT64_C(1000000000)
#define RF_NANOS_PER_DAY (86400 * RF_NANOS_PER_SECOND)

/* The calendar repeats after an era of 400 years. Counting from this many eras ago keeps every
 * number positive, for the days of any 64-bit timestamp. */
#define RF_ERAS_BACK (INT64_C(1) << 30)
enum { RF_DAYS_PER_ERA = 146097, RF_DAYS_FROM_MARCH_0 = 719468 };

/* Division that rounds down, and its remainder, for a positive divisor. */
RF_INLINE int64_t rf_floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

RF_INLINE int64_t rf_floor_remainder(int64_t value, int64_t divisor) {
    const int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

RF_INLINE int64_t rf_unit_nanos(rf_unit unit) {
    static const int64_t nanos[] = {RF_NANOS_PER_SECOND, 1000000, 1000, 1, RF_NANOS_PER_DAY};
    return nanos[unit];
}

RF_INLINE int64_t rf_units_per_day(rf_unit unit) {
    static const int64_t units[] = {86400, 86400000, 86400000000, RF_NANOS_PER_DAY, 1};
    return units[unit];
}

RF_INLINE int rf_days_in_month(int64_t year, int month) {
    if (month == 2)
        return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    return 30 + ((month + (month > 7)) & 1);
}

RF_INLINE int64_t rf_days_from_date(rf_date date) {
    const bool early = date.month <= 2;
    const uint64_t year = (uint64_t)(date.year - early + 400 * RF_ERAS_BACK);
    const unsigned month = (unsigned)(date.month + (early ? 9 : -3));
    const uint64_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return (int64_t)days + date.day - 1 - RF_DAYS_FROM_MARCH_0 - RF_ERAS_BACK * RF_DAYS_PER_ERA;
}

RF_INLINE rf_date rf_date_from_days(int64_t days) {
    if (days >= RF_FIRST_NEAR_DAY && days <= RF_LAST_NEAR_DAY)
        return rf_date_from_near_days((int32_t)days);
    /* In quarters of a day, a century is RF_DAYS_PER_ERA long. */
    const uint64_t quarters =
        4 * (uint64_t)(days + RF_DAYS_FROM_MARCH_0 + RF_ERAS_BACK * RF_DAYS_PER_ERA) + 3;
    rf_date date = rf_date_from_quarters(0, (uint32_t)(quarters % RF_DAYS_PER_ERA) | 3);
    date.year += 100 * ((int64_t)(quarters / RF_DAYS_PER_ERA) - 4 * RF_ERAS_BACK);
    return date;
}

/* 0 for Monday to 6 for Sunday. */
RF_INLINE int rf_weekday(int64_t days) {
    return (int)rf_floor_remainder(days + 3, 7);
}

/* What EXTRACT reads. Those up to RF_PART_MICROSECOND are also lengths of time, longest first. */
typedef enum rf_part {
    RF_PART_MILLENNIUM,
    RF_PART_CENTURY,
    RF_PART_DECADE,
    RF_PART_YEAR,
    RF_PART_QUARTER,
    RF_PART_MONTH,
    RF_PART_WEEK,
    RF_PART_DAY,
    RF_PART_HOUR,
    RF_PART_MINUTE,
    RF_PART_SECOND,
    RF_PART_MILLISECOND,
    RF_PART_MICROSECOND,
    RF_PART_DAY_OF_WEEK,
    RF_PART_ISO_DAY_OF_WEEK,
    RF_PART_DAY_OF_YEAR,
    RF_PART_ISO_YEAR,
    RF_PART_EPOCH,
    RF_PART_COUNT
} rf_part;

/* Reads a name such as "year", "DAYS" or "dow". */
bool rf_part_from_name(const char *text, int64_t size, rf_part *out);
const char *rf_part_name(rf_part part);
/* The length of a part up to RF_PART_MONTH in months, or of a later one in nanoseconds. */
int64_t rf_part_length(rf_part part);

#endif
