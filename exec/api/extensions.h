/* The host's extensions (runfold/extend.h), as the planner sees them.
 *
 * Each look-up gives NULL if the session, which may be NULL too, has nothing of that kind and name.
 * What it finds lasts as long as `arena`. */
#ifndef RF_EXEC_API_EXTENSIONS_H
#define RF_EXEC_API_EXTENSIONS_H

#include "exec/operators/custom.h"
#include "exec/operators/source.h"
#include "kernels/compute/accumulator.h"

RF_MUST_CHECK rf_status rf_find_source(rf_context *cx, rf_arena *arena, rf_session *session,
                                       const char *name, const rf_source **out);
RF_MUST_CHECK rf_status rf_find_operator(rf_context *cx, rf_arena *arena, rf_session *session,
                                         const char *name, const rf_host_operator **out);

/* The call of a scalar function, with its arguments cast. */
RF_MUST_CHECK rf_status rf_bind_custom_function(rf_context *cx, rf_arena *arena,
                                                rf_session *session, const char *name,
                                                const rf_expr *const *args, int arg_count,
                                                const rf_expr **out);

/* `argument`, unless it is NULL, is replaced by its cast to the type that the aggregate takes. */
RF_MUST_CHECK rf_status rf_bind_custom_aggregate(rf_context *cx, rf_arena *arena,
                                                 rf_session *session, const char *name,
                                                 const rf_expr **argument,
                                                 const rf_aggregate **out);

#endif
