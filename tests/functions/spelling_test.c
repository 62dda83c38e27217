/* The calendar, parsing and formatting, against counting days and against the C library. */
#include <math.h>
#include <stdio.h>

#include "kernels/base/format.h"
#include "kernels/base/parse.h"
#include "tests/functions/fixture.h"

TestSuite(spelling, .init = fixture_open, .fini = fixture_close);

Test(spelling, the_calendar_counts_every_day) {
    rf_date date = {-430, 1, 1}; /* six eras before 1970 */
    for (int64_t days = -6 * RF_DAYS_PER_ERA; date.year < 2500; days++) {
        const rf_date found = rf_date_from_days(days);
        CHECK(found.year == date.year && found.month == date.month && found.day == date.day &&
                  rf_days_from_date(date) == days,
              "day %lld", (long long)days);
        const bool leaps = date.year % 400 == 0 || (date.year % 4 == 0 && date.year % 100 != 0);
        const int length =
            (int[]){31, 28 + leaps, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[date.month - 1];
        CHECK(rf_days_in_month(date.year, date.month) == length, "day %lld", (long long)days);
        date = date.day < length ? (rf_date){date.year, date.month, date.day + 1}
                                 : (rf_date){date.year + date.month / 12, date.month % 12 + 1, 1};
    }
    cr_assert_eq(rf_weekday(0), 3);
}

Test(spelling, times_read_back) {
    test_random random = {1, 0};
    for (int i = 0; i < 40000; i++) {
        const rf_unit unit = (rf_unit)(i % 4);
        const int64_t value =
            i < 8 ? (i < 4 ? INT64_MIN : INT64_MAX) : (int64_t)random_integer(&random, 63);
        char text[RF_FORMAT_SIZE];
        int64_t read, months, size = rf_format_timestamp(text, value, unit) - text;
        CHECK(rf_parse_timestamp(text, size, unit, &read) && read == value, "%.*s", (int)size,
              text);
        rf_i128 nanos;
        size = rf_format_duration(text, value, unit) - text;
        CHECK(rf_parse_interval(text, size, &months, &nanos) && months == 0 &&
                  nanos == (rf_i128)value * rf_unit_nanos(unit),
              "%.*s", (int)size, text);
    }
}

Test(spelling, moments_are_strict) {
    static const char *const same[] = {"2020-01-31 13:05:00",    "2020/1/31T13:05Z",
                                       "2020.01.31 1:05 PM",     "2020-01-31 15:05:00.000+02",
                                       "2020-01-31 09:35 -0330", "2020-02-01 00:05+11:00",
                                       "2020-01-31 13:05 UTC"};
    static const char *const bad[] = {"",
                                      "2020",
                                      "20-01-31",
                                      "31/01/2020",
                                      "2020-01/31",
                                      "2021-02-29",
                                      "2020-13-01",
                                      "2020-01-00",
                                      "2020-01-31 ",
                                      "2020-01-31 24:00",
                                      "2020-01-31 10:60",
                                      "2020-01-31 10",
                                      "2020-01-31 10:00:00.",
                                      "2020-01-31 13:00 pm",
                                      "2020-01-31 10:00+2",
                                      "2020-01-31x"};
    int64_t seconds;
    for (int i = 0; i < RF_COUNT_OF(same); i++)
        cr_assert(rf_parse_timestamp(same[i], (int64_t)strlen(same[i]), RF_SECONDS, &seconds) &&
                      seconds == 1580475900,
                  "%s", same[i]);
    for (int i = 0; i < RF_COUNT_OF(bad); i++)
        cr_assert_not(rf_parse_timestamp(bad[i], (int64_t)strlen(bad[i]), RF_SECONDS, &seconds),
                      "%s", bad[i]);
}

Test(spelling, numbers_are_strict) {
    static const char *const bad[] = {"",      "-",  ".",  "+.",  "1e",  "1e+",  "e1",
                                      "1.2.3", " 1", "1 ", "--1", "1,5", "0x10", "1e999"};
    for (int i = 0; i < RF_COUNT_OF(bad); i++) {
        const int64_t size = (int64_t)strlen(bad[i]);
        cr_assert_not(rf_parse_double(bad[i], size, '.', &(double){0}), "%s", bad[i]);
        cr_assert_not(rf_parse_decimal(bad[i], size, '.', 38, 2, &(rf_i128){0}), "%s", bad[i]);
        cr_assert_not(rf_parse_int64(bad[i], size, &(int64_t){0}), "%s", bad[i]);
    }
    int64_t integer;
    rf_i128 digits;
    cr_assert(rf_parse_int64("-9223372036854775808", 20, &integer) && integer == INT64_MIN);
    cr_assert_not(rf_parse_int64("9223372036854775808", 19, &integer));
    cr_assert(rf_parse_decimal("-1,255", 6, ',', 3, 2, &digits) && digits == -126);
    cr_assert_not(rf_parse_decimal("9.995", 5, '.', 3, 2, &digits));
}

Test(spelling, decimals_read_back) {
    test_random random = {2, 0};
    for (int i = 0; i < 40000; i++) {
        const rf_i128 value = random_integer(&random, 126);
        const int scale = (int)random_between(&random, 0, RF_MAX_PRECISION);
        char text[RF_FORMAT_SIZE];
        char *end = rf_format_decimal(text, value, scale);
        *end = '\0';
        rf_i128 read;
        int digits = 0;
        for (rf_i128 rest = value; rest; rest /= 10)
            digits++;
        CHECK(strcmp(text, rf_decimal_text(value, scale).text) == 0, "%s", text);
        CHECK(rf_parse_decimal(text, end - text, '.', digits, scale, &read) && read == value, "%s",
              text);
        CHECK(!value || !rf_parse_decimal(text, end - text, '.', digits - 1, scale, &read), "%s",
              text);
    }
}

static void check_reading(const char *text) {
    const int64_t size = (int64_t)strlen(text);
    const double wide = strtod(text, NULL);
    const float narrow = strtof(text, NULL);
    double real;
    float single;
    CHECK(rf_parse_double(text, size, '.', &real) ? real == wide : isinf(wide), "%s", text);
    CHECK(rf_parse_float(text, size, '.', &single) ? single == narrow : isinf(narrow), "%s", text);
}

Test(spelling, floats_are_the_nearest) {
    test_random random = {3, 0};
    char text[1200];
    for (int i = 0; i < 60000; i++) {
        char *end = rf_format_decimal(text, random_integer(&random, i % 4 ? 64 : 126), i % 23);
        const int exponent = (int)random_between(&random, -340, 310) / (i % 2 ? 1 : 12);
        *end = '\0';
        if (i % 3 == 0)
            (void)snprintf(end, 16, "e%d", exponent);
        check_reading(text);
    }
    /* Halfway between two floats or two doubles, and just above that. */
    check_reading("1.00000005960464477539062500000001");
    check_reading("9007199254740993");
    (void)snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    check_reading(text);
}

static void check_writing(double value, bool single) {
    char text[RF_FORMAT_SIZE], expected[40];
    *(single ? rf_format_float(text, (float)value) : rf_format_double(text, value)) = '\0';
    CHECK((single ? strtof(text, NULL) : strtod(text, NULL)) == value, "%s for %a", text, value);
    const char *first = text + strcspn(text, "123456789"), *last = text + strcspn(text, "e") - 1;
    while (last > first && (*last == '0' || *last == '.'))
        last--;
    const int digits =
        (int)(last - first) + 1 - (memchr(first, '.', (size_t)(last - first)) != NULL);
    (void)snprintf(expected, sizeof expected, "%.*e", digits - 2, value);
    CHECK(digits == 1 || (single ? strtof(expected, NULL) : strtod(expected, NULL)) != value,
          "%s is longer than %s", text, expected);
    (void)snprintf(expected, sizeof expected, "%.*e", digits - 1, value);
    CHECK((single ? strtof(expected, NULL) : strtod(expected, NULL)) != value ||
              strtold(expected, NULL) == strtold(text, NULL),
          "%s is further than %s", text, expected);
}

Test(spelling, floats_are_the_shortest) {
    test_random random = {4, 0};
    for (int i = 0; i < 40000; i++) {
        const double digits = (double)(random_integer(&random, 60) | 1);
        const double value = i % 2 ? digits / pow(10, i % 25)
                                   : ldexp(digits, (int)random_between(&random, -100, 20));
        check_writing(value, false);
        check_writing((float)value, true);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        check_writing(ldexp(1, exponent), false);
        check_writing(ldexp(1.9999999999999998, exponent), false);
        if (exponent >= -149 && exponent < 128)
            check_writing(ldexp(1, exponent), true);
    }
}
