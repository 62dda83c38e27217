#include "exec/io/text/display.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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
