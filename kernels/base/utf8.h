/* UTF-8, strictly: no overlong forms, no surrogates and nothing past U+10FFFF. */
#ifndef RF_KERNELS_BASE_UTF8_H
#define RF_KERNELS_BASE_UTF8_H

#include <stdint.h>

/* Reads the character at `text`, which has `size` bytes, at least one. Gives the bytes that it
 * takes, or 0 if they are not UTF-8. */
int rf_utf8_decode(const char *text, int64_t size, uint32_t *code_point);

/* The size of the longest valid start of `text`: all of it, if it is UTF-8. ASCII is passed over
 * 64 bytes at a time. */
int64_t rf_utf8_valid_size(const char *text, int64_t size);

#endif
