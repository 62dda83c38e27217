/* A file's contents as one range of bytes. A regular file is mapped, so opening it costs nothing by
 * its size; a pipe is read to its end. Nothing may be read past `size`: there is no padding. */
#ifndef RF_EXEC_IO_INPUT_H
#define RF_EXEC_IO_INPUT_H

#include "kernels/base/arena.h"

#define RF_DEFAULT_DECOMPRESSED_LIMIT (INT64_C(64) << 30)
#define RF_STANDARD_INPUT "standard input"

typedef struct rf_input {
    const char *name;  /* the path as given, or RF_STANDARD_INPUT */
    const char *bytes; /* aligned to 16 bytes; never NULL */
    int64_t size;
} rf_input;

/* `path` NULL: standard input. The bytes last as long as `arena`. */
RF_MUST_CHECK rf_status rf_input_open(rf_context *cx, rf_arena *arena, const char *path,
                                      rf_input *out);
/* If `input` is gzip, replaces its bytes by what they expand to: at most `limit`. */
RF_MUST_CHECK rf_status rf_input_gunzip(rf_context *cx, rf_arena *arena, int64_t limit,
                                        rf_input *input);

/* Records "cannot ACTION: " and the meaning of an errno value, as RF_ERROR_IO. */
rf_status rf_system_error(rf_context *cx, const char *action, int code);

#endif
