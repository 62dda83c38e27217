/* The cost model: what a chunk takes in bytes and in time under each encoding. Bytes are counted;
 * times are linear in rows, runs and distinct values, with the factors in cost_factors.h. */
#ifndef RF_KERNELS_ENCODING_COST_H
#define RF_KERNELS_ENCODING_COST_H

#include "kernels/encoding/profile.h"
#include "runfold/tables.h"

/* An rf_encoding is two flags, and 1 << encoding is its member of a field's set of encodings. */
static inline bool rf_encoding_has_codes(rf_encoding encoding) {
    return encoding & RF_ENCODING_DICT;
}

static inline bool rf_encoding_has_runs(rf_encoding encoding) {
    return encoding & RF_ENCODING_REE;
}

/* The first member of a set that is not empty. */
static inline rf_encoding rf_encoding_in(unsigned set) {
    return (rf_encoding)__builtin_ctz(set);
}

/* A distinct count of 0 is taken as 1, which gives the most that a dictionary could gain. */

/* Ends, codes, values, bitmaps and the padding of each buffer. */
double rf_cost_bytes(const rf_profile *profile, rf_encoding encoding);
/* Nanoseconds for each row in a typical filter or aggregate. */
double rf_cost_scan(const rf_profile *profile, rf_encoding encoding);
/* Nanoseconds to give a row to the policy's consumer, beyond those for a flat one. */
double rf_cost_decode(const rf_profile *profile, rf_encoding encoding, const rf_policy *policy);
/* Nanoseconds for one read by position in a large column of such chunks, with a run index. */
double rf_cost_look_up(const rf_profile *profile, rf_encoding encoding);

/* Whether decoding a column of `row_count` rows in `run_count` runs, and then working on its rows,
 * is cheaper than working on its runs. `meeting_count` is the number of columns, this one
 * included, that are combined row by row above: 1 for a filter or a sum of this column alone. */
bool rf_runs_are_too_short(const rf_type *type, int64_t row_count, int64_t run_count,
                           int meeting_count);

#endif
