/* A compressed buffer is its plain size in 64 bits and then LZ4 or Zstandard frames. The size -1
 * says that the bytes after it are not compressed. */
#ifndef RF_EXEC_IO_IPC_COMPRESSION_H
#define RF_EXEC_IO_IPC_COMPRESSION_H

#include "kernels/column/vector.h"

/* Start it zeroed but for `arena`, which keeps each codec's state from its first use. */
typedef struct rf_ipc_codecs {
    rf_arena *arena;
    struct LZ4F_dctx_s *lz4;
    struct ZSTD_DCtx_s *zstd;
} rf_ipc_codecs;

/* Replaces `buffer` by its plain bytes, in `arena`. Their size is taken from *allowance, before any
 * is allocated. `codec` is RF_IPC_LZ4 or RF_IPC_ZSTD. */
RF_MUST_CHECK rf_status rf_ipc_decompress(rf_context *cx, rf_arena *arena, rf_ipc_codecs *codecs,
                                          int codec, int64_t *allowance, rf_string *buffer);

#endif
