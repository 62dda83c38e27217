/* A series, and the frame that every public kernel runs in.
 *
 * A kernel starts a job, walks its operands a cache-sized window at a time, hands each window to
 * the same code that the operators use, and appends what comes out to a builder. So its working
 * memory does not grow with its input, and on any failure the job frees everything. */
#ifndef RF_KERNELS_API_SERIES_H
#define RF_KERNELS_API_SERIES_H

#include "kernels/column/builder.h"
#include "kernels/encoding/take.h"
#include "runfold/kernels.h"

struct rf_series {
    /* A series that shares another's arrays, or only their values, holds the owner of those and not
     * the other series. So slices of slices do not make a chain. */
    rf_owner *owner, *arrays_owner, *values_owner;
    const rf_simd *simd;
    rf_array model; /* of every chunk */
    rf_chunk *chunks;
    int64_t chunk_count, row_count;
    rf_short_text type_name;
    const char *format;
    int64_t counters[RF_COUNTER_COUNT]; /* of the job that made it */
};

typedef struct rf_job {
    rf_context cx;
    rf_arena plan;    /* until the job ends */
    rf_arena scratch; /* for one window */
    rf_series *result;
    rf_arena *arena; /* the result's */
} rf_job;

/* Whatever these give, rf_job_finish must follow. `first` lends its memory and instruction set. */
RF_MUST_CHECK rf_status rf_job_start(rf_job *job, const rf_series *first, rf_error *error);
RF_MUST_CHECK rf_status rf_job_start_in(rf_job *job, rf_memory *memory, rf_error *error);
/* Gives `status` back. `out` is NULL for a kernel that makes no series. */
RF_MUST_CHECK rf_status rf_job_finish(rf_job *job, rf_status status, rf_series **out);

/* The body of a public kernel; `work` is a call that takes `&job`. */
#define RF_RUN_JOB(first, work, out, error)                                                        \
    rf_job job;                                                                                    \
    const rf_status started = rf_job_start(&job, first, error);                                    \
    return rf_job_finish(&job, started == RF_OK ? (work) : started, out)

/* Refuses a NULL operand. */
RF_MUST_CHECK rf_status rf_series_check(rf_context *cx, const rf_series *series);
/* And one whose length is not that of `first`. */
RF_MUST_CHECK rf_status rf_series_check_pair(rf_context *cx, const rf_series *first,
                                             const rf_series *second);

/* Making the result. */

/* Its chunks are those of `arrays` that have rows. The result's arena must keep them. */
RF_MUST_CHECK rf_status rf_job_set(rf_job *job, const rf_array *model, const rf_array *arrays,
                                   int64_t array_count);
/* The same chunks as `series`. */
RF_MUST_CHECK rf_status rf_job_share(rf_job *job, const rf_series *series);
/* A builder for it, with a copy of `type`, and the end of that builder. */
RF_MUST_CHECK rf_status rf_job_builder(rf_job *job, const rf_type *type, rf_storage storage,
                                       rf_builder **out);
RF_MUST_CHECK rf_status rf_job_build(rf_job *job, rf_builder *builder);
/* All rows of `parts`, in one chunk. */
RF_MUST_CHECK rf_status rf_job_join(rf_job *job, const rf_series *const *parts, int64_t part_count,
                                    rf_storage storage);

/* The same, in the encoding that rf_series_concat promises. */
RF_MUST_CHECK rf_status rf_job_concat(rf_job *job, const rf_series *const *parts,
                                      int64_t part_count);

/* Record batches: flat structs that have fields and no nulls. */

bool rf_are_batches(const rf_series *const *parts, int64_t part_count);
/* One column, for reading during the job. */
RF_MUST_CHECK rf_status rf_series_column(rf_job *job, const rf_series *batches, int column,
                                         const rf_series **out);
/* Makes the job's result, in one array. */
typedef rf_status (*rf_parts_kernel)(rf_job *job, const rf_series *const *parts, int64_t part_count,
                                     const void *argument);
/* The result is one batch of what `kernel` makes of each column. */
RF_MUST_CHECK rf_status rf_job_by_column(rf_job *job, const rf_series *const *parts,
                                         int64_t part_count, rf_parts_kernel kernel,
                                         const void *argument);

/* Reading one or two series of the same length in step. Start with (rf_walk){.series = {a, b}}. */
typedef struct rf_walk {
    const rf_series *series[2];
    int64_t next_chunk[2];
    rf_array_reader readers[2];
    int64_t row, row_count; /* of the window */
} rf_walk;

/* Moves to the next rows that lie in one chunk and one batch of entries in each series, and resets
 * the job's scratch space. False at the end. */
bool rf_walk_next(rf_job *job, rf_walk *walk);
RF_MUST_CHECK rf_status rf_walk_column(rf_job *job, const rf_walk *walk, int operand,
                                       rf_column *out);

#endif
