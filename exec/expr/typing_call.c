/* From a name to its rule, and the rules that only rearrange other calls. A name without a rule of
 * its own is a built-in function. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "exec/expr/typing_rules.h"
#include "kernels/base/parse.h"

static rf_status make_node(const rf_site *site, rf_expr_kind kind, const rf_expr **out) {
    const rf_expr model = {.kind = kind,
                           .type = site->args[site->count - 1]->type,
                           .arg_count = site->count,
                           .args = site->args};
    return rf_expr_fold(site->cx, site->arena, &model, out);
}

static rf_status logic(rf_site *site, const rf_expr **out) {
    for (int i = 0; i < site->count; i++)
        RF_TRY(rf_expr_condition(site->cx, site->arena, site->args[i], &site->args[i]));
    return make_node(site, (rf_expr_kind)site->variant, out);
}

static rf_status null_test(rf_site *site, const rf_expr **out) {
    return rf_site_call(site, site->variant ? &rf_function_is_null : &rf_function_is_not_null,
                        &rf_type_bool, out);
}

static rf_status truth_test(rf_site *site, const rf_expr **out) {
    const rf_expr *truth;
    RF_TRY(rf_expr_condition(site->cx, site->arena, site->args[0], site->args));
    RF_TRY(rf_expr_constant(site->cx, site->arena, &rf_type_bool,
                            (rf_value){.integer = site->variant}, &truth));
    return rf_site_pair(site, "is not distinct from", site->args[0], truth, out);
}

static rf_status coalesce(rf_site *site, const rf_expr **out) {
    RF_TRY(rf_expr_unify(site->cx, site->arena, site->args, site->count));
    return make_node(site, RF_EXPR_COALESCE, out);
}

/* The type starts from that of ELSE. */
static rf_status case_when(rf_site *site, const rf_expr **out) {
    const int branches = site->count / 2;
    const rf_expr **values, **args;
    RF_NEW(site->cx, site->arena, values, branches + 1);
    RF_NEW(site->cx, site->arena, args, 2 * branches + 1);
    values[0] = site->args[site->count - 1];
    if (site->count % 2 == 0)
        RF_TRY(rf_expr_constant(site->cx, site->arena, &rf_type_null, (rf_value){0}, values));
    for (int i = 0; i < branches; i++) {
        RF_TRY(rf_expr_condition(site->cx, site->arena, site->args[2 * i], &args[2 * i]));
        values[i + 1] = site->args[2 * i + 1];
    }
    RF_TRY(rf_expr_unify(site->cx, site->arena, values, branches + 1));
    for (int i = 0; i < branches; i++)
        args[2 * i + 1] = values[i + 1];
    args[2 * branches] = values[0];
    site->args = args;
    site->count = 2 * branches + 1;
    return make_node(site, RF_EXPR_CASE, out);
}

static rf_status like(rf_site *site, const rf_expr **out) {
    site->name = site->count > 2 ? "like_escape" : "like";
    RF_TRY(rf_site_fit(site));
    for (int i = 0; i < site->count && site->variant; i++)
        RF_TRY(rf_expr_call(site->cx, site->arena, "lower", &site->args[i], 1, &site->args[i]));
    return rf_site_builtin(site, &rf_type_bool, out);
}

static rf_status extract(rf_site *site, const rf_expr **out) {
    const rf_expr *name = site->args[0];
    if (!rf_expr_is_constant(name) || rf_expr_is_null(name) || name->type->id != RF_TYPE_STRING)
        return RF_FAIL(site->cx, RF_ERROR_TYPE, "%s needs a constant part, such as 'year'",
                       site->name);
    const rf_string text = name->constant.string;
    rf_part part;
    if (!rf_part_from_name(text.bytes, text.size, &part))
        return RF_FAIL(
            site->cx, RF_ERROR_SQL,
            "\"%.*s\" is not a part of a date, such as year, month, day, hour, dow or epoch",
            (int)rf_min64(text.size, 80), text.bytes);
    return rf_expr_call(site->cx, site->arena, rf_part_name(part), &site->args[1], 1, out);
}

/* To the base 10, or to the base that comes first. */
static rf_status logarithm(rf_site *site, const rf_expr **out) {
    for (int i = 0; i < site->count; i++)
        RF_TRY(rf_expr_call(site->cx, site->arena, "log10", &site->args[i], 1, &site->args[i]));
    *out = site->args[0];
    return site->count > 1 ? rf_site_pair(site, "/", site->args[1], site->args[0], out) : RF_OK;
}

static rf_status date_of(rf_site *site, const rf_expr **out) {
    return rf_expr_cast(site->cx, site->arena, site->args[0], &rf_type_date, out);
}

static rf_status pi(rf_site *site, const rf_expr **out) {
    return rf_expr_constant(site->cx, site->arena, &rf_type_float64, (rf_value){.real = M_PI}, out);
}

static rf_status type_of(rf_site *site, const rf_expr **out) {
    const rf_short_text name = rf_type_name(site->args[0]->type);
    const rf_value value = {.string = {name.text, (int64_t)strlen(name.text)}};
    return rf_expr_constant(site->cx, site->arena, &rf_type_string, value, out);
}

typedef struct named_rule {
    const char *name;
    rf_rule *rule;
    int fewest, most, variant;
} named_rule;

static const named_rule rules[] = {
    {"+", rf_rule_arithmetic, 1, 2, RF_ADD},
    {"-", rf_rule_arithmetic, 1, 2, RF_SUBTRACT},
    {"*", rf_rule_arithmetic, 2, 2, RF_MULTIPLY},
    {"/", rf_rule_arithmetic, 2, 2, RF_DIVIDE},
    {"//", rf_rule_division, 2, 2, RF_DIVIDE},
    {"%", rf_rule_division, 2, 2, 0},
    {"=", rf_rule_compare, 2, 2, RF_EQ},
    {"<>", rf_rule_compare, 2, 2, RF_NE},
    {"<", rf_rule_compare, 2, 2, RF_LT},
    {"<=", rf_rule_compare, 2, 2, RF_LE},
    {">", rf_rule_compare, 2, 2, RF_GT},
    {">=", rf_rule_compare, 2, 2, RF_GE},
    {"and", logic, 1, INT_MAX, RF_EXPR_AND},
    {"or", logic, 1, INT_MAX, RF_EXPR_OR},
    {"not", rf_rule_not, 1, 1, 0},
    {"is null", null_test, 1, 1, true},
    {"is not null", null_test, 1, 1, false},
    {"is true", truth_test, 1, 1, true},
    {"is false", truth_test, 1, 1, false},
    {"between", rf_rule_between, 3, 3, 0},
    {"in", rf_rule_in, 2, INT_MAX, 0},
    {"like", like, 2, 3, false},
    {"ilike", like, 2, 3, true},
    {"case", case_when, 2, INT_MAX, 0},
    {"if", case_when, 3, 3, 0},
    {"coalesce", coalesce, 1, INT_MAX, 0},
    {"ifnull", coalesce, 2, 2, 0},
    {"nullif", rf_rule_nullif, 2, 2, 0},
    {"extract", extract, 2, 2, 0},
    {"date_part", extract, 2, 2, 0},
    {"round", rf_rule_rounding, 1, 2, RF_ROUND_NEAREST},
    {"trunc", rf_rule_rounding, 1, 2, RF_ROUND_TOWARD_ZERO},
    {"floor", rf_rule_rounding, 1, 1, RF_ROUND_DOWN},
    {"ceil", rf_rule_rounding, 1, 1, RF_ROUND_UP},
    {"log", logarithm, 1, 2, 0},
    {"date", date_of, 1, 1, 0},
    {"pi", pi, 0, 0, 0},
    {"typeof", type_of, 1, 1, 0},
};

static const char *const aliases[][2] = {
    {"!=", "<>"},
    {"==", "="},
    {"^", "power"},
    {"**", "power"},
    {"pow", "power"},
    {"mod", "%"},
    {"ceiling", "ceil"},
    {"len", "length"},
    {"char_length", "length"},
    {"character_length", "length"},
    {"octet_length", "strlen"},
    {"substr", "substring"},
    {"lcase", "lower"},
    {"ucase", "upper"},
    {"prefix", "starts_with"},
    {"suffix", "ends_with"},
    {"instr", "strpos"},
    {"position", "strpos"},
    {"datepart", "date_part"},
    {"datetrunc", "date_trunc"},
    {"datediff", "date_diff"},
    {"dayofmonth", "day"},
    {"weekday", "dayofweek"},
    {"weekofyear", "week"},
};

/* Gives the rule a NULL `rule` if there is no such name. */
static named_rule find_rule(const char *written) {
    char lower[32] = "";
    for (int i = 0; i < RF_COUNT_OF(lower) - 1 && written[i]; i++)
        lower[i] = rf_ascii_lower(written[i]);
    const char *name = lower;
    for (int i = 0; i < RF_COUNT_OF(rules); i++)
        if (*rules[i].name == *name && strcmp(rules[i].name, name) == 0)
            return rules[i];
    for (int i = 0; i < RF_COUNT_OF(aliases); i++)
        if (strcmp(aliases[i][0], name) == 0)
            return find_rule(aliases[i][1]);
    const rf_builtin *builtin = rf_builtin_find(name);
    if (!builtin || !builtin->parameters)
        return (named_rule){0};
    return (named_rule){builtin->function.name, rf_rule_builtin, 0, INT_MAX, 0};
}

bool rf_function_exists(const char *name) {
    return find_rule(name).rule != NULL;
}

const char *rf_function_name_at(int index) {
    if (index < RF_COUNT_OF(rules))
        return rules[index].name;
    index -= RF_COUNT_OF(rules);
    if (index < RF_COUNT_OF(aliases))
        return aliases[index][0];
    const rf_builtin *builtin = rf_builtin_at(index - RF_COUNT_OF(aliases));
    return builtin ? builtin->function.name : NULL;
}

rf_status rf_expr_call(rf_context *cx, rf_arena *arena, const char *name,
                       const rf_expr *const *args, int arg_count, const rf_expr **out) {
    const named_rule found = find_rule(name);
    if (!found.rule)
        return RF_FAIL(cx, RF_ERROR_SQL, "unknown function \"%.80s\"", name);
    rf_site site = {cx, arena, found.name, found.variant, NULL, arg_count};
    RF_TRY(rf_site_expect(&site, found.fewest, found.most));
    RF_NEW(cx, arena, site.args, arg_count);
    for (int i = 0; i < arg_count; i++)
        site.args[i] = args[i];
    return found.rule(&site, out);
}

rf_status rf_site_pair(const rf_site *site, const char *name, const rf_expr *a, const rf_expr *b,
                       const rf_expr **out) {
    return rf_expr_call(site->cx, site->arena, name, (const rf_expr *const[]){a, b}, 2, out);
}
