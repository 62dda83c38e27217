/* From nested inner joins to a graph, and from the chosen tree back to steps.
 *
 * Predicates that can fail wait until all inputs are joined. The exception is an equality between
 * inputs, as in a.day + 1 = b.day: it is the join, so it is computed for the rows that enter it.
 * Any such predicate written before it may be its guard, and so goes as low as it can too. */
#include "planner/rewrite/join_graph.h"

#include <math.h>

#include "planner/rewrite/estimate.h"
#include "planner/rewrite/predicates.h"
#include "planner/rewrite/rewrite.h"

typedef struct workspace {
    rf_join_graph graph;
    rf_exprs predicates;
    rf_exprs last; /* for the top of the tree */
    rf_expr_set keys;
    rf_ints leaders; /* of each key: a union-find forest */
} workspace;

static rf_status gather(rf_logical *plan, rf_step *step, workspace *work) {
    if (step->kind != RF_STEP_JOIN) {
        RF_PUSH(plan, work->graph.inputs, step);
        return RF_OK;
    }
    RF_TRY(gather(plan, step->input, work));
    RF_TRY(gather(plan, step->right, work));
    for (int i = 0; i < step->filters.count; i++)
        RF_PUSH(plan, work->predicates, step->filters.items[i]);
    return RF_OK;
}

/* The one input that has all of `tables`, or NULL. */
static rf_step *input_with(const rf_join_graph *graph, uint64_t tables) {
    for (int i = 0; i < graph->inputs.count; i++)
        if (rf_within(tables, graph->inputs.items[i]->tables))
            return graph->inputs.items[i];
    return NULL;
}

static rf_join_test make_test(const rf_logical *plan, const rf_join_graph *graph,
                              const rf_expr *expr) {
    rf_join_test test = {.expr = expr, .tables = rf_expr_tables(plan, expr)};
    if (rf_is_equality(expr) && !input_with(graph, test.tables)) {
        const uint64_t a = rf_expr_tables(plan, expr->args[0]),
                       b = rf_expr_tables(plan, expr->args[1]);
        if (a && b && !(a & b)) {
            test.sides[0] = a;
            test.sides[1] = b;
        }
    }
    return test;
}

static int leader_of(rf_ints *leaders, int key) {
    while (leaders->items[key] != key)
        key = leaders->items[key] = leaders->items[leaders->items[key]];
    return key;
}

static rf_status equate(rf_logical *plan, workspace *work, const rf_expr *equality) {
    int keys[2];
    for (int i = 0; i < 2; i++) {
        RF_TRY(rf_expr_set_add(plan->cx, plan->arena, &work->keys, equality->args[i], &keys[i]));
        if (keys[i] == work->leaders.count)
            RF_PUSH(plan, work->leaders, keys[i]);
    }
    const int first = leader_of(&work->leaders, keys[0]),
              second = leader_of(&work->leaders, keys[1]);
    work->leaders.items[rf_max64(first, second)] = (int)rf_min64(first, second);
    return RF_OK;
}

static rf_status place(rf_logical *plan, workspace *work, const rf_expr *predicate, bool may_move) {
    rf_join_graph *graph = &work->graph;
    const rf_join_test test = make_test(plan, graph, predicate);
    rf_step *input = input_with(graph, test.tables);
    if (may_move && input) {
        RF_PUSH(plan, input->filters, predicate);
        return RF_OK;
    }
    if (test.sides[0] && input_with(graph, test.sides[0]) && input_with(graph, test.sides[1]) &&
        !rf_expr_can_fail(predicate))
        return equate(plan, work, predicate);
    for (int i = 0; predicate->kind == RF_EXPR_OR && i < graph->inputs.count; i++) {
        const rf_expr *implied;
        RF_TRY(rf_implied_predicate(plan, predicate, graph->inputs.items[i]->tables, &implied));
        if (implied)
            RF_PUSH(plan, graph->inputs.items[i]->filters, implied);
    }
    if (may_move)
        RF_PUSH(plan, graph->tests, test);
    else
        RF_PUSH(plan, work->last, predicate);
    return RF_OK;
}

static rf_status place_all(rf_logical *plan, workspace *work) {
    const rf_exprs *all = &work->predicates;
    int last_risky_key = -1;
    for (int i = 0; i < all->count; i++)
        if (rf_expr_can_fail(all->items[i]) &&
            make_test(plan, &work->graph, all->items[i]).sides[0])
            last_risky_key = i;
    for (int i = 0; i < all->count; i++)
        RF_TRY(place(plan, work, all->items[i],
                     i <= last_risky_key || !rf_expr_can_fail(all->items[i])));
    return RF_OK;
}

/* A class keeps one key of each input. A second is equated with the first by a filter there. */
static rf_status add_to_class(rf_logical *plan, rf_key_class *class, rf_step *input,
                              const rf_expr *key) {
    for (int i = 0; i < class->keys.count; i++) {
        if (class->keys.items[i].input != input)
            continue;
        RF_TRY(rf_expr_apply(plan, "=", class->keys.items[i].expr, key, &key));
        RF_PUSH(plan, input->filters, key);
        return RF_OK;
    }
    class->tables |= input->tables;
    RF_PUSH(plan, class->keys, ((rf_join_key){.expr = key, .input = input}));
    return RF_OK;
}

static rf_status make_classes(rf_logical *plan, workspace *work) {
    rf_join_graph *graph = &work->graph;
    int *class_of;
    RF_NEW(plan->cx, plan->arena, class_of, work->leaders.count);
    for (int i = 0; i < work->leaders.count; i++) {
        const rf_expr *key = work->keys.list.items[i];
        const int leader = leader_of(&work->leaders, i); /* the class's first key */
        class_of[i] = leader == i ? graph->classes.count : class_of[leader];
        if (leader == i)
            RF_PUSH(plan, graph->classes, (rf_key_class){0});
        RF_TRY(add_to_class(plan, &graph->classes.items[class_of[i]],
                            input_with(graph, rf_expr_tables(plan, key)), key));
    }
    return RF_OK;
}

/* A key whose values nobody counted is taken to refer to the class's smallest. */
static void measure_class(const rf_logical *plan, rf_key_class *class) {
    double smallest = INFINITY;
    for (int i = 0; i < class->keys.count; i++)
        smallest = fmin(smallest, rf_estimate_domain(plan, class->keys.items[i].expr).size);
    for (int i = 0; i < class->keys.count; i++) {
        const rf_domain domain = rf_estimate_domain(plan, class->keys.items[i].expr);
        class->keys.items[i].domain = fmax(domain.is_measured ? domain.size : smallest, 1);
    }
}

static void measure(const rf_logical *plan, rf_join_graph *graph) {
    for (int i = 0; i < graph->classes.count; i++)
        measure_class(plan, &graph->classes.items[i]);
    for (int i = 0; i < graph->tests.count; i++) {
        rf_join_test *test = &graph->tests.items[i];
        test->selectivity = test->sides[0] ? 1 / fmax(rf_estimate_domain(plan, test->expr).size, 1)
                                           : rf_estimate_selectivity(plan, test->expr);
    }
}

/* Of the class's keys on one side, that of the input which streams through it, if it has one: the
 * join can then tell that input's scan what to skip. */
static const rf_expr *key_on(const rf_key_class *class, const rf_join_tree *side) {
    while (!side->input)
        side = class->tables & side->probe->tables ? side->probe : side->build;
    int i = 0;
    while (!(class->keys.items[i].input->tables & side->tables))
        i++;
    return class->keys.items[i].expr;
}

static rf_status build_steps(rf_logical *plan, const rf_join_graph *graph, const rf_join_tree *tree,
                             rf_step **out) {
    *out = tree->input;
    if (tree->input)
        return RF_OK;
    rf_step *probe, *build, *join;
    RF_TRY(build_steps(plan, graph, tree->probe, &probe));
    RF_TRY(build_steps(plan, graph, tree->build, &build));
    RF_TRY(rf_step_make(plan, RF_STEP_JOIN, probe, build, &join));
    join->rows = tree->rows;
    *out = join;
    for (int i = 0; i < graph->classes.count; i++) {
        const rf_key_class *class = &graph->classes.items[i];
        if ((class->tables & probe->tables) && (class->tables & build->tables)) {
            RF_PUSH(plan, join->probe_keys, key_on(class, tree->probe));
            RF_PUSH(plan, join->build_keys, key_on(class, tree->build));
        }
    }
    bool is_guarded = false;
    for (int i = 0; i < graph->tests.count; i++) {
        const rf_join_test *test = &graph->tests.items[i];
        if (!rf_join_completes(test->tables, probe->tables, build->tables))
            continue;
        const bool can_fail = rf_expr_can_fail(test->expr);
        bool is_key = false;
        if (!can_fail || !is_guarded)
            RF_TRY(rf_take_as_key(plan, join, test->expr, &is_key));
        if (!is_key)
            RF_PUSH(plan, join->filters, test->expr);
        is_guarded |= can_fail && !is_key;
    }
    return RF_OK;
}

rf_status rf_rewrite_joins(rf_logical *plan, rf_step **step) {
    workspace *work;
    RF_NEW(plan->cx, plan->arena, work, 1);
    rf_join_graph *graph = &work->graph;
    RF_TRY(gather(plan, *step, work));
    RF_TRY(rf_simplify(plan, &work->predicates));
    RF_TRY(place_all(plan, work));
    RF_TRY(make_classes(plan, work));
    for (int i = 0; i < graph->inputs.count; i++)
        RF_TRY(rf_rewrite(plan, &graph->inputs.items[i]));
    measure(plan, graph);
    const rf_join_tree *tree;
    RF_TRY(rf_order_joins(plan, graph, &tree));
    RF_TRY(build_steps(plan, graph, tree, step));
    for (int i = 0; i < work->last.count; i++)
        RF_PUSH(plan, (*step)->filters, work->last.items[i]);
    return RF_OK;
}
