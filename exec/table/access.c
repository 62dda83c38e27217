/* Measuring reads by position, and deciding when a step is due. */
#include "exec/table/access.h"

#include <stdlib.h>

#include "exec/session.h"
#include "exec/table/stored.h"

enum {
    SECOND = 1000000000,
    /* A call has a fixed cost that no layout changes, so a smaller one counts as this many reads.
     */
    FEWEST_READS_PER_CALL = 32,
    FALLBACK_WINDOWS = 8,
    MOST_DOUBTS = 40
};

/* A cache stays only if it takes at most this share of the time that the index took. */
static const double HELPFUL_SHARE = 0.8;

const char *const rf_rung_names[] = {"direct", "search", "index", "cache"};

static int64_t system_clock(void *state) {
    (void)state;
    return rf_now();
}

static void destroy_lock(void *lock) {
    pthread_mutex_destroy(lock);
}

rf_status rf_monitor_create(rf_context *cx, rf_arena *arena, const rf_session_options *options,
                            rf_monitor **out) {
    rf_owner *owner;
    RF_TRY(rf_owner_create_in(cx, arena, &owner));
    RF_NEW(cx, &owner->arena, *out, 1);
    **out = (rf_monitor){.owner = owner,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .threads = options->threads,
                         .clock = options->clock ? options->clock : system_clock,
                         .clock_state = options->clock_state,
                         .cache_limit = options->cache_limit};
    return rf_arena_defer(cx, &owner->arena, destroy_lock, &(*out)->lock);
}

int64_t rf_access_now(const rf_table *table) {
    const rf_monitor *monitor = table->stored ? table->stored->monitor : NULL;
    return monitor ? monitor->clock(monitor->clock_state) : 0;
}

rf_rung rf_access_rung(const rf_access *access, const rf_table_column *column) {
    if (column->run_count == 0)
        return RF_RUNG_DIRECT;
    if (access && access->cache)
        return RF_RUNG_CACHE;
    return access && access->indexed ? RF_RUNG_INDEX : RF_RUNG_SEARCH;
}

void rf_access_log(rf_access *access, rf_event_kind kind, int64_t bytes) {
    rf_event *event = (rf_event *)((char *)access->events.data + access->events.size);
    *event = (rf_event){.kind = kind,
                        .random_reads = access->random_reads,
                        .bytes = bytes,
                        .p95_ns = access->p95_ns};
    access->events.size += sizeof *event;
    access->open_reads = access->open_nanoseconds = access->windows = 0;
    access->sample_count = 0;
}

void rf_access_evict(rf_monitor *monitor, rf_access *access) {
    if (!access->cache)
        return;
    rf_access **link = &monitor->cached;
    while (*link != access)
        link = &(*link)->next_cached;
    *link = access->next_cached;
    monitor->cached_bytes -= access->cache_bytes;
    rf_owner_release(access->cache->owner);
    access->cache = NULL;
    access->doubts = (int)rf_min64(access->doubts + 1, MOST_DOUBTS);
    rf_access_log(access, RF_EVENT_EVICT, access->cache_bytes);
}

void rf_access_forget(rf_monitor *monitor, rf_access *access) {
    rf_access_evict(monitor, access);
    rf_owner_release(access->index_owner);
    *access = (rf_access){.sorted_reads = access->sorted_reads,
                          .random_reads = access->random_reads,
                          .p95_ns = access->p95_ns,
                          .doubts = access->doubts,
                          .events = access->events};
}

void rf_monitor_sweep(rf_monitor *monitor) {
    if (monitor->cached_bytes == 0)
        return;
    const int64_t now = monitor->clock(monitor->clock_state);
    pthread_mutex_lock(&monitor->lock);
    for (rf_access *access = monitor->cached, *next; access; access = next) {
        next = access->next_cached;
        if (now - access->last_used >= (int64_t)RF_CACHE_IDLE_SECONDS * SECOND)
            rf_access_evict(monitor, access);
    }
    pthread_mutex_unlock(&monitor->lock);
}

rf_status rf_access_route(rf_context *cx, rf_arena *arena, const rf_table *table, int column,
                          bool is_use, rf_route *out) {
    const rf_table_column *stored = &table->columns[column];
    *out = (rf_route){rf_access_rung(NULL, stored), stored->chunks, stored->chunk_count, NULL};
    if (!table->stored || out->rung == RF_RUNG_DIRECT)
        return RF_OK;
    rf_monitor *monitor = table->stored->monitor;
    const int64_t now = is_use && monitor->cached_bytes ? rf_access_now(table) : INT64_MIN;
    rf_status status = RF_OK;
    pthread_mutex_lock(&monitor->lock);
    rf_access *access = rf_stored_access(table, column);
    out->rung = rf_access_rung(access, stored);
    if (out->rung == RF_RUNG_CACHE) {
        access->last_used = rf_max64(access->last_used, now);
        *out = (rf_route){RF_RUNG_CACHE, access->cache->chunks, access->cache->chunk_count,
                          access->cache};
        status = rf_arena_hold(cx, arena, access->cache->owner);
    } else if (out->rung == RF_RUNG_INDEX) {
        out->chunks = access->indexed;
        status = rf_arena_hold(cx, arena, access->index_owner);
    }
    pthread_mutex_unlock(&monitor->lock);
    return status;
}

static int compare_samples(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Whether these reads complete a window. */
static bool add_reads(rf_access *access, int64_t count, int64_t nanoseconds) {
    access->open_reads += rf_max64(count, FEWEST_READS_PER_CALL);
    access->open_nanoseconds += nanoseconds;
    if (access->open_reads < RF_SAMPLE_READS)
        return false;
    access->samples[access->sample_count++] =
        (float)access->open_nanoseconds / (float)access->open_reads;
    access->open_reads = access->open_nanoseconds = 0;
    if (access->sample_count < RF_WINDOW_SAMPLES)
        return false;
    qsort(access->samples, RF_WINDOW_SAMPLES, sizeof *access->samples, compare_samples);
    access->p95_ns = access->samples[(RF_WINDOW_SAMPLES * 95 + 99) / 100 - 1];
    access->median_ns = access->samples[RF_WINDOW_SAMPLES / 2];
    access->sample_count = 0;
    return true;
}

/* What a complete window calls for. */
static rf_event_kind judge(rf_monitor *monitor, rf_access *access, rf_rung rung, double budget,
                           int64_t now) {
    if (rung == RF_RUNG_CACHE && access->median_ns > HELPFUL_SHARE * access->median_before_cache) {
        rf_access_evict(monitor, access);
        access->doubts = (int)rf_min64(access->doubts + 3, MOST_DOUBTS);
        return RF_EVENT_NONE;
    }
    if (rung == RF_RUNG_DIRECT || (rung != RF_RUNG_CACHE && access->p95_ns <= budget)) {
        access->windows = 0;
        return RF_EVENT_NONE;
    }
    if (access->windows++ == 0)
        access->since = now;
    const bool is_lasting = access->windows >= FALLBACK_WINDOWS &&
                            now - access->since >= (int64_t)RF_FALLBACK_SECONDS * SECOND;
    if (rung == RF_RUNG_CACHE)
        return is_lasting ? RF_EVENT_FALLBACK : RF_EVENT_NONE;
    if (access->windows < INT64_C(1) << access->doubts)
        return RF_EVENT_NONE;
    if (rung == RF_RUNG_SEARCH)
        return RF_EVENT_INDEX;
    /* A column that is too large to try in a cache has only its slowness to go by. */
    const bool was_tried = access->median_before_cache > 0;
    return is_lasting && !was_tried && access->median_ns > budget ? RF_EVENT_FALLBACK
                                                                  : RF_EVENT_CACHE;
}

void rf_access_record(rf_context *cx, const rf_table *table, int column, rf_rung rung,
                      int64_t count, bool are_sorted, int64_t start) {
    if (!table->stored)
        return;
    rf_monitor *monitor = table->stored->monitor;
    const int64_t now = rf_access_now(table);
    rf_event_kind step = RF_EVENT_NONE;
    pthread_mutex_lock(&monitor->lock);
    rf_access *access = rf_stored_access(table, column);
    if (access)
        *(are_sorted ? &access->sorted_reads : &access->random_reads) += count;
    if (access && !are_sorted && rung == rf_access_rung(access, &table->columns[column]) &&
        add_reads(access, count, now - start))
        step = judge(monitor, access, rung, rf_policy_budget(&table->stored->policy), now);
    pthread_mutex_unlock(&monitor->lock);
    if (step == RF_EVENT_NONE || rf_access_take_step(cx, table, column, step))
        return;
    pthread_mutex_lock(&monitor->lock);
    access->doubts = (int)rf_min64(access->doubts + 1, MOST_DOUBTS);
    pthread_mutex_unlock(&monitor->lock);
}

void rf_access_want_index(rf_context *cx, const rf_table *table, int column) {
    if (table->stored && table->columns[column].run_count)
        (void)rf_access_take_step(cx, table, column, RF_EVENT_INDEX);
}

rf_status rf_table_prefer_rows(rf_context *cx, rf_arena *arena, const rf_table *table,
                               const int *columns, int column_count, const rf_table **out) {
    *out = table;
    if (!table->stored || table->stored->monitor->cached_bytes == 0)
        return RF_OK;
    rf_table_column *all;
    RF_TRY(rf_table_copy_columns(cx, arena, table, &all));
    for (int i = 0; i < column_count; i++) {
        rf_route route;
        RF_TRY(rf_access_route(cx, arena, table, columns[i], true, &route));
        if (route.cache)
            all[columns[i]] = *route.cache;
    }
    return rf_table_make(cx, arena, table->name, table->stored, table->row_count, all,
                         table->column_count, out);
}
