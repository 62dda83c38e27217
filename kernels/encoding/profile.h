/* Profiles: the statistics of a chunk that its encoding is chosen by.
 *
 *     rows      |....##......|.##.........|........##..|     a window at a random place in each
 * stratum
 *
 * Runs can only be seen in neighbouring rows, so the sample is contiguous windows. Strata spread
 * them over the chunk, and the random places keep them from falling in step with periodic data.
 * The places depend on a seed alone, so the same data always gives the same profile. */
#ifndef RF_KERNELS_ENCODING_PROFILE_H
#define RF_KERNELS_ENCODING_PROFILE_H

#include "kernels/column/column.h"

enum {
    RF_SAMPLE_WINDOWS = 32,
    RF_WINDOW_ROWS = 64,
    RF_LENGTH_CLASSES = 6 /* runs of 1, 2-3, 4-7, 8-15, 16-31 and more rows */
};

/* Types whose values cost about the same to work on. */
typedef enum rf_value_class {
    RF_CLASS_BIT,
    RF_CLASS_INTEGER,
    RF_CLASS_FLOAT,
    RF_CLASS_STRING,
    RF_CLASS_NESTED,
    RF_CLASS_COUNT
} rf_value_class;

typedef struct rf_profile {
    rf_value_class value_class;
    int64_t row_count, null_count;
    int64_t column_rows; /* of the whole column; 0 while more may come */
    int64_t run_count, null_run_count;
    int64_t fewest_runs;    /* the least that the sample makes likely; run_count if that is exact */
    int64_t distinct_count; /* without null; 0 until something estimates it */
    int64_t code_count;     /* of a dictionary shared with other chunks, if that is larger */
    double width;           /* bytes that every value takes: its lane, or its offset */
    double payload;         /* mean further bytes of a value that is not null */
    int64_t lengths[RF_LENGTH_CLASSES]; /* estimated runs in each class */
} rf_profile;

rf_value_class rf_value_class_of(const rf_type *type);
/* The fixed bytes of a value, in the narrowest lane for `narrow` if that is known. */
double rf_value_width(const rf_type *type, rf_bounds narrow);
/* The further bytes of all values of `vector` that are not null. */
RF_MUST_CHECK rf_status rf_vector_payload(rf_context *cx, rf_arena *scratch,
                                          const rf_vector *vector, int64_t *out);

/* Item `index` of a sample of `count` places below `extent`, which rise. count <= extent. */
int64_t rf_sample_place(uint64_t seed, int64_t index, int64_t count, int64_t extent);

/* `column` has no codes, and any runs are maximal. Nulls are counted, and so are the runs of a
 * column that has them. The rest comes from the sample, and the distinct count is left at 0. */
RF_MUST_CHECK rf_status rf_profile_sample(rf_context *cx, rf_arena *scratch,
                                          const rf_column *column, rf_bounds narrow, uint64_t seed,
                                          rf_profile *out);
/* Fills in the distinct count of a column that has been sampled. */
RF_MUST_CHECK rf_status rf_profile_distinct(rf_context *cx, rf_arena *scratch,
                                            const rf_column *column, uint64_t seed,
                                            rf_profile *profile);
/* The distinct values among `population`, of which `sample` is a random part. */
RF_MUST_CHECK rf_status rf_estimate_distinct(rf_context *cx, rf_arena *scratch,
                                             const rf_vector *sample, int64_t population,
                                             int64_t *out);

/* Tight bounds of the values that are not null: [0, 0] if there are none. Unknown unless they are
 * integers that fit 64 bits. One pass. */
RF_MUST_CHECK rf_status rf_vector_valid_bounds(rf_context *cx, rf_arena *scratch,
                                               const rf_vector *vector, rf_bounds *out);
/* Whether integers or strings have no nulls and never fall or, if `strictly`, always rise. It stops
 * soon after the first that does not. */
bool rf_vector_is_sorted(const rf_context *cx, const rf_vector *vector, bool strictly);

#endif
