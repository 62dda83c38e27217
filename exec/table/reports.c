/* The public functions that tell about tables. A report lives in an owner of its own, whose address
 * lies just before it. */
#include <string.h>

#include "exec/table/log.h"
#include "exec/table/offer.h"
#include "exec/table/survey.h"

typedef struct report {
    rf_owner *owner;
    union {
        rf_names names;
        rf_table_report table;
        rf_saved_log log;
    } content;
} report;

static rf_status start_report(rf_session_call *call, report **out) {
    rf_owner *owner;
    RF_TRY(rf_owner_create_in(&call->cx, &call->arena, &owner));
    RF_NEW(&call->cx, &owner->arena, *out, 1);
    (*out)->owner = owner;
    return RF_OK;
}

/* Ends the call, and gives the report's content to the caller if it succeeded. */
static const void *hand_over(rf_session_call *call, report *made, rf_status status) {
    if (status == RF_OK)
        rf_owner_retain(made->owner);
    return rf_session_end(call, status) == RF_OK ? &made->content : NULL;
}

void rf_report_release(const void *content) {
    if (content)
        rf_owner_release(
            ((const report *)((const char *)content - offsetof(report, content)))->owner);
}

static rf_status keep(rf_context *cx, report *made, const char *text, const char **out) {
    RF_NEED(*out = rf_arena_text(cx, &made->owner->arena, text, (int64_t)strlen(text)));
    return RF_OK;
}

static rf_status list_tables(rf_session_call *call, rf_session *session, report **out) {
    const char **names;
    RF_TRY(start_report(call, out));
    rf_names *list = &(*out)->content.names;
    RF_TRY(rf_catalog_names(&call->cx, &(*out)->owner->arena, session->catalog, RF_ENTRY_TABLE,
                            &names, &list->count));
    list->names = names;
    return RF_OK;
}

rf_status rf_list_tables(rf_session *session, const rf_names **out, rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    report *made = NULL;
    const rf_status status = list_tables(&call, session, &made);
    *out = hand_over(&call, made, status);
    return status;
}

static rf_status list_columns(rf_session_call *call, rf_session *session, const char *name,
                              bool with_types, report **out) {
    rf_context *cx = &call->cx;
    const rf_table *table;
    const char **names, **types;
    void *found = NULL;
    if (name && !with_types)
        RF_TRY(rf_catalog_find(cx, &call->arena, session->catalog, RF_ENTRY_TABLE, name, &found));
    rf_stored_table *stored = found;
    RF_TRY(stored && stored->offer
               ? rf_offer_outline(cx, &call->arena, stored, &table)
               : rf_session_get_table(cx, &call->arena, session, name, NULL, &table));
    RF_TRY(start_report(call, out));
    RF_NEW(cx, &(*out)->owner->arena, names, table->column_count);
    RF_NEW(cx, &(*out)->owner->arena, types, table->column_count);
    for (int i = 0; i < table->column_count; i++) {
        RF_TRY(keep(cx, *out, table->fields[i].name, &names[i]));
        RF_TRY(keep(cx, *out, rf_type_name(table->fields[i].type).text, &types[i]));
    }
    (*out)->content.names = (rf_names){table->column_count, names, with_types ? types : NULL};
    return RF_OK;
}

rf_status rf_list_columns(rf_session *session, const char *name, const rf_names **out,
                          rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    report *made = NULL;
    const rf_status status = list_columns(&call, session, name, true, &made);
    *out = hand_over(&call, made, status);
    return status;
}

rf_status rf_list_column_names(rf_session *session, const char *name, const rf_names **out,
                               rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    report *made = NULL;
    const rf_status status = list_columns(&call, session, name, false, &made);
    *out = hand_over(&call, made, status);
    return status;
}

/* Each encoding speaks through its longest segment. `whole` is what loading would see. */
static void explain_layout(const rf_table *table, int number, const char *note, rf_decision whole,
                           rf_column_report *report_out, rf_text *out) {
    const rf_table_column *column = &table->columns[number];
    const rf_segment *longest[RF_ENCODING_COUNT] = {0};
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_segment *segment = &column->segments[i];
        const rf_encoding encoding = rf_encoding_in(rf_array_encoding(segment->array));
        report_out->rows_in[encoding] += segment->array->row_count;
        if (!longest[encoding] || segment->array->row_count > longest[encoding]->array->row_count)
            longest[encoding] = segment;
    }
    for (int encoding = 0; encoding < RF_ENCODING_COUNT; encoding++) {
        if (!longest[encoding])
            continue;
        if (report_out->encoding == RF_ENCODING_MIXED)
            rf_text_printf(out, "%s%s for %.3g%% of the rows: ", out->bytes.size ? "; " : "",
                           rf_encoding_name((rf_encoding)encoding),
                           100 * (double)report_out->rows_in[encoding] / (double)table->row_count);
        if (longest[encoding]->decision) {
            const rf_decision *chosen = longest[encoding]->decision;
            whole.reason = chosen->reason;
            rf_decision_describe(report_out->encoding == RF_ENCODING_MIXED ? chosen : &whole, out);
        } else if (note) {
            rf_text_printf(out, "as the file has it: %s", note);
        } else {
            rf_choose(&table->stored->policy, RF_ANY_ENCODING, &whole);
            rf_text_printf(out,
                           "as given; loading would choose %s: ", rf_encoding_name(whole.encoding));
            rf_decision_describe(&whole, out);
        }
    }
    if (column->segment_count == 0)
        rf_text_printf(out, "it has no rows");
}

static const char *report_access(const rf_table *table, int number, rf_column_report *out) {
    rf_stored_table *stored = table->stored;
    pthread_mutex_lock(&stored->monitor->lock);
    const rf_stored_column *state = &stored->columns[number];
    out->access =
        rf_rung_names[rf_access_rung(rf_stored_access(table, number), &table->columns[number])];
    out->sorted_reads = state->access.sorted_reads;
    out->random_reads = state->access.random_reads;
    out->p95_ns = state->access.p95_ns;
    pthread_mutex_unlock(&stored->monitor->lock);
    return state->note;
}

static rf_status inspect_column(rf_context *cx, rf_arena *scratch, const rf_table *table,
                                int number, report *made, rf_column_report *out) {
    const rf_table_column *column = &table->columns[number];
    const unsigned encodings = column->field.encodings;
    out->encoding = encodings & (encodings - 1) ? RF_ENCODING_MIXED : rf_encoding_in(encodings);
    out->row_count = table->row_count;
    out->bytes = rf_table_column_bytes(column);
    out->segment_count = column->segment_count;
    const char *note = report_access(table, number, out);
    RF_TRY(keep(cx, made, column->field.name, &out->name));
    RF_TRY(keep(cx, made, rf_type_name(column->field.type).text, &out->type));
    if (column->field.type->id == RF_TYPE_UNSUPPORTED)
        return keep(cx, made, "its type is not supported", &out->reason);

    rf_survey survey;
    RF_TRY(rf_survey_column(cx, scratch, column, RF_SURVEYED_VALUES, &survey));
    rf_decision whole = {.profile = survey.profile};
    whole.profile.width = rf_value_width(column->field.type, survey.bounds);
    out->null_count = whole.profile.null_count;
    out->run_count = whole.profile.run_count;
    out->distinct_count = whole.profile.distinct_count;
    memcpy(out->histogram, survey.histogram, sizeof out->histogram);
    for (int encoding = 0; encoding < RF_ENCODING_COUNT && table->row_count; encoding++) {
        const double bytes = rf_cost_bytes(&whole.profile, (rf_encoding)encoding);
        out->bytes_as[encoding] = bytes < (double)INT64_MAX ? (int64_t)bytes : INT64_MAX;
    }
    rf_text reason = rf_text_make(cx, scratch);
    explain_layout(table, number, note, whole, out, &reason);
    RF_TRY(reason.status);
    return keep(cx, made, rf_text_get(&reason), &out->reason);
}

static rf_status inspect(rf_session_call *call, rf_session *session, const char *name,
                         report **out) {
    rf_context *cx = &call->cx;
    const rf_table *table;
    rf_column_report *columns;
    rf_arena *scratch;
    RF_TRY(rf_session_get_table(cx, &call->arena, session, name, NULL, &table));
    RF_TRY(start_report(call, out));
    RF_TRY(rf_arena_child(cx, &call->arena, &scratch));
    RF_NEW(cx, &(*out)->owner->arena, columns, table->column_count);
    for (int i = 0; i < table->column_count; i++) {
        rf_arena_reset(scratch);
        RF_TRY(inspect_column(cx, scratch, table, i, *out, &columns[i]));
    }
    (*out)->content.table = (rf_table_report){NULL, table->row_count, table->column_count, columns};
    return keep(cx, *out, table->name, &(*out)->content.table.name);
}

rf_status rf_inspect(rf_session *session, const char *name, const rf_table_report **out,
                     rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    report *made = NULL;
    const rf_status status = inspect(&call, session, name, &made);
    *out = hand_over(&call, made, status);
    return status;
}

static rf_status save_log(rf_session_call *call, rf_session *session, const char *name,
                          report **out) {
    const rf_table *table;
    RF_TRY(rf_session_get_table(&call->cx, &call->arena, session, name, NULL, &table));
    RF_TRY(start_report(call, out));
    rf_text text = rf_text_make(&call->cx, &(*out)->owner->arena);
    RF_TRY(rf_log_write(&call->cx, &call->arena, table, &text));
    (*out)->content.log = (rf_saved_log){rf_text_get(&text), text.bytes.size};
    return RF_OK;
}

rf_status rf_table_save_log(rf_session *session, const char *name, const rf_saved_log **out,
                            rf_error *error) {
    rf_session_call call = rf_session_begin(session, error);
    report *made = NULL;
    const rf_status status = save_log(&call, session, name, &made);
    *out = hand_over(&call, made, status);
    return status;
}
