#include "exec/io/text/display.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "kernels/base/utf8.h"

static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

uint32_t rf_display_next(const char **text, const char *end, char **out) {
    uint32_t c;
    const int size = rf_utf8_decode(*text, end - *text, &c);
    if (size > 0 && !is_control(c)) {
        *out = (char *)memcpy(*out, *text, (size_t)size) + size;
        *text += size;
        return c;
    }
    if (size > 1)
        *out += snprintf(*out, RF_DISPLAY_SIZE, "\\u%04X", c);
    else if (**text == '\n' || **text == '\r' || **text == '\t')
        *out += snprintf(*out, RF_DISPLAY_SIZE, "\\%c", "tn??r"[**text - '\t']);
    else
        *out += snprintf(*out, RF_DISPLAY_SIZE, "\\x%02X", (unsigned char)**text);
    *text += size ? size : 1;
    return 0;
}

static int width_of(locale_t unicode, uint32_t code_point) {
    if (code_point < 0x300 || !unicode)
        return 1;
    const locale_t host = uselocale(unicode);
    const int width = wcwidth((wchar_t)code_point);
    uselocale(host);
    return width < 0 ? 1 : width;
}

int64_t rf_display_add(rf_text *out, locale_t unicode, const char *text, int64_t size,
                       int64_t max_width) {
    int64_t width = 0, cut_width = 0, cut_size = out->bytes.size; /* the cut leaves room for … */
    for (const char *end = text + size; text < end;) {
        char shown[RF_DISPLAY_SIZE], *shown_end = shown;
        const uint32_t code_point = rf_display_next(&text, end, &shown_end);
        width += code_point ? width_of(unicode, code_point) : shown_end - shown;
        if (width > max_width) {
            out->bytes.size = cut_size;
            rf_text_add(out, "…", (int64_t)strlen("…"));
            return cut_width + 1;
        }
        rf_text_add(out, shown, shown_end - shown);
        if (width < max_width)
            cut_width = width, cut_size = out->bytes.size;
    }
    return width;
}
