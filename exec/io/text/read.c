/* The two passes over the wanted columns: one to profile them, and one to stream their values. */
#include "exec/io/text/convert.h"
#include "exec/io/text/pieces.h"
#include "kernels/arrow/export.h"
#include "kernels/arrow/stream.h"

/* What one thread has made of its piece. */
typedef struct part {
    rf_profile *profiles; /* in the first pass */
    rf_owner *owner;      /* in the second: keeps the batch */
    rf_text_buffers *buffers;
    int64_t row_count;
} part;

typedef struct reading {
    const rf_delimited *file;
    const atomic_bool *cancelled;
    int column_count;
    rf_text_column *columns;
    rf_field *fields;
    rf_array model;
    rf_text_pass pass;
    part *parts;
    int next_part, part_count; /* the batches of this round that are still to be given */
} reading;

static rf_status profile_block(rf_context *cx, void *state, int piece, const rf_text_rows *rows,
                               int64_t blocks_left) {
    (void)blocks_left;
    const reading *r = state;
    for (int i = 0; i < r->column_count; i++)
        rf_profile_add_rows(cx, &r->parts[piece].profiles[i], r->file, rows, r->columns[i].index);
    return RF_OK;
}

/* Whether more values can still change how some column is read. */
static bool any_is_open(const reading *r, const rf_profile *profiles) {
    for (int i = 0; i < r->column_count; i++) {
        const unsigned readings = profiles[i].readings;
        if (profiles[i].is_given ? readings & (readings - 1) : readings)
            return true;
    }
    return false;
}

static rf_status profile_columns(rf_context *cx, rf_arena *scratch, reading *r, int threads,
                                 rf_profile *profiles) {
    rf_text_pass pass;
    RF_TRY(rf_pass_start(cx, scratch, r->file, threads, profile_block, r, &pass));
    for (int p = 0; p < pass.piece_count; p++)
        RF_ALLOC(cx, scratch, r->parts[p].profiles, r->column_count);
    while (!rf_pass_is_done(&pass) && any_is_open(r, profiles)) {
        int good_count;
        for (int p = 0; p < pass.piece_count; p++)
            memcpy(r->parts[p].profiles, profiles, (size_t)r->column_count * sizeof *profiles);
        RF_TRY(rf_pass_round(cx, &pass, &good_count));
        for (int p = 0; p < good_count; p++)
            for (int i = 0; i < r->column_count; i++)
                rf_profile_merge(&profiles[i], &r->parts[p].profiles[i]);
    }
    return RF_OK;
}

static rf_status settle_columns(rf_context *cx, rf_arena *arena, reading *r, int threads) {
    const rf_delimited *file = r->file;
    rf_arena *scratch;
    rf_profile *profiles;
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    RF_ALLOC(cx, scratch, profiles, r->column_count);
    for (int i = 0; i < r->column_count; i++)
        profiles[i] = rf_profile_make(file, file->types[r->columns[i].index]);
    RF_TRY(profile_columns(cx, scratch, r, threads, profiles));
    for (int i = 0; i < r->column_count; i++) {
        const int index = r->columns[i].index;
        RF_TRY(rf_settle_column(cx, arena, file, index, &profiles[i], &r->columns[i]));
        r->fields[i] = (rf_field){file->names[index], r->columns[i].type, RF_FLAT};
    }
    rf_arena_destroy(scratch);
    return RF_OK;
}

static rf_status convert_block(rf_context *cx, void *state, int piece, const rf_text_rows *rows,
                               int64_t blocks_left) {
    const reading *r = state;
    part *into = &r->parts[piece];
    RF_TRY(rf_check_encoding(cx, r->file, rows->first, rows->end));
    if (!into->owner) {
        RF_TRY(rf_owner_create(cx, &into->owner));
        RF_NEW(cx, &into->owner->arena, into->buffers, r->column_count);
        int64_t size = 0; /* one large block takes far fewer page faults than a block per column */
        for (int i = 0; i < r->column_count; i++)
            size += rf_converted_size(&r->columns[i], rows, blocks_left);
        rf_arena_expect(&into->owner->arena, size);
    }
    for (int i = 0; i < r->column_count; i++)
        RF_TRY(rf_convert_rows(cx, &into->owner->arena, r->file, &r->columns[i], rows, blocks_left,
                               &into->buffers[i]));
    into->row_count += rows->count;
    return RF_OK;
}

static void drop_part(part *dropped) {
    rf_owner_release(dropped->owner);
    *dropped = (part){0};
}

static void drop_parts(void *state) {
    const reading *r = state;
    for (int p = 0; p < r->pass.piece_count; p++)
        drop_part(&r->parts[p]);
}

/* `buffers` NULL gives the model. */
static rf_status make_batch(rf_context *cx, rf_arena *arena, const reading *r,
                            const rf_text_buffers *buffers, int64_t row_count, rf_array *out) {
    const rf_text_buffers empty = {0};
    rf_array *arrays;
    RF_NEW(cx, arena, arrays, r->column_count);
    for (int i = 0; i < r->column_count; i++)
        arrays[i] = rf_converted_array(&r->columns[i], buffers ? &buffers[i] : &empty);
    return rf_array_struct(cx, arena, r->fields, arrays, r->column_count, row_count, out);
}

static rf_status give_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    const reading *r = state;
    return rf_export_schema(cx, &r->model, "", NULL, out);
}

static rf_status next_batch(rf_context *cx, reading *r, struct ArrowArray *out) {
    for (;;) {
        while (r->next_part < r->part_count) {
            part *next = &r->parts[r->next_part++];
            if (next->row_count == 0)
                continue;
            rf_array batch;
            RF_TRY(make_batch(cx, &next->owner->arena, r, next->buffers, next->row_count, &batch));
            RF_TRY(rf_export_array(cx, next->owner, &batch, out));
            drop_part(next);
            return RF_OK;
        }
        drop_parts(r);
        if (rf_pass_is_done(&r->pass))
            return RF_OK;
        r->next_part = r->part_count = 0;
        RF_TRY(rf_pass_round(cx, &r->pass, &r->part_count));
    }
}

static rf_status give_batch(rf_context *cx, void *state, struct ArrowArray *out) {
    reading *r = state;
    cx->cancelled = r->cancelled;
    const rf_status status = next_batch(cx, r, out);
    return status == RF_OK ? RF_OK : rf_explain_error(cx, status, "%s: ", r->file->path);
}

static rf_status start_reading(rf_context *cx, rf_owner *owner, const rf_delimited *file,
                               const int *columns, int column_count, int threads,
                               struct ArrowArrayStream *out) {
    rf_arena *arena = &owner->arena;
    reading *r;
    RF_TRY(rf_arena_hold(cx, arena, file->owner));
    RF_NEW(cx, arena, r, 1);
    *r = (reading){.file = file, .cancelled = cx->cancelled, .column_count = column_count};
    RF_NEW(cx, arena, r->columns, column_count);
    RF_NEW(cx, arena, r->fields, column_count);
    for (int i = 0; i < column_count; i++)
        r->columns[i].index = columns ? columns[i] : i;
    RF_TRY(rf_pass_start(cx, arena, file, threads, convert_block, r, &r->pass));
    RF_NEW(cx, arena, r->parts, r->pass.piece_count);
    RF_TRY(rf_arena_defer(cx, arena, drop_parts, r));
    RF_TRY(settle_columns(cx, arena, r, threads));
    RF_TRY(make_batch(cx, arena, r, NULL, 0, &r->model));
    return rf_stream_make(cx, owner, (rf_stream_source){give_schema, give_batch, r}, out);
}

rf_status rf_delimited_read(rf_context *cx, const rf_delimited *file, const int *columns,
                            int column_count, int threads, struct ArrowArrayStream *out) {
    rf_owner *owner;
    RF_TRY(rf_owner_create(cx, &owner));
    const rf_status status = start_reading(
        cx, owner, file, columns, columns ? column_count : file->column_count, threads, out);
    rf_owner_release(owner);
    return status == RF_OK ? RF_OK : rf_explain_error(cx, status, "%s: ", file->path);
}
