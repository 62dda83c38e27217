/* Sort and top-k against a stable comparison sort of the oracle's cells. */
#include <stdlib.h>

#include "exec/operators/sort.h"
#include "tests/order/trial.h"

typedef struct ordering {
    const sample *table;
    const rf_sort_spec *spec;
} ordering;

static int compare_rows(const void *left, const void *right, void *state) {
    const ordering *by = state;
    const int64_t i = *(const int64_t *)left, j = *(const int64_t *)right;
    for (int k = 0; k < by->spec->key_count; k++) {
        const rf_sort_key key = by->spec->keys[k];
        const oracle_cell a = by->table->cells[key.column][i], b = by->table->cells[key.column][j];
        const bool has_null = a.kind == ORACLE_NULL || b.kind == ORACLE_NULL;
        const int order = oracle_compare(a, b);
        if (order)
            return (has_null ? key.nulls_first : key.descending) ? -order : order;
    }
    return (i > j) - (i < j);
}

/* `limit` -1 is for Sort. */
static void check_order(trial *t, const sample *table, const rf_sort_spec *spec, int64_t limit) {
    int64_t *rows = trial_memory(t, table->row_count, sizeof *rows);
    for (int64_t i = 0; i < table->row_count; i++)
        rows[i] = i;
    qsort_r(rows, (size_t)table->row_count, sizeof *rows, compare_rows, &(ordering){table, spec});
    expectation expected = {.row_count =
                                limit < 0 ? table->row_count : rf_min64(limit, table->row_count)};
    for (int c = 0; c < spec->kept_count; c++) {
        rf_value *values = trial_memory(t, expected.row_count, sizeof *values);
        for (int64_t i = 0; i < expected.row_count; i++)
            values[i] = table->values[c][rows[i]];
        expected.columns[c] = values;
    }
    const rf_node *plan;
    MUST(t, limit < 0 ? rf_node_sort(&t->cx, &t->arena, &table->node, spec, &plan)
                      : rf_node_top(&t->cx, &t->arena, &table->node, spec, limit, &plan));
    expect_rows(t, plan, &expected);
}

static void random_trial(uint64_t seed, bool is_top) {
    trial t;
    trial_start(&t, seed);
    const int column_count = trial_draw(&t, 1, 6);
    const int64_t row_count = trial_draw(&t, 0, t.options.batch_entries / 4 == 0 ? 60 : 700);
    const storage common = (storage)trial_draw(&t, ROWS_ONLY, ANY_FORM);
    array_recipe recipes[MOST_COLUMNS];
    storage storages[MOST_COLUMNS];
    rf_sort_key keys[MOST_COLUMNS];
    for (int c = 0; c < column_count; c++) {
        recipes[c] = random_recipe(&t.random, trial_type(&t), row_count);
        recipes[c].distinct = trial_draw(&t, 0, 1) ? 3 : 300;
        storages[c] = common == ANY_FORM && !is_top ? RUNS_ONLY : common;
        keys[c] = (rf_sort_key){trial_draw(&t, 0, column_count - 1), trial_draw(&t, 0, 1),
                                trial_draw(&t, 0, 1)};
    }
    sample *table = sample_make(&t, recipes, storages, column_count);
    if (common == ANY_FORM && !is_top) {
        storages[0] = ANY_FORM; /* a field that may have runs, and arrives without */
        table = sample_make(&t, recipes, storages, column_count);
        table->fields[0].encodings |= RF_RUNS;
    }
    const rf_sort_spec spec = {keys, trial_draw(&t, 1, column_count),
                               trial_draw(&t, column_count / 2, column_count)};
    check_order(&t, table, &spec, is_top ? trial_draw(&t, 0, seed % 4 ? 12 : 800) : -1);
    if (common == RUNS_ONLY && !is_top)
        cr_assert_eq(t.cx.counters[RF_COUNTER_ROWS_EXPANDED], 0);
    trial_end(&t);
}

Test(sort, agrees_with_a_stable_comparison_sort) {
    for (uint64_t seed = 0; seed < 600; seed++)
        random_trial(seed, false);
}

Test(top, gives_the_first_rows_of_that_order) {
    for (uint64_t seed = 0; seed < 600; seed++)
        random_trial(seed, true);
}

static sample *large_sample(trial *t, const char *type, int distinct, int mean_run, storage form) {
    enum { ROW_COUNT = 180000 };
    t->options = (rf_run_options){.threads = 2};
    const array_recipe recipes[] = {
        {type, ROW_COUNT, .mean_run = mean_run, .distinct = distinct, .nulls = true, .seed = 1},
        {"l", ROW_COUNT, .mean_run = mean_run, .distinct = 5000, .extremes = true, .seed = 2}};
    return sample_make(t, recipes, (storage[]){form, form}, 2);
}

Test(sort, splits_large_inputs_between_threads) {
    static const char *const types[] = {"u", "g"};
    for (int i = 0; i < RF_COUNT_OF(types); i++) {
        trial t;
        trial_start(&t, (uint64_t)i);
        const sample *table = large_sample(&t, types[i], i ? 40 : 20000, 1, ROWS_ONLY);
        const rf_sort_key keys[] = {{0, .descending = true}, {.column = 1}};
        check_order(&t, table, &(rf_sort_spec){keys, 2, 2}, -1);
        cr_assert_gt(t.cx.counters[RF_COUNTER_THREADS_STARTED], 1);
        trial_end(&t);
    }
}

Test(sort, orders_runs_and_not_rows) {
    trial t;
    trial_start(&t, 1);
    const sample *table = large_sample(&t, "i", 50, 500, RUNS_ONLY);
    check_order(&t, table, &(rf_sort_spec){&(rf_sort_key){0}, 1, 2}, -1);
    cr_assert_gt(t.cx.counters[RF_COUNTER_ENTRIES_SORTED], 0);
    cr_assert_lt(t.cx.counters[RF_COUNTER_ENTRIES_SORTED], table->row_count / 2);
    cr_assert_eq(t.cx.counters[RF_COUNTER_ROWS_EXPANDED], 0);
    trial_end(&t);
}

Test(top, sorts_only_what_passes_its_threshold) {
    trial t;
    trial_start(&t, 2);
    const sample *table = large_sample(&t, "i", 3, 1, ROWS_ONLY);
    const rf_sort_key keys[] = {{.column = 0}, {1, .descending = true}};
    check_order(&t, table, &(rf_sort_spec){keys, 2, 2}, 10);
    cr_assert_lt(t.cx.counters[RF_COUNTER_ENTRIES_SORTED], table->row_count / 20);
    trial_end(&t);
}

Test(sort, needs_rows_unless_every_column_may_have_runs) {
    trial t;
    trial_start(&t, 3);
    const array_recipe recipe = {"i", .row_count = 10};
    const sample *table =
        sample_make(&t, (array_recipe[]){recipe, recipe}, (storage[]){RUNS_ONLY, ROWS_ONLY}, 2);
    const rf_node *plan;
    rf_sort_key key = {0};
    MUST(&t, rf_node_sort(&t.cx, &t.arena, &table->node, &(rf_sort_spec){&key, 1, 2}, &plan));
    cr_assert_eq(plan->kind->needs_rows(plan, 0, 0), RF_DECODE_ORDER_DEPENDENT);
    key.column = 2;
    cr_assert_eq(rf_node_sort(&t.cx, &t.arena, &table->node, &(rf_sort_spec){&key, 1, 2}, &plan),
                 RF_ERROR_INVALID);
    cr_assert_str_eq(t.error.message, "a sort key is column 2, but there are 2");
    trial_end(&t);
}
