/* Random columns beside the plain rows that they stand for, which are the oracle. */
#ifndef RF_TESTS_COMPUTE_FIXTURE_H
#define RF_TESTS_COMPUTE_FIXTURE_H

#include <criterion/criterion.h>

#include "kernels/compute/selection.h"
#include "tests/support/random.h"

typedef struct fixture {
    rf_context *cx;
    rf_arena *arena;
    test_random random;
    int64_t row_count;
} fixture;

typedef struct sample {
    rf_column column;
    rf_value *rows;
} sample;

#define CHECK(f, condition)                                                                        \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("%s on %s, seed %d: %s", #condition, (f)->cx->simd->name,               \
                           (int)(f)->random.seed, (f)->cx->error->message);                        \
    } while (0)
#define OK(f, call) CHECK(f, (call) == RF_OK)

/* Runs `check` with each seed below `count`, on the instruction sets in turn. */
void for_seeds(int count, void (*check)(fixture *));
void *zeroed(fixture *f, int64_t count, size_t size);

/* Values of `type` from a few that lie within `magnitude`, with nulls at times, in `encoding` or in
 * a random one if that is 0. Lanes, bounds, run splits and what lies under nulls are random. */
sample random_sample(fixture *f, const rf_type *type, rf_i128 magnitude, unsigned encoding);
const rf_type *random_type(fixture *f);
/* A selection of any kind, and whether each row is in it. */
rf_selection random_selection(fixture *f, bool **selected);

bool same_value(const rf_type *type, rf_value a, rf_value b);

#endif
