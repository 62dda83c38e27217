/* An open file: its bytes, and the reader that its format brings. The file's owner keeps both, and
 * every stream or array that points at them holds that owner. Once open, a file is immutable. */
#ifndef RF_EXEC_IO_FILE_H
#define RF_EXEC_IO_FILE_H

#include "exec/io/input.h"
#include "runfold/files.h"

struct rf_file {
    rf_owner *owner;
    rf_input input;             /* after gzip */
    int threads;                /* at least 1 */
    int64_t decompressed_limit; /* at least 1 */

    /* A format's open function fills the rest, from owner->arena. */
    rf_file_format format;
    int column_count;
    const char *const *column_names;
    const void *reader;
    /* As rf_file_schema and rf_file_read; `columns` is never NULL, and is in range. */
    rf_status (*schema)(rf_context *cx, const rf_file *file, struct ArrowSchema *out);
    rf_status (*read)(rf_context *cx, const rf_file *file, const int *columns, int column_count,
                      struct ArrowArrayStream *out);
};

/* The public functions on a context, for callers that count, cancel or cap the instruction set.
 * Their messages begin with the file's name. */
RF_MUST_CHECK rf_status rf_open_file(rf_context *cx, const char *path,
                                     const rf_file_options *options, rf_file **out);
RF_MUST_CHECK rf_status rf_read_file(rf_context *cx, const rf_file *file, const int *columns,
                                     int column_count, struct ArrowArrayStream *out);

#endif
