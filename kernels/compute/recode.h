/* Giving one batch of a column the encoding that the next step is fastest on. The values stay. */
#ifndef RF_KERNELS_COMPUTE_RECODE_H
#define RF_KERNELS_COMPUTE_RECODE_H

#include "kernels/column/column.h"

/* For runs that are about to be spread: makes their distinct values a dictionary, unless they are
 * small numbers already or the runs are short. What is spread is then codes, and each value is
 * hashed once for its run instead of once for each row. */
RF_MUST_CHECK rf_status rf_code_runs(rf_context *cx, rf_arena *arena, rf_column *column);

/* Gives runs to all of the flat columns if each turns out to have long ones, as a timestamp cut to
 * the hour does. A look at their first rows rules out most that do not. */
RF_MUST_CHECK rf_status rf_find_long_runs(rf_context *cx, rf_arena *arena, rf_column *columns,
                                          int column_count);

#endif
