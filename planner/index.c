/* Chained hashing in one array: entry i holds item i, and the head of bucket i. */
#include "planner/index.h"

#include "planner/diagnose.h"

/* Links count from 1, so that zeroed memory holds empty chains. */
typedef struct rf_index_entry {
    uint32_t hash;
    int next, head;
} entry;

static uint32_t shorten(uint64_t hash) {
    return (uint32_t)((hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static void link_item(rf_index *index, uint32_t hash) {
    int *head = &index->entries[hash & (uint32_t)(index->capacity - 1)].head;
    index->entries[index->count].hash = hash;
    index->entries[index->count].next = *head;
    *head = ++index->count;
}

rf_status rf_index_add(rf_context *cx, rf_arena *arena, rf_index *index, uint64_t hash) {
    if (index->count == index->capacity) {
        rf_index grown = {.capacity = index->capacity ? 4 * index->capacity : 4};
        RF_NEW(cx, arena, grown.entries, grown.capacity);
        for (int i = 0; i < index->count; i++)
            link_item(&grown, index->entries[i].hash);
        *index = grown;
    }
    link_item(index, shorten(hash));
    return RF_OK;
}

static int follow(const rf_index *index, int link, uint32_t hash) {
    while (link && index->entries[link - 1].hash != hash)
        link = index->entries[link - 1].next;
    return link - 1;
}

int rf_index_first(const rf_index *index, uint64_t hash) {
    if (index->count == 0)
        return -1;
    const uint32_t key = shorten(hash);
    return follow(index, index->entries[key & (uint32_t)(index->capacity - 1)].head, key);
}

int rf_index_next(const rf_index *index, int item) {
    return follow(index, index->entries[item].next, index->entries[item].hash);
}

uint64_t rf_name_hash(const char *name) {
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)rf_fold_letter(*name)) * UINT64_C(0x100000001B3);
    return hash;
}

int rf_expr_set_find(const rf_expr_set *set, const rf_expr *expr) {
    int i = rf_index_first(&set->index, expr->hash);
    while (i >= 0 && !rf_expr_equal(set->list.items[i], expr))
        i = rf_index_next(&set->index, i);
    return i;
}

rf_status rf_expr_set_add(rf_context *cx, rf_arena *arena, rf_expr_set *set, const rf_expr *expr,
                          int *item) {
    if ((*item = rf_expr_set_find(set, expr)) >= 0)
        return RF_OK;
    rf_exprs *list = &set->list;
    RF_NEED(list->items = rf_list_room(cx, arena, list->items, list->count, 1, &list->capacity,
                                       sizeof *list->items));
    *item = list->count++;
    list->items[*item] = expr;
    return rf_index_add(cx, arena, &set->index, expr->hash);
}
