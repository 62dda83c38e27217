/* The bottom of a table: the rows of bare separators that a spreadsheet leaves below it, and a last
 * row of totals, which would count every amount twice. */
#include "exec/io/text/quoting.h"
#include "exec/io/text/sample.h"
#include "kernels/base/parse.h"

/* The line that ends at `end`, without its line end. */
static rf_string line_before(const rf_delimited *file, int64_t end) {
    end -= end > file->first && file->bytes[end - 1] == '\n';
    end -= end > file->first && file->bytes[end - 1] == '\r';
    int64_t first = end;
    while (first > file->first && !rf_is_line_end(file->bytes[first - 1]))
        first--;
    return (rf_string){file->bytes + first, end - first};
}

/* Where the last row with a value ends. */
static int64_t end_of_values(const rf_delimited *file) {
    int64_t end = file->end;
    while (end > file->first) {
        const rf_string line = line_before(file, end);
        if (!rf_is_padding(file, line.bytes, line.size))
            break;
        end = line.bytes - file->bytes;
    }
    return end;
}

/* Whether the line's first field that is not blank says "Total", and a number follows. */
static bool says_total(const rf_delimited *file, rf_string line, int *column) {
    const char *at = line.bytes, *end = at + line.size;
    for (*column = 0; at < end && rf_is_padding(file, at, 1); at++)
        *column += *at == file->separator;
    const char *stop = memchr(at, file->separator, (size_t)(end - at));
    if (!stop)
        return false;
    rf_string label = rf_trim((rf_string){at, stop - at});
    if (label.size >= 2 && label.bytes[0] == '"' && !file->quotes_mean_text)
        label = (rf_string){label.bytes + 1, label.size - 2};
    while (stop < end && !rf_is_digit(*stop))
        stop++;
    return stop < end && rf_is_total(label);
}

rf_status rf_find_bottom(rf_context *cx, rf_delimited *file, const rf_sample *sample,
                         const rf_table_top *top, const rf_text_options *options) {
    const int64_t end = file->column_count > 1 ? end_of_values(file) : file->end;
    /* A spreadsheet ends every line. Rows of NULLs that end without a line end are meant. */
    if (end > file->first && rf_is_line_end(file->bytes[file->end - 1]) &&
        options->empty_rows != RF_YES)
        file->end = end;
    const rf_string last = line_before(file, end);
    const int64_t offset = last.bytes - file->bytes;
    int column;
    if (options->total_row == RF_YES)
        file->end = offset;
    if (options->total_row != RF_DETECT || offset == file->first ||
        !says_total(file, last, &column))
        return RF_OK;
    for (int64_t row = top->first_data; row < sample->rows.count; row++)
        if (rf_sample_offset(sample, file, row) < offset &&
            rf_is_total(rf_trim(rf_sample_field(sample, file, row, column).text)))
            return RF_OK; /* a category like any other */
    return rf_fail_at(cx, file, offset, column,
                      "the last row may be totals, which would count twice: %s; --total-row yes "
                      "leaves it out, and --total-row no reads it as data",
                      rf_excerpt(last.bytes, last.size).text);
}
