/* Source: batches from the host's own storage, or from an Arrow stream. */
#ifndef RF_EXEC_OPERATORS_SOURCE_H
#define RF_EXEC_OPERATORS_SOURCE_H

#include "exec/expr/expr.h"
#include "exec/operator.h"
#include "kernels/column/array.h"
#include "runfold/extend.h"

typedef struct rf_source {
    const char *name;
    int column_count;
    const rf_field *fields;
    rf_array model;        /* of batches with all columns */
    rf_custom_source host; /* host.row_count is an estimate, or 0 */
} rf_source;

/* `predicates` are over the node's output. Those that compare a column with a constant are passed
 * on to the host, which may ignore them: a Filter above must test them all. */
RF_MUST_CHECK rf_status rf_node_source(rf_context *cx, rf_arena *arena, const rf_source *source,
                                       const int *columns, int column_count,
                                       const rf_expr *const *predicates, int predicate_count,
                                       const rf_node **out);

/* A source that can be scanned once. It moves `batches` into `arena`; also on failure. */
RF_MUST_CHECK rf_status rf_source_of_stream(rf_context *cx, rf_arena *arena, const char *name,
                                            struct ArrowArrayStream *batches, rf_source *out);

#endif
