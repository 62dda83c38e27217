/* Between vectors and the plain C arrays that the host's functions and aggregates see. The host
 * gets only the entries that count, side by side and in their type's own width. */
#ifndef RF_EXEC_API_HOST_VALUES_H
#define RF_EXEC_API_HOST_VALUES_H

#include "exec/expr/expr.h"
#include "runfold/extend.h"

/* The type of a format string, if its values can stand in a C array. */
RF_MUST_CHECK rf_status rf_host_type(rf_context *cx, rf_arena *arena, const char *format,
                                     const rf_type **out);
/* Casts argument `number` of `name` to `type`, if SQL would do that unasked. */
RF_MUST_CHECK rf_status rf_host_argument(rf_context *cx, rf_arena *arena, const char *name,
                                         int number, const rf_type *type, const rf_expr **argument);

/* The `kept` entries that `mask` selects. It may be NULL if that is all of them. */
RF_MUST_CHECK rf_status rf_host_values(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                       const uint64_t *mask, int64_t kept, const void **out);

typedef struct rf_host_results {
    rf_outputs outputs;
    rf_context *cx;
    rf_arena *arena;
    const rf_type *type;
} rf_host_results;

/* Room for `count` results, which `out` must not move from. */
RF_MUST_CHECK rf_status rf_host_results_make(rf_context *cx, rf_arena *arena, const rf_type *type,
                                             int64_t count, rf_host_results *out);
/* What the host has put there, checked against the type. */
RF_MUST_CHECK rf_status rf_host_results_read(const rf_host_results *results, const char *name,
                                             rf_vector *out);

#endif
