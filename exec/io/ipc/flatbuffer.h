/* FlatBuffers, the encoding of Arrow's metadata: as much of it as Arrow uses.
 *
 *     vtable:  its size | table's size | where field 0 is | where field 1 is | ...   (0: absent)
 *     table:   distance back to its vtable | fields...
 *
 * A field is a number, or a link: the distance forward to a table, or to a count and its items.
 * Reading checks every position. One outside the bytes marks the buffer as damaged and reads as
 * absent, so a reader checks once, at the end. Links only lead forward, so they cannot form a loop.
 * Numbers are little-endian, as on every machine that Runfold builds for. */
#ifndef RF_EXEC_IO_IPC_FLATBUFFER_H
#define RF_EXEC_IO_IPC_FLATBUFFER_H

#include "kernels/column/vector.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Arrow IPC is read in place");

typedef struct rf_fb {
    const char *bytes;
    int64_t size;
    bool is_damaged;
} rf_fb;

typedef struct rf_fb_table {
    rf_fb *fb;
    int64_t position; /* 0 if absent; then so are its fields */
} rf_fb_table;

typedef struct rf_fb_vector {
    rf_fb *fb;
    int64_t position, count; /* all the items lie inside the bytes */
} rf_fb_vector;

/* The number of `width` bytes (1, 2, 4 or 8) at `position`. All but single bytes are signed. */
int64_t rf_fb_load(rf_fb *fb, int64_t position, int width);
rf_fb_table rf_fb_root(rf_fb *fb);
int64_t rf_fb_number(rf_fb_table table, int field, int width, int64_t if_absent);
rf_fb_table rf_fb_child(rf_fb_table table, int field);
rf_fb_vector rf_fb_items(rf_fb_table table, int field, int item_size);
rf_string rf_fb_string(rf_fb_table table, int field);
/* Item `i` of a vector of links. */
rf_fb_table rf_fb_item_table(rf_fb_vector vector, int64_t i);
/* The `i`th 64-bit word of a vector of numbers or structures. */
int64_t rf_fb_item_word(rf_fb_vector vector, int64_t i);

/* Writing goes front to back: a parent is added first, and each child fills in the link to itself.
 * Every field gets eight bytes, whose low ones serve any width. A failure is remembered. */
typedef struct rf_fb_builder {
    rf_context *cx;
    rf_arena *arena;
    rf_buffer bytes; /* its size is a multiple of 8 */
    rf_status status;
} rf_fb_builder;

enum { RF_FB_ROOT = 0 }; /* the link to the root table */

rf_fb_builder rf_fb_start(rf_context *cx, rf_arena *arena);
/* A table whose fields are all absent. Gives its position. */
int64_t rf_fb_add_table(rf_fb_builder *builder, int64_t link, int field_count);
void rf_fb_set(rf_fb_builder *builder, int64_t table, int field, int64_t value);
/* Makes a field a link, and gives the link. */
int64_t rf_fb_link(rf_fb_builder *builder, int64_t table, int field);
/* Gives the position of the first item. With `items` NULL, they are links of 4 bytes each. */
int64_t rf_fb_add_items(rf_fb_builder *builder, int64_t link, const void *items, int64_t count,
                        int item_size);
void rf_fb_add_string(rf_fb_builder *builder, int64_t link, const char *bytes, int64_t size);

#endif
