/* Tables of files and what they must read as. */
#ifndef RF_TESTS_TEXT_CASES_H
#define RF_TESTS_TEXT_CASES_H

#include <criterion/criterion.h>

#include "tests/text/harness.h"

/* `wanted` is a description, as in harness.h; or "error: " and parts of the message between stars.
 */
typedef struct example {
    const char *text, *wanted;
    rf_text_options options;
    const char *path;
} example;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each is read whole, and in tiny blocks and pieces on three threads. */
void check_examples(const example *examples, int count);
#define CHECK_EXAMPLES(examples) check_examples(examples, RF_COUNT_OF(examples))

#endif
