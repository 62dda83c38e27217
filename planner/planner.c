/* The planner's passes, in order. */
#include "planner/planner.h"

#include "planner/bind/binder.h"
#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/rewrite.h"

rf_status rf_plan_query(rf_context *cx, rf_arena *arena, const rf_statement *statement,
                        const rf_planning *planning, const rf_node **out) {
    rf_logical plan = {.cx = cx, .arena = arena, .planning = planning};
    RF_TRY(rf_bind(&plan, statement->relation));
    if (planning->phase != RF_PHASE_WHOLE)
        RF_TRY(rf_split(&plan));
    RF_TRY(rf_rewrite(&plan, &plan.root));
    if (planning->most_rows)
        *planning->most_rows = rf_most_rows(plan.root);
    rf_request result = rf_request_all(plan.outputs);
    result.is_result = true;
    RF_TRY(rf_lower_named(&plan, plan.root, result, plan.output_names, out));
    /* A consumer that forbids decoding fails only if runs do arrive. */
    if (planning->consumer.reads_runs || planning->consumer.forbid_decoding)
        return RF_OK;
    return rf_decode_all(&plan, RF_DECODE_CONSUMER, out);
}
