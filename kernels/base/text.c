#include "kernels/base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* The terminating NUL lives in the buffer's padding. */
void rf_text_add(rf_text *text, const char *bytes, int64_t size) {
    if (text->status == RF_OK)
        text->status = rf_buffer_append(text->cx, text->arena, &text->bytes, bytes, size);
    if (text->status == RF_OK)
        ((char *)text->bytes.data)[text->bytes.size] = '\0';
}

void rf_text_printf(rf_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const int64_t size = rf_max64(vsnprintf(NULL, 0, format, args), 0);
    va_end(args);
    if (text->status == RF_OK)
        text->status = rf_buffer_reserve(text->cx, text->arena, &text->bytes, size);
    if (text->status != RF_OK)
        return;
    va_start(args, format);
    (void)vsnprintf((char *)text->bytes.data + text->bytes.size, (size_t)size + 1, format, args);
    va_end(args);
    text->bytes.size += size;
}

const char *rf_text_get(const rf_text *text) {
    return text->status == RF_OK && text->bytes.data ? text->bytes.data : "";
}
