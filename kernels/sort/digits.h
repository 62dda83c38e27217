/* Normalized keys: any list of keys as one long unsigned number, read a digit at a time.
 *
 *     keys      a: -3..9, with nulls    b: string        c: any float
 *     bits      null | a + 3            bytes of b ...   64 bits that rise with c
 *     digits    [ 0               ]     [ 1 ][ 1 ]...    [ 2      ][ 3  ]
 *
 * An integer takes only the bits that its range needs, so several keys often share a digit.
 * Descending keys are inverted. The digits are never stored: a sort loads them into its *items*,
 * 64-bit words with a digit above an entry's position. Items are distinct and ties fall in the
 * order of the positions, so any way of sorting them is stable. */
#ifndef RF_KERNELS_SORT_DIGITS_H
#define RF_KERNELS_SORT_DIGITS_H

#include "kernels/sort/sort.h"

/* Some bits of a key: (value - base) >> shift, or a string, which has its digits to itself. */
typedef struct rf_digit_part {
    rf_vector vector; /* I8 to I64, bits or strings; a null counts as 0 */
    int64_t base;
    int shift, width;
    bool is_inverted;
    bool starts_digit;
} rf_digit_part;

typedef struct rf_digits {
    const rf_digit_part *parts;
    int part_count;
    int position_width; /* the low bits of an item */
} rf_digits;

/* Where a digit starts: a part and, in a string, a byte. There is none from `part_count` on. */
typedef struct rf_digit_place {
    int part;
    int64_t byte;
} rf_digit_place;

RF_MUST_CHECK rf_status rf_digits_plan(rf_context *cx, rf_arena *arena, const rf_sort_column *keys,
                                       int key_count, rf_digits *out);
/* For items that agree in all digits before `place`: moves it past the bytes in which their strings
 * agree too. Gives false if no digit is left. */
bool rf_digits_seek(const rf_digits *digits, rf_digit_place *place, const uint64_t *items,
                    int64_t count);
/* Replaces the items' digits with those at `place`, and gives the place after. */
rf_digit_place rf_digits_load(const rf_digits *digits, rf_digit_place place, uint64_t *items,
                              int64_t count);
/* Starts fetching what that load will read: the values or, once those are near, the strings' bytes.
 * Loads of a few items each would otherwise wait for their cache misses one after the other. */
void rf_digits_prefetch(const rf_digits *digits, rf_digit_place place, bool of_bytes,
                        const uint64_t *items, int64_t count);

#endif
