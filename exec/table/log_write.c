#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "exec/table/log.h"
#include "exec/table/stored.h"

void rf_log_escape(const char *name, rf_text *out) {
    for (const unsigned char *next = (const unsigned char *)name; *next; next++)
        rf_text_printf(out, *next > ' ' && *next <= '~' && *next != '%' ? "%c" : "%%%02X", *next);
}

static int64_t whole(double value) {
    return (int64_t)fmin(value + 0.5, (double)(INT64_MAX / 2));
}

static void write_decision(const rf_decision *decision, int64_t first_row, bool shares_dictionary,
                           rf_text *out) {
    const rf_profile *profile = &decision->profile;
    rf_text_printf(
        out, "segment first_row=%" PRId64 " rows=%" PRId64 " encoding=%s version=%d reason=%s",
        first_row, profile->row_count, rf_encoding_name(decision->encoding), RF_ENCODING_VERSION,
        rf_reason_names[decision->reason]);
    if (shares_dictionary)
        rf_text_printf(out, " shares_dictionary=1");
    if (decision->reason != RF_REASON_GIVEN) {
        rf_text_printf(
            out, " runs=%" PRId64 " nulls=%" PRId64 " distinct=%" PRId64 " value_bits=%" PRId64,
            profile->run_count, profile->null_count, profile->distinct_count,
            whole(8 * (profile->width + profile->payload)));
        for (int size = 0; size < RF_LENGTH_CLASSES; size++)
            rf_text_printf(out, " runs_of_%d=%" PRId64, 1 << size, profile->lengths[size]);
    }
    rf_text_printf(out, "\n");
}

/* Neighbours that were given in one encoding make one line. */
static void write_segments(const rf_table_column *column, rf_text *out) {
    const rf_array *last_dictionary = NULL;
    for (int64_t i = 0; i < column->segment_count;) {
        const rf_segment *segment = &column->segments[i];
        const unsigned encoding = rf_array_encoding(segment->array);
        rf_decision decision = {.encoding = rf_encoding_in(encoding), .reason = RF_REASON_GIVEN};
        if (segment->decision)
            decision = *column->segments[i++].decision;
        for (; !segment->decision && i < column->segment_count && !column->segments[i].decision;
             i++)
            decision.profile.row_count += column->segments[i].array->row_count;
        const rf_array *dictionary = rf_segment_dictionary(segment);
        write_decision(&decision, segment->first_row, dictionary && dictionary == last_dictionary,
                       out);
        last_dictionary = dictionary ? dictionary : last_dictionary;
    }
}

static void write_event(const rf_event *event, rf_text *out) {
    static const char *const words[] = {"segment", "index", "cache", "evict", "fallback"};
    if (event->kind == RF_EVENT_SEGMENT)
        write_decision(&event->decision, event->first_row, false, out);
    else
        rf_text_printf(out, "%s random_reads=%" PRId64 " p95_ps=%" PRId64 " bytes=%" PRId64 "\n",
                       words[event->kind], event->random_reads, whole(event->p95_ns * 1000),
                       event->bytes);
}

static rf_status write_column(rf_context *cx, rf_arena *scratch, const rf_table *table, int column,
                              rf_text *out) {
    rf_stored_table *stored = table->stored;
    rf_buffer copy = {0};
    pthread_mutex_lock(&stored->monitor->lock);
    const rf_recipe recipe = stored->columns[column].recipe;
    const rf_buffer *events = &stored->columns[column].access.events;
    const rf_status status = rf_buffer_append(cx, scratch, &copy, events->data, events->size);
    pthread_mutex_unlock(&stored->monitor->lock);
    RF_TRY(status);
    rf_text_printf(out, "column name=");
    rf_log_escape(table->fields[column].name, out);
    rf_text_printf(out, " type=");
    rf_log_escape(rf_type_name(table->fields[column].type).text, out);
    if (recipe.allowed != RF_ANY_ENCODING)
        rf_text_printf(out, " encoding=%s reason=%s", rf_encodings_name(recipe.allowed),
                       rf_reason_names[recipe.reason]);
    rf_text_printf(out, "\n");
    for (size_t i = 0; i < (size_t)copy.size / sizeof(rf_event); i++)
        write_event((const rf_event *)copy.data + i, out);
    write_segments(&table->columns[column], out);
    return RF_OK;
}

rf_status rf_log_write(rf_context *cx, rf_arena *scratch, const rf_table *table, rf_text *out) {
    const rf_policy *policy = &table->stored->policy;
    rf_text_printf(out,
                   "runfold-log format=%d goal=%s min_saving_ppm=%" PRId64 " p95_budget_ps=%" PRId64
                   " lacks_runs=%d lacks_dictionaries=%d\n",
                   RF_LOG_FORMAT, rf_goal_names[policy->goal],
                   rf_min64(whole(policy->min_saving * 1e6), 999999),
                   whole(policy->p95_budget_ns * 1000), policy->consumer_lacks_runs,
                   policy->consumer_lacks_dictionaries);
    for (int column = 0; column < table->column_count; column++)
        RF_TRY(write_column(cx, scratch, table, column, out));
    rf_text_printf(out, "end\n");
    return out->status;
}
