/* Kernels alone: encode a column, filter it and sum it, all on its runs. */
#include <inttypes.h>
#include <stdio.h>

#include <runfold/runfold.h>

int main(void) {
    const int64_t levels[] = {5, 5, 5, 5, 9, 9, 9, 2, 2, 2};
    rf_series *flat = NULL, *runs = NULL, *mask = NULL, *high = NULL, *sum = NULL;
    rf_cell total;
    rf_error error;
    const bool failed = rf_series_from_values(NULL, "l", levels, 10, &flat, &error) ||
                        rf_series_encode(flat, NULL, &runs, &error) ||
                        rf_series_compare_scalar(runs, ">", rf_scalar_integer(4), &mask, &error) ||
                        rf_series_filter(runs, mask, &high, &error) ||
                        rf_series_sum(high, &sum, &error) || rf_series_get(sum, 0, &total, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        const rf_series_info info = rf_series_describe(high);
        printf("%" PRId64 " rows in %" PRId64 " runs sum to %" PRId64 "\n", info.row_count,
               info.run_count, total.value.integer);
    }
    rf_series *all[] = {flat, runs, mask, high, sum};
    for (int i = 0; i < 5; i++)
        rf_series_release(all[i]);
    return failed;
}
