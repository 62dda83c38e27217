/* Functions of dates and times. Each splits its argument into whole days and the rest, whatever its
 * unit, and asks the calendar about the days. A timestamp with a zone is read in UTC. */
#include "kernels/base/calendar.h"
#include "kernels/functions/builtin.h"
#include "kernels/functions/kernel.h"
#include "kernels/functions/rescale.h"

/* Gives an array of the caller's own. A duration is cut toward zero, and the others rounded down.
 */
static rf_status read_days(rf_context *cx, rf_arena *arena, const rf_vector *arg, int64_t **out) {
    const int64_t per_day = rf_units_per_day(arg->type->unit), count = arg->count, *values;
    const rf_divisor day = rf_divisor_make((uint64_t)per_day);
    const bool is_duration = arg->type->id == RF_TYPE_DURATION;
    int64_t *days;
    RF_ALLOC(cx, arena, days, count);
    *out = days;
    if (per_day == 1) {
        cx->simd->math->convert(arg->data, arg->lane, RF_LANE_I64, count, days);
        return RF_OK;
    }
    RF_TRY(rf_read_integers(cx, arena, arg, &values));
    for (int64_t i = 0; i < count; i++)
        days[i] = is_duration ? values[i] / per_day : rf_divide_down(values[i], day);
    return RF_OK;
}

static rf_vector integers_vector(const int64_t *values, int64_t count) {
    return (rf_vector){.type = &rf_type_int64, .lane = RF_LANE_I64, .count = count, .data = values};
}

/* Centuries and millennia start with the year 1, and there is none numbered 0. */
RF_INLINE int64_t ordinal(int64_t year, int64_t years) {
    return year > 0 ? (year - 1) / years + 1 : year / years - 1;
}

RF_INLINE int64_t day_of_year(int64_t days) {
    return days - rf_days_from_date((rf_date){rf_date_from_days(days).year, 1, 1}) + 1;
}

RF_INLINE int64_t calendar_part(int64_t days, rf_part part) {
    if (part == RF_PART_DAY_OF_WEEK || part == RF_PART_ISO_DAY_OF_WEEK)
        return part == RF_PART_DAY_OF_WEEK ? rf_weekday(days + 1) : rf_weekday(days) + 1;
    const rf_date date = rf_date_from_days(days);
    const int64_t thursday = days - rf_weekday(days) + 3; /* decides the year of an ISO week */
    switch (part) {
    case RF_PART_MILLENNIUM: return ordinal(date.year, 1000);
    case RF_PART_CENTURY: return ordinal(date.year, 100);
    case RF_PART_DECADE: return date.year / 10;
    case RF_PART_YEAR: return date.year;
    case RF_PART_QUARTER: return (date.month + 2) / 3;
    case RF_PART_MONTH: return date.month;
    case RF_PART_WEEK: return (day_of_year(thursday) + 6) / 7;
    case RF_PART_DAY: return date.day;
    case RF_PART_DAY_OF_YEAR: return day_of_year(days);
    default: return rf_date_from_days(thursday).year;
    }
}

/* The three parts that are asked for most, in SIMD loops. */
static rf_status extract_near(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector days,
                              rf_vector *out) {
    const rf_part part = (rf_part)rf_variant(call);
    RF_TRY(rf_vector_to_lane(cx, arena, &days, RF_LANE_I32, &days));
    int32_t *parts = rf_vector_make(cx, arena, call->type, RF_LANE_I32, days.count, out);
    RF_NEED(parts);
    cx->simd->math->date_field(days.data, days.count,
                               part == RF_PART_YEAR    ? RF_DATE_YEAR
                               : part == RF_PART_MONTH ? RF_DATE_MONTH
                                                       : RF_DATE_DAY,
                               parts);
    out->bounds = rf_vector_measure(cx, out);
    return RF_OK;
}

static rf_status extract_date(rf_context *cx, rf_arena *arena, const rf_call *call,
                              rf_vector *out) {
    const rf_part part = (rf_part)rf_variant(call);
    rf_vector all = *call->args;
    int64_t *days = NULL;
    if (all.type->unit != RF_DAYS) {
        RF_TRY(read_days(cx, arena, &all, &days));
        all = integers_vector(days, call->count);
    }
    if (call->args->type->id == RF_TYPE_DURATION)
        return rf_give_integers(cx, arena, call, days, out);
    if (part == RF_PART_YEAR || part == RF_PART_MONTH || part == RF_PART_DAY) {
        RF_TRY(rf_vector_to_computable(cx, arena, &all, &all));
        const rf_bounds bounds = rf_vector_find_bounds(cx, &all);
        if (bounds.min >= RF_FIRST_NEAR_DAY && bounds.max <= RF_LAST_NEAR_DAY)
            return extract_near(cx, arena, call, all, out);
    }
    RF_TRY(days ? RF_OK : read_days(cx, arena, call->args, &days));
    for (int64_t i = 0, count = call->count; i < count; i++)
        days[i] = calendar_part(days[i], part);
    return rf_give_integers(cx, arena, call, days, out);
}

/* Hours within the day, minutes within the hour, and the finer parts within the minute. */
static rf_status extract_clock(rf_context *cx, rf_arena *arena, const rf_call *call,
                               rf_vector *out) {
    const rf_part part = (rf_part)rf_variant(call);
    const rf_type *type = call->args->type;
    const int64_t nanos = rf_unit_nanos(type->unit), count = call->count, *values;
    const int64_t cycle =
        rf_max64(rf_part_length(part > RF_PART_SECOND ? RF_PART_MINUTE : part - 1) / nanos, 1);
    const rf_divisor cycles = rf_divisor_make((uint64_t)cycle);
    const rf_divisor parts = rf_divisor_make((uint64_t)rf_part_length(part));
    int64_t *results;
    RF_TRY(rf_read_integers(cx, arena, call->args, &values));
    RF_ALLOC(cx, arena, results, count);
    for (int64_t i = 0; i < count && type->id == RF_TYPE_DURATION; i++)
        results[i] = values[i] % cycle * nanos / rf_part_length(part);
    for (int64_t i = 0; i < count && type->id != RF_TYPE_DURATION; i++) {
        const uint64_t whole = (uint64_t)rf_divide_down(values[i], cycles) * (uint64_t)cycle;
        results[i] = (int64_t)rf_divide(((uint64_t)values[i] - whole) * (uint64_t)nanos, parts);
    }
    return rf_give_integers(cx, arena, call, results, out);
}

static rf_status epoch(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_rescaling how = rf_rescaling_of(rf_unit_nanos(call->args->type->unit),
                                             RF_NANOS_PER_SECOND, RF_ROUND_NEAREST);
    const double up = (double)how.up, down = (double)how.down;
    const int64_t *values;
    double *seconds;
    RF_TRY(rf_read_integers(cx, arena, call->args, &values));
    RF_ALLOC(cx, arena, seconds, call->count);
    for (int64_t i = 0; i < call->count; i++)
        seconds[i] = (double)values[i] * up / down;
    return rf_give_reals(cx, arena, call, seconds, out);
}

static rf_part part_argument(const rf_call *call) {
    const rf_string name = rf_string_at(call->args, 0);
    rf_part part = RF_PART_DAY;
    (void)rf_part_from_name(name.bytes, name.size, &part); /* checked when the call was typed */
    return part;
}

/* The number of the period of `months` months in which a day lies. Those of a year or more are cut
 * toward the year 0. */
RF_INLINE int64_t period_of(int64_t days, int64_t months) {
    const rf_date date = rf_date_from_days(days);
    if (months > 12)
        return date.year / (months / 12);
    return months == 12  ? date.year
           : months == 3 ? date.year * 4 + (date.month - 1) / 3
                         : date.year * 12 + date.month - 1;
}

RF_INLINE int64_t start_of_period(int64_t days, int64_t months) {
    rf_date date = rf_date_from_days(days);
    if (months == 1)
        return days - date.day + 1;
    date.year -= months > 12 ? date.year % (months / 12) : 0;
    return rf_days_from_date(
        (rf_date){date.year, months == 3 ? (date.month - 1) / 3 * 3 + 1 : 1, 1});
}

static rf_status date_trunc(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_part part = part_argument(call);
    const int64_t length = rf_part_length(part);
    rf_vector from = call->args[1];
    int64_t step = rf_unit_nanos(from.type->unit);
    if (part <= RF_PART_WEEK) {
        int64_t *days;
        RF_TRY(read_days(cx, arena, &from, &days));
        for (int64_t i = 0; i < from.count; i++)
            days[i] = part == RF_PART_WEEK ? days[i] - rf_weekday(days[i])
                                           : start_of_period(days[i], length);
        from = integers_vector(days, from.count);
        step = RF_NANOS_PER_DAY;
    }
    const int64_t kept = part <= RF_PART_WEEK ? step : rf_max64(step, length);
    const rf_rescaling how = {kept / step, kept / rf_unit_nanos(call->type->unit), RF_ROUND_DOWN};
    bool *failed;
    RF_TRY(rf_rescale(cx, arena, &from, how, call->type, out, &failed));
    return rf_check_flags(cx, arena, call, failed, RF_ERROR_OVERFLOW, "overflow in date_trunc");
}

/* (width, moment). The buckets start at 2000-01-03, a Monday, and at each width before and after.
 */
static rf_status time_bucket(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int64_t origin = rf_days_from_date((rf_date){2000, 1, 3}) * rf_units_per_day(RF_MICROS);
    const int64_t width_step = rf_step(&call->args[0]), step = rf_step(&call->args[1]), *widths,
                  *values;
    const rf_rescaling how = rf_rescaling_between(call->args[1].type, call->type, RF_ROUND_DOWN);
    rf_vector micros;
    int64_t *starts;
    bool *too_far, *failed;
    RF_TRY(rf_rescale(cx, arena, &call->args[1], how, call->type, &micros, &too_far));
    RF_TRY(rf_read_integers(cx, arena, &call->args[0], &widths));
    RF_TRY(rf_read_integers(cx, arena, &micros, &values));
    RF_ALLOC(cx, arena, starts, call->count);
    RF_ALLOC(cx, arena, failed, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const int64_t width = widths[i * width_step], value = values[i * step];
        int64_t since;
        starts[i] = 0;
        failed[i] = width <= 0 || (too_far && too_far[i * step]) ||
                    __builtin_sub_overflow(value, origin, &since) ||
                    __builtin_sub_overflow(value, rf_floor_remainder(since, width), &starts[i]);
    }
    RF_TRY(rf_check_flags(cx, arena, call, failed, RF_ERROR_VALUE,
                          "time_bucket needs a positive width, and a result that fits"));
    return rf_give_integers(cx, arena, call, starts, out);
}

/* Numbers the parts that each value lies in; for weeks, the days. */
static rf_status number_parts(rf_context *cx, rf_arena *arena, const rf_vector *arg, rf_part part,
                              rf_vector *out) {
    if (part > RF_PART_DAY) {
        bool *failed; /* 38 digits hold any timestamp in any unit */
        return rf_rescale(
            cx, arena, arg,
            rf_rescaling_of(rf_unit_nanos(arg->type->unit), rf_part_length(part), RF_ROUND_DOWN),
            &rf_type_hugeint, out, &failed);
    }
    const int64_t months = rf_part_length(part);
    int64_t *days;
    RF_TRY(read_days(cx, arena, arg, &days));
    for (int64_t i = 0; i < arg->count && part <= RF_PART_MONTH; i++)
        days[i] = period_of(days[i], months);
    *out = integers_vector(days, arg->count);
    return RF_OK;
}

/* The boundaries between two moments; but whole weeks. */
static rf_status date_diff(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_part part = part_argument(call);
    rf_vector first, last, difference;
    RF_TRY(number_parts(cx, arena, &call->args[1], part, &first));
    RF_TRY(number_parts(cx, arena, &call->args[2], part, &last));
    RF_TRY(rf_call_pair(cx, arena, &rf_function_arithmetic[RF_SUBTRACT], call, last, first,
                        &difference));
    const rf_rescaling how = {part == RF_PART_WEEK ? 7 : 1, 1, RF_ROUND_TOWARD_ZERO};
    bool *failed;
    return rf_rescale(cx, arena, &difference, how, call->type, out, &failed);
}

/* (timestamp, months). A day that the new month lacks becomes its last. */
static rf_status add_months(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int64_t per_day = rf_units_per_day(call->type->unit), *values, *months;
    const int64_t value_step = rf_step(&call->args[0]), month_step = rf_step(&call->args[1]);
    int64_t *days, *results;
    bool *failed;
    RF_TRY(read_days(cx, arena, &call->args[0], &days));
    RF_TRY(rf_read_integers(cx, arena, &call->args[0], &values));
    RF_TRY(rf_read_integers(cx, arena, &call->args[1], &months));
    RF_ALLOC(cx, arena, results, call->count);
    RF_ALLOC(cx, arena, failed, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const int64_t added = months[i * month_step];
        rf_date date = rf_date_from_days(days[i * value_step]);
        const int64_t month = date.month - 1 + (int64_t)(int32_t)added;
        date.year += rf_floor_divide(month, 12);
        date.month = (int)rf_floor_remainder(month, 12) + 1;
        date.day = (int)rf_min64(date.day, rf_days_in_month(date.year, date.month));
        const rf_i128 result = (rf_i128)(rf_days_from_date(date) - days[i * value_step]) * per_day +
                               values[i * value_step];
        results[i] = (int64_t)result;
        failed[i] = results[i] != result || added != (int32_t)added;
    }
    RF_TRY(rf_check_flags(cx, arena, call, failed, RF_ERROR_OVERFLOW, "overflow in adding months"));
    return rf_give_integers(cx, arena, call, results, out);
}

static rf_status last_day(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    int64_t *days;
    bool *failed;
    RF_TRY(read_days(cx, arena, call->args, &days));
    for (int64_t i = 0; i < call->count; i++) {
        const rf_date date = rf_date_from_days(days[i]);
        days[i] += rf_days_in_month(date.year, date.month) - date.day;
    }
    const rf_vector wide = integers_vector(days, call->count);
    RF_TRY(rf_rescale(cx, arena, &wide, (rf_rescaling){1, 1, RF_ROUND_DOWN}, call->type, out,
                      &failed));
    return rf_check_flags(cx, arena, call, failed, RF_ERROR_OVERFLOW, "overflow in last_day");
}

static rf_status make_date(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const int64_t *years, *months, *days;
    int64_t *results;
    bool *failed;
    RF_TRY(rf_read_integers(cx, arena, &call->args[0], &years));
    RF_TRY(rf_read_integers(cx, arena, &call->args[1], &months));
    RF_TRY(rf_read_integers(cx, arena, &call->args[2], &days));
    RF_ALLOC(cx, arena, results, call->count);
    RF_ALLOC(cx, arena, failed, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_date date = {years[i], (int)months[i], (int)days[i]};
        const bool exists = years[i] == (int32_t)years[i] && months[i] >= 1 && months[i] <= 12 &&
                            days[i] >= 1 && days[i] <= rf_days_in_month(date.year, date.month);
        const int64_t result = exists ? rf_days_from_date(date) : INT64_MAX;
        failed[i] = result != (int32_t)result;
        results[i] = failed[i] ? 0 : result;
    }
    RF_TRY(rf_check_flags(cx, arena, call, failed, RF_ERROR_VALUE, "there is no such date"));
    return rf_give_integers(cx, arena, call, results, out);
}

static rf_status name_of(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    static const rf_string weekdays[] = {{"Monday", 6},   {"Tuesday", 7}, {"Wednesday", 9},
                                         {"Thursday", 8}, {"Friday", 6},  {"Saturday", 8},
                                         {"Sunday", 6}};
    static const rf_string months[] = {{"January", 7}, {"February", 8}, {"March", 5},
                                       {"April", 5},   {"May", 3},      {"June", 4},
                                       {"July", 4},    {"August", 6},   {"September", 9},
                                       {"October", 7}, {"November", 8}, {"December", 8}};
    const bool of_month = rf_variant(call) == RF_PART_MONTH;
    int64_t *days;
    RF_TRY(read_days(cx, arena, call->args, &days));
    rf_string *names = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(names);
    for (int64_t i = 0; i < call->count; i++)
        names[i] =
            of_month ? months[rf_date_from_days(days[i]).month - 1] : weekdays[rf_weekday(days[i])];
    return RF_OK;
}

const rf_builtin rf_date_builtins[] = {
    {{"millennium", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_MILLENNIUM},
    {{"century", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_CENTURY},
    {{"decade", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_DECADE},
    {{"year", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_YEAR},
    {{"quarter", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_QUARTER},
    {{"month", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_MONTH},
    {{"week", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_WEEK},
    {{"day", extract_date, .never_fails = true}, "d", &rf_type_int64, RF_PART_DAY},
    {{"dayofweek", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_DAY_OF_WEEK},
    {{"isodow", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_ISO_DAY_OF_WEEK},
    {{"dayofyear", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_DAY_OF_YEAR},
    {{"isoyear", extract_date, .never_fails = true}, "t", &rf_type_int64, RF_PART_ISO_YEAR},
    {{"hour", extract_clock, .never_fails = true}, "T", &rf_type_int64, RF_PART_HOUR},
    {{"minute", extract_clock, .never_fails = true}, "T", &rf_type_int64, RF_PART_MINUTE},
    {{"second", extract_clock, .never_fails = true}, "T", &rf_type_int64, RF_PART_SECOND},
    {{"millisecond", extract_clock, .never_fails = true}, "T", &rf_type_int64, RF_PART_MILLISECOND},
    {{"microsecond", extract_clock, .never_fails = true}, "T", &rf_type_int64, RF_PART_MICROSECOND},
    {{"epoch", epoch, .never_fails = true}, "T", &rf_type_float64, 0},
    {{"date_trunc", date_trunc, .takes_constants = true}, "pt", &rf_type_timestamp, 0},
    {{"date_diff", date_diff, .takes_constants = true}, "ptt", &rf_type_int64, 0},
    {{"time_bucket", time_bucket, .takes_constants = true}, "wt", &rf_type_timestamp, 0},
    {{"add_months", add_months, .takes_constants = true}, NULL, NULL, 0},
    {{"last_day", last_day, .takes_constants = false}, "t", &rf_type_date, 0},
    {{"make_date", make_date, .takes_constants = false}, "iii", &rf_type_date, 0},
    {{"dayname", name_of, .never_fails = true}, "t", &rf_type_string, RF_PART_DAY},
    {{"monthname", name_of, .never_fails = true}, "t", &rf_type_string, RF_PART_MONTH},
    {.parameters = NULL},
};
