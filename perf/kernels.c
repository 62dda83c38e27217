/* Times each public kernel from C, on jemalloc and on operands that were validated beforehand.
 *
 *     perf_kernels LEVEL STATE ROWS [KERNEL]
 *
 * Each file holds raw int64 values: two columns, and row numbers to take. kernels.py writes them,
 * and puts these times beside those from Python and of Arrow C++. A kernel that is named runs alone
 * and for longer, for a profiler. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/base/context.h"
#include "perf/median.h"
#include "runfold/jemalloc.h"
#include "runfold/kernels.h"

enum { LEAST_REPEATS = 5, MOST_REPEATS = 1001, NANOS_PER_KERNEL = 50000000 };

static rf_error error;
static const char *only;

static void check(rf_status status) {
    if (status != RF_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static rf_series *read_series(rf_memory *memory, const char *path, bool sorted) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    if (!file) {
        perror(path);
        exit(1);
    }
    int64_t *values = malloc((size_t)facts.st_size);
    const size_t count =
        fread(values, sizeof *values, (size_t)facts.st_size / sizeof *values, file);
    (void)fclose(file);
    if (sorted)
        qsort(values, count, sizeof *values, compare_int64);
    rf_series *series;
    check(rf_series_from_values(memory, "l", values, (int64_t)count, &series, &error));
    free(values);
    return series;
}

typedef struct stopwatch {
    const char *name;
    int64_t times[MOST_REPEATS + 1], total, started;
    int count;
    rf_series *out;
} stopwatch;

/* Ends one repeat and starts the next, or prints the median in milliseconds. The first warms up. */
static bool repeats(stopwatch *watch) {
    if (only && strcmp(only, watch->name) != 0)
        return false;
    rf_series_release(watch->out);
    watch->out = NULL;
    if (watch->started)
        watch->total += watch->times[watch->count++] = rf_now() - watch->started;
    if (watch->count <= LEAST_REPEATS ||
        (watch->total < NANOS_PER_KERNEL * (only ? 10 : 1) && watch->count <= MOST_REPEATS)) {
        watch->started = rf_now();
        return true;
    }
    const int64_t median = median_of(watch->times + 1, (size_t)watch->count - 1);
    printf("%s\t%.6f\n", watch->name, (double)median / 1e6);
    return false;
}

#define TIME(label, call)                                                                          \
    for (stopwatch watch = {.name = (label)}; repeats(&watch);)                                    \
    check(call)

static rf_status validate(const rf_series *series, rf_memory *memory, rf_series **out) {
    struct ArrowSchema schema;
    struct ArrowArray array;
    check(rf_series_to_array(series, &schema, &array, &error));
    const rf_status status = rf_series_from_array(memory, &schema, &array, out, &error);
    schema.release(&schema);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        (void)fputs("usage: perf_kernels LEVEL STATE ROWS [KERNEL]\n", stderr);
        return 2;
    }
    only = argv[4];
    const rf_allocator allocator = rf_jemalloc_allocator();
    rf_memory *memory;
    check(rf_memory_create(&allocator, 0, &memory, &error));
    rf_series *flat = read_series(memory, argv[1], false), *x, *twin, *state, *mask, *flat_mask;
    rf_series *flat_state = read_series(memory, argv[2], false);
    rf_series *scattered = read_series(memory, argv[3], false);
    rf_series *rising = read_series(memory, argv[3], true);
    const int64_t row_count = rf_series_describe(flat).row_count;
    check(rf_series_encode(flat, NULL, &x, &error));
    check(rf_series_encode(flat, NULL, &twin, &error));
    check(rf_series_encode(flat_state, NULL, &state, &error));
    check(rf_series_compare_scalar(state, "<", rf_scalar_integer(8), &mask, &error));
    check(rf_series_decode(mask, &flat_mask, &error));
    bool equal;
    int64_t count;

    TIME("copy", rf_series_concat((const rf_series *[]){flat}, 1, &watch.out, &error));
    TIME("encode", rf_series_encode(flat, NULL, &watch.out, &error));
    TIME("decode", rf_series_decode(x, &watch.out, &error));
    TIME("take, scattered", rf_series_take(x, scattered, &watch.out, &error));
    TIME("take, rising", rf_series_take(x, rising, &watch.out, &error));
    TIME("validate", validate(x, memory, &watch.out));
    TIME("equals", rf_series_equals(x, twin, &equal, &error));
    TIME("slice", rf_series_slice(x, row_count / 4, row_count / 2, &watch.out, &error));
    TIME("concat", rf_series_concat((const rf_series *[]){x, twin}, 2, &watch.out, &error));
    TIME("filter, REE mask", rf_series_filter(x, mask, &watch.out, &error));
    TIME("filter, flat mask", rf_series_filter(x, flat_mask, &watch.out, &error));
    TIME("compare, scalar",
         rf_series_compare_scalar(x, "<", rf_scalar_integer(500000), &watch.out, &error));
    TIME("compare, column", rf_series_compare(x, "<", state, &watch.out, &error));
    TIME("add, column", rf_series_arithmetic(x, "+", state, &watch.out, &error));
    TIME("is_null", rf_series_is_null(x, &watch.out, &error));
    TIME("count", rf_series_count(x, &count, &error));
    TIME("sum", rf_series_sum(x, &watch.out, &error));
    TIME("min", rf_series_min(x, &watch.out, &error));
    TIME("max", rf_series_max(x, &watch.out, &error));

    rf_series *const all[] = {flat, x, twin, state, mask, flat_mask, flat_state, scattered, rising};
    for (int i = 0; i < RF_COUNT_OF(all); i++)
        rf_series_release(all[i]);
    rf_memory_release(memory);
    return 0;
}
