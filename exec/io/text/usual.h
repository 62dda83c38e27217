/* The usual spellings: -1234.5, 2024-01-31 and 2024-01-31 10:00:00.25. Nearly every field has one,
 * so these set the reader's speed. None of them branches on a digit: the block's digit mask gives
 * the shape of a number, and eight digits at a time become a value by three multiplications.
 * Whatever they refuse goes to number.h or date.h. */
#ifndef RF_EXEC_IO_TEXT_USUAL_H
#define RF_EXEC_IO_TEXT_USUAL_H

#include <string.h>

#include "exec/io/text/split.h"
#include "kernels/base/parse.h"

RF_INLINE uint64_t rf_load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* A field inside any quotes. A quote that is not the field's own makes every reading fail. */
RF_INLINE rf_string rf_usual_text(const char *text, const int32_t *edge, bool has_quotes) {
    const rf_string raw = {text + edge[0], edge[1] - edge[0] - 1};
    if (__builtin_expect(raw.bytes[0] == '"', 0) && has_quotes && raw.bytes[raw.size - 1] == '"')
        return (rf_string){raw.bytes + 1, raw.size - 2};
    return raw;
}

/* Numbers. */

enum { RF_USUAL_DIGITS = 19 }; /* so many fit 64 bits */

typedef struct rf_usual_number {
    const char *first; /* its first digit */
    int whole_digits, scale;
    bool is_negative;
} rf_usual_number;

/* An optional minus, digits, and optionally `mark` and more digits. `field` lies in `text`, whose
 * digit mask is `digits`. */
RF_INLINE bool rf_shape_number(const char *text, const uint64_t *digits, rf_string field, char mark,
                               rf_usual_number *out) {
    enum { LONGEST = 32 };
    out->is_negative = field.bytes[0] == '-';
    out->first = field.bytes + out->is_negative;
    const size_t at = (size_t)(out->first - text);
    const int size = (int)field.size - out->is_negative;
    const uint64_t others = ~(rf_load_word((const char *)digits + at / 8) >> at % 8);
    out->whole_digits = __builtin_ctzll(others | UINT64_C(1) << LONGEST);
    out->scale = 0;
    if (out->whole_digits == size)
        return (unsigned)size - 1 < RF_USUAL_DIGITS;
    out->scale = size - out->whole_digits - 1;
    return (out->whole_digits > 0) & (out->scale > 0) &&
           __builtin_ctzll((others & (others - 1)) | UINT64_C(1) << LONGEST) == size &&
           size < LONGEST && out->first[out->whole_digits] == mark;
}

/* The value of 1 to 8 digits: drop the bytes after them, then join pairs, fours and all eight. */
RF_INLINE uint64_t rf_word_value(const char *text, int count) {
    uint64_t word = rf_load_word(text) << (64 - 8 * count) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* The value of 1 to 24 digits, modulo 2^64. */
RF_INLINE uint64_t rf_digits_value(const char *text, int count) {
    const uint64_t word_base = 100000000;
    if (count <= 8)
        return rf_word_value(text, count);
    const int head = count > 16 ? count - 16 : 0;
    const uint64_t high = rf_word_value(text, head + !head) & -(uint64_t)(head > 0);
    return (high * word_base + rf_word_value(text + head, count - 8 - head)) * word_base +
           rf_word_value(text + count - 8, 8);
}

extern const uint64_t rf_tens[RF_USUAL_DIGITS + 1];

/* The digits without the sign or the mark. False if there are too many, zeros as in 0.00 aside. */
RF_INLINE bool rf_usual_digits(const rf_usual_number *number, uint64_t *out) {
    const char *first = number->first;
    if (__builtin_expect(number->whole_digits + number->scale > RF_USUAL_DIGITS, 0)) {
        const int zeros = number->scale - RF_USUAL_DIGITS;
        if (number->whole_digits > 1 || zeros > 4 || first[0] != '0' ||
            memcmp(first + 2, "0000", (size_t)zeros) != 0)
            return false;
        *out = rf_digits_value(first + 2, number->scale);
        return true;
    }
    *out = rf_digits_value(first, number->whole_digits);
    if (number->scale > 0)
        *out = *out * rf_tens[number->scale] +
               rf_digits_value(first + number->whole_digits + 1, number->scale);
    return true;
}

/* digits x 10^-scale as bits x 2^exponent, with the top bit set. `bits` is too small by less than
 * RF_ESTIMATE_ERROR. A double keeps all but the lowest RF_SPARE_BITS of them. */
typedef struct rf_estimate {
    uint64_t bits;
    int exponent;
} rf_estimate;

enum { RF_ESTIMATE_ERROR = 4, RF_SPARE_BITS = 11, RF_SPARE_HALF = 1 << (RF_SPARE_BITS - 1) };

/* 10^-n in the same form, for n from 1. */
extern const rf_estimate rf_tenths[RF_USUAL_DIGITS + 5];

/* Neither `digits` nor `scale` is 0. */
RF_INLINE rf_estimate rf_estimate_number(uint64_t digits, int scale) {
    const int zeros = __builtin_clzll(digits);
    const uint64_t high = (uint64_t)((rf_u128)(digits << zeros) * rf_tenths[scale].bits >> 64);
    const int short_by = (int)(~high >> 63);
    return (rf_estimate){high << short_by, rf_tenths[scale].exponent + 64 - zeros - short_by};
}

/* The double nearest to digits x 10^-scale. */
RF_INLINE double rf_usual_double(uint64_t digits, int scale) {
    if (scale <= 8 && digits >> 53 == 0) /* both operands are exact, so there is one rounding */
        return (double)(int64_t)digits / (double)(int64_t)rf_tens[scale];
    if (digits == 0 || scale == 0)
        return (double)digits;
    const rf_estimate estimate = rf_estimate_number(digits, scale);
    if (RF_SPARE_HALF - estimate.bits % (2 * RF_SPARE_HALF) <= RF_ESTIMATE_ERROR)
        return rf_double_from_digits(digits, -scale); /* too near halfway to tell */
    /* The top bit adds one to the exponent's field, and so does a carry out of the rounding. */
    const uint64_t rounded = ((estimate.bits >> (RF_SPARE_BITS - 1)) + 1) >> 1;
    const uint64_t bits = ((uint64_t)(estimate.exponent + 63 + 1022) << 52) + rounded;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* True only if the nearest double lies within half of the last digit; it may miss close cases. */
RF_INLINE bool rf_double_surely_keeps(uint64_t digits, int scale) {
    if (digits == 0 || scale == 0)
        return digits >> 53 == 0;
    const uint64_t bits = rf_estimate_number(digits, scale).bits;
    const int64_t spare = (int64_t)(bits % (2 * RF_SPARE_HALF));
    const int64_t distance = rf_min64(spare, 2 * RF_SPARE_HALF - spare) + RF_ESTIMATE_ERROR;
    return ((rf_u128)digits * (uint64_t)distance <= bits / 2) &
           (digits < rf_tens[17]); /* the last digit is worth bits / digits */
}

/* Dates. Subtracting a pattern such as "0000-00-" leaves digits, and zeros for the marks. Adding
 * `limits` then takes a byte to 128 if it is past 9 or past 0, as the case may be. */

RF_INLINE bool rf_fits_pattern(uint64_t word, uint64_t limits) {
    return !(((word + limits) | word) & UINT64_C(0x8080808080808080));
}

/* The two digits at byte `at`. */
RF_INLINE int rf_pair_at(uint64_t word, int at) {
    return (int)((word * 10 + (word >> 8)) >> 8 * at & 255);
}

/* The 10 bytes of 2024-01-31. */
RF_INLINE bool rf_usual_date(const char *text, rf_date *out) {
    const uint64_t head = rf_load_word(text) ^ rf_load_word("0000-00-");
    const uint64_t tail = (rf_load_word(text + 8) ^ rf_load_word("00000000")) & 0xFFFF;
    *out = (rf_date){.year = rf_pair_at(head, 0) * 100 + rf_pair_at(head, 2),
                     .month = rf_pair_at(head, 5),
                     .day = rf_pair_at(tail, 0)};
    if (!rf_fits_pattern(head, UINT64_C(0x7F76767F76767676)) | !rf_fits_pattern(tail, 0x7676) |
        ((unsigned)out->month - 1 >= 12))
        return false;
    static const unsigned char usual_days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return (unsigned)out->day - 1 < usual_days[out->month]; /* a leap day is not usual */
}

typedef struct rf_usual_time {
    rf_date date;
    int64_t micros; /* since midnight */
    bool has_zone;
} rf_usual_time;

/* A date, T or a space, 10:00:00, optionally up to six more digits, and optionally Z. */
RF_INLINE bool rf_usual_timestamp(rf_string text, rf_usual_time *out) {
    enum { SIZE = 19, MOST_PLACES = 6 };
    if (text.size < SIZE || (text.bytes[10] != ' ' && text.bytes[10] != 'T') ||
        !rf_usual_date(text.bytes, &out->date))
        return false;
    const uint64_t clock = rf_load_word(text.bytes + 11) ^ rf_load_word("00:00:00");
    const int hour = rf_pair_at(clock, 0);
    out->micros =
        INT64_C(1000000) * ((hour * 60 + rf_pair_at(clock, 3)) * 60 + rf_pair_at(clock, 6));
    out->has_zone = text.bytes[text.size - 1] == 'Z';
    const int64_t places = text.size - out->has_zone - SIZE - 1;
    if (!rf_fits_pattern(clock, UINT64_C(0x767A7F767A7F7676)) || hour > 23)
        return false;
    if (places < 0)
        return places == -1;
    if (places == 0 || places > MOST_PLACES || text.bytes[SIZE] != '.')
        return false;
    const uint64_t fraction = rf_load_word(text.bytes + SIZE + 1) ^ rf_load_word("00000000");
    out->micros += (int64_t)(rf_word_value(text.bytes + SIZE + 1, (int)places) *
                             rf_tens[MOST_PLACES - places]);
    return rf_fits_pattern(fraction << (64 - 8 * places), UINT64_C(0x7676767676767676));
}

#endif
