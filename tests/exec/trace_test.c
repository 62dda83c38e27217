/* Tracing a query of every operator, in both forms. The pictures themselves are checked in the
 * course. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/workload.h"

/* Free it. */
static char *traced(rf_session *session, const char *sql, bool html) {
    char path[] = "/tmp/runfold-trace-XXXXXX", *text = NULL;
    size_t room = 0;
    rf_error error;
    close(mkstemp(path));
    const rf_status status =
        rf_trace_query(session, sql, &(rf_trace_options){path, html, NULL}, &error);
    FILE *file = fopen(path, "r");
    unlink(path);
    cr_assert_eq(status, RF_OK, "%s: %s", sql, error.message);
    cr_assert_gt(getdelim(&text, &room, '\0', file), 0);
    (void)fclose(file);
    return text;
}

Test(trace, every_operator_is_drawn_to_its_end) {
    workload *data = workload_make(500);
    rf_session *session = workload_session(data, NULL);
    for (int i = 0; i < 2 * workload_query_count; i++) {
        const bool html = i % 2;
        char *text = traced(session, workload_queries[i / 2], html);
        cr_assert(strstr(text, html ? "Step 1 of " : "\n1. "), "%s", text);
        cr_assert(strstr(text, " is done") || strstr(text, "later steps are not drawn"), "%s",
                  text);
        cr_assert(strstr(text, "values aggregated"), "%s", text);
        free(text);
    }
    char *text = traced(session, "select sum(state) from given where state = 5", false);
    cr_assert(strstr(text, "5 × 37 rows"), "%s", text);
    free(text);
    rf_session_destroy(session);
    workload_free(data);
}
