/* Scalar functions, and the one rule that runs any of them on any encoding.
 *
 * A function is a value kernel: it maps vectors to a vector and knows nothing of runs or codes.
 * rf_apply lines its arguments up and calls it once per entry:
 *
 *     runs and constants        the values of the runs; the ends are kept
 *     runs and other runs       the values under the merged ends
 *     dictionary and constants  the dictionary; the codes are kept
 *     anything and rows         rows */
#ifndef RF_KERNELS_COMPUTE_FUNCTION_H
#define RF_KERNELS_COMPUTE_FUNCTION_H

#include "kernels/base/text.h"
#include "kernels/column/column.h"

typedef struct rf_call {
    const rf_type *type; /* of the result */
    const void *options; /* what the function was bound with, such as a compiled pattern */
    int arg_count;
    const rf_vector *args; /* `count` entries each; but see `takes_constants` */
    int64_t count;         /* at least 1 */
    /* The entries whose result matters, or NULL for all. A kernel may compute the others too, but
     * must not fail on them, and must leave them readable and within any bounds that it gives. */
    const uint64_t *wanted;
} rf_call;

typedef struct rf_function {
    const char *name;
    /* Fills `out` with call->count entries, or with one that stands for all, and may add nulls. It
     * fails with RF_ERROR_OVERFLOW or RF_ERROR_VALUE on the first wanted entry it cannot compute.
     */
    rf_status (*kernel)(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out);
    bool sees_nulls;      /* else a null argument makes the result null, and its entry unwanted */
    bool takes_constants; /* a constant argument arrives as one entry, instead of repeated */
    bool needs_rows;      /* not pure: called for every selected row, and for no other */
    bool never_fails;     /* whatever the values */
    /* Optional. Writes its options for plans, as further arguments: ", 1, 2". */
    void (*describe)(const void *options, rf_text *out);
} rf_function;

typedef enum rf_guard_test { RF_IF_TRUE, RF_IF_NOT_TRUE, RF_IF_NOT_FALSE } rf_guard_test;

/* The rows whose result matters: those that pass every link of the chain. A CASE branch adds a
 * link. The chain is read only after a kernel fails, to try again without the other rows. */
typedef struct rf_guard {
    const struct rf_guard *outer;
    const struct rf_selection *selection; /* either this */
    const rf_column *condition;           /* or this, with its test */
    rf_guard_test test;
} rf_guard;

/* A function with its result type and options. */
typedef struct rf_bound_function {
    const rf_function *function;
    const rf_type *type;
    const void *options;
} rf_bound_function;

/* `args` are one or more columns of the same row count, at least 1. `guard` may be NULL. */
RF_MUST_CHECK rf_status rf_apply(rf_context *cx, rf_arena *arena, const rf_bound_function *bound,
                                 const rf_column *args, int arg_count, const rf_guard *guard,
                                 rf_column *out);

/* For kernels that take constants: 0 for an argument that stands for all entries, else 1. */
RF_INLINE int rf_call_step(const rf_call *call, int arg) {
    return call->args[arg].count == call->count;
}

/* Word `word` of the data or the validity of such an argument. */
RF_INLINE uint64_t rf_stepped_word(const uint64_t *bits, int step, int64_t word) {
    return !bits ? UINT64_MAX : step ? bits[word] : 0 - (bits[0] & 1);
}

/* The core functions. None takes mixed types: the caller casts first. Integer lanes may differ. */

/* Two arguments of one type; indexed by rf_comparison. With a constant, integers, dates and
 * decimals are one range test. */
extern const rf_function rf_function_compare[6];
/* low <= x <= high for one argument in an integer lane. Its options are an rf_range. */
extern const rf_function rf_function_range;
typedef struct rf_range {
    rf_i128 low, high;
} rf_range;
/* Whether one argument in an integer lane is in a set. Its options are an rf_members. */
extern const rf_function rf_function_member;
/* Indexed by rf_arithmetic. Integer lanes are taken as plain integers, so decimals that are added
 * must have the result's scale; a result outside call->type is an overflow. Only floats divide. */
extern const rf_function rf_function_arithmetic[4];
/* Three-valued, on booleans: two arguments, two, and one. */
extern const rf_function rf_function_and, rf_function_or, rf_function_not;
extern const rf_function rf_function_is_null, rf_function_is_not_null;
/* (condition, a, b): a where the condition is true, else b. */
extern const rf_function rf_function_choose;

#endif
