/* What the tests of tables share: making columns, and reading tables back through the oracle. */
#ifndef RF_TESTS_TABLES_SUPPORT_H
#define RF_TESTS_TABLES_SUPPORT_H

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exec/session.h"
#include "runfold/query.h"
#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

/* Passes &error to the call itself: CHECK(rf_drop(session, "t", &error)). */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        rf_error error = {0};                                                                      \
        if ((call) != RF_OK)                                                                       \
            cr_assert_fail("%s: %s", #call, error.message);                                        \
    } while (0)

#define REFUSED(call, expected, words)                                                             \
    do {                                                                                           \
        rf_error error = {0};                                                                      \
        const rf_status refusal = (call);                                                          \
        cr_assert_eq(refusal, expected, "status %d: %s", refusal, error.message);                  \
        cr_assert(strstr(error.message, words), "%s", error.message);                              \
    } while (0)

/* Criterion's own assertions are too slow for loops. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)

enum { NO_VALUE = INT32_MIN };
typedef int64_t (*row_rule)(int64_t row);

/* A number that looks random, from 0 to 2^40. */
int64_t scramble(int64_t number);
/* A flat column of `rule(first_row...)`, with a null for NO_VALUE. "u" spells each number out. */
test_array column_by(const char *format, int64_t first_row, int64_t row_count, row_rule rule);
/* A stream of one batch, whose one column is "c0". */
struct ArrowArrayStream stream_of(test_array column);
/* The same rows in batches of `batch_rows`, which share the buffers of `batch`. It stays the
 * caller's, and must outlive the stream and what is registered from it. */
struct ArrowArrayStream stream_in_batches(const test_array *batch, int64_t batch_rows);

rf_session *new_session(rf_session_options options);
/* Checks that the session's tables and reports leave no memory behind. */
void end_session(rf_session *session);
/* Loads `column` as table "t". */
void load_column(rf_session *session, test_array column, rf_load_options options);
/* Of column 0 of "t"; `reason` lasts until the next call. */
rf_column_report inspect_column(rf_session *session);

/* Checks that a stream's first column has the rows of `expected` at `rows`, or all if that is NULL.
 * Releases the stream. */
void expect_rows(struct ArrowArrayStream *stream, const struct ArrowSchema *schema,
                 const struct ArrowArray *expected, const int64_t *rows, int64_t count);
/* The same for "t", by a scan and by export. */
void expect_table(rf_session *session, const test_array *expected_batch);
/* Checks what table.h and array.h promise of each loaded segment of "t". */
void expect_sound_segments(rf_session *session);
/* A line for each segment of a table: its rows, encoding, lanes, bytes and dictionary. Free it. */
char *layout_text(rf_session *session, const char *name);
/* Free it. */
char *log_text(rf_session *session, const char *name);

#endif
