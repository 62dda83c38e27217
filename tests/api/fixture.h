/* A workload session for each test, and assertions on queries. */
#ifndef RF_TESTS_API_FIXTURE_H
#define RF_TESTS_API_FIXTURE_H

#include <criterion/criterion.h>

#include "tests/support/workload.h"

enum { ROWS = 3000 };

extern workload *data;
extern rf_session *session;
extern rf_error error;

void open_fixture(void);
/* Also checks that every cursor was closed and every extension released. */
void close_fixture(void);

#define OK(call) cr_assert_eq((call), RF_OK, "%s: %s", #call, error.message)
#define FAILS(call, wanted, words) expect_failure(#call, (call), (wanted), (words))
void expect_failure(const char *call, rf_status status, rf_status wanted, const char *words);

/* Both take the text of result_text. The first destroys the result. */
void expect_result(rf_result *result, const char *expected);
void expect_rows(const char *sql, const rf_query_options *options, const char *expected);
/* That the result, which it destroys, has the rows of the query. */
void expect_same(rf_result *result, const char *sql);
rf_status try_query(const char *sql, const rf_query_options *options);
bool plan_has(const char *sql, const char *words);
/* Registers `huge`: one column x of 10^12 rows, in three runs of 1, 2 and 3. */
void register_huge(void);

#endif
