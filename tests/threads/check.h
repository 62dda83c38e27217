#ifndef RF_TESTS_THREADS_CHECK_H
#define RF_TESTS_THREADS_CHECK_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/workload.h"

static _Thread_local rf_error error;

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, error.message);    \
            _Exit(1);                                                                              \
        }                                                                                          \
    } while (0)

/* The rows of a query that must succeed. Free them. */
static inline char *answer(rf_session *session, const char *sql, rf_query_options options) {
    char *text;
    CHECK(query_text(session, sql, &options, &text, &error) == RF_OK);
    return text;
}

static inline void expect_answer(rf_session *session, const char *sql, rf_query_options options,
                                 const char *expected) {
    char *text = answer(session, sql, options);
    snprintf(error.message, sizeof error.message, "%s", sql);
    CHECK(strcmp(text, expected) == 0);
    free(text);
}

#endif
