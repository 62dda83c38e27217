/* One array, sorted by name, behind one lock. An owner is never released under the lock, since its
 * clean-ups may call the host, and the host may call the session. */
#include "exec/table/catalog.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

struct rf_catalog {
    pthread_mutex_t lock;
    rf_arena *arena;
    rf_buffer entries;
};

static int entry_count(const rf_catalog *catalog) {
    return (int)((size_t)catalog->entries.size / sizeof(rf_entry));
}

static int name_space(rf_entry_kind kind) {
    if (kind == RF_ENTRY_SOURCE)
        return RF_ENTRY_TABLE;
    return kind == RF_ENTRY_AGGREGATE ? RF_ENTRY_FUNCTION : (int)kind;
}

static int compare(const rf_entry *entry, rf_entry_kind kind, const char *name) {
    const int spaces = name_space(entry->kind) - name_space(kind);
    return spaces ? spaces : strcasecmp(entry->name, name);
}

/* Whether the name is there. Either way, *place is where it belongs. */
static bool search(const rf_catalog *catalog, rf_entry_kind kind, const char *name, int *place) {
    const rf_entry *entries = catalog->entries.data;
    int low = 0, high = entry_count(catalog);
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (compare(&entries[middle], kind, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low < entry_count(catalog) && compare(&entries[low], kind, name) == 0;
}

static void destroy(void *object) {
    rf_catalog *catalog = object;
    const rf_entry *entries = catalog->entries.data;
    for (int i = 0; i < entry_count(catalog); i++)
        rf_owner_release(entries[i].owner);
    pthread_mutex_destroy(&catalog->lock);
}

rf_status rf_catalog_create(rf_context *cx, rf_arena *arena, rf_catalog **out) {
    RF_NEW(cx, arena, *out, 1);
    **out = (rf_catalog){.lock = PTHREAD_MUTEX_INITIALIZER, .arena = arena};
    return rf_arena_defer(cx, arena, destroy, *out);
}

static rf_status put_locked(rf_context *cx, rf_catalog *catalog, rf_entry entry,
                            rf_owner **replaced) {
    RF_TRY(rf_buffer_reserve(cx, catalog->arena, &catalog->entries, sizeof entry));
    rf_entry *entries = catalog->entries.data;
    int place;
    if (search(catalog, entry.kind, entry.name, &place)) {
        *replaced = entries[place].owner;
    } else {
        memmove(&entries[place + 1], &entries[place],
                (size_t)(entry_count(catalog) - place) * sizeof entry);
        catalog->entries.size += sizeof entry;
    }
    entries[place] = entry;
    rf_owner_retain(entry.owner);
    return RF_OK;
}

rf_status rf_catalog_put(rf_context *cx, rf_catalog *catalog, rf_entry entry) {
    rf_owner *replaced = NULL;
    pthread_mutex_lock(&catalog->lock);
    const rf_status status = put_locked(cx, catalog, entry, &replaced);
    pthread_mutex_unlock(&catalog->lock);
    rf_owner_release(replaced);
    return status;
}

bool rf_catalog_remove(rf_catalog *catalog, rf_entry_kind kind, const char *name) {
    rf_owner *removed = NULL;
    int place;
    pthread_mutex_lock(&catalog->lock);
    const bool found = search(catalog, kind, name, &place);
    if (found) {
        rf_entry *entries = catalog->entries.data;
        removed = entries[place].owner;
        catalog->entries.size -= sizeof *entries;
        memmove(&entries[place], &entries[place + 1],
                (size_t)(entry_count(catalog) - place) * sizeof *entries);
    }
    pthread_mutex_unlock(&catalog->lock);
    rf_owner_release(removed);
    return found;
}

rf_status rf_catalog_find(rf_context *cx, rf_arena *arena, rf_catalog *catalog, rf_entry_kind kind,
                          const char *name, void **out) {
    rf_status status = RF_OK;
    int place;
    *out = NULL;
    pthread_mutex_lock(&catalog->lock);
    const rf_entry *entries = catalog->entries.data;
    if (search(catalog, kind, name, &place) && entries[place].kind == kind) {
        status = rf_arena_hold(cx, arena, entries[place].owner);
        *out = status == RF_OK ? entries[place].object : NULL;
    }
    pthread_mutex_unlock(&catalog->lock);
    return status;
}

static rf_status names_locked(rf_context *cx, rf_arena *arena, const rf_catalog *catalog,
                              rf_entry_kind kind, const char ***names, int *count) {
    const rf_entry *entries = catalog->entries.data;
    RF_NEW(cx, arena, *names, entry_count(catalog));
    *count = 0;
    for (int i = 0; i < entry_count(catalog); i++) {
        const char *name = entries[i].name;
        if (name_space(entries[i].kind) == name_space(kind))
            RF_NEED((*names)[(*count)++] = rf_arena_text(cx, arena, name, (int64_t)strlen(name)));
    }
    return RF_OK;
}

rf_status rf_catalog_names(rf_context *cx, rf_arena *arena, rf_catalog *catalog, rf_entry_kind kind,
                           const char ***names, int *count) {
    pthread_mutex_lock(&catalog->lock);
    const rf_status status = names_locked(cx, arena, catalog, kind, names, count);
    pthread_mutex_unlock(&catalog->lock);
    return status;
}
