/* A pass over a file's rows on several threads, in rounds of one piece for each.
 *
 * Only the first piece of a round is known to start at a row, since a line end may lie inside
 * quotes. The others start at a line and hope. A piece counts if the one before it ended exactly
 * where it began; otherwise the next round starts there. So does a failure: only the first piece
 * reports one, which makes it the file's first at any thread count. */
#ifndef RF_EXEC_IO_TEXT_PIECES_H
#define RF_EXEC_IO_TEXT_PIECES_H

#include "exec/io/text/split.h"

/* Takes the next block of the piece `piece`, which has about `blocks_left`, this one included. */
typedef rf_status (*rf_block_function)(rf_context *cx, void *state, int piece,
                                       const rf_text_rows *rows, int64_t blocks_left);

typedef struct rf_text_pass {
    const rf_delimited *file;
    int64_t next; /* the first row that no round has read */
    int piece_count;
    struct rf_piece *pieces;
    rf_block_function take_block;
    void *state;
} rf_text_pass;

RF_MUST_CHECK rf_status rf_pass_start(rf_context *cx, rf_arena *arena, const rf_delimited *file,
                                      int threads, rf_block_function take_block, void *state,
                                      rf_text_pass *out);

static inline bool rf_pass_is_done(const rf_text_pass *pass) {
    return pass->next >= pass->file->end;
}

/* Reads a round. The first *good_count pieces count, at least one; the rest must be dropped. */
RF_MUST_CHECK rf_status rf_pass_round(rf_context *cx, rf_text_pass *pass, int *good_count);

#endif
