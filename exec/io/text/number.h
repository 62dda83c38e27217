/* Numbers as people write them in tables: 1,234.5, 1.234,5, 1 234,5 or (12.50). They are respelled
 * for kernels/base/parse.h, and measured to see which types hold every digit. */
#ifndef RF_EXEC_IO_TEXT_NUMBER_H
#define RF_EXEC_IO_TEXT_NUMBER_H

#include "kernels/column/vector.h"

/* What was seen in a number, as a set. */
enum {
    RF_NUMBER_FRACTION = 1,   /* a decimal mark */
    RF_NUMBER_SCIENTIFIC = 2, /* an exponent, NaN or infinity */
    RF_NUMBER_GROUPED = 4,    /* the other mark, between thousands */
    RF_NUMBER_SPACED = 8,     /* plain spaces between thousands, as in a telephone number too */
    RF_NUMBER_CODE = 16,      /* 007, +33123456789 or (12): perhaps no quantity at all */
    RF_NUMBER_WIDE = 32,      /* a whole number past 64 bits */
    RF_NUMBER_ROUNDED = 64,   /* a double would change its last digit */
    RF_NUMBER_LOST = 128,     /* and it cannot be the print of a double either */
    RF_NUMBER_LONG = 256      /* a fraction that a double keeps, though it might not have */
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
/* The last three traits, for digits x 10^-scale. */
unsigned rf_rounding_traits(uint64_t digits, int scale);

#endif
