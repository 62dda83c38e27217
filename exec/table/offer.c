#include "exec/table/offer.h"

#include <inttypes.h>
#include <string.h>

#include "exec/io/file.h"
#include "kernels/arrow/stream.h"

typedef struct rf_offer {
    const char *path;
    const rf_file_options *options;
    rf_file *file; /* once it is open */
} rf_offer;

static const rf_type unread = {.id = RF_TYPE_UNSUPPORTED, .label = "of a column that was not read"};

static rf_status copy_text(rf_context *cx, rf_arena *arena, const char **text) {
    if (*text)
        RF_NEED(*text = rf_arena_text(cx, arena, *text, (int64_t)strlen(*text)));
    return RF_OK;
}

static rf_status copy_list(rf_context *cx, rf_arena *arena, const char *const **list) {
    if (!*list)
        return RF_OK;
    int64_t count = 0;
    while ((*list)[count])
        count++;
    const char **copy;
    RF_NEW(cx, arena, copy, count + 1);
    for (int64_t i = 0; i < count; i++) {
        copy[i] = (*list)[i];
        RF_TRY(copy_text(cx, arena, &copy[i]));
    }
    *list = copy;
    return RF_OK;
}

rf_status rf_file_options_copy(rf_context *cx, rf_arena *arena, const rf_file_options *options,
                               int threads, const rf_file_options **out) {
    rf_file_options *copy;
    rf_text_options *text;
    RF_NEW(cx, arena, copy, 1);
    *out = copy;
    if (options)
        *copy = *options;
    copy->canceller = NULL;
    copy->threads = copy->threads > 0 ? copy->threads : threads;
    if (!copy->text)
        return RF_OK;
    RF_NEW(cx, arena, text, 1);
    *text = *copy->text;
    copy->text = text;
    RF_TRY(copy_list(cx, arena, &text->null_markers));
    RF_TRY(copy_list(cx, arena, &text->column_types));
    RF_TRY(copy_text(cx, arena, &text->date_order));
    return copy_text(cx, arena, &text->encoding);
}

static void close_file(void *offer) {
    rf_file_close(((rf_offer *)offer)->file);
}

rf_status rf_offer_make(rf_context *cx, rf_stored_table *stored, const char *path,
                        const rf_file_options *options) {
    rf_arena *arena = &stored->owner->arena;
    RF_NEW(cx, arena, stored->offer, 1);
    stored->offer->path = path;
    RF_TRY(copy_text(cx, arena, &stored->offer->path));
    RF_TRY(rf_file_options_copy(cx, arena, options, stored->monitor->threads,
                                &stored->offer->options));
    return rf_arena_defer(cx, arena, close_file, stored->offer);
}

rf_status rf_stored_keep_notes(rf_context *cx, rf_stored_table *stored, const rf_intake *intake,
                               const int *numbers) {
    for (int i = 0; intake->notes && i < intake->column_count; i++) {
        const char *note = intake->notes[i];
        RF_TRY(copy_text(cx, &stored->owner->arena, &note));
        stored->columns[numbers ? numbers[i] : i].note = note;
    }
    return RF_OK;
}

static bool is_missing(const rf_field *field, const rf_wanted *wanted) {
    return field->type == &unread && (!wanted || wanted->has(wanted->state, field->name));
}

/* Columns that have only their names, which the file keeps. */
static rf_status unread_columns(rf_context *cx, rf_arena *arena, const rf_file *file,
                                rf_table_column **out) {
    RF_NEW(cx, arena, *out, rf_file_column_count(file));
    for (int i = 0; i < rf_file_column_count(file); i++) {
        const char *name = rf_file_column_name(file, i);
        (*out)[i] =
            (rf_table_column){.field = {name ? name : "", &unread, RF_FLAT}, .owner = file->owner};
    }
    return RF_OK;
}

static rf_status open_once(rf_context *cx, rf_offer *offer) {
    return offer->file ? RF_OK : rf_open_file(cx, offer->path, offer->options, &offer->file);
}

rf_status rf_offer_outline(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                           const rf_table **out) {
    RF_TRY(rf_stored_lock(cx, stored));
    const rf_status status = open_once(cx, stored->offer);
    pthread_mutex_unlock(&stored->writer);
    RF_TRY(status);
    rf_table_column *columns;
    RF_TRY(unread_columns(cx, arena, stored->offer->file, &columns));
    return rf_table_make(cx, arena, stored->name, NULL, 0, columns,
                         rf_file_column_count(stored->offer->file), out);
}

static rf_status read_columns(rf_context *cx, rf_arena *arena, const rf_stored_table *stored,
                              const int *numbers, int count, rf_intake *out) {
    const rf_file *file = stored->offer->file;
    struct ArrowArrayStream batches;
    RF_TRY(rf_read_file(cx, file, numbers, count, &batches));
    if (file->format != RF_FORMAT_TEXT)
        return rf_intake_as_given(cx, arena, &batches, out);
    rf_stream_reader *reader;
    RF_TRY(rf_stream_open(cx, arena, &batches, true, &reader));
    return rf_intake_encoded(cx, arena, reader, &(rf_loading){.threads = stored->monitor->threads},
                             out);
}

static rf_status read_missing(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                              const rf_wanted *wanted) {
    rf_offer *offer = stored->offer;
    const rf_table *last = stored->current;
    RF_TRY(open_once(cx, offer));
    const int column_count = rf_file_column_count(offer->file);
    if (!stored->columns)
        RF_TRY(rf_stored_add_columns(cx, stored, column_count));
    rf_table_column *columns;
    int *numbers, count = 0;
    RF_TRY(last ? rf_table_copy_columns(cx, arena, last, &columns)
                : unread_columns(cx, arena, offer->file, &columns));
    RF_NEW(cx, arena, numbers, column_count);
    for (int i = 0; i < column_count; i++)
        if (is_missing(&columns[i].field, wanted))
            numbers[count++] = i;
    if (last && count == 0)
        return RF_OK;
    rf_intake intake;
    RF_TRY(read_columns(cx, arena, stored, numbers, count, &intake));
    if (last && intake.row_count != last->row_count)
        return RF_FAIL(cx, RF_ERROR_IO, "%s had %" PRId64 " rows and now has %" PRId64,
                       offer->file->input.name, last->row_count, intake.row_count);
    for (int i = 0; i < count; i++)
        columns[numbers[i]] = intake.columns[i];
    RF_TRY(rf_stored_keep_notes(cx, stored, &intake, numbers));
    return rf_stored_set(cx, arena, stored, intake.row_count, columns, column_count);
}

rf_status rf_offer_read(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                        const rf_wanted *wanted, const rf_table **out) {
    RF_TRY(rf_stored_snapshot(cx, arena, stored, out));
    bool is_complete = *out != NULL;
    for (int i = 0; is_complete && i < (*out)->column_count; i++)
        is_complete = !is_missing(&(*out)->fields[i], wanted);
    if (is_complete)
        return RF_OK;
    RF_TRY(rf_stored_lock(cx, stored));
    rf_context own = rf_stored_context(cx, stored);
    rf_arena work = rf_arena_make(own.memory);
    const rf_status status = read_missing(&own, &work, stored, wanted);
    pthread_mutex_unlock(&stored->writer);
    rf_arena_destroy(&work);
    RF_TRY(status);
    return rf_stored_snapshot(cx, arena, stored, out);
}
