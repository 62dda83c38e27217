/* Numbers from text. One scan finds the significant digits and the exponent; decimals and floats
 * differ only in how they round them. The cost is linear in the text. */
#include "kernels/base/parse.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool rf_is_word(const char *text, int64_t size, const char *word) {
    for (int64_t i = 0; i < size; i++)
        if (!word[i] || rf_ascii_lower(text[i]) != word[i])
            return false;
    return !word[size];
}

bool rf_parse_bool(const char *text, int64_t size, bool *out) {
    static const char *const words[] = {"false", "true", "f", "t", "0", "1", "no", "yes", "n", "y"};
    for (int i = 0; i < RF_COUNT_OF(words); i++)
        if (rf_is_word(text, size, words[i])) {
            *out = i % 2;
            return true;
        }
    return false;
}

/* No double's rounding depends on more digits than this, beyond whether the rest are all zero. */
enum { KEPT_DIGITS = 770, EXPONENT_ROOM = 24 };

/* digits x 10^exponent, with no leading zero. */
typedef struct number {
    bool negative;
    int count;
    int64_t exponent;
    char digits[KEPT_DIGITS + EXPONENT_ROOM];
} number;

static bool skip_sign(const char **text, const char *end) {
    return *text < end && (**text == '-' || **text == '+') && *(*text)++ == '-';
}

static bool scan_exponent(const char *text, const char *end, int64_t *exponent) {
    if (rf_ascii_lower(*text++) != 'e')
        return false;
    const bool negative = skip_sign(&text, end);
    const char *first = text;
    int64_t value = 0;
    for (; text < end && rf_is_digit(*text); text++)
        value = rf_min64(value * 10 + (*text - '0'), INT64_C(1) << 48);
    *exponent += negative ? -value : value;
    return text == end && text > first;
}

static bool scan_number(const char *text, int64_t size, char point, number *out) {
    const char *end = text + size;
    bool after_point = false, any_digit = false;
    int count = 0;
    int64_t exponent = 0;
    out->negative = skip_sign(&text, end);
    for (; text < end; text++) {
        if (*text == point && !after_point) {
            after_point = true;
            continue;
        }
        if (!rf_is_digit(*text))
            break;
        any_digit = true;
        exponent -= after_point;
        if (count == KEPT_DIGITS) {
            exponent++;
            if (*text != '0')
                out->digits[count - 1] = '1';
        } else if (count > 0 || *text != '0') {
            out->digits[count++] = *text;
        }
    }
    out->count = count;
    out->exponent = exponent;
    return any_digit && (text == end || scan_exponent(text, end, &out->exponent));
}

static bool round_decimal(const char *text, int64_t size, char point, int scale, rf_i128 *out) {
    number n;
    if (!scan_number(text, size, point, &n))
        return false;
    const int64_t kept = n.count ? n.count + n.exponent + scale : 0;
    if (kept > RF_MAX_PRECISION)
        return false;
    rf_i128 value = 0;
    for (int64_t i = 0; i < kept; i++)
        value = value * 10 + (i < n.count ? n.digits[i] - '0' : 0);
    value += kept >= 0 && kept < n.count && n.digits[kept] >= '5';
    *out = n.negative ? -value : value;
    return true;
}

bool rf_parse_decimal(const char *text, int64_t size, char point, int precision, int scale,
                      rf_i128 *out) {
    int64_t digits;
    int written;
    if (rf_parse_plain(text, size, point, &digits, &written) && written <= scale && scale <= 18) {
        const int missing = scale - (written < 0 ? 0 : written);
        *out = missing ? digits * rf_power_of_ten(missing) : digits;
        if (size + missing <= precision)
            return true;
    } else if (!round_decimal(text, size, point, scale, out)) {
        return false;
    }
    return (*out < 0 ? -*out : *out) < rf_power_of_ten(precision);
}

bool rf_parse_integer(const char *text, int64_t size, rf_i128 *out) {
    for (int64_t i = 0; i < size; i++)
        if (!rf_is_digit(text[i]) && (i > 0 || (text[i] != '-' && text[i] != '+')))
            return false;
    return round_decimal(text, size, '.', 0, out);
}

/* The digits and an exponent, without a point: a spelling that every locale reads alike. */
static const char *spell(number *n) {
    (void)snprintf(n->digits + n->count, EXPONENT_ROOM, "0e%lld", (long long)n->exponent - 1);
    return n->digits;
}

double rf_double_from_digits(uint64_t digits, int exponent) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const int places = abs(exponent);
    if (digits >> 53 == 0 && places < RF_COUNT_OF(tens)) /* exact operands: one rounding */
        return exponent < 0 ? (double)digits / tens[places] : (double)digits * tens[places];
    if (digits == 0 || places > RF_MAX_FIVES) {
        char text[48];
        (void)snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits, exponent);
        return strtod(text, NULL);
    }
    const uint64_t fives = rf_power_of_five(places);
    if (exponent >= 0)
        return ldexp((double)((rf_u128)digits * fives), places);
    /* A quotient of 63 or 64 bits, its lowest set if there is a remainder, rounds as the exact one.
     */
    const int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(fives);
    const rf_u128 dividend = (rf_u128)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / fives);
    return ldexp((double)(quotient | ((rf_u128)quotient * fives != dividend)), -shift - places);
}

static bool parse_not_finite(const char *text, int64_t size, double *out) {
    const char *end = text + size;
    const bool negative = skip_sign(&text, end);
    if (rf_is_word(text, end - text, "nan")) {
        *out = NAN;
        return true;
    }
    *out = negative ? -INFINITY : INFINITY;
    return rf_is_word(text, end - text, "inf") || rf_is_word(text, end - text, "infinity");
}

static bool round_double(const char *text, int64_t size, char point, double *out) {
    number n;
    if (!scan_number(text, size, point, &n))
        return parse_not_finite(text, size, out);
    double value;
    if (n.count <= 19 && llabs(n.exponent) <= RF_MAX_FIVES) {
        uint64_t digits = 0;
        for (int i = 0; i < n.count; i++)
            digits = digits * 10 + (uint64_t)(n.digits[i] - '0');
        value = rf_double_from_digits(digits, (int)n.exponent);
    } else {
        value = strtod(spell(&n), NULL);
    }
    *out = n.negative ? -value : value;
    return isfinite(value);
}

bool rf_parse_double(const char *text, int64_t size, char point, double *out) {
    int64_t digits;
    int scale;
    if (!rf_parse_plain(text, size, point, &digits, &scale))
        return round_double(text, size, point, out);
    const double value = rf_double_from_digits((uint64_t)llabs(digits), scale < 0 ? 0 : -scale);
    *out = text[0] == '-' ? -value : value;
    return true;
}

bool rf_parse_float(const char *text, int64_t size, char point, float *out) {
    double wide;
    if (!rf_parse_double(text, size, point, &wide))
        return false;
    /* Rounding twice goes wrong only where the double lies halfway between two floats, and then its
     * last 28 bits are clear. */
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    *out = (float)wide;
    number n;
    if (*out != wide && (bits & rf_low_bits(28)) == 0 && scan_number(text, size, point, &n))
        *out = copysignf(strtof(spell(&n), NULL), *out);
    return isfinite(*out) || !isfinite(wide);
}
