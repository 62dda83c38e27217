/* The part of the calendar that loops vectorize. kernels/base/calendar.h has the rest. */
#ifndef RF_SIMD_DATES_H
#define RF_SIMD_DATES_H

#include "simd/lanes.h"

typedef struct rf_date {
    int64_t year;
    int month, day; /* from 1 */
} rf_date;

typedef enum rf_date_field { RF_DATE_YEAR, RF_DATE_MONTH, RF_DATE_DAY } rf_date_field;

/* From the quarters of a day since March of `year`, plus 3, while every fourth year is a leap year.
 * 32 bits are enough, so a loop over this vectorizes. */
RF_INLINE rf_date rf_date_from_quarters(int32_t year, uint32_t quarters) {
    const uint16_t fifths = (uint16_t)(quarters % 1461 / 4 * 5 + 2); /* of a day, since March */
    const int month = fifths / 153, early = month >= 10;
    return (rf_date){.year = year + (int32_t)(quarters / 1461) + early,
                     .month = month + 3 - 12 * early,
                     .day = fifths % 153 / 5 + 1};
}

/* That holds from 1900-03-01 to 2100-02-28. */
enum { RF_FIRST_NEAR_DAY = -25508, RF_LAST_NEAR_DAY = 47540 };

RF_INLINE rf_date rf_date_from_near_days(int32_t days) {
    return rf_date_from_quarters(1900, 4 * (uint32_t)(days - RF_FIRST_NEAR_DAY) + 3);
}

#endif
