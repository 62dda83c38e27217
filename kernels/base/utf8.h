/* Checking UTF-8, at many bytes a cycle where the text is ASCII. */
#ifndef RF_KERNELS_BASE_UTF8_H
#define RF_KERNELS_BASE_UTF8_H

#include "simd/lanes.h"

/* The size of the longest prefix that is ASCII. */
int64_t rf_ascii_prefix(const char *text, int64_t size);
/* The size of the longest prefix of whole, shortest-form characters without surrogates. */
int64_t rf_utf8_prefix(const char *text, int64_t size);

RF_INLINE bool rf_utf8_continues(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

#endif
