/* Operators, by Pratt's method: parse an operand, then take each operator that binds tighter than
 * the one to the left. A chain such as 1 + 2 + 3 is a loop here, but a deep tree afterwards, so the
 * tree's depth is limited (rf_build_term) as well as the parser's own. */
#include "planner/diagnose.h"
#include "planner/sql/parser.h"

typedef enum precedence {
    NO_OPERATOR,
    OR,
    AND,
    NOT,
    IS,
    COMPARISON,
    MEMBERSHIP, /* BETWEEN, IN, LIKE */
    CONCATENATION,
    SUM,
    PRODUCT,
    POWER,
    SIGN,
    CAST
} precedence;

typedef struct infix {
    char spelling[8];
    precedence precedence;
    const char *function; /* if it is an ordinary call on two operands */
} infix;

static const infix infixes[] = {
    {"=", COMPARISON, "="},
    {"and", AND, NULL},
    {"<", COMPARISON, "<"},
    {">", COMPARISON, ">"},
    {"<=", COMPARISON, "<="},
    {">=", COMPARISON, ">="},
    {"<>", COMPARISON, "<>"},
    {"!=", COMPARISON, "<>"},
    {"==", COMPARISON, "="},
    {"+", SUM, "+"},
    {"-", SUM, "-"},
    {"*", PRODUCT, "*"},
    {"/", PRODUCT, "/"},
    {"//", PRODUCT, "//"},
    {"%", PRODUCT, "%"},
    {"^", POWER, "^"},
    {"**", POWER, "^"},
    {"||", CONCATENATION, "||"},
    {"::", CAST, NULL},
    {"or", OR, NULL},
    {"is", IS, NULL},
    {"isnull", IS, NULL},
    {"notnull", IS, NULL},
    {"not", MEMBERSHIP, NULL},
    {"between", MEMBERSHIP, NULL},
    {"in", MEMBERSHIP, NULL},
    {"like", MEMBERSHIP, NULL},
    {"ilike", MEMBERSHIP, NULL},
};

static const rf_term *parse_above(rf_parser *parser, precedence floor);

static const rf_term *call(rf_parser *parser, const char *place, const char *name, const rf_term *a,
                           const rf_term *b) {
    const rf_term *const args[] = {a, b};
    return rf_build_over(parser->builder, RF_TERM_CALL, place, name, args, b ? 2 : 1);
}

static const rf_term *parse_chain(rf_parser *parser, const rf_term *first, const infix *word) {
    rf_term chain = {.kind = RF_TERM_CALL, .name = word->spelling, .place = parser->token.start};
    rf_build_add_term(parser->builder, &chain.args, first);
    while (rf_accept(parser, word->spelling))
        rf_build_add_term(parser->builder, &chain.args, parse_above(parser, word->precedence));
    return rf_build_term(parser->builder, &chain);
}

static const rf_term *parse_is(rf_parser *parser, const rf_term *left) {
    const char *place = parser->token.start;
    if (rf_accept(parser, "isnull"))
        return call(parser, place, "is null", left, NULL);
    if (rf_accept(parser, "notnull"))
        return call(parser, place, "is not null", left, NULL);
    rf_advance(parser);
    const bool negated = rf_accept(parser, "not");
    if (rf_accept(parser, "null") || rf_accept(parser, "unknown"))
        return call(parser, place, negated ? "is not null" : "is null", left, NULL);
    if (rf_at(parser, "true") || rf_at(parser, "false")) {
        const char *name = rf_at(parser, "true") ? "is true" : "is false";
        const rf_term *test = call(parser, rf_advance(parser), name, left, NULL);
        return negated ? call(parser, place, "not", test, NULL) : test;
    }
    if (!rf_accept(parser, "distinct"))
        return rf_parser_expected(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    rf_expect(parser, "from");
    return call(parser, place, negated ? "is not distinct from" : "is distinct from", left,
                parse_above(parser, IS));
}

static const rf_term *parse_membership(rf_parser *parser, const rf_term *left) {
    rf_builder *builder = parser->builder;
    const bool negated = rf_accept(parser, "not");
    if (rf_at(parser, "null"))
        return call(parser, rf_advance(parser), "is not null", left, NULL);
    rf_term test = {.kind = RF_TERM_CALL, .place = parser->token.start};
    rf_build_add_term(builder, &test.args, left);
    if (rf_accept(parser, "between")) {
        test.name = "between";
        rf_build_add_term(builder, &test.args, rf_parse_arithmetic(parser));
        rf_expect(parser, "and");
        rf_build_add_term(builder, &test.args, rf_parse_arithmetic(parser));
    } else if (rf_at(parser, "like") || rf_at(parser, "ilike")) {
        test.name = rf_parse_lower_case(parser);
        rf_build_add_term(builder, &test.args, rf_parse_arithmetic(parser));
        if (rf_accept(parser, "escape"))
            rf_build_add_term(builder, &test.args, rf_parse_arithmetic(parser));
    } else if (!rf_accept(parser, "in")) {
        return rf_parser_expected(parser, "BETWEEN, IN, LIKE or ILIKE");
    } else if (rf_at_subquery(parser)) {
        test.kind = RF_TERM_IN_QUERY;
        test.query = rf_parse_subquery(parser);
    } else {
        test.name = "in";
        rf_expect(parser, "(");
        do
            rf_build_add_term(builder, &test.args, rf_parse_expression(parser));
        while (rf_accept(parser, ",") && !rf_at(parser, ")"));
        rf_expect(parser, ")");
    }
    const rf_term *term = rf_build_term(builder, &test);
    return negated ? call(parser, test.place, "not", term, NULL) : term;
}

static const rf_term *parse_infix(rf_parser *parser, const rf_term *left, const infix *found) {
    if (found->precedence <= AND)
        return parse_chain(parser, left, found);
    if (found->precedence == IS)
        return parse_is(parser, left);
    if (found->precedence == MEMBERSHIP)
        return parse_membership(parser, left);
    const char *place = rf_advance(parser);
    if (found->precedence == CAST)
        return rf_parse_type(parser, RF_TERM_CAST, place, left);
    return call(parser, place, found->function, left, parse_above(parser, found->precedence));
}

/* A minus sign joins the number after it, so that the least integer of a type keeps that type. */
static const rf_term *negate(rf_parser *parser, const char *place, const rf_term *operand) {
    if (!operand || operand->kind != RF_TERM_NUMBER || operand->name[0] == '-')
        return call(parser, place, "-", operand, NULL);
    rf_text digits = rf_text_make(parser->builder->cx, parser->builder->arena);
    rf_text_printf(&digits, "-%s", operand->name);
    (void)rf_builder_ok(parser->builder, digits.status);
    return rf_build_over(parser->builder, RF_TERM_NUMBER, place, rf_text_get(&digits), NULL, 0);
}

static const rf_term *parse_prefix(rf_parser *parser) {
    const char *place = parser->token.start;
    if (rf_accept(parser, "not"))
        return call(parser, place, "not", parse_above(parser, NOT), NULL);
    if (rf_accept(parser, "-"))
        return negate(parser, place, parse_above(parser, SIGN));
    if (rf_accept(parser, "+"))
        return call(parser, place, "+", parse_above(parser, SIGN), NULL);
    return rf_parse_operand(parser);
}

static const infix *find_infix(const rf_parser *parser) {
    for (int i = 0; i < RF_COUNT_OF(infixes); i++)
        if (memcmp(parser->token.spelling, infixes[i].spelling, sizeof infixes[i].spelling) == 0)
            return &infixes[i];
    return NULL;
}

static const rf_term *parse_above(rf_parser *parser, precedence floor) {
    rf_builder *builder = parser->builder;
    if (builder->status == RF_OK && parser->expression_depth == RF_MAX_EXPRESSION_DEPTH)
        builder->status = rf_fail_too_deep(builder->cx, parser->token.start);
    if (builder->status != RF_OK)
        return NULL;
    parser->expression_depth++;
    const rf_term *term = parse_prefix(parser);
    for (const infix *next; term && (next = find_infix(parser)) && next->precedence > floor;)
        term = parse_infix(parser, term, next);
    parser->expression_depth--;
    return builder->status == RF_OK ? term : NULL;
}

const rf_term *rf_parse_expression(rf_parser *parser) {
    return parse_above(parser, NO_OPERATOR);
}

const rf_term *rf_parse_arithmetic(rf_parser *parser) {
    return parse_above(parser, MEMBERSHIP);
}

rf_terms rf_parse_expressions(rf_parser *parser) {
    rf_terms terms = {0};
    do
        rf_build_add_term(parser->builder, &terms, rf_parse_expression(parser));
    while (rf_accept(parser, ","));
    return terms;
}
