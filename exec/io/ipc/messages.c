#include "exec/io/ipc/messages.h"

#include <inttypes.h>
#include <string.h>

#include "exec/io/ipc/format.h"

typedef struct lister {
    rf_context *cx;
    rf_arena *arena;
    rf_fb bytes;
    rf_ipc_file *file;
    rf_buffer messages;
    int64_t *latest; /* for each dictionary, 1 + its latest message; 0 before the first */
    bool may_replace;
} lister;

/* One message, as its framing and its Message table describe it. */
typedef struct frame {
    rf_ipc_message message;
    int64_t kind; /* 0 at the end of a stream */
    int64_t header, end;
} frame;

static rf_status cut_short(rf_context *cx, int64_t position) {
    return RF_FAIL(cx, RF_ERROR_INVALID,
                   "the Arrow message at byte %" PRId64 " is damaged or cut short", position);
}

static rf_status read_frame(rf_context *cx, rf_fb bytes, int64_t position, frame *out) {
    *out = (frame){.message = {.dictionary = -1, .next_delta = -1}};
    if (position == bytes.size)
        return RF_OK;
    /* Before Arrow 0.15, the size came without a marker. */
    const int64_t marker_size = rf_fb_load(&bytes, position, 4) == RF_IPC_CONTINUATION ? 4 : 0;
    if (bytes.is_damaged)
        return cut_short(cx, position);
    const int64_t size = rf_fb_load(&bytes, position + marker_size, 4);
    const int64_t start = position + marker_size + 4;
    if (bytes.is_damaged || size < 0 || size > bytes.size - start)
        return cut_short(cx, position);
    if (size == 0)
        return RF_OK;

    out->message.metadata = (rf_fb){.bytes = bytes.bytes + start, .size = size};
    const rf_fb_table root = rf_fb_root(&out->message.metadata);
    const int64_t body = start + size, body_size = rf_fb_number(root, RF_MESSAGE_BODY_SIZE, 8, 0);
    out->message.version = (int)rf_fb_number(root, RF_MESSAGE_VERSION, 2, 0);
    out->kind = rf_fb_number(root, RF_MESSAGE_KIND, 1, 0);
    out->header = rf_fb_child(root, RF_MESSAGE_HEADER).position;
    if (root.fb->is_damaged || !out->kind || !out->header || body_size < 0 ||
        body_size > bytes.size - body)
        return cut_short(cx, position);
    out->message.body = (rf_string){bytes.bytes + body, body_size};
    out->end = body + body_size;
    return RF_OK;
}

static rf_status check_version(rf_context *cx, int version) {
    if (version != RF_IPC_V4 && version != RF_IPC_V5)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "Arrow metadata version %d is not supported",
                       version + 1);
    return RF_OK;
}

static rf_status place_dictionary(lister *l, rf_fb_table header, rf_ipc_message *message) {
    const int64_t id = rf_fb_number(header, RF_DICTIONARY_ID, 8, 0);
    message->records = rf_fb_child(header, RF_DICTIONARY_RECORDS).position;
    message->is_delta = rf_fb_number(header, RF_DICTIONARY_IS_DELTA, 1, 0);
    message->dictionary = rf_ipc_find_dictionary(&l->file->schema, id);
    if (header.fb->is_damaged || !message->records)
        return RF_FAIL(l->cx, RF_ERROR_INVALID, "a dictionary's metadata is damaged");
    if (message->dictionary < 0)
        return RF_FAIL(l->cx, RF_ERROR_INVALID, "no field has dictionary %" PRId64, id);

    int64_t *latest = &l->latest[message->dictionary];
    if (*latest && !message->is_delta && !l->may_replace)
        return RF_FAIL(l->cx, RF_ERROR_INVALID,
                       "dictionary %" PRId64 " is replaced, which only the stream format allows",
                       id);
    message->is_delta &= *latest != 0; /* adding to nothing defines it */
    if (message->is_delta)
        ((rf_ipc_message *)l->messages.data)[*latest - 1].next_delta = l->file->message_count;
    *latest = l->file->message_count + 1;
    return RF_OK;
}

static rf_status add_message(lister *l, frame *f) {
    rf_ipc_message *message = &f->message;
    RF_TRY(rf_check_cancelled(l->cx));
    RF_TRY(check_version(l->cx, message->version));
    message->records = f->header;
    if (f->kind == RF_IPC_DICTIONARY_BATCH)
        RF_TRY(place_dictionary(l, (rf_fb_table){&message->metadata, f->header}, message));
    else if (f->kind != RF_IPC_RECORD_BATCH)
        return RF_FAIL(l->cx, RF_ERROR_INVALID,
                       "an Arrow message of kind %" PRId64 " stands where a batch should", f->kind);
    l->file->message_count++;
    return rf_buffer_append(l->cx, l->arena, &l->messages, message, sizeof *message);
}

static rf_status read_schema(lister *l, rf_fb_table table) {
    RF_TRY(rf_ipc_schema_read(l->cx, l->arena, table, &l->file->schema));
    RF_NEW(l->cx, l->arena, l->latest, l->file->schema.dictionary_count);
    return RF_OK;
}

static rf_status list_stream(lister *l) {
    frame f;
    l->may_replace = true;
    RF_TRY(read_frame(l->cx, l->bytes, 0, &f));
    if (f.kind != RF_IPC_SCHEMA)
        return RF_FAIL(l->cx, RF_ERROR_INVALID, "the Arrow stream does not begin with a schema");
    RF_TRY(check_version(l->cx, f.message.version));
    RF_TRY(read_schema(l, (rf_fb_table){&f.message.metadata, f.header}));
    for (;;) {
        RF_TRY(read_frame(l->cx, l->bytes, f.end, &f));
        if (!f.kind)
            return RF_OK;
        RF_TRY(add_message(l, &f));
    }
}

/* `room` is what the earlier blocks left of the file: a footer cannot list bytes over and over. */
static rf_status list_blocks(lister *l, rf_fb_vector blocks, int kind, int64_t *room) {
    for (int64_t i = 0; i < blocks.count; i++) {
        rf_ipc_block block;
        memcpy(&block, blocks.fb->bytes + blocks.position + i * (int64_t)sizeof block,
               sizeof block);
        frame f;
        RF_TRY(read_frame(l->cx, l->bytes, block.position, &f));
        if (f.kind != kind || f.message.body.size != block.body_size ||
            f.end - block.body_size - block.position != block.metadata_size ||
            f.end - block.position > *room)
            return RF_FAIL(l->cx, RF_ERROR_INVALID,
                           "the Arrow footer does not match the message at byte %" PRId64,
                           block.position);
        *room -= f.end - block.position;
        RF_TRY(add_message(l, &f));
    }
    return RF_OK;
}

static rf_status list_file(lister *l) {
    const int64_t footer_end = l->bytes.size - RF_IPC_MAGIC_SIZE - 4;
    const int64_t footer_size = rf_fb_load(&l->bytes, footer_end, 4);
    if (footer_size <= 0 || footer_size > footer_end - 8 ||
        memcmp(l->bytes.bytes + footer_end + 4, RF_IPC_MAGIC, RF_IPC_MAGIC_SIZE) != 0)
        return RF_FAIL(l->cx, RF_ERROR_INVALID,
                       "the Arrow file has no footer: it is cut short, or still being written");
    int64_t room = l->bytes.size = footer_end - footer_size;
    rf_fb bytes = {.bytes = l->bytes.bytes + room, .size = footer_size};
    const rf_fb_table footer = rf_fb_root(&bytes);
    const rf_fb_vector dictionaries =
        rf_fb_items(footer, RF_FOOTER_DICTIONARIES, sizeof(rf_ipc_block));
    const rf_fb_vector batches = rf_fb_items(footer, RF_FOOTER_BATCHES, sizeof(rf_ipc_block));
    RF_TRY(read_schema(l, rf_fb_child(footer, RF_FOOTER_SCHEMA)));
    RF_TRY(list_blocks(l, dictionaries, RF_IPC_DICTIONARY_BATCH, &room));
    return list_blocks(l, batches, RF_IPC_RECORD_BATCH, &room);
}

bool rf_ipc_is_file(const rf_input *input) {
    return input->size >= 8 && memcmp(input->bytes, RF_IPC_MAGIC "\0", 8) == 0;
}

bool rf_ipc_is_stream(const rf_input *input) {
    rf_context quiet = {0};
    rf_fb bytes = {.bytes = input->bytes, .size = input->size};
    frame f;
    return rf_fb_load(&bytes, 0, 4) == RF_IPC_CONTINUATION ||
           (read_frame(&quiet, bytes, 0, &f) == RF_OK && f.kind == RF_IPC_SCHEMA);
}

rf_status rf_ipc_open(rf_context *cx, rf_owner *owner, const rf_input *input,
                      int64_t decompressed_limit, const rf_ipc_file **out) {
    lister l = {.cx = cx, .arena = &owner->arena, .bytes = {input->bytes, input->size, false}};
    RF_NEW(cx, l.arena, l.file, 1);
    *l.file = (rf_ipc_file){
        .owner = owner, .name = input->name, .decompressed_limit = decompressed_limit};
    RF_TRY(rf_ipc_is_file(input) ? list_file(&l) : list_stream(&l));
    l.file->messages = l.messages.data;
    *out = l.file;
    return RF_OK;
}
