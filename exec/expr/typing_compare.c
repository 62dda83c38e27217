/* Comparisons, BETWEEN and IN. A constant ends up on the right and in the other side's own type, so
 * that the test is a range of the stored values. */
#include "exec/expr/typing_rules.h"
#include "kernels/functions/in_list.h"

static const rf_comparison mirrored[] = {RF_EQ, RF_NE, RF_GT, RF_GE, RF_LT, RF_LE};
static const rf_comparison opposite[] = {RF_NE, RF_EQ, RF_GE, RF_GT, RF_LE, RF_LT};

bool rf_expr_as_comparison(const rf_expr *expr, rf_comparison *op) {
    for (*op = RF_EQ; expr->kind == RF_EXPR_CALL && *op <= RF_GE; ++*op)
        if (expr->function == &rf_function_compare[*op])
            return true;
    return false;
}

/* Casts the two arguments, and may change their order and the operator. */
static rf_status prepare(const rf_site *site, rf_comparison *op) {
    const rf_expr **args = site->args;
    if (rf_expr_is_constant(args[0]) && !rf_expr_is_constant(args[1])) {
        const rf_expr *constant = args[0];
        args[0] = args[1];
        args[1] = constant;
        *op = mirrored[*op];
    }
    const rf_type *a = args[0]->type, *b = args[1]->type;
    if (rf_expr_is_string_literal(args[1]) && a->id >= RF_TYPE_TIME && a->id <= RF_TYPE_DURATION) {
        rf_type *fine; /* so that the literal keeps digits that the other side's unit lacks */
        RF_NEW(site->cx, site->arena, fine, 1);
        *fine = (rf_type){.id = a->id,
                          .lane = RF_LANE_I64,
                          .label = a->label,
                          .unit = a->unit == RF_NANOS ? RF_NANOS : RF_MICROS};
        RF_TRY(rf_site_cast(site, 1, b = fine));
    }
    rf_value value = args[1]->constant;
    if (a->id == b->id && a->lane == RF_LANE_STRING)
        return RF_OK;
    if (rf_expr_is_constant(args[1]) && rf_restate_comparison(a, op, b, &value))
        return rf_expr_constant(site->cx, site->arena, a, value, &args[1]);
    for (int i = 0; i < 2; i++) {
        const rf_type *type = args[i]->type, *other = args[1 - i]->type;
        const bool is_scalar = other->id >= RF_TYPE_BOOL && other->id <= RF_TYPE_DURATION;
        if ((type->id == RF_TYPE_STRING && is_scalar && *op <= RF_NE) ||
            (type->id == RF_TYPE_BOOL && rf_type_is_number(other)))
            return rf_site_cast(site, i, other);
    }
    return rf_expr_unify(site->cx, site->arena, args, 2);
}

rf_status rf_rule_compare(rf_site *site, const rf_expr **out) {
    rf_comparison op = (rf_comparison)site->variant;
    RF_TRY(prepare(site, &op));
    return rf_site_call(site, &rf_function_compare[op], &rf_type_bool, out);
}

static rf_status compare(const rf_site *site, rf_comparison op, const rf_expr *a, const rf_expr *b,
                         const rf_expr **out) {
    const rf_expr *args[] = {a, b};
    return rf_rule_compare(&(rf_site){site->cx, site->arena, site->name, (int)op, args, 2}, out);
}

/* Values are totally ordered, NaN too, so the negation of a comparison is another. */
rf_status rf_rule_not(rf_site *site, const rf_expr **out) {
    RF_TRY(rf_expr_condition(site->cx, site->arena, site->args[0], site->args));
    const rf_expr *arg = site->args[0];
    rf_comparison op;
    if (rf_expr_as_comparison(arg, &op))
        return compare(site, opposite[op], arg->args[0], arg->args[1], out);
    return rf_site_call(site, &rf_function_not, &rf_type_bool, out);
}

bool rf_expr_as_range(const rf_expr *predicate, const rf_expr **operand, rf_range *range) {
    rf_comparison op;
    if (predicate->kind == RF_EXPR_CALL && predicate->function == &rf_function_range) {
        *operand = predicate->args[0];
        *range = *(const rf_range *)predicate->options;
        return true;
    }
    if (!rf_expr_as_comparison(predicate, &op) || op == RF_NE)
        return false;
    const int side = rf_expr_is_constant(predicate->args[1]);
    const rf_expr *constant = predicate->args[side];
    if (!rf_expr_is_constant(constant) || constant->constant.is_null ||
        !rf_type_is_counted(constant->type))
        return false;
    op = side ? op : mirrored[op];
    *operand = predicate->args[1 - side];
    rf_type_range(constant->type, &range->low, &range->high);
    if (op != RF_LT && op != RF_LE)
        range->low = constant->constant.integer + (op == RF_GT);
    if (op != RF_GT && op != RF_GE)
        range->high = constant->constant.integer - (op == RF_LT);
    return true;
}

rf_status rf_expr_in_range(rf_context *cx, rf_arena *arena, const rf_expr *operand, rf_range range,
                           const rf_expr **out) {
    rf_i128 min, max;
    rf_type_range(operand->type, &min, &max);
    const bool is_empty = range.low > range.high || range.low > max || range.high < min;
    if (is_empty || range.low <= min || range.high >= max || range.low == range.high) {
        const rf_comparison op = is_empty                  ? RF_LT
                                 : range.low == range.high ? RF_EQ
                                 : range.low <= min        ? RF_LE
                                                           : RF_GE;
        const rf_i128 high = range.high < max ? range.high : max;
        const rf_value edge = {.integer = op == RF_LT ? min : op == RF_LE ? high : range.low};
        const rf_expr *constant;
        RF_TRY(rf_expr_constant(cx, arena, operand->type, edge, &constant));
        return compare(&(rf_site){.cx = cx, .arena = arena}, op, operand, constant, out);
    }
    rf_range *options;
    RF_NEW(cx, arena, options, 1);
    *options = range;
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = &rf_type_bool,
                           .arg_count = 1,
                           .args = &operand,
                           .function = &rf_function_range,
                           .options = options,
                           .options_size = sizeof *options};
    return rf_expr_fold(cx, arena, &model, out);
}

/* Counts nodes, each time they occur, but stops when `*room` has run out. */
static void take_room(const rf_expr *expr, int64_t *room) {
    --*room;
    for (int i = 0; i < expr->arg_count && *room >= 0; i++)
        take_room(expr->args[i], room);
}

/* A rule that writes its first argument several times would, if nested, double the tree each time.
 */
static rf_status allow_copies(const rf_site *site, int copies) {
    int64_t room = RF_MAX_REPEATED_TERMS / copies;
    take_room(site->args[0], &room);
    if (room >= 0 || site->args[0]->arg_count == 0)
        return RF_OK;
    return RF_FAIL(site->cx, RF_ERROR_LIMIT,
                   "%s would repeat more than %d terms; compute its first operand in a subquery",
                   site->name, RF_MAX_REPEATED_TERMS);
}

rf_status rf_rule_between(rf_site *site, const rf_expr **out) {
    const rf_expr *above, *below, *operand, *other;
    rf_range from, to;
    RF_TRY(compare(site, RF_GE, site->args[0], site->args[1], &above));
    RF_TRY(compare(site, RF_LE, site->args[0], site->args[2], &below));
    if (rf_expr_as_range(above, &operand, &from) && rf_expr_as_range(below, &other, &to) &&
        operand == site->args[0] && other == operand) {
        const rf_range both = {from.low > to.low ? from.low : to.low,
                               from.high < to.high ? from.high : to.high};
        return rf_expr_in_range(site->cx, site->arena, operand, both, out);
    }
    RF_TRY(allow_copies(site, 2));
    return rf_site_pair(site, "and", above, below, out);
}

rf_status rf_rule_nullif(rf_site *site, const rf_expr **out) {
    const rf_expr *args[] = {NULL, NULL, site->args[0]};
    RF_TRY(allow_copies(site, 2));
    RF_TRY(compare(site, RF_EQ, site->args[0], site->args[1], &args[0]));
    RF_TRY(rf_expr_constant(site->cx, site->arena, args[2]->type, (rf_value){.is_null = true},
                            &args[1]));
    return rf_expr_call(site->cx, site->arena, "case", args, 3, out);
}

/* The items of IN: the constants that one operand can be looked up in, and a test for each other.
 */
typedef struct split_list {
    const rf_expr *operand;
    rf_value *values;
    int value_count;
    const rf_expr **tests;
    int test_count;
    bool has_null;
} split_list;

static rf_status add_item(const rf_site *site, const rf_expr *item, split_list *list) {
    const rf_expr *args[] = {site->args[0], item};
    const rf_site pair = {site->cx, site->arena, site->name, RF_EQ, args, 2};
    rf_comparison op = RF_EQ;
    if (rf_expr_is_null(item) && list->has_null)
        return RF_OK;
    list->has_null |= rf_expr_is_null(item);
    RF_TRY(prepare(&pair, &op));
    if (op != RF_EQ && rf_expr_is_constant(item) && list->value_count + list->test_count > 0)
        return RF_OK; /* no value of the operand's type equals it */
    if (op == RF_EQ && rf_expr_is_constant(args[1]) && !rf_expr_is_null(args[1]) &&
        (!list->operand || rf_type_equal(list->operand->type, args[0]->type)) &&
        rf_expr_is_constant(item) && !rf_expr_is_constant(args[0])) {
        list->operand = args[0];
        list->values[list->value_count++] = args[1]->constant;
        return RF_OK;
    }
    return rf_site_call(&pair, &rf_function_compare[op], &rf_type_bool,
                        &list->tests[list->test_count++]);
}

static rf_status test_values(const rf_site *site, const split_list *list, const rf_expr **out) {
    const rf_type *type = list->operand->type;
    if (list->value_count == 1) {
        RF_TRY(rf_expr_constant(site->cx, site->arena, type, list->values[0], out));
        return compare(site, RF_EQ, list->operand, *out, out);
    }
    rf_bound_function bound;
    size_t size;
    RF_TRY(rf_in_list_bind(site->cx, site->arena, type, list->values, list->value_count, &bound,
                           &size));
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = bound.type,
                           .arg_count = 1,
                           .args = &list->operand,
                           .function = bound.function,
                           .options = bound.options,
                           .options_size = size};
    return rf_expr_make(site->cx, site->arena, &model, out);
}

rf_status rf_rule_in(rf_site *site, const rf_expr **out) {
    split_list list = {0};
    RF_NEW(site->cx, site->arena, list.values, site->count);
    RF_NEW(site->cx, site->arena, list.tests, site->count);
    for (int i = 1; i < site->count; i++)
        RF_TRY(add_item(site, site->args[i], &list));
    if (list.value_count > 0)
        RF_TRY(test_values(site, &list, &list.tests[list.test_count++]));
    RF_TRY(list.test_count > 1 ? allow_copies(site, list.test_count) : RF_OK);
    return rf_expr_call(site->cx, site->arena, "or", list.tests, list.test_count, out);
}
