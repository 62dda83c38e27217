/* Arithmetic, rounding and intervals.
 *
 * An interval of days or less is a duration. Months have no fixed length, and so no type: an
 * interval that has some is a call that cannot be computed, which + and - take apart. */
#include <string.h>

#include "exec/expr/typing_rules.h"
#include "kernels/base/parse.h"

static rf_status refuse_months(rf_context *cx, rf_arena *arena, const rf_call *call,
                               rf_vector *out) {
    (void)arena, (void)call, (void)out;
    return RF_FAIL(cx, RF_ERROR_UNSUPPORTED,
                   "an interval of months or years is supported only "
                   "where it is added to a date or a timestamp");
}

/* (months, duration) */
static const rf_function with_months = {
    .name = "interval", .kernel = refuse_months, .needs_rows = true};

static bool has_months(const rf_expr *expr) {
    return expr->kind == RF_EXPR_CALL && expr->function == &with_months;
}

static rf_status join_interval(const rf_site *site, const rf_expr *months, const rf_expr *rest,
                               const rf_expr **out) {
    const rf_expr *args[] = {months, rest};
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = &rf_type_duration,
                           .arg_count = 2,
                           .args = args,
                           .function = &with_months};
    return rf_expr_make(site->cx, site->arena, &model, out);
}

static rf_status make_interval(rf_site *site, const rf_expr *months, rf_i128 micros,
                               const rf_expr **out) {
    if (micros != (int64_t)micros)
        return RF_FAIL(site->cx, RF_ERROR_OVERFLOW,
                       "the interval is longer than 2^63 microseconds");
    RF_TRY(rf_expr_constant(site->cx, site->arena, &rf_type_duration, (rf_value){.integer = micros},
                            out));
    return months ? join_interval(site, months, *out, out) : RF_OK;
}

static rf_status interval_from_text(rf_site *site, const rf_expr *amount, const rf_expr **out) {
    const bool is_text = rf_expr_is_constant(amount) && !rf_expr_is_null(amount) &&
                         amount->type->id == RF_TYPE_STRING;
    const rf_string text = is_text ? amount->constant.string : (rf_string){"", 0};
    const rf_expr *months = NULL;
    int64_t month_count;
    rf_i128 nanos;
    if (!rf_parse_interval(text.bytes, text.size, &month_count, &nanos))
        return RF_FAIL(site->cx, RF_ERROR_VALUE,
                       "'%.*s' is not an interval such as '90 days' or '1 year 2 months'",
                       (int)rf_min64(text.size, 80), text.bytes);
    if (month_count)
        RF_TRY(rf_expr_constant(site->cx, site->arena, &rf_type_int64,
                                (rf_value){.integer = month_count}, &months));
    return make_interval(site, months, nanos / rf_unit_nanos(RF_MICROS), out);
}

rf_status rf_expr_interval(rf_context *cx, rf_arena *arena, const rf_expr *amount, const char *unit,
                           const rf_expr **out) {
    rf_site site = {cx, arena, "interval", 0, &amount, 1};
    rf_part part;
    if (!unit)
        return interval_from_text(&site, amount, out);
    if (!rf_part_from_name(unit, (int64_t)strlen(unit), &part) || part > RF_PART_MICROSECOND)
        return RF_FAIL(cx, RF_ERROR_SQL, "\"%.80s\" is not a unit such as year, month, day or hour",
                       unit);
    if (amount->type->id != RF_TYPE_INTEGER) { /* a fraction is dropped */
        RF_TRY(rf_site_cast(&site, 0, &rf_type_float64));
        RF_TRY(rf_expr_call(cx, arena, "trunc", &amount, 1, &amount));
    }
    RF_TRY(rf_site_cast(&site, 0, &rf_type_int64));
    const rf_expr *one;
    if (part > RF_PART_MONTH) {
        RF_TRY(make_interval(&site, NULL, rf_part_length(part) / rf_unit_nanos(RF_MICROS), &one));
        return rf_site_pair(&site, "*", one, amount, out);
    }
    RF_TRY(rf_expr_integer(cx, arena, rf_part_length(part), &one));
    RF_TRY(rf_site_pair(&site, "*", amount, one, &amount));
    return make_interval(&site, amount, 0, out);
}

static rf_status negate(const rf_site *site, const rf_expr *arg, const rf_expr **out) {
    const rf_expr *other;
    if (arg->is_literal && arg->type->id == RF_TYPE_INTEGER && arg->constant.integer != INT64_MIN)
        return rf_expr_integer(site->cx, site->arena, -(int64_t)arg->constant.integer, out);
    if (has_months(arg)) {
        const rf_expr *args[2];
        for (int i = 0; i < 2; i++)
            RF_TRY(negate(site, arg->args[i], &args[i]));
        return join_interval(site, args[0], args[1], out);
    }
    /* Unlike 0 - x, this gives -0.0. */
    const rf_type *type = arg->type->id == RF_TYPE_NULL ? &rf_type_int64 : arg->type;
    const bool is_real = type->id == RF_TYPE_FLOAT;
    RF_TRY(rf_expr_constant(site->cx, site->arena, type,
                            is_real ? (rf_value){.real = -1} : (rf_value){0}, &other));
    const rf_expr *args[] = {other, arg};
    return rf_site_call(&(rf_site){site->cx, site->arena, site->name, 0, args, 2},
                        &rf_function_arithmetic[is_real ? RF_MULTIPLY : RF_SUBTRACT], type, out);
}

static rf_status type_sign(const rf_site *site, const rf_expr **out) {
    const rf_type *type = site->args[0]->type;
    if (!rf_type_is_number(type) && type->id != RF_TYPE_DURATION && type->id != RF_TYPE_NULL)
        return RF_FAIL(site->cx, RF_ERROR_TYPE, "cannot compute %s%s", site->name,
                       rf_type_name(type).text);
    *out = site->args[0];
    return site->variant == RF_SUBTRACT ? negate(site, site->args[0], out) : RF_OK;
}

/* The months go first, and then the rest. */
static rf_status shift_by_months(const rf_site *site, const rf_expr *moment,
                                 const rf_expr *interval, const rf_expr **out) {
    if (site->variant == RF_SUBTRACT)
        RF_TRY(negate(site, interval, &interval));
    const rf_expr *args[] = {moment, interval->args[0]}, *rest = interval->args[1];
    const rf_site shift = {site->cx, site->arena, "add_months", 0, args, 2};
    rf_signature types;
    RF_TRY(rf_arithmetic_types(site->cx, site->arena, RF_ADD, moment->type, rest->type, &types));
    RF_TRY(rf_site_cast(&shift, 0, types.left));
    RF_TRY(rf_site_builtin(&shift, types.left, out));
    const bool is_all =
        rf_expr_is_constant(rest) && !rf_expr_is_null(rest) && !rest->constant.integer;
    return is_all ? RF_OK : rf_site_pair(site, "+", *out, rest, out);
}

/* A sum or a multiple of intervals with months: the months and the rest are computed apart. */
static rf_status combine_intervals(const rf_site *site, const rf_expr **out) {
    const rf_expr *months[2], *rests[2];
    for (int i = 0; i < 2; i++) {
        const rf_expr *arg = site->args[i];
        months[i] = has_months(arg) ? arg->args[0] : arg;
        rests[i] = has_months(arg) ? arg->args[1] : arg;
        if (months[i]->type->id == RF_TYPE_DURATION)
            RF_TRY(rf_expr_integer(site->cx, site->arena, 0, &months[i]));
    }
    RF_TRY(rf_site_pair(site, site->name, rests[0], rests[1], &rests[0]));
    RF_TRY(rf_site_pair(site, site->name, months[0], months[1], &months[0]));
    RF_TRY(rf_expr_cast(site->cx, site->arena, months[0], &rf_type_int64, &months[0]));
    return join_interval(site, months[0], rests[0], out);
}

/* A string literal is a number beside a number, and an interval that is added to a moment. */
static rf_status adapt_strings(rf_site *site) {
    for (int i = 0; i < 2; i++) {
        const rf_type *other = site->args[1 - i]->type;
        if (rf_expr_is_string_literal(site->args[i]) && rf_type_is_number(other))
            RF_TRY(rf_site_cast(site, i, other));
        else if (rf_expr_is_string_literal(site->args[i]) && rf_type_is_moment(other) &&
                 site->variant == RF_ADD)
            RF_TRY(interval_from_text(site, site->args[i], &site->args[i]));
    }
    return RF_OK;
}

/* A time goes round the clock, as the time of day of a timestamp on the first day would. */
static rf_status shift_time(rf_site *site, int time, const rf_expr **out) {
    RF_TRY(rf_site_cast(site, time, &rf_type_time));
    RF_TRY(rf_site_cast(site, 1 - time, &rf_type_duration));
    RF_TRY(rf_site_call(site, &rf_function_arithmetic[site->variant], &rf_type_timestamp, out));
    return rf_expr_cast(site->cx, site->arena, *out, &rf_type_time, out);
}

rf_status rf_rule_arithmetic(rf_site *site, const rf_expr **out) {
    const rf_arithmetic op = (rf_arithmetic)site->variant;
    const rf_expr **args = site->args;
    if (site->count == 1)
        return type_sign(site, out);
    RF_TRY(adapt_strings(site));
    for (int i = 0; i < 2; i++)
        if (has_months(args[i]) &&
            args[1 - i]->type->id == (op == RF_MULTIPLY ? RF_TYPE_INTEGER : RF_TYPE_DURATION))
            return combine_intervals(site, out);
    for (int i = 0; i < (op == RF_ADD ? 2 : op == RF_SUBTRACT); i++) {
        if (rf_type_is_moment(args[i]->type) && has_months(args[1 - i]))
            return shift_by_months(site, args[i], args[1 - i], out);
        if (args[i]->type->id == RF_TYPE_TIME && args[1 - i]->type->id == RF_TYPE_DURATION)
            return shift_time(site, i, out);
    }
    rf_signature types;
    RF_TRY(rf_site_adapt(site));
    RF_TRY(rf_arithmetic_types(site->cx, site->arena, op, args[0]->type, args[1]->type, &types));
    RF_TRY(rf_site_cast(site, 0, types.left));
    RF_TRY(rf_site_cast(site, 1, types.right));
    return rf_site_call(site, &rf_function_arithmetic[op], types.result, out);
}

/* % and //. Only whole numbers have a whole quotient. */
rf_status rf_rule_division(rf_site *site, const rf_expr **out) {
    RF_TRY(rf_site_adapt(site));
    const rf_type *a = site->args[0]->type, *b = site->args[1]->type, *type;
    if ((!rf_type_is_number(a) && a->id != RF_TYPE_NULL) ||
        (!rf_type_is_number(b) && b->id != RF_TYPE_NULL))
        return RF_FAIL(site->cx, RF_ERROR_TYPE, "cannot compute %s %s %s", rf_type_name(a).text,
                       site->name, rf_type_name(b).text);
    rf_signature sum;
    RF_TRY(rf_arithmetic_types(site->cx, site->arena, RF_ADD, a, b, &sum));
    type = sum.result;
    if (type->id == RF_TYPE_DECIMAL && site->variant == RF_DIVIDE && !rf_type_is_whole(type))
        type = &rf_type_float64;
    else if (type->id == RF_TYPE_DECIMAL)
        RF_TRY(rf_common_type(site->cx, site->arena, a, b, &type));
    RF_TRY(rf_site_cast(site, 0, type));
    RF_TRY(rf_site_cast(site, 1, type));
    return rf_site_builtin(site, type, out);
}

/* Of an integer, floor and ceil give a double, and round a signed integer. */
rf_status rf_rule_rounding(rf_site *site, const rf_expr **out) {
    RF_TRY(rf_site_fit(site));
    if (site->count > 1 && !rf_expr_is_constant(site->args[1]))
        return RF_FAIL(site->cx, RF_ERROR_UNSUPPORTED,
                       "the number of places in %s must be a constant", site->name);
    const rf_rounding rounding = (rf_rounding)site->variant;
    const rf_lane lane = site->args[0]->type->lane;
    if (rounding == RF_ROUND_NEAREST && lane >= RF_LANE_U8 && lane <= RF_LANE_U64)
        RF_TRY(rf_site_cast(site, 0, lane == RF_LANE_U64 ? &rf_type_hugeint : &rf_type_int64));
    const rf_type *type = site->args[0]->type;
    if ((rounding == RF_ROUND_DOWN || rounding == RF_ROUND_UP) && rf_type_is_whole(type))
        return rf_expr_cast(site->cx, site->arena, site->args[0], &rf_type_float64, out);
    const int64_t places = site->count > 1 ? (int64_t)site->args[1]->constant.integer : 0;
    const bool carries = rounding == RF_ROUND_NEAREST && places < 0 && type->scale == 0;
    if (type->id == RF_TYPE_DECIMAL)
        RF_TRY(rf_type_decimal(site->cx, site->arena,
                               (int)rf_min64(type->precision + carries, RF_MAX_PRECISION),
                               (int)rf_min64(rf_max64(places, 0), type->scale), &type));
    return rf_site_builtin(site, type, out);
}
