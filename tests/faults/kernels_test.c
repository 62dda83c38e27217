/* Every allocation of every kernel fails in turn. */
#include "tests/faults/failing.h"
#include "tests/support/arrays_series.h"

enum { ROWS = 70 };

#define STEP(call)                                                                                 \
    do {                                                                                           \
        if (status == RF_OK)                                                                       \
            status = (call);                                                                       \
    } while (0)

typedef struct operands {
    rf_memory *memory;
    rf_series *x, *mask, *rows, *made[2];
} operands;

typedef struct case_to_run {
    array_recipe recipe;
    int kernel;
    char *answer; /* from the first attempt that succeeds, in which nothing fails */
} case_to_run;

static rf_status import_chunks(array_recipe recipe, rf_memory *memory, rf_series **out,
                               rf_error *error) {
    test_array chunks[2];
    recipe.row_count = ROWS / 2;
    for (int i = 0; i < 2; i++, recipe.first_row += ROWS / 2)
        chunks[i] = array_make(recipe);
    struct ArrowArrayStream stream = array_stream(chunks, 2);
    return rf_series_from_stream(memory, &stream, out, error);
}

static rf_status through_arrow(const operands *in, bool as_stream, rf_series **out,
                               rf_error *error) {
    rf_status status = RF_OK;
    test_array whole = {0};
    struct ArrowArrayStream stream;
    STEP(as_stream ? rf_series_to_stream(in->x, &stream, error)
                   : rf_series_to_array(in->x, &whole.schema, &whole.array, error));
    STEP(as_stream ? rf_series_from_stream(in->memory, &stream, out, error)
                   : rf_series_from_array(in->memory, &whole.schema, &whole.array, out, error));
    array_release(&whole);
    return status;
}

enum { KERNEL_COUNT = 19, FIRST_FOR_NUMBERS = 16 };

static rf_status run_kernel(int kernel, operands *in, rf_error *error) {
    const rf_series *x = in->x;
    rf_series **out = &in->made[0];
    rf_status status = RF_OK;
    int64_t count = 0;
    bool equal = false;
    switch (kernel) {
    case 0: return through_arrow(in, false, out, error);
    case 1: return through_arrow(in, true, out, error);
    case 2: return rf_series_encode(x, NULL, out, error);
    case 3: return rf_series_encode(x, &(rf_encode_options){.dictionary = true}, out, error);
    case 4: return rf_series_decode(x, out, error);
    case 5: return rf_series_adapt(x, &(rf_consumer){.reads_dictionaries = true}, NULL, out, error);
    case 6: return rf_series_slice(x, 3, ROWS - 9, out, error);
    case 7: return rf_series_concat((const rf_series *[]){x, x}, 2, out, error);
    case 8: return rf_series_filter(x, in->mask, out, error);
    case 9: return rf_series_take(x, in->rows, out, error);
    case 10: return rf_series_index(x, 0, out, error);
    case 11: return rf_series_compare(x, "<=", x, out, error);
    case 12: return rf_series_is_null(x, out, error);
    case 13: return rf_series_min(x, out, error);
    case 14: return rf_series_max(x, out, error);
    case 15:
        STEP(rf_series_equals(x, x, &equal, error));
        STEP(rf_series_count(x, &count, error));
        STEP(rf_series_from_values(in->memory, "l", &count, equal, out, error));
        return status;
    case 16: return rf_series_sum(x, out, error);
    case 17: return rf_series_compare_scalar(x, "<", rf_scalar_float(0.5), out, error);
    default:
        STEP(rf_series_repeat(in->memory, rf_scalar_integer(3), ROWS, &in->made[1], error));
        STEP(rf_series_arithmetic(x, "*", in->made[1], out, error));
        return status;
    }
}

static void check_answer(case_to_run *run, const rf_series *result) {
    test_array out = series_export(result);
    char *text = oracle_text(&out.schema, &out.array);
    array_release(&out);
    if (run->answer)
        REQUIRE(strcmp(text, run->answer) == 0, "kernel %d gave %s", run->kernel, text);
    free(run->answer);
    run->answer = text;
}

static rf_status attempt_kernel(void *state, rf_error *problem) {
    case_to_run *run = state;
    operands in = {0};
    array_recipe other = {"b", ROWS, .end_width = 32, .mean_run = 3, .nulls = true};
    pause_failures(true);
    SUCCEEDS(rf_memory_create(&failing_allocator, 0, &in.memory, &error));
    SUCCEEDS(import_chunks(run->recipe, in.memory, &in.x, &error));
    SUCCEEDS(import_chunks(other, in.memory, &in.mask, &error));
    other = (array_recipe){"C", ROWS, .distinct = ROWS, .nulls = true};
    SUCCEEDS(import_chunks(other, in.memory, &in.rows, &error));
    pause_failures(false);
    const rf_status status = run_kernel(run->kernel, &in, problem);
    pause_failures(true);
    REQUIRE((status == RF_OK) == (in.made[0] != NULL), "kernel %d: a stray result", run->kernel);
    if (status == RF_OK)
        check_answer(run, in.made[0]);
    rf_series *const all[] = {in.x, in.mask, in.rows, in.made[0], in.made[1]};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        rf_series_release(all[i]);
    rf_memory_release(in.memory);
    pause_failures(false);
    return status;
}

Test(kernels, every_allocation_may_fail) {
    const array_recipe recipes[] = {
        {"i", .end_width = 16, .unaligned = true}, {"d:15,2", .codes = "C"},
        {"u", .end_width = 32, .codes = "i"},      {"vz", .end_width = 0},
        {"+s(~l,+l(#u),b)", .end_width = 64},      {"+s(~u,l)", .end_width = 0},
    };
    for (size_t i = 0; i < sizeof recipes / sizeof *recipes; i++)
        for (int kernel = 0; kernel < (i < 2 ? KERNEL_COUNT : FIRST_FOR_NUMBERS); kernel++) {
            case_to_run run = {recipes[i], kernel, NULL};
            run.recipe.nulls =
                i + 1 < sizeof recipes / sizeof *recipes; /* the last: record batches */
            run.recipe.sliced = true;
            run.recipe.mean_run = 3;
            char what[64];
            (void)snprintf(what, sizeof what, "kernel %d on %s", kernel, run.recipe.type);
            sweep_allocations(what, attempt_kernel, &run);
            free(run.answer);
        }
}
