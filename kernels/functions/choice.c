/* Functions of any type, built from the core comparisons and word-wide logic on validity. */
#include "kernels/functions/builtin.h"
#include "kernels/functions/kernel.h"

static uint64_t valid_word(const rf_vector *arg, int64_t word) {
    return rf_stepped_word(arg->validity, (int)rf_step(arg), word);
}

/* Gives a bit for each entry: `a op b` where neither is null, else 0. */
static rf_status compare_valid(rf_context *cx, rf_arena *arena, rf_comparison op,
                               const rf_vector *a, const rf_vector *b, int64_t count,
                               uint64_t **out) {
    const int64_t words = rf_word_count(count);
    RF_ALLOC(cx, arena, *out, words);
    for (int64_t word = 0; word < words; word++)
        (*out)[word] = valid_word(a, word) & valid_word(b, word);
    const rf_call call = {.type = &rf_type_bool, .count = count, .wanted = *out};
    rf_vector result;
    RF_TRY(rf_call_pair(cx, arena, &rf_function_compare[op], &call, *a, *b, &result));
    for (int64_t word = 0; word < words; word++)
        (*out)[word] &= rf_stepped_word(result.data, (int)rf_step(&result), word);
    return RF_OK;
}

static rf_vector bits_vector(const uint64_t *bits, int64_t count) {
    return (rf_vector){.type = &rf_type_bool, .lane = RF_LANE_BIT, .count = count, .data = bits};
}

static rf_status distinct(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_vector *a = &call->args[0], *b = &call->args[1];
    const uint64_t flip = rf_variant(call) == RF_EQ ? UINT64_MAX : 0;
    uint64_t *bits;
    RF_TRY(compare_valid(cx, arena, RF_NE, a, b, call->count, &bits));
    for (int64_t word = 0; word < rf_word_count(call->count); word++)
        bits[word] = (bits[word] | (valid_word(a, word) ^ valid_word(b, word))) ^ flip;
    *out = bits_vector(bits, call->count);
    return RF_OK;
}

/* Nulls are skipped: an argument replaces the best so far where it beats it, or where that is null.
 */
static rf_status extreme(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    *out = call->args[0];
    for (int i = 1; i < call->arg_count; i++) {
        uint64_t *wins;
        RF_TRY(compare_valid(cx, arena, (rf_comparison)rf_variant(call), &call->args[i], out,
                             call->count, &wins));
        for (int64_t word = 0; word < rf_word_count(call->count); word++)
            wins[word] |= ~valid_word(out, word);
        const rf_vector args[] = {bits_vector(wins, call->count), call->args[i], *out};
        const rf_call choice = {
            .type = call->type, .arg_count = 3, .args = args, .count = call->count};
        RF_TRY(rf_function_choose.kernel(cx, arena, &choice, out));
    }
    return RF_OK;
}

const rf_builtin rf_choice_builtins[] = {
    {{"is distinct from", distinct, .sees_nulls = true, .takes_constants = true,
      .never_fails = true},
     "cc",
     &rf_type_bool,
     RF_NE},
    {{"is not distinct from", distinct, .sees_nulls = true, .takes_constants = true,
      .never_fails = true},
     "cc",
     &rf_type_bool,
     RF_EQ},
    {{"least", extreme, .sees_nulls = true, .never_fails = true}, "c*", NULL, RF_LT},
    {{"greatest", extreme, .sees_nulls = true, .never_fails = true}, "c*", NULL, RF_GT},
    {.parameters = NULL},
};
