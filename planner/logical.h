/* The logical plan: a tree of steps over slots.
 *
 * A *slot* is a column with a number that is unique in the whole query, and expressions refer to
 * slots. So a predicate means the same wherever it is moved, and selecting or renaming columns
 * needs no step. A step offers the slots that it defines and, unless it is an aggregate or a table
 * function, those of its inputs. Which are really carried, and where, is decided last (lower.h).
 *
 * Filtering is no step either: every step has a list of predicates on its output. */
#ifndef RF_PLANNER_LOGICAL_H
#define RF_PLANNER_LOGICAL_H

#include "exec/api/extensions.h"
#include "exec/expr/typing.h"
#include "exec/operators/operators.h"
#include "exec/operators/sort.h"
#include "exec/operators/window.h"
#include "exec/table/table.h"
#include "planner/index.h"
#include "planner/planner.h"

typedef struct rf_step rf_step;

typedef struct rf_slot {
    const char *name; /* for plans and messages */
    const rf_type *type;
    const rf_step *origin; /* the step that defines it */
    const rf_expr *expr;   /* a reference to it, once one was needed */
    const char *place;     /* where the query last named it */
    int lineup, position;  /* in the lineup that took it last */
} rf_slot;

typedef enum rf_step_kind {
    /* These define one slot for each of their columns, from `first_slot` on. */
    RF_STEP_ROW,       /* one row of no columns */
    RF_STEP_SCAN,      /* `table` */
    RF_STEP_SOURCE,    /* `source` */
    RF_STEP_RUNS,      /* of `column` of `table` */
    RF_STEP_POSITIONS, /* `positions` */
    RF_STEP_TAKE,      /* `table` at the positions in the one slot of `reads` */
    RF_STEP_CUSTOM,    /* `custom` over `reads`, which it knows by `read_names` */

    RF_STEP_COMPUTE,   /* `definitions` */
    RF_STEP_AGGREGATE, /* `measures` by the keys in `definitions` */
    RF_STEP_WINDOW, /* sorts by `order`, whose first `partition_count` keys part it, for `calls` */
    RF_STEP_SORT,   /* `order` */
    RF_STEP_SLICE,  /* `range` */
    /* Both on `conditions`. Once joins are ordered, `input` is the probe and `right` the build. */
    RF_STEP_JOIN,
    RF_STEP_LEFT_JOIN
} rf_step_kind;

/* Slots and their values. Where an expression is just a slot, it stands for itself. */
typedef struct rf_definitions {
    rf_expr_set exprs;
    rf_ints slots;
} rf_definitions;

typedef struct rf_slot_measure {
    int slot;
    int id; /* an rf_aggregate_id, or -1 for one of the host's */
    rf_measure measure;
} rf_slot_measure;
typedef RF_LIST(rf_slot_measure) rf_measures;

typedef struct rf_slot_call {
    int slot;
    rf_window_call call; /* its columns are slots */
} rf_slot_call;

typedef RF_LIST(rf_sort_key) rf_sort_keys; /* their columns are slots */

typedef struct rf_row_range {
    int64_t first, count; /* INT64_MAX rows for no limit */
} rf_row_range;

struct rf_step {
    rf_step_kind kind;
    int height;      /* in the levels of RF_MAX_RELATION_DEPTH */
    uint64_t tables; /* a bit for each leaf below it: a slot is offered only where its leaves are */
    rf_step *input, *right;
    rf_exprs filters; /* in the order in which they were written */
    double rows;      /* rf_estimate_rows remembers its answer here */
    union {
        struct {
            int first_slot, column;
            const rf_table *table;
            const rf_source *source;
            const rf_host_operator *custom;
            rf_ints reads;
            const char **read_names;
            RF_LIST(int64_t) positions;
        };
        struct {
            rf_definitions definitions;
            rf_measures measures;
        };
        struct {
            rf_sort_keys order;
            int partition_count;
            RF_LIST(rf_slot_call) calls;
        };
        rf_row_range range;
        struct {
            rf_exprs conditions;
            rf_exprs probe_keys, build_keys; /* the equalities that rewriting takes out of them */
        };
    };
};

/* One query on its way from syntax to nodes. */
typedef struct rf_logical {
    rf_context *cx;
    rf_arena *arena;
    const rf_planning *planning;
    RF_LIST(rf_slot) slots;
    int table_count, lineup_count;
    rf_step *root;
    rf_ints outputs;
    const char **output_names;
} rf_logical;

static inline rf_slot *rf_slot_at(const rf_logical *plan, int slot) {
    return &plan->slots.items[slot];
}

/* A step over its inputs, either of which may be NULL. It checks the limits on a query's size. */
RF_MUST_CHECK rf_status rf_step_make(rf_logical *plan, rf_step_kind kind, rf_step *input,
                                     rf_step *right, rf_step **out);
/* Gives a step of one of the first kinds a slot for each field. */
RF_MUST_CHECK rf_status rf_step_add_fields(rf_logical *plan, rf_step *step, const rf_field *fields,
                                           int field_count);
/* Each puts a step on top of `*step`. Compute adds none if there is nothing to compute. */
RF_MUST_CHECK rf_status rf_add_compute(rf_logical *plan, const rf_definitions *definitions,
                                       rf_step **step);
RF_MUST_CHECK rf_status rf_add_aggregate(rf_logical *plan, const rf_definitions *keys,
                                         rf_measures measures, rf_step **step);
RF_MUST_CHECK rf_status rf_add_slice(rf_logical *plan, rf_row_range range, rf_step **step);

/* A slot whose origin is not known yet. */
RF_MUST_CHECK rf_status rf_slot_make(rf_logical *plan, const char *name, const rf_type *type,
                                     int *out);
RF_MUST_CHECK rf_status rf_slot_expr(rf_logical *plan, int slot, const rf_expr **out);
/* The slot that holds `expr`: the one it has already, or a new one. `name` may be NULL. */
RF_MUST_CHECK rf_status rf_define(rf_logical *plan, rf_definitions *definitions,
                                  const rf_expr *expr, const char *name, int *slot);
/* Adds a built-in aggregate of `argument`, or of the rows if that is NULL, and gives its value. */
RF_MUST_CHECK rf_status rf_add_measure(rf_logical *plan, rf_measures *measures, rf_aggregate_id id,
                                       const rf_expr *argument, const char *name,
                                       const rf_expr **out);

/* The leaves that the slots of an expression come from. */
uint64_t rf_expr_tables(const rf_logical *plan, const rf_expr *expr);

static inline bool rf_within(uint64_t tables, uint64_t others) {
    return (tables & ~others) == 0;
}

/* Sets `*out` to what should stand for `expr`, or leaves it NULL to go on into the arguments. */
typedef rf_status (*rf_replacer)(void *state, const rf_expr *expr, const rf_expr **out);
RF_MUST_CHECK rf_status rf_expr_replace(rf_logical *plan, const rf_expr *expr, rf_replacer replacer,
                                        void *state, const rf_expr **out);
/* rf_expr_call on one operand, or on two. */
RF_MUST_CHECK rf_status rf_expr_apply(rf_logical *plan, const char *name, const rf_expr *a,
                                      const rf_expr *b, const rf_expr **out);

/* A lineup: different slots in an order, as the columns of a node. Positions are kept in the slots,
 * so only the newest lineup can be added to. */
typedef struct rf_lineup {
    rf_logical *plan;
    int number;
    rf_ints slots;
} rf_lineup;

/* Starts one with these slots, which may repeat. */
RF_MUST_CHECK rf_status rf_lineup_start(rf_logical *plan, rf_ints slots, rf_lineup *out);
/* Adds a slot if it is not there. `position` may be NULL. */
RF_MUST_CHECK rf_status rf_lineup_add(rf_lineup *lineup, int slot, int *position);
RF_MUST_CHECK rf_status rf_lineup_gather(rf_lineup *lineup, const rf_expr *expr);
/* Gathers, and gives the expression over positions instead of slots. */
RF_MUST_CHECK rf_status rf_lineup_localize(rf_lineup *lineup, const rf_expr *expr,
                                           const rf_expr **out);

#endif
