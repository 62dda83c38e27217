#include "exec/io/ipc/flatbuffer.h"

#include <string.h>

static bool holds(rf_fb *fb, int64_t position, int64_t size) {
    const bool inside = position >= 0 && size >= 0 && size <= fb->size - position;
    fb->is_damaged |= !inside;
    return inside;
}

int64_t rf_fb_load(rf_fb *fb, int64_t position, int width) {
    if (!holds(fb, position, width))
        return 0;
    uint64_t value = 0;
    memcpy(&value, fb->bytes + position, (size_t)width);
    switch (width) {
    case 2: return (int16_t)value;
    case 4: return (int32_t)value;
    default: return (int64_t)value;
    }
}

/* Where a link leads; 0 if it is damaged. */
static int64_t follow(rf_fb *fb, int64_t link) {
    const int64_t distance = rf_fb_load(fb, link, 4);
    return holds(fb, link, distance - 1) && holds(fb, link + distance, 4) ? link + distance : 0;
}

/* Where a field is; 0 if it is absent. */
static int64_t locate(rf_fb_table table, int field) {
    if (!table.position)
        return 0;
    const int64_t vtable = table.position - rf_fb_load(table.fb, table.position, 4);
    const int64_t entry = 4 + 2 * (int64_t)field;
    if (entry + 2 > (uint16_t)rf_fb_load(table.fb, vtable, 2))
        return 0;
    const uint16_t distance = (uint16_t)rf_fb_load(table.fb, vtable + entry, 2);
    return distance ? table.position + distance : 0;
}

rf_fb_table rf_fb_root(rf_fb *fb) {
    return (rf_fb_table){fb, follow(fb, 0)};
}

int64_t rf_fb_number(rf_fb_table table, int field, int width, int64_t if_absent) {
    const int64_t position = locate(table, field);
    return position ? rf_fb_load(table.fb, position, width) : if_absent;
}

rf_fb_table rf_fb_child(rf_fb_table table, int field) {
    const int64_t link = locate(table, field);
    return (rf_fb_table){table.fb, link ? follow(table.fb, link) : 0};
}

rf_fb_vector rf_fb_items(rf_fb_table table, int field, int item_size) {
    const int64_t head = rf_fb_child(table, field).position;
    const int64_t count = head ? rf_fb_load(table.fb, head, 4) : 0;
    if (count == 0 || !holds(table.fb, head + 4, count * item_size))
        return (rf_fb_vector){.fb = table.fb};
    return (rf_fb_vector){table.fb, head + 4, count};
}

rf_string rf_fb_string(rf_fb_table table, int field) {
    const rf_fb_vector bytes = rf_fb_items(table, field, 1);
    return (rf_string){table.fb->bytes + bytes.position, bytes.count};
}

rf_fb_table rf_fb_item_table(rf_fb_vector vector, int64_t i) {
    return (rf_fb_table){vector.fb, follow(vector.fb, vector.position + 4 * i)};
}

int64_t rf_fb_item_word(rf_fb_vector vector, int64_t i) {
    return rf_fb_load(vector.fb, vector.position + 8 * i, 8);
}

/* Adds zeroed bytes, rounded up to eight, and gives their position. */
static int64_t extend(rf_fb_builder *builder, int64_t size) {
    const int64_t position = builder->bytes.size;
    size = (size + 7) & ~INT64_C(7);
    if (builder->status == RF_OK && size > INT32_MAX - 8 - position)
        builder->status = RF_FAIL(builder->cx, RF_ERROR_LIMIT, "Arrow metadata cannot pass 2 GiB");
    if (builder->status == RF_OK)
        builder->status = rf_buffer_reserve(builder->cx, builder->arena, &builder->bytes, size);
    if (builder->status == RF_OK) {
        memset((char *)builder->bytes.data + position, 0, (size_t)size);
        builder->bytes.size += size;
    }
    return position;
}

static void copy_in(rf_fb_builder *builder, int64_t position, const void *bytes, int64_t size) {
    if (builder->status == RF_OK && bytes)
        memcpy((char *)builder->bytes.data + position, bytes, (size_t)size);
}

static void store(rf_fb_builder *builder, int64_t position, int64_t value, int width) {
    copy_in(builder, position, &value, width);
}

rf_fb_builder rf_fb_start(rf_context *cx, rf_arena *arena) {
    rf_fb_builder builder = {.cx = cx, .arena = arena};
    extend(&builder, 4);
    return builder;
}

/* Each vtable has room for eight fields and lies just before its table. */
enum { VTABLE_ROOM = 24 };

static int64_t field_distance(int field) {
    return 8 + 8 * (int64_t)field;
}

int64_t rf_fb_add_table(rf_fb_builder *builder, int64_t link, int field_count) {
    const int64_t vtable = extend(builder, VTABLE_ROOM + field_distance(field_count));
    const int64_t table = vtable + VTABLE_ROOM;
    store(builder, vtable, 4 + 2 * field_count, 2);
    store(builder, vtable + 2, field_distance(field_count), 2);
    store(builder, table, VTABLE_ROOM, 4);
    store(builder, link, table - link, 4);
    return table;
}

int64_t rf_fb_link(rf_fb_builder *builder, int64_t table, int field) {
    store(builder, table - VTABLE_ROOM + 4 + 2 * (int64_t)field, field_distance(field), 2);
    return table + field_distance(field);
}

void rf_fb_set(rf_fb_builder *builder, int64_t table, int field, int64_t value) {
    store(builder, rf_fb_link(builder, table, field), value, 8);
}

/* The count goes in the second half of a word, so that the items are aligned. A zero follows them,
 * which strings need. */
int64_t rf_fb_add_items(rf_fb_builder *builder, int64_t link, const void *items, int64_t count,
                        int item_size) {
    const int64_t first = extend(builder, 8 + count * item_size + 1) + 8;
    store(builder, link, first - 4 - link, 4);
    store(builder, first - 4, count, 4);
    copy_in(builder, first, items, count * item_size);
    return first;
}

void rf_fb_add_string(rf_fb_builder *builder, int64_t link, const char *bytes, int64_t size) {
    rf_fb_add_items(builder, link, bytes, size, 1);
}
