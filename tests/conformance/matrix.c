#include "tests/conformance/matrix.h"

#include <inttypes.h>

#include "kernels/base/thresholds.h"

subject *subject_make(trial *t, array_recipe recipe) {
    subject *x = malloc(sizeof *x);
    *x = (subject){.recipe = recipe, .row_count = recipe.row_count};
    test_array chunks[3];
    const int chunk_count =
        random_one_in(&t->random, 2) ? 1 : (int)random_between(&t->random, 2, 3);
    array_recipe part = recipe;
    for (int i = 0; i < chunk_count; i++, part.first_row += part.row_count) {
        const int64_t rest = recipe.row_count - part.first_row;
        part.row_count = i + 1 == chunk_count ? rest : random_between(&t->random, 0, rest);
        chunks[i] = array_make(part);
    }
    struct ArrowArrayStream stream = array_stream(chunks, chunk_count);
    rf_error error;
    REQUIRE(rf_series_from_stream(NULL, &stream, &x->series, &error) == RF_OK, "%s: %s", t->label,
            error.message);
    x->series->simd = t->simd;

    recipe.end_width = 0;
    recipe.codes = NULL;
    recipe.sliced = false;
    x->flat = array_make(recipe);
    x->cells = new_cells(x->row_count);
    for (int64_t row = 0; row < x->row_count; row++)
        x->cells[row] = oracle_read(&x->flat.schema, &x->flat.array, row);
    return x;
}

subject *subject_draw(trial *t, const char *type, int64_t row_count) {
    return subject_make(t, random_recipe(&t->random, type, row_count));
}

void subject_free(subject *x) {
    rf_series_release(x->series);
    array_release(&x->flat);
    free(x->cells);
    free(x);
}

enum { MOST_ROWS = 32000 };
_Static_assert((int)RF_BATCH_ENTRIES < MOST_ROWS, "no trial would cross a window");

/* Mostly a few words of a bitmap; sometimes nothing, and sometimes more than a window.
 * Always few enough for 16-bit ends. */
static int64_t draw_row_count(test_random *random) {
    if (random_one_in(random, 150))
        return random_between(random, RF_BATCH_ENTRIES, MOST_ROWS);
    return random_between(random, 0, random_one_in(random, 8) ? 2 : 200);
}

static void run_trial(void (*check)(trial *), const rf_simd *simd, uint64_t seed, int type,
                      int form) {
    static const char *const codes[] = {"c", "C", "s", "S", "i", "I", "l", "L"};
    trial t = {.random = {seed, 0}, .simd = simd};
    array_recipe recipe = random_recipe(&t.random, test_types[type], draw_row_count(&t.random));
    recipe.end_width = form % 4 ? 8 << form % 4 : 0;
    recipe.codes = form & 4 ? codes[random_between(&t.random, 0, 7)] : NULL;
    recipe.sliced = form & 8;
    (void)snprintf(t.label, sizeof t.label,
                   "seed %" PRIu64 ", %s, %s, %" PRId64 " rows, ends %d, codes %s", seed,
                   simd->name, recipe.type, recipe.row_count, recipe.end_width,
                   recipe.codes ? recipe.codes : "none");
    subject *x = subject_make(&t, recipe);
    t.x = x;
    check(&t);
    subject_free(x);
}

void for_each_trial(void (*check)(trial *)) {
    static const char *const caps[] = {"baseline", "avx2", "avx512"};
    const char *first_seed = getenv("RUNFOLD_TEST_SEED");
    uint64_t seed = first_seed ? strtoull(first_seed, NULL, 10) : 0;
    for (int cap = 0; cap < RF_COUNT_OF(caps); cap++) {
        const rf_simd *simd = rf_simd_capped(caps[cap]);
        if (strcmp(simd->name, caps[cap]) != 0)
            continue;
        for (int type = 0; type < test_type_count; type++)
            for (int form = 0; form < 16; form++)
                run_trial(check, simd, seed++, type, form);
    }
}

const char *encoding_name(bool runs, bool dictionary) {
    return runs ? (dictionary ? "ree-dict" : "ree") : (dictionary ? "dict" : "flat");
}

static void check_runs(trial *t, const test_array *out, int runs) {
    struct ArrowSchema **schemas = out->schema.children;
    const struct ArrowArray *ends = out->array.children[0], *values = out->array.children[1];
    const oracle_integer last =
        ends->length ? oracle_read(schemas[0], ends, ends->length - 1).integer : 0;
    REQUIRE(out->array.offset == 0 && last == out->array.length && ends->length == values->length,
            "%s: the runs are not in their plain form", t->label);
    for (int64_t run = 1; runs == MERGED_RUNS && run < values->length; run++)
        REQUIRE(!oracle_identical(oracle_read(schemas[1], values, run - 1),
                                  oracle_read(schemas[1], values, run)),
                "%s: run %" PRId64 " equals the one before", t->label, run);
}

void expect_rows(trial *t, rf_series *result, const oracle_cell *cells, int64_t row_count,
                 const char *encoding, int runs) {
    const rf_series_info info = rf_series_describe(result);
    REQUIRE(info.row_count == row_count && strcmp(info.encoding, encoding) == 0,
            "%s: %" PRId64 " rows of %s, not %" PRId64 " of %s", t->label, info.row_count,
            info.encoding, row_count, encoding);
    test_array out = series_export(result);
    rf_series_release(result);
    REQUIRE(out.array.length == row_count, "%s: the export has another length", t->label);
    for (int64_t row = 0; row < row_count; row++)
        REQUIRE(oracle_identical(oracle_read(&out.schema, &out.array, row), cells[row]),
                "%s: row %" PRId64 " is wrong", t->label, row);
    if (strcmp(out.schema.format, "+r") == 0)
        check_runs(t, &out, runs);
    rf_series_release(series_of(out)); /* it passes validation */
}
