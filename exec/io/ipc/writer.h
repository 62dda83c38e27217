/* Writing Arrow IPC, uncompressed, in the encodings that the batches come in.
 *
 * Batches are validated on the way, and their buffers go out without a copy, except the ends,
 * offsets and bitmaps of a slice: IPC has no offsets, so those are rebased.
 *
 * A stream may replace a dictionary, but a file has one for all its batches. So when a column's
 * dictionary changes, its new values are added to the file's and the codes are translated. The
 * whole dictionary then follows the last batch, and is the only one that the footer lists. */
#ifndef RF_EXEC_IO_IPC_WRITER_H
#define RF_EXEC_IO_IPC_WRITER_H

#include "exec/io/output.h"

/* Moves `batches` into `arena`, also on failure. Without `as_file` it writes the stream format. */
RF_MUST_CHECK rf_status rf_ipc_write(rf_context *cx, rf_arena *arena,
                                     struct ArrowArrayStream *batches, bool as_file,
                                     rf_output *output);

#endif
