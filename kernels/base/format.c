/* Numbers, dates and times to text. Digits are written two at a time, from the last. */
#include "kernels/base/format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/parse.h"

RF_INLINE char *put(char *out, const char *text) {
    return mempcpy(out, text, strlen(text));
}

/* Exactly `count` digits. */
RF_INLINE char *put_digits(char *out, uint64_t value, int count) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, pairs + 2 * (value % 100), 2);
    if (left)
        *out = (char)('0' + value);
    return out + count;
}

/* All digits, and zeros before them to make at least `fewest`. */
RF_INLINE char *put_number(char *out, uint64_t value, int fewest) {
    /* 1233 / 4096 is log10(2), nearly: this is the count, or one less. */
    const int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    const int count = guess + (value >= (uint64_t)rf_power_of_ten(guess));
    return put_digits(out, value, count > fewest ? count : fewest);
}

RF_INLINE char *put_sign(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

RF_INLINE uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static char *put_zeros(char *out, int count) {
    memset(out, '0', (size_t)count);
    return out + count;
}

/* Moves the last `places` digits before `end` behind a point. */
RF_INLINE char *insert_point(char *end, int places) {
    memmove(end - places + 1, end - places, (size_t)places);
    end[-places] = '.';
    return end + 1;
}

char *rf_format_int64(char *out, int64_t value) {
    return put_number(put_sign(out, value < 0), magnitude(value), 1);
}

char *rf_format_decimal(char *out, rf_i128 value, int scale) {
    const rf_u128 digits = value < 0 ? -(rf_u128)value : (rf_u128)value;
    const int fewest = scale + 1;
    out = put_sign(out, value < 0);
    if (digits >> 64) {
        const uint64_t split = UINT64_C(10000000000000000000);
        out = put_number(out, (uint64_t)(digits / split), fewest - 19);
        out = put_digits(out, (uint64_t)(digits % split), 19);
    } else {
        out = put_number(out, (uint64_t)digits, fewest);
    }
    return scale ? insert_point(out, scale) : out;
}

/* digits x 10^exponent */
typedef struct shortest {
    uint64_t digits;
    int exponent;
} shortest;

/* A float stands for all numbers up to halfway to its neighbours. This scales that interval to
 * integers of 18 or 19 digits, exactly, and drops digits while a number inside it remains. It gives
 * false outside about 1e-10 to 1e17, where 128 bits are too few. */
static bool shorten_exactly(double value, int mantissa_bits, shortest *out) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int twos = (int)(bits >> 52) - 1023;
    const int tens = 17 - (int)rf_floor_divide(twos * INT64_C(1233), 4096);
    if (tens < 0 || tens > RF_MAX_FIVES)
        return false;
    const uint64_t fraction = bits & rf_low_bits(52);
    const uint64_t mantissa = (fraction | UINT64_C(1) << 52) >> (53 - mantissa_bits);
    /* In quarters of the last place; below a power of two, the neighbour is twice as near. */
    const int shift = mantissa_bits + 1 - twos - tens;
    const int down = shift > 0 ? shift : 0;
    const rf_u128 quarter = (rf_u128)rf_power_of_five(tens) << (down - shift);
    const rf_u128 middle = quarter * 4 * mantissa;
    const bool open = mantissa & 1; /* a tie reads as the even neighbour */
    uint64_t below = (uint64_t)((middle - quarter * (fraction ? 2 : 1) - !open) >> down);
    uint64_t last = (uint64_t)((middle + quarter * 2 - open) >> down);
    uint64_t step = 1;
    out->exponent = -tens;
    for (; below / 10000 < last / 10000; below /= 10000, last /= 10000, step *= 10000)
        out->exponent += 4;
    for (; below / 10 < last / 10; below /= 10, last /= 10, step *= 10)
        out->exponent++;
    /* Of the candidates in (below, last], the nearest. */
    const uint64_t lower = (uint64_t)(middle >> down) / step;
    const rf_u128 twice_rest = 2 * (middle - ((rf_u128)(lower * step) << down));
    const uint64_t nearest = lower + (twice_rest + (lower & 1) > (rf_u128)step << down);
    out->digits = nearest <= below ? below + 1 : nearest > last ? last : nearest;
    return true;
}

/* Asks the C library for more and more digits, until they read back. */
static shortest shorten_by_trial(double value, bool single) {
    const bool normal = single ? isnormal((float)value) : isnormal(value);
    for (int count = !normal ? 1 : single ? 6 : 15;; count++) {
        char text[40];
        (void)snprintf(text, sizeof text, "%.*e", count - 1, value);
        shortest found = {0};
        const char *next = text;
        for (; *next != 'e'; next++)
            if (rf_is_digit(*next))
                found.digits = found.digits * 10 + (uint64_t)(*next - '0');
        found.exponent = (int)strtol(next + 1, NULL, 10) - (count - 1);
        const double read = rf_double_from_digits(found.digits, found.exponent);
        if (count < 17 && (single ? (float)read : read) != value)
            continue;
        for (; found.digits % 10 == 0; found.digits /= 10)
            found.exponent++;
        return found;
    }
}

static char *format_real(char *out, double value, bool single) {
    if (isnan(value))
        return put(out, "nan");
    out = put_sign(out, signbit(value));
    value = fabs(value);
    if (value == 0 || isinf(value))
        return put(out, value == 0 ? "0.0" : "inf");
    shortest number;
    if (!shorten_exactly(value, single ? 24 : 53, &number))
        number = shorten_by_trial(value, single);
    char *end = put_number(out, number.digits, 1);
    const int count = (int)(end - out), leading = number.exponent + count - 1;
    if (leading < -4 || leading >= 16) {
        end = put(count > 1 ? insert_point(end, count - 1) : end, leading < 0 ? "e-" : "e+");
        return put_number(end, magnitude(leading), 2);
    }
    if (number.exponent >= 0)
        return put(put_zeros(end, number.exponent), ".0");
    if (leading < 0)
        end = put_digits(out, number.digits, 1 - number.exponent);
    return insert_point(end, -number.exponent);
}

char *rf_format_double(char *out, double value) {
    return format_real(out, value, false);
}

char *rf_format_float(char *out, float value) {
    return format_real(out, value, true);
}

char *rf_format_date(char *out, int64_t days) {
    const rf_date date = rf_date_from_days(days);
    const uint64_t year = magnitude(date.year);
    out = put_sign(out, date.year < 0);
    out = year < 10000 ? put_digits(out, year, 4) : put_number(out, year, 4);
    out = put_digits(put(out, "-"), (uint64_t)date.month, 2);
    return put_digits(put(out, "-"), (uint64_t)date.day, 2);
}

char *rf_format_time(char *out, int64_t value, rf_unit unit) {
    const uint64_t per_second = (uint64_t)rf_units_per_day(unit) / 86400;
    const uint64_t seconds = magnitude(value) / per_second, rest = magnitude(value) % per_second;
    out = put_number(put_sign(out, value < 0), seconds / 3600, 2);
    out = put_digits(put(out, ":"), seconds / 60 % 60, 2);
    out = put_digits(put(out, ":"), seconds % 60, 2);
    if (rest == 0)
        return out;
    out = put_digits(put(out, "."), rest * (uint64_t)rf_unit_nanos(unit), 9);
    while (out[-1] == '0')
        out--;
    return out;
}

char *rf_format_timestamp(char *out, int64_t value, rf_unit unit) {
    const int64_t per_day = rf_units_per_day(unit);
    out = put(rf_format_date(out, rf_floor_divide(value, per_day)), " ");
    return rf_format_time(out, rf_floor_remainder(value, per_day), unit);
}

char *rf_format_duration(char *out, int64_t value, rf_unit unit) {
    const int64_t days = value / rf_units_per_day(unit), rest = value % rf_units_per_day(unit);
    if (days == 0)
        return rf_format_time(out, rest, unit);
    out = put(rf_format_int64(out, days), magnitude(days) == 1 ? " day" : " days");
    return rest ? rf_format_time(put(out, " "), rest, unit) : out;
}

char *rf_format_scalar(char *out, const rf_type *type, const rf_value *value) {
    const int64_t count = (int64_t)value->integer;
    switch (type->id) {
    case RF_TYPE_BOOL: return put(out, count ? "true" : "false");
    case RF_TYPE_FLOAT: return format_real(out, value->real, type->lane == RF_LANE_F32);
    case RF_TYPE_DATE:
        return rf_format_date(out, type->unit == RF_DAYS
                                       ? count
                                       : rf_floor_divide(count, rf_units_per_day(RF_MILLIS)));
    case RF_TYPE_TIME: return rf_format_time(out, count, type->unit);
    case RF_TYPE_TIMESTAMP:
        out = rf_format_timestamp(out, count, type->unit);
        return type->label ? put(out, "+00") : out;
    case RF_TYPE_DURATION: return rf_format_duration(out, count, type->unit);
    default: return rf_format_decimal(out, value->integer, type->scale);
    }
}
