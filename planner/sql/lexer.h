/* The lexer: SQL text to tokens, one at a time, without allocating. */
#ifndef RF_PLANNER_SQL_LEXER_H
#define RF_PLANNER_SQL_LEXER_H

#include <stdbool.h>

typedef enum rf_token_kind {
    RF_TOKEN_END,
    RF_TOKEN_WORD, /* a keyword or a name */
    RF_TOKEN_QUOTED_NAME,
    RF_TOKEN_STRING,
    RF_TOKEN_NUMBER,
    RF_TOKEN_PARAMETER, /* ? or $1 */
    RF_TOKEN_SYMBOL,
    RF_TOKEN_UNCLOSED /* a string, name or comment that reaches the end of the text */
} rf_token_kind;

typedef struct rf_token {
    rf_token_kind kind;
    const char *start, *end; /* quotes included */
    /* A symbol, or a word in lower case if it is short enough to be a keyword. Else empty. */
    char spelling[16];
} rf_token;

/* The first token at or after `text`, which ends in a NUL. */
void rf_lex(const char *text, rf_token *out);

/* Whether the token is a word that can be a name only in quotes. */
bool rf_token_is_reserved(const rf_token *token);

#endif
