/* Fields to Arrow buffers, a column of a block at a time. Each type has a tight loop for the usual
 * spelling, which hands every other field to one general function. */
#ifndef RF_EXEC_IO_TEXT_CONVERT_H
#define RF_EXEC_IO_TEXT_CONVERT_H

#include "exec/io/text/profile.h"
#include "kernels/column/array.h"

/* One column of a batch that is being filled. Zeroed, it is empty. */
typedef struct rf_text_buffers {
    int64_t row_count;
    rf_buffer data, bytes;
    rf_buffer validity; /* made at the first null */
} rf_text_buffers;

/* Appends a column of `rows`. A buffer that must grow makes room for `blocks_left` such blocks. */
RF_MUST_CHECK rf_status rf_convert_rows(rf_context *cx, rf_arena *arena, const rf_delimited *file,
                                        const rf_text_column *column, const rf_text_rows *rows,
                                        int64_t blocks_left, rf_text_buffers *out);
/* The buffers as an array; with no rows, as the model of one. */
rf_array rf_converted_array(const rf_text_column *column, const rf_text_buffers *buffers);

/* About the bytes that converting a column will take, judged by the first block. */
int64_t rf_converted_size(const rf_text_column *column, const rf_text_rows *rows,
                          int64_t blocks_left);

#endif
