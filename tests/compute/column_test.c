/* Columns and selections, against their plain rows. */
#include "tests/compute/fixture.h"

static void check_rows(fixture *f, const rf_column *column, const rf_value *rows, int64_t count) {
    OK(f, rf_column_check(f->cx, column));
    CHECK(f, column->row_count == count);
    for (int64_t row = 0; row < count; row++)
        CHECK(f, same_value(column->values.type, rf_column_get(column, row), rows[row]));
}

static void check_reshaping(fixture *f) {
    const sample in = random_sample(f, random_type(f), 1000, 0);
    const int64_t first = random_between(&f->random, 0, f->row_count);
    const int64_t count = random_between(&f->random, 0, f->row_count - first);
    rf_column out;
    OK(f, rf_column_slice(f->cx, f->arena, &in.column, first, count, &out));
    check_rows(f, &out, in.rows + first, count);
    CHECK(f, rf_column_encoding(&out) == rf_column_encoding(&in.column));
    OK(f, rf_column_decode(f->cx, f->arena, &in.column, &out));
    check_rows(f, &out, in.rows, f->row_count);
    CHECK(f, !out.ends);
    OK(f, rf_column_resolve(f->cx, f->arena, &in.column, &out));
    OK(f, rf_column_merge_runs(f->cx, f->arena, &out, &out));
    check_rows(f, &out, in.rows, f->row_count);
    for (int64_t run = 1; run < out.values.count && !rf_lane_is_float(out.values.lane); run++)
        CHECK(f, !same_value(out.values.type, rf_vector_get(&out.values, run - 1),
                             rf_vector_get(&out.values, run)));
}

Test(column, slices_decodes_and_merges_runs) {
    for_seeds(1500, check_reshaping);
}

static void check_alignment(fixture *f) {
    sample in[3];
    rf_column columns[3];
    bool all_runs = true;
    for (int i = 0; i < 3; i++) {
        in[i] = random_sample(f, random_type(f), 1000, i ? RF_RUNS << (f->random.seed % 2) : 0);
        columns[i] = in[i].column;
        all_runs = all_runs && columns[i].ends;
    }
    OK(f, rf_columns_align(f->cx, f->arena, columns, 3));
    for (int i = 0; i < 3; i++) {
        check_rows(f, &columns[i], in[i].rows, f->row_count);
        CHECK(f, columns[i].ends == columns[0].ends && (columns[i].ends != NULL) == all_runs);
    }
    CHECK(f, !all_runs || f->cx->counters[RF_COUNTER_ROWS_EXPANDED] == 0);
}

Test(column, aligns_runs_without_rows) {
    for_seeds(1000, check_alignment);
}

static void check_packing(fixture *f, rf_selection *selection, const bool *selected) {
    const sample in = random_sample(f, random_type(f), 1000, 0);
    rf_value *kept = zeroed(f, f->row_count, sizeof *kept);
    const uint64_t *mask;
    int64_t count = 0;
    OK(f, rf_selection_mask(f->cx, f->arena, selection, &mask));
    for (int64_t row = 0; row < f->row_count; row++) {
        CHECK(f, rf_bit_or_all(mask, row) == selected[row]);
        if (selected[row])
            kept[count++] = in.rows[row];
    }
    rf_column packed;
    OK(f, rf_selection_pack(f->cx, f->arena, selection, &in.column, &packed));
    check_rows(f, &packed, kept, count);
    CHECK(f, rf_column_encoding(&packed) == rf_column_encoding(&in.column));
}

static void check_selections(fixture *f) {
    bool *selected;
    rf_selection selection = random_selection(f, &selected);
    check_packing(f, &selection, selected);
    if (selection.selected_count == 0)
        return;
    const int64_t row_count = f->row_count;
    f->row_count = selection.selected_count;
    const sample inner = random_sample(f, &rf_type_bool, 1, 0);
    f->row_count = row_count;
    OK(f, rf_selection_refine(f->cx, f->arena, &selection, &inner.column));
    for (int64_t row = 0, next = 0; row < row_count; row++) {
        if (selected[row]) {
            selected[row] = !inner.rows[next].is_null && inner.rows[next].integer;
            next++;
        }
    }
    check_packing(f, &selection, selected);
}

Test(selection, intersects_refines_and_packs) {
    for_seeds(3000, check_selections);
}
