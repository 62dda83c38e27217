/* Where the kernels and operators change tactics. Each comment names the case of `./dev bench` to
 * watch when changing it. The encoding chooser's costs are in kernels/encoding/. */
#ifndef RF_KERNELS_BASE_THRESHOLDS_H
#define RF_KERNELS_BASE_THRESHOLDS_H

enum {
    /* Entries of a column in one batch: few enough for a query's scratch space to stay in the L2
     * cache, and enough to hide the cost of a pull. (TPC-H Q1 and Q6) */
    RF_BATCH_ENTRIES = 16384,
    /* Flat columns come in batches up to this many times longer while a predicate on runs keeps
     * ruling most rows out, since only the spans are read. (sum(reading), L = 32; Q6, sorted) */
    RF_BATCH_STRETCH = 4,
    /* Batches in a morsel, the unit of work that a thread takes from a scan. Once there are enough
     * to share out evenly, they get longer. (TPC-H and count, two threads) */
    RF_MORSEL_BATCHES = 8,
    RF_ENOUGH_MORSELS = 64,
    RF_LONG_MORSEL_BATCHES = 32,

    /* Expressions read only the selected rows, copied out, when at most one in this many is
     * selected by a mask. A cheap predicate gains later than arithmetic does. (TPC-H Q6, Q12) */
    RF_PACK_FOR_PREDICATE = 32,
    RF_PACK_FOR_VALUES = 4,
    /* Under spans, and for costly functions, they do unless 7 in 8 are selected. (Q1, sorted) */
    RF_PACK_UNLESS_ALL_BUT = 8,
    /* Packing gathers by position when at most one row in this many is selected, and else
     * compresses whole blocks. (sum(reading), L = 1) */
    RF_GATHER_BELOW = 24,
    /* A predicate on the rows inside spans leaves spans again if they stay this far apart on
     * average, as they do in a column that is sorted within the spans. (Q6, sorted) */
    RF_ROWS_PER_REFINED_SPAN = 128,
    /* Runs up to this mean length are weighed against spans by counting bits, 64 rows to a step,
     * instead of by merging ends. (filtered sum, L = 32) */
    RF_MASK_ROWS_PER_RUN = 128,

    /* The mean rows in a run of group keys from which reducing each run beats scattering its rows.
     * (GROUP BY state over reading) */
    RF_SEGMENT_ROWS = 24,
    /* One masked reduction for each group beats scattering up to a group for every this many bytes
     * of a SIMD register. (TPC-H Q1) */
    RF_REGISTER_BYTES_PER_MASKED_GROUP = 6,
    /* An array from keys to groups may have this many slots for each key looked up since the last
     * one was made, so that clearing it never dominates; and this many at most. (GROUP BY level) */
    RF_INDEX_SLOTS_PER_KEY = 8,
    RF_INDEX_SLOTS = 1 << 24,
    /* Counts of up to this many groups stay in the cache unasked. (group by, many dense keys) */
    RF_CACHED_STATES = 1 << 16,
    /* GROUP BY turns to partitions once a thread has this many batches of groups, and three in four
     * rows of a batch were still hashed and new. (group by, many sparse keys) */
    RF_CACHED_GROUP_BATCHES = 8,
    /* The rows that wait in partitions may take this much for each entry of a batch: 256 MiB. */
    RF_WAITING_BYTES_PER_BATCH_ENTRY = 16384,
};

#endif
