/* The order of strings, which is found from their prefixes, against memcmp. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/column/string.h"
#include "tests/support/random.h"

/* Of exactly its size, so that ASan sees a read past it. Zero bytes look like a prefix's padding.
 */
static rf_string some_string(test_random *random) {
    const int64_t size = random_between(random, 0, 12);
    char *bytes = malloc((size_t)rf_max64(size, 1));
    for (int64_t i = 0; i < size; i++)
        bytes[i] = random_one_in(random, 8) ? "\x01\xFF"[random_between(random, 0, 1)] : '\0';
    return (rf_string){bytes, size};
}

Test(string, order_is_that_of_the_bytes) {
    test_random random = {.seed = 1};
    for (int round = 0; round < 20000; round++) {
        const rf_string pair[] = {some_string(&random), some_string(&random)};
        const rf_string a = pair[0], b = pair[1];
        const int bytes = memcmp(a.bytes, b.bytes, (size_t)rf_min64(a.size, b.size));
        const int64_t expected = bytes ? bytes : a.size - b.size;
        const int order = rf_string_compare(a, b);
        if ((order < 0) != (expected < 0) || (order > 0) != (expected > 0) ||
            rf_string_equal(a, b) != (expected == 0) ||
            rf_extreme_string(pair, NULL, 0, 2, true).bytes != pair[expected < 0].bytes)
            cr_assert_fail("round %d", round);
        free((void *)a.bytes);
        free((void *)b.bytes);
    }
}
