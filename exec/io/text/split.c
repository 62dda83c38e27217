#include "exec/io/text/split.h"

#include <string.h>

/* A window of text, and the positions of its separators, line ends and quotes. */
typedef struct window {
    const rf_delimited *file;
    rf_text_rows *rows;
    int64_t size;
    const int32_t *marks, *marks_end; /* each is one past its byte, so marks[-1] = 0 is an edge */
    int64_t open_quote; /* where a quote opens that does not close in the window, or -1 */
    int open_column;
} window;

bool rf_is_padding(const rf_delimited *file, const char *bytes, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        if (bytes[i] != file->separator && bytes[i] != ' ' && bytes[i] != '\t')
            return false;
    return true;
}

/* Near either end of the file the text is a copy, with padding and a last line end. */
static rf_status place_text(rf_context *cx, rf_arena *arena, window *w) {
    const int64_t first = w->rows->first, left = w->file->end - first;
    w->rows->text = w->file->bytes + first;
    if (first >= RF_TEXT_OVERREAD && w->size + RF_TEXT_OVERREAD < left)
        return RF_OK;
    const int64_t copied = rf_min64(w->size + 1, left); /* the walk looks one byte ahead */
    char *copy;
    RF_NEW(cx, arena, copy, copied + 1 + 2L * RF_TEXT_OVERREAD);
    w->rows->text = copy = memcpy(copy + RF_TEXT_OVERREAD, w->rows->text, (size_t)copied);
    if (w->size == left && !rf_is_line_end(copy[left - 1]))
        copy[w->size++] = '\n';
    return RF_OK;
}

/* Counts the line ends, the quotes and the bytes `other` among the first `size` of the window. */
static int64_t find_specials(const rf_context *cx, const window *w, char other, int64_t size,
                             uint64_t *mask) {
    const char wanted[4] = {other, '\n', '\r', w->file->has_quotes ? '"' : '\n'};
    cx->simd->compare->find_bytes(w->rows->text, size, wanted, mask);
    return cx->simd->reduce->count_bits(mask, 0, size);
}

static rf_status find_marks(rf_context *cx, rf_arena *arena, window *w, uint64_t *mask) {
    int32_t *marks;
    RF_ALLOC(cx, arena, marks, 1 + find_specials(cx, w, w->file->separator, w->size, mask));
    *marks++ = 0;
    w->marks = marks;
    w->marks_end = marks + cx->simd->move->positions(mask, w->size, 1, RF_LANE_I32, marks);
    return RF_OK;
}

/* Whether every row has its columns and then the same ending as the first, such as LF, CRLF or a
 * separator and LF; and no other line end or quote lies among them. */
static bool take_regular_rows(const rf_context *cx, const window *w, uint64_t *mask) {
    const int64_t columns = w->file->column_count, mark_count = w->marks_end - w->marks;
    const char *text = w->rows->text;
    const int32_t *edges = w->marks - 1;
    if (columns == 0 || mark_count < columns || w->file->skips_empty_rows)
        return false;
    const char *ending = text + edges[columns] - 1;
    const int spare = w->file->spare_fields > 0 && ending[0] == w->file->separator;
    const int ending_size = spare + (ending[spare] == '\r') + 1;
    const int64_t stride = columns + ending_size - 1, count = mark_count / stride;
    if (count == 0 || ending[ending_size - 1] != '\n')
        return false;
    for (int64_t row = 0; row < count; row++)
        for (int i = 0; i < ending_size; i++)
            if (text[edges[row * stride + columns] - 1 + i] != ending[i])
                return false;
    const int32_t size = edges[count * stride];
    if (find_specials(cx, w, '\n', size, mask) != count * (ending_size - spare))
        return false;
    w->rows->edges = edges;
    w->rows->stride = stride;
    w->rows->count = count;
    w->rows->end = rf_min64(w->rows->first + size, w->file->end);
    return true;
}

RF_INLINE int32_t skip_spaces(const window *w, int32_t at) {
    while (at < w->size && w->rows->text[at] == ' ' && w->file->separator != ' ')
        at++;
    return at;
}

/* The mark of the quote that closes the one at `mark`; marks_end or later if there is none. */
RF_INLINE const int32_t *closing_quote(const window *w, const int32_t *mark) {
    const char *text = w->rows->text;
    for (mark++; mark < w->marks_end; mark++)
        if (text[*mark - 1] == '"') {
            if (text[*mark] != '"')
                break;
            mark++;
        }
    return mark;
}

/* Moves *mark past a quoted field, whose closing quote must end it. */
RF_INLINE rf_status pass_quoted(rf_context *cx, window *w, const int32_t **mark, int column) {
    const int32_t opening = **mark - 1;
    w->rows->has_quotes = true;
    *mark = closing_quote(w, *mark);
    if (*mark >= w->marks_end) {
        w->open_quote = w->rows->first + opening;
        w->open_column = column;
        return RF_OK;
    }
    const int32_t after = skip_spaces(w, **mark);
    const char next = w->rows->text[after];
    if (next == w->file->separator || rf_is_line_end(next) || after == w->size)
        return RF_OK;
    if (w->file->column_count == 0) {
        w->rows->malformed_count++;
        return RF_OK;
    }
    return rf_fail_at(cx, w->file, w->rows->first + opening, column,
                      "text follows the closing quote in %s; a quote inside quotes is written "
                      "twice, and --no-quotes reads quotes as plain text",
                      rf_excerpt(w->rows->text + opening, after + 1 - opening).text);
}

/* Whether the fields after the last column are few enough, and empty. */
RF_INLINE bool ends_in_spares(const window *w, const int32_t *row, int64_t width) {
    const int columns = w->file->column_count;
    if (width < columns || width > columns + w->file->spare_fields)
        return false;
    for (int32_t at = row[columns]; at < row[width] - 1; at++)
        if (w->rows->text[at] != '"' && !rf_is_padding(w->file, w->rows->text + at, 1))
            return false;
    return true;
}

/* Checks a row of `width` fields, and says whether it is data. With one column, a blank line is
 * the only way to write NULL. */
RF_INLINE rf_status check_row(rf_context *cx, const window *w, const int32_t *row, int64_t width,
                              bool *keep) {
    const rf_delimited *file = w->file;
    const char *text = w->rows->text + row[0];
    const int64_t size = row[width] - 1 - row[0];
    const bool fits = width == file->column_count || ends_in_spares(w, row, width);
    *keep = fits && !(file->skips_empty_rows && rf_is_padding(file, text, size));
    if (fits || rf_is_padding(file, text, size))
        return RF_OK;
    return rf_fail_at(cx, file, w->rows->first + row[0], -1,
                      "the row has %lld field%s, but the table has %d column%s: %s (a field that "
                      "holds the separator needs quotes; see also --separator and --skip-lines)",
                      (long long)width, width == 1 ? "" : "s", file->column_count,
                      file->column_count == 1 ? "" : "s", rf_excerpt(text, size).text);
}

static rf_status walk(rf_context *cx, window *w, int64_t stop, int32_t *edges, int32_t *row_edges) {
    const char *text = w->rows->text, separator = w->file->separator;
    const int32_t *const marks_end = w->marks_end;
    int32_t *row = edges, *edge = edges + 1;
    int64_t count = 0;
    row[0] = 0;
    for (const int32_t *mark = w->marks; mark < marks_end; mark++) {
        int32_t at = *mark - 1;
        if (__builtin_expect(text[at] == separator, 1)) {
            *edge++ = at + 1;
        } else if (text[at] == '"') {
            if (skip_spaces(w, edge[-1]) == at)
                RF_TRY(pass_quoted(cx, w, &mark, (int)(edge - row - 1)));
            else
                w->rows->stray_count++;
        } else {
            *edge++ = at + 1;
            if (text[at] == '\r' && text[at + 1] == '\n')
                at++, mark++;
            bool keep = true;
            if (!row_edges)
                RF_TRY(check_row(cx, w, row, edge - row - 1, &keep));
            if (keep) {
                row = row_edges ? edge : row + w->file->column_count + 1;
                count++;
            }
            if (row_edges)
                row_edges[count] = (int32_t)(row - edges);
            row[0] = at + 1;
            edge = row + 1;
            if (row[0] >= stop)
                break;
        }
    }
    w->rows->count = count;
    w->rows->end = rf_min64(w->rows->first + row[0], w->file->end);
    return RF_OK;
}

static rf_status split_window(rf_context *cx, rf_arena *arena, window *w, int64_t stop) {
    RF_TRY(place_text(cx, arena, w));
    uint64_t *mask;
    RF_ALLOC(cx, arena, mask, rf_word_count(w->size));
    RF_TRY(find_marks(cx, arena, w, mask));
    if (w->rows->first + w->size <= stop && take_regular_rows(cx, w, mask))
        return RF_OK;
    const int64_t mark_count = w->marks_end - w->marks;
    int32_t *edges, *row_edges = NULL;
    RF_ALLOC(cx, arena, edges, 2 * mark_count + 1);
    if (w->file->column_count == 0) {
        RF_ALLOC(cx, arena, row_edges, mark_count + 1);
        row_edges[0] = 0;
    }
    w->rows->edges = edges;
    w->rows->stride = w->file->column_count + 1;
    w->rows->row_edges = row_edges;
    return walk(cx, w, stop - w->rows->first, edges, row_edges);
}

rf_status rf_split_rows(rf_context *cx, rf_arena *arena, const rf_delimited *file, int64_t first,
                        int64_t stop, int64_t longest_row, rf_text_rows *out) {
    const int64_t left = file->end - first;
    for (int64_t size = rf_min64(file->block_size, stop - first);; size *= 4) {
        size = rf_min64(size, longest_row);
        *out = (rf_text_rows){.first = first};
        window w = {.file = file, .rows = out, .size = rf_min64(size, left), .open_quote = -1};
        RF_TRY(split_window(cx, arena, &w, stop));
        if (out->end > first)
            return RF_OK;
        if (size < left && size < longest_row)
            continue;
        if (w.open_quote >= 0)
            return rf_fail_at(cx, file, w.open_quote, w.open_column,
                              "a quote opens here and does not close%s; --no-quotes reads quotes "
                              "as plain text",
                              size < left ? " within the size limit of a row" : "");
        (void)rf_fail_at(cx, file, first, -1, "the row is longer than the limit of %lld MiB",
                         (long long)(longest_row >> 20));
        if (cx->error)
            cx->error->status = RF_ERROR_LIMIT;
        return RF_ERROR_LIMIT;
    }
}
