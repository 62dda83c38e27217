/* What Filter, Project and Aggregate have in common: they compute expressions over their input. */
#ifndef RF_EXEC_OPERATORS_COMPUTING_H
#define RF_EXEC_OPERATORS_COMPUTING_H

#include "exec/expr/expr.h"
#include "exec/node.h"

typedef struct rf_computing_node {
    rf_node base;
    const rf_expr *const *exprs;
    int expr_count;
    bool *needs_rows; /* for each column of the input */
    bool can_fail;    /* then no hint passes through it: a row that is skipped raises no error */
} rf_computing_node;

RF_MUST_CHECK rf_status rf_computing_node_init(rf_context *cx, rf_arena *arena, rf_node base,
                                               const rf_expr *const *exprs, int expr_count,
                                               rf_computing_node *out);
/* The needs_rows of such a node. */
rf_decode_reason rf_computing_needs_rows(const rf_node *node, int input, int column);

#endif
