/* The SQL parser: recursive descent for statements (statement.c), Pratt's method for expressions
 * (expression.c), and the steps over tokens that both take (parser.c).
 *
 * After its first failure the parser sees only the end of the text and builds only NULLs, so every
 * loop stops and no rule has to check. It looks at most two tokens ahead: time is linear. */
#ifndef RF_PLANNER_SQL_PARSER_H
#define RF_PLANNER_SQL_PARSER_H

#include "planner/sql/lexer.h"
#include "planner/syntax.h"

typedef struct rf_parser {
    rf_builder *builder;
    rf_token token; /* the next one */
    int expression_depth, relation_depth;
    int unnumbered_count; /* of ? */
    bool has_numbered;    /* any $1 */
} rf_parser;

/* A whole text as one query, or as one expression with an optional alias. */
const rf_relation *rf_parse_statement(rf_builder *builder, const char *sql,
                                      rf_explain_mode *explain);
const rf_term *rf_parse_term(rf_builder *builder, const char *sql);

/* Steps over tokens. */

rf_parser rf_parser_start(rf_builder *builder, const char *sql);
/* Gives the place of the token that it passes. */
const char *rf_advance(rf_parser *parser);
/* Whether the token after the next one is spelt so. */
bool rf_then(const rf_parser *parser, const char *spelling);

RF_INLINE bool rf_at(const rf_parser *parser, const char *spelling) {
    return parser->token.spelling[0] == spelling[0] && parser->builder->status == RF_OK &&
           strcmp(parser->token.spelling, spelling) == 0;
}

RF_INLINE bool rf_accept(rf_parser *parser, const char *spelling) {
    return rf_at(parser, spelling) && rf_advance(parser);
}

void rf_expect(rf_parser *parser, const char *spelling);
bool rf_at_name(const rf_parser *parser);
/* `what` says what the name is of, as in "a table name". */
const char *rf_parse_name(rf_parser *parser, const char *what);
/* The next token as written, or what is between its quotes. */
char *rf_parse_text(rf_parser *parser);
char *rf_parse_lower_case(rf_parser *parser);

/* Failing. Each points at the next token, and gives NULL. */

void *rf_parser_fail(rf_parser *parser, rf_status status, const char *message);
void *rf_parser_expected(rf_parser *parser, const char *what);
void *rf_parser_refuse(rf_parser *parser, const char *feature);

/* The rules that the files share. */

const rf_term *rf_parse_expression(rf_parser *parser);
rf_terms rf_parse_expressions(rf_parser *parser);
/* What stands between operators: a literal, a name, a call, CASE, or something in parentheses. */
const rf_term *rf_parse_operand(rf_parser *parser);
/* An expression of the operators that bind tighter than IN. */
const rf_term *rf_parse_arithmetic(rf_parser *parser);
/* Reads a type, and gives the cast of `value` to it. */
const rf_term *rf_parse_type(rf_parser *parser, rf_term_kind kind, const char *place,
                             const rf_term *value);
/* An expression with an optional alias. */
const rf_term *rf_parse_output(rf_parser *parser);
/* An optional ORDER BY. */
rf_orderings rf_parse_order(rf_parser *parser);
/* What follows OVER. */
const rf_window_syntax *rf_parse_window(rf_parser *parser);
bool rf_at_subquery(const rf_parser *parser);
/* A query in parentheses. */
const rf_relation *rf_parse_subquery(rf_parser *parser);

#endif
