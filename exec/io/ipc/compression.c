#include "exec/io/ipc/compression.h"

#include <inttypes.h>
#include <lz4frame.h>
#include <string.h>
#include <zstd.h>

#include "exec/io/ipc/format.h"

static void free_lz4(void *state) {
    LZ4F_freeDecompressionContext(state);
}

static void free_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

static rf_status damaged(rf_context *cx, const char *codec, const char *reason) {
    return RF_FAIL(cx, RF_ERROR_INVALID, "a buffer's %s data is damaged: %s", codec,
                   reason ? reason : "it does not have the stated size");
}

static rf_status expand_lz4(rf_context *cx, rf_ipc_codecs *codecs, rf_string from, char *to,
                            size_t size) {
    if (!codecs->lz4) {
        if (LZ4F_isError(LZ4F_createDecompressionContext(&codecs->lz4, LZ4F_VERSION)))
            return RF_FAIL(cx, RF_ERROR_MEMORY, "out of memory for LZ4");
        RF_TRY(rf_arena_defer(cx, codecs->arena, free_lz4, codecs->lz4));
    }
    size_t wanted = 0;
    while (from.size > 0) {
        size_t read = (size_t)from.size, written = size;
        wanted = LZ4F_decompress(codecs->lz4, to, &written, from.bytes, &read, NULL);
        if (LZ4F_isError(wanted))
            return damaged(cx, "LZ4", LZ4F_getErrorName(wanted));
        if (read == 0 && written == 0)
            break;
        from = (rf_string){from.bytes + read, from.size - (int64_t)read};
        to += written;
        size -= written;
    }
    return size || wanted ? damaged(cx, "LZ4", NULL) : RF_OK;
}

static rf_status expand_zstd(rf_context *cx, rf_ipc_codecs *codecs, rf_string from, char *to,
                             size_t size) {
    if (!codecs->zstd) {
        codecs->zstd = ZSTD_createDCtx();
        if (!codecs->zstd)
            return RF_FAIL(cx, RF_ERROR_MEMORY, "out of memory for Zstandard");
        RF_TRY(rf_arena_defer(cx, codecs->arena, free_zstd, codecs->zstd));
    }
    const size_t got = ZSTD_decompressDCtx(codecs->zstd, to, size, from.bytes, (size_t)from.size);
    if (got != size)
        return damaged(cx, "Zstandard", ZSTD_isError(got) ? ZSTD_getErrorName(got) : NULL);
    return RF_OK;
}

rf_status rf_ipc_decompress(rf_context *cx, rf_arena *arena, rf_ipc_codecs *codecs, int codec,
                            int64_t *allowance, rf_string *buffer) {
    int64_t size = -2;
    if (buffer->size >= 8)
        memcpy(&size, buffer->bytes, sizeof size);
    if (size < -1)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a compressed buffer does not begin with its size");
    const rf_string packed = {buffer->bytes + 8, buffer->size - 8};
    if (size == -1) {
        *buffer = packed;
        return RF_OK;
    }
    if (size > *allowance)
        return RF_FAIL(cx, RF_ERROR_LIMIT,
                       "a buffer expands to %" PRId64 " bytes, past the %" PRId64
                       " that the limit on decompressed size leaves",
                       size, *allowance);
    *allowance -= size;
    char *plain;
    RF_ALLOC(cx, arena, plain, size);
    *buffer = (rf_string){plain, size};
    return (codec == RF_IPC_LZ4 ? expand_lz4 : expand_zstd)(cx, codecs, packed, plain,
                                                            (size_t)size);
}
