/* Typed expressions over the columns of a batch. They are immutable trees in an arena, and every
 * operand already has the type that its function takes. */
#ifndef RF_EXEC_EXPR_EXPR_H
#define RF_EXEC_EXPR_EXPR_H

#include "kernels/base/text.h"
#include "kernels/compute/function.h"

typedef enum rf_expr_kind {
    RF_EXPR_COLUMN,
    RF_EXPR_CONSTANT,
    RF_EXPR_CALL,
    /* In these four, earlier arguments decide in which rows a later one may raise an error. */
    RF_EXPR_AND,     /* two or more booleans */
    RF_EXPR_OR,      /* two or more booleans */
    RF_EXPR_CASE,    /* condition, value, condition, value, ..., and the value for else */
    RF_EXPR_COALESCE /* one or more values */
} rf_expr_kind;

typedef struct rf_expr {
    rf_expr_kind kind;
    const rf_type *type;
    int arg_count;
    const struct rf_expr *const *args;
    int column;                  /* RF_EXPR_COLUMN */
    rf_value constant;           /* RF_EXPR_CONSTANT */
    const rf_function *function; /* RF_EXPR_CALL, which has at least one argument */
    const void *options;
    size_t options_size; /* two calls are equal only if these bytes of their options are */
    uint64_t hash;       /* equal for equal expressions */
    bool is_literal; /* a constant written in the query, whose type adapts to the other operand */
    bool needs_rows; /* a function in it does */
    int depth;       /* of the tree */
    int64_t size;    /* its nodes, counting a shared subtree each time; saturates */
} rf_expr;

/* Copies `model`, with its argument list, into `arena` and fills in the hash, depth and size.
 * It checks no types.
 */
RF_MUST_CHECK rf_status rf_expr_make(rf_context *cx, rf_arena *arena, const rf_expr *model,
                                     const rf_expr **out);
bool rf_expr_equal(const rf_expr *a, const rf_expr *b);
/* The encodings that its value may have over columns of these fields. */
unsigned rf_expr_encodings(const rf_expr *expr, const rf_field *fields);
/* Sets read[c] for each column c that it refers to. */
void rf_expr_mark_columns(const rf_expr *expr, bool *read);
/* Sets needed[c] for each column c whose rows a function in it needs. */
void rf_expr_mark_row_columns(const rf_expr *expr, bool *needed);
/* Writes it as SQL, for plans. */
void rf_expr_describe(const rf_expr *expr, const rf_field *fields, rf_text *out);

#endif
