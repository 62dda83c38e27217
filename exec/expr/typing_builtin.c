/* Typing a call of a built-in function by the letters of its parameters (see builtin.h). */
#include <limits.h>
#include <string.h>

#include "exec/expr/typing_rules.h"
#include "kernels/base/calendar.h"

rf_status rf_site_expect(const rf_site *site, int fewest, int most) {
    if (site->count >= fewest && site->count <= most)
        return RF_OK;
    const int bound = site->count < fewest ? fewest : most;
    return RF_FAIL(site->cx, RF_ERROR_SQL, "%s takes %s%d argument%s, not %d", site->name,
                   fewest == most         ? ""
                   : site->count < fewest ? "at least "
                                          : "at most ",
                   bound, bound == 1 ? "" : "s", site->count);
}

static bool names_a_length_of_time(const rf_expr *arg) {
    rf_part part;
    return rf_expr_is_constant(arg) && !rf_expr_is_null(arg) && arg->type->id == RF_TYPE_STRING &&
           rf_part_from_name(arg->constant.string.bytes, arg->constant.string.size, &part) &&
           part <= RF_PART_MICROSECOND;
}

/* The type that `arg` takes on as this parameter, or NULL. `*wanted` is for the message. */
static const rf_type *parameter_type(char letter, const rf_expr *arg, const char **wanted) {
    const rf_type *type = arg->type;
    const rf_type_id id = type->id;
    const bool adapts = id == RF_TYPE_NULL || rf_expr_is_string_literal(arg);
    switch (letter) {
    case 'a':
    case 'b':
    case 's':
        *wanted = "a string";
        if (id == RF_TYPE_STRING || (letter == 'b' && id == RF_TYPE_BINARY))
            return type;
        return adapts || letter == 'a' ? &rf_type_string : NULL;
    case 'i':
        *wanted = "an integer";
        return adapts || rf_type_is_whole(type) ? &rf_type_int64 : NULL;
    case 'f':
        *wanted = "a number";
        return adapts || rf_type_is_number(type) ? &rf_type_float64 : NULL;
    case 'n':
        *wanted = "a number";
        return rf_type_is_number(type) ? type : id == RF_TYPE_NULL ? &rf_type_int64 : NULL;
    case 'w':
        *wanted = "an interval";
        return adapts || id == RF_TYPE_DURATION ? &rf_type_duration : NULL;
    case 'p':
        *wanted = "a constant unit such as 'year', 'month', 'day' or 'hour'";
        return names_a_length_of_time(arg) ? type : NULL;
    default:
        *wanted = "a date or a timestamp";
        if (rf_type_is_moment(type) || (id == RF_TYPE_DURATION && letter != 't') ||
            (id == RF_TYPE_TIME && letter == 'T'))
            return type;
        return adapts ? &rf_type_timestamp : NULL;
    }
}

rf_status rf_site_fit(const rf_site *site) {
    const char *letters = rf_builtin_find(site->name)->parameters;
    const int most = (int)strlen(letters) - (strchr(letters, '?') != NULL);
    RF_TRY(
        rf_site_expect(site, (int)strcspn(letters, "?*"), strchr(letters, '*') ? INT_MAX : most));
    if (*letters == 'c')
        return rf_expr_unify(site->cx, site->arena, site->args, site->count);
    for (int i = 0; i < site->count; i++) {
        letters += *letters == '?';
        const char *wanted;
        const rf_type *type = parameter_type(*letters, site->args[i], &wanted);
        if (!type)
            return RF_FAIL(site->cx, RF_ERROR_TYPE, "argument %d of %s must be %s, not %s%s", i + 1,
                           site->name, wanted, *letters == 'p' ? "this " : "",
                           rf_type_name(site->args[i]->type).text);
        RF_TRY(rf_site_cast(site, i, type));
        letters += letters[1] != '*';
    }
    return RF_OK;
}

rf_status rf_site_builtin(const rf_site *site, const rf_type *type, const rf_expr **out) {
    const rf_builtin *builtin = rf_builtin_find(site->name);
    const rf_expr model = {.kind = RF_EXPR_CALL,
                           .type = type,
                           .arg_count = site->count,
                           .args = site->args,
                           .function = &builtin->function,
                           .options = builtin};
    return rf_expr_fold(site->cx, site->arena, &model, out);
}

rf_status rf_rule_builtin(rf_site *site, const rf_expr **out) {
    RF_TRY(rf_site_fit(site));
    const rf_type *type = rf_builtin_find(site->name)->result;
    if (type == &rf_type_timestamp) { /* which keeps the zone of the last argument */
        rf_type *zoned;
        RF_NEW(site->cx, site->arena, zoned, 1);
        *zoned = *type;
        zoned->label = site->args[site->count - 1]->type->label;
        type = zoned;
    }
    return rf_site_builtin(site, type ? type : site->args[0]->type, out);
}
