/* A schema, from the C Data interface's form to IPC's, with its names, flags and metadata.
 *
 * Dictionaries are numbered from 0, depth first. The values of a dictionary are described as flat
 * at every level, which is how the writer stores them. */
#ifndef RF_EXEC_IO_IPC_WRITE_SCHEMA_H
#define RF_EXEC_IO_IPC_WRITE_SCHEMA_H

#include "exec/io/ipc/flatbuffer.h"

/* `schema` is a struct that import has accepted, with only supported types. */
void rf_ipc_schema_write(rf_fb_builder *builder, int64_t link, const struct ArrowSchema *schema);

#endif
