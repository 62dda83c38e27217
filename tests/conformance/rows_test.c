/* The kernels that move rows, over the whole matrix. */
#include <inttypes.h>

#include "tests/conformance/matrix.h"

static const char *own_encoding(const subject *x) {
    return encoding_name(x->recipe.end_width, x->recipe.codes);
}

static void check_encode(trial *t) {
    const subject *x = t->x;
    rf_encode_options options = {.dictionary = random_one_in(&t->random, 2)};
    options.without_runs = options.dictionary && random_one_in(&t->random, 2);
    options.run_end_width = 16 << random_between(&t->random, 0, 2);
    rf_series *out;
    SUCCEEDS(rf_series_encode(x->series, &options, &out, &error));
    const rf_series_info info = rf_series_describe(out);
    REQUIRE(options.without_runs ||
                (info.run_end_width == options.run_end_width && info.rows_expanded == 0),
            "%s: other ends, or expanded rows", t->label);
    expect_rows(t, out, x->cells, x->row_count,
                encoding_name(!options.without_runs, options.dictionary), MERGED_RUNS);
}

Test(conformance, encode) {
    for_each_trial(check_encode);
}

static void check_decode(trial *t) {
    const subject *x = t->x;
    rf_series *out;
    SUCCEEDS(rf_series_decode(x->series, &out, &error));
    const rf_series_info info = rf_series_describe(out);
    const bool had_runs = x->recipe.end_width || strchr(x->recipe.type, '~');
    REQUIRE(info.decodes == had_runs && info.rows_decoded == had_runs * x->row_count,
            "%s: the decoding is miscounted", t->label);
    expect_rows(t, out, x->cells, x->row_count, "flat", ANY_RUNS);
}

Test(conformance, decode) {
    for_each_trial(check_decode);
}

static void check_adapt(trial *t) {
    const subject *x = t->x;
    const int64_t choice = random_between(&t->random, 0, 31);
    const rf_consumer consumer = {choice & 1, choice & 2, (int)(choice >> 2) * 16, false};
    rf_series *adapted, *out;
    SUCCEEDS(rf_series_adapt(x->series, &consumer, NULL, &adapted, &error));
    const int width = rf_series_describe(adapted).run_end_width;
    REQUIRE(!width || !consumer.run_end_widths || width & consumer.run_end_widths,
            "%s: ends of %d bits", t->label, width);
    SUCCEEDS(rf_series_slice(adapted, 0, x->row_count, &out, &error));
    rf_series_release(adapted);
    expect_rows(t, out, x->cells, x->row_count,
                encoding_name(x->recipe.end_width && consumer.reads_runs,
                              x->recipe.codes && consumer.reads_dictionaries),
                ANY_RUNS);
}

Test(conformance, adapt) {
    for_each_trial(check_adapt);
}

static void check_equals(trial *t) {
    const subject *x = t->x;
    array_recipe recipe = x->recipe;
    random_form(&t->random, &recipe);
    if (random_one_in(&t->random, 3))
        recipe.seed++;
    else if (random_one_in(&t->random, 3))
        recipe.extremes = !recipe.extremes;
    subject *y = subject_make(t, recipe);
    bool expected = true, equal;
    for (int64_t row = 0; row < x->row_count; row++)
        expected = expected && oracle_identical(x->cells[row], y->cells[row]);
    SUCCEEDS(rf_series_equals(x->series, y->series, &equal, &error));
    REQUIRE(equal == expected, "%s: equals gave %d", t->label, equal);
    subject_free(y);
}

Test(conformance, equals) {
    for_each_trial(check_equals);
}

static void check_slice(trial *t) {
    const subject *x = t->x;
    const int64_t first = random_between(&t->random, 0, x->row_count);
    const int64_t count = random_between(&t->random, 0, x->row_count - first);
    const int64_t inner = random_between(&t->random, 0, count);
    rf_series *out, *again;
    FAILS(rf_series_slice(x->series, first, x->row_count - first + 1, &out, &error), RF_ERROR_RANGE,
          "outside");
    SUCCEEDS(rf_series_slice(x->series, first, count, &out, &error));
    SUCCEEDS(rf_series_slice(out, inner, count - inner, &again, &error));
    expect_rows(t, out, x->cells + first, count, own_encoding(x), ANY_RUNS);
    expect_rows(t, again, x->cells + first + inner, count - inner, own_encoding(x), ANY_RUNS);
}

Test(conformance, slice) {
    for_each_trial(check_slice);
}

static void check_concat(trial *t) {
    const subject *x = t->x;
    subject *y = subject_draw(t, x->recipe.type, random_between(&t->random, 0, 80));
    const subject *parts[] = {x, y, y};
    oracle_cell *cells = new_cells(x->row_count + 2 * y->row_count);
    int64_t count = 0;
    for (int i = 0; i < 3; count += parts[i++]->row_count)
        memcpy(cells + count, parts[i]->cells, (size_t)parts[i]->row_count * sizeof *cells);
    rf_series *out;
    SUCCEEDS(
        rf_series_concat((const rf_series *[]){x->series, y->series, y->series}, 3, &out, &error));
    expect_rows(t, out, cells, count,
                encoding_name(x->recipe.end_width || y->recipe.end_width,
                              x->recipe.codes && y->recipe.codes),
                MERGED_RUNS);
    free(cells);
    subject_free(y);
}

Test(conformance, concat) {
    for_each_trial(check_concat);
}

static void check_filter(trial *t) {
    const subject *x = t->x;
    subject *mask = subject_draw(t, "b", x->row_count);
    oracle_cell *cells = new_cells(x->row_count);
    int64_t count = 0;
    for (int64_t row = 0; row < x->row_count; row++)
        if (mask->cells[row].integer)
            cells[count++] = x->cells[row];
    rf_series *out;
    SUCCEEDS(rf_series_filter(x->series, mask->series, &out, &error));
    expect_rows(t, out, cells, count, own_encoding(x), MERGED_RUNS);
    free(cells);
    subject_free(mask);
}

Test(conformance, filter) {
    for_each_trial(check_filter);
}

/* Rising or scattered, with nulls or not, and perhaps in runs. */
static rf_series *draw_indices(trial *t, bool in_runs, oracle_cell *cells, int64_t count) {
    static const char *const formats[] = {"l", "L", "i", "I", "s", "S", "C"};
    const int64_t last = t->x->row_count - 1;
    const bool rising = random_one_in(&t->random, 3), nulls = random_one_in(&t->random, 2);
    char *words = calloc((size_t)count + 1, 8), *next = words;
    for (int64_t i = 0, row = 0; i < count; i++) {
        if (last < 0 || (nulls && random_one_in(&t->random, 5))) {
            next = stpcpy(next, "N ");
            continue;
        }
        if (!random_one_in(&t->random, 4))
            row = rising ? rf_min64(row + random_between(&t->random, 0, 2 * last / count + 1), last)
                         : random_between(&t->random, 0, last);
        cells[i] = t->x->cells[row];
        next += sprintf(next, "%" PRId64 " ", row);
    }
    rf_series *flat =
        series_of(array_of(formats[random_between(&t->random, 0, last > 255 ? 5 : 6)], words));
    rf_series *runs;
    free(words);
    if (!in_runs)
        return flat;
    SUCCEEDS(rf_series_encode(flat, NULL, &runs, &error));
    rf_series_release(flat);
    return runs;
}

static void check_take(trial *t) {
    const subject *x = t->x;
    const int64_t count = random_between(&t->random, 0, x->row_count + 5);
    const bool in_runs = random_one_in(&t->random, 4);
    oracle_cell *cells = new_cells(count);
    rf_series *indices = draw_indices(t, in_runs, cells, count), *indexed = NULL, *out;
    if (random_one_in(&t->random, 3))
        SUCCEEDS(
            rf_series_index(x->series, random_between(&t->random, 0, 8) * 8, &indexed, &error));
    SUCCEEDS(rf_series_take(indexed ? indexed : x->series, indices, &out, &error));
    expect_rows(t, out, cells, count, encoding_name(in_runs, x->recipe.codes), MERGED_RUNS);
    rf_series_release(indexed);
    rf_series_release(indices);
    free(cells);
}

Test(conformance, take) {
    for_each_trial(check_take);
}

static bool cell_matches(const rf_cell *cell, oracle_cell expected) {
    const rf_scalar *value = &cell->value;
    oracle_cell got = integer_cell(value->kind >= RF_SCALAR_DATE ? cell->stored : value->integer);
    if (value->kind == RF_SCALAR_NULL)
        got.kind = ORACLE_NULL;
    else if (value->kind == RF_SCALAR_FLOAT)
        got = (oracle_cell){ORACLE_REAL, .real = value->real};
    else if (value->kind == RF_SCALAR_STRING || value->kind == RF_SCALAR_BINARY)
        got = (oracle_cell){ORACLE_BYTES, .bytes = value->bytes, .size = value->size};
    for (int64_t i = 0; value->kind == RF_SCALAR_DECIMAL && i < value->size; i++)
        if (value->bytes[i] >= '0')
            got.integer =
                got.integer * 10 + (value->bytes[0] == '-' ? -1 : 1) * (value->bytes[i] - '0');
    return oracle_compare(got, expected) == 0;
}

static void expect_cell(trial *t, rf_status status, const rf_cell *cell, int64_t row) {
    const oracle_cell expected = t->x->cells[row];
    if (expected.kind >= ORACLE_STRUCT)
        REQUIRE(status == RF_ERROR_TYPE, "%s: a box was read", t->label);
    else if (status == RF_ERROR_OVERFLOW) /* as microseconds */
        REQUIRE(t->x->recipe.extremes && t->x->recipe.type[0] == 't', "%s: overflow", t->label);
    else
        REQUIRE(status == RF_OK && cell_matches(cell, expected), "%s: row %" PRId64, t->label, row);
}

static void check_reads(trial *t) {
    const subject *x = t->x;
    const int64_t budget = random_between(&t->random, 0, 4) * 20;
    rf_series *indexed;
    rf_cell cell;
    SUCCEEDS(rf_series_index(x->series, budget, &indexed, &error));
    const rf_series_info info = rf_series_describe(indexed);
    REQUIRE(info.index_bytes <= (budget ? budget : 12 * info.run_count),
            "%s: an index of %" PRId64 " bytes", t->label, info.index_bytes);
    rf_cursor walking = {.series = x->series}, jumping = walking;
    int64_t visits = 0;
    for (int64_t row = 0; row < x->row_count; row = walking.run_end, visits++) {
        expect_cell(t, rf_cursor_get(&walking, row, &cell, NULL), &cell, row);
        expect_cell(t, rf_series_get(x->series, walking.run_end - 1, &cell, NULL), &cell, row);
        const int64_t any = random_between(&t->random, 0, x->row_count - 1);
        expect_cell(t, rf_cursor_get(&jumping, any, &cell, NULL), &cell, any);
        expect_cell(t, rf_series_get(indexed, any, &cell, NULL), &cell, any);
    }
    REQUIRE(visits == info.run_count, "%s: %" PRId64 " runs visited", t->label, visits);
    FAILS(rf_series_get(indexed, x->row_count, &cell, &error), RF_ERROR_RANGE, "outside");
    FAILS(rf_cursor_get(&jumping, -1, &cell, &error), RF_ERROR_RANGE, "outside");
    rf_series_release(indexed);
}

Test(conformance, single_reads) {
    for_each_trial(check_reads);
}
