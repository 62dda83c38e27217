/* A context and an arena for each test, and a short way to type and evaluate a call. */
#ifndef RF_TESTS_FUNCTIONS_FIXTURE_H
#define RF_TESTS_FUNCTIONS_FIXTURE_H

#include <criterion/criterion.h>

#include "exec/expr/typing.h"
#include "tests/support/random.h"

extern rf_context *const cx;
extern rf_arena *const arena;

void fixture_open(void);
void fixture_close(void);

/* Criterion's own assertions cost microseconds even when they hold. */
#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)
#define OK(call) CHECK((call) == RF_OK, "%s", cx->error->message)

const rf_type *decimal(int precision, int scale);
const rf_expr *column(int index, const rf_type *type);
const rf_expr *constant(const rf_type *type, rf_value value);
const rf_expr *number(const char *text);
const rf_expr *call(const char *name, const rf_expr *a, const rf_expr *b, const rf_expr *c);

rf_vector vector_of(const rf_type *type, rf_lane lane, const rf_value *values, int64_t count);
/* The value of `expr` in each row of one flat column. */
rf_vector evaluate(const rf_expr *expr, rf_vector input);

/* Of any size up to `bits` bits, and either sign. */
rf_i128 random_integer(test_random *random, int bits);

#endif
