/* Tables in files: Arrow IPC (the file and the stream format) and delimited text.
 *
 * Reading. The format is told by the content, also behind gzip. A regular file is mapped into
 * memory and arrays may point into it, so it must not be truncated or rewritten in place while one
 * of them lives. Replacing it by a rename, as rf_write_file does, is safe.
 *
 * Threads. An open file may be read any number of times, from any threads at once. */
#ifndef RUNFOLD_FILES_H
#define RUNFOLD_FILES_H

#include "runfold/text.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_file rf_file;

typedef enum rf_file_format {
    RF_FORMAT_AUTO, /* by the name: .arrow, .arrows or .csv; without a name, the stream format */
    RF_FORMAT_ARROW_FILE,
    RF_FORMAT_ARROW_STREAM,
    RF_FORMAT_TEXT
} rf_file_format;

typedef struct rf_file_options {
    const rf_text_options *text; /* NULL: detected */
    int threads;                 /* for parsing text; 0: one per available core */
    /* The most bytes that a gzip file, or one compressed Arrow batch, may expand to. 0: 64 GiB.
     * The memory limit applies as well. */
    int64_t decompressed_limit;
    rf_canceller *canceller; /* optional; must outlive the file and its streams */
} rf_file_options;

/* Opens `path`, or standard input if it is NULL, and reads the names of its columns. */
RF_API RF_MUST_CHECK rf_status rf_file_open(rf_memory *memory, const char *path,
                                            const rf_file_options *options, rf_file **out,
                                            rf_error *error);
/* The same for a file's contents, which are copied. `name` stands for the path. */
RF_API RF_MUST_CHECK rf_status rf_file_open_bytes(rf_memory *memory, const char *name,
                                                  const void *bytes, int64_t size,
                                                  const rf_file_options *options, rf_file **out,
                                                  rf_error *error);
/* Streams and arrays that were read from the file stay usable. NULL is allowed. */
RF_API void rf_file_close(rf_file *file);

RF_API rf_file_format rf_file_get_format(const rf_file *file);
RF_API int rf_file_column_count(const rf_file *file);
/* Valid until the file is closed; NULL if there is no such column. */
RF_API const char *rf_file_column_name(const rf_file *file, int column);
/* The schema of all columns. For text, finding the types may take a pass over the file. */
RF_API RF_MUST_CHECK rf_status rf_file_schema(rf_file *file, struct ArrowSchema *out,
                                              rf_error *error);

/* Record batches of the given columns, in that order, or of all if `columns` is NULL. The others
 * are neither parsed nor decompressed. The buffers of an Arrow file are proved to be as long as
 * the C Data interface implies. What they hold (offsets, run ends, codes) is not: the call that
 * takes the batches in validates that, as it does for any stream. */
RF_API RF_MUST_CHECK rf_status rf_file_read(rf_file *file, const int *columns, int column_count,
                                            struct ArrowArrayStream *out, rf_error *error);

typedef struct rf_write_options {
    rf_file_format format;
    rf_csv_options csv;
} rf_write_options;

/* Writes record batches to `path`, or to standard output if it is NULL. Arrow formats keep the
 * encodings and the metadata. The file is written under a temporary name and then renamed, so an
 * existing one stays whole whatever goes wrong. */
RF_API RF_MUST_CHECK rf_status rf_write_file(rf_memory *memory, const char *path,
                                             struct ArrowArrayStream *batches,
                                             const rf_write_options *options, rf_error *error);
/* The same into the caller's own buffer or connection. */
RF_API RF_MUST_CHECK rf_status rf_write_to(rf_memory *memory, rf_sink sink,
                                           struct ArrowArrayStream *batches,
                                           const rf_write_options *options, rf_error *error);

#ifdef __cplusplus
}
#endif
#endif
