/* Buffered bytes on their way to a file. A regular file is written under a temporary name beside
 * its target and renamed by rf_output_commit. Until then an existing file is untouched, and ending
 * the arena removes the temporary one. A device or a pipe is written directly. */
#ifndef RF_EXEC_IO_OUTPUT_H
#define RF_EXEC_IO_OUTPUT_H

#include "kernels/base/arena.h"
#include "runfold/text.h"

typedef struct rf_output rf_output;

/* `path` NULL: standard output. */
RF_MUST_CHECK rf_status rf_output_open(rf_context *cx, rf_arena *arena, const char *path,
                                       rf_output **out);
RF_MUST_CHECK rf_status rf_output_open_sink(rf_context *cx, rf_arena *arena, rf_sink sink,
                                            rf_output **out);
/* For writers that take a sink. It gives the errno value of a failure. */
rf_sink rf_output_sink(rf_output *output);
RF_MUST_CHECK rf_status rf_output_write(rf_context *cx, rf_output *output, const void *bytes,
                                        int64_t size);
/* The bytes written so far. */
int64_t rf_output_position(const rf_output *output);
/* Flushes; a regular file is then synced to the disk and takes its name. */
RF_MUST_CHECK rf_status rf_output_commit(rf_context *cx, rf_output *output);

#endif
