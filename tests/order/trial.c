#include "tests/order/trial.h"

#include <math.h>
#include <string.h>

#include "exec/operators/collect.h"
#include "kernels/arrow/import.h"
#include "kernels/column/box.h"

void trial_start(trial *t, uint64_t seed) {
    static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    static const int64_t batch_sizes[] = {1, 3, 64, 100, 0};
    *t = (trial){.random = {seed, 0}};
    rf_memory *memory;
    MUST(t, rf_memory_create(NULL, 0, &memory, &t->error));
    t->cx = rf_context_make(memory, &t->error);
    t->cx.simd = rf_simd_capped(instruction_sets[seed % 3]);
    t->arena = rf_arena_make(memory);
    t->options.threads = trial_draw(t, 1, 3);
    t->options.batch_entries = batch_sizes[trial_draw(t, 0, 4)];
}

void trial_end(trial *t) {
    rf_arena_destroy(&t->arena);
    cr_assert_eq(rf_memory_used(t->cx.memory), 0);
    rf_memory_release(t->cx.memory);
}

int trial_draw(trial *t, int low, int high) {
    return (int)random_between(&t->random, low, high);
}

const char *trial_type(trial *t) {
    static const char *const common[] = {"l", "i", "u", "g"};
    if (random_one_in(&t->random, 2))
        return common[trial_draw(t, 0, RF_COUNT_OF(common) - 1)];
    return test_types[trial_draw(t, 0, test_type_count - 1)];
}

void *trial_memory(trial *t, int64_t count, size_t size) {
    void *memory = rf_arena_objects(&t->cx, &t->arena, count, size);
    MUST(t, memory ? RF_OK : RF_ERROR_MEMORY);
    return memory;
}

/* The leaf. */

enum { MORSEL_BATCHES = 2 };

typedef struct morsel {
    rf_batch batches[MORSEL_BATCHES];
    int batch_count;
} morsel;

typedef struct sample_operator {
    rf_operator base;
    const morsel *morsel;
    int given;
    int64_t copy; /* its number among those that share the table */
} sample_operator;

static rf_status sample_open(rf_operator *op) {
    if (!op->state->shared)
        RF_NEED(op->state->shared =
                    rf_arena_objects(op->worker->cx, op->worker->run->arena, 1, sizeof(int64_t)));
    ((sample_operator *)op)->copy = (*(int64_t *)op->state->shared)++;
    return RF_OK;
}

/* Copies take morsels in turn: in a race, the first would get all of a small table. */
static rf_status sample_next(rf_operator *op, rf_batch *out) {
    sample_operator *self = (sample_operator *)op;
    const sample *table = (const sample *)op->node;
    if (!self->morsel || self->given == self->morsel->batch_count) {
        const int64_t stride = *(const int64_t *)op->state->shared;
        const int64_t next = self->morsel ? self->morsel - table->morsels + stride : self->copy;
        if (next >= table->morsel_count)
            return RF_OK;
        self->morsel = &table->morsels[next];
        self->given = 0;
    }
    *out = self->morsel->batches[self->given++];
    return RF_OK;
}

static int sample_threads(const rf_node *node, int64_t batch_entries) {
    (void)batch_entries;
    return (int)rf_max64(1, rf_min64(((const sample *)node)->morsel_count, 8));
}

static const rf_node_kind sample_kind = {
    .name = "Sample",
    .operator_size = sizeof(sample_operator),
    .open = sample_open,
    .next = sample_next,
    .useful_threads = sample_threads,
};

static void release_array(void *array) {
    array_release(array);
}

static test_array *import(trial *t, array_recipe recipe, rf_array *out) {
    test_array *made = trial_memory(t, 1, sizeof *made);
    rf_array *model = trial_memory(t, 1, sizeof *model);
    *made = array_make(recipe);
    MUST(t, rf_arena_defer(&t->cx, &t->arena, release_array, made));
    MUST(t, rf_import_schema(&t->cx, &t->arena, &made->schema, model));
    MUST(t, rf_import_borrowed(&t->cx, &t->arena, model, &made->array, out));
    return made;
}

/* All rows, a mask or spans. Notes the selected rows in `rows`. */
static rf_selection draw_selection(trial *t, int64_t first_row, int64_t row_count, sample *table,
                                   int64_t *rows) {
    const int kind = trial_draw(t, 0, 3);
    uint64_t *bits = trial_memory(t, rf_word_count(row_count), 8);
    bool is_selected = true;
    for (int64_t i = 0; i < row_count; i++) {
        is_selected ^= kind > 1 && random_one_in(&t->random, is_selected ? 5 : 3);
        rf_bit_put(bits, i, is_selected);
        if (is_selected)
            rows[table->row_count++] = first_row + i;
    }
    rf_column condition =
        rf_column_flat((rf_vector){&rf_type_bool, RF_LANE_BIT, row_count, .data = bits});
    if (kind == 3)
        MUST(t, rf_column_merge_runs(&t->cx, &t->arena, &condition, &condition));
    rf_selection selection;
    MUST(t, rf_select_true(&t->cx, &t->arena, &condition, &selection));
    return selection;
}

static void cut_batches(trial *t, sample *table, int64_t row_count, int64_t *rows) {
    const int64_t most = t->options.batch_entries ? t->options.batch_entries : 2000;
    morsel *morsels = trial_memory(t, row_count * 4 / most + 64, sizeof *morsels);
    table->morsels = morsels;
    for (int64_t first = 0; first < row_count; table->morsel_count++) {
        morsel *own = &morsels[table->morsel_count];
        while (own->batch_count < MORSEL_BATCHES && first < row_count) {
            const int64_t count =
                rf_min64(random_between(&t->random, most / 4 + 1, most), row_count - first);
            rf_column *columns = trial_memory(t, table->node.column_count, sizeof *columns);
            for (int c = 0; c < table->node.column_count; c++)
                MUST(t, rf_array_window(&t->cx, &t->arena,
                                        &table->forms[c][trial_draw(t, 0, FORM_COUNT - 1)], first,
                                        count, &columns[c]));
            own->batches[own->batch_count++] =
                (rf_batch){count, table->node.column_count, columns,
                           draw_selection(t, first, count, table, rows), table->morsel_count};
            first += count;
        }
    }
}

sample *sample_make(trial *t, const array_recipe *recipes, const storage *storages,
                    int column_count) {
    sample *table = trial_memory(t, 1, sizeof *table);
    table->node = (rf_node){&sample_kind, .column_count = column_count, .fields = table->fields};
    const test_array *read[MOST_COLUMNS];
    for (int c = 0; c < column_count; c++) {
        for (int f = 0; f < FORM_COUNT; f++) {
            array_recipe recipe = recipes[c];
            random_form(&t->random, &recipe);
            if (storages[c] != ANY_FORM)
                recipe.end_width = storages[c] == RUNS_ONLY ? 32 : 0;
            read[c] = import(t, recipe, &table->forms[c][f]);
            table->fields[c].encodings |= rf_array_encoding(&table->forms[c][f]);
        }
        table->fields[c].name = "c";
        table->fields[c].type = table->forms[c][0].type;
    }
    const int64_t row_count = recipes[0].row_count;
    int64_t *rows = trial_memory(t, row_count, sizeof *rows);
    cut_batches(t, table, row_count, rows);
    for (int c = 0; c < column_count; c++) {
        table->cells[c] = trial_memory(t, table->row_count, sizeof(oracle_cell));
        table->values[c] = trial_memory(t, table->row_count, sizeof(rf_value));
        rf_column whole;
        if (row_count > 0)
            MUST(t, rf_array_window(&t->cx, &t->arena, &table->forms[c][0], 0, row_count, &whole));
        for (int64_t i = 0; i < table->row_count; i++) {
            table->cells[c][i] = oracle_read(&read[c]->schema, &read[c]->array, rows[i]);
            table->values[c][i] = rf_column_get(&whole, rows[i]);
        }
    }
    return table;
}

/* Running and checking. */

static void keep_rows(trial *t, const rf_batch *batch, rf_buffer *kept) {
    const uint64_t *mask;
    MUST(t, rf_selection_mask(&t->cx, &t->arena, &batch->selection, &mask));
    for (int c = 0; c < batch->column_count; c++) {
        for (int64_t row = 0; row < batch->row_count; row++) {
            if (!rf_bit_or_all(mask, row))
                continue;
            rf_value value = rf_column_get(&batch->columns[c], row);
            const rf_type *type = batch->columns[c].values.type;
            if (!value.is_null && type->lane == RF_LANE_STRING)
                value.string.bytes =
                    rf_arena_text(&t->cx, &t->arena, value.string.bytes, value.string.size);
            if (!value.is_null && type->lane == RF_LANE_BOX) {
                rf_vector one;
                MUST(t, rf_vector_repeat(&t->cx, &t->arena, type, value, 1, &one));
                MUST(t, rf_boxes_keep(&t->cx, &t->arena, &one, &one));
                value = rf_vector_get(&one, 0);
            }
            MUST(t, rf_buffer_append(&t->cx, &t->arena, &kept[c], &value, sizeof value));
        }
    }
}

static void check_batch(trial *t, const rf_node *plan, const rf_batch *batch, int64_t most) {
    for (int c = 0; c < plan->column_count; c++) {
        const rf_column *column = &batch->columns[c];
        MUST(t, rf_column_check(&t->cx, column));
        if (column->row_count != batch->row_count || rf_column_entry_count(column) > most ||
            !(rf_column_encoding(column) & plan->fields[c].encodings) ||
            !rf_type_equal(column->values.type, plan->fields[c].type))
            cr_assert_fail("seed %" PRIu64 ": column %d breaks its promises", t->random.seed, c);
    }
}

expectation trial_run(trial *t, const rf_node *plan) {
    rf_worker *worker;
    MUST(t, rf_run_create(&t->cx, &t->arena, plan, &t->options, &worker));
    rf_buffer kept[2 * MOST_COLUMNS] = {0};
    expectation got = {0};
    if (rf_drain_worker_count(worker->run, plan) > 1) {
        rf_entries entries;
        rf_batch batch;
        MUST(t, rf_collect(worker, plan, INT32_MAX, "a test", &entries));
        MUST(t, rf_entries_to_batch(&t->cx, &t->arena, &entries, &batch));
        keep_rows(t, &batch, kept);
        got.row_count = batch.row_count;
    } else {
        rf_operator *op;
        const rf_batch *batch;
        MUST(t, rf_open(worker, plan, &op));
        MUST(t, rf_pull(op, &batch));
        while (batch) {
            check_batch(t, plan, batch, worker->run->options.batch_entries);
            keep_rows(t, batch, kept);
            got.row_count += batch->selection.selected_count;
            MUST(t, rf_pull(op, &batch));
        }
    }
    for (int c = 0; c < plan->column_count; c++)
        got.columns[c] = kept[c].data;
    return got;
}

static bool same_value(const rf_type *type, rf_value a, rf_value b, const double *tolerance) {
    if (a.is_null || b.is_null)
        return a.is_null == b.is_null;
    if (type->lane == RF_LANE_STRING)
        return rf_string_equal(a.string, b.string);
    if (type->lane == RF_LANE_BOX)
        return rf_box_identical(a.box, b.box);
    if (!rf_lane_is_float(type->lane))
        return a.integer == b.integer;
    if (isnan(a.real) || isnan(b.real))
        return isnan(a.real) && isnan(b.real);
    if (tolerance)
        return a.real == b.real || fabs(a.real - b.real) <= *tolerance;
    return a.real == b.real && !signbit(a.real) == !signbit(b.real);
}

void expect_rows(trial *t, const rf_node *plan, const expectation *expected) {
    const expectation got = trial_run(t, plan);
    cr_assert_eq(got.row_count, expected->row_count,
                 "seed %" PRIu64 ": %" PRId64 " rows, not %" PRId64, t->random.seed, got.row_count,
                 expected->row_count);
    for (int c = 0; c < plan->column_count; c++)
        for (int64_t row = 0; row < got.row_count; row++)
            if (!same_value(plan->fields[c].type, got.columns[c][row], expected->columns[c][row],
                            expected->tolerances[c] ? &expected->tolerances[c][row] : NULL))
                cr_assert_fail("seed %" PRIu64 ": column %d (%s) differs in row %" PRId64,
                               t->random.seed, c, rf_type_name(plan->fields[c].type).text, row);
}
