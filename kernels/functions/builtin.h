/* The functions that SQL calls by name: one table for each family, with each function's kernel and
 * what it takes. A kernel finds its own entry in call->options, so one kernel may serve several. */
#ifndef RF_KERNELS_FUNCTIONS_BUILTIN_H
#define RF_KERNELS_FUNCTIONS_BUILTIN_H

#include "kernels/compute/function.h"

typedef struct rf_builtin {
    rf_function function;
    /* A letter for each argument. Those after "?" are optional, and "*" repeats the last.
     *
     *     s  a string              n  any number    t  a date or timestamp
     *     b  a string or binary    i  int64         d  the same, or a duration
     *     a  anything, as text     f  float64       T  the same, or a time
     *     c  anything, in the common type of all    p  a constant such as 'day'
     *     w  a duration
     *
     * NULL for the kernels behind operators, whose types are worked out elsewhere. */
    const char *parameters;
    const rf_type *result; /* NULL for the first argument's type */
    int variant;
} rf_builtin;

/* Each ends with an entry without a name. */
extern const rf_builtin rf_math_builtins[], rf_choice_builtins[], rf_string_builtins[],
    rf_rewrite_builtins[], rf_search_builtins[], rf_date_builtins[];

static inline int rf_variant(const rf_call *call) {
    return ((const rf_builtin *)call->options)->variant;
}

/* Those with parameters, counting from 0 through all tables; NULL after the last. */
const rf_builtin *rf_builtin_at(int index);
/* By a name in lower case, or NULL. */
const rf_builtin *rf_builtin_find(const char *name);

/* What a text must start with for `function(text, argument)` to be true; empty if not known. */
rf_string rf_required_start(const rf_function *function, rf_string argument);

#endif
