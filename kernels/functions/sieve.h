/* Ruling out most texts before a search looks at them one by one.
 *
 * Texts that lie end to end are one long text. SIMD marks each place in it that has the needle's
 * first byte, and its last byte at the right distance. Only a text with such a place can hold the
 * needle. */
#ifndef RF_KERNELS_FUNCTIONS_SIEVE_H
#define RF_KERNELS_FUNCTIONS_SIEVE_H

#include "kernels/column/vector.h"

/* Stands for any one character in a needle. UTF-8 has no such byte. */
#define RF_ANY_CHARACTER '\xFF'

/* Sets `count` flags, and clears those of the texts that it can tell do not hold `needle`. */
RF_MUST_CHECK rf_status rf_sieve(rf_context *cx, rf_arena *scratch, const rf_vector *texts,
                                 int64_t count, rf_string needle, bool has_wildcards, bool *flags);

#endif
