/* Putting columns and snapshots together. The cost follows the segments and the columns. */
#include "exec/table/table.h"

#include <string.h>
#include <strings.h>

enum { FEWEST_SAMPLED_ROWS = 128, MOST_SAMPLED_ROWS = 4096, ROWS_PER_SAMPLED_ROW = 256 };

int64_t rf_table_column_rows(const rf_table_column *column) {
    if (column->segment_count == 0)
        return 0;
    const rf_segment *last = &column->segments[column->segment_count - 1];
    return last->first_row + last->array->row_count;
}

const rf_segment *rf_table_column_find(const rf_table_column *column, int64_t row) {
    const rf_segment *first = column->segments;
    for (int64_t count = column->segment_count; count > 1; count -= count / 2)
        first += first[count / 2].first_row <= row ? count / 2 : 0;
    return first;
}

int rf_table_column_trend(const rf_table_column *column) {
    enum { STEPS = 8 };
    const int64_t row_count = rf_table_column_rows(column);
    bool rises = false, falls = false;
    rf_value before = {.is_null = true};
    for (int step = 0; step <= STEPS && row_count > 0; step++) {
        const int64_t row = (row_count - 1) / STEPS * step;
        const rf_segment *segment = rf_table_column_find(column, row);
        const rf_value value = rf_array_get(segment->array, row - segment->first_row);
        if (value.is_null)
            continue;
        const int order =
            before.is_null ? 0 : rf_value_compare(column->field.type, &value, &before);
        rises |= order > 0;
        falls |= order < 0;
        before = value;
    }
    return rises - falls;
}

const rf_array *rf_segment_dictionary(const rf_segment *segment) {
    const rf_array *array = segment->array;
    while (array->layout == RF_LAYOUT_RUNS)
        array = array->children;
    return array->layout == RF_LAYOUT_DICTIONARY ? array->children : NULL;
}

int64_t rf_table_column_bytes(const rf_table_column *column) {
    const rf_array *counted = NULL;
    int64_t bytes = 0;
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_array *dictionary = rf_segment_dictionary(&column->segments[i]);
        bytes += rf_array_bytes(column->segments[i].array);
        if (dictionary && dictionary == counted)
            bytes -= rf_array_bytes(dictionary);
        else if (dictionary && rf_value_class_of(dictionary->type) >= RF_CLASS_STRING)
            bytes += dictionary->row_count * (int64_t)sizeof(rf_string);
        counted = dictionary ? dictionary : counted;
    }
    return bytes;
}

static rf_bounds bounds_of(const rf_segment *segments, int64_t segment_count) {
    rf_bounds all = {true, INT64_MAX, INT64_MIN};
    for (int64_t i = 0; i < segment_count; i++) {
        const rf_bounds bounds = segments[i].bounds;
        if (!bounds.known)
            return bounds;
        if (segments[i].null_count < segments[i].array->row_count)
            all = (rf_bounds){true, rf_min64(all.min, bounds.min), rf_max64(all.max, bounds.max)};
    }
    return all.min <= all.max ? all : (rf_bounds){0};
}

static bool are_sorted(const rf_segment *segments, int64_t segment_count, bool strictly) {
    for (int64_t i = 0; i < segment_count; i++) {
        if (!(strictly ? segments[i].is_unique : segments[i].is_sorted))
            return false;
        if (i == 0)
            continue;
        const rf_array *before = segments[i - 1].array;
        const rf_value last = rf_array_get(before, before->row_count - 1);
        const rf_value first = rf_array_get(segments[i].array, 0);
        if (rf_value_compare(before->type, &last, &first) > (strictly ? -1 : 0))
            return false;
    }
    return segment_count > 0;
}

/* From a sample of rows, capped by the runs and by the width of the bounds. */
static rf_status estimate_distinct(rf_context *cx, rf_arena *scratch, rf_table_column *column) {
    const int64_t row_count = rf_table_column_rows(column);
    if (row_count == 0 || column->field.type->id >= RF_TYPE_STRUCT)
        return RF_OK;
    int64_t most = 0;
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_segment *segment = &column->segments[i];
        most += segment->decision ? segment->decision->profile.run_count
                                  : rf_array_entry_count(segment->array);
    }
    if (column->bounds.known && (uint64_t)column->bounds.max - column->bounds.min < (uint64_t)most)
        most = column->bounds.max - column->bounds.min + 1;
    column->distinct_count = most;
    if (column->is_sorted)
        return RF_OK;

    const int64_t wanted = rf_min64(column->entry_count / ROWS_PER_SAMPLED_ROW, MOST_SAMPLED_ROWS);
    const int64_t count = rf_min64(rf_max64(wanted, FEWEST_SAMPLED_ROWS), row_count);
    rf_vector rows, sample;
    rf_column taken;
    int64_t *row = rf_vector_make(cx, scratch, &rf_type_int64, RF_LANE_I64, count, &rows), estimate;
    RF_NEED(row);
    for (int64_t i = 0; i < count; i++)
        row[i] = rf_sample_place(0, i, count, row_count);
    RF_TRY(rf_chunks_take(cx, scratch, column->field.type, column->chunks, column->chunk_count,
                          &rows, &taken));
    RF_TRY(rf_column_entry_values(cx, scratch, &taken, &sample));
    RF_TRY(rf_estimate_distinct(cx, scratch, &sample, row_count, &estimate));
    column->distinct_count = rf_max64(rf_min64(most, estimate), 1);
    return RF_OK;
}

static bool continues_in_memory(const rf_array *a, const rf_array *b) {
    const int64_t width = rf_lane_width(a->lane);
    if (a->layout != RF_LAYOUT_FIXED && a->layout != RF_LAYOUT_DICTIONARY)
        return false;
    return a->layout == b->layout && a->lane == b->lane && a->children == b->children && width &&
           !a->validity && !b->validity && b->offset == 0 &&
           (const char *)a->data + (a->offset + a->row_count) * width == b->data;
}

static rf_status make_chunks(rf_context *cx, rf_arena *arena, rf_table_column *column) {
    rf_chunk *chunks;
    rf_array *joined = NULL; /* the last chunk's array, once that is more than a segment's */
    int64_t count = 0;
    RF_NEW(cx, arena, chunks, column->segment_count);
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_segment *segment = &column->segments[i];
        if (i == 0 || !continues_in_memory(segment[-1].array, segment->array)) {
            chunks[count++] = (rf_chunk){.first_row = segment->first_row, .array = segment->array};
            joined = NULL;
            continue;
        }
        if (!joined) {
            RF_NEW(cx, arena, joined, 1);
            *joined = *segment[-1].array;
            joined->bounds.known = false;
            chunks[count - 1].array = joined;
        }
        joined->row_count += segment->array->row_count;
    }
    column->chunks = chunks;
    column->chunk_count = count;
    return RF_OK;
}

rf_status rf_table_column_make(rf_context *cx, rf_arena *scratch, rf_owner *owner,
                               const rf_field *field, const rf_segment *segments,
                               int64_t segment_count, rf_table_column *out) {
    rf_arena *arena = &owner->arena;
    rf_table_column column = {.segment_count = segment_count,
                              .bounds = bounds_of(segments, segment_count),
                              .is_sorted = are_sorted(segments, segment_count, false),
                              .is_unique = are_sorted(segments, segment_count, true),
                              .field.encodings = segment_count ? 0 : RF_FLAT,
                              .owner = owner};
    rf_segment *copies;
    RF_NEW(cx, arena, copies, segment_count);
    RF_NEED(column.field.name =
                rf_arena_text(cx, arena, field->name, (int64_t)strlen(field->name)));
    RF_TRY(rf_type_copy(cx, arena, field->type, &column.field.type));
    for (int64_t i = 0; i < segment_count; i++) {
        const rf_array *array = segments[i].array;
        copies[i] = segments[i];
        if (i == 0 || segments[i].owner != segments[i - 1].owner)
            RF_TRY(rf_arena_hold(cx, arena, segments[i].owner));
        const int64_t entry_count = rf_array_entry_count(array);
        column.field.encodings |= rf_array_encoding(array);
        column.entry_count += entry_count;
        if (array->layout == RF_LAYOUT_RUNS) {
            column.run_count += entry_count;
            column.rows_in_runs += array->row_count;
        }
    }
    column.segments = copies;
    RF_TRY(make_chunks(cx, arena, &column));
    RF_TRY(estimate_distinct(cx, scratch, &column));
    *out = column;
    return RF_OK;
}

static rf_status fill_table(rf_context *cx, rf_table table, const rf_table **out) {
    rf_arena *arena = &table.owner->arena;
    rf_table *copy;
    rf_table_column *columns;
    rf_field *fields;
    RF_NEW(cx, arena, copy, 1);
    RF_NEW(cx, arena, columns, table.column_count);
    RF_NEW(cx, arena, fields, table.column_count);
    RF_NEED(table.name = rf_arena_text(cx, arena, table.name, (int64_t)strlen(table.name)));
    for (int i = 0; i < table.column_count; i++) {
        columns[i] = table.columns[i];
        fields[i] = columns[i].field;
        if (i == 0 || columns[i].owner != columns[i - 1].owner)
            RF_TRY(rf_arena_hold(cx, arena, columns[i].owner));
    }
    table.columns = columns;
    table.fields = fields;
    *copy = table;
    *out = copy;
    return RF_OK;
}

rf_status rf_table_make(rf_context *cx, rf_arena *arena, const char *name,
                        struct rf_stored_table *stored, int64_t row_count,
                        const rf_table_column *columns, int column_count, const rf_table **out) {
    rf_table table = {.name = name,
                      .row_count = row_count,
                      .column_count = column_count,
                      .columns = columns,
                      .stored = stored};
    RF_TRY(rf_owner_create_in(cx, arena, &table.owner));
    return fill_table(cx, table, out);
}

rf_status rf_table_copy_columns(rf_context *cx, rf_arena *arena, const rf_table *table,
                                rf_table_column **out) {
    RF_NEW(cx, arena, *out, table->column_count);
    memcpy(*out, table->columns, (size_t)table->column_count * sizeof **out);
    return RF_OK;
}

rf_status rf_fields_find(rf_context *cx, const rf_field *fields, int field_count, const char *name,
                         int *out) {
    *out = -1;
    for (int i = 0; name && i < field_count; i++) {
        if (strcmp(fields[i].name, name) == 0) {
            *out = i;
            return RF_OK;
        }
        if (*out < 0 && strcasecmp(fields[i].name, name) == 0)
            *out = i;
    }
    if (*out < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "there is no column \"%s\"", name ? name : "");
    return RF_OK;
}
