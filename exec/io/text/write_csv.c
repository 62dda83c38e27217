/* Writing CSV that reads back to the same values: see quoting.h. The cost follows the rows. */
#include "exec/io/text/quoting.h"
#include "exec/io/text/writer.h"
#include "kernels/base/format.h"

typedef struct csv_writer {
    rf_text_writer *w;
    rf_delimited defaults;
    bool guards_formulas;
    rf_text spelling; /* of a binary or nested value */
} csv_writer;

/* Room for `size` more bytes, or NULL. */
static char *reserve(const csv_writer *c, int64_t size) {
    rf_buffer *bytes = &c->w->out.bytes;
    if (rf_buffer_reserve(c->w->cx, c->w->arena, bytes, size) != RF_OK)
        return NULL;
    return (char *)bytes->data + bytes->size;
}

/* Ends a field with a comma. The last of a row becomes the line end. */
static rf_status end_field(const csv_writer *c, char *end) {
    *end++ = ',';
    c->w->out.bytes.size = end - (char *)c->w->out.bytes.data;
    return RF_OK;
}

static rf_status write_text(const csv_writer *c, rf_string text, bool leads) {
    char *out;
    RF_NEED(out = reserve(c, 2 * text.size + 4));
    if (!rf_needs_quotes(&c->defaults, text, leads))
        return end_field(c, (char *)memcpy(out, text.bytes, (size_t)text.size) + text.size);
    *out++ = '"';
    if (c->guards_formulas && rf_is_formula(text))
        *out++ = '\'';
    for (int64_t i = 0; i < text.size; i++) {
        *out++ = text.bytes[i];
        if (text.bytes[i] == '"')
            *out++ = '"';
    }
    *out++ = '"';
    return end_field(c, out);
}

static rf_status write_value(csv_writer *c, const rf_type *type, const rf_value *value) {
    const bool leads = c->w->column_count == 1;
    if (value->is_null || type->id < RF_TYPE_STRING) {
        char *out;
        RF_NEED(out = reserve(c, RF_FORMAT_SIZE + 1));
        return end_field(c, value->is_null ? out : rf_format_scalar(out, type, value));
    }
    if (type->id == RF_TYPE_STRING)
        return write_text(c, value->string, leads);
    c->spelling.bytes.size = 0;
    rf_format_value(&c->spelling, type, value);
    const char *spelled = rf_text_get(&c->spelling);
    RF_TRY(c->spelling.status);
    return write_text(c, (rf_string){spelled, c->spelling.bytes.size}, leads);
}

static void end_row(rf_text_writer *w, bool with_line_end) {
    w->out.bytes.size -= w->column_count > 0;
    rf_text_add(&w->out, "\n", with_line_end);
}

/* Bare separators below a table are a spreadsheet's padding, unless the file ends in them without a
 * line end. So after a row of NULLs that follows values, the line end waits for the next row. */
static rf_status write_rows(csv_writer *c) {
    rf_text_writer *w = c->w;
    bool saw_value = false, owes_line_end = false;
    while (w->row_count > 0) {
        for (int64_t row = 0; row < w->row_count; row++) {
            bool has_value = false;
            if (owes_line_end)
                rf_text_add(&w->out, "\n", 1);
            for (int i = 0; i < w->column_count; i++) {
                const rf_value value = rf_vector_get(&w->columns[i], row);
                RF_TRY(write_value(c, w->fields[i].type, &value));
                has_value |= !value.is_null;
            }
            owes_line_end = saw_value && !has_value && w->column_count > 1;
            saw_value |= has_value;
            end_row(w, !owes_line_end);
            RF_TRY(rf_writer_send(w));
        }
        RF_TRY(rf_writer_next(w));
    }
    return RF_OK;
}

static rf_status write_csv(rf_text_writer *w, const void *state) {
    const rf_csv_options *options = state;
    csv_writer c = {w, rf_default_layout(), !options || !options->raw_formulas,
                    rf_text_make(w->cx, w->arena)};
    for (int i = 0; i < w->column_count; i++) {
        const char *name = w->fields[i].name;
        RF_TRY(write_text(&c, (rf_string){name, (int64_t)strlen(name)}, true));
    }
    end_row(w, true);
    return write_rows(&c);
}

rf_status rf_write_csv(rf_memory *memory, struct ArrowArrayStream *batches,
                       const rf_csv_options *options, rf_sink sink, rf_error *error) {
    return rf_run_writer(memory, batches, sink, write_csv, options, error);
}
