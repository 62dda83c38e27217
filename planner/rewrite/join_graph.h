/* Inner joins in no order yet: their inputs, and the predicates between them. join_graph.c makes
 * the graph and builds steps from it; join_order.c chooses the tree. */
#ifndef RF_PLANNER_REWRITE_JOIN_GRAPH_H
#define RF_PLANNER_REWRITE_JOIN_GRAPH_H

#include "planner/logical.h"

typedef struct rf_join_key {
    const rf_expr *expr;
    const rf_step *input;
    double domain; /* its number of values */
} rf_join_key;

/* Keys of different inputs that must all be equal. Any two of them can be joined on, whether the
 * query says so or only implies it. */
typedef struct rf_key_class {
    RF_LIST(rf_join_key) keys;
    uint64_t tables;
} rf_key_class;

/* Any other predicate. It is tested in the first join that has all its tables. */
typedef struct rf_join_test {
    const rf_expr *expr;
    uint64_t tables;
    uint64_t sides[2]; /* of an equality that may serve as a key; else 0 */
    double selectivity;
} rf_join_test;

typedef struct rf_join_graph {
    RF_LIST(rf_step *) inputs;
    RF_LIST(rf_key_class) classes;
    RF_LIST(rf_join_test) tests;
} rf_join_graph;

typedef struct rf_join_tree {
    uint64_t tables;
    double rows, cost;
    double largest;   /* the rows of its largest input, or the values of its largest key */
    int string_count; /* of the columns that it may carry, those whose bytes a build would copy */
    int cross_count;  /* of joins without a key */
    rf_step *input;   /* of a leaf */
    bool key_rises;   /* in a leaf */
    const struct rf_join_tree *probe, *build;
} rf_join_tree;

/* Whether a join of these sides is the first that has all of `tables`. */
static inline bool rf_join_completes(uint64_t tables, uint64_t a, uint64_t b) {
    return rf_within(tables, a | b) && !rf_within(tables, a) && !rf_within(tables, b);
}

/* The tree with the fewest cross products and, among those, the least cost. */
RF_MUST_CHECK rf_status rf_order_joins(rf_logical *plan, const rf_join_graph *graph,
                                       const rf_join_tree **out);

#endif
