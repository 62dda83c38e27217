/* rf_apply: lining up the arguments of a value kernel, and keeping quiet about rows that do not
 * matter. A kernel first runs on everything. Only if it fails is the guard turned into one more
 * column, and the kernel run again on the entries that this marks as wanted. */
#include "kernels/compute/function.h"

#include "kernels/compute/selection.h"

typedef struct application {
    const rf_bound_function *bound;
    const rf_column *args;
    int arg_count;
    int64_t row_count;
} application;

static bool is_constant(const application *app, int arg) {
    return rf_column_is_constant(&app->args[arg]) && !app->bound->function->needs_rows;
}

/* The only argument that varies, if the kernel can run on its dictionary instead of its entries. */
static const rf_column *sole_dictionary(const application *app) {
    const rf_column *found = NULL;
    for (int i = 0; i < app->arg_count; i++) {
        if (is_constant(app, i))
            continue;
        if (found)
            return NULL;
        found = &app->args[i];
    }
    if (!found || !rf_column_has_codes(found) || found->values.count == 0 ||
        found->values.count >= found->codes.count)
        return NULL;
    return found->codes.validity && app->bound->function->sees_nulls ? NULL : found;
}

/* Runs the kernel on `varying`, one vector for each argument that is not constant. */
static rf_status run_kernel(rf_context *cx, rf_arena *arena, const application *app,
                            const rf_column *varying, int64_t count, const uint64_t *wanted,
                            rf_vector *out) {
    const rf_function *function = app->bound->function;
    const uint64_t *valid = wanted;
    rf_vector *vectors;
    RF_NEW(cx, arena, vectors, app->arg_count);
    for (int i = 0; i < app->arg_count; i++) {
        if (is_constant(app, i))
            RF_TRY(rf_column_entry_values(cx, arena, &app->args[i], &vectors[i]));
        else
            vectors[i] = varying++->values;
        if (vectors[i].count < count && !function->takes_constants)
            RF_TRY(rf_vector_expand(cx, arena, &vectors[i], &count, &vectors[i]));
        if (function->sees_nulls || !vectors[i].validity)
            continue;
        if (!is_constant(app, i))
            RF_TRY(rf_bits_and(cx, arena, valid, vectors[i].validity, count, &valid));
        else if (!rf_vector_is_valid(&vectors[i], 0))
            return rf_vector_repeat(cx, arena, app->bound->type, (rf_value){.is_null = true}, 1,
                                    out);
    }
    const rf_call call = {
        app->bound->type, app->bound->options, app->arg_count, vectors, count, valid};
    *out = (rf_vector){0};
    RF_TRY(function->kernel(cx, arena, &call, out));
    rf_tally(cx, RF_COUNTER_ENTRIES_COMPUTED, count);
    out->type = call.type;
    if (out->count < count && valid)
        RF_TRY(rf_vector_expand(cx, arena, out, &count, out));
    return rf_bits_and(cx, arena, out->validity, valid, count, &out->validity);
}

static rf_status apply_to_dictionary(rf_context *cx, rf_arena *arena, const application *app,
                                     const rf_column *coded, rf_column *out) {
    rf_vector values;
    RF_TRY(run_kernel(cx, arena, app, coded, coded->values.count, NULL, &values));
    if (values.count == 1 && !coded->codes.validity)
        return rf_column_constant(cx, arena, &values, app->row_count, out);
    if (values.count < coded->values.count)
        RF_TRY(rf_vector_expand(cx, arena, &values, &coded->values.count, &values));
    *out = (rf_column){app->row_count, values, coded->codes, coded->ends, NULL};
    return RF_OK;
}

/* `wanted` is a boolean column without nulls or codes, or NULL for all rows. */
static rf_status apply_to_entries(rf_context *cx, rf_arena *arena, const application *app,
                                  const rf_column *wanted, rf_column *out) {
    rf_column *varying;
    int varying_count = 0;
    RF_NEW(cx, arena, varying, app->arg_count + 1);
    for (int i = 0; i < app->arg_count; i++)
        if (!is_constant(app, i))
            RF_TRY(rf_column_resolve(cx, arena, &app->args[i], &varying[varying_count++]));
    if (app->bound->function->needs_rows)
        RF_TRY(rf_column_expand(cx, arena, &varying[0], &varying[0]));
    if (wanted)
        varying[varying_count++] = *wanted;
    if (varying_count > 1)
        RF_TRY(rf_columns_align(cx, arena, varying, varying_count));
    const int64_t count = varying_count ? varying[0].values.count : 1;
    rf_vector values;
    RF_TRY(run_kernel(cx, arena, app, varying, count,
                      wanted ? varying[varying_count - 1].values.data : NULL, &values));
    if (values.count < count || varying_count == 0)
        return rf_column_constant(cx, arena, &values, app->row_count, out);
    *out = (rf_column){.row_count = app->row_count, .values = values, .ends = varying[0].ends};
    return RF_OK;
}

/* A boolean column that is true in the rows that pass one link of a guard. */
static rf_status passing_rows(rf_context *cx, rf_arena *arena, const rf_guard *link,
                              rf_column *out) {
    if (link->selection)
        return rf_selection_column(cx, arena, link->selection, out);
    RF_TRY(rf_column_resolve(cx, arena, link->condition, out));
    if (link->test == RF_IF_TRUE)
        return RF_OK;
    const rf_vector truth = out->values;
    uint64_t *passes =
        rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, truth.count, &out->values);
    RF_NEED(passes);
    const uint64_t *bits = truth.data, flip = link->test == RF_IF_NOT_TRUE ? UINT64_MAX : 0;
    for (int64_t word = 0; word < rf_word_count(truth.count); word++)
        passes[word] = (bits[word] ^ flip) | ~rf_stepped_word(truth.validity, 1, word);
    return RF_OK;
}

static rf_status apply_under_guard(rf_context *cx, rf_arena *arena, const application *app,
                                   const rf_guard *guard, rf_column *out) {
    rf_selection selection = rf_select_all(app->row_count);
    rf_column rows;
    for (; guard; guard = guard->outer) {
        RF_TRY(passing_rows(cx, arena, guard, &rows));
        RF_TRY(rf_selection_intersect(cx, arena, &selection, &rows));
    }
    RF_TRY(rf_selection_column(cx, arena, &selection, &rows));
    return apply_to_entries(cx, arena, app, selection.kind == RF_SELECT_ALL ? NULL : &rows, out);
}

rf_status rf_apply(rf_context *cx, rf_arena *arena, const rf_bound_function *bound,
                   const rf_column *args, int arg_count, const rf_guard *guard, rf_column *out) {
    const application app = {bound, args, arg_count, args[0].row_count};
    if (bound->function->needs_rows)
        return apply_under_guard(cx, arena, &app, guard, out);
    const rf_column *coded = sole_dictionary(&app);
    if (bound->function->never_fails || (!coded && !guard))
        return coded ? apply_to_dictionary(cx, arena, &app, coded, out)
                     : apply_to_entries(cx, arena, &app, NULL, out);

    /* The first try may fail on a row or a dictionary value that does not matter. */
    rf_error *const error = cx->error;
    cx->error = NULL;
    const rf_status status = coded ? apply_to_dictionary(cx, arena, &app, coded, out)
                                   : apply_to_entries(cx, arena, &app, NULL, out);
    cx->error = error;
    return status == RF_OK ? RF_OK : apply_under_guard(cx, arena, &app, guard, out);
}
