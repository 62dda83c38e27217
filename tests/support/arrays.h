/* Arrow arrays for tests, made without the library.
 *
 * Random ones use all the freedom that the format gives: offsets at every level, spare runs and
 * values, equal neighbours, dictionaries with duplicates and nulls, garbage under nulls, unknown
 * null counts, and buffers that end with their last byte and may be unaligned. */
#ifndef RF_TESTS_SUPPORT_ARRAYS_H
#define RF_TESTS_SUPPORT_ARRAYS_H

#include "runfold/arrow.h"
#include "tests/support/random.h"

typedef struct test_array {
    struct ArrowSchema schema;
    struct ArrowArray array;
} test_array;

/* Every supported type, as Arrow formats. Children follow in brackets: "+s(i,+l(u))". A child
 * marked ~ has runs, and one marked # a dictionary. */
extern const char *const test_types[];
extern const int test_type_count;

typedef struct array_recipe {
    const char *type;
    int64_t row_count;
    int64_t first_row; /* rows to leave out in front, to make a column in chunks */
    int end_width;     /* 16, 32 or 64 for runs; 0 for none */
    const char *codes; /* the format of dictionary codes, such as "c" or "I"; NULL for none */
    int mean_run;      /* of equal values, under any encoding; 0 is 1 */
    int distinct;      /* values to draw from; 0 is 8 */
    bool nulls;
    bool extremes; /* also the ends of the type's range, NaN and infinities; else small numbers */
    bool sliced;   /* offsets and spare entries */
    bool unaligned;
    /* The rows depend only on this and on type, mean_run, distinct, nulls and extremes.
     * So recipes that differ in the rest give one column in several forms. */
    uint64_t seed;
} array_recipe;

/* A recipe with everything but the type and the row count drawn at random. */
array_recipe random_recipe(test_random *random, const char *type, int64_t row_count);
/* Draws anew how the rows are stored. */
void random_form(test_random *random, array_recipe *recipe);
test_array array_make(array_recipe recipe);

/* Any other array, from its parts. Buffers are copied; without bytes they are NULL. */
test_array array_node(const char *format, int64_t row_count);
void array_add_buffer(test_array *array, const void *bytes, int64_t size, bool unaligned);
void array_add_child(test_array *parent, const char *name, test_array child);

/* Each of the following moves the arrays that it is given. */

/* A flat array from words, as in ("l", "1 N 3") or ("u", "a N b"). Numbers, booleans and text. */
test_array array_of(const char *format, const char *words);
test_array array_runs(test_array ends, test_array values, int64_t offset, int64_t row_count);
test_array array_dictionary(test_array codes, test_array values);
/* A record batch. `names` NULL gives c0, c1 and so on. */
test_array array_batch(test_array *columns, const char *const *names, int column_count);
/* A stream of one or more arrays with the same schema. */
struct ArrowArrayStream array_stream(test_array *chunks, int chunk_count);
/* Releases whatever has not been moved out. */
void array_release(test_array *array);

#endif
