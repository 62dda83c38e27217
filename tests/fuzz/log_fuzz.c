/* The decision log: replays the input over a small table. If it is accepted, the table must hold
 * the same values, and its own log must replay too. */
#include <stdlib.h>

#include "runfold/tables.h"
#include "tests/support/arrays.h"
#include "tests/support/oracle.h"

static test_array make_batch(void) {
    test_array columns[] = {array_of("l", "1 1 1 N N 70000 70000 2 3 3 3 3"),
                            array_runs(array_of("s", "2 7 12"), array_of("u", "a N bb"), 0, 12)};
    return array_batch(columns, NULL, 2);
}

static bool replay(rf_session *session, const char *log, int64_t size) {
    test_array batch = make_batch();
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    return rf_load(session, "t", &stream, &(rf_load_options){.replay = log, .replay_size = size},
                   NULL) == RF_OK;
}

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check_table(rf_session *session) {
    static const int64_t rows[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    struct ArrowArrayStream stream;
    test_array expected = make_batch(), found;
    require(rf_table_take(session, "t", NULL, 0, rows, 12, &stream, NULL) == RF_OK);
    require(!stream.get_schema(&stream, &found.schema) && !stream.get_next(&stream, &found.array));
    for (int64_t row = 0; row < 12; row++)
        require(oracle_identical(oracle_read(&found.schema, &found.array, row),
                                 oracle_read(&expected.schema, &expected.array, row)));
    stream.release(&stream);
    array_release(&found);
    stream = array_stream(&expected, 1);

    const rf_saved_log *log;
    const rf_table_report *report;
    require(rf_table_save_log(session, "t", &log, NULL) == RF_OK);
    require(replay(session, log->text, log->size));
    require(rf_append(session, "t", &stream, NULL) == RF_OK);
    require(rf_inspect(session, "t", &report, NULL) == RF_OK && report->row_count == 24);
    rf_report_release(log);
    rf_report_release(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rf_session *session;
    require(rf_session_create(&(rf_session_options){.threads = 1}, &session, NULL) == RF_OK);
    if (size && replay(session, (const char *)data, (int64_t)size))
        check_table(session);
    rf_session_destroy(session);
    return 0;
}
