/* A table for people. Cells are gathered a page at a time, to learn the columns' widths, so memory
 * does not grow with the rows. A later page that needs wider columns repeats the header.
 *
 *      city   │ people
 *      string │  int64
 *     ────────┼────────
 *      東京   │     14
 *     (1 row)
 */
#include <locale.h>
#include <string.h>

#include "exec/io/text/display.h"
#include "exec/io/text/writer.h"
#include "kernels/base/format.h"

enum { DEFAULT_ROWS = 100, DEFAULT_WIDTH = 120, PAGE_ROWS = 1000, HEADER_ROWS = 2 };

typedef struct cell {
    int64_t offset, size; /* in the page's text */
    int64_t width;        /* in terminal columns */
} cell;

typedef struct view {
    rf_text_writer *w;
    int64_t max_rows, max_width;
    locale_t unicode; /* for wcwidth, whatever the host's locale; may be missing */
    int64_t *widths;
    bool is_bare, needs_header;
    rf_buffer cells; /* row by row, starting with the header's */
    rf_text text, spelling;
} view;

static rf_status add_cell(view *v, int column, const char *text, int64_t size) {
    cell added = {.offset = v->text.bytes.size};
    added.width = rf_display_add(&v->text, v->unicode, text, size, v->max_width);
    RF_TRY(v->text.status);
    added.size = v->text.bytes.size - added.offset;
    v->needs_header |= added.width > v->widths[column];
    v->widths[column] = rf_max64(v->widths[column], added.width);
    return rf_buffer_append(v->w->cx, v->w->arena, &v->cells, &added, sizeof added);
}

static rf_status start_page(view *v) {
    const rf_field *fields = v->w->fields;
    v->cells.size = v->text.bytes.size = 0;
    for (int i = 0; i < v->w->column_count; i++)
        RF_TRY(add_cell(v, i, fields[i].name, (int64_t)strlen(fields[i].name)));
    for (int i = 0; i < v->w->column_count; i++) {
        const rf_short_text name = v->is_bare ? (rf_short_text){""} : rf_type_name(fields[i].type);
        RF_TRY(add_cell(v, i, name.text, (int64_t)strlen(name.text)));
    }
    return RF_OK;
}

static rf_status add_row(view *v, int64_t row) {
    for (int i = 0; i < v->w->column_count; i++) {
        const rf_value value = rf_vector_get(&v->w->columns[i], row);
        v->spelling.bytes.size = 0;
        rf_format_value(&v->spelling, v->w->fields[i].type, &value);
        const char *spelled = rf_text_get(&v->spelling);
        RF_TRY(v->spelling.status);
        RF_TRY(add_cell(v, i, spelled, v->spelling.bytes.size));
    }
    return RF_OK;
}

static void repeat(rf_text *out, const char *text, int64_t count) {
    for (; count > 0; count--)
        rf_text_add(out, text, (int64_t)strlen(text));
}

static void print_row(const view *v, int64_t row) {
    rf_text *out = &v->w->out;
    for (int i = 0; i < v->w->column_count; i++) {
        const cell shown = ((const cell *)v->cells.data)[row * v->w->column_count + i];
        const rf_type_id id = v->w->fields[i].type->id;
        const bool is_number = id >= RF_TYPE_INTEGER && id <= RF_TYPE_DECIMAL;
        const int64_t padding = v->widths[i] - shown.width;
        repeat(out, i ? " │ " : " ", 1);
        repeat(out, " ", is_number ? padding : 0);
        rf_text_add(out, (const char *)v->text.bytes.data + shown.offset, shown.size);
        repeat(out, " ", is_number || i + 1 == v->w->column_count ? 0 : padding);
    }
    repeat(out, "\n", 1);
}

static rf_status print_page(view *v, int64_t row_count) {
    if (v->needs_header) {
        for (int row = 0; row < HEADER_ROWS - v->is_bare; row++)
            print_row(v, row);
        for (int i = 0; i < v->w->column_count; i++) {
            repeat(&v->w->out, "┼", i > 0);
            repeat(&v->w->out, "─", v->widths[i] + 2);
        }
        repeat(&v->w->out, "\n", 1);
    }
    v->needs_header = false;
    for (int64_t row = 0; row < row_count; row++) {
        print_row(v, HEADER_ROWS + row);
        RF_TRY(rf_writer_send(v->w));
    }
    return start_page(v);
}

static rf_status print_rows(view *v) {
    rf_text_writer *w = v->w;
    int64_t shown = 0;
    RF_NEW(w->cx, w->arena, v->widths, w->column_count);
    RF_TRY(start_page(v));
    for (int64_t row = 0; w->row_count > 0 && shown < v->max_rows;) {
        RF_TRY(add_row(v, row));
        if (++shown % PAGE_ROWS == 0)
            RF_TRY(print_page(v, PAGE_ROWS));
        if (++row == w->row_count) {
            RF_TRY(rf_writer_next(w));
            row = 0;
        }
    }
    RF_TRY(print_page(v, shown % PAGE_ROWS));
    if (v->is_bare && w->row_count == 0)
        return RF_OK;
    rf_text_printf(&w->out, "(%s%lld row%s%s)\n", w->row_count > 0 ? "first " : "",
                   (long long)shown, shown == 1 ? "" : "s",
                   w->row_count > 0 ? "; there are more" : "");
    return RF_OK;
}

static int64_t limit(int64_t given, int64_t by_default) {
    if (given == 0)
        return by_default;
    return given < 0 ? INT64_MAX : given;
}

static rf_status write_view(rf_text_writer *w, const void *state) {
    const rf_view_options options = state ? *(const rf_view_options *)state : (rf_view_options){0};
    view v = {.w = w,
              .max_rows = limit(options.max_rows, DEFAULT_ROWS),
              .max_width = limit(options.max_width, DEFAULT_WIDTH),
              .is_bare = options.bare,
              .unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0),
              .text = rf_text_make(w->cx, w->arena),
              .spelling = rf_text_make(w->cx, w->arena)};
    const rf_status status = print_rows(&v);
    if (v.unicode)
        freelocale(v.unicode);
    return status;
}

rf_status rf_write_view(rf_memory *memory, struct ArrowArrayStream *batches,
                        const rf_view_options *options, rf_sink sink, rf_error *error) {
    return rf_run_writer(memory, batches, sink, write_view, options, error);
}
