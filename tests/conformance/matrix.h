/* The matrix that every kernel is run over: each type, run-end width (or none), with a dictionary
 * or not, with offsets or not, on each instruction set. Sizes, chunks and nulls are drawn at
 * random. */
#ifndef RF_TESTS_CONFORMANCE_MATRIX_H
#define RF_TESTS_CONFORMANCE_MATRIX_H

#include "kernels/api/series.h"
#include "tests/support/arrays_series.h"

/* A series and, for the oracle, the same rows as one flat array. */
typedef struct subject {
    array_recipe recipe;
    rf_series *series;
    test_array flat;
    oracle_cell *cells;
    int64_t row_count;
} subject;

typedef struct trial {
    test_random random;
    const rf_simd *simd;
    const subject *x;
    char label[160];
} trial;

void for_each_trial(void (*check)(trial *));

/* In one to three chunks, some of which may be empty. Free it with subject_free. */
subject *subject_make(trial *t, array_recipe recipe);
/* In a random form. */
subject *subject_draw(trial *t, const char *type, int64_t row_count);
void subject_free(subject *x);

enum { ANY_RUNS = 0, MERGED_RUNS = 1 };

/* Checks the rows and the encoding of `result`, and the promises on REE that Runfold makes. Then
 * releases it. */
void expect_rows(trial *t, rf_series *result, const oracle_cell *cells, int64_t row_count,
                 const char *encoding, int runs);
const char *encoding_name(bool runs, bool dictionary);

static inline oracle_cell integer_cell(oracle_integer value) {
    return (oracle_cell){ORACLE_INTEGER, .integer = value};
}

static inline oracle_cell *new_cells(int64_t count) {
    return calloc((size_t)count + 1, sizeof(oracle_cell));
}

#endif
