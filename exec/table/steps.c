/* The steps of access.h: building an index, building a flat cache, and falling back to flat.
 *
 * They run on the thread whose reads made them due, with the session's memory. They take the
 * table's writer lock only if it is free, so a query never waits for one. */
#include "exec/table/stored.h"

typedef struct step {
    rf_stored_table *stored;
    const rf_table *table;
    int number;
    const rf_table_column *column;
    rf_access *access;
    /* As they were when the step began: */
    rf_rung rung;
    int64_t index_bytes;
    const rf_table_column *cache;
} step;

/* Room for `count` events, and for the end of a cache, which must not fail. */
static rf_status lock_with_room(rf_context *cx, const step *self, int64_t count) {
    pthread_mutex_lock(&self->stored->monitor->lock);
    const rf_status status =
        rf_buffer_reserve(cx, self->stored->events_arena, &self->access->events,
                          (count + 1) * (int64_t)sizeof(rf_event));
    if (status != RF_OK)
        pthread_mutex_unlock(&self->stored->monitor->lock);
    return status;
}

/* Under the goal of size, an index takes at most a quarter of what its runs take. */
static rf_status add_index(rf_context *cx, rf_arena *arena, const step *self) {
    rf_owner *owner;
    rf_chunk *chunks;
    int64_t bytes = 0;
    RF_TRY(rf_owner_create_in(cx, arena, &owner));
    RF_NEW(cx, &owner->arena, chunks, self->column->chunk_count);
    for (int64_t i = 0; i < self->column->chunk_count; i++) {
        chunks[i] = self->column->chunks[i];
        const rf_array *array = chunks[i].array;
        if (array->layout != RF_LAYOUT_RUNS)
            continue;
        const int64_t most =
            self->stored->policy.goal == RF_GOAL_SIZE ? rf_array_bytes(array) / 4 + 1 : 0;
        RF_TRY(rf_run_index_build(cx, &owner->arena, array, most, &chunks[i].index));
        bytes += chunks[i].index.bytes;
    }
    RF_TRY(lock_with_room(cx, self, 1));
    self->access->indexed = chunks;
    self->access->index_owner = rf_owner_retain(owner);
    self->access->index_bytes = bytes;
    rf_access_log(self->access, RF_EVENT_INDEX, bytes);
    pthread_mutex_unlock(&self->stored->monitor->lock);
    return RF_OK;
}

/* An estimate: every row takes what a stored value takes on average. */
static double flat_bytes(const rf_table_column *column) {
    double bytes = 0;
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_array *array = column->segments[i].array, *values = array;
        while (values->layout == RF_LAYOUT_RUNS || values->layout == RF_LAYOUT_DICTIONARY)
            values = values->children;
        bytes += (double)array->row_count * (double)rf_array_bytes(values) /
                 (double)rf_max64(values->row_count, 1);
    }
    return bytes;
}

/* A step may take at most half of the memory that is free, and leaves the rest to queries. */
static rf_status make_flat(rf_context *cx, rf_arena *arena, const step *self, rf_reason reason,
                           const rf_table_column **out) {
    const rf_table_column *column = self->column;
    if (2 * flat_bytes(column) > (double)(rf_memory_limit(cx->memory) - rf_memory_used(cx->memory)))
        return RF_ERROR_MEMORY;
    const rf_recipe recipe = {.allowed = RF_FLAT, .reason = reason};
    rf_arena *scratch;
    rf_encoder *encoder;
    rf_table_column flat, *kept;
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    RF_TRY(rf_encoder_create(cx, arena, &column->field, &self->stored->policy, &recipe, NULL,
                             &encoder));
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_array *array = column->segments[i].array;
        RF_TRY(rf_encoder_add(cx, scratch, encoder, array, 0, array->row_count));
    }
    RF_TRY(rf_encoder_finish(cx, scratch, encoder, &flat));
    RF_NEW(cx, &flat.owner->arena, kept, 1);
    *kept = flat;
    *out = kept;
    return RF_OK;
}

static void evict_least_recent(rf_monitor *monitor) {
    rf_access *oldest = monitor->cached;
    for (rf_access *access = oldest; access; access = access->next_cached)
        if (access->last_used < oldest->last_used)
            oldest = access;
    rf_access_evict(monitor, oldest);
}

static rf_status add_cache(rf_context *cx, rf_arena *arena, const step *self) {
    rf_monitor *monitor = self->stored->monitor;
    rf_access *access = self->access;
    const rf_table_column *cache;
    if (flat_bytes(self->column) > (double)monitor->cache_limit)
        return RF_ERROR_MEMORY;
    RF_TRY(make_flat(cx, arena, self, RF_REASON_SLOW_READS, &cache));
    const int64_t bytes = rf_table_column_bytes(cache) + 1, now = rf_access_now(self->table);
    if (bytes > monitor->cache_limit)
        return RF_ERROR_MEMORY;
    RF_TRY(lock_with_room(cx, self, 1));
    while (monitor->cached_bytes > monitor->cache_limit - bytes)
        evict_least_recent(monitor);
    rf_owner_retain(cache->owner);
    access->cache = cache;
    access->cache_bytes = bytes;
    access->last_used = now;
    access->median_before_cache = access->median_ns;
    access->next_cached = monitor->cached;
    monitor->cached = access;
    monitor->cached_bytes += bytes;
    rf_access_log(access, RF_EVENT_CACHE, bytes);
    pthread_mutex_unlock(&monitor->lock);
    return RF_OK;
}

static rf_status fall_back(rf_context *cx, rf_arena *arena, const step *self, rf_reason reason) {
    const rf_table_column *old = self->column, *flat = self->cache;
    const rf_table *current = self->stored->current, *next;
    rf_table_column *columns;
    if (!flat)
        RF_TRY(make_flat(cx, arena, self, reason, &flat));
    RF_TRY(rf_table_copy_columns(cx, arena, current, &columns));
    columns[self->number] = *flat;
    RF_TRY(rf_table_make(cx, arena, current->name, self->stored, current->row_count, columns,
                         current->column_count, &next));

    RF_TRY(lock_with_room(cx, self, old->segment_count + 1));
    rf_buffer *events = &self->access->events;
    for (int64_t i = 0; i < old->segment_count; i++, events->size += sizeof(rf_event))
        *(rf_event *)((char *)events->data + events->size) =
            (rf_event){.kind = RF_EVENT_SEGMENT,
                       .first_row = old->segments[i].first_row,
                       .decision = *old->segments[i].decision};
    rf_access_log(self->access, RF_EVENT_FALLBACK, rf_table_column_bytes(flat));
    self->stored->columns[self->number].recipe = (rf_recipe){.allowed = RF_FLAT, .reason = reason};
    pthread_mutex_unlock(&self->stored->monitor->lock);
    rf_stored_publish(self->stored, next);
    return RF_OK;
}

static bool may_fall_back(const step *self) {
    for (int64_t i = 0; i < self->column->segment_count; i++) {
        const rf_decision *decision = self->column->segments[i].decision;
        if (!decision || decision->reason == RF_REASON_FORCED)
            return false;
    }
    return true;
}

static bool saves_too_little(const step *self) {
    return (double)(rf_table_column_bytes(self->column) + self->index_bytes) >
           flat_bytes(self->column) * (1 - rf_policy_min_saving(&self->stored->policy));
}

/* Another thread may have taken the step since it was found due. */
static rf_status take(rf_context *cx, rf_arena *arena, step *self, rf_event_kind kind) {
    rf_status status = RF_OK;
    pthread_mutex_lock(&self->stored->monitor->lock);
    self->access = rf_stored_access(self->table, self->number);
    if (self->access) {
        self->rung = rf_access_rung(self->access, self->column);
        self->index_bytes = self->access->index_bytes;
        self->cache = self->access->cache;
    }
    if (self->cache)
        status = rf_arena_hold(cx, arena, self->cache->owner);
    pthread_mutex_unlock(&self->stored->monitor->lock);
    if (status != RF_OK || !self->access)
        return status;
    if (kind == RF_EVENT_INDEX)
        return self->rung == RF_RUNG_SEARCH ? add_index(cx, arena, self) : RF_OK;
    if (may_fall_back(self) && kind == RF_EVENT_FALLBACK)
        return fall_back(cx, arena, self, RF_REASON_SLOW_READS);
    if (self->rung != RF_RUNG_INDEX)
        return RF_OK;
    if (may_fall_back(self) && saves_too_little(self))
        return fall_back(cx, arena, self, RF_REASON_LARGE_INDEX);
    return add_cache(cx, arena, self);
}

bool rf_access_take_step(rf_context *cx, const rf_table *table, int column, rf_event_kind kind) {
    rf_stored_table *stored = table->stored;
    if (pthread_mutex_trylock(&stored->writer) != 0)
        return true;
    rf_context own = rf_stored_context(cx, stored);
    own.error = NULL;
    rf_arena arena = rf_arena_make(own.memory);
    step self = {
        .stored = stored, .table = table, .number = column, .column = &table->columns[column]};
    const rf_status status = take(&own, &arena, &self, kind);
    pthread_mutex_unlock(&stored->writer);
    rf_arena_destroy(&arena);
    return status == RF_OK;
}
