/* Reading the record batches of an open IPC file as an Arrow stream.
 *
 * Arrays point into the file's bytes unless they are compressed. A dictionary is read when a wanted
 * column first needs it, together with every delta that follows, and is then shared by all batches
 * until it is replaced. Deltas only append, so earlier batches may see the longer dictionary; that
 * keeps the cost linear however many there are. */
#ifndef RF_EXEC_IO_IPC_READER_H
#define RF_EXEC_IO_IPC_READER_H

#include "exec/io/ipc/messages.h"

/* `columns` NULL: all of them. Otherwise they are in range. The stream holds the file's owner. */
RF_MUST_CHECK rf_status rf_ipc_read(rf_context *cx, const rf_ipc_file *file, const int *columns,
                                    int column_count, struct ArrowArrayStream *out);

#endif
