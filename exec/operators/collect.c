#include "exec/operators/collect.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/base/parallel.h"

rf_status rf_collection_create(rf_context *cx, rf_arena *arena, const rf_field *fields,
                               int column_count, rf_collection *out) {
    *out = (rf_collection){arena, fields, .entries.column_count = column_count};
    RF_NEW(cx, arena, out->stores, column_count);
    RF_NEW(cx, arena, out->entries.columns, column_count);
    for (int c = 0; c < column_count; c++) {
        out->stores[c] = rf_store_make(arena, fields[c].type);
        out->entries.columns[c] = rf_store_column(&out->stores[c]);
    }
    return RF_OK;
}

/* Counts the entries in, with their lengths once any has one. */
static rf_status append_lengths(rf_context *cx, rf_collection *collection,
                                const rf_entries *added) {
    rf_entries *all = &collection->entries;
    const int64_t first = all->count, known = collection->lengths.size / 8;
    all->count += added->count;
    if (!added->lengths && !all->lengths)
        return RF_OK;
    RF_TRY(
        rf_buffer_reserve(cx, collection->arena, &collection->lengths, (all->count - known) * 8));
    collection->lengths.size = all->count * 8;
    int64_t *lengths = collection->lengths.data;
    for (int64_t i = known; i < all->count; i++)
        lengths[i] = i >= first && added->lengths ? added->lengths[i - first] : 1;
    all->lengths = lengths;
    return RF_OK;
}

rf_status rf_collection_append(rf_context *cx, rf_arena *scratch, rf_collection *collection,
                               const rf_entries *added) {
    for (int c = 0; c < collection->entries.column_count; c++) {
        RF_TRY(rf_store_append(cx, scratch, &collection->stores[c], &added->columns[c]));
        collection->entries.columns[c] = rf_store_column(&collection->stores[c]);
    }
    return append_lengths(cx, collection, added);
}

static void discard(rf_collection *collection) {
    for (int c = 0; c < collection->entries.column_count; c++)
        rf_store_discard(&collection->stores[c]);
    rf_buffer_discard(collection->arena, &collection->lengths);
}

rf_status rf_collection_keep(rf_context *cx, rf_arena *scratch, rf_collection *collection,
                             const rf_entries *kept, rf_arena **spare) {
    rf_collection old = *collection;
    RF_TRY(rf_collection_create(cx, *spare, old.fields, old.entries.column_count, collection));
    RF_TRY(rf_collection_append(cx, scratch, collection, kept));
    discard(&old);
    rf_arena_reset(old.arena);
    *spare = old.arena;
    return RF_OK;
}

rf_status rf_entries_of_batch(rf_context *cx, rf_arena *arena, const rf_batch *batch,
                              rf_entries *out) {
    rf_batch packed;
    RF_TRY(rf_batch_pack(cx, arena, batch, &packed));
    *out = (rf_entries){.count = packed.row_count, .column_count = packed.column_count};
    if (out->column_count == 0)
        return RF_OK;
    RF_ALLOC(cx, arena, out->columns, out->column_count);
    memcpy(out->columns, packed.columns, (size_t)out->column_count * sizeof *out->columns);
    RF_TRY(rf_columns_align(cx, arena, out->columns, out->column_count));
    if (!out->columns[0].ends)
        return RF_OK;
    out->count = rf_column_entry_count(&out->columns[0]);
    int64_t *lengths;
    RF_ALLOC(cx, arena, lengths, out->count);
    cx->simd->runs->lengths(out->columns[0].ends, out->count, lengths);
    out->lengths = lengths;
    for (int c = 0; c < out->column_count; c++) {
        out->columns[c].ends = NULL;
        out->columns[c].row_count = out->count;
    }
    return RF_OK;
}

rf_status rf_entries_slice(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                           int64_t first, int64_t count, rf_entries *out) {
    rf_entries slice = {count, entries->column_count, NULL,
                        entries->lengths ? entries->lengths + first : NULL};
    RF_ALLOC(cx, arena, slice.columns, slice.column_count);
    for (int c = 0; c < slice.column_count; c++)
        RF_TRY(rf_column_slice(cx, arena, &entries->columns[c], first, count, &slice.columns[c]));
    *out = slice;
    return RF_OK;
}

rf_status rf_entries_take(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                          const rf_vector *positions, rf_entries *out) {
    rf_entries taken = {.count = positions->count, .column_count = entries->column_count};
    RF_ALLOC(cx, arena, taken.columns, taken.column_count);
    for (int c = 0; c < taken.column_count; c++) {
        taken.columns[c] = entries->columns[c];
        taken.columns[c].row_count = taken.count;
        rf_vector *moved = rf_column_entry_vector(&taken.columns[c]);
        RF_TRY(rf_vector_take(cx, arena, moved, positions, moved));
    }
    if (entries->lengths) {
        int64_t *lengths;
        RF_ALLOC(cx, arena, lengths, taken.count);
        cx->simd->move->gather(entries->lengths, 8, positions->data, positions->lane, taken.count,
                               lengths);
        taken.lengths = lengths;
    }
    *out = taken;
    return RF_OK;
}

rf_status rf_entries_to_batch(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                              rf_batch *out) {
    int64_t row_count = entries->count, *ends = NULL;
    if (entries->lengths) {
        RF_ALLOC(cx, arena, ends, entries->count);
        row_count = 0;
        for (int64_t i = 0; i < entries->count; i++)
            ends[i] = row_count += entries->lengths[i];
    }
    rf_column *columns;
    RF_ALLOC(cx, arena, columns, entries->column_count);
    for (int c = 0; c < entries->column_count; c++) {
        columns[c] = entries->columns[c];
        columns[c].row_count = row_count;
        columns[c].ends = ends;
    }
    *out = (rf_batch){row_count, entries->column_count, columns, rf_select_all(row_count), 0};
    return RF_OK;
}

void rf_entries_name_dictionaries(rf_entries *entries) {
    for (int c = 0; c < entries->column_count; c++)
        if (rf_column_has_codes(&entries->columns[c]))
            entries->columns[c].dictionary_id = &entries->columns[c];
}

rf_field rf_collected_field(rf_field field, bool keeps_runs) {
    const bool has_codes = field.type->lane == RF_LANE_STRING &&
                           field.encodings & (RF_DICTIONARY | RF_DICTIONARY_RUNS);
    field.encodings = RF_FLAT | (has_codes ? RF_DICTIONARY : 0);
    if (keeps_runs)
        field.encodings |= RF_RUNS | (has_codes ? RF_DICTIONARY_RUNS : 0);
    return field;
}

rf_status rf_check_column(rf_context *cx, const char *role, int column, int column_count) {
    if (column < 0 || column >= column_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "%s is column %d, but there are %d", role, column,
                       column_count);
    return RF_OK;
}

/* Collecting on several threads: each fills a share, and the shares are then woven together. */

/* Neighbouring entries of a share that come from one morsel. */
typedef struct piece {
    int64_t morsel, first, count;
    struct share *share;
} piece;

typedef struct share {
    rf_collection collection;
    rf_buffer pieces;
    int64_t woven_count; /* of the pieces */
} share;

typedef struct collecting {
    const rf_node *node;
    int64_t most;
    const char *purpose;
    _Atomic int64_t count;
    share *shares;
    int share_count;
    /* Weaving: */
    piece *pieces;
    int64_t piece_count;
    rf_collection whole;
    _Atomic int columns_taken;
} collecting;

static int64_t piece_count(const share *own) {
    return own->pieces.size / (int64_t)sizeof(piece);
}

static rf_status keep_batch(void *state, rf_worker *worker, rf_arena *scratch,
                            const rf_batch *batch) {
    collecting *job = state;
    rf_context *cx = worker->cx;
    share *own = &job->shares[worker->index];
    if (!own->collection.arena)
        RF_TRY(rf_collection_create(cx, worker->arena, job->node->fields, job->node->column_count,
                                    &own->collection));
    rf_entries added;
    RF_TRY(rf_entries_of_batch(cx, scratch, batch, &added));
    if (added.count > job->most ||
        atomic_fetch_add(&job->count, added.count) > job->most - added.count)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "%s can hold at most %" PRId64 " rows", job->purpose,
                       job->most);
    const piece next = {batch->morsel, own->collection.entries.count, 0, own};
    if (piece_count(own) == 0 ||
        ((piece *)own->pieces.data)[piece_count(own) - 1].morsel != batch->morsel)
        RF_TRY(rf_buffer_append(cx, worker->arena, &own->pieces, &next, sizeof next));
    ((piece *)own->pieces.data)[piece_count(own) - 1].count += added.count;
    return rf_collection_append(cx, scratch, &own->collection, &added);
}

/* Merges the shares' lists of pieces, which each rise by morsel. */
static rf_status order_pieces(rf_context *cx, rf_arena *arena, collecting *job) {
    for (int s = 0; s < job->share_count; s++)
        job->piece_count += piece_count(&job->shares[s]);
    RF_ALLOC(cx, arena, job->pieces, job->piece_count);
    for (int64_t p = 0; p < job->piece_count; p++) {
        piece earliest = {0};
        for (share *own = job->shares; own < job->shares + job->share_count; own++) {
            const piece *pieces = own->pieces.data;
            if (own->woven_count < piece_count(own) &&
                (!earliest.share || pieces[own->woven_count].morsel < earliest.morsel))
                earliest = pieces[own->woven_count];
        }
        earliest.share->woven_count++;
        job->pieces[p] = earliest;
    }
    return RF_OK;
}

static rf_status weave_column(rf_context *cx, rf_arena *scratch, collecting *job, int c) {
    rf_store *store = &job->whole.stores[c];
    for (const piece *at = job->pieces; at < job->pieces + job->piece_count; at++) {
        RF_TRY(rf_check_cancelled(cx));
        rf_arena_reset(scratch);
        rf_column slice;
        RF_TRY(rf_column_slice(cx, scratch, &at->share->collection.entries.columns[c], at->first,
                               at->count, &slice));
        RF_TRY(rf_store_append(cx, scratch, store, &slice));
    }
    job->whole.entries.columns[c] = rf_store_column(store);
    return RF_OK;
}

static rf_status weave_columns(rf_context *cx, void *state, int index) {
    (void)index;
    collecting *job = state;
    rf_arena scratch = rf_arena_make(cx->memory);
    rf_status status = RF_OK;
    for (int c = job->columns_taken++; c < job->node->column_count && status == RF_OK;
         c = job->columns_taken++)
        status = weave_column(cx, &scratch, job, c);
    rf_arena_destroy(&scratch);
    return status;
}

static rf_status weave(rf_context *cx, rf_arena *arena, collecting *job) {
    enum { ENTRIES_PER_THREAD = 1 << 17 };
    const int column_count = job->node->column_count;
    RF_TRY(order_pieces(cx, arena, job));
    for (int s = 0; s < job->share_count; s++)
        rf_entries_name_dictionaries(&job->shares[s].collection.entries);
    for (int c = 0; c < column_count; c++) {
        rf_store *store = &job->whole.stores[c];
        RF_TRY(rf_arena_child(cx, arena, &store->arena));
        store->expected_count = job->count;
        store->borrows = true;
    }
    const int64_t threads = rf_min64(job->share_count, 1 + job->count / ENTRIES_PER_THREAD);
    RF_TRY(rf_parallel(cx, (int)rf_min64(threads, column_count), weave_columns, job));
    for (const piece *at = job->pieces; at < job->pieces + job->piece_count; at++) {
        const int64_t *lengths = at->share->collection.entries.lengths;
        const rf_entries added = {at->count, .lengths = lengths ? lengths + at->first : NULL};
        RF_TRY(append_lengths(cx, &job->whole, &added));
    }
    for (int s = 0; s < job->share_count; s++)
        discard(&job->shares[s].collection);
    return RF_OK;
}

rf_status rf_collect(rf_worker *caller, const rf_node *node, int64_t most, const char *purpose,
                     rf_entries *out) {
    rf_context *cx = caller->cx;
    collecting job = {node, most, purpose, .share_count = rf_drain_worker_count(caller->run, node)};
    RF_NEW(cx, caller->arena, job.shares, job.share_count);
    RF_TRY(rf_drain(caller, node, job.share_count, keep_batch, &job));
    if (job.count > 0 && job.shares[0].collection.entries.count == job.count) {
        job.whole = job.shares[0].collection;
    } else {
        RF_TRY(
            rf_collection_create(cx, caller->arena, node->fields, node->column_count, &job.whole));
        RF_TRY(weave(cx, caller->arena, &job));
    }
    *out = job.whole.entries;
    rf_entries_name_dictionaries(out);
    return RF_OK;
}
