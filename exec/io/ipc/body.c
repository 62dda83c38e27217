#include "exec/io/ipc/body.h"

#include <inttypes.h>
#include <string.h>

#include "exec/io/ipc/format.h"

enum { NOT_COMPRESSED = -1 };

/* Stands for every empty buffer, and for the offsets of an array without rows. */
static _Alignas(64) const char zeros[64];

/* A place in the three lists of a batch. */
typedef struct place {
    int64_t node, buffer, view;
} place;

typedef struct body {
    rf_context *cx;
    rf_arena *arena;
    rf_ipc_decoder *decoder;
    const rf_ipc_message *message; /* NULL: every array is empty */
    rf_fb_vector nodes, buffers, view_counts;
    int codec;
    int64_t allowance;
    place next;
} body;

/* How many buffers a layout has in the C Data interface, a view's bytes and sizes aside. */
static int buffer_count(rf_ipc_layout layout) {
    switch (layout) {
    case RF_IPC_NULL:
    case RF_IPC_RUNS: return 0;
    case RF_IPC_SPARSE_UNION:
    case RF_IPC_FIXED_LIST:
    case RF_IPC_STRUCT: return 1;
    case RF_IPC_BYTES:
    case RF_IPC_LIST_VIEW: return 3;
    default: return 2;
    }
}

/* Before version 5, a union had a validity buffer, to be passed over. */
static int old_buffer_count(const body *b, rf_ipc_layout layout) {
    return (layout == RF_IPC_SPARSE_UNION || layout == RF_IPC_DENSE_UNION) && b->message &&
           b->message->version == RF_IPC_V4;
}

/* A count that cannot be right comes out as one more than the batch has buffers. */
static int64_t take_view_count(body *b) {
    const int64_t i = b->next.view++;
    const int64_t count = i < b->view_counts.count ? rf_fb_item_word(b->view_counts, i) : 0;
    return count < 0 || count > b->buffers.count ? b->buffers.count + 1 : count;
}

static void pass_over(body *b, const rf_ipc_field *field) {
    const rf_ipc_layout layout = field->type.layout;
    b->next.node++;
    b->next.buffer += buffer_count(layout) + old_buffer_count(b, layout);
    if (layout == RF_IPC_VIEWS)
        b->next.buffer += take_view_count(b);
    for (int i = 0; i < field->child_count; i++)
        pass_over(b, &field->children[i]);
}

/* The next buffer, which must hold `count` items of `width` bytes. */
static rf_status take_buffer(body *b, int64_t count, int64_t width, rf_string *out) {
    const int64_t i = b->next.buffer++;
    const int64_t start = b->message ? rf_fb_item_word(b->buffers, 2 * i) : 0;
    const int64_t size = b->message ? rf_fb_item_word(b->buffers, 2 * i + 1) : 0;
    *out = (rf_string){zeros, 0};
    if (size != 0) {
        const rf_string bytes = b->message->body;
        if (start < 0 || size < 0 || size > bytes.size - start)
            return RF_FAIL(b->cx, RF_ERROR_INVALID,
                           "a buffer of %" PRId64 " bytes at %" PRId64
                           " lies outside the body of %" PRId64,
                           size, start, bytes.size);
        *out = (rf_string){bytes.bytes + start, size};
        if (b->codec != NOT_COMPRESSED)
            RF_TRY(rf_ipc_decompress(b->cx, b->arena, &b->decoder->codecs, b->codec, &b->allowance,
                                     out));
    }
    if (width > 0 && count > out->size / width)
        return RF_FAIL(b->cx, RF_ERROR_INVALID,
                       "a buffer of %" PRId64 " bytes is too short for %" PRId64 " x %" PRId64,
                       out->size, count, width);
    return RF_OK;
}

static rf_status add_buffer(body *b, int64_t count, int64_t width, struct ArrowArray *array) {
    rf_string buffer;
    RF_TRY(take_buffer(b, count, width, &buffer));
    array->buffers[array->n_buffers++] = buffer.bytes;
    return RF_OK;
}

static rf_status add_bitmap(body *b, struct ArrowArray *array) {
    return add_buffer(b, array->length / 8 + (array->length % 8 != 0), 1, array);
}

/* Adds a buffer that the array does not read, whatever the body holds. */
static rf_status add_unread(body *b, const void *buffer, struct ArrowArray *array) {
    b->next.buffer++;
    array->buffers[array->n_buffers++] = buffer;
    return RF_OK;
}

static rf_status add_offsets(body *b, int64_t width, struct ArrowArray *array) {
    if (array->length == 0)
        return add_unread(b, zeros, array);
    return add_buffer(b, rf_min64(array->length, INT64_MAX - 1) + 1, width, array);
}

/* Read as unsigned, a negative offset is past every size that its width can state. */
RF_INLINE uint64_t largest_offset(const char *offsets, int64_t count, int width) {
    uint64_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t offset = 0;
        memcpy(&offset, offsets + i * width, (size_t)width);
        largest = offset > largest ? offset : largest;
    }
    return largest;
}

static rf_status add_strings(body *b, int64_t width, struct ArrowArray *array) {
    RF_TRY(add_offsets(b, width, array));
    const char *offsets = array->buffers[1];
    const uint64_t end = width == 4 ? largest_offset(offsets, array->length + 1, 4)
                                    : largest_offset(offsets, array->length + 1, 8);
    if (end > (width == 4 ? INT32_MAX : INT64_MAX))
        return RF_FAIL(b->cx, RF_ERROR_INVALID, "a string has a negative offset");
    return add_buffer(b, (int64_t)end, 1, array);
}

static rf_status add_views(body *b, int64_t view_count, struct ArrowArray *array) {
    RF_TRY(add_buffer(b, array->length, 16, array));
    int64_t *sizes;
    RF_NEW(b->cx, b->arena, sizes, view_count);
    for (int64_t i = 0; i < view_count; i++) {
        rf_string buffer;
        RF_TRY(take_buffer(b, 0, 0, &buffer));
        array->buffers[array->n_buffers++] = buffer.bytes;
        sizes[i] = buffer.size;
    }
    array->buffers[array->n_buffers++] = sizes;
    return RF_OK;
}

static rf_status add_buffers(body *b, rf_ipc_type type, struct ArrowArray *array) {
    const int64_t view_count = type.layout == RF_IPC_VIEWS ? take_view_count(b) : 0;
    RF_NEW(b->cx, b->arena, array->buffers, 3 + view_count);
    b->next.buffer += old_buffer_count(b, type.layout);
    if (type.layout >= RF_IPC_BITS)
        RF_TRY(array->null_count ? add_bitmap(b, array) : add_unread(b, NULL, array));
    else
        array->null_count = type.layout == RF_IPC_NULL ? array->length : 0;

    switch (type.layout) {
    case RF_IPC_BITS: return add_bitmap(b, array);
    case RF_IPC_FIXED: return add_buffer(b, array->length, type.width, array);
    case RF_IPC_BYTES: return add_strings(b, type.width, array);
    case RF_IPC_VIEWS: return add_views(b, view_count, array);
    case RF_IPC_LIST: return add_offsets(b, type.width, array);
    case RF_IPC_SPARSE_UNION: return add_buffer(b, array->length, 1, array);
    case RF_IPC_DENSE_UNION:
    case RF_IPC_LIST_VIEW:
        RF_TRY(
            add_buffer(b, array->length, type.layout == RF_IPC_LIST_VIEW ? type.width : 1, array));
        return add_buffer(b, array->length, type.width, array);
    default: return RF_OK;
    }
}

static rf_status add_children(body *b, int count, struct ArrowArray *array) {
    struct ArrowArray *children;
    RF_NEW(b->cx, b->arena, children, count);
    RF_NEED(array->children = rf_arena_objects(b->cx, b->arena, count, sizeof array));
    for (; array->n_children < count; array->n_children++)
        array->children[array->n_children] = &children[array->n_children];
    return RF_OK;
}

static rf_status read_array(body *b, const rf_ipc_field *field, struct ArrowArray *out);

static rf_status add_dictionary(body *b, const rf_ipc_field *codes, struct ArrowArray *array) {
    if (b->message)
        RF_TRY(b->decoder->find_dictionary(b->cx, b->arena, b->decoder, codes, &array->dictionary));
    if (array->dictionary)
        return RF_OK;
    /* Codes that are all null may come before their dictionary. */
    if (array->null_count != array->length)
        return RF_FAIL(b->cx, RF_ERROR_INVALID, "dictionary %" PRId64 " is used but not defined",
                       b->decoder->file->schema.dictionary_ids[codes->dictionary]);
    body empty = {.cx = b->cx, .arena = b->arena, .decoder = b->decoder};
    RF_NEW(b->cx, b->arena, array->dictionary, 1);
    return read_array(&empty, codes->values, array->dictionary);
}

static rf_status read_array(body *b, const rf_ipc_field *field, struct ArrowArray *out) {
    const int64_t node = b->next.node++;
    if (b->message) {
        out->length = rf_fb_item_word(b->nodes, 2 * node);
        out->null_count = rf_fb_item_word(b->nodes, 2 * node + 1);
    }
    if (out->null_count < 0 || out->null_count > out->length)
        return RF_FAIL(b->cx, RF_ERROR_INVALID,
                       "an array has length %" PRId64 " and null count %" PRId64, out->length,
                       out->null_count);
    RF_TRY(add_buffers(b, field->type, out));
    RF_TRY(add_children(b, field->child_count, out));
    for (int i = 0; i < field->child_count; i++)
        RF_TRY(read_array(b, &field->children[i], out->children[i]));
    return field->values ? add_dictionary(b, field, out) : RF_OK;
}

static rf_status read_lists(body *b, rf_fb_table records) {
    b->nodes = rf_fb_items(records, RF_RECORDS_NODES, 16);
    b->buffers = rf_fb_items(records, RF_RECORDS_BUFFERS, 16);
    b->view_counts = rf_fb_items(records, RF_RECORDS_VIEW_BUFFER_COUNTS, 8);
    const rf_fb_table compression = rf_fb_child(records, RF_RECORDS_COMPRESSION);
    b->codec = compression.position ? (int)rf_fb_number(compression, RF_COMPRESSION_CODEC, 1, 0)
                                    : NOT_COMPRESSED;
    const int method = (int)rf_fb_number(compression, RF_COMPRESSION_METHOD, 1, 0);
    if (records.fb->is_damaged)
        return RF_FAIL(b->cx, RF_ERROR_INVALID, "its metadata is damaged");
    if (b->codec > RF_IPC_ZSTD || method != 0)
        return RF_FAIL(b->cx, RF_ERROR_UNSUPPORTED,
                       "compression codec %d, method %d is not supported", b->codec, method);
    return RF_OK;
}

/* Finds where each column starts. From here on, every place lies inside the lists. */
static rf_status find_columns(body *b, const rf_ipc_field *root, place **starts) {
    RF_NEW(b->cx, b->arena, *starts, root->child_count);
    for (int i = 0; i < root->child_count; i++) {
        (*starts)[i] = b->next;
        pass_over(b, &root->children[i]);
    }
    if (b->next.node != b->nodes.count || b->next.buffer != b->buffers.count)
        return RF_FAIL(b->cx, RF_ERROR_INVALID,
                       "it has %" PRId64 " arrays and %" PRId64
                       " buffers, but the schema asks for %" PRId64 " and %" PRId64,
                       b->nodes.count, b->buffers.count, b->next.node, b->next.buffer);
    return RF_OK;
}

static rf_status read_column(body *b, const rf_ipc_field *field, int64_t row_count,
                             struct ArrowArray *out) {
    RF_TRY(read_array(b, field, out));
    if (out->length != row_count)
        return RF_FAIL(b->cx, RF_ERROR_INVALID, "it has %" PRId64 " rows in a batch of %" PRId64,
                       out->length, row_count);
    return RF_OK;
}

rf_status rf_ipc_decode(rf_context *cx, rf_arena *arena, rf_ipc_decoder *decoder,
                        const rf_ipc_message *message, const rf_ipc_field *root, const int *columns,
                        int column_count, struct ArrowArray *out) {
    body b = {.cx = cx,
              .arena = arena,
              .decoder = decoder,
              .message = message,
              .allowance = decoder->file->decompressed_limit};
    rf_fb metadata = message->metadata;
    const rf_fb_table records = {&metadata, message->records};
    *out = (struct ArrowArray){.length = rf_fb_number(records, RF_RECORDS_LENGTH, 8, 0),
                               .n_buffers = 1};
    if (out->length < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "it has %" PRId64 " rows", out->length);
    place *starts;
    RF_TRY(read_lists(&b, records));
    RF_TRY(find_columns(&b, root, &starts));
    RF_NEW(cx, arena, out->buffers, 1);
    RF_TRY(add_children(&b, column_count, out));
    for (int i = 0; i < column_count; i++) {
        const rf_ipc_field *field = &root->children[columns[i]];
        b.next = starts[columns[i]];
        const rf_status status = read_column(&b, field, out->length, out->children[i]);
        if (status != RF_OK && message->dictionary >= 0)
            return rf_explain_error(cx, status, "its dictionary: ");
        RF_TRY(rf_explain_error(cx, status, "column \"%s\": ", field->name));
    }
    return RF_OK;
}
