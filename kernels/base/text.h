/* Text that grows, for plans and messages. A failed append is remembered and the later ones do
 * nothing, so that the writer checks once, at the end. */
#ifndef RF_KERNELS_BASE_TEXT_H
#define RF_KERNELS_BASE_TEXT_H

#include "kernels/base/arena.h"

typedef struct rf_text {
    rf_context *cx;
    rf_arena *arena;
    rf_buffer bytes;
    rf_status status;
} rf_text;

static inline rf_text rf_text_make(rf_context *cx, rf_arena *arena) {
    return (rf_text){.cx = cx, .arena = arena};
}

void rf_text_add(rf_text *text, const char *bytes, int64_t size);
void rf_text_printf(rf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The text so far, NUL-terminated and valid until the next append; "" after a failure. */
const char *rf_text_get(const rf_text *text);

#endif
