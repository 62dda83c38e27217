/* What the files of typing.h share. Each operator or function has a rule, which casts the arguments
 * of a call and builds its expression. */
#ifndef RF_EXEC_EXPR_TYPING_RULES_H
#define RF_EXEC_EXPR_TYPING_RULES_H

#include "exec/expr/typing.h"
#include "kernels/functions/builtin.h"
#include "kernels/functions/rescale.h"

/* A call that is being typed. */
typedef struct rf_site {
    rf_context *cx;
    rf_arena *arena;
    const char *name;
    int variant;          /* tells the names that share a rule apart */
    const rf_expr **args; /* the rule may change them */
    int count;
} rf_site;

typedef rf_status rf_rule(rf_site *site, const rf_expr **out);

/* typing_compare.c */
rf_rule rf_rule_compare, rf_rule_between, rf_rule_in, rf_rule_not, rf_rule_nullif;
/* typing_arithmetic.c */
rf_rule rf_rule_arithmetic, rf_rule_division, rf_rule_rounding;
/* typing_builtin.c */
rf_rule rf_rule_builtin;

static inline bool rf_expr_is_constant(const rf_expr *expr) {
    return expr->kind == RF_EXPR_CONSTANT;
}

static inline bool rf_expr_is_null(const rf_expr *expr) {
    return rf_expr_is_constant(expr) && expr->constant.is_null;
}

static inline bool rf_expr_is_string_literal(const rf_expr *expr) {
    return expr->is_literal && expr->type->id == RF_TYPE_STRING;
}

RF_MUST_CHECK rf_status rf_site_cast(const rf_site *site, int arg, const rf_type *type);
/* If one of the first two arguments is an integer literal that fits the other's integer type, gives
 * it that type. */
RF_MUST_CHECK rf_status rf_site_adapt(const rf_site *site);
/* The call of `function`, or of the built-in one with the site's name, on the arguments as they
 * are.
 */
RF_MUST_CHECK rf_status rf_site_call(const rf_site *site, const rf_function *function,
                                     const rf_type *type, const rf_expr **out);
RF_MUST_CHECK rf_status rf_site_builtin(const rf_site *site, const rf_type *type,
                                        const rf_expr **out);
/* Casts the arguments as the built-in function's parameters ask. */
RF_MUST_CHECK rf_status rf_site_fit(const rf_site *site);
/* Fails unless there are from `fewest` to `most` arguments. */
RF_MUST_CHECK rf_status rf_site_expect(const rf_site *site, int fewest, int most);
/* rf_expr_call for two arguments. */
RF_MUST_CHECK rf_status rf_site_pair(const rf_site *site, const char *name, const rf_expr *a,
                                     const rf_expr *b, const rf_expr **out);

#endif
