/* The public functions that make, extend and remove tables. Each builds its snapshot aside and
 * publishes it last, so a failure leaves the session as it was. */
#include <string.h>
#include <strings.h>

#include "exec/io/file.h"
#include "exec/table/log.h"
#include "exec/table/offer.h"
#include "kernels/arrow/stream.h"

static rf_status enter(rf_context *cx, rf_session *session, rf_stored_table *stored) {
    return rf_catalog_put(cx, session->catalog,
                          (rf_entry){RF_ENTRY_TABLE, stored->name, stored, stored->owner});
}

static rf_status register_table(rf_context *cx, rf_arena *arena, rf_session *session,
                                const char *name, struct ArrowArrayStream *batches) {
    rf_intake intake;
    rf_stored_table *stored;
    RF_TRY(rf_intake_as_given(cx, arena, batches, &intake));
    RF_TRY(rf_stored_create(cx, arena, session->monitor, name, &stored));
    RF_TRY(rf_stored_add_columns(cx, stored, intake.column_count));
    RF_TRY(rf_stored_keep_notes(cx, stored, &intake, NULL));
    RF_TRY(rf_stored_set(cx, arena, stored, intake.row_count, intake.columns, intake.column_count));
    return enter(cx, session, stored);
}

rf_status rf_register(rf_session *session, const char *name, struct ArrowArrayStream *batches,
                      rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    return rf_session_end(&call, register_table(&call.cx, &call.arena, session, name, batches));
}

static rf_status make_recipes(rf_context *cx, rf_arena *arena, const rf_type *schema,
                              const rf_load_options *options, rf_recipe **out) {
    RF_NEW(cx, arena, *out, schema->child_count);
    for (int i = 0; i < schema->child_count; i++)
        (*out)[i].allowed = RF_ANY_ENCODING;
    for (int i = 0; i < options->forced_count; i++) {
        const rf_forced_encoding *forced = &options->forced[i];
        int column;
        RF_TRY(rf_explain_error(
            cx, rf_fields_find(cx, schema->children, schema->child_count, forced->column, &column),
            "cannot force an encoding: "));
        if ((unsigned)forced->encoding >= RF_ENCODING_COUNT)
            return RF_FAIL(cx, RF_ERROR_INVALID, "column \"%s\" cannot be forced to encoding %d",
                           forced->column, (int)forced->encoding);
        (*out)[column] = (rf_recipe){.allowed = 1U << forced->encoding, .reason = RF_REASON_FORCED};
    }
    return RF_OK;
}

static rf_status load(rf_context *cx, rf_arena *arena, rf_session *session, const char *name,
                      struct ArrowArrayStream *batches, const rf_load_options *options) {
    static const rf_load_options defaults = {0};
    options = options ? options : &defaults;
    rf_stream_reader *reader;
    rf_stored_table *stored;
    rf_recipe *recipes;
    RF_TRY(rf_stream_open(cx, arena, batches, true, &reader));
    RF_TRY(rf_stored_create(cx, arena, session->monitor, name, &stored));
    const rf_type *schema = reader->model.type;
    stored->policy = options->policy;
    RF_TRY(options->replay
               ? rf_log_read(cx, arena, (rf_string){options->replay, options->replay_size}, schema,
                             &stored->policy, &recipes)
               : make_recipes(cx, arena, schema, options, &recipes));
    RF_TRY(rf_policy_check(cx, &stored->policy));
    const rf_loading loading = {.policy = stored->policy,
                                .recipes = recipes,
                                .threads = session->options.threads,
                                .progress = options->progress,
                                .progress_state = options->progress_state};
    rf_intake intake;
    RF_TRY(rf_intake_encoded(cx, arena, reader, &loading, &intake));
    RF_TRY(rf_stored_add_columns(cx, stored, intake.column_count));
    for (int i = 0; i < intake.column_count; i++)
        stored->columns[i].recipe =
            (rf_recipe){.allowed = recipes[i].allowed, .reason = recipes[i].reason};
    RF_TRY(rf_stored_set(cx, arena, stored, intake.row_count, intake.columns, intake.column_count));
    return enter(cx, session, stored);
}

rf_status rf_load(rf_session *session, const char *name, struct ArrowArrayStream *batches,
                  const rf_load_options *options, rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    return rf_session_end(&call, load(&call.cx, &call.arena, session, name, batches, options));
}

static rf_status stream_file(rf_context *cx, rf_arena *arena, const rf_session *session,
                             const char *path, const rf_file_options *options,
                             struct ArrowArrayStream *out) {
    if (options && options->canceller)
        cx->cancelled = (const atomic_bool *)&options->canceller->is_set;
    rf_file *file;
    RF_TRY(rf_file_options_copy(cx, arena, options, session->options.threads, &options));
    RF_TRY(rf_open_file(cx, path, options, &file));
    const rf_status status = rf_read_file(cx, file, NULL, 0, out);
    rf_file_close(file);
    return status;
}

rf_status rf_load_file(rf_session *session, const char *name, const char *path,
                       const rf_file_options *file_options, const rf_load_options *options,
                       rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    struct ArrowArrayStream batches;
    rf_status status = stream_file(&call.cx, &call.arena, session, path, file_options, &batches);
    if (status == RF_OK)
        status = load(&call.cx, &call.arena, session, name, &batches, options);
    return rf_session_end(&call, status);
}

static rf_status offer(rf_context *cx, rf_arena *arena, rf_session *session, const char *name,
                       const char *path, const rf_file_options *options) {
    rf_stored_table *stored;
    RF_TRY(rf_stored_create(cx, arena, session->monitor, name, &stored));
    RF_TRY(rf_offer_make(cx, stored, path, options));
    return enter(cx, session, stored);
}

rf_status rf_offer_file(rf_session *session, const char *name, const char *path,
                        const rf_file_options *file_options, rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    return rf_session_end(&call, offer(&call.cx, &call.arena, session, name, path, file_options));
}

static rf_status check_same_columns(rf_context *cx, const rf_table *table, const rf_type *schema) {
    if (schema->child_count != table->column_count)
        return RF_FAIL(cx, RF_ERROR_TYPE, "table \"%s\" has %d columns, and the new rows have %d",
                       table->name, table->column_count, schema->child_count);
    for (int i = 0; i < table->column_count; i++) {
        const rf_field *old = &table->fields[i], *added = &schema->children[i];
        if (strcasecmp(old->name, added->name) != 0 || !rf_type_equal(old->type, added->type))
            return RF_FAIL(
                cx, RF_ERROR_TYPE,
                "column %d of table \"%s\" is \"%s\" %s, and in the new rows it is \"%s\" %s",
                i + 1, table->name, old->name, rf_type_name(old->type).text, added->name,
                rf_type_name(added->type).text);
    }
    return RF_OK;
}

static rf_status append_locked(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                               rf_stream_reader *reader) {
    const rf_table *before = stored->current;
    rf_recipe *recipes;
    RF_TRY(check_same_columns(cx, before, reader->model.type));
    RF_NEW(cx, arena, recipes, before->column_count);
    for (int i = 0; i < before->column_count; i++)
        recipes[i] = stored->columns[i].recipe;
    const rf_loading loading = {.policy = stored->policy,
                                .recipes = recipes,
                                .before = before,
                                .threads = stored->monitor->threads};
    rf_intake intake;
    RF_TRY(rf_intake_encoded(cx, arena, reader, &loading, &intake));
    if (intake.row_count == before->row_count)
        return RF_OK;
    return rf_stored_set(cx, arena, stored, intake.row_count, intake.columns, intake.column_count);
}

static rf_status append(rf_context *cx, rf_arena *arena, rf_session *session, const char *name,
                        struct ArrowArrayStream *batches) {
    rf_stream_reader *reader;
    const rf_table *table;
    RF_TRY(rf_stream_open(cx, arena, batches, true, &reader));
    RF_TRY(rf_session_get_table(cx, arena, session, name, NULL, &table));
    RF_TRY(rf_stored_lock(cx, table->stored));
    const rf_status status = append_locked(cx, arena, table->stored, reader);
    pthread_mutex_unlock(&table->stored->writer);
    return status;
}

rf_status rf_append(rf_session *session, const char *name, struct ArrowArrayStream *batches,
                    rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    return rf_session_end(&call, append(&call.cx, &call.arena, session, name, batches));
}

rf_status rf_drop(rf_session *session, const char *name, rf_error *error) {
    rf_context cx = rf_session_context(session, error);
    name = name ? name : "";
    if (rf_catalog_remove(session->catalog, RF_ENTRY_TABLE, name))
        return RF_OK;
    return RF_FAIL(&cx, RF_ERROR_INVALID, "there is no table \"%s\"", name);
}
