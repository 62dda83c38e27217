/* Expressions as SQL text, for plans. */
#include <string.h>

#include "exec/expr/expr.h"
#include "kernels/base/format.h"

static void describe_operand(const rf_expr *expr, const rf_field *fields, rf_text *out);

static void describe_list(const rf_expr *expr, const rf_field *fields, rf_text *out) {
    for (int i = 0; i < expr->arg_count; i++) {
        rf_text_printf(out, "%s", i ? ", " : "");
        rf_expr_describe(expr->args[i], fields, out);
    }
}

static void describe_joined(const rf_expr *expr, const char *joint, const rf_field *fields,
                            rf_text *out) {
    for (int i = 0; i < expr->arg_count; i++) {
        if (i > 0)
            rf_text_printf(out, " %s ", joint);
        describe_operand(expr->args[i], fields, out);
    }
}

static void describe_bound(const char *relation, const rf_type *type, rf_i128 bound, rf_text *out) {
    rf_text_printf(out, " %s ", relation);
    rf_format_quoted(out, type, &(rf_value){.integer = bound});
}

/* A bound at the end of the type's own range says nothing, and is left out. */
static void describe_range(const rf_expr *expr, const rf_field *fields, rf_text *out) {
    const rf_range *range = expr->options;
    const rf_type *type = expr->args[0]->type;
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    describe_operand(expr->args[0], fields, out);
    if (range->low > range->high || range->low > max || range->high < min) {
        rf_text_printf(out, " in ()");
    } else if (range->low == range->high) {
        describe_bound("=", type, range->low, out);
    } else if (range->low > min && range->high < max) {
        describe_bound("between", type, range->low, out);
        describe_bound("and", type, range->high, out);
    } else if (range->low > min) {
        describe_bound(">=", type, range->low, out);
    } else {
        describe_bound("<=", type, range->high < max ? range->high : max, out);
    }
}

static bool is_infix(const rf_expr *call) {
    const char *name = call->function->name;
    return call->arg_count == 2 && !call->function->describe &&
           (!strchr("abcdefghijklmnopqrstuvwxyz_", name[0] | ' ') || strchr(name, ' ') ||
            strcmp(name, "like") == 0 || strcmp(name, "ilike") == 0);
}

static bool is_postfix(const rf_expr *call) {
    return call->function == &rf_function_is_null || call->function == &rf_function_is_not_null;
}

static void describe_call(const rf_expr *expr, const rf_field *fields, rf_text *out) {
    const rf_function *function = expr->function;
    if (function == &rf_function_range) {
        describe_range(expr, fields, out);
    } else if (is_infix(expr)) {
        describe_joined(expr, function->name, fields, out);
    } else if (is_postfix(expr)) {
        describe_operand(expr->args[0], fields, out);
        rf_text_printf(out, " %s", function->name);
    } else {
        rf_text_printf(out, "%s(", function->name);
        describe_list(expr, fields, out);
        if (strcmp(function->name, "cast") == 0 || strcmp(function->name, "try_cast") == 0)
            rf_text_printf(out, " as %s", rf_type_name(expr->type).text);
        else if (function->describe)
            function->describe(expr->options, out);
        rf_text_printf(out, ")");
    }
}

static void describe_operand(const rf_expr *expr, const rf_field *fields, rf_text *out) {
    const bool is_loose = expr->kind == RF_EXPR_AND || expr->kind == RF_EXPR_OR ||
                          (expr->kind == RF_EXPR_CALL && (expr->function == &rf_function_range ||
                                                          is_infix(expr) || is_postfix(expr)));
    rf_text_printf(out, "%s", is_loose ? "(" : "");
    rf_expr_describe(expr, fields, out);
    rf_text_printf(out, "%s", is_loose ? ")" : "");
}

void rf_expr_describe(const rf_expr *expr, const rf_field *fields, rf_text *out) {
    switch (expr->kind) {
    case RF_EXPR_COLUMN: rf_text_printf(out, "%s", fields[expr->column].name); break;
    case RF_EXPR_CONSTANT: rf_format_quoted(out, expr->type, &expr->constant); break;
    case RF_EXPR_CALL: describe_call(expr, fields, out); break;
    case RF_EXPR_AND: describe_joined(expr, "and", fields, out); break;
    case RF_EXPR_OR: describe_joined(expr, "or", fields, out); break;
    case RF_EXPR_COALESCE:
        rf_text_printf(out, "coalesce(");
        describe_list(expr, fields, out);
        rf_text_printf(out, ")");
        break;
    case RF_EXPR_CASE:
        rf_text_printf(out, "case");
        for (int i = 0; i < expr->arg_count; i++) {
            rf_text_printf(out, " %s ", i % 2 ? "then" : i + 1 < expr->arg_count ? "when" : "else");
            rf_expr_describe(expr->args[i], fields, out);
        }
        rf_text_printf(out, " end");
        break;
    }
}
