/* Seeded random numbers: a failing case comes back with its seed. */
#ifndef RF_TESTS_SUPPORT_RANDOM_H
#define RF_TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct test_random {
    uint64_t seed, drawn;
} test_random;

uint64_t random_word(test_random *random);
/* From `low` to `high`, both included. */
int64_t random_between(test_random *random, int64_t low, int64_t high);
bool random_one_in(test_random *random, int64_t chances);

#endif
