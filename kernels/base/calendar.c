/* The names and the lengths of the parts of a date. */
#include "kernels/base/calendar.h"

#include "kernels/base/parse.h"

static const struct {
    int64_t length;
    const char *names[5];
} parts[RF_PART_COUNT] = {
    [RF_PART_MILLENNIUM] = {12000, {"millennium", "millennia"}},
    [RF_PART_CENTURY] = {1200, {"century", "centuries"}},
    [RF_PART_DECADE] = {120, {"decade", "decades"}},
    [RF_PART_YEAR] = {12, {"year", "years", "yr", "y"}},
    [RF_PART_QUARTER] = {3, {"quarter", "quarters"}},
    [RF_PART_MONTH] = {1, {"month", "months", "mon", "mons"}},
    [RF_PART_WEEK] = {7 * RF_NANOS_PER_DAY, {"week", "weeks", "weekofyear", "w"}},
    [RF_PART_DAY] = {RF_NANOS_PER_DAY, {"day", "days", "dayofmonth", "d"}},
    [RF_PART_HOUR] = {3600 * RF_NANOS_PER_SECOND, {"hour", "hours", "hr", "h"}},
    [RF_PART_MINUTE] = {60 * RF_NANOS_PER_SECOND, {"minute", "minutes", "min", "mins", "m"}},
    [RF_PART_SECOND] = {RF_NANOS_PER_SECOND, {"second", "seconds", "sec", "secs", "s"}},
    [RF_PART_MILLISECOND] = {1000000, {"millisecond", "milliseconds", "ms"}},
    [RF_PART_MICROSECOND] = {1000, {"microsecond", "microseconds", "us"}},
    [RF_PART_DAY_OF_WEEK] = {0, {"dayofweek", "dow", "weekday"}},
    [RF_PART_ISO_DAY_OF_WEEK] = {0, {"isodow"}},
    [RF_PART_DAY_OF_YEAR] = {0, {"dayofyear", "doy"}},
    [RF_PART_ISO_YEAR] = {0, {"isoyear"}},
    [RF_PART_EPOCH] = {0, {"epoch"}},
};

bool rf_part_from_name(const char *text, int64_t size, rf_part *out) {
    for (int part = 0; part < RF_PART_COUNT; part++)
        for (int i = 0; i < RF_COUNT_OF(parts[0].names) && parts[part].names[i]; i++)
            if (rf_is_word(text, size, parts[part].names[i])) {
                *out = (rf_part)part;
                return true;
            }
    return false;
}

const char *rf_part_name(rf_part part) {
    return parts[part].names[0];
}

int64_t rf_part_length(rf_part part) {
    return parts[part].length;
}
