#include "tests/support/random.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t random_word(test_random *random) {
    random->drawn++;
    return XXH3_64bits(random, sizeof *random);
}

int64_t random_between(test_random *random, int64_t low, int64_t high) {
    const uint64_t extent = (uint64_t)high - (uint64_t)low + 1;
    return (int64_t)((uint64_t)low + (extent ? random_word(random) % extent : random_word(random)));
}

bool random_one_in(test_random *random, int64_t chances) {
    return random_between(random, 1, chances) == 1;
}
