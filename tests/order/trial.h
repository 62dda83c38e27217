/* A trial: random tables, a leaf node that serves each in random forms, and a check of what a plan
 * gives against the rows that a naive oracle expects. */
#ifndef RF_TESTS_ORDER_TRIAL_H
#define RF_TESTS_ORDER_TRIAL_H

#include <criterion/criterion.h>
#include <inttypes.h>

#include "exec/operator.h"
#include "kernels/column/array.h"
#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

enum { MOST_COLUMNS = 8, FORM_COUNT = 3 };

typedef struct trial {
    test_random random;
    rf_error error;
    rf_context cx;
    rf_arena arena;
    rf_run_options options;
} trial;

#define MUST(t, call)                                                                              \
    do {                                                                                           \
        if ((call) != RF_OK)                                                                       \
            cr_assert_fail("seed %" PRIu64 ": %s", (t)->random.seed, (t)->error.message);          \
    } while (0)

/* Draws the instruction set, the batch size and the threads. */
void trial_start(trial *t, uint64_t seed);
void trial_end(trial *t);
int trial_draw(trial *t, int low, int high);
const char *trial_type(trial *t);
/* Zeroed, until the trial ends. */
void *trial_memory(trial *t, int64_t count, size_t size);

/* How a column may be stored. Under ANY_FORM that changes from one batch to the next. */
typedef enum storage { ROWS_ONLY, RUNS_ONLY, ANY_FORM } storage;

/* A leaf. Its batches are cut at random, have selections, and belong to morsels. */
typedef struct sample {
    rf_node node;
    rf_field fields[MOST_COLUMNS];
    rf_array forms[MOST_COLUMNS][FORM_COUNT];
    const struct morsel *morsels;
    int64_t morsel_count;
    /* The selected rows, as the oracle reads them and as the library holds them. */
    int64_t row_count;
    oracle_cell *cells[MOST_COLUMNS];
    rf_value *values[MOST_COLUMNS];
} sample;

/* All recipes have the same row count. */
sample *sample_make(trial *t, const array_recipe *recipes, const storage *storages,
                    int column_count);

typedef struct expectation {
    int64_t row_count;
    const rf_value *columns[2 * MOST_COLUMNS];
    const double *tolerances[2 * MOST_COLUMNS]; /* for floats; NULL asks for the same bits */
} expectation;

/* Runs `plan`, checking every batch's invariants, size and encodings. Gives its rows' values. */
expectation trial_run(trial *t, const rf_node *plan);
void expect_rows(trial *t, const rf_node *plan, const expectation *expected);

#endif
