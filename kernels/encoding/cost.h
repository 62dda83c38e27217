/* The cost model: what a column takes in bytes and in time under each encoding. */
#ifndef RF_KERNELS_ENCODING_COST_H
#define RF_KERNELS_ENCODING_COST_H

#include "kernels/base/type.h"

/* Whether decoding a column of `row_count` rows in `run_count` runs, and then working on its rows,
 * is cheaper than working on its runs. `meeting_count` is the number of columns, this one
 * included, that are combined row by row above: 1 for a filter or a sum of this column alone. */
bool rf_runs_are_too_short(const rf_type *type, int64_t row_count, int64_t run_count,
                           int meeting_count);

#endif
