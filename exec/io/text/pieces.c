#include "exec/io/text/pieces.h"

#include "kernels/base/parallel.h"

typedef struct rf_piece {
    int64_t first, stop; /* it takes the rows that start in this range */
    int64_t end;         /* where its last row ended */
    rf_status status;
    rf_arena *scratch;
} rf_piece;

rf_status rf_pass_start(rf_context *cx, rf_arena *arena, const rf_delimited *file, int threads,
                        rf_block_function take_block, void *state, rf_text_pass *out) {
    const int64_t in_file = (file->end - file->first) / file->piece_size + 1;
    const int count = (int)rf_min64(rf_min64(rf_max64(threads, 1), RF_MAX_THREADS), in_file);
    *out = (rf_text_pass){file, file->first, count, NULL, take_block, state};
    RF_NEW(cx, arena, out->pieces, count);
    for (int i = 0; i < count; i++)
        RF_TRY(rf_arena_child(cx, arena, &out->pieces[i].scratch));
    return RF_OK;
}

static rf_status read_blocks(rf_context *cx, const rf_text_pass *pass, int index) {
    rf_piece *piece = &pass->pieces[index];
    const rf_delimited *file = pass->file;
    /* A wrong start may see an opening quote in a closing one, and must not follow it far. */
    const int64_t longest_row = index == 0 ? RF_MAX_TEXT_ROW_BYTES : 2 * file->piece_size;
    for (piece->end = piece->first; piece->end < piece->stop;) {
        rf_text_rows rows;
        rf_arena_reset(piece->scratch);
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(
            rf_split_rows(cx, piece->scratch, file, piece->end, piece->stop, longest_row, &rows));
        const int64_t size = rf_max64(rows.end - rows.first, file->block_size / 2);
        const int64_t blocks_left = 1 + (rf_max64(piece->stop - rows.end, 0) + size - 1) / size;
        if (rows.count > 0)
            RF_TRY(pass->take_block(cx, pass->state, index, &rows, blocks_left));
        piece->end = rows.end;
    }
    return RF_OK;
}

static rf_status read_piece(rf_context *cx, void *state, int index) {
    rf_text_pass *pass = state;
    if (index == 0)
        return read_blocks(cx, pass, 0);
    rf_context quiet = *cx;
    quiet.error = NULL;
    pass->pieces[index].status = read_blocks(&quiet, pass, index);
    return RF_OK;
}

rf_status rf_pass_round(rf_context *cx, rf_text_pass *pass, int *good_count) {
    const rf_delimited *file = pass->file;
    rf_piece *pieces = pass->pieces;
    int count = 0;
    for (int64_t at = pass->next; count < pass->piece_count && at < file->end; count++) {
        pieces[count].first = at;
        pieces[count].stop = at = rf_next_line(file, at + file->piece_size);
    }
    RF_TRY(rf_parallel(cx, count, read_piece, pass));
    int good = 1;
    while (good < count && pieces[good].status == RF_OK &&
           pieces[good].first == pieces[good - 1].end)
        good++;
    pass->next = pieces[good - 1].end;
    *good_count = good;
    return RF_OK;
}
