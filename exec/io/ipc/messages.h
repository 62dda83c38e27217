/* Opening Arrow IPC: the schema, and a list of the batches after it. The file and the stream format
 * differ only in how that list is found, by the footer or by walking from message to message.
 * Every message is proved to lie inside the bytes. No body is touched. */
#ifndef RF_EXEC_IO_IPC_MESSAGES_H
#define RF_EXEC_IO_IPC_MESSAGES_H

#include "exec/io/input.h"
#include "exec/io/ipc/schema.h"

typedef struct rf_ipc_message {
    rf_fb metadata;  /* copy it before reading, since reading may mark it */
    int64_t records; /* where its RecordBatch table is in there */
    rf_string body;
    int version;
    int dictionary;     /* which one it defines; -1 in a record batch */
    bool is_delta;      /* whether it adds to that dictionary, rather than replacing it */
    int64_t next_delta; /* the message that adds to this one, or -1 */
} rf_ipc_message;

typedef struct rf_ipc_file {
    rf_owner *owner; /* keeps all of this, and the bytes */
    const char *name;
    int64_t decompressed_limit;
    rf_ipc_schema schema;
    int64_t message_count;
    const rf_ipc_message *messages; /* in the order in which they apply */
} rf_ipc_file;

bool rf_ipc_is_file(const rf_input *input);
bool rf_ipc_is_stream(const rf_input *input);

/* `input` is one of those two, and is kept by `owner`. */
RF_MUST_CHECK rf_status rf_ipc_open(rf_context *cx, rf_owner *owner, const rf_input *input,
                                    int64_t decompressed_limit, const rf_ipc_file **out);

#endif
