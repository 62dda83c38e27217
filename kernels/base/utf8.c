#include "kernels/base/utf8.h"

#include <string.h>

#include "simd/lanes.h"

RF_INLINE int decode(const char *text, int64_t size, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)text[0];
    *code_point = lead;
    if (lead < 0x80)
        return 1;
    const int count = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || lead > 0xF4 || size < count)
        return 0;
    uint32_t value = lead & 0x7FU >> count;
    for (int i = 1; i < count; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (text[i] & 0x3F);
    }
    *code_point = value;
    return value < least[count] || value > 0x10FFFF || value >> 11 == 0xD800 >> 11 ? 0 : count;
}

int rf_utf8_decode(const char *text, int64_t size, uint32_t *code_point) {
    return decode(text, size, code_point);
}

enum { STEP = 64 };

RF_INLINE bool step_is_ascii(const char *text) {
    uint64_t all = 0;
    for (int i = 0; i < STEP; i += 8) {
        uint64_t word;
        memcpy(&word, text + i, sizeof word);
        all |= word;
    }
    return !(all & UINT64_C(0x8080808080808080));
}

int64_t rf_utf8_valid_size(const char *text, int64_t size) {
    for (int64_t at = 0; at < size;) {
        while (size - at >= STEP && step_is_ascii(text + at))
            at += STEP;
        for (const int64_t stop = rf_min64(at + STEP, size); at < stop;) {
            uint32_t code_point;
            const int count = decode(text + at, size - at, &code_point);
            if (count == 0)
                return at;
            at += count;
        }
    }
    return size;
}
