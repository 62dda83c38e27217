/* The names of a context's counters, for statistics and plans. */
#ifndef RF_KERNELS_BASE_COUNTERS_H
#define RF_KERNELS_BASE_COUNTERS_H

#include "kernels/base/context.h"

/* As in "rows_decoded". */
static inline const char *rf_counter_name(rf_counter counter) {
    static const char *const names[] = {
        "decodes",      "rows_decoded", "bytes_decoded", "rows_expanded",    "entries_computed",
        "runs_aligned", "rows_skipped", "rows_packed",   "weighted",         "segmented",
        "scattered",    "keys_hashed",  "keys_indexed",  "rows_partitioned", "entries_sorted",
        "cursor_reads", "search_reads", "index_reads",   "threads_started"};
    _Static_assert(RF_COUNT_OF(names) == RF_COUNTER_COUNT, "each counter has a name, in its order");
    return names[counter];
}

#endif
