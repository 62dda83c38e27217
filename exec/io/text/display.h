/* Users' text on a terminal. Whatever could move the cursor, change colours or turn the line around
 * is written as an escape, such as \n, \x1B or \u202E. */
#ifndef RF_EXEC_IO_TEXT_DISPLAY_H
#define RF_EXEC_IO_TEXT_DISPLAY_H

#include <stdint.h>

enum { RF_DISPLAY_SIZE = 8 };

/* Moves one character from *text, which lies before `end`, to *out, using up to RF_DISPLAY_SIZE
 * bytes there. Gives its code point, or 0 if it wrote an escape. */
uint32_t rf_display_next(const char **text, const char *end, char **out);

#endif
