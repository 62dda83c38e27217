/* Numbers from text, one to a 64-bit lane. The words that end where a field ends are copied side by
 * side, and then every step is the same arithmetic for all of them, with no branch:
 *
 *     the word           7 | - 1 2 . 5 0      the field is -12.50
 *     only the digits    0 0 0 1 2 . 5 0
 *     without the mark   0 0 0 0 1 2 5 0      pairs, then fours, then all eight: 1250
 */
#include <string.h>

#include "simd/loops/primitives.h"
#include "simd/text.h"

#define EACH_BYTE(value) (UINT64_MAX / 255 * (value))

enum { MOST_WORDS = RF_NUMBER_SIZE / 8 };

typedef struct gathered {
    int64_t sizes[RF_NUMBERS_AT_ONCE];
    uint64_t heads[RF_NUMBERS_AT_ONCE];             /* the word that starts a field */
    uint64_t words[MOST_WORDS][RF_NUMBERS_AT_ONCE]; /* if it is longer, those that end it */
} gathered;

RF_INLINE uint64_t word_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

RF_INLINE uint64_t ones_if(bool condition) {
    return -(uint64_t)condition;
}

RF_INLINE int64_t sum_of_bytes(uint64_t word) {
    word += word >> 32;
    word += word >> 16;
    return (int64_t)((word + (word >> 8)) & 255);
}

/* The word's last `count` bytes; none below 1, and all from 8 on. */
RF_INLINE uint64_t last_bytes(uint64_t word, int64_t count) {
    const uint64_t dropped = (uint64_t)(64 - 8 * rf_min64(rf_max64(count, 1), 8));
    return word >> dropped << dropped & ones_if(count > 0);
}

RF_INLINE uint64_t value_of(uint64_t word) {
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (word & UINT32_MAX) * 10000 + (word >> 32);
}

RF_INLINE void read_numbers(int word_count, bool has_mark, const gathered *restrict in, int count,
                            char mark, rf_numbers *restrict out) {
    static const uint64_t weights[] = {1, 100000000, 10000000000000000};
    const uint64_t marks = EACH_BYTE((uint64_t)(mark ^ '0'));
    uint64_t most_digits = 0, all_read = UINT64_MAX;
    int64_t most_scale = 0, most_whole = 0;
    for (int i = 0; i < count; i++) {
        const uint64_t sign = ones_if((in->heads[i] & 255) == '-');
        const int64_t size = in->sizes[i] + (int64_t)sign;
        uint64_t words[MOST_WORDS + 1] = {0};
        uint64_t wrong = 0, other_count = 0, fraction = 0, past_mark = 0, digits = 0, top = 0;
        const uint64_t head = (in->heads[i] ^ EACH_BYTE('0')) >> (sign & 8);
        if (word_count == 1)
            words[0] = head << ((uint64_t)(64 - 8 * size) & 63);
#pragma GCC unroll 3
        for (int k = 0; word_count > 1 && k < word_count; k++)
            words[k] = last_bytes(in->words[k][i] ^ EACH_BYTE('0'), size - 8L * k);
#pragma GCC unroll 3
        for (int k = 0; k < word_count; k++) {
            const uint64_t word = words[k];
            const uint64_t not_digits = ((word + EACH_BYTE(128 - 10)) | word) >> 7 & EACH_BYTE(1);
            const uint64_t others = has_mark ? not_digits : 0;
            wrong |= has_mark ? (word ^ marks) & ((others << 8) - others) : not_digits;
            other_count += others;
            /* The bytes up to the mark move on by one, over it. */
            const uint64_t moved = (((others << 8) - 1) & ones_if(others != 0)) | past_mark;
            past_mark = ones_if(moved != 0);
            fraction += ~moved & EACH_BYTE(1);
            top = value_of((word & ~moved) | ((word << 8 | words[k + 1] >> 56) & moved));
            digits += top * weights[k];
        }
        const int64_t mark_count = sum_of_bytes(other_count);
        const int64_t scale = (int64_t)((uint64_t)sum_of_bytes(fraction) & past_mark);
        const int64_t whole = size - scale - mark_count;
        const uint64_t leads_with_zero = ones_if((head & 255) == 0);
        const uint64_t is_read = ones_if(wrong == 0) & ones_if(size <= 8L * word_count) &
                                 ones_if(mark_count <= rf_min64(scale, 1)) & ones_if(whole > 0) &
                                 ~(leads_with_zero & ones_if(whole > 1)) &
                                 ones_if(word_count < MOST_WORDS || top < 920);
        out->digits[i] = digits &= is_read;
        out->signs[i] = sign & is_read;
        most_digits = digits > most_digits ? digits : most_digits;
        most_scale = rf_max64(most_scale, out->scales[i] = scale & (int64_t)is_read);
        most_whole = rf_max64(most_whole, out->whole_digits[i] = whole & (int64_t)is_read);
        all_read &= is_read;
    }
    out->most_digits = most_digits;
    out->most_scale = most_scale;
    out->most_whole_digits = most_whole;
    out->any_refused = !all_read;
}

/* Copies words 0 to `word_count` - 1 from the end of each field or, with a count of 0, its size and
 * its first word. */
RF_INLINE void gather_words(int word_count, bool quoted, const char *text, const int32_t *edges,
                            int64_t stride, int count, gathered *restrict out) {
    for (int i = 0; i < count; i++, edges += stride) {
        const int quotes = quoted & (text[edges[0]] == '"');
        const int64_t first = (int64_t)edges[0] + quotes, end = (int64_t)edges[1] - 1 - quotes;
        if (word_count == 0) {
            out->sizes[i] = end - first;
            out->heads[i] = word_at(text + first);
        }
        for (int64_t k = 0; k < word_count; k++)
            out->words[k][i] = word_at(text + end - 8 * (k + 1));
    }
}

/* Gives the greatest size. */
RF_INLINE int64_t gather_fields(bool quoted, const char *text, const int32_t *edges, int64_t stride,
                                int count, gathered *in) {
    gather_words(0, quoted, text, edges, stride, count, in);
    int64_t most = 0;
    for (int i = 0; i < count; i++)
        most = rf_max64(most, in->sizes[i]);
    if (most > 16)
        gather_words(3, quoted, text, edges, stride, count, in);
    else if (most > 8)
        gather_words(2, quoted, text, edges, stride, count, in);
    return most;
}

static void numbers(const char *text, const int32_t *edges, int64_t stride, int count, bool quoted,
                    char mark, rf_numbers *out) {
    gathered in;
    const int64_t longest = quoted ? gather_fields(true, text, edges, stride, count, &in)
                                   : gather_fields(false, text, edges, stride, count, &in);
    if (longest > 16)
        read_numbers(3, true, &in, count, mark, out);
    else if (longest > 8)
        read_numbers(2, true, &in, count, mark, out);
    else if (mark != RF_NO_MARK)
        read_numbers(1, true, &in, count, mark, out);
    else
        read_numbers(1, false, &in, count, mark, out);
}

TABLE(text) = {numbers};
