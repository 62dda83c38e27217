/* Steps over tokens, and what the parser says when it cannot take one. */
#include "planner/sql/parser.h"

#include <stdio.h>

#include "kernels/base/utf8.h"
#include "planner/diagnose.h"

enum { LONGEST_QUOTED_TOKEN = 40 };

/* SQL that Runfold lacks, by the token at which the parser stops. */
static const struct {
    const char *spelling, *feature;
} refusals[] = {
    {"union", "UNION"},
    {"intersect", "INTERSECT"},
    {"except", "EXCEPT"},
    {"full", "FULL JOIN"},
    {"natural", "NATURAL JOIN"},
    {"semi", "SEMI JOIN"},
    {"anti", "ANTI JOIN"},
    {"asof", "ASOF JOIN"},
    {"positional", "POSITIONAL JOIN"},
    {"lateral", "LATERAL"},
    {"pivot", "PIVOT"},
    {"unpivot", "UNPIVOT"},
    {"tablesample", "TABLESAMPLE"},
    {"using", "USING SAMPLE"},
    {"collate", "COLLATE"},
    {"similar", "SIMILAR TO"},
    {"glob", "GLOB"},
    {"any", "a comparison with ANY"},
    {"some", "a comparison with SOME"},
    {"all", "a comparison with ALL"},
    {"into", "SELECT INTO"},
    {"for", "FOR UPDATE"},
    {"values", "VALUES"},
    {"exclude", "EXCLUDE"},
    {"insert", "INSERT"},
    {"update", "UPDATE"},
    {"delete", "DELETE"},
    {"merge", "MERGE"},
    {"create", "CREATE"},
    {"drop", "DROP"},
    {"alter", "ALTER"},
    {"truncate", "TRUNCATE"},
    {"copy", "COPY"},
    {"set", "SET"},
    {"show", "SHOW"},
    {"describe", "DESCRIBE"},
    {"summarize", "SUMMARIZE"},
    {"pragma", "PRAGMA"},
    {"attach", "ATTACH"},
    {"begin", "BEGIN"},
    {"commit", "COMMIT"},
    {"rollback", "ROLLBACK"},
    {"[", "a list or subscript in [ ]"},
    {"{", "a struct in { }"},
    {"&", "the operator &"},
    {"|", "the operator |"},
    {"~", "the operator ~"},
    {"<<", "the operator <<"},
    {">>", "the operator >>"},
    {"->", "the operator ->"},
};

rf_parser rf_parser_start(rf_builder *builder, const char *sql) {
    rf_parser parser = {.builder = builder};
    rf_lex("", &parser.token);
    const size_t size = sql ? strnlen(sql, RF_MAX_SQL_BYTES + 1) : 0;
    if (builder->status == RF_OK && !sql)
        builder->status = RF_FAIL(builder->cx, RF_ERROR_INVALID, "the SQL text is NULL");
    if (builder->status == RF_OK && size > RF_MAX_SQL_BYTES)
        builder->status = RF_FAIL(builder->cx, RF_ERROR_LIMIT,
                                  "the SQL text is longer than %d bytes", RF_MAX_SQL_BYTES);
    const int64_t valid_size =
        builder->status == RF_OK ? rf_utf8_valid_size(sql, (int64_t)size) : 0;
    if (builder->status == RF_OK && valid_size < (int64_t)size)
        builder->status = RF_FAIL(builder->cx, RF_ERROR_INVALID,
                                  "the SQL text is not UTF-8 from byte %d on", (int)valid_size + 1);
    if (builder->status != RF_OK)
        return parser;
    char *copy = rf_arena_bytes(builder->cx, builder->arena, (int64_t)size + 2);
    if (rf_builder_ok(builder, copy ? RF_OK : RF_ERROR_MEMORY)) {
        copy[0] = '\0';
        rf_lex(memcpy(copy + 1, sql, size + 1), &parser.token);
    }
    return parser;
}

const char *rf_advance(rf_parser *parser) {
    const char *place = parser->token.start;
    rf_lex(parser->builder->status == RF_OK ? parser->token.end : "", &parser->token);
    return place;
}

bool rf_then(const rf_parser *parser, const char *spelling) {
    rf_token next;
    rf_lex(parser->token.end, &next);
    return strcmp(next.spelling, spelling) == 0;
}

void rf_expect(rf_parser *parser, const char *spelling) {
    if (rf_accept(parser, spelling))
        return;
    char what[sizeof parser->token.spelling + 2];
    (void)snprintf(what, sizeof what, spelling[0] >= 'a' ? "%s" : "\"%s\"", spelling);
    for (char *letter = what; *letter >= 'a'; letter++)
        *letter = (char)(*letter - 'a' + 'A');
    rf_parser_expected(parser, what);
}

bool rf_at_name(const rf_parser *parser) {
    return parser->token.kind == RF_TOKEN_QUOTED_NAME ||
           (parser->token.kind == RF_TOKEN_WORD && !rf_token_is_reserved(&parser->token));
}

char *rf_parse_text(rf_parser *parser) {
    const rf_token *token = &parser->token;
    const int quotes = token->kind == RF_TOKEN_STRING || token->kind == RF_TOKEN_QUOTED_NAME;
    char *text = rf_build_text(parser->builder, token->start + quotes,
                               token->end - quotes - (token->start + quotes));
    if (text && quotes) {
        char *end = text;
        for (const char *at = text; *at; at += *at == *token->start ? 2 : 1)
            *end++ = *at;
        *end = '\0';
    }
    rf_advance(parser);
    return text;
}

char *rf_parse_lower_case(rf_parser *parser) {
    char *text = rf_parse_text(parser);
    for (char *at = text; at && *at; at++)
        *at = rf_fold_letter(*at);
    return text;
}

const char *rf_parse_name(rf_parser *parser, const char *what) {
    return rf_at_name(parser) ? rf_parse_text(parser) : rf_parser_expected(parser, what);
}

void *rf_parser_fail(rf_parser *parser, rf_status status, const char *message) {
    rf_builder *builder = parser->builder;
    if (builder->status == RF_OK)
        builder->status = RF_FAIL_AT(builder->cx, status, parser->token.start, "%s", message);
    rf_advance(parser);
    return NULL;
}

void *rf_parser_refuse(rf_parser *parser, const char *feature) {
    char message[128];
    (void)snprintf(message, sizeof message, "%s is not supported", feature);
    return rf_parser_fail(parser, RF_ERROR_UNSUPPORTED, message);
}

void *rf_parser_expected(rf_parser *parser, const char *what) {
    const rf_token *token = &parser->token;
    for (int i = 0; i < RF_COUNT_OF(refusals); i++)
        if (rf_at(parser, refusals[i].spelling))
            return rf_parser_refuse(parser, refusals[i].feature);
    int size = (int)rf_min64(token->end - token->start, LONGEST_QUOTED_TOKEN);
    while (size > 0 && token->start + size < token->end && (token->start[size] & 0xC0) == 0x80)
        size--;
    char message[256];
    if (token->kind == RF_TOKEN_UNCLOSED)
        (void)snprintf(message, sizeof message, "syntax error: this %s is never closed",
                       *token->start == '/' ? "comment" : "quote");
    else if (token->kind == RF_TOKEN_END)
        (void)snprintf(message, sizeof message, "syntax error: expected %s, but the text ends",
                       what);
    else
        (void)snprintf(message, sizeof message, "syntax error: expected %s, found %s\"%.*s\"", what,
                       rf_token_is_reserved(token) ? "the keyword " : "", size, token->start);
    return rf_parser_fail(parser, RF_ERROR_SQL, message);
}
