/* Places in a file, and the messages that point at them. */
#include "exec/io/text/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "exec/io/text/display.h"
#include "kernels/base/parse.h"
#include "kernels/base/utf8.h"

void rf_set_null_markers(rf_delimited *file, const rf_string *markers, int count) {
    file->null_markers = markers;
    file->null_marker_count = count;
    file->null_initials = file->null_sizes = 0;
    for (int i = 0; i < count; i++) {
        const char initial = markers[i].bytes[0];
        file->null_initials |= UINT64_C(1) << (initial & 63);
        file->null_sizes |= UINT64_C(1) << (markers[i].size & 63);
        file->null_is_number |= rf_is_digit(initial) || (initial == '-' && markers[i].size > 1);
    }
}

static int64_t line_at(const rf_delimited *file, int64_t offset) {
    int64_t line = 1;
    for (int64_t i = 0; i < offset; i++)
        line += file->bytes[i] == '\n' ||
                (file->bytes[i] == '\r' && (i + 1 == file->size || file->bytes[i + 1] != '\n'));
    return line;
}

rf_status rf_fail_at(rf_context *cx, const rf_delimited *file, int64_t offset, int column,
                     const char *format, ...) {
    if (!cx->error)
        return RF_ERROR_INVALID;
    char cause[RF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const long long line = line_at(file, rf_min64(offset, file->size));
    if (column < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "line %lld: %s", line, cause);
    if (!file->names || column >= file->column_count)
        return RF_FAIL(cx, RF_ERROR_INVALID, "line %lld, column %d: %s", line, column + 1, cause);
    const char *name = file->names[column];
    return RF_FAIL(cx, RF_ERROR_INVALID, "line %lld, column %s: %s", line,
                   rf_excerpt(name, (int64_t)strlen(name)).text, cause);
}

rf_short_text rf_excerpt(const char *bytes, int64_t size) {
    enum { SHOWN = 60 };
    rf_short_text excerpt;
    char *out = excerpt.text;
    const char *end = bytes + size;
    while (bytes < end && out - excerpt.text < SHOWN)
        (void)rf_display_next(&bytes, end, &out);
    (void)snprintf(out, 4, "%s", bytes < end ? "..." : "");
    return excerpt;
}

int64_t rf_next_line(const rf_delimited *file, int64_t offset) {
    while (offset < file->end && !rf_is_line_end(file->bytes[offset]))
        offset++;
    if (offset + 1 < file->end && file->bytes[offset] == '\r' && file->bytes[offset + 1] == '\n')
        offset++;
    return rf_min64(offset + 1, file->end);
}

rf_status rf_check_encoding(rf_context *cx, const rf_delimited *file, int64_t first, int64_t end) {
    const int64_t bad = first + rf_utf8_valid_size(file->bytes + first, end - first);
    if (bad == end)
        return RF_OK;
    return rf_fail_at(cx, file, bad, -1,
                      "the byte 0x%02X is not UTF-8; name the file's encoding with "
                      "--text-encoding, such as windows-1252 or utf-16",
                      (unsigned char)file->bytes[bad]);
}
