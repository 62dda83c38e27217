/* Where the kernels and operators change tactics. `./dev bench` is the measure of each; the comment
 * names the case that moves most. The encoding chooser's costs are in kernels/encoding/. */
#ifndef RF_KERNELS_BASE_THRESHOLDS_H
#define RF_KERNELS_BASE_THRESHOLDS_H

enum {
    /* Entries of a column in one batch: few enough for a query's scratch space to stay in the L2
     * cache, and enough to hide the cost of a pull. (TPC-H Q1 and Q6) */
    RF_BATCH_ENTRIES = 8192,
};

#endif
