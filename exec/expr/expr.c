/* Making expressions, and questions about them that need no data. */
#include "exec/expr/expr.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The bytes that tell one constant from another of its type. */
static rf_string constant_bytes(const rf_expr *expr) {
    const rf_value *value = &expr->constant;
    if (expr->kind != RF_EXPR_CONSTANT || value->is_null)
        return (rf_string){"", 0};
    if (expr->type->lane == RF_LANE_STRING)
        return value->string;
    return (rf_string){(const char *)&value->integer, rf_lane_is_float(expr->type->lane) ? 8 : 16};
}

static rf_string option_bytes(const rf_expr *expr) {
    return (rf_string){expr->options_size ? expr->options : "", (int64_t)expr->options_size};
}

static uint64_t hash_node(const rf_expr *expr) {
    const rf_string bytes = expr->kind == RF_EXPR_CALL ? option_bytes(expr) : constant_bytes(expr);
    uint64_t words[4] = {(uint64_t)expr->kind << 8 | expr->type->id,
                         expr->kind == RF_EXPR_COLUMN ? (uint64_t)expr->column
                                                      : (uintptr_t)expr->function,
                         XXH3_64bits(bytes.bytes, (size_t)bytes.size)};
    for (int i = 0; i < expr->arg_count; i++) {
        words[3] = expr->args[i]->hash;
        words[2] = XXH3_64bits(&words[2], 16);
    }
    return XXH3_64bits(words, 24);
}

rf_status rf_expr_make(rf_context *cx, rf_arena *arena, const rf_expr *model, const rf_expr **out) {
    rf_expr *expr;
    const rf_expr **args;
    RF_NEW(cx, arena, expr, 1);
    RF_NEED(args = rf_arena_objects(cx, arena, model->arg_count, sizeof(const rf_expr *)));
    *expr = *model;
    expr->args = args;
    expr->depth = 1;
    expr->size = 1;
    expr->needs_rows = expr->kind == RF_EXPR_CALL && expr->function->needs_rows;
    for (int i = 0; i < model->arg_count; i++) {
        args[i] = model->args[i];
        expr->depth = (int)rf_max64(expr->depth, args[i]->depth + 1);
        expr->size = rf_min64(expr->size + args[i]->size, INT64_MAX / 2);
        expr->needs_rows = expr->needs_rows || args[i]->needs_rows;
    }
    expr->hash = hash_node(expr);
    *out = expr;
    return RF_OK;
}

bool rf_expr_equal(const rf_expr *a, const rf_expr *b) {
    if (a == b)
        return true;
    if (a->hash != b->hash || a->kind != b->kind || a->arg_count != b->arg_count ||
        !rf_type_equal(a->type, b->type))
        return false;
    if (a->kind == RF_EXPR_COLUMN)
        return a->column == b->column;
    if (a->kind == RF_EXPR_CONSTANT)
        return a->constant.is_null == b->constant.is_null &&
               rf_string_equal(constant_bytes(a), constant_bytes(b));
    if (a->function != b->function || !rf_string_equal(option_bytes(a), option_bytes(b)))
        return false;
    for (int i = 0; i < a->arg_count; i++)
        if (!rf_expr_equal(a->args[i], b->args[i]))
            return false;
    return true;
}

/* A result has runs where all of its arguments do, and may have rows where any does. */
unsigned rf_expr_encodings(const rf_expr *expr, const rf_field *fields) {
    if (expr->kind == RF_EXPR_COLUMN)
        return fields[expr->column].encodings;
    if (expr->needs_rows)
        return RF_FLAT;
    unsigned any = 0;
    bool all_have_runs = true;
    for (int i = 0; i < expr->arg_count; i++) {
        const unsigned encodings = rf_expr_encodings(expr->args[i], fields);
        any |= encodings;
        all_have_runs = all_have_runs && encodings & RF_ANY_RUNS;
    }
    return (any & (RF_FLAT | RF_DICTIONARY) ? RF_FLAT | (any & RF_DICTIONARY) : 0) |
           (all_have_runs ? RF_RUNS | (any & RF_DICTIONARY_RUNS) : 0);
}

void rf_expr_mark_columns(const rf_expr *expr, bool *read) {
    if (expr->kind == RF_EXPR_COLUMN)
        read[expr->column] = true;
    for (int i = 0; i < expr->arg_count; i++)
        rf_expr_mark_columns(expr->args[i], read);
}

void rf_expr_mark_row_columns(const rf_expr *expr, bool *needed) {
    if (expr->kind == RF_EXPR_CALL && expr->function->needs_rows)
        rf_expr_mark_columns(expr, needed);
    else
        for (int i = 0; expr->needs_rows && i < expr->arg_count; i++)
            rf_expr_mark_row_columns(expr->args[i], needed);
}
