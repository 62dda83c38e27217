#include "kernels/base/utf8.h"

#include <string.h>

RF_INLINE bool words_are_ascii(const char *text, int word_count) {
    uint64_t any = 0;
    for (int i = 0; i < word_count; i++) {
        uint64_t word;
        memcpy(&word, text + i * sizeof word, sizeof word);
        any |= word;
    }
    return !(any & UINT64_C(0x8080808080808080));
}

int64_t rf_ascii_prefix(const char *text, int64_t size) {
    int64_t at = 0;
    while (at + 8 <= size && words_are_ascii(text + at, 1))
        for (at += 8; at + 128 <= size && words_are_ascii(text + at, 16);)
            at += 128;
    while (at < size && (unsigned char)text[at] < 0x80)
        at++;
    return at;
}

/* Of a character that is not ASCII; 0 if it is ill-formed. */
static int character_size(const char *text, int64_t room) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint32_t lead = (unsigned char)text[0];
    const int size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || size > room)
        return 0;
    uint32_t point = lead & (0x7FU >> size);
    for (int i = 1; i < size; i++) {
        if (!rf_utf8_continues(text[i]))
            return 0;
        point = point << 6 | ((unsigned char)text[i] & 0x3F);
    }
    return point >= least[size] && point <= 0x10FFFF && point >> 11 != 0xD800 >> 11 ? size : 0;
}

int64_t rf_utf8_prefix(const char *text, int64_t size) {
    int64_t at = 0;
    for (int64_t step = 1; at < size && step; at += step)
        step = (unsigned char)text[at] < 0x80 ? rf_ascii_prefix(text + at, size - at)
                                              : character_size(text + at, size - at);
    return at;
}
