/* Users' text on a terminal. Whatever could move the cursor, change colours or turn the line around
 * is written as an escape, such as \n, \x1B or \u202E. */
#ifndef RF_EXEC_IO_TEXT_DISPLAY_H
#define RF_EXEC_IO_TEXT_DISPLAY_H

#include <locale.h>

#include "kernels/base/text.h"

enum { RF_DISPLAY_SIZE = 8 };

/* Moves one character from *text, which lies before `end`, to *out, using up to RF_DISPLAY_SIZE
 * bytes there. Gives its code point, or 0 if it wrote an escape. */
uint32_t rf_display_next(const char **text, const char *end, char **out);

/* Appends text in at most `max_width` terminal columns, cut with … if need be, and gives its width.
 * `unicode` is a UTF-8 locale; without one, every character is one column wide. */
int64_t rf_display_add(rf_text *out, locale_t unicode, const char *text, int64_t size,
                       int64_t max_width);

#endif
