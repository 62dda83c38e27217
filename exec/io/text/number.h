/* Numbers as people write them in tables: 1234.5, 1,234.5, 1.234,5, 1 234,5 or (12.50).
 *
 * Most are a few digits and a mark, and are read eight bytes at a time with no branch on a digit.
 * The rest are respelled for kernels/base/parse.h. */
#ifndef RF_EXEC_IO_TEXT_NUMBER_H
#define RF_EXEC_IO_TEXT_NUMBER_H

#include <string.h>

#include "kernels/column/vector.h"

typedef struct rf_short_number {
    int64_t digits; /* without the sign or the mark */
    int whole_digits, scale;
    bool is_negative;
} rf_short_number;

/* Appends the digits at `text` to *value, and gives their end. It looks 8 bytes ahead. */
RF_INLINE const char *rf_read_digits(const char *text, uint64_t *value) {
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t ones = UINT64_MAX / 255;
    for (;;) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word ^= ones * '0';
        const uint64_t others = ((word + ones * (128 - 10)) | word) & ones * 128;
        const int count = others ? __builtin_ctzll(others) >> 3 : 8;
        /* Drop the bytes after the digits, then join neighbours: pairs, fours and all eight. */
        word = word << (32 - 4 * count) << (32 - 4 * count);
        word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
        word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
        word = (word * (UINT64_C(10000) << 32 | 1)) >> 32;
        *value = *value * tens[count] + word;
        text += count;
        if (others)
            return text;
    }
}

/* An optional minus, digits, and optionally `mark` and more digits; at most 19 in all, that fit 63
 * bits. The byte after the text is no digit, and 8 more are readable. */
RF_INLINE bool rf_read_short_number(rf_string text, char mark, rf_short_number *out) {
    const char *end = text.bytes + text.size;
    out->is_negative = text.bytes[0] == '-' && text.size > 0;
    const char *first = text.bytes + out->is_negative;
    uint64_t digits = 0;
    const char *at = rf_read_digits(first, &digits);
    out->whole_digits = (int)(at - first);
    out->scale = 0;
    if (at != end) {
        out->scale = (int)(end - at - 1);
        if (*at != mark || out->scale == 0 || rf_read_digits(at + 1, &digits) != end)
            return false;
    }
    out->digits = (int64_t)digits;
    return out->whole_digits > 0 && out->whole_digits + out->scale <= 19 && out->digits >= 0;
}

/* What was seen in a number, as a set. */
enum {
    RF_NUMBER_FRACTION = 1,   /* a decimal mark */
    RF_NUMBER_SCIENTIFIC = 2, /* an exponent, NaN or infinity */
    RF_NUMBER_GROUPED = 4,    /* the other mark, between thousands */
    RF_NUMBER_SPACED = 8,     /* plain spaces between thousands, as in a telephone number too */
    RF_NUMBER_CODE = 16,      /* 007, +33123456789 or (12): perhaps no quantity at all */
    RF_NUMBER_WIDE = 32,      /* a whole number past 64 bits */
    RF_NUMBER_ROUNDED = 64,   /* a double would change its last digit */
    RF_NUMBER_LOST = 128      /* and it cannot be the print of a double either */
};

typedef struct rf_number {
    char text[128]; /* with '.' as its mark, and nothing between the digits */
    int size;
    int whole_digits, scale; /* both 0 if it is scientific */
    unsigned traits;
} rf_number;

/* False if `text`, which is trimmed and not empty, is no number with this decimal mark. */
bool rf_respell_number(rf_string text, char mark, rf_number *out);
/* Adds the traits that say which types hold the number. False if none does. */
bool rf_measure_number(rf_number *number);
/* RF_NUMBER_ROUNDED and RF_NUMBER_LOST, for digits x 10^-scale. */
unsigned rf_rounding_traits(uint64_t digits, int scale);

#endif
