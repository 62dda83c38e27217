/* Comparison, arithmetic and reductions: rf_apply and rf_fold, a window at a time. */
#include <string.h>

#include "kernels/api/series.h"
#include "kernels/column/scalar.h"
#include "kernels/compute/fold.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/types.h"

/* The right operand: a series, or one value for every row. */
typedef struct operand {
    const rf_series *series;
    const rf_type *type;
    rf_value value;
} operand;

static rf_status read_operand(rf_job *job, const rf_series *left, const rf_series *series,
                              const rf_scalar *scalar, operand *out) {
    *out = (operand){.series = series};
    if (scalar)
        return rf_value_from_scalar(&job->cx, &job->plan, *scalar, &out->type, &out->value);
    RF_TRY(rf_series_check_pair(&job->cx, left, series));
    out->type = series->model.type;
    return RF_OK;
}

/* Runs if every series has them. */
static rf_storage result_storage(const rf_series *a, const rf_series *b) {
    const rf_array *left = &a->model, *right = b ? &b->model : left;
    if (left->layout != RF_LAYOUT_RUNS || right->layout != RF_LAYOUT_RUNS)
        return (rf_storage){.row_count = a->row_count};
    return (rf_storage){RF_RUNS, .end_lane = left->lane > right->lane ? left->lane : right->lane,
                        .row_count = a->row_count};
}

static rf_status cast_window(rf_job *job, const rf_walk *walk, int side, const rf_type *type,
                             rf_column *out) {
    rf_column column;
    RF_TRY(rf_walk_column(job, walk, side, &column));
    return rf_cast_column(&job->cx, &job->scratch, &column, type, out);
}

/* `b` is NULL for a function of one argument. */
static rf_status apply(rf_job *job, const rf_function *function, const rf_signature *types,
                       const rf_series *a, operand *b) {
    rf_context *cx = &job->cx;
    const rf_bound_function bound = {function, types->result, NULL};
    const rf_series *second = b ? b->series : NULL;
    rf_vector constant;
    if (b && !second) {
        RF_TRY(rf_cast_value(cx, &job->plan, b->type, b->value, types->right, &b->value));
        RF_TRY(rf_vector_repeat(cx, &job->plan, types->right, b->value, 1, &constant));
    }
    rf_builder *builder;
    RF_TRY(rf_job_builder(job, types->result, result_storage(a, second), &builder));
    for (rf_walk walk = {.series = {a, second}}; rf_walk_next(job, &walk);) {
        rf_column args[2], result;
        RF_TRY(cast_window(job, &walk, 0, types->left, &args[0]));
        if (second)
            RF_TRY(cast_window(job, &walk, 1, types->right, &args[1]));
        else if (b)
            RF_TRY(rf_column_constant(cx, &job->scratch, &constant, walk.row_count, &args[1]));
        RF_TRY(rf_apply(cx, &job->scratch, &bound, args, b ? 2 : 1, NULL, &result));
        RF_TRY(rf_builder_append(cx, builder, &result));
    }
    return rf_job_build(job, builder);
}

/* The place of `op` in a list of names that are separated by one space. */
static rf_status find_operator(rf_job *job, const char *names, const char *op, int *out) {
    op = op ? op : "";
    *out = 0;
    for (const char *name = names; *name; ++*out) {
        const size_t size = strcspn(name, " ");
        if (strlen(op) == size && memcmp(op, name, size) == 0)
            return RF_OK;
        name += size + (name[size] == ' ');
    }
    return RF_FAIL(&job->cx, RF_ERROR_INVALID, "the operator \"%.20s\" is not one of %s", op,
                   names);
}

static rf_status compare(rf_job *job, const rf_series *a, const char *name, const rf_series *series,
                         const rf_scalar *scalar) {
    int found;
    operand b;
    RF_TRY(find_operator(job, "= != < <= > >=", name, &found));
    RF_TRY(read_operand(job, a, series, scalar, &b));
    rf_comparison op = found;
    const rf_type *type = a->model.type;
    if (scalar && (b.value.is_null || rf_restate_comparison(type, &op, b.type, &b.value)))
        b.type = type;
    else
        RF_TRY(rf_common_type(&job->cx, &job->plan, type, b.type, &type));
    return apply(job, &rf_function_compare[op], &(rf_signature){type, type, &rf_type_bool}, a, &b);
}

rf_status rf_series_compare(const rf_series *a, const char *op, const rf_series *b, rf_series **out,
                            rf_error *error) {
    RF_RUN_JOB(a, compare(&job, a, op, b, NULL), out, error);
}

rf_status rf_series_compare_scalar(const rf_series *a, const char *op, rf_scalar b, rf_series **out,
                                   rf_error *error) {
    RF_RUN_JOB(a, compare(&job, a, op, NULL, &b), out, error);
}

static rf_status arithmetic(rf_job *job, const rf_series *a, const char *name,
                            const rf_series *series, const rf_scalar *scalar) {
    int op;
    operand b;
    rf_signature types;
    RF_TRY(find_operator(job, "+ - * /", name, &op));
    RF_TRY(read_operand(job, a, series, scalar, &b));
    RF_TRY(rf_arithmetic_types(&job->cx, &job->plan, op, a->model.type, b.type, &types));
    return apply(job, &rf_function_arithmetic[op], &types, a, &b);
}

rf_status rf_series_arithmetic(const rf_series *a, const char *op, const rf_series *b,
                               rf_series **out, rf_error *error) {
    RF_RUN_JOB(a, arithmetic(&job, a, op, b, NULL), out, error);
}

rf_status rf_series_arithmetic_scalar(const rf_series *a, const char *op, rf_scalar b,
                                      rf_series **out, rf_error *error) {
    RF_RUN_JOB(a, arithmetic(&job, a, op, NULL, &b), out, error);
}

static rf_status is_null(rf_job *job, const rf_series *series) {
    const rf_signature types = {.left = series->model.type, .result = &rf_type_bool};
    return apply(job, &rf_function_is_null, &types, series, NULL);
}

rf_status rf_series_is_null(const rf_series *series, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, is_null(&job, series), out, error);
}

/* Reductions */

static rf_status fold(rf_job *job, const rf_series *series, rf_aggregate_id id, rf_vector *out) {
    rf_context *cx = &job->cx;
    rf_aggregate aggregate;
    RF_TRY(rf_aggregate_bind(cx, &job->plan, id, series->model.type, &aggregate));
    rf_states states = rf_states_make(&job->plan, aggregate.accumulator, series->model.type);
    RF_TRY(rf_states_reserve(cx, &states, 1));
    for (rf_walk walk = {.series = {series}}; rf_walk_next(job, &walk);) {
        const rf_selection all = rf_select_all(walk.row_count);
        rf_column column;
        rf_grouping grouping;
        RF_TRY(rf_walk_column(job, &walk, 0, &column));
        RF_TRY(rf_group_rows(cx, &job->scratch, NULL, NULL, 0, &all, &grouping));
        RF_TRY(rf_fold(cx, &job->scratch, &grouping, &column, &states));
    }
    return aggregate.finish(cx, &job->plan, &aggregate, &states, 0, 1, out);
}

static rf_status reduce(rf_job *job, const rf_series *series, rf_aggregate_id id) {
    rf_vector value;
    rf_builder *builder;
    RF_TRY(fold(job, series, id, &value));
    RF_TRY(rf_job_builder(job, value.type, (rf_storage){0}, &builder));
    RF_TRY(rf_builder_append_vector(&job->cx, builder, &value));
    return rf_job_build(job, builder);
}

static rf_status count(rf_job *job, const rf_series *series, bool of_nulls, int64_t *out) {
    rf_vector value;
    RF_TRY(fold(job, series, RF_AGGREGATE_COUNT, &value));
    const int64_t valid = (int64_t)rf_vector_get(&value, 0).integer;
    *out = of_nulls ? series->row_count - valid : valid;
    return RF_OK;
}

rf_status rf_series_count(const rf_series *series, int64_t *out, rf_error *error) {
    RF_RUN_JOB(series, count(&job, series, false, out), NULL, error);
}

rf_status rf_series_null_count(const rf_series *series, int64_t *out, rf_error *error) {
    RF_RUN_JOB(series, count(&job, series, true, out), NULL, error);
}

rf_status rf_series_sum(const rf_series *series, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, reduce(&job, series, RF_AGGREGATE_SUM), out, error);
}

rf_status rf_series_min(const rf_series *series, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, reduce(&job, series, RF_AGGREGATE_MIN), out, error);
}

rf_status rf_series_max(const rf_series *series, rf_series **out, rf_error *error) {
    RF_RUN_JOB(series, reduce(&job, series, RF_AGGREGATE_MAX), out, error);
}
