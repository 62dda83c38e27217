/* Leaves, casts and common types. */
#include <string.h>

#include "exec/expr/typing_rules.h"
#include "kernels/base/parse.h"
#include "kernels/functions/cast.h"

rf_status rf_expr_column(rf_context *cx, rf_arena *arena, int column, const rf_type *type,
                         const rf_expr **out) {
    if (type->id == RF_TYPE_UNSUPPORTED)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "the type %s is not supported",
                       rf_type_name(type).text);
    return rf_expr_make(cx, arena,
                        &(rf_expr){.kind = RF_EXPR_COLUMN, .type = type, .column = column}, out);
}

static rf_status make_constant(rf_context *cx, rf_arena *arena, const rf_type *type, rf_value value,
                               bool is_literal, const rf_expr **out) {
    if (value.is_null || type->id == RF_TYPE_NULL)
        value = (rf_value){.is_null = true};
    else if (type->lane == RF_LANE_STRING)
        RF_NEED(value.string.bytes =
                    rf_arena_text(cx, arena, value.string.bytes, value.string.size));
    const rf_expr model = {
        .kind = RF_EXPR_CONSTANT, .type = type, .constant = value, .is_literal = is_literal};
    return rf_expr_make(cx, arena, &model, out);
}

rf_status rf_expr_constant(rf_context *cx, rf_arena *arena, const rf_type *type, rf_value value,
                           const rf_expr **out) {
    return make_constant(cx, arena, type, value, false, out);
}

rf_status rf_expr_integer(rf_context *cx, rf_arena *arena, int64_t value, const rf_expr **out) {
    const bool is_small = value >= -INT32_MAX && value <= INT32_MAX;
    return make_constant(cx, arena, is_small ? &rf_type_int32 : &rf_type_int64,
                         (rf_value){.integer = value}, true, out);
}

rf_status rf_expr_string(rf_context *cx, rf_arena *arena, const char *text, int64_t size,
                         const rf_expr **out) {
    return make_constant(cx, arena, &rf_type_string, (rf_value){.string = {text, size}}, true, out);
}

rf_status rf_expr_number(rf_context *cx, rf_arena *arena, const char *text, int64_t size,
                         const rf_expr **out) {
    rf_value value = {0};
    if (rf_parse_integer(text, size, &value.integer)) {
        if (value.integer == (int64_t)value.integer)
            return rf_expr_integer(cx, arena, (int64_t)value.integer, out);
        return make_constant(cx, arena, &rf_type_hugeint, value, true, out);
    }
    int64_t digits = 0;
    for (int64_t i = 0; i < size; i++)
        digits += rf_is_digit(text[i]);
    const char *point = memchr(text, '.', (size_t)size);
    if (point && digits <= RF_MAX_PRECISION && !memchr(text, 'e', (size_t)size) &&
        !memchr(text, 'E', (size_t)size)) {
        const int scale = (int)rf_min64(text + size - point - 1, digits);
        const rf_type *type;
        RF_TRY(rf_type_decimal(cx, arena, (int)digits, scale, &type));
        if (rf_parse_decimal(text, size, '.', (int)digits, scale, &value.integer))
            return make_constant(cx, arena, type, value, true, out);
    }
    if (!rf_parse_double(text, size, '.', &value.real))
        return RF_FAIL(cx, RF_ERROR_SQL, "%.*s is not a number that a double can hold",
                       (int)rf_min64(size, 80), text);
    return make_constant(cx, arena, &rf_type_float64, value, true, out);
}

static rf_status make_cast(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                           const rf_type *type, bool or_null, const rf_expr **out) {
    if (rf_type_equal(expr->type, type)) {
        *out = expr;
        return expr->is_literal ? rf_expr_constant(cx, arena, type, expr->constant, out) : RF_OK;
    }
    rf_bound_function cast;
    RF_TRY(rf_cast_bind(cx, expr->type, type, or_null, &cast));
    const rf_site site = {.cx = cx, .arena = arena, .args = &expr, .count = 1};
    return rf_site_call(&site, cast.function, type, out);
}

rf_status rf_expr_cast(rf_context *cx, rf_arena *arena, const rf_expr *expr, const rf_type *type,
                       const rf_expr **out) {
    return make_cast(cx, arena, expr, type, false, out);
}

rf_status rf_expr_try_cast(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                           const rf_type *type, const rf_expr **out) {
    return make_cast(cx, arena, expr, type, true, out);
}

rf_status rf_expr_condition(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                            const rf_expr **out) {
    if (expr->type->id > RF_TYPE_DECIMAL && expr->type->id != RF_TYPE_STRING)
        return RF_FAIL(cx, RF_ERROR_TYPE, "a condition must be a boolean, not %s",
                       rf_type_name(expr->type).text);
    return rf_expr_cast(cx, arena, expr, &rf_type_bool, out);
}

rf_status rf_site_cast(const rf_site *site, int arg, const rf_type *type) {
    return rf_expr_cast(site->cx, site->arena, site->args[arg], type, &site->args[arg]);
}

/* Whether `expr` is an integer literal that `type`, an integer type, holds. */
static bool fits_as_integer(const rf_expr *expr, const rf_type *type) {
    if (!expr->is_literal || !rf_type_is_whole(expr->type) || type->id != RF_TYPE_INTEGER)
        return false;
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    return expr->constant.integer >= min && expr->constant.integer <= max;
}

rf_status rf_site_adapt(const rf_site *site) {
    for (int i = 0; i < 2; i++) {
        const rf_expr *other = site->args[1 - i];
        if (!other->is_literal && fits_as_integer(site->args[i], other->type))
            return rf_site_cast(site, i, other->type);
    }
    return RF_OK;
}

rf_status rf_expr_unify(rf_context *cx, rf_arena *arena, const rf_expr **exprs, int count) {
    const rf_type *type = &rf_type_null;
    bool any_string = false;
    for (int i = 0; i < count; i++) {
        /* From left to right: a literal that has met anything is an ordinary integer. */
        const rf_expr *next = exprs[i];
        const bool after_literal = i == 1 && exprs[0]->is_literal;
        any_string |= rf_expr_is_string_literal(next);
        if (rf_expr_is_string_literal(next))
            continue;
        if (after_literal && !next->is_literal && fits_as_integer(exprs[0], next->type))
            type = next->type;
        else if (after_literal || !fits_as_integer(next, type))
            RF_TRY(rf_common_type(cx, arena, type, next->type, &type));
    }
    if (any_string && type->id == RF_TYPE_NULL)
        type = &rf_type_string;
    if (any_string && type->id == RF_TYPE_BINARY)
        type = &rf_type_binary; /* a literal need not have a fixed size */
    for (int i = 0; i < count; i++)
        RF_TRY(rf_expr_cast(cx, arena, exprs[i], type, &exprs[i]));
    return RF_OK;
}
