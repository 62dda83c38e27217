/* A survey: the exact statistics of a whole column, from one pass over its maximal runs. */
#ifndef RF_EXEC_TABLE_SURVEY_H
#define RF_EXEC_TABLE_SURVEY_H

#include "exec/table/table.h"
#include "kernels/compute/groups.h"

enum { RF_SURVEYED_VALUES = 1 << 16 };

typedef struct rf_survey {
    rf_profile profile; /* with the width of the type's own lane */
    rf_bounds bounds;
    int64_t histogram[RF_HISTOGRAM_SIZE];
    /* The values that are not null. If they are too many it is NULL, and their count an estimate.
     */
    rf_groups *values;
} rf_survey;

/* It collects at most about `most_values` distinct values, in `arena`. */
RF_MUST_CHECK rf_status rf_survey_column(rf_context *cx, rf_arena *arena,
                                         const rf_table_column *column, int64_t most_values,
                                         rf_survey *out);

#endif
