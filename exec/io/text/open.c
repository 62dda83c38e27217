/* Opening a file: the options, the text's encoding, and then the steps of sample.h. Apart from
 * --text-encoding, the cost does not follow the file's size. */
#include <errno.h>
#include <iconv.h>

#include "exec/io/text/given.h"
#include "exec/io/text/quoting.h"
#include "exec/io/text/sample.h"
#include "kernels/base/parse.h"

enum {
    BLOCK_SIZE = 64 << 10, /* text and positions stay in the second cache while columns are read */
    PIECE_SIZE = 2 << 20,
    BLOCK_BYTES_PER_COLUMN = 64, /* so that a wide table still has many rows in each */
    PIECE_BYTES_PER_COLUMN = 512
};

static rf_status convert_encoding(rf_context *cx, rf_delimited *file, iconv_t converter,
                                  const char *encoding) {
    rf_buffer text = {0};
    char *from = (char *)file->bytes;
    size_t left = (size_t)file->size;
    int problem = E2BIG;
    while (problem == E2BIG) {
        RF_TRY(rf_buffer_reserve(cx, &file->owner->arena, &text, (int64_t)(left + left / 8) + 64));
        char *to = (char *)text.data + text.size;
        size_t room = (size_t)(text.capacity - text.size);
        problem = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        text.size = to - (char *)text.data;
    }
    file->bytes = text.data;
    file->size = text.size;
    if (problem)
        return rf_fail_at(cx, file, file->size, -1, "the text is not %s; see --text-encoding",
                          encoding);
    return RF_OK;
}

static rf_status decode(rf_context *cx, rf_delimited *file, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return RF_FAIL(cx, RF_ERROR_INVALID, "--text-encoding %s: no such encoding (see iconv -l)",
                       encoding);
    const rf_status status = convert_encoding(cx, file, converter, encoding);
    iconv_close(converter);
    return status;
}

static rf_status take_null_markers(rf_context *cx, rf_delimited *file, const char *const *given) {
    int count = 0;
    while (given[count])
        count++;
    rf_string *markers;
    RF_NEW(cx, &file->owner->arena, markers, count);
    for (int i = 0; i < count; i++) {
        markers[i].size = (int64_t)strlen(given[i]);
        RF_NEED(markers[i].bytes =
                    rf_arena_text(cx, &file->owner->arena, given[i], markers[i].size));
    }
    rf_set_null_markers(file, markers, count);
    file->na_is_null = true;
    return RF_OK;
}

static rf_status take_date_order(rf_context *cx, rf_delimited *file, const char *order) {
    static const char *const names[] = {"ymd", "dmy", "mdy"};
    for (int i = 0; i < RF_COUNT_OF(names); i++)
        if (rf_is_word(order, (int64_t)strlen(order), names[i])) {
            file->readings = (file->readings & ~(unsigned)RF_AS_DATE) | (unsigned)RF_AS_YMD << i;
            return RF_OK;
        }
    return RF_FAIL(cx, RF_ERROR_INVALID, "--date-order %s: it must be dmy, mdy or ymd", order);
}

static bool can_separate(char c) {
    return c == '\t' || (c >= ' ' && c < 0x7F && c != '"' && !rf_is_digit(c)) ||
           (c > 0 && c < ' ' && !rf_is_line_end(c));
}

static rf_status take_options(rf_context *cx, rf_delimited *file, const rf_text_options *options) {
    if (options->separator && !can_separate(options->separator))
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "--separator must be an ASCII character, and no digit, quote or line end");
    if (options->decimal_mark && options->decimal_mark != '.' && options->decimal_mark != ',')
        return RF_FAIL(cx, RF_ERROR_INVALID, "--decimal must be a point or a comma");
    if (options->separator)
        file->separator = options->separator;
    if (options->decimal_mark)
        file->readings = (file->readings & ~(unsigned)RF_AS_NUMBER) |
                         (options->decimal_mark == ',' ? RF_AS_COMMA : RF_AS_POINT);
    file->has_quotes &= !options->no_quotes;
    file->trims = options->trim;
    file->skips_empty_rows = options->empty_rows == RF_NO;
    if (options->null_markers)
        RF_TRY(take_null_markers(cx, file, options->null_markers));
    for (int line = 0; line < options->skip_lines && file->first < file->end; line++)
        file->first = rf_next_line(file, file->first);
    return options->date_order ? take_date_order(cx, file, options->date_order) : RF_OK;
}

/* Excel reads the separator from a first line such as sep=; */
static bool take_separator_line(rf_delimited *file, const rf_text_options *options) {
    const char *line = file->bytes + file->first;
    if (file->end - file->first < 6 || memcmp(line, "sep=", 4) != 0 || !can_separate(line[4]) ||
        !rf_is_line_end(line[5]))
        return false;
    if (!options->separator)
        file->separator = line[4];
    file->first = rf_next_line(file, file->first);
    return true;
}

/* UTF-16 without a byte order mark is valid UTF-8, with a NUL beside each letter. */
static rf_status check_start(rf_context *cx, const rf_delimited *file) {
    const int64_t end = rf_next_line(file, file->first);
    RF_TRY(rf_check_encoding(cx, file, file->first, end));
    if (!memchr(file->bytes + file->first, '\0', (size_t)(end - file->first)))
        return RF_OK;
    return rf_fail_at(cx, file, file->first, -1,
                      "a NUL byte, so this is not UTF-8 text; if it is UTF-16, pass "
                      "--text-encoding utf-16le");
}

static rf_status find_layout(rf_context *cx, rf_arena *scratch, rf_delimited *file,
                             const rf_text_options *options) {
    const bool is_told = take_separator_line(file, options) || options->separator;
    if (file->first == file->end)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the file is empty%s",
                       file->first ? " after the lines that are skipped" : "");
    RF_TRY(check_start(cx, file));
    if (!is_told)
        RF_TRY(rf_find_separator(cx, scratch, file));
    rf_sample sample;
    rf_table_top top;
    RF_TRY(rf_take_sample(cx, scratch, file, &sample));
    if (sample.width > RF_MAX_TEXT_COLUMNS || rf_sample_width(&sample, 0) > RF_MAX_TEXT_COLUMNS)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "the table has more than %d columns",
                       RF_MAX_TEXT_COLUMNS);
    RF_TRY(rf_check_encoding(cx, file, file->first, sample.rows.end));
    RF_TRY(rf_find_top(cx, file, &sample, options, &top));
    RF_TRY(rf_name_columns(cx, scratch, file, &sample, &top));
    const int64_t header = top.header < 0 ? -1 : rf_sample_offset(&sample, file, top.header);
    rf_text_rows checked; /* the sample forgave the header its quotes, as it would a title */
    if (header >= 0)
        RF_TRY(
            rf_split_rows(cx, scratch, file, header, header + 1, RF_MAX_TEXT_ROW_BYTES, &checked));
    file->first = rf_sample_offset(&sample, file, top.first_data);
    return rf_find_bottom(cx, file, &sample, &top, options);
}

static rf_status open_file(rf_context *cx, rf_delimited *file, const rf_text_options *options) {
    if (options->encoding)
        RF_TRY(decode(cx, file, options->encoding));
    if (file->size >= 3 && memcmp(file->bytes, "\uFEFF", 3) == 0)
        file->bytes += 3, file->size -= 3;
    file->end = file->size;
    RF_TRY(rf_give_tpch_layout(cx, file));
    RF_TRY(take_options(cx, file, options));
    if (file->column_count == 0) {
        rf_arena scratch = rf_arena_make(cx->memory);
        const rf_status status = find_layout(cx, &scratch, file, options);
        rf_arena_destroy(&scratch);
        RF_TRY(status);
    } else if (options->header == RF_YES) {
        file->first = rf_next_line(file, file->first);
    }
    file->block_size = rf_max64(BLOCK_SIZE, (int64_t)file->column_count * BLOCK_BYTES_PER_COLUMN);
    file->piece_size = rf_max64(PIECE_SIZE, (int64_t)file->column_count * PIECE_BYTES_PER_COLUMN);
    return rf_give_types(cx, file, options->column_types);
}

rf_status rf_delimited_open(rf_context *cx, rf_owner *owner, const char *path, const char *bytes,
                            int64_t size, const rf_text_options *options,
                            const rf_delimited **out) {
    const rf_text_options defaults = {0};
    rf_delimited *file;
    RF_NEW(cx, &owner->arena, file, 1);
    *file = rf_default_layout();
    file->block_size = BLOCK_SIZE;
    file->owner = owner;
    file->bytes = bytes;
    file->size = size;
    RF_NEED(file->path = rf_arena_text(cx, &owner->arena, path, (int64_t)strlen(path)));
    *out = file;
    const rf_status status = open_file(cx, file, options ? options : &defaults);
    return status == RF_OK ? RF_OK : rf_explain_error(cx, status, "%s: ", path);
}

int rf_delimited_column_count(const rf_delimited *file) {
    return file->column_count;
}

const char *rf_delimited_column_name(const rf_delimited *file, int column) {
    return file->names[column];
}
