/* The usual spellings: -1234.5, 2024-01-31 and 2024-01-31 10:00:00.25. Nearly every field has one,
 * so these set the reader's speed, and none of them branches on a digit. The digits of numbers come
 * from simd/text.h. Whatever is refused here goes to number.h or date.h. */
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

/* A field inside any quotes. With spaces after those, it keeps a quote and is not usual. */
RF_INLINE rf_string rf_usual_text(const rf_text_rows *rows, int column, int64_t row) {
    const int32_t *edge = rows->edges + row * rows->stride + column;
    const int quotes = rows->has_quotes && rows->text[edge[0]] == '"';
    return (rf_string){rows->text + edge[0] + quotes, edge[1] - edge[0] - 1 - 2 * quotes};
}

/* Numbers. */

/* Reads a column from row `first` on, and gives how many rows it took. */
static inline int rf_usual_numbers(const rf_context *cx, const rf_text_rows *rows, int column,
                                   int64_t first, char mark, rf_numbers *out) {
    const int count = (int)rf_min64(rows->count - first, RF_NUMBERS_AT_ONCE);
    cx->simd->text->numbers(rows->text, rows->edges + first * rows->stride + column, rows->stride,
                            count, rows->has_quotes, mark, out);
    return count;
}

/* The powers of ten that fit 64 bits. */
enum { RF_TEN_COUNT = 19 };

RF_INLINE int64_t rf_ten_to(int64_t exponent) {
    if (exponent >= RF_TEN_COUNT)
        __builtin_unreachable();
    return (int64_t)rf_power_of_ten((int)exponent);
}

/* 10^-n is a little over bits x 2^exponent, for n from 1. */
typedef struct rf_tenth {
    uint64_t bits;
    int exponent;
} rf_tenth;
extern const rf_tenth rf_tenths[RF_NUMBER_SIZE];

/* The double nearest to digits x 10^-scale. For a long number, one multiplication gives 64 leading
 * bits that are short by less than 4. That settles the rounding unless they lie near halfway. */
RF_INLINE double rf_usual_double(uint64_t digits, int64_t scale) {
    enum { SPARE_BITS = 64 - 53, HALF = 1 << (SPARE_BITS - 1), MOST_ERROR = 4, BIAS = 1023 };
    if (scale <= 8 && digits >> 53 == 0) /* both operands are exact, so there is one rounding */
        return (double)(int64_t)digits / (double)rf_ten_to(scale);
    if (digits == 0 || scale == 0)
        return (double)digits;
    const int zeros = __builtin_clzll(digits);
    const uint64_t high = (uint64_t)((rf_u128)(digits << zeros) * rf_tenths[scale].bits >> 64);
    const int short_by = (int)(~high >> 63);
    const uint64_t leading = high << short_by;
    if (HALF - (leading & (2 * HALF - 1)) <= MOST_ERROR)
        return rf_double_from_digits(digits, (int)-scale);
    /* The top bit adds one to the exponent's field, and so does a carry out of the rounding. */
    const int exponent = rf_tenths[scale].exponent + 127 - zeros - short_by;
    const uint64_t bits =
        ((uint64_t)(exponent + BIAS - 1) << 52) + (((leading >> (SPARE_BITS - 1)) + 1) >> 1);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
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
    if (!rf_fits_pattern(head, UINT64_C(0x7F76767F76767676)) || !rf_fits_pattern(tail, 0x7676) ||
        (unsigned)out->month - 1 >= 12)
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
    /* The digits of the fraction, and zeros after them. */
    const uint64_t fraction =
        (rf_load_word(text.bytes + SIZE + 1) ^ rf_load_word("00000000")) & rf_low_bits(8 * places);
    out->micros +=
        (rf_pair_at(fraction, 0) * 100 + rf_pair_at(fraction, 2)) * 100 + rf_pair_at(fraction, 4);
    return rf_fits_pattern(fraction, UINT64_C(0x7676767676767676));
}

#endif
