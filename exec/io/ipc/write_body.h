/* From arrays to a message's body: the nodes and buffers of a range of rows, depth first.
 *
 * IPC has no offsets, so a slice is rebased: ends and offsets count from its first row, bitmaps
 * start at its first bit, and children are cut to what it uses. No value outside it is written.
 * Fixed-width values and the bytes of strings are not copied. */
#ifndef RF_EXEC_IO_IPC_WRITE_BODY_H
#define RF_EXEC_IO_IPC_WRITE_BODY_H

#include "exec/io/ipc/flatbuffer.h"
#include "exec/io/output.h"
#include "kernels/column/array.h"

/* Start it zeroed but for the first four members. */
typedef struct rf_ipc_body {
    rf_context *cx;
    rf_arena *arena;
    /* Called for each dictionary array, depth first, with `count` of its codes to replace. */
    rf_status (*translate)(void *state, const rf_array *array, int64_t count, const void **codes);
    void *state;
    rf_buffer nodes, places, view_counts; /* the three lists of a RecordBatch table */
    rf_buffer buffers;                    /* of rf_string */
    int64_t size;
} rf_ipc_body;

RF_MUST_CHECK rf_status rf_ipc_body_add(rf_ipc_body *body, const rf_array *array, int64_t first_row,
                                        int64_t row_count);
/* Adds its RecordBatch table. */
void rf_ipc_body_describe(const rf_ipc_body *body, int64_t row_count, rf_fb_builder *builder,
                          int64_t link);
RF_MUST_CHECK rf_status rf_ipc_body_write(const rf_ipc_body *body, rf_output *output);

#endif
