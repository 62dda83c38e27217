#include "tests/functions/fixture.h"

#include "exec/expr/evaluate.h"

static rf_error error;
static rf_context context;
static rf_arena the_arena;
rf_context *const cx = &context;
rf_arena *const arena = &the_arena;

void fixture_open(void) {
    rf_memory *memory;
    cr_assert_eq(rf_memory_create(NULL, 0, &memory, &error), RF_OK);
    context = rf_context_make(memory, &error);
    the_arena = rf_arena_make(memory);
}

void fixture_close(void) {
    rf_arena_destroy(arena);
    rf_memory_release(cx->memory);
}

const rf_type *decimal(int precision, int scale) {
    const rf_type *type;
    OK(rf_type_decimal(cx, arena, precision, scale, &type));
    return type;
}

const rf_expr *column(int index, const rf_type *type) {
    const rf_expr *expr;
    OK(rf_expr_column(cx, arena, index, type, &expr));
    return expr;
}

const rf_expr *constant(const rf_type *type, rf_value value) {
    const rf_expr *expr;
    OK(rf_expr_constant(cx, arena, type, value, &expr));
    return expr;
}

const rf_expr *number(const char *text) {
    const rf_expr *expr;
    OK(rf_expr_number(cx, arena, text, (int64_t)strlen(text), &expr));
    return expr;
}

const rf_expr *call(const char *name, const rf_expr *a, const rf_expr *b, const rf_expr *c) {
    const rf_expr *expr;
    OK(rf_expr_call(cx, arena, name, (const rf_expr *[]){a, b, c}, c ? 3 : b ? 2 : 1, &expr));
    return expr;
}

rf_vector vector_of(const rf_type *type, rf_lane lane, const rf_value *values, int64_t count) {
    rf_vector vector;
    rf_vector_writer writer;
    OK(rf_vector_write(cx, arena, type, lane, count, &vector, &writer));
    for (int64_t i = 0; i < count; i++)
        rf_vector_put(&writer, i, &values[i]);
    return vector;
}

rf_vector evaluate(const rf_expr *expr, rf_vector input) {
    rf_column flat = rf_column_flat(input);
    const rf_batch batch = {
        .column_count = 1, .columns = &flat, .selection = rf_select_all(input.count)};
    rf_evaluator *evaluator;
    rf_batch result;
    rf_vector rows;
    OK(rf_evaluator_create(cx, arena, &expr, 1, &evaluator));
    OK(rf_evaluate(cx, arena, evaluator, &batch, &result));
    OK(rf_column_row_values(cx, arena, &result.columns[0], &rows));
    return rows;
}

rf_i128 random_integer(test_random *random, int bits) {
    const rf_u128 word = (rf_u128)random_word(random) << 64 | random_word(random);
    const rf_i128 size = (rf_i128)(word >> (128 - random_between(random, 1, bits)));
    return random_one_in(random, 2) ? -size : size;
}
