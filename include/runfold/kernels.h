/* Kernels on Arrow columns: flat, dictionary, run-end encoded (REE) or REE over a dictionary.
 *
 * They work on a series: an Arrow array, or a stream of chunks, that was validated once and is not
 * copied. A series never changes, so any number of threads may read it. Each kernel gives a new
 * one, which takes its memory where the first operand does and is released on its own, in any
 * order. On failure `*out` is NULL.
 *
 * The time follows runs wherever the operands have runs. REE results have offset 0, their last end
 * at their length and as many values as ends. Ends, and offsets of strings and lists, are widened
 * where the result needs it: a string result past 2 GiB is a large string.
 *
 * Record batches are structs without nulls. Slice, concat, filter, equals, decode and adapt work on
 * them column by column, so that columns keep their encodings. */
#ifndef RUNFOLD_KERNELS_H
#define RUNFOLD_KERNELS_H

#include "runfold/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RF_KERNEL RF_API RF_MUST_CHECK rf_status

typedef struct rf_series rf_series;

/* In and out. `memory` may be NULL. A type that Runfold lacks is refused here, by name. */

/* Validates `array` in full and moves it. `schema` stays the caller's. */
RF_KERNEL rf_series_from_array(rf_memory *memory, const struct ArrowSchema *schema,
                               struct ArrowArray *array, rf_series **out, rf_error *error);
/* Reads `stream` to its end. Each of its arrays is a chunk; record batches are structs. */
RF_KERNEL rf_series_from_stream(rf_memory *memory, struct ArrowArrayStream *stream, rf_series **out,
                                rf_error *error);
/* Copies a C array of numbers or temporal values, such as int64_t for the format "l". */
RF_KERNEL rf_series_from_values(rf_memory *memory, const char *format, const void *values,
                                int64_t row_count, rf_series **out, rf_error *error);
/* One run. */
RF_KERNEL rf_series_repeat(rf_memory *memory, rf_scalar value, int64_t row_count, rf_series **out,
                           rf_error *error);
RF_API void rf_series_release(rf_series *series); /* NULL is allowed */

/* The series as it is encoded. Only several chunks are copied, to join them. `schema` or `array`
 * may be NULL. For a reader that takes less, call rf_series_adapt first. */
RF_KERNEL rf_series_to_array(const rf_series *series, struct ArrowSchema *schema,
                             struct ArrowArray *array, rf_error *error);
/* Its chunks, none copied. */
RF_KERNEL rf_series_to_stream(const rf_series *series, struct ArrowArrayStream *out,
                              rf_error *error);
/* The series in a form that `consumer` reads (NULL: flat). It is shared if it has one already. If
 * `requested` is not NULL and has the same logical type, its encoding is taken instead. */
RF_KERNEL rf_series_adapt(const rf_series *series, const rf_consumer *consumer,
                          const struct ArrowSchema *requested, rf_series **out, rf_error *error);

typedef struct rf_series_info {
    const char *type;     /* the logical type, such as "int32"; valid as long as the series */
    const char *format;   /* the same as an Arrow format string */
    const char *encoding; /* "flat", "dict", "ree" or "ree-dict" */
    int run_end_width;    /* in bits; 0 without runs */
    int64_t row_count, chunk_count;
    int64_t run_count; /* as stored; without runs, the rows */
    int64_t bytes, index_bytes;
    /* What the kernel that made it did: */
    int64_t decodes, rows_decoded, bytes_decoded; /* runs turned into rows of the result */
    int64_t rows_expanded;                        /* runs spread into scratch space */
    int64_t cursor_reads, search_reads, index_reads;
} rf_series_info;

RF_API rf_series_info rf_series_describe(const rf_series *series);

/* Encoding. */

typedef struct rf_encode_options {
    bool dictionary;   /* REE over a dictionary */
    bool without_runs; /* with `dictionary`: a plain dictionary array */
    int run_end_width; /* the narrowest to use: 16, 32 or 64; 0 is 32 */
} rf_encode_options;

/* Merges equal neighbours, nulls included. Floats are equal if their bits are. */
RF_KERNEL rf_series_encode(const rf_series *series, const rf_encode_options *options,
                           rf_series **out, rf_error *error);
/* Flat: neither runs nor a dictionary. */
RF_KERNEL rf_series_decode(const rf_series *series, rf_series **out, rf_error *error);
/* Whether both have the same type and would decode to the same rows, floats bit for bit. */
RF_KERNEL rf_series_equals(const rf_series *a, const rf_series *b, bool *out, rf_error *error);

/* Choosing rows. */

/* Shares the values. A range that passes the end is RF_ERROR_RANGE. */
RF_KERNEL rf_series_slice(const rf_series *series, int64_t first_row, int64_t row_count,
                          rf_series **out, rf_error *error);
/* One or more series of one type. The result has runs if any part has, with equal neighbours
 * merged, and one dictionary if every part has one. */
RF_KERNEL rf_series_concat(const rf_series *const *parts, int64_t part_count, rf_series **out,
                           rf_error *error);
/* The rows in which the boolean `mask` is true, in the encoding of `series`. */
RF_KERNEL rf_series_filter(const rf_series *series, const rf_series *mask, rf_series **out,
                           rf_error *error);
/* The rows at the integers `indices`. A null takes a null; a row that does not exist is
 * RF_ERROR_RANGE. The result has runs if `indices` has, and a dictionary if `series` has. Rising
 * indices use a cursor, a few scattered ones binary search, and many a sparse index. */
RF_KERNEL rf_series_take(const rf_series *series, const rf_series *indices, rf_series **out,
                         rf_error *error);

/* Computing. Operands have one length, and are cast to a common type as in SQL. A null operand
 * gives a null. The result has runs if all operands have; a scalar counts as one run. */

/* `op` is one of = != < <= > >=. NaN equals NaN and is the greatest; -0.0 equals 0.0. */
RF_KERNEL rf_series_compare(const rf_series *a, const char *op, const rf_series *b, rf_series **out,
                            rf_error *error);
RF_KERNEL rf_series_compare_scalar(const rf_series *a, const char *op, rf_scalar b, rf_series **out,
                                   rf_error *error);
/* `op` is one of + - * /. Overflow is an error, and division gives float64. */
RF_KERNEL rf_series_arithmetic(const rf_series *a, const char *op, const rf_series *b,
                               rf_series **out, rf_error *error);
RF_KERNEL rf_series_arithmetic_scalar(const rf_series *a, const char *op, rf_scalar b,
                                      rf_series **out, rf_error *error);
RF_KERNEL rf_series_is_null(const rf_series *series, rf_series **out, rf_error *error);

/* Reducing. Nulls are skipped, also those in runs and in dictionaries. */

RF_KERNEL rf_series_count(const rf_series *series, int64_t *out, rf_error *error);
RF_KERNEL rf_series_null_count(const rf_series *series, int64_t *out, rf_error *error);
/* These give a series of one row, for rf_series_get, which is null if there is no value. Integers
 * and decimals sum exactly, to decimal128(38, scale). */
RF_KERNEL rf_series_sum(const rf_series *series, rf_series **out, rf_error *error);
RF_KERNEL rf_series_min(const rf_series *series, rf_series **out, rf_error *error);
RF_KERNEL rf_series_max(const rf_series *series, rf_series **out, rf_error *error);

/* Reading single values. Structs and lists are RF_ERROR_TYPE. */

/* Text points into the series. Decimals, and integers past 64 bits, have their nearest value in
 * `real` and their text in `digits`; those without a fraction that fit are RF_SCALAR_INTEGER. */
typedef struct rf_cell {
    rf_scalar value;
    int64_t stored; /* a temporal value in its type's own unit; `value` is cut to microseconds */
    char digits[48];
} rf_cell;

/* By binary search, or through the series' index. */
RF_KERNEL rf_series_get(const rf_series *series, int64_t row, rf_cell *out, rf_error *error);
/* The same series with a sparse index of at most `max_bytes`, for rf_series_get and
 * rf_series_take. 0 asks for the fastest, at most 12 bytes a run. See `index_bytes`. */
RF_KERNEL rf_series_index(const rf_series *series, int64_t max_bytes, rf_series **out,
                          rf_error *error);

/* A place in a series, for reads in order: start with (rf_cursor){series}. It owns nothing. */
typedef struct rf_cursor {
    const rf_series *series;
    int64_t run_end;    /* after a read: the row after the run that it fell in */
    int64_t chunk, run; /* private */
} rf_cursor;

/* Constant time for a row in the same run or the next, so reading at `run_end` visits each run
 * once. Any other row is found too. */
RF_KERNEL rf_cursor_get(rf_cursor *cursor, int64_t row, rf_cell *out, rf_error *error);

#undef RF_KERNEL

#ifdef __cplusplus
}
#endif
#endif
