/* Reads by position, and what is done when they are slow.
 *
 *     search --over budget--> index --over budget--> flat cache --hot for long--> flat for good
 *                               ^                        |
 *                               +---idle, or no faster---+
 *
 * Each step needs a whole window of slow reads. The only step back doubles the evidence that the
 * next cache needs, so a column cannot flap. A column whose index eats its saving skips the cache.
 * Columns that were given or forced in their encoding never take the last step.
 *
 * An index or a cache is immutable, and readers hold it by reference, so a step never disturbs a
 * running query. A step that fails, for want of memory say, is not the query's failure. */
#ifndef RF_EXEC_TABLE_ACCESS_H
#define RF_EXEC_TABLE_ACCESS_H

#include <pthread.h>

#include "exec/table/table.h"

enum {
    RF_SAMPLE_READS = 256, /* a sample is the mean latency of at least these */
    RF_WINDOW_SAMPLES = 20,
    RF_CACHE_IDLE_SECONDS = 10,
    RF_FALLBACK_SECONDS = 30
};

typedef enum rf_rung { RF_RUNG_DIRECT, RF_RUNG_SEARCH, RF_RUNG_INDEX, RF_RUNG_CACHE } rf_rung;

typedef enum rf_event_kind {
    RF_EVENT_SEGMENT, /* a decision that a fallback has replaced since */
    RF_EVENT_INDEX,
    RF_EVENT_CACHE,
    RF_EVENT_EVICT,
    RF_EVENT_FALLBACK,
    RF_EVENT_NONE
} rf_event_kind;

typedef struct rf_event {
    rf_event_kind kind;
    int64_t first_row;
    rf_decision decision;
    int64_t random_reads, bytes; /* so far; of what was built or dropped */
    double p95_ns;
} rf_event;

/* What a session's tables share. Its lock guards every rf_access and every current snapshot. */
typedef struct rf_monitor {
    rf_owner *owner;
    pthread_mutex_t lock;
    int threads;
    int64_t (*clock)(void *state);
    void *clock_state;
    int64_t cache_limit;
    _Atomic int64_t cached_bytes;
    struct rf_access *cached; /* a list */
} rf_monitor;

/* The state of one column. Its index and cache are those of the current snapshot. */
typedef struct rf_access {
    int64_t sorted_reads, random_reads;
    int64_t open_reads, open_nanoseconds; /* of the sample that is not complete */
    float samples[RF_WINDOW_SAMPLES];
    int sample_count;
    double p95_ns, median_ns, median_before_cache;
    int64_t windows, since; /* in a row over the budget, or with the cache; and from when */
    int doubts;             /* the next step needs 2^doubts windows */

    const rf_chunk *indexed;
    rf_owner *index_owner;
    int64_t index_bytes;
    const rf_table_column *cache;
    int64_t cache_bytes, last_used;
    struct rf_access *next_cached;
    rf_buffer events;
} rf_access;

/* How to read a column just now. */
typedef struct rf_route {
    rf_rung rung;
    const rf_chunk *chunks;
    int64_t chunk_count;
    const rf_table_column *cache; /* on that rung */
} rf_route;

extern const char *const rf_rung_names[RF_RUNG_CACHE + 1];

/* `arena` holds it. `options` has its defaults filled in. */
RF_MUST_CHECK rf_status rf_monitor_create(rf_context *cx, rf_arena *arena,
                                          const rf_session_options *options, rf_monitor **out);
/* Drops the caches that have been idle for too long. No thread does this unasked: queries do. */
void rf_monitor_sweep(rf_monitor *monitor);
/* The session's clock, or 0 for a table that belongs to none. */
int64_t rf_access_now(const rf_table *table);

/* `arena` keeps the route. `is_use` postpones the end of a cache. */
RF_MUST_CHECK rf_status rf_access_route(rf_context *cx, rf_arena *arena, const rf_table *table,
                                        int column, bool is_use, rf_route *out);
/* Notes `count` reads that began at `start`, and takes the next step if that is due. */
void rf_access_record(rf_context *cx, const rf_table *table, int column, rf_rung rung,
                      int64_t count, bool are_sorted, int64_t start);
/* Takes the first step without waiting for slow reads. */
void rf_access_want_index(rf_context *cx, const rf_table *table, int column);

/* With the lock held: */

rf_rung rf_access_rung(const rf_access *access, const rf_table_column *column);
/* Drops the index, the cache and the evidence, for a column that is replaced or ends. */
void rf_access_forget(rf_monitor *monitor, rf_access *access);
void rf_access_evict(rf_monitor *monitor, rf_access *access);
/* There must be room for it in `events`. */
void rf_access_log(rf_access *access, rf_event_kind kind, int64_t bytes);

/* Without it. Whether the step could be taken; see steps.c. */
bool rf_access_take_step(rf_context *cx, const rf_table *table, int column, rf_event_kind step);

#endif
