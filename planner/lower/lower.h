/* Lowering: from steps to nodes.
 *
 * A consumer *requests* slots from a step, and gets a node with just those columns, in that order.
 * The step adds what it reads itself and asks its inputs in turn, so a column that nothing needs is
 * never scanned or computed. A LIMIT travels down in the request too, until a step can use it. */
#ifndef RF_PLANNER_LOWER_LOWER_H
#define RF_PLANNER_LOWER_LOWER_H

#include "planner/logical.h"

typedef struct rf_request {
    rf_ints slots; /* all different */
    rf_row_range range;
    bool any_order; /* an aggregate takes the rows */
    bool are_apart; /* and reads each column by itself */
    bool is_result; /* they go straight to the consumer, which decides about their encodings */
} rf_request;

static inline rf_request rf_request_all(rf_ints slots) {
    return (rf_request){.slots = slots, .range = {0, INT64_MAX}};
}

RF_MUST_CHECK rf_status rf_lower(rf_logical *plan, rf_step *step, const rf_request *request,
                                 const rf_node **out);
/* The same for slots that may repeat, under these names. */
RF_MUST_CHECK rf_status rf_lower_named(rf_logical *plan, rf_step *step, rf_request request,
                                       const char *const *names, const rf_node **out);

/* The kinds of step, each without its filters. Only those that say so heed the request's range. */

/* A step of the kinds that define a slot for each column. A scan and a take heed the range.
 * `predicates` are over the requested columns, and will be tested above. */
RF_MUST_CHECK rf_status rf_lower_table(rf_logical *plan, rf_step *step, const rf_request *request,
                                       rf_exprs predicates, const rf_node **out);
RF_MUST_CHECK rf_status rf_lower_join(rf_logical *plan, rf_step *step, const rf_request *request,
                                      const rf_node **out);
RF_MUST_CHECK rf_status rf_lower_aggregate(rf_logical *plan, rf_step *step,
                                           const rf_request *request, const rf_node **out);
/* Heeds the range. */
RF_MUST_CHECK rf_status rf_lower_sort(rf_logical *plan, rf_step *step, const rf_request *request,
                                      const rf_node **out);
RF_MUST_CHECK rf_status rf_lower_window(rf_logical *plan, rf_step *step, const rf_request *request,
                                        const rf_node **out);

/* What they share. */

/* Whether the step's rows are known to come in this order. */
bool rf_is_ordered(const rf_logical *plan, const rf_step *step, const rf_sort_key *keys,
                   int key_count);
/* Each of these puts a node on `*node`, unless it would do nothing. */
RF_MUST_CHECK rf_status rf_put_slice(rf_logical *plan, rf_row_range range, const rf_node **node);
/* From columns that hold the slots `given` to those `wanted`. `names` may be NULL. */
RF_MUST_CHECK rf_status rf_put_columns(rf_logical *plan, rf_ints given, rf_ints wanted,
                                       const char *const *names, const rf_node **node);
/* `written` are the same predicates over slots. */
RF_MUST_CHECK rf_status rf_put_filter(rf_logical *plan, rf_exprs written, rf_exprs predicates,
                                      int kept_count, const rf_node **node);

/* Decoding (decode.c): the only place that makes a MaterializeFlat. */

/* Decodes the columns of `inputs` in which `node` needs rows and may get runs. If there are any, it
 * sets `*again`: the node must be made anew over the changed inputs, since its fields depend on
 * theirs. */
RF_MUST_CHECK rf_status rf_supply_rows(rf_logical *plan, const rf_node *node,
                                       const rf_node **inputs, bool *again);

/* Makes a node by `call`, which reads `inputs` and sets `*out`, with the rows that it needs. */
#define RF_MAKE_NODE(plan, inputs, out, call)                                                      \
    for (bool again_ = true; again_;) {                                                            \
        RF_TRY(call);                                                                              \
        RF_TRY(rf_supply_rows(plan, *(out), inputs, &again_));                                     \
    }

/* Decodes every column that may have runs. */
RF_MUST_CHECK rf_status rf_decode_all(rf_logical *plan, rf_decode_reason reason,
                                      const rf_node **node);
/* Decodes the columns of a scan, which hold `slots`, whose runs are too short to pay. */
RF_MUST_CHECK rf_status rf_decode_short_runs(rf_logical *plan, rf_ints slots, int meeting_count,
                                             const rf_node **node);

#endif
