/* Operands: literals, names, calls and the forms that SQL spells with keywords. */
#include <stdlib.h>

#include "planner/sql/parser.h"

#define NOINLINE __attribute__((noinline)) /* keeps a rare form's variables off the deep path */

static bool at_any(const rf_parser *parser, const char *const *spellings, int count) {
    for (int i = 0; i < count; i++)
        if (rf_at(parser, spellings[i]))
            return true;
    return false;
}

static const rf_term *literal(rf_parser *parser, rf_term_kind kind) {
    const char *place = parser->token.start;
    return rf_build_over(parser->builder, kind, place, rf_parse_text(parser), NULL, 0);
}

static const rf_term *parse_number(rf_parser *parser) {
    const char *place = parser->token.start, *end = parser->token.end;
    char *digits = rf_parse_text(parser), *kept = digits;
    if (parser->token.kind == RF_TOKEN_WORD && parser->token.start == end)
        return rf_parser_expected(parser, "a space or an operator after the number");
    for (const char *at = digits; at && (*kept = *at); at++)
        kept += *at != '_';
    return rf_build_over(parser->builder, RF_TERM_NUMBER, place, digits, NULL, 0);
}

static NOINLINE const rf_term *parse_parameter(rf_parser *parser) {
    const char *place = parser->token.start;
    const long number = *place == '?' ? ++parser->unnumbered_count : strtol(place + 1, NULL, 10);
    parser->has_numbered |= *place == '$';
    if (parser->has_numbered && parser->unnumbered_count)
        return rf_parser_fail(parser, RF_ERROR_SQL, "parameters are either all ? or all numbered");
    if (number < 1)
        return rf_parser_fail(parser, RF_ERROR_SQL, "parameters count from $1");
    if (number > RF_MAX_PARAMETERS)
        return rf_parser_fail(parser, RF_ERROR_LIMIT, "the query has too many parameters");
    rf_advance(parser);
    return rf_build_term(
        parser->builder,
        &(rf_term){.kind = RF_TERM_PARAMETER, .place = place, .parameter = (int)number});
}

/* The words of a type's name after its first. */
static const char *parse_longer_name(rf_parser *parser, const char *first, int word_count) {
    rf_text name = rf_text_make(parser->builder->cx, parser->builder->arena);
    rf_text_printf(&name, "%s", first ? first : "");
    for (int i = 0; i < word_count; i++, rf_advance(parser))
        rf_text_printf(&name, " %s", parser->token.spelling);
    return rf_builder_ok(parser->builder, name.status) ? rf_text_get(&name) : NULL;
}

const rf_term *rf_parse_type(rf_parser *parser, rf_term_kind kind, const char *place,
                             const rf_term *value) {
    if (!rf_at_name(parser))
        return rf_parser_expected(parser, "a type");
    rf_term cast = {.kind = kind, .place = place, .name = rf_parse_lower_case(parser)};
    rf_build_add_term(parser->builder, &cast.args, value);
    if (rf_at(parser, "precision") || rf_at(parser, "varying"))
        cast.name = parse_longer_name(parser, cast.name, 1);
    if (rf_accept(parser, "(")) {
        do {
            if (parser->token.kind != RF_TOKEN_NUMBER)
                return rf_parser_expected(parser, "a number");
            rf_build_add_term(parser->builder, &cast.args, parse_number(parser));
        } while (cast.args.count <= RF_MAX_TYPE_NUMBERS && rf_accept(parser, ","));
        rf_expect(parser, ")");
    }
    if ((rf_at(parser, "with") || rf_at(parser, "without")) && rf_then(parser, "time"))
        cast.name = parse_longer_name(parser, cast.name, 3);
    return rf_build_term(parser->builder, &cast);
}

static const rf_term *parse_cast(rf_parser *parser, rf_term_kind kind) {
    const char *place = rf_advance(parser);
    rf_expect(parser, "(");
    const rf_term *value = rf_parse_expression(parser);
    rf_expect(parser, "as");
    const rf_term *cast = rf_parse_type(parser, kind, place, value);
    rf_expect(parser, ")");
    return cast;
}

static NOINLINE const rf_term *parse_case(rf_parser *parser) {
    rf_builder *builder = parser->builder;
    rf_term term = {.kind = RF_TERM_CALL, .name = "case", .place = rf_advance(parser)};
    const rf_term *subject = rf_at(parser, "when") ? NULL : rf_parse_expression(parser);
    do {
        const char *place = parser->token.start;
        rf_expect(parser, "when");
        const rf_term *const pair[] = {subject, rf_parse_expression(parser)};
        rf_build_add_term(builder, &term.args,
                          subject ? rf_build_over(builder, RF_TERM_CALL, place, "=", pair, 2)
                                  : pair[1]);
        rf_expect(parser, "then");
        rf_build_add_term(builder, &term.args, rf_parse_expression(parser));
    } while (rf_at(parser, "when"));
    if (rf_accept(parser, "else"))
        rf_build_add_term(builder, &term.args, rf_parse_expression(parser));
    rf_expect(parser, "end");
    return rf_build_term(builder, &term);
}

static NOINLINE const rf_term *parse_interval(rf_parser *parser, const char *place) {
    static const char *const units[] = {
        "year",   "years",   "quarter",     "quarters",     "month",       "months",      "week",
        "weeks",  "day",     "days",        "hour",         "hours",       "minute",      "minutes",
        "second", "seconds", "millisecond", "milliseconds", "microsecond", "microseconds"};
    const rf_term *amount = rf_parse_operand(parser);
    const char *unit =
        at_any(parser, units, RF_COUNT_OF(units)) ? rf_parse_lower_case(parser) : NULL;
    return rf_build_over(parser->builder, RF_TERM_INTERVAL, place, unit, &amount, 1);
}

/* The arguments of the functions that SQL spells with keywords. Gives whether this is one. */
static NOINLINE bool parse_keyword_arguments(rf_parser *parser, rf_term *call) {
    rf_builder *builder = parser->builder;
    if (strcmp(call->name, "extract") == 0) {

        if (parser->token.kind != RF_TOKEN_WORD && parser->token.kind != RF_TOKEN_STRING)
            rf_parser_expected(parser, "a part of a date, such as YEAR");
        rf_build_add_term(builder, &call->args, literal(parser, RF_TERM_STRING));
        rf_expect(parser, "from");
        rf_build_add_term(builder, &call->args, rf_parse_expression(parser));
    } else if (strcmp(call->name, "position") == 0) {
        const rf_term *part = rf_parse_arithmetic(parser);
        rf_expect(parser, "in");
        rf_build_add_term(builder, &call->args, rf_parse_expression(parser));
        rf_build_add_term(builder, &call->args, part);
    } else if (strcmp(call->name, "trim") == 0) {
        static const char *const sides[] = {"both", "leading", "trailing"};
        call->name = rf_at(parser, "leading")    ? "ltrim"
                     : rf_at(parser, "trailing") ? "rtrim"
                                                 : "trim";
        if (at_any(parser, sides, RF_COUNT_OF(sides)))
            rf_advance(parser);
        const rf_term *first = rf_at(parser, "from") ? NULL : rf_parse_expression(parser);
        if (rf_accept(parser, "from"))
            rf_build_add_term(builder, &call->args, rf_parse_expression(parser));
        if (first)
            rf_build_add_term(builder, &call->args, first);
        if (rf_accept(parser, ","))
            rf_build_add_term(builder, &call->args, rf_parse_expression(parser));
    } else {
        return false;
    }
    return true;
}

static void parse_arguments(rf_parser *parser, rf_term *call) {
    if (rf_at(parser, ")") || parse_keyword_arguments(parser, call))
        return;
    call->is_distinct = !rf_accept(parser, "all") && rf_accept(parser, "distinct");
    call->args = rf_parse_expressions(parser);
    if (strcmp(call->name, "substring") == 0 && rf_accept(parser, "from")) {
        rf_build_add_term(parser->builder, &call->args, rf_parse_expression(parser));
        if (rf_accept(parser, "for"))
            rf_build_add_term(parser->builder, &call->args, rf_parse_expression(parser));
    }
    if (rf_at(parser, "order"))
        rf_parser_refuse(parser, "ORDER BY inside a call");
    if (rf_at(parser, "ignore") || rf_at(parser, "respect"))
        rf_parser_refuse(parser, "IGNORE NULLS or RESPECT NULLS");
}

static NOINLINE const rf_term *parse_call(rf_parser *parser) {
    rf_term call = {.kind = RF_TERM_CALL, .place = parser->token.start};

    if (!(call.name = rf_parse_lower_case(parser)))
        return NULL;
    rf_advance(parser);
    parse_arguments(parser, &call);
    rf_expect(parser, ")");
    if (rf_at(parser, "within") && rf_then(parser, "group"))
        return rf_parser_refuse(parser, "WITHIN GROUP");
    if (rf_at(parser, "filter") && rf_then(parser, "(")) {
        rf_advance(parser);
        rf_advance(parser);
        rf_expect(parser, "where");
        call.filter = rf_parse_expression(parser);
        rf_expect(parser, ")");
    }
    if (rf_accept(parser, "over"))
        call.over = rf_parse_window(parser);
    return rf_build_term(parser->builder, &call);
}

static NOINLINE const rf_term *parse_column(rf_parser *parser) {
    rf_term column = {.kind = RF_TERM_COLUMN, .place = parser->token.start};
    if (!rf_at(parser, "*")) {
        column.name = rf_parse_text(parser);
        if (!rf_accept(parser, "."))
            return rf_build_term(parser->builder, &column);
        column.qualifier = column.name;
    }
    if (rf_accept(parser, "*"))
        column.kind = RF_TERM_STAR;
    else if (parser->token.kind == RF_TOKEN_WORD || parser->token.kind == RF_TOKEN_QUOTED_NAME)
        column.name = rf_parse_text(parser);
    else
        return rf_parser_expected(parser, "a column name");
    if (rf_at(parser, "."))
        return rf_parser_refuse(parser, "a name of three parts");
    return rf_build_term(parser->builder, &column);
}

static NOINLINE const rf_term *parse_query_term(rf_parser *parser, rf_term_kind kind) {
    rf_term term = {.kind = kind, .place = parser->token.start};
    term.query = rf_parse_subquery(parser);
    return rf_build_term(parser->builder, &term);
}

static NOINLINE const rf_term *parse_keyword_constant(rf_parser *parser) {
    const rf_value value = {.is_null = rf_at(parser, "null"), .integer = rf_at(parser, "true")};
    return rf_build_constant(parser->builder, rf_advance(parser),
                             value.is_null ? &rf_type_null : &rf_type_bool, value);
}

/* What a word starts depends on the token after it. */
typedef enum word_use { NO_OPERAND, COLUMN, CALL, INTERVAL, TYPED_LITERAL } word_use;

static NOINLINE word_use use_of_word(const rf_parser *parser) {
    static const char *const types[] = {"date", "time", "timestamp", "timestamptz", "datetime"};
    rf_token next;
    rf_lex(parser->token.end, &next);
    const bool opens = next.spelling[0] == '(';
    if (!rf_at_name(parser))
        return opens && (rf_at(parser, "left") || rf_at(parser, "right")) ? CALL : NO_OPERAND;
    if (rf_at(parser, "interval") &&
        (opens || (next.kind >= RF_TOKEN_STRING && next.kind <= RF_TOKEN_PARAMETER)))
        return INTERVAL;
    if (next.kind == RF_TOKEN_STRING && at_any(parser, types, RF_COUNT_OF(types)))
        return TYPED_LITERAL;
    return opens ? CALL : COLUMN;
}

static const rf_term *parse_word(rf_parser *parser) {
    if (rf_at(parser, "null") || rf_at(parser, "true") || rf_at(parser, "false"))
        return parse_keyword_constant(parser);
    if (rf_at(parser, "case"))
        return parse_case(parser);
    if (rf_at(parser, "cast"))
        return parse_cast(parser, RF_TERM_CAST);
    if (rf_at(parser, "try_cast"))
        return parse_cast(parser, RF_TERM_TRY_CAST);
    if (rf_at(parser, "exists") && rf_then(parser, "(") && rf_advance(parser))
        return parse_query_term(parser, RF_TERM_EXISTS);
    const char *place = parser->token.start;
    switch (use_of_word(parser)) {
    case COLUMN: return parse_column(parser);
    case CALL: return parse_call(parser);
    case INTERVAL: return parse_interval(parser, rf_advance(parser));
    case TYPED_LITERAL: {
        const char *type = rf_parse_lower_case(parser);
        const rf_term *text = literal(parser, RF_TERM_STRING);
        return rf_build_over(parser->builder, RF_TERM_CAST, place, type, &text, 1);
    }
    default: return rf_parser_expected(parser, "an expression");
    }
}

const rf_term *rf_parse_operand(rf_parser *parser) {
    switch (parser->token.kind) {
    case RF_TOKEN_NUMBER: return parse_number(parser);
    case RF_TOKEN_STRING: return literal(parser, RF_TERM_STRING);
    case RF_TOKEN_PARAMETER: return parse_parameter(parser);
    case RF_TOKEN_WORD:
    case RF_TOKEN_QUOTED_NAME: return parse_word(parser);
    default: break;
    }
    if (rf_at(parser, "*"))
        return parse_column(parser);
    if (rf_at_subquery(parser))
        return parse_query_term(parser, RF_TERM_SUBQUERY);
    if (!rf_accept(parser, "("))
        return rf_parser_expected(parser, "an expression");
    const rf_term *inner = rf_parse_expression(parser);
    if (rf_at(parser, ","))
        return rf_parser_refuse(parser, "a row of values in parentheses");
    rf_expect(parser, ")");
    return inner;
}
