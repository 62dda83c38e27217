/* What the value kernels of this folder share: reading arguments as plain arrays, and finishing a
 * result. A kernel computes every entry in one tight loop, flags those that failed, and only then
 * asks whether a flagged one was wanted. */
#ifndef RF_KERNELS_FUNCTIONS_KERNEL_H
#define RF_KERNELS_FUNCTIONS_KERNEL_H

#include "kernels/compute/function.h"

/* An argument of a function that takes constants: entry i is at index i x step. */
RF_INLINE int64_t rf_step(const rf_vector *arg) {
    return arg->count > 1;
}

RF_INLINE rf_string rf_string_at(const rf_vector *arg, int64_t i) {
    return rf_string_ahead(((const rf_string *)arg->data)[i * rf_step(arg)]);
}

/* The values of a vector whose type fits 64 bits, and those of a float vector. */
RF_MUST_CHECK rf_status rf_read_integers(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                         const int64_t **out);
RF_MUST_CHECK rf_status rf_read_reals(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                      const double **out);

/* Results of call->type, from call->count plain values. Integers get bounds and their narrowest
 * lane, so that grouping by them indexes an array. Flags are bytes that hold 0 or 1. */
RF_MUST_CHECK rf_status rf_give_integers(rf_context *cx, rf_arena *arena, const rf_call *call,
                                         const int64_t *values, rf_vector *out);
RF_MUST_CHECK rf_status rf_give_reals(rf_context *cx, rf_arena *arena, const rf_call *call,
                                      const double *values, rf_vector *out);
RF_MUST_CHECK rf_status rf_give_flags(rf_context *cx, rf_arena *arena, const rf_call *call,
                                      const bool *flags, rf_vector *out);

/* The first wanted entry that is flagged, or -1. `flags` may be NULL, for none. */
int64_t rf_first_wanted(const rf_call *call, const bool *flags);
/* Fails if there is one, with `cause` and that entry's arguments in the message. */
RF_MUST_CHECK rf_status rf_check_flags(rf_context *cx, rf_arena *arena, const rf_call *call,
                                       const bool *failed, rf_status status, const char *cause);

/* Runs a core function on two vectors, of which one may be a constant. The result's nulls are not
 * set, and a comparison may give one entry that stands for all. */
RF_MUST_CHECK rf_status rf_call_pair(rf_context *cx, rf_arena *arena, const rf_function *function,
                                     const rf_call *call, rf_vector a, rf_vector b, rf_vector *out);

/* Division by a number that is fixed for a loop, as a multiplication. With 2^bits >= divisor,
 * factor = 2^(63 + bits) / divisor, rounded up, is off by less than 1 / divisor for dividends up to
 * 2^63, and so gives the exact quotient. */
typedef struct rf_divisor {
    uint64_t factor;
    int bits;
} rf_divisor;

/* For a divisor from 1 to 2^63. */
RF_INLINE rf_divisor rf_divisor_make(uint64_t divisor) {
    const int bits = divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0;
    return (rf_divisor){(uint64_t)((((rf_u128)1 << (63 + bits)) + divisor - 1) / divisor), bits};
}

RF_INLINE uint64_t rf_divide(uint64_t dividend, rf_divisor divisor) {
    return (uint64_t)((rf_u128)dividend * divisor.factor >> 63) >> divisor.bits;
}

/* Rounds down: for a negative value, ~value is its distance from -1. */
RF_INLINE int64_t rf_divide_down(int64_t value, rf_divisor divisor) {
    const uint64_t sign = value < 0 ? UINT64_MAX : 0;
    return (int64_t)(rf_divide((uint64_t)value ^ sign, divisor) ^ sign);
}

/* The C library's round, inline: adding just under a half and cutting takes halves away from zero,
 * and nothing below them. From 2^52 on, every double is whole. */
RF_INLINE double rf_round(double value) {
    const double size = __builtin_fabs(value);
    return size < 0x1p52 ? __builtin_copysign((double)(int64_t)(size + 0x1.fffffffffffffp-2), value)
                         : value;
}

#endif
