/* Join order. Up to EXACT_LIMIT inputs, dynamic programming finds the best tree of every subset
 * from those of its two halves, bushy trees included. With more, the cheapest pairs are joined
 * first.
 *
 * The cost of a join counts the rows that it builds a table of, probes with, and gives. */
#include <math.h>

#include "planner/rewrite/estimate.h"
#include "planner/rewrite/join_graph.h"

enum { EXACT_LIMIT = 8 }; /* 3^8 splits take about 50 microseconds */

enum { CACHED_ROWS = 1000 }; /* the strings of so few rows cost little to read in any order */

/* Against 1 for a row of the probe: a row of the build is copied, and hashed on one thread. */
#define BUILD_COST 4.0
#define RISING_BUILD_COST 1.5 /* if its key is in order, which spares numbering the rows */
#define STRING_COST 8.0       /* more for each string in it: copied, and later read out of order */
#define MOST_ROWS 1e100       /* keeps products finite */

/* Within a side the class's keys are equal already, so they have only the values of the smallest.
 */
static double domain_on(const rf_key_class *class, uint64_t tables) {
    double smallest = INFINITY;
    for (int i = 0; i < class->keys.count; i++)
        if ((class->keys.items[i].input->tables & tables) && class->keys.items[i].domain < smallest)
            smallest = class->keys.items[i].domain;
    return smallest;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

static bool separates(const rf_join_test *test, uint64_t a, uint64_t b) {
    return test->sides[0] && rf_within(test->sides[0], a) && rf_within(test->sides[1], b);
}

static double build_cost(const rf_join_tree *tree) {
    return tree->rows *
           ((tree->key_rises ? RISING_BUILD_COST : BUILD_COST) + STRING_COST * tree->string_count);
}

static rf_join_tree join(const rf_join_graph *graph, const rf_join_tree *a, const rf_join_tree *b) {
    rf_join_tree tree = {.tables = a->tables | b->tables,
                         .largest = larger(a->largest, b->largest)};
    bool has_key = false;
    double key_values = 1, share = 1;
    for (int i = 0; i < graph->classes.count; i++) {
        const rf_key_class *class = &graph->classes.items[i];
        if ((class->tables & a->tables) && (class->tables & b->tables)) {
            key_values *= larger(domain_on(class, a->tables), domain_on(class, b->tables));
            has_key = true;
        }
    }
    for (int i = 0; i < graph->tests.count; i++) {
        const rf_join_test *test = &graph->tests.items[i];
        if (rf_join_completes(test->tables, a->tables, b->tables)) {
            share *= test->selectivity;
            has_key |=
                separates(test, a->tables, b->tables) || separates(test, b->tables, a->tables);
        }
    }
    /* Keys that go together cannot have more values than there are rows. */
    key_values = key_values < tree.largest ? key_values : tree.largest;
    const double pairs = a->rows * b->rows < MOST_ROWS ? a->rows * b->rows / key_values : MOST_ROWS;
    tree.rows = larger(pairs * share, 1);
    const bool builds_a = build_cost(a) + b->rows < build_cost(b) + a->rows;
    tree.probe = builds_a ? b : a;
    tree.build = builds_a ? a : b;
    tree.string_count = a->string_count + b->string_count;
    tree.cross_count = a->cross_count + b->cross_count + !has_key;
    tree.cost = a->cost + b->cost + tree.probe->rows + build_cost(tree.build) + pairs;
    return tree;
}

static bool is_better(const rf_join_tree *a, const rf_join_tree *b) {
    if (!b->tables || a->cross_count != b->cross_count)
        return !b->tables || a->cross_count < b->cross_count;
    return a->cost < b->cost;
}

/* Replaces the two trees whose join gives the fewest rows with that join. */
static rf_status join_cheapest_pair(rf_logical *plan, const rf_join_graph *graph,
                                    const rf_join_tree **trees, int count) {
    rf_join_tree *best, least = {0};
    int first = 0, second = 1;
    for (int i = 0; i < count; i++) {
        for (int j = i + 1; j < count; j++) {
            rf_join_tree tree = join(graph, trees[i], trees[j]);
            tree.cross_count -= trees[i]->cross_count + trees[j]->cross_count;
            tree.cost = tree.rows;
            if (is_better(&tree, &least)) {
                least = tree;
                first = i;
                second = j;
            }
        }
    }
    RF_NEW(plan->cx, plan->arena, best, 1);
    *best = join(graph, trees[first], trees[second]);
    trees[first] = best;
    trees[second] = trees[count - 1];
    return rf_check_cancelled(plan->cx);
}

static rf_status join_exactly(rf_logical *plan, const rf_join_graph *graph,
                              const rf_join_tree **trees, int count, const rf_join_tree **out) {
    rf_join_tree *best; /* of each subset */
    const unsigned all = (1U << count) - 1;
    RF_NEW(plan->cx, plan->arena, best, all + 1);
    for (int i = 0; i < count; i++)
        best[1U << i] = *trees[i];
    for (unsigned set = 1; set <= all; set++) {
        /* The first half holds the set's first input, so each split comes up once. */
        const unsigned rest = set & (set - 1);
        for (unsigned half = rest; half; half = (half - 1) & rest) {
            const rf_join_tree *a = &best[set ^ half], *b = &best[half];
            if (best[set].tables && a->cross_count + b->cross_count > best[set].cross_count)
                continue;
            const rf_join_tree tree = join(graph, a, b);
            if (is_better(&tree, &best[set]))
                best[set] = tree;
        }
    }
    *out = &best[all];
    return RF_OK;
}

static double largest_of(const rf_join_graph *graph, const rf_step *input) {
    double largest = input->kind == RF_STEP_SCAN ? (double)input->table->row_count : 1;
    for (int i = 0; i < graph->classes.count; i++)
        if (graph->classes.items[i].tables & input->tables)
            largest = larger(largest, domain_on(&graph->classes.items[i], input->tables));
    return larger(largest, input->rows);
}

/* The columns of a table that the query names, and that hold strings without a dictionary. */
static int count_strings(const rf_logical *plan, const rf_step *input) {
    int count = 0;
    for (int c = 0; input->kind == RF_STEP_SCAN && c < input->table->column_count; c++) {
        const rf_field *field = &input->table->fields[c];
        count += rf_slot_at(plan, input->first_slot + c)->place &&
                 field->type->lane == RF_LANE_STRING && (field->encodings & RF_FLAT) &&
                 input->table->row_count > CACHED_ROWS;
    }
    return count;
}

/* Whether a table is joined by a column that rises from each row to the next. */
static bool has_rising_key(const rf_logical *plan, const rf_join_graph *graph,
                           const rf_step *input) {
    for (int i = 0; input->kind == RF_STEP_SCAN && i < graph->classes.count; i++) {
        for (int k = 0; k < graph->classes.items[i].keys.count; k++) {
            const rf_join_key *key = &graph->classes.items[i].keys.items[k];
            if (key->input == input && key->expr->kind == RF_EXPR_COLUMN &&
                rf_lane_is_integer(key->expr->type->lane) &&
                rf_slot_statistics(plan, key->expr->column)->is_unique)
                return true;
        }
    }
    return false;
}

rf_status rf_order_joins(rf_logical *plan, const rf_join_graph *graph, const rf_join_tree **out) {
    int count = graph->inputs.count;
    rf_join_tree *leaves;
    const rf_join_tree **trees;
    RF_NEW(plan->cx, plan->arena, leaves, count);
    RF_NEW(plan->cx, plan->arena, trees, count);
    for (int i = 0; i < count; i++) {
        rf_step *input = graph->inputs.items[i];
        leaves[i] = (rf_join_tree){
            .tables = input->tables, .rows = rf_estimate_rows(plan, input), .input = input};
        leaves[i].largest = largest_of(graph, input);
        leaves[i].string_count = count_strings(plan, input);
        leaves[i].key_rises = has_rising_key(plan, graph, input);
        trees[i] = &leaves[i];
    }
    for (; count > EXACT_LIMIT; count--)
        RF_TRY(join_cheapest_pair(plan, graph, trees, count));
    return join_exactly(plan, graph, trees, count, out);
}
