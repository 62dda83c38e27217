#include "kernels/encoding/cost.h"

bool rf_runs_are_too_short(const rf_type *type, int64_t row_count, int64_t run_count,
                           int meeting_count) {
    return meeting_count > 1 && type->lane != RF_LANE_STRING && row_count / 2 < run_count;
}
