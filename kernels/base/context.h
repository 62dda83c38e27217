/* What one thread carries through a call: its allocator, its SIMD table, where its error goes and
 * the counters that tell which paths ran. A context owns nothing and belongs to one thread. */
#ifndef RF_KERNELS_BASE_CONTEXT_H
#define RF_KERNELS_BASE_CONTEXT_H

#include <stdatomic.h>

#include "runfold/base.h"
#include "simd/simd.h"

/* Returns from the calling function if `call` fails. */
#define RF_TRY(call)                                                                               \
    do {                                                                                           \
        const rf_status tried_ = (call);                                                           \
        if (__builtin_expect(tried_ != RF_OK, 0))                                                  \
            return tried_;                                                                         \
    } while (0)

/* Records a message and gives `status`: `return RF_FAIL(cx, RF_ERROR_RANGE, "row %d", row);` */
#define RF_FAIL(cx, status, ...) (rf_record_error(cx, status, __VA_ARGS__), (status))

#define RF_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef enum rf_counter {
    RF_COUNTER_DECODES,          /* columns that a MaterializeFlat or the adapter decoded */
    RF_COUNTER_ROWS_DECODED,     /* the rows of those columns */
    RF_COUNTER_BYTES_DECODED,    /* and their size once flat */
    RF_COUNTER_ROWS_EXPANDED,    /* rows that a kernel spread from runs into scratch space */
    RF_COUNTER_ENTRIES_COMPUTED, /* rows, runs or dictionary values given to value kernels */
    RF_COUNTER_RUNS_ALIGNED,     /* runs that came out of merging two lists of ends */
    RF_COUNTER_ROWS_SKIPPED,     /* rows that a scan passed over unread */
    RF_COUNTER_ROWS_PACKED,      /* flat rows copied out from under a selection */
    RF_COUNTER_WEIGHTED,         /* runs aggregated as value x length */
    RF_COUNTER_SEGMENTED,        /* runs of keys whose flat measure was reduced in one go */
    RF_COUNTER_SCATTERED,        /* rows aggregated by a group of their own */
    RF_COUNTER_KEYS_HASHED,      /* keys looked up in a hash table */
    RF_COUNTER_KEYS_INDEXED,     /* keys looked up in an array */
    RF_COUNTER_ROWS_PARTITIONED, /* rows that a GROUP BY dealt into partitions first */
    RF_COUNTER_ENTRIES_SORTED,   /* rows or runs that a sort ordered */
    RF_COUNTER_CURSOR_READS,     /* positions found by walking the runs */
    RF_COUNTER_SEARCH_READS,     /* positions found by binary search */
    RF_COUNTER_INDEX_READS,      /* positions found through a run index */
    RF_COUNTER_THREADS_STARTED,
    RF_COUNTER_COUNT
} rf_counter;

typedef struct rf_context {
    rf_memory *memory;
    const rf_simd *simd;
    rf_error *error;              /* NULL drops the messages */
    const atomic_bool *cancelled; /* NULL if the work cannot be cancelled */
    int64_t counters[RF_COUNTER_COUNT];
    /* Optional, on the caller's thread only: asked between batches whether to go on. */
    rf_status (*poll)(struct rf_context *cx);
    void *poll_state;
} rf_context;

/* A context on the best instruction set. `memory` must not be NULL: see rf_memory_acquire. */
rf_context rf_context_make(rf_memory *memory, rf_error *error);

void rf_record_error(rf_context *cx, rf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Puts words in front of the recorded message, as in "column x: ", and gives `status` back. */
rf_status rf_explain_error(rf_context *cx, rf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

static inline rf_status rf_check_cancelled(rf_context *cx) {
    if (cx->cancelled && atomic_load_explicit(cx->cancelled, memory_order_relaxed))
        return RF_FAIL(cx, RF_ERROR_CANCELLED, "cancelled");
    return cx->poll ? cx->poll(cx) : RF_OK;
}

/* Counters saturate, since a column of a few runs may stand for 2^63 rows. */
static inline void rf_tally(rf_context *cx, rf_counter counter, int64_t amount) {
    if (__builtin_add_overflow(cx->counters[counter], amount, &cx->counters[counter]))
        cx->counters[counter] = INT64_MAX;
}

/* Nanoseconds on a clock that never goes back. */
int64_t rf_now(void);
/* The same to within a few milliseconds, and several times cheaper. */
int64_t rf_roughly_now(void);

#endif
