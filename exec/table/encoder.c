#include "exec/table/encoder.h"

#include <inttypes.h>

#include "exec/table/segment_writer.h"
#include "kernels/column/builder.h"

/* Entries that are being put together; a builder merges a run that spans two portions. */
typedef struct pile {
    rf_arena *arena;
    rf_builder *builder; /* NULL while it is empty */
    bool has_runs;
} pile;

struct rf_encoder {
    rf_field field;
    rf_recipe recipe;
    const rf_table_column *before; /* until its segments have been taken over */
    rf_segment_writer writer;
    pile chunk, runs;
    rf_reason runs_reason;
    int64_t step; /* of the recipe, and the rows of it that are written */
    int64_t step_rows;
    int64_t unreadable_rows;
};

static int64_t pile_rows(const pile *self) {
    return self->builder ? rf_builder_row_count(self->builder) : 0;
}

static int64_t pile_entries(const pile *self) {
    return self->builder ? rf_builder_entry_count(self->builder) : 0;
}

/* Makes sure of a builder, and of one with runs if `encoding` has them: they are never spread. */
static rf_status pile_open(rf_context *cx, pile *self, const rf_type *type, unsigned encoding,
                           int64_t expected_rows) {
    const bool has_runs = encoding & RF_ANY_RUNS;
    if (self->builder && (self->has_runs || !has_runs))
        return RF_OK;
    rf_array *earlier = NULL;
    if (self->builder) {
        RF_NEW(cx, self->arena, earlier, 1);
        RF_TRY(rf_builder_finish(cx, self->builder, earlier));
    }
    self->has_runs = has_runs;
    RF_TRY(rf_builder_create(cx, self->arena, type,
                             &(rf_storage){.encoding = encoding, .row_count = expected_rows},
                             &self->builder));
    return earlier ? rf_builder_append_array(cx, self->builder, earlier, 0, earlier->row_count)
                   : RF_OK;
}

/* Everything on the pile, valid until its arena is reset. */
static rf_status pile_take(rf_context *cx, rf_arena *scratch, pile *self, rf_column *out) {
    rf_array *array;
    RF_NEW(cx, self->arena, array, 1);
    RF_TRY(rf_builder_finish(cx, self->builder, array));
    self->builder = NULL;
    array->is_transient = true;
    return rf_array_window(cx, scratch, array, 0, array->row_count, out);
}

/* A draft of `source`, which must outlast it. */
static rf_status start_draft(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             const rf_column *source, unsigned allowed, rf_draft *out) {
    *out = (rf_draft){.allowed = allowed, .decision.reason = encoder->recipe.reason};
    RF_TRY(rf_column_resolve(cx, scratch, source, &out->column));
    if (source->ends)
        RF_TRY(rf_column_merge_runs(cx, scratch, &out->column, &out->column));
    else if (rf_column_has_codes(source))
        out->coded = source;
    return rf_draft_measure(cx, scratch, &encoder->writer, out);
}

static rf_status write_draft(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             rf_draft *draft) {
    rf_segment_writer *writer = &encoder->writer;
    if (rf_dictionary_is_full(&writer->dictionary))
        RF_TRY(rf_dictionary_close(cx, &writer->dictionary, &writer->shelf));
    return rf_segment_write(cx, scratch, writer, draft);
}

/* Whether the joined runs get a dictionary is decided now, when all of them are known. */
static rf_status close_runs(rf_context *cx, rf_arena *scratch, rf_encoder *encoder) {
    if (!encoder->runs.builder)
        return RF_OK;
    rf_draft draft = {.allowed = encoder->recipe.allowed & RF_ANY_RUNS};
    RF_TRY(pile_take(cx, scratch, &encoder->runs, &draft.column));
    RF_TRY(rf_draft_measure(cx, scratch, &encoder->writer, &draft));
    RF_TRY(rf_draft_decide(cx, scratch, &encoder->writer, &draft));
    draft.decision.reason = encoder->runs_reason;
    RF_TRY(write_draft(cx, scratch, encoder, &draft));
    rf_arena_reset(encoder->runs.arena);
    return RF_OK;
}

/* A full segment still takes the chunk's first run, which may continue its last. */
static rf_status join_runs(rf_context *cx, rf_arena *scratch, rf_encoder *encoder, rf_column runs,
                           rf_reason reason) {
    pile *joined = &encoder->runs;
    if (pile_entries(joined) >= RF_SEGMENT_RUNS && runs.values.count > 1) {
        rf_column first;
        RF_TRY(rf_column_slice(cx, scratch, &runs, 0, runs.ends[0], &first));
        RF_TRY(rf_column_slice(cx, scratch, &runs, first.row_count,
                               runs.row_count - first.row_count, &runs));
        RF_TRY(rf_builder_append(cx, joined->builder, &first));
        RF_TRY(close_runs(cx, scratch, encoder));
    }
    encoder->runs_reason = reason;
    RF_TRY(pile_open(cx, joined, encoder->field.type, RF_RUNS, 0));
    return rf_builder_append(cx, joined->builder, &runs);
}

/* Whether runs would win if they were as few as the sample allows. */
static bool runs_may_win(const rf_encoder *encoder, const rf_draft *draft) {
    rf_decision hopeful = draft->decision;
    hopeful.profile.run_count = hopeful.profile.fewest_runs;
    rf_choose(&encoder->writer.policy, draft->allowed, &hopeful);
    return rf_encoding_has_runs(hopeful.encoding);
}

static rf_status encode_rows(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             const rf_column *rows) {
    rf_segment_writer *writer = &encoder->writer;
    rf_draft draft;
    RF_TRY(start_draft(cx, scratch, encoder, rows, encoder->recipe.allowed, &draft));
    RF_TRY(rf_draft_decide(cx, scratch, writer, &draft));
    const int64_t start = rf_now();
    if (rf_encoding_has_runs(draft.decision.encoding) || runs_may_win(encoder, &draft)) {
        rf_draft runs = draft;
        rf_profile *exact = &runs.decision.profile;
        RF_TRY(rf_column_merge_runs(cx, scratch, &draft.column, &runs.column));
        const rf_vector *values = &runs.column.values;
        exact->run_count = exact->fewest_runs = values->count;
        exact->null_run_count =
            values->count - cx->simd->reduce->count_bits(values->validity, 0, values->count);
        RF_TRY(rf_draft_decide(cx, scratch, writer, &runs));
        if (rf_encoding_has_runs(runs.decision.encoding))
            return join_runs(cx, scratch, encoder, runs.column, runs.decision.reason);
        draft.decision = runs.decision;
    }
    writer->choice_nanoseconds += rf_now() - start;
    RF_TRY(close_runs(cx, scratch, encoder));
    return write_draft(cx, scratch, encoder, &draft);
}

/* The next chunk's share of `rest` entries: the last one takes a short remainder too. */
static int64_t chunk_share(int64_t rest) {
    return rest < 2 * RF_CHUNK_ENTRIES ? rest : RF_CHUNK_ENTRIES;
}

static rf_status check_spreadable(rf_context *cx, const rf_decision *decision) {
    const double bytes = rf_cost_bytes(&decision->profile, decision->encoding);
    if (bytes <= (double)rf_memory_limit(cx->memory))
        return RF_OK;
    return RF_FAIL(cx, RF_ERROR_MEMORY,
                   "as %s, %" PRId64
                   " rows would take %.0f bytes, past the memory limit of %" PRId64,
                   rf_encoding_name(decision->encoding), decision->profile.row_count, bytes,
                   rf_memory_limit(cx->memory));
}

/* Runs that do not pay as a whole go on as chunks of rows, in some of which they still may. */
static rf_status encode_chunk(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                              const rf_column *chunk) {
    if (!chunk->ends)
        return encode_rows(cx, scratch, encoder, chunk);
    rf_draft draft;
    RF_TRY(start_draft(cx, scratch, encoder, chunk, encoder->recipe.allowed, &draft));
    RF_TRY(rf_draft_decide(cx, scratch, &encoder->writer, &draft));
    if (rf_encoding_has_runs(draft.decision.encoding))
        return join_runs(cx, scratch, encoder, draft.column, draft.decision.reason);
    RF_TRY(check_spreadable(cx, &draft.decision));
    rf_arena *spread;
    RF_TRY(rf_arena_child(cx, scratch, &spread));
    rf_column rows;
    for (int64_t row = 0; row < chunk->row_count; row += rows.row_count) {
        rf_arena_reset(spread);
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_column_slice(cx, spread, &draft.column, row, chunk_share(chunk->row_count - row),
                               &rows));
        RF_TRY(rf_column_decode(cx, spread, &rows, &rows));
        RF_TRY(encode_rows(cx, spread, encoder, &rows));
    }
    return RF_OK;
}

static rf_status encode_pile(rf_context *cx, rf_arena *scratch, rf_encoder *encoder) {
    rf_column chunk;
    RF_TRY(pile_take(cx, scratch, &encoder->chunk, &chunk));
    RF_TRY(encode_chunk(cx, scratch, encoder, &chunk));
    rf_arena_reset(encoder->chunk.arena);
    return RF_OK;
}

/* Takes as many rows from *row on as complete a chunk, and moves *row past them. */
static rf_status choose_next(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             const rf_array *array, int64_t *row, int64_t end_row) {
    pile *chunk = &encoder->chunk;
    const int64_t first = *row, rest = end_row - first;
    if (!chunk->builder && rf_array_reach(array, first, RF_CHUNK_ENTRIES - 1) < rest) {
        const bool is_last = rf_array_reach(array, first, 2 * RF_CHUNK_ENTRIES - 1) >= rest;
        rf_column window;
        *row += is_last ? rest : rf_array_reach(array, first, RF_CHUNK_ENTRIES);
        RF_TRY(rf_array_window(cx, scratch, array, first, *row - first, &window));
        return encode_chunk(cx, scratch, encoder, &window);
    }
    const bool will_fill =
        array->layout != RF_LAYOUT_RUNS &&
        (rest >= RF_CHUNK_ENTRIES / 8 || encoder->writer.row_count >= RF_CHUNK_ENTRIES);
    RF_TRY(pile_open(cx, chunk, encoder->field.type, rf_array_encoding(array),
                     will_fill ? RF_CHUNK_ENTRIES : 0));
    const int64_t room = RF_CHUNK_ENTRIES - (chunk->has_runs ? 0 : pile_entries(chunk));
    *row += rf_min64(rf_array_reach(array, first, room), rest);
    RF_TRY(rf_builder_append_array(cx, chunk->builder, array, first, *row - first));
    return pile_entries(chunk) < RF_CHUNK_ENTRIES ? RF_OK : encode_pile(cx, scratch, encoder);
}

static rf_status differs_from_log(rf_context *cx, const rf_encoder *encoder, const char *what) {
    return RF_FAIL(cx, RF_ERROR_INVALID,
                   "the log is of other data: from row %" PRId64 " on, its %s differ",
                   encoder->writer.row_count, what);
}

static rf_status replay_pile(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             const rf_step *step) {
    rf_segment_writer *writer = &encoder->writer;
    const rf_decision *logged = &step->decision;
    rf_column source;
    rf_draft draft;
    RF_TRY(pile_take(cx, scratch, &encoder->chunk, &source));
    RF_TRY(start_draft(cx, scratch, encoder, &source, 1U << logged->encoding, &draft));
    const rf_profile found = draft.decision.profile;
    const bool is_measured =
        logged->reason != RF_REASON_GIVEN && found.row_count == logged->profile.row_count;
    if (is_measured && found.null_count != logged->profile.null_count)
        return differs_from_log(cx, encoder, "nulls");
    if (is_measured && source.ends && found.run_count != logged->profile.run_count)
        return differs_from_log(cx, encoder, "runs");
    draft.decision = *logged;
    draft.decision.profile = is_measured ? logged->profile : found;
    if (rf_encoding_has_codes(logged->encoding) && !step->shares_dictionary)
        RF_TRY(rf_dictionary_close(cx, &writer->dictionary, &writer->shelf));
    RF_TRY(rf_segment_write(cx, scratch, writer, &draft));
    rf_arena_reset(encoder->chunk.arena);
    return RF_OK;
}

/* The same when replaying: the log says where each segment ends. */
static rf_status replay_next(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                             const rf_array *array, int64_t *row, int64_t end_row) {
    if (encoder->step == encoder->recipe.step_count)
        return differs_from_log(cx, encoder, "rows");
    pile *chunk = &encoder->chunk;
    const rf_step *step = &encoder->recipe.steps[encoder->step];
    const bool has_runs = rf_encoding_has_runs(step->decision.encoding);
    const int64_t rest = step->decision.profile.row_count - encoder->step_rows;
    const int64_t wanted = has_runs ? rest : chunk_share(rest);
    const int64_t first = *row;
    *row += rf_min64(wanted - pile_rows(chunk), end_row - first);
    RF_TRY(pile_open(cx, chunk, encoder->field.type, has_runs ? RF_RUNS : RF_FLAT,
                     has_runs ? 0 : wanted));
    RF_TRY(rf_builder_append_array(cx, chunk->builder, array, first, *row - first));
    if (pile_rows(chunk) < wanted)
        return RF_OK;
    encoder->step += wanted == rest;
    encoder->step_rows = wanted == rest ? 0 : encoder->step_rows + wanted;
    return replay_pile(cx, scratch, encoder, step);
}

/* Keeps the segments of the column that is being added to. The last is loaded anew if it is short,
 * or if its last run might go on. */
static rf_status take_over(rf_context *cx, rf_arena *scratch, rf_encoder *encoder) {
    const rf_table_column *before = encoder->before;
    encoder->before = NULL;
    for (int64_t i = 0; before && i < before->segment_count; i++) {
        const rf_array *array = before->segments[i].array;
        if (i + 1 == before->segment_count &&
            (array->layout == RF_LAYOUT_RUNS || array->row_count < RF_CHUNK_ENTRIES))
            return rf_encoder_add(cx, scratch, encoder, array, 0, array->row_count);
        RF_TRY(rf_segment_keep(cx, &encoder->writer, before->segments[i]));
    }
    return RF_OK;
}

rf_status rf_encoder_create(rf_context *cx, rf_arena *arena, const rf_field *field,
                            const rf_policy *policy, const rf_recipe *recipe,
                            const rf_table_column *before, rf_encoder **out) {
    rf_encoder *encoder;
    RF_NEW(cx, arena, encoder, 1);
    *encoder = (rf_encoder){.field = *field, .recipe = *recipe, .before = before};
    RF_TRY(rf_segment_writer_start(cx, arena, field->type, policy, &encoder->writer));
    RF_TRY(rf_arena_child(cx, arena, &encoder->chunk.arena));
    RF_TRY(rf_arena_child(cx, arena, &encoder->runs.arena));
    *out = encoder;
    return RF_OK;
}

void rf_encoder_expect(rf_encoder *encoder, int64_t row_count) {
    encoder->writer.final_row_count = row_count;
}

rf_status rf_encoder_add(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                         const rf_array *array, int64_t first_row, int64_t end_row) {
    RF_TRY(take_over(cx, scratch, encoder));
    if (encoder->field.type->id == RF_TYPE_UNSUPPORTED) {
        encoder->unreadable_rows += end_row - first_row;
        return RF_OK;
    }
    while (first_row < end_row) {
        rf_arena_reset(scratch);
        RF_TRY(rf_check_cancelled(cx));
        encoder->writer.shelf.rows_ahead = array->row_count - first_row;
        RF_TRY((encoder->recipe.steps ? replay_next : choose_next)(cx, scratch, encoder, array,
                                                                   &first_row, end_row));
    }
    return RF_OK;
}

/* A column whose type cannot be read keeps only its length. */
static rf_status keep_unreadable(rf_context *cx, rf_encoder *encoder) {
    rf_segment_writer *writer = &encoder->writer;
    rf_array *array;
    RF_NEW(cx, writer->shelf.arena, array, 1);
    *array = (rf_array){.type = writer->shelf.type,
                        .layout = RF_LAYOUT_UNSUPPORTED,
                        .row_count = encoder->unreadable_rows};
    return rf_segment_keep(cx, writer,
                           (rf_segment){.array = array, .null_count = -1, .owner = writer->owner});
}

rf_status rf_encoder_finish(rf_context *cx, rf_arena *scratch, rf_encoder *encoder,
                            rf_table_column *out) {
    rf_segment_writer *writer = &encoder->writer;
    RF_TRY(take_over(cx, scratch, encoder));
    rf_arena_reset(scratch);
    writer->shelf.rows_ahead = 0;
    if (encoder->unreadable_rows)
        RF_TRY(keep_unreadable(cx, encoder));
    else if (encoder->step < encoder->recipe.step_count)
        return differs_from_log(cx, encoder, "rows");
    if (encoder->chunk.builder)
        RF_TRY(encode_pile(cx, scratch, encoder));
    RF_TRY(close_runs(cx, scratch, encoder));
    RF_TRY(rf_dictionary_close(cx, &writer->dictionary, &writer->shelf));
    rf_arena_destroy(encoder->chunk.arena);
    rf_arena_destroy(encoder->runs.arena);
    rf_owner *owner;
    RF_TRY(rf_owner_create_in(cx, writer->work, &owner));
    RF_TRY(rf_table_column_make(cx, scratch, owner, &encoder->field, writer->segments.data,
                                writer->segments.size / (int64_t)sizeof(rf_segment), out));
    out->choice_nanoseconds = writer->choice_nanoseconds;
    return RF_OK;
}
