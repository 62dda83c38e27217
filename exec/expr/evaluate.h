/* Evaluating expressions on batches, once per entry.
 *
 * An evaluator belongs to one operator. It computes an expression that occurs twice only once. */
#ifndef RF_EXEC_EXPR_EVALUATE_H
#define RF_EXEC_EXPR_EVALUATE_H

#include "exec/batch.h"
#include "exec/expr/expr.h"

typedef struct rf_evaluator rf_evaluator;

RF_MUST_CHECK rf_status rf_evaluator_create(rf_context *cx, rf_arena *arena,
                                            const rf_expr *const *exprs, int expr_count,
                                            rf_evaluator **out);

/* Gives a batch with a column for each expression, over the selected rows of `batch`, of which
 * there must be some. If those are few, it reads only them and `out` is packed; else `out` has the
 * same rows and selection. Any result may come in runs. A row that is not selected raises nothing.
 */
RF_MUST_CHECK rf_status rf_evaluate(rf_context *cx, rf_arena *scratch, rf_evaluator *evaluator,
                                    const rf_batch *batch, rf_batch *out);
/* For an evaluator of one boolean expression: narrows the batch's selection to where it is true. */
RF_MUST_CHECK rf_status rf_evaluate_filter(rf_context *cx, rf_arena *scratch,
                                           rf_evaluator *evaluator, rf_batch *batch);
/* The value of an expression that refers to no column. */
RF_MUST_CHECK rf_status rf_evaluate_constant(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                                             rf_value *out);

#endif
