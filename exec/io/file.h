/* An open file: its bytes, and the reader that its format brings. The file's owner keeps both, and
 * every stream or array that points at them holds that owner. Once open, a file is immutable. */
#ifndef RF_EXEC_IO_FILE_H
#define RF_EXEC_IO_FILE_H

#include "exec/io/input.h"
#include "runfold/files.h"

struct rf_file {
    rf_owner *owner;
    rf_input input; /* after gzip */
    rf_file_format format;
    int threads;
    rf_canceller *canceller;
    const struct rf_ipc_file *ipc; /* one of these two */
    const struct rf_delimited *text;
};

/* The public functions on a context, for callers that count, cancel or cap the instruction set.
 * Their messages begin with the file's name. cx->cancelled must outlive a stream. */
RF_MUST_CHECK rf_status rf_open_file(rf_context *cx, const char *path,
                                     const rf_file_options *options, rf_file **out);
RF_MUST_CHECK rf_status rf_read_file(rf_context *cx, const rf_file *file, const int *columns,
                                     int column_count, struct ArrowArrayStream *out);

#endif
