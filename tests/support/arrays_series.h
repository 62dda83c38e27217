/* Test arrays as series, and series as text, for Criterion tests. */
#ifndef RF_TESTS_SUPPORT_ARRAYS_SERIES_H
#define RF_TESTS_SUPPORT_ARRAYS_SERIES_H

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runfold/kernels.h"
#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

/* Criterion reports each passed assertion to its runner, which is too slow inside a loop. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)

/* `call` is given `&error`. */
#define SUCCEEDS(call)                                                                             \
    do {                                                                                           \
        rf_error error;                                                                            \
        REQUIRE((call) == RF_OK, "%s: %s", #call, error.message);                                  \
    } while (0)

#define FAILS(call, expected, words)                                                               \
    do {                                                                                           \
        rf_error error = {0};                                                                      \
        const rf_status got = (call);                                                              \
        REQUIRE(got == (expected) && error.status == got && strstr(error.message, words),          \
                "%s gave %d, \"%s\", not \"%s\"", #call, got, error.message, words);               \
    } while (0)

/* Moves `array`. */
static inline rf_series *series_of(test_array array) {
    rf_series *series;
    SUCCEEDS(rf_series_from_array(NULL, &array.schema, &array.array, &series, &error));
    array_release(&array);
    return series;
}

static inline test_array series_export(const rf_series *series) {
    test_array out;
    SUCCEEDS(rf_series_to_array(series, &out.schema, &out.array, &error));
    return out;
}

/* Checks the text of a series, and releases it. One with runs is written "E[2 5] V[4 7]". */
static inline void expect_series(rf_series *series, const char *expected) {
    test_array out = series_export(series);
    rf_series_release(series);
    char text[1024], *parts[2] = {NULL, NULL};
    if (strcmp(out.schema.format, "+r") == 0) {
        for (int i = 0; i < 2; i++)
            parts[i] = oracle_text(out.schema.children[i], out.array.children[i]);
        (void)snprintf(text, sizeof text, "E[%s] V[%s]", parts[0], parts[1]);
    } else {
        parts[0] = oracle_text(&out.schema, &out.array);
        (void)snprintf(text, sizeof text, "%s", parts[0]);
    }
    cr_expect_str_eq(text, expected, "got %s, not %s", text, expected);
    free(parts[0]);
    free(parts[1]);
    array_release(&out);
}

#endif
