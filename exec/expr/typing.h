/* What SQL means: constructors that check types, insert casts and fold constants.
 *
 * Result types and edge cases are DuckDB's; docs/sql.md has the rules. A literal adapts to what it
 * meets, and a comparison with a constant changes the constant, never the column. A constant
 * expression that raises an error is left unfolded, to raise it only if a row reaches it.
 *
 * Messages name the cause but no place in the query: the caller knows that. */
#ifndef RF_EXEC_EXPR_TYPING_H
#define RF_EXEC_EXPR_TYPING_H

#include "exec/expr/expr.h"
#include "kernels/functions/types.h"

/* NULLIF, and BETWEEN or IN with operands that are not constants, repeat their first operand. */
enum { RF_MAX_REPEATED_TERMS = 100000 };

/* Leaves. Text is copied; types are not. */

/* Fails for a type that Runfold cannot read. */
RF_MUST_CHECK rf_status rf_expr_column(rf_context *cx, rf_arena *arena, int column,
                                       const rf_type *type, const rf_expr **out);
/* A constant that keeps its type, such as TRUE, or NULL with rf_type_null. */
RF_MUST_CHECK rf_status rf_expr_constant(rf_context *cx, rf_arena *arena, const rf_type *type,
                                         rf_value value, const rf_expr **out);
/* Literals, which adapt. `12` is an integer, `1.50` a decimal and `1e3` a float; a sign may lead.
 * DATE '2020-01-31' is a cast of a string literal. */
RF_MUST_CHECK rf_status rf_expr_integer(rf_context *cx, rf_arena *arena, int64_t value,
                                        const rf_expr **out);
RF_MUST_CHECK rf_status rf_expr_number(rf_context *cx, rf_arena *arena, const char *text,
                                       int64_t size, const rf_expr **out);
RF_MUST_CHECK rf_status rf_expr_string(rf_context *cx, rf_arena *arena, const char *text,
                                       int64_t size, const rf_expr **out);
/* INTERVAL amount unit, an operand for "+" and "-". Without a unit, `amount` is a string literal
 * such as '1 year 2 days'. rf_part_from_name (calendar.h) tells whether a word is a unit. */
RF_MUST_CHECK rf_status rf_expr_interval(rf_context *cx, rf_arena *arena, const rf_expr *amount,
                                         const char *unit, const rf_expr **out);

/* Operators and functions, by a name in any letter case:
 *
 *     + - * / // % ^ ||           "-" and "+" also take one argument
 *     = <> != < <= > >=           "is distinct from", "is not distinct from"
 *     and, or                     two or more arguments
 *     not, "is null", "is not null", "is true", "is false"
 *     between                     value, low, high
 *     in                          value, item, item, ...
 *     like, ilike                 value, pattern and, optionally, the escape character
 *     case                        condition, value, ..., and the value for ELSE if the count is odd
 *     extract                     the part as a string literal, value
 *     coalesce, substring, round, year, ...: all of docs/sql.md
 *
 * NOT IN, NOT LIKE and so on are "not" of these. An unknown name is RF_ERROR_SQL. */
RF_MUST_CHECK rf_status rf_expr_call(rf_context *cx, rf_arena *arena, const char *name,
                                     const rf_expr *const *args, int arg_count,
                                     const rf_expr **out);
bool rf_function_exists(const char *name);
/* The names, counting from 0, for suggestions; NULL after the last. */
const char *rf_function_name_at(int index);

/* CAST and TRY_CAST. rf_type_from_name (types.h) reads a type's name. */
RF_MUST_CHECK rf_status rf_expr_cast(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                                     const rf_type *type, const rf_expr **out);
RF_MUST_CHECK rf_status rf_expr_try_cast(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                                         const rf_type *type, const rf_expr **out);
/* As a boolean, for WHERE, HAVING and ON. */
RF_MUST_CHECK rf_status rf_expr_condition(rf_context *cx, rf_arena *arena, const rf_expr *expr,
                                          const rf_expr **out);
/* Casts each of `exprs`, in place, to their common type: for a join's keys, or lag's default. */
RF_MUST_CHECK rf_status rf_expr_unify(rf_context *cx, rf_arena *arena, const rf_expr **exprs,
                                      int count);
/* rf_expr_make for a model that is typed already, folded to a constant if its arguments are. */
RF_MUST_CHECK rf_status rf_expr_fold(rf_context *cx, rf_arena *arena, const rf_expr *model,
                                     const rf_expr **out);

/* Questions for the planner. */

/* Whether some row could make it raise an error. If not, it may be computed for any row. */
bool rf_expr_can_fail(const rf_expr *expr);
/* Whether `expr` is a comparison, and if so which. */
bool rf_expr_as_comparison(const rf_expr *expr, rf_comparison *op);
/* Whether `predicate` is true exactly where `*operand`, of a type in an integer lane, lies in
 * `*range`; which is empty if low > high. */
bool rf_expr_as_range(const rf_expr *predicate, const rf_expr **operand, rf_range *range);
/* The opposite, for ranges that the planner has intersected. */
RF_MUST_CHECK rf_status rf_expr_in_range(rf_context *cx, rf_arena *arena, const rf_expr *operand,
                                         rf_range range, const rf_expr **out);

#endif
