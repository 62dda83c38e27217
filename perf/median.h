/* The median of measured times, for the benchmarks that are written in C. */
#ifndef RF_PERF_MEDIAN_H
#define RF_PERF_MEDIAN_H

#include <stdint.h>
#include <stdlib.h>

static inline int compare_int64(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Leaves the times sorted. */
static inline int64_t median_of(int64_t *times, size_t count) {
    qsort(times, count, sizeof *times, compare_int64);
    return times[count / 2];
}

#endif
