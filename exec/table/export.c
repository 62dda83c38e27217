/* A table as an Arrow stream, in one encoding for each column.
 *
 * That encoding is chosen anew, from a survey: a stream cannot mix encodings, and it holds values
 * in their type's lane, where the table may have had a narrower one. A dictionary is made whole
 * beforehand, since an IPC file cannot replace one. */
#include "kernels/arrow/export.h"
#include "exec/session.h"
#include "exec/table/metadata.h"
#include "exec/table/stored.h"
#include "exec/table/survey.h"
#include "kernels/arrow/stream.h"
#include "kernels/base/thresholds.h"
#include "kernels/column/builder.h"

enum { BATCH_ENTRIES = 1 << 20, BATCH_BYTES = 64 << 20 };

typedef struct output {
    rf_storage storage;         /* without codes */
    const rf_groups *numbers;   /* the values of its dictionary, or NULL */
    const rf_array *dictionary; /* and the same as an array */
    const rf_type *entry_type;  /* of its values or its codes */
    int64_t most_rows;          /* in a batch, if it has no runs */
    int64_t segment;            /* that the next row lies in */
} output;

typedef struct exporter {
    rf_owner *owner;
    const rf_table *table;
    output *outputs;
    rf_array model;
    rf_string metadata;
    int64_t next_row;
} exporter;

static rf_status make_dictionary(rf_context *cx, rf_arena *arena, const rf_survey *survey,
                                 output *out) {
    const int64_t count = rf_groups_count(survey->values);
    rf_column values = {.row_count = count};
    rf_array *dictionary;
    RF_NEW(cx, arena, dictionary, 1);
    RF_TRY(rf_groups_keys(cx, arena, survey->values, 0, 0, count, &values.values));
    RF_TRY(rf_array_from_column(cx, arena, &values, NULL, dictionary));
    out->numbers = survey->values;
    out->dictionary = dictionary;
    out->entry_type = count <= INT8_MAX    ? &rf_type_int8
                      : count <= INT16_MAX ? &rf_type_int16
                                           : &rf_type_int32;
    return RF_OK;
}

/* Runs over a dictionary are written only when size is the goal: some readers get them wrong. */
static rf_status plan_column(rf_context *cx, exporter *self, int number, rf_text *note) {
    const rf_stored_table *stored = self->table->stored;
    const rf_table_column *column = &self->table->columns[number];
    pthread_mutex_lock(&stored->monitor->lock);
    const rf_recipe recipe = stored->columns[number].recipe;
    pthread_mutex_unlock(&stored->monitor->lock);
    const bool is_fixed = recipe.allowed != RF_ANY_ENCODING;
    const bool needs_all = is_fixed && rf_encoding_has_codes(rf_encoding_in(recipe.allowed));
    rf_arena *arena;
    rf_survey survey;
    RF_TRY(rf_arena_child(cx, &self->owner->arena, &arena));
    RF_TRY(
        rf_survey_column(cx, arena, column, needs_all ? INT32_MAX : RF_SURVEYED_VALUES, &survey));
    rf_decision decision = {rf_encoding_in(recipe.allowed), recipe.reason, survey.profile};
    if (!is_fixed && self->table->row_count) {
        const unsigned combined = stored->policy.goal == RF_GOAL_SIZE ? RF_DICTIONARY_RUNS : 0;
        rf_choose(&stored->policy,
                  RF_FLAT | RF_RUNS | (survey.values ? RF_DICTIONARY | combined : 0), &decision);
    }
    rf_decision_describe(&decision, note);

    const double value_bytes = decision.profile.width + decision.profile.payload + 1;
    output *out = &self->outputs[number];
    *out = (output){
        .storage = {.encoding = rf_encoding_has_runs(decision.encoding) ? RF_RUNS : RF_FLAT,
                    .end_lane = rf_lane_holding(INT32_MIN, self->table->row_count)},
        .entry_type = column->field.type,
        .most_rows = rf_min64((int64_t)(BATCH_BYTES / value_bytes) + 1, BATCH_ENTRIES)};
    if (rf_encoding_has_codes(decision.encoding))
        return make_dictionary(cx, arena, &survey, out);
    rf_arena_destroy(arena);
    return RF_OK;
}

static rf_status to_codes(rf_context *cx, rf_arena *scratch, const output *plan,
                          rf_column *column) {
    rf_vector values, codes;
    RF_TRY(rf_column_entry_values(cx, scratch, column, &values));
    int32_t *ids = rf_vector_make(cx, scratch, plan->entry_type, RF_LANE_I32, values.count, &codes);
    RF_NEED(ids);
    RF_TRY(rf_groups_find(cx, scratch, plan->numbers, column, values.validity, ids));
    for (int64_t i = 0; values.validity && i < values.count; i++)
        ids[i] = ids[i] == RF_NO_GROUP ? 0 : ids[i];
    codes.validity = values.validity;
    *column = (rf_column){.row_count = column->row_count, .values = codes, .ends = column->ends};
    return RF_OK;
}

static rf_status build_column(rf_context *cx, rf_arena *arena, const exporter *self, int number,
                              int64_t end_row, rf_array *out) {
    const rf_table_column *column = &self->table->columns[number];
    const output *plan = &self->outputs[number];
    rf_storage storage = plan->storage;
    storage.row_count = end_row - self->next_row;
    rf_builder *builder;
    rf_arena *scratch;
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    RF_TRY(rf_builder_create(cx, arena, plan->entry_type, &storage, &builder));
    for (int64_t row = self->next_row, segment = plan->segment; row < end_row;) {
        const rf_array *array = column->segments[segment].array;
        const int64_t first = row - column->segments[segment].first_row;
        const int64_t count =
            rf_min64(rf_array_reach(array, first, RF_BATCH_ENTRIES), end_row - row);
        rf_column window;
        rf_arena_reset(scratch);
        RF_TRY(rf_array_window(cx, scratch, array, first, count, &window));
        if (plan->numbers)
            RF_TRY(to_codes(cx, scratch, plan, &window));
        RF_TRY(rf_builder_append(cx, builder, &window));
        row += count;
        segment += first + count == array->row_count;
    }
    rf_arena_destroy(scratch);
    RF_TRY(rf_builder_finish(cx, builder, out));
    if (!plan->numbers)
        return RF_OK;
    rf_array *codes = out->layout == RF_LAYOUT_RUNS ? (rf_array *)out->children : out;
    out->type = codes->type = column->field.type;
    codes->layout = RF_LAYOUT_DICTIONARY;
    codes->children = plan->dictionary;
    return RF_OK;
}

static rf_status build_batch(rf_context *cx, rf_arena *arena, const exporter *self, int64_t end_row,
                             rf_array *out) {
    const rf_table *table = self->table;
    rf_array *columns;
    RF_NEW(cx, arena, columns, table->column_count);
    for (int i = 0; i < table->column_count; i++)
        RF_TRY(build_column(cx, arena, self, i, end_row, &columns[i]));
    return rf_array_struct(cx, arena, table->fields, columns, table->column_count,
                           end_row - self->next_row, out);
}

/* Moves on to the next row's segment, and gives the end of as many rows as the column can take. */
static int64_t column_end(const exporter *self, int number) {
    const rf_table_column *column = &self->table->columns[number];
    output *plan = &self->outputs[number];
    while (plan->segment + 1 < column->segment_count &&
           column->segments[plan->segment + 1].first_row <= self->next_row)
        plan->segment++;
    int64_t end = self->next_row, room = plan->most_rows;
    if (plan->storage.encoding == RF_FLAT)
        return end + rf_min64(room, self->table->row_count - end);
    for (int64_t i = plan->segment; i < column->segment_count && room > 0; i++) {
        const rf_segment *segment = &column->segments[i];
        end += rf_array_reach(segment->array, end - segment->first_row, room);
        room -= rf_array_entry_count(segment->array);
    }
    return end;
}

/* A batch whose strings pass 2 GiB would need wider offsets than the schema has, so it is halved.
 */
static rf_status export_batch(rf_context *cx, rf_arena *call, exporter *self,
                              struct ArrowArray *out) {
    int64_t end_row = self->table->row_count;
    for (int i = 0; i < self->table->column_count; i++)
        end_row = rf_min64(end_row, column_end(self, i));
    for (; end_row > self->next_row; end_row -= (end_row - self->next_row + 1) / 2) {
        rf_owner *owner;
        rf_array batch;
        rf_arena_reset(call);
        RF_TRY(rf_owner_create_in(cx, call, &owner));
        RF_TRY(rf_arena_hold(cx, &owner->arena, self->owner));
        RF_TRY(build_batch(cx, &owner->arena, self, end_row, &batch));
        if (rf_same_model(&batch, &self->model)) {
            self->next_row = end_row;
            return rf_export_array(cx, owner, &batch, out);
        }
    }
    return RF_FAIL(cx, RF_ERROR_LIMIT, "a value or a dictionary is too large for its Arrow type");
}

static rf_status give_next(rf_context *cx, void *state, struct ArrowArray *out) {
    exporter *self = state;
    if (self->next_row == self->table->row_count)
        return RF_OK;
    rf_arena call = rf_arena_make(cx->memory);
    const rf_status status = export_batch(cx, &call, self, out);
    rf_arena_destroy(&call);
    return status;
}

static rf_status give_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    const exporter *self = state;
    return rf_export_schema(cx, &self->model, "", &self->metadata, out);
}

static rf_status export_table(rf_context *cx, rf_arena *call, rf_session *session, const char *name,
                              struct ArrowArrayStream *out) {
    rf_owner *owner;
    exporter *self;
    const char **notes;
    RF_TRY(rf_owner_create_in(cx, call, &owner));
    rf_arena *arena = &owner->arena;
    RF_NEW(cx, arena, self, 1);
    self->owner = owner;
    RF_TRY(rf_session_get_table(cx, arena, session, name, NULL, &self->table));
    const rf_table *table = self->table;
    RF_NEW(cx, arena, self->outputs, table->column_count);
    RF_NEW(cx, call, notes, table->column_count);
    for (int i = 0; i < table->column_count; i++) {
        rf_text note = rf_text_make(cx, call);
        RF_TRY(rf_explain_error(cx, plan_column(cx, self, i, &note),
                                "column \"%s\": ", table->fields[i].name));
        RF_TRY(note.status);
        notes[i] = rf_text_get(&note);
    }
    RF_TRY(rf_metadata_write(cx, arena, table->stored->policy.goal, table->fields, notes,
                             table->column_count, &self->metadata));
    RF_TRY(build_batch(cx, arena, self, 0, &self->model));
    return rf_stream_make(cx, owner, (rf_stream_source){give_schema, give_next, self}, out);
}

rf_status rf_table_export(rf_session *session, const char *name, struct ArrowArrayStream *out,
                          rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    out->release = NULL;
    return rf_session_end(&call, export_table(&call.cx, &call.arena, session, name, out));
}
