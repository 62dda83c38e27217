/* Arrow spells a type in two ways: as a tagged table in IPC, and as a format string in the C Data
 * interface. One list translates in both directions. It holds the types that Runfold cannot compute
 * on as well, so that the other columns of a file that has one stay readable. */
#ifndef RF_EXEC_IO_IPC_TYPES_H
#define RF_EXEC_IO_IPC_TYPES_H

#include "exec/io/ipc/flatbuffer.h"

enum { RF_IPC_INTEGER_TAG = 2 };

/* The buffers that an array has. All from BITS on begin with a validity bitmap. */
typedef enum rf_ipc_layout {
    RF_IPC_NULL,
    RF_IPC_RUNS,
    RF_IPC_SPARSE_UNION, /* type ids */
    RF_IPC_DENSE_UNION,  /* type ids, offsets */
    RF_IPC_BITS,
    RF_IPC_FIXED,     /* values */
    RF_IPC_BYTES,     /* offsets, bytes */
    RF_IPC_VIEWS,     /* views, any number of buffers of bytes */
    RF_IPC_LIST,      /* offsets */
    RF_IPC_LIST_VIEW, /* offsets, sizes */
    RF_IPC_FIXED_LIST,
    RF_IPC_STRUCT
} rf_ipc_layout;

typedef struct rf_ipc_type {
    const char *format;
    rf_ipc_layout layout;
    int64_t width; /* bytes of a value or an offset */
    int64_t flags; /* of an ArrowSchema */
} rf_ipc_type;

RF_MUST_CHECK rf_status rf_ipc_type_read(rf_context *cx, rf_arena *arena, int64_t tag,
                                         rf_fb_table table, int64_t child_count, rf_ipc_type *out);
/* Adds the table of `format`, which import has accepted as a supported type, and gives its tag. */
int rf_ipc_type_write(rf_fb_builder *builder, int64_t link, const char *format);

#endif
