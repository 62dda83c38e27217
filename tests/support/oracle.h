/* The oracle: reads Arrow arrays a row at a time, as the format describes them, and shares no code
 * with the library. A value is a cell. As text, cells look like this:
 *
 *     N   -12   1.5   "text"   {1,N}   [1,2]      booleans are 0 and 1, decimals unscaled */
#ifndef RF_TESTS_SUPPORT_ORACLE_H
#define RF_TESTS_SUPPORT_ORACLE_H

#include <stdbool.h>

#include "runfold/arrow.h"

__extension__ typedef __int128 oracle_integer;

typedef enum oracle_kind {
    ORACLE_NULL,
    ORACLE_INTEGER,
    ORACLE_REAL,
    ORACLE_BYTES,
    ORACLE_STRUCT,
    ORACLE_LIST
} oracle_kind;

/* It points into its array. */
typedef struct oracle_cell {
    oracle_kind kind;
    oracle_integer integer;
    double real;
    const char *bytes;
    int64_t size;  /* bytes, fields or items */
    int64_t first; /* where a struct or list starts in its children */
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
} oracle_cell;

/* The bytes of a number or temporal value; 0 for other formats. */
int oracle_width(const char *format);
oracle_cell oracle_read(const struct ArrowSchema *schema, const struct ArrowArray *array,
                        int64_t row);
/* Field or item `i` of a struct or list. */
oracle_cell oracle_child(oracle_cell cell, int64_t i);
/* SQL's order: nulls last, NaN after the other floats, -0.0 equal to 0.0. */
int oracle_compare(oracle_cell a, oracle_cell b);
/* Bit for bit. */
bool oracle_identical(oracle_cell a, oracle_cell b);
/* All rows, as in "1 1 N 2". Free it. */
char *oracle_text(const struct ArrowSchema *schema, const struct ArrowArray *array);

#endif
