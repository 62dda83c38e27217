/* The last step of a query or a pipeline: its rows, or its plan as text. */
#ifndef RF_PLANNER_API_DELIVER_H
#define RF_PLANNER_API_DELIVER_H

#include "exec/result.h"
#include "planner/planner.h"

static inline rf_status rf_deliver(rf_result *result, const rf_node *plan,
                                   rf_explain_mode explain) {
    if (explain == RF_NO_EXPLAIN)
        return rf_result_start(result, plan);
    const rf_run *run = NULL;
    if (explain == RF_EXPLAIN_ANALYZE)
        RF_TRY(rf_result_analyze(result, plan, &run));
    rf_text text = rf_text_make(&result->cx, result->work);
    rf_explain(plan, run, &text);
    return rf_result_of_text(result, &text);
}

#endif
