/* Lowering a join: each side is asked for its keys, and for its share of what is read above. */
#include "exec/operators/join.h"

#include <math.h>

#include "planner/lower/lower.h"
#include "planner/rewrite/estimate.h"
#include "planner/rewrite/predicates.h"

/* The probe's, then the build's. */
typedef struct sides {
    rf_step *steps[2];
    int *keys[2]; /* slots at first, and then columns */
    rf_request requests[2];
    rf_join_spec spec;
} sides;

/* A key that is an expression is computed below the join. */
static rf_status define_keys(rf_logical *plan, const rf_exprs *keys, rf_step **step, int **slots) {
    rf_definitions computed = {0};
    RF_NEW(plan->cx, plan->arena, *slots, keys->count);
    for (int i = 0; i < keys->count; i++)
        RF_TRY(rf_define(plan, &computed, keys->items[i], NULL, &(*slots)[i]));
    return rf_add_compute(plan, &computed, step);
}

static rf_status share_out(rf_logical *plan, const rf_step *step, rf_ints wanted, sides *both) {
    rf_lineup read;
    RF_TRY(rf_lineup_start(plan, (rf_ints){0}, &read));
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < both->spec.key_count; i++)
            RF_TRY(rf_lineup_add(&read, both->keys[side][i], NULL));
    for (int i = 0; i < wanted.count; i++)
        RF_TRY(rf_lineup_add(&read, wanted.items[i], NULL));
    if (both->spec.condition)
        RF_TRY(rf_lineup_gather(&read, both->spec.condition));
    for (int i = 0; i < read.slots.count; i++) {
        const int slot = read.slots.items[i];
        const int side = rf_within(rf_slot_at(plan, slot)->origin->tables, step->right->tables);
        RF_PUSH(plan, both->requests[side].slots, slot);
    }
    return RF_OK;
}

static rf_status number_columns(rf_logical *plan, rf_ints wanted, sides *both) {
    const rf_ints probe = both->requests[0].slots, build = both->requests[1].slots;
    rf_lineup pair;
    int *outputs;
    RF_TRY(rf_lineup_start(plan, probe, &pair));
    for (int i = 0; i < build.count; i++)
        RF_TRY(rf_lineup_add(&pair, build.items[i], NULL));
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < both->spec.key_count; i++)
            both->keys[side][i] =
                rf_slot_at(plan, both->keys[side][i])->position - side * probe.count;
    RF_NEW(plan->cx, plan->arena, outputs, wanted.count);
    for (int i = 0; i < wanted.count; i++)
        outputs[i] = rf_slot_at(plan, wanted.items[i])->position;
    both->spec.outputs = outputs;
    both->spec.output_count = wanted.count;
    both->spec.probe_keys = both->keys[0];
    both->spec.build_keys = both->keys[1];
    return both->spec.condition
               ? rf_lineup_localize(&pair, both->spec.condition, &both->spec.condition)
               : RF_OK;
}

static __attribute__((noinline)) rf_status prepare(rf_logical *plan, const rf_step *step,
                                                   const rf_request *request, sides *both) {
    both->spec = (rf_join_spec){.kind = step->kind == RF_STEP_JOIN ? RF_JOIN_INNER : RF_JOIN_LEFT,
                                .expected_probe_rows =
                                    (int64_t)fmin(rf_estimate_rows(plan, step->input), 1e18),
                                .key_count = step->probe_keys.count,
                                .any_order = request->any_order};
    for (int side = 0; side < 2; side++) {
        both->steps[side] = side ? step->right : step->input;
        both->requests[side] = rf_request_all((rf_ints){0});
        both->requests[side].any_order = request->any_order;
        RF_TRY(define_keys(plan, side ? &step->build_keys : &step->probe_keys, &both->steps[side],
                           &both->keys[side]));
    }
    if (step->conditions.count)
        RF_TRY(rf_connect(plan, RF_EXPR_AND, step->conditions, &both->spec.condition));
    RF_TRY(share_out(plan, step, request->slots, both));
    return number_columns(plan, request->slots, both);
}

rf_status rf_lower_join(rf_logical *plan, rf_step *step, const rf_request *request,
                        const rf_node **out) {
    sides *both;
    const rf_node *inputs[2];
    RF_NEW(plan->cx, plan->arena, both, 1);
    RF_TRY(prepare(plan, step, request, both));
    for (int side = 0; side < 2; side++)
        RF_TRY(rf_lower(plan, both->steps[side], &both->requests[side], &inputs[side]));
    RF_MAKE_NODE(plan, inputs, out,
                 rf_node_join(plan->cx, plan->arena, inputs[0], inputs[1], &both->spec, out));
    return RF_OK;
}
