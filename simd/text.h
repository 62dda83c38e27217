/* The dispatch table's loop over delimited text. */
#ifndef RF_SIMD_TEXT_H
#define RF_SIMD_TEXT_H

#include "simd/lanes.h"

enum {
    RF_NO_MARK = '0', /* for whole numbers: a digit is never taken for a mark */
    RF_NUMBERS_AT_ONCE = 128,
    RF_NUMBER_SIZE = 24 /* the longest that is read; so many bytes around a field are readable */
};

/* Fields as numbers: -12.50 has the digits 1250, 2 whole digits and a scale of 2. */
typedef struct rf_numbers {
    uint64_t digits[RF_NUMBERS_AT_ONCE];
    uint64_t signs[RF_NUMBERS_AT_ONCE]; /* all ones after a minus */
    int64_t scales[RF_NUMBERS_AT_ONCE];
    int64_t whole_digits[RF_NUMBERS_AT_ONCE]; /* 0, like the rest, where the field is no number */
    /* Over all the fields: */
    uint64_t most_digits;
    int64_t most_scale, most_whole_digits;
    bool any_refused;
} rf_numbers;

typedef struct rf_simd_text {
    /* Field i is text[edges[i x stride], edges[i x stride + 1] - 1), less the quotes around it if
     * `quoted`. A number is an optional minus, digits with no zero in front of another, and
     * optionally `mark` and more digits. Together the digits are below 9.2 x 10^18. */
    void (*numbers)(const char *text, const int32_t *edges, int64_t stride, int count, bool quoted,
                    char mark, rf_numbers *out);
} rf_simd_text;

#endif
