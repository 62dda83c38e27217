#include "planner/sql/lexer.h"

#include <string.h>

#include "planner/diagnose.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool starts_word(char c) {
    return (rf_fold_letter(c) >= 'a' && rf_fold_letter(c) <= 'z') || c == '_' ||
           (unsigned char)c >= 0x80;
}

/* The end of a block comment, which may hold others; NULL if it has none. */
static const char *skip_comment(const char *at) {
    for (int depth = 0; *at;) {
        const int change = at[0] == '/' && at[1] == '*' ? 1 : -(at[0] == '*' && at[1] == '/');
        at += change ? 2 : 1;
        if ((depth += change) == 0)
            return at;
    }
    return NULL;
}

/* Stops at a comment that is not closed. */
static const char *skip_space(const char *at) {
    for (;;) {
        const char *after = NULL;
        if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
            after = at + 1;
        else if (at[0] == '-' && at[1] == '-')
            after = at + strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*')
            after = skip_comment(at);
        if (!after)
            return at;
        at = after;
    }
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at))
        at += at[1] == '_' && is_digit(at[2]) ? 2 : 1;
    return at;
}

static const char *skip_number(const char *at) {
    at = skip_digits(at);
    if (*at == '.')
        at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent) : at;
}

/* A quote inside is written twice. Gives NULL if the text ends first. */
static const char *skip_quoted(const char *at) {
    const char quote = *at;
    do {
        at = strchr(at + 1, quote);
    } while (at && *++at == quote);
    return at;
}

static void lex_word(rf_token *token) {
    const char *end = token->start;
    while (starts_word(*end) || is_digit(*end) || *end == '$')
        end++;
    if (end - token->start < (int)sizeof token->spelling)
        for (const char *at = token->start; at < end; at++)
            token->spelling[at - token->start] = rf_fold_letter(*at);
    token->kind = RF_TOKEN_WORD;
    token->end = end;
}

static void lex_symbol(rf_token *token) {
    static const char pairs[][3] = {"<=", ">=", "<>", "!=", "==", "||",
                                    "::", "//", "**", "<<", ">>", "->"};
    const char *at = token->start;
    token->spelling[0] = at[0];
    for (int i = 0; i < RF_COUNT_OF(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            token->spelling[1] = at[1];
    token->kind = RF_TOKEN_SYMBOL;
    token->end = at + (token->spelling[1] ? 2 : 1);
}

void rf_lex(const char *text, rf_token *out) {
    const char *at = skip_space(text);
    *out = (rf_token){.kind = RF_TOKEN_END, .start = at, .end = at};
    if (starts_word(*at)) {
        lex_word(out);
    } else if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        out->kind = RF_TOKEN_NUMBER;
        out->end = skip_number(at);
    } else if (*at == '\'' || *at == '"') {
        out->kind = *at == '"' ? RF_TOKEN_QUOTED_NAME : RF_TOKEN_STRING;
        out->end = skip_quoted(at);
    } else if (at[0] == '?' || (at[0] == '$' && is_digit(at[1]))) {
        out->kind = RF_TOKEN_PARAMETER;
        out->end = at + 1 + (*at == '$' ? strspn(at + 1, "0123456789") : 0);
    } else if (at[0] == '/' && at[1] == '*') {
        out->end = NULL;
    } else if (*at) {
        lex_symbol(out);
    }
    if (!out->end)
        *out = (rf_token){.kind = RF_TOKEN_UNCLOSED, .start = at, .end = at + strlen(at)};
}

bool rf_token_is_reserved(const rf_token *token) {
    /* In order, for the binary search. */
    static const char words[][sizeof token->spelling] = {
        "all",     "and",     "anti",    "any",     "as",        "asc",      "asof",  "between",
        "case",    "cast",    "collate", "cross",   "desc",      "distinct", "else",  "end",
        "except",  "false",   "fetch",   "for",     "from",      "full",     "glob",  "group",
        "having",  "ilike",   "in",      "inner",   "intersect", "into",     "is",    "isnull",
        "join",    "lateral", "left",    "like",    "limit",     "natural",  "not",   "notnull",
        "null",    "offset",  "on",      "or",      "order",     "outer",    "pivot", "positional",
        "qualify", "right",   "select",  "semi",    "similar",   "some",     "table", "tablesample",
        "then",    "true",    "union",   "unpivot", "using",     "when",     "where", "window",
        "with"};
    for (int first = 0, end = RF_COUNT_OF(words); first < end;) {
        const int middle = (first + end) / 2;
        const int lead = token->spelling[0] - words[middle][0];
        const int order = lead ? lead : strcmp(token->spelling, words[middle]);
        if (order == 0)
            return true;
        if (order < 0)
            end = middle;
        else
            first = middle + 1;
    }
    return false;
}
