/* Collecting a result on several threads, in the order that one thread would give.
 *
 * Each worker copies its batches into an adapter of its own, and cuts a piece whenever it skips a
 * morsel, which another worker then has. Sorted by morsel, the pieces are in row order. Small
 * neighbours are then joined, so a selective filter does not give a record batch per morsel. Each
 * row is copied once, or twice if its piece is small. */
#include <inttypes.h>
#include <stdlib.h>

#include "exec/result.h"

enum { SMALL_PIECE_ENTRIES = 4096 };

typedef struct numbered_piece {
    rf_piece piece;
    int64_t morsel, number; /* its place in the result: by morsel, then as it was cut */
} numbered_piece;

typedef struct collector {
    _Alignas(64) rf_arena *arena;
    rf_arena *lasting; /* as the result, for the adapter: the pieces point at its types */
    rf_adapter *adapter;
    int64_t morsel;
    rf_buffer pieces; /* of numbered_piece */
} collector;

typedef struct gathering {
    const rf_result *result;
    collector *collectors;
    int64_t bits_per_row; /* the least that the output takes */
} gathering;

static void release_owner(void *owner) {
    rf_owner_release(owner);
}

/* `arena` gets the reference to the piece's owner. Without rows, out->batch is NULL. */
static rf_status take_piece(rf_context *cx, rf_arena *arena, rf_adapter *adapter, rf_piece *out) {
    RF_TRY(rf_adapter_take(cx, adapter, &out->owner, &out->batch));
    return out->batch ? rf_arena_defer(cx, arena, release_owner, out->owner) : RF_OK;
}

static rf_status append_piece(rf_result *result, rf_piece piece) {
    piece.first_row = result->row_count;
    if (__builtin_add_overflow(piece.first_row, piece.batch->row_count, &result->row_count))
        return RF_FAIL(&result->cx, RF_ERROR_OVERFLOW, "the result has more than 2^63 - 1 rows");
    return rf_buffer_append(&result->cx, &result->owner->arena, &result->pieces, &piece,
                            sizeof piece);
}

rf_status rf_result_cut_piece(rf_result *result) {
    rf_piece piece = {0};
    RF_TRY(take_piece(&result->cx, &result->owner->arena, result->feed.adapter, &piece));
    return piece.batch ? append_piece(result, piece) : RF_OK;
}

static rf_status cut(rf_context *cx, collector *self) {
    numbered_piece entry = {.morsel = self->morsel, .number = self->pieces.size};
    RF_TRY(take_piece(cx, self->arena, self->adapter, &entry.piece));
    if (!entry.piece.batch)
        return RF_OK;
    return rf_buffer_append(cx, self->arena, &self->pieces, &entry, sizeof entry);
}

static int64_t least_bits_per_row(const rf_array *model) {
    int64_t bits = 0;
    for (int c = 0; c < model->type->child_count; c++) {
        const rf_array *column = &model->children[c];
        if (column->layout == RF_LAYOUT_RUNS || column->layout == RF_LAYOUT_NULL)
            continue;
        const bool has_lane = column->layout == RF_LAYOUT_FIXED ||
                              column->layout == RF_LAYOUT_BYTES ||
                              column->layout == RF_LAYOUT_DICTIONARY;
        bits += has_lane ? rf_max64(1, 8 * rf_lane_width(column->lane)) : 1;
    }
    return bits;
}

/* A batch of a few runs may stand for terabytes. Say so before filling the memory with them. */
static rf_status check_room(rf_context *cx, const gathering *all, int64_t row_count) {
    const rf_i128 bytes = (rf_i128)row_count * all->bits_per_row / 8;
    if (bytes <= rf_memory_limit(cx->memory))
        return RF_OK;
    return RF_FAIL(cx, RF_ERROR_MEMORY,
                   "collecting %" PRId64 " decoded rows takes at least %s bytes, and the memory "
                   "limit is %" PRId64 ": stream the result, or read it as runs",
                   row_count, rf_decimal_text(bytes, 0).text, rf_memory_limit(cx->memory));
}

static rf_status collect_batch(void *state, rf_worker *worker, rf_arena *scratch,
                               const rf_batch *batch) {
    const gathering *all = state;
    collector *self = &all->collectors[worker->index];
    rf_context *cx = worker->cx;
    RF_TRY(check_room(cx, all, batch->selection.selected_count));
    if (!self->adapter)
        RF_TRY(rf_adapter_create(cx, self->lasting, &all->result->output, &self->adapter));
    if (worker->run->options.threads > 1 && batch->morsel > self->morsel + 1)
        RF_TRY(cut(cx, self));
    self->morsel = batch->morsel;

    rf_batch packed;
    RF_TRY(rf_batch_pack(cx, scratch, batch, &packed));
    for (int64_t row = 0; row < packed.row_count;) {
        RF_TRY(rf_adapter_add(cx, self->adapter, packed.columns, packed.row_count, &row));
        if (rf_adapter_is_full(self->adapter)) {
            RF_TRY(cut(cx, self));
            RF_TRY(rf_check_cancelled(cx));
        }
    }
    return RF_OK;
}

static int compare_places(const void *left, const void *right) {
    const numbered_piece *a = left, *b = right;
    if (a->morsel != b->morsel)
        return a->morsel < b->morsel ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool is_small(const rf_array *batch) {
    for (int c = 0; c < batch->type->child_count; c++)
        if (rf_array_reach(&batch->children[c], 0, SMALL_PIECE_ENTRIES) < batch->row_count)
            return false;
    return true;
}

static rf_status join_piece(rf_result *result, const rf_array *batch) {
    rf_context *cx = &result->cx;
    rf_feed *feed = &result->feed;
    rf_arena_reset(feed->scratch);
    rf_column *columns;
    RF_NEW(cx, feed->scratch, columns, batch->type->child_count);
    for (int c = 0; c < batch->type->child_count; c++) {
        RF_TRY(rf_array_window(cx, feed->scratch, &batch->children[c], 0, batch->row_count,
                               &columns[c]));
    }
    for (int64_t row = 0; row < batch->row_count;) {
        RF_TRY(rf_adapter_add(cx, feed->adapter, columns, batch->row_count, &row));
        if (rf_adapter_is_full(feed->adapter))
            RF_TRY(rf_result_cut_piece(result));
    }
    return RF_OK;
}

static rf_status keep_in_order(rf_result *result, numbered_piece *pieces, int64_t count) {
    if (count > 1)
        qsort(pieces, (size_t)count, sizeof *pieces, compare_places);
    bool is_joining = false;
    for (int64_t i = 0; i < count; i++) {
        const rf_piece piece = pieces[i].piece;
        is_joining = (is_joining || (i + 1 < count && is_small(pieces[i + 1].piece.batch))) &&
                     is_small(piece.batch);
        if (is_joining) {
            RF_TRY(join_piece(result, piece.batch));
            continue;
        }
        RF_TRY(rf_result_cut_piece(result));
        RF_TRY(rf_arena_hold(&result->cx, &result->owner->arena, piece.owner));
        RF_TRY(append_piece(result, piece));
    }
    return rf_result_cut_piece(result);
}

rf_status rf_result_gather(rf_result *result) {
    rf_context *cx = &result->cx;
    const int worker_count = rf_drain_worker_count(result->worker->run, result->plan);
    gathering all = {result, NULL, least_bits_per_row(rf_adapter_model(result->feed.adapter))};
    RF_ALLOC(cx, result->work, all.collectors, worker_count);
    for (int w = 0; w < worker_count; w++) {
        all.collectors[w] = (collector){.adapter = w == 0 ? result->feed.adapter : NULL};
        RF_TRY(rf_arena_child(cx, result->work, &all.collectors[w].arena));
        RF_TRY(rf_arena_child(cx, &result->owner->arena, &all.collectors[w].lasting));
    }
    RF_TRY(rf_drain(result->worker, result->plan, worker_count, collect_batch, &all));

    rf_buffer pieces = {0};
    int64_t all_decodes = 0, most_decodes = 0;
    for (collector *one = all.collectors; one < all.collectors + worker_count; one++) {
        if (!one->adapter)
            continue;
        RF_TRY(cut(cx, one));
        RF_TRY(rf_buffer_append(cx, result->work, &pieces, one->pieces.data, one->pieces.size));
        const int64_t decodes = rf_adapter_get_report(one->adapter).decodes;
        all_decodes += decodes;
        most_decodes = rf_max64(most_decodes, decodes);
    }
    /* A column that several workers had a part in was still decoded once. */
    cx->counters[RF_COUNTER_DECODES] -= all_decodes - most_decodes;
    return keep_in_order(result, pieces.data, pieces.size / (int64_t)sizeof(numbered_piece));
}
