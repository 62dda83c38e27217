/* The numbers that Arrow's IPC format fixes: its framing, and the fields of its metadata tables.
 *
 *     message:  0xFFFFFFFF | size of the metadata | Message, padded to 8 bytes | body
 *     stream:   schema | dictionaries and record batches... | 0xFFFFFFFF 0
 *     file:     "ARROW1\0\0" | stream | Footer | size of the footer | "ARROW1" */
#ifndef RF_EXEC_IO_IPC_FORMAT_H
#define RF_EXEC_IO_IPC_FORMAT_H

#include <stdint.h>

#define RF_IPC_MAGIC "ARROW1"

enum { RF_IPC_MAGIC_SIZE = 6, RF_IPC_CONTINUATION = -1 };
enum { RF_IPC_V4 = 3, RF_IPC_V5 = 4 };
enum { RF_IPC_LZ4, RF_IPC_ZSTD };
enum { RF_IPC_SCHEMA = 1, RF_IPC_DICTIONARY_BATCH, RF_IPC_RECORD_BATCH };

/* A footer's pointer to a message. `metadata_size` counts the 8 bytes before the metadata too. */
typedef struct rf_ipc_block {
    int64_t position;
    int32_t metadata_size, padding;
    int64_t body_size;
} rf_ipc_block;

/* The fields of each table, in order; the last name is their count. */
enum {
    RF_MESSAGE_VERSION,
    RF_MESSAGE_KIND,
    RF_MESSAGE_HEADER,
    RF_MESSAGE_BODY_SIZE,
    RF_MESSAGE_END
};
enum {
    RF_FOOTER_VERSION,
    RF_FOOTER_SCHEMA,
    RF_FOOTER_DICTIONARIES,
    RF_FOOTER_BATCHES,
    RF_FOOTER_END
};
enum { RF_SCHEMA_ENDIANNESS, RF_SCHEMA_FIELDS, RF_SCHEMA_METADATA, RF_SCHEMA_END };
enum {
    RF_FIELD_NAME,
    RF_FIELD_NULLABLE,
    RF_FIELD_TYPE_TAG,
    RF_FIELD_TYPE,
    RF_FIELD_DICTIONARY,
    RF_FIELD_CHILDREN,
    RF_FIELD_METADATA,
    RF_FIELD_END
};
enum { RF_PAIR_KEY, RF_PAIR_VALUE, RF_PAIR_END };
enum { RF_CODING_ID, RF_CODING_CODE_TYPE, RF_CODING_IS_ORDERED, RF_CODING_END };
enum {
    RF_RECORDS_LENGTH,
    RF_RECORDS_NODES,
    RF_RECORDS_BUFFERS,
    RF_RECORDS_COMPRESSION,
    RF_RECORDS_VIEW_BUFFER_COUNTS,
    RF_RECORDS_END
};
enum { RF_COMPRESSION_CODEC, RF_COMPRESSION_METHOD, RF_COMPRESSION_END };
enum { RF_DICTIONARY_ID, RF_DICTIONARY_RECORDS, RF_DICTIONARY_IS_DELTA, RF_DICTIONARY_END };

#endif
