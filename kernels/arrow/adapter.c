/* One builder per column, in an owner that the finished batch takes with it. Before any row is
 * copied, each column says how many it has room for. */
#include "kernels/arrow/adapter.h"

#include <string.h>

#include "kernels/base/text.h"
#include "kernels/column/box.h"
#include "kernels/column/builder.h"
#include "kernels/column/views.h"

typedef struct outlet {
    rf_storage storage;
    rf_builder *builder;
    int64_t bytes; /* of the strings and boxes in this batch */
    bool may_have_runs, was_decoded;
} outlet;

struct rf_adapter {
    rf_array model;
    outlet *outlets;
    int column_count;
    int64_t most_entries, most_bytes;
    rf_arena *scratch;
    rf_owner *owner; /* of the batch in the making; NULL between batches */
    int64_t row_count, expected_rows;
    bool is_full;
    rf_adapter_report report;
};

/* Choosing encodings */

/* 32 bits, which every reader of runs knows, unless there may be more rows or it is not accepted.
 */
static rf_lane choose_end_lane(int widths, int64_t max_rows) {
    widths = widths ? widths : 16 | 32 | 64;
    const bool fits = max_rows > 0 && max_rows <= INT32_MAX;
    if (widths & 32 && (fits || !(widths & 64)))
        return RF_LANE_I32;
    return widths & 64 ? RF_LANE_I64 : RF_LANE_I16;
}

static rf_storage choose_storage(const rf_adapter_spec *spec, int column) {
    const rf_field *field = &spec->fields[column];
    const rf_array *requested = spec->requested;
    if (requested && requested->type->child_count == spec->field_count &&
        rf_type_equal(requested->children[column].type, field->type))
        return rf_storage_of(&requested->children[column]);
    const bool runs = spec->consumer.reads_runs && field->encodings & RF_ANY_RUNS;
    const bool codes = spec->consumer.reads_dictionaries &&
                       field->encodings & (RF_DICTIONARY | RF_DICTIONARY_RUNS);
    return (rf_storage){.encoding = runs ? (codes ? RF_DICTIONARY_RUNS : RF_RUNS)
                                         : (codes ? RF_DICTIONARY : RF_FLAT),
                        .end_lane = choose_end_lane(spec->consumer.run_end_widths, spec->max_rows),
                        .code_lane = RF_LANE_I32};
}

/* The fields of structs and the items of lists always come out flat. */
static bool has_runs_inside(const rf_type *type) {
    for (int i = 0; i < type->child_count; i++)
        if (type->children[i].encodings & RF_ANY_RUNS || has_runs_inside(type->children[i].type))
            return true;
    return false;
}

static rf_status plan_column(rf_context *cx, rf_arena *arena, const rf_adapter_spec *spec,
                             int column, rf_storage *storage, rf_field *out) {
    const rf_field *field = &spec->fields[column];
    const char *name = field->name ? field->name : "";
    RF_TRY(
        rf_explain_error(cx, rf_type_check_readable(cx, field->type), "column \"%.200s\": ", name));
    *storage = choose_storage(spec, column);
    const bool decodes = field->encodings & RF_ANY_RUNS && !(storage->encoding & RF_ANY_RUNS);
    if (spec->consumer.forbid_decoding && (decodes || has_runs_inside(field->type)))
        return RF_FAIL(
            cx, RF_ERROR_UNSUPPORTED,
            "column \"%.200s\" has runs that the consumer cannot be given, and it forbids decoding",
            name);
    out->encodings = storage->encoding;
    RF_NEED(out->name = rf_arena_text(cx, arena, name, (int64_t)strlen(name)));
    return rf_type_copy(cx, arena, field->type, &out->type);
}

static void drop_batch(void *object) {
    rf_adapter *adapter = object;
    rf_owner_release(adapter->owner);
    adapter->owner = NULL;
}

rf_status rf_consumer_check(rf_context *cx, const rf_consumer *consumer) {
    if (consumer->run_end_widths & ~(16 | 32 | 64))
        return RF_FAIL(cx, RF_ERROR_INVALID, "run_end_widths is %d, not a set of 16, 32 and 64",
                       consumer->run_end_widths);
    return RF_OK;
}

rf_status rf_adapter_create(rf_context *cx, rf_arena *arena, const rf_adapter_spec *spec,
                            rf_adapter **out) {
    RF_TRY(rf_consumer_check(cx, &spec->consumer));
    rf_adapter *adapter;
    rf_field *fields;
    rf_array *models;
    rf_text changes = rf_text_make(cx, arena);
    RF_NEW(cx, arena, adapter, 1);
    *adapter = (rf_adapter){.column_count = spec->field_count,
                            .most_entries = spec->in_one_piece ? INT64_MAX : RF_OUTPUT_ENTRIES,
                            .most_bytes = spec->in_one_piece ? INT32_MAX : RF_OUTPUT_BYTES,
                            .expected_rows = spec->in_one_piece ? spec->max_rows : 0};
    RF_NEW(cx, arena, adapter->outlets, spec->field_count);
    RF_NEW(cx, arena, fields, spec->field_count);
    RF_NEW(cx, arena, models, spec->field_count);
    for (int i = 0; i < spec->field_count; i++) {
        rf_storage *storage = &adapter->outlets[i].storage;
        RF_TRY(plan_column(cx, arena, spec, i, storage, &fields[i]));
        adapter->outlets[i].may_have_runs = spec->fields[i].encodings & RF_ANY_RUNS;
        RF_TRY(rf_array_empty(cx, arena, fields[i].type, storage, &models[i]));
        if (spec->fields[i].encodings & ~storage->encoding)
            rf_text_printf(&changes, "%s: %s to %s\n", fields[i].name,
                           rf_encodings_name(spec->fields[i].encodings),
                           rf_encodings_name(storage->encoding));
        if (has_runs_inside(fields[i].type))
            rf_text_printf(&changes, "%s: nested ree to flat\n", fields[i].name);
    }
    RF_TRY(changes.status);
    adapter->report.changes = rf_text_get(&changes);
    RF_TRY(rf_array_struct(cx, arena, fields, models, spec->field_count, 0, &adapter->model));
    RF_TRY(rf_arena_child(cx, arena, &adapter->scratch));
    *out = adapter;
    return rf_arena_defer(cx, arena, drop_batch, adapter);
}

const rf_array *rf_adapter_model(const rf_adapter *adapter) {
    return &adapter->model;
}

/* Filling a batch */

static rf_status start_batch(rf_context *cx, rf_adapter *adapter) {
    RF_TRY(rf_owner_create(cx, &adapter->owner));
    for (int i = 0; i < adapter->column_count; i++) {
        outlet *out = &adapter->outlets[i];
        out->bytes = 0;
        out->storage.row_count = adapter->expected_rows;
        RF_TRY(rf_builder_create(cx, &adapter->owner->arena, adapter->model.children[i].type,
                                 &out->storage, &out->builder));
    }
    return RF_OK;
}

/* How many rows from `row` on keep the entries, the ends and the codes within their bounds. */
static int64_t room_for_entries(const rf_adapter *adapter, const outlet *out,
                                const rf_column *column, int64_t row) {
    const rf_storage *storage = &out->storage;
    int64_t rows = column->row_count - row, entries = INT64_MAX;
    const int64_t free = adapter->most_entries - rf_builder_entry_count(out->builder);
    if (storage->encoding & RF_ANY_RUNS) {
        rows = rf_min64(rows, rf_signed_max(storage->end_lane) - adapter->row_count);
        entries = free;
    } else {
        rows = rf_min64(rows, free);
    }
    if (storage->encoding & (RF_DICTIONARY | RF_DICTIONARY_RUNS))
        entries = rf_min64(entries, rf_signed_max(storage->code_lane) -
                                        rf_builder_dictionary_count(out->builder));
    const int64_t count = rf_column_entry_count(column);
    if (!column->ends || entries == 0)
        return rf_min64(rows, entries);
    if (entries >= count)
        return rows;
    const int64_t last = rf_find_run(column->ends, RF_LANE_I64, count, row) + entries - 1;
    return rf_min64(rows, column->ends[rf_min64(last, count - 1)] - row);
}

/* Of the bytes that a value takes beyond its lane. */
static int64_t size_of(const rf_vector *values, int64_t i) {
    if (!rf_vector_is_valid(values, i))
        return values->type->fixed_size;
    return values->lane == RF_LANE_BOX ? rf_box_size(((const rf_box *)values->data)[i])
                                       : ((const rf_string *)values->data)[i].size;
}

/* Lowers *row_count to the rows from `row` on whose strings or boxes fit, and counts their bytes.
 */
static rf_status fit_bytes(rf_context *cx, rf_adapter *adapter, outlet *out,
                           const rf_column *column, int64_t row, int64_t *row_count) {
    rf_column piece;
    rf_vector values;
    rf_arena_reset(adapter->scratch);
    RF_TRY(rf_column_slice(cx, adapter->scratch, column, row, *row_count, &piece));
    RF_TRY(rf_column_entry_values(cx, adapter->scratch, &piece, &values));
    const bool spreads = piece.ends && out->storage.encoding == RF_FLAT;
    for (int64_t i = 0, first = 0, end; i < values.count; i++, first = end) {
        end = piece.ends ? piece.ends[i] : i + 1;
        const int64_t size = size_of(&values, i), room = adapter->most_bytes - out->bytes;
        const rf_i128 needed = (rf_i128)size * (spreads ? end - first : 1);
        if (needed > room) {
            *row_count = first + room / size;
            break;
        }
        out->bytes += (int64_t)needed;
    }
    return RF_OK;
}

/* Counts the rows of `column` as decoded. */
static rf_status note_decoding(rf_context *cx, rf_adapter *adapter, int i,
                               const rf_column *column) {
    int64_t bytes;
    RF_TRY(rf_column_decoded_bytes(cx, adapter->scratch, column, &bytes));
    const bool is_first = !adapter->outlets[i].was_decoded;
    adapter->outlets[i].was_decoded = true;
    adapter->report.decodes += is_first;
    adapter->report.rows_decoded += column->row_count;
    adapter->report.bytes_decoded += bytes;
    rf_tally(cx, RF_COUNTER_DECODES, is_first);
    rf_tally(cx, RF_COUNTER_ROWS_DECODED, column->row_count);
    rf_tally(cx, RF_COUNTER_BYTES_DECODED, bytes);
    return RF_OK;
}

static rf_status copy_rows(rf_context *cx, rf_adapter *adapter, int i, rf_column column,
                           int64_t row, int64_t row_count) {
    outlet *out = &adapter->outlets[i];
    rf_arena_reset(adapter->scratch);
    if (row_count < column.row_count)
        RF_TRY(rf_column_slice(cx, adapter->scratch, &column, row, row_count, &column));
    RF_TRY(rf_builder_append(cx, out->builder, &column));
    /* A constant in a column that is otherwise flat was never stored in runs. */
    if (column.ends && !(out->storage.encoding & RF_ANY_RUNS) && out->may_have_runs)
        RF_TRY(note_decoding(cx, adapter, i, &column));
    return RF_OK;
}

rf_status rf_adapter_add(rf_context *cx, rf_adapter *adapter, const rf_column *columns,
                         int64_t row_count, int64_t *next_row) {
    const int64_t row = *next_row;
    if (row == row_count || adapter->is_full)
        return RF_OK;
    if (!adapter->owner)
        RF_TRY(start_batch(cx, adapter));
    int64_t fit = rf_min64(row_count - row, INT64_MAX - adapter->row_count);
    for (int i = 0; i < adapter->column_count; i++)
        fit = rf_min64(fit, room_for_entries(adapter, &adapter->outlets[i], &columns[i], row));
    const int64_t fit_by_entries = fit;
    for (int i = 0; i < adapter->column_count && fit; i++)
        if (columns[i].values.lane == RF_LANE_STRING || columns[i].values.lane == RF_LANE_BOX)
            RF_TRY(fit_bytes(cx, adapter, &adapter->outlets[i], &columns[i], row, &fit));
    adapter->is_full = fit == 0 || fit < fit_by_entries;
    if (fit == 0 && adapter->row_count == 0)
        fit = 1; /* a value above the bound gets a batch to itself */
    for (int i = 0; i < adapter->column_count && fit; i++)
        RF_TRY(copy_rows(cx, adapter, i, columns[i], row, fit));
    adapter->row_count += fit;
    *next_row += fit;
    return RF_OK;
}

bool rf_adapter_is_full(const rf_adapter *adapter) {
    return adapter->is_full;
}

rf_status rf_adapter_take(rf_context *cx, rf_adapter *adapter, rf_owner **owner,
                          const rf_array **batch) {
    *owner = NULL;
    *batch = NULL;
    if (adapter->row_count == 0)
        return RF_OK;
    rf_array *arrays; /* the batch, and then its columns */
    RF_NEW(cx, &adapter->owner->arena, arrays, adapter->column_count + 1);
    for (int i = 0; i < adapter->column_count; i++) {
        RF_TRY(rf_builder_finish(cx, adapter->outlets[i].builder, &arrays[i + 1]));
        if (!rf_same_model(&arrays[i + 1], &adapter->model.children[i]))
            return RF_FAIL(cx, RF_ERROR_LIMIT,
                           "column \"%.200s\": one value is too large for the 32-bit offsets of %s",
                           adapter->model.type->children[i].name,
                           rf_type_name(arrays[i + 1].type).text);
    }
    arrays[0] = adapter->model;
    arrays[0].row_count = adapter->row_count;
    arrays[0].children = arrays + 1;
    *batch = arrays;
    *owner = adapter->owner;
    adapter->expected_rows = adapter->is_full ? adapter->row_count : 0;
    adapter->owner = NULL;
    adapter->row_count = 0;
    adapter->is_full = false;
    return RF_OK;
}

rf_status rf_adapter_flush(rf_context *cx, rf_adapter *adapter, struct ArrowArray *out) {
    rf_owner *owner;
    const rf_array *batch;
    *out = (struct ArrowArray){0};
    RF_TRY(rf_adapter_take(cx, adapter, &owner, &batch));
    const rf_status status = batch ? rf_export_array(cx, owner, batch, out) : RF_OK;
    rf_owner_release(owner);
    return status;
}

rf_adapter_report rf_adapter_get_report(const rf_adapter *adapter) {
    return adapter->report;
}
