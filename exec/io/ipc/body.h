/* From a message's body to Arrow arrays.
 *
 * A batch lists a node (length, null count) for each field, depth first, and the place of each
 * buffer in the body. The C Data interface carries no buffer sizes, so this is the last place where
 * they are known: each buffer is proved long enough here, and every string offset to lie inside
 * its bytes. That pass over the offsets is the only cost by rows, unless the body is compressed.
 *
 * The arrays made here are views, with no release function, into the body and the arena. */
#ifndef RF_EXEC_IO_IPC_BODY_H
#define RF_EXEC_IO_IPC_BODY_H

#include "exec/io/ipc/compression.h"
#include "exec/io/ipc/messages.h"

typedef struct rf_ipc_decoder {
    const rf_ipc_file *file;
    rf_ipc_codecs codecs;
    /* The dictionary that `codes` has now, kept alive by `arena`; NULL if it has none yet. */
    rf_status (*find_dictionary)(rf_context *cx, rf_arena *arena, struct rf_ipc_decoder *decoder,
                                 const rf_ipc_field *codes, struct ArrowArray **out);
} rf_ipc_decoder;

/* A struct array of the given `columns`, out of a message that holds the children of `root`. */
RF_MUST_CHECK rf_status rf_ipc_decode(rf_context *cx, rf_arena *arena, rf_ipc_decoder *decoder,
                                      const rf_ipc_message *message, const rf_ipc_field *root,
                                      const int *columns, int column_count, struct ArrowArray *out);

#endif
