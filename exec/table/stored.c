#include "exec/table/stored.h"

#include <string.h>

static void destroy(void *object) {
    rf_stored_table *stored = object;
    const rf_table *last = stored->current;
    pthread_mutex_lock(&stored->monitor->lock);
    for (int i = 0; last && i < last->column_count; i++)
        rf_access_forget(stored->monitor, &stored->columns[i].access);
    pthread_mutex_unlock(&stored->monitor->lock);
    rf_owner_release(last ? last->owner : NULL);
    pthread_mutex_destroy(&stored->writer);
}

rf_status rf_stored_create(rf_context *cx, rf_arena *arena, rf_monitor *monitor, const char *name,
                           rf_stored_table **out) {
    if (!name || !*name)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a table needs a name");
    rf_owner *owner;
    rf_stored_table *stored;
    RF_TRY(rf_owner_create_in(cx, arena, &owner));
    RF_TRY(rf_arena_hold(cx, &owner->arena, monitor->owner));
    RF_NEW(cx, &owner->arena, stored, 1);
    *stored = (rf_stored_table){.owner = owner, .monitor = monitor};
    RF_NEED(stored->name = rf_arena_text(cx, &owner->arena, name, (int64_t)strlen(name)));
    RF_TRY(rf_arena_child(cx, &owner->arena, &stored->events_arena));
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&stored->writer, &checked);
    pthread_mutexattr_destroy(&checked);
    *out = stored;
    return rf_arena_defer(cx, &owner->arena, destroy, stored);
}

rf_status rf_stored_add_columns(rf_context *cx, rf_stored_table *stored, int column_count) {
    RF_NEW(cx, &stored->owner->arena, stored->columns, column_count);
    for (int i = 0; i < column_count; i++)
        stored->columns[i].recipe.allowed = RF_ANY_ENCODING;
    return RF_OK;
}

rf_context rf_stored_context(const rf_context *cx, const rf_stored_table *stored) {
    return (rf_context){.memory = stored->owner->arena.memory,
                        .simd = cx->simd,
                        .error = cx->error,
                        .cancelled = cx->cancelled,
                        .poll = cx->poll,
                        .poll_state = cx->poll_state};
}

rf_status rf_stored_lock(rf_context *cx, rf_stored_table *stored) {
    if (pthread_mutex_lock(&stored->writer) == 0)
        return RF_OK;
    return RF_FAIL(cx, RF_ERROR_INVALID, "table \"%s\" cannot change from inside a change to it",
                   stored->name);
}

rf_status rf_stored_snapshot(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                             const rf_table **out) {
    pthread_mutex_lock(&stored->monitor->lock);
    *out = stored->current;
    const rf_status status = *out ? rf_arena_hold(cx, arena, (*out)->owner) : RF_OK;
    pthread_mutex_unlock(&stored->monitor->lock);
    return status;
}

/* The last snapshot is released outside the lock, since its end may call the host. */
void rf_stored_publish(rf_stored_table *stored, const rf_table *next) {
    const rf_table *last = stored->current;
    rf_owner_retain(next->owner);
    pthread_mutex_lock(&stored->monitor->lock);
    stored->current = next;
    for (int i = 0; last && i < last->column_count; i++)
        if (last->columns[i].segments != next->columns[i].segments)
            rf_access_forget(stored->monitor, &stored->columns[i].access);
    pthread_mutex_unlock(&stored->monitor->lock);
    rf_owner_release(last ? last->owner : NULL);
}

rf_status rf_stored_set(rf_context *cx, rf_arena *arena, rf_stored_table *stored, int64_t row_count,
                        const rf_table_column *columns, int column_count) {
    const rf_table *next;
    RF_TRY(rf_table_make(cx, arena, stored->name, stored, row_count, columns, column_count, &next));
    rf_stored_publish(stored, next);
    return RF_OK;
}

rf_access *rf_stored_access(const rf_table *table, int column) {
    rf_stored_table *stored = table->stored;
    const bool is_current =
        stored->current->columns[column].segments == table->columns[column].segments;
    return is_current ? &stored->columns[column].access : NULL;
}
