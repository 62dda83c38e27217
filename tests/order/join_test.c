/* The hash join against two nested loops over the oracle's cells. */
#include "exec/operators/join.h"
#include "tests/order/trial.h"

/* Both sides have their keys first, then an int32 for the condition, and then a payload. */
typedef struct join_case {
    const sample *probe, *build;
    rf_join_spec spec;
    int side_count; /* columns of one side */
} join_case;

static const int key_columns[] = {0, 1, 2};

/* The probe's int32 is less than the build's. */
static const rf_expr *make_condition(trial *t, int probe_column, int build_column) {
    const rf_expr *args[2], *condition;
    for (int i = 0; i < 2; i++) {
        const rf_expr column = {RF_EXPR_COLUMN, &rf_type_int32,
                                .column = i ? build_column : probe_column};
        MUST(t, rf_expr_make(&t->cx, &t->arena, &column, &args[i]));
    }
    const rf_expr less = {RF_EXPR_CALL, &rf_type_bool, 2, args,
                          .function = &rf_function_compare[RF_LT]};
    MUST(t, rf_expr_make(&t->cx, &t->arena, &less, &condition));
    return condition;
}

static bool rows_match(const join_case *join, int64_t p, int64_t b) {
    for (int c = 0; c < join->spec.key_count + (join->spec.condition != NULL); c++) {
        const oracle_cell left = join->probe->cells[c][p], right = join->build->cells[c][b];
        if (left.kind == ORACLE_NULL || right.kind == ORACLE_NULL)
            return false;
        const int order = oracle_compare(left, right);
        if (c < join->spec.key_count ? order != 0 : order >= 0)
            return false;
    }
    return true;
}

static expectation nested_loops(trial *t, const join_case *join) {
    rf_buffer columns[2 * MOST_COLUMNS] = {0};
    expectation expected = {0};
    for (int64_t p = 0; p < join->probe->row_count; p++) {
        bool needs_blank = join->spec.kind == RF_JOIN_LEFT;
        for (int64_t b = 0; b <= join->build->row_count; b++) {
            const bool is_blank = b == join->build->row_count;
            if (is_blank ? !needs_blank : !rows_match(join, p, b))
                continue;
            needs_blank = false;
            expected.row_count++;
            for (int c = 0; c < join->spec.output_count; c++) {
                const int from = join->spec.outputs[c];
                rf_value value = {.is_null = true};
                if (from < join->side_count)
                    value = join->probe->values[from][p];
                else if (!is_blank)
                    value = join->build->values[from - join->side_count][b];
                MUST(t, rf_buffer_append(&t->cx, &t->arena, &columns[c], &value, sizeof value));
            }
        }
    }
    for (int c = 0; c < join->spec.output_count; c++)
        expected.columns[c] = columns[c].data;
    return expected;
}

static join_case draw_case(trial *t, storage probe_storage) {
    static const int key_counts[] = {0, 1, 1, 1, 1, 2, 3};
    const int key_count = key_counts[trial_draw(t, 0, 6)], side_count = key_count + 2;
    const int64_t probe_rows = trial_draw(t, 0, t->options.batch_entries / 4 == 0 ? 40 : 250);
    const int64_t build_rows = trial_draw(t, 0, trial_draw(t, 0, 1) ? 5 : 30);
    const int wide_key = trial_draw(t, 0, 1); /* often unique by itself */
    array_recipe probes[MOST_COLUMNS], builds[MOST_COLUMNS];
    storage storages[MOST_COLUMNS], rows_only[MOST_COLUMNS] = {ROWS_ONLY};
    int *outputs = trial_memory(t, MOST_COLUMNS, sizeof *outputs);
    for (int c = 0; c < side_count; c++) {
        probes[c] = random_recipe(&t->random, c == key_count ? "i" : trial_type(t), probe_rows);
        probes[c].distinct = (key_count == 1 || c == wide_key) && trial_draw(t, 0, 1) ? 60 : 4;
        builds[c] = probes[c];
        builds[c].row_count = build_rows;
        builds[c].mean_run = 1;
        storages[c] = probe_storage;
        outputs[c] = trial_draw(t, 0, 2 * side_count - 1);
    }
    return (join_case){
        sample_make(t, probes, storages, side_count),
        sample_make(t, builds, rows_only, side_count),
        {(rf_join_kind)trial_draw(t, 0, 1), key_columns, key_columns, key_count,
         trial_draw(t, 0, 2) ? NULL : make_condition(t, key_count, side_count + key_count), outputs,
         trial_draw(t, 0, side_count), false, INT64_C(1000) * trial_draw(t, 0, 9)},
        side_count};
}

static const rf_node *plan_of(trial *t, const join_case *join) {
    const rf_node *plan;
    MUST(t, rf_node_join(&t->cx, &t->arena, &join->probe->node, &join->build->node, &join->spec,
                         &plan));
    return plan;
}

Test(join, agrees_with_nested_loops) {
    int64_t indexed = 0, hashed = 0, row_count = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        trial t;
        trial_start(&t, seed);
        const join_case join = draw_case(&t, (storage)trial_draw(&t, ROWS_ONLY, ANY_FORM));
        const expectation expected = nested_loops(&t, &join);
        expect_rows(&t, plan_of(&t, &join), &expected);
        indexed += t.cx.counters[RF_COUNTER_KEYS_INDEXED] > 0;
        hashed += t.cx.counters[RF_COUNTER_KEYS_HASHED] > 0;
        row_count +=
            join.spec.key_count > 0 && join.spec.kind == RF_JOIN_INNER ? expected.row_count : 0;
        trial_end(&t);
    }
    cr_assert(indexed > 100 && hashed > 100 && row_count > 10000);
}

/* A sum of hashes of the rows, which does not depend on their order. */
static uint64_t fingerprint(const expectation *rows) {
    uint64_t sum = 0;
    for (int64_t row = 0; row < rows->row_count; row++) {
        test_random hash = {0};
        for (int c = 0; c < 2; c++) {
            const rf_value value = rows->columns[c][row];
            hash.seed = random_word(&hash) + (value.is_null ? 1 : 2 * (uint64_t)value.integer);
        }
        sum += random_word(&hash);
    }
    return sum;
}

Test(join, gives_the_same_rows_in_any_order_without_spreading_runs) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        trial t;
        trial_start(&t, seed);
        join_case join = draw_case(&t, RUNS_ONLY);
        const int outputs[] = {join.spec.key_count, join.side_count + join.spec.key_count};
        join.spec.outputs = outputs;
        join.spec.output_count = 2;
        join.spec.any_order = true;
        const expectation expected = nested_loops(&t, &join);
        const expectation got = trial_run(&t, plan_of(&t, &join));
        cr_assert_eq(got.row_count, expected.row_count, "seed %" PRIu64, seed);
        cr_assert_eq(fingerprint(&got), fingerprint(&expected), "seed %" PRIu64, seed);
        trial_end(&t);
    }
}

Test(join, stops_a_cross_product_when_cancelled) {
    trial t;
    trial_start(&t, 1);
    t.options = (rf_run_options){.threads = 1};
    const array_recipe recipe = {"i", .row_count = 3000};
    const sample *probe = sample_make(&t, &recipe, &(storage){ROWS_ONLY}, 1);
    const sample *build = sample_make(&t, &recipe, &(storage){ROWS_ONLY}, 1);
    const join_case join = {probe, build, {.outputs = key_columns, .output_count = 2}, 1};
    atomic_bool cancelled = false;
    t.cx.cancelled = &cancelled;
    const rf_node *plan = plan_of(&t, &join);
    rf_worker *worker;
    rf_operator *op;
    const rf_batch *batch;
    MUST(&t, rf_run_create(&t.cx, &t.arena, plan, &t.options, &worker));
    MUST(&t, rf_open(worker, plan, &op));
    MUST(&t, rf_pull(op, &batch));
    cr_assert_eq(batch->row_count, worker->run->options.batch_entries);
    cancelled = true;
    cr_assert_eq(rf_pull(op, &batch), RF_ERROR_CANCELLED);
    trial_end(&t);
}

Test(join, refuses_keys_of_two_types) {
    trial t;
    trial_start(&t, 1);
    const sample *probe = sample_make(&t, &(array_recipe){.type = "i"}, &(storage){ROWS_ONLY}, 1);
    const sample *build = sample_make(&t, &(array_recipe){.type = "l"}, &(storage){ROWS_ONLY}, 1);
    const rf_join_spec spec = {.probe_keys = key_columns, key_columns, 1};
    const rf_node *plan;
    cr_assert_eq(rf_node_join(&t.cx, &t.arena, &probe->node, &build->node, &spec, &plan),
                 RF_ERROR_TYPE);
    cr_assert_str_eq(t.error.message, "a join cannot match int32 with int64");
    trial_end(&t);
}
