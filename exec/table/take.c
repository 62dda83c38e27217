/* rf_table_take: the Take operator as a query of its own. */
#include "exec/operators/take.h"
#include "exec/result.h"
#include "exec/session.h"

#include <strings.h>

typedef struct request {
    const char *name;
    const char *const *columns;
    int column_count;
    const int64_t *positions;
    int64_t position_count;
} request;

static bool is_asked_for(const void *state, const char *column_name) {
    const request *asked = state;
    for (int i = 0; i < asked->column_count; i++)
        if (asked->columns[i] && strcasecmp(asked->columns[i], column_name) == 0)
            return true;
    return false;
}

static rf_status run(rf_result *result, rf_session *session, const request *asked) {
    rf_context *cx = &result->cx;
    const rf_wanted wanted = {is_asked_for, asked};
    rf_take_spec spec = {.expected_count = asked->position_count};
    const rf_node *positions, *take;
    int *numbers;
    if (asked->columns && asked->column_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the column count is %d", asked->column_count);
    RF_TRY(rf_session_get_table(cx, result->work, session, asked->name,
                                asked->columns ? &wanted : NULL, &spec.table));
    spec.column_count = asked->columns ? asked->column_count : spec.table->column_count;
    RF_NEW(cx, result->work, numbers, spec.column_count);
    for (int i = 0; i < spec.column_count; i++) {
        numbers[i] = i;
        if (asked->columns)
            RF_TRY(rf_fields_find(cx, spec.table->fields, spec.table->column_count,
                                  asked->columns[i], &numbers[i]));
    }
    spec.columns = numbers;
    spec.is_sorted =
        asked->position_count > 1 && rf_rows_never_fall(asked->positions, asked->position_count);
    RF_TRY(
        rf_node_positions(cx, result->work, asked->positions, asked->position_count, &positions));
    RF_TRY(rf_node_take(cx, result->work, positions, &spec, &take));
    return rf_result_start(result, take);
}

rf_status rf_table_take(rf_session *session, const char *name, const char *const *columns,
                        int column_count, const int64_t *positions, int64_t position_count,
                        struct ArrowArrayStream *out, rf_error *error) {
    const request asked = {name, columns, column_count, positions, position_count};
    rf_result *result;
    out->release = NULL;
    RF_TRY(rf_result_create(session, NULL, &result, error));
    RF_TRY(rf_result_hand_over(result, run(result, session, &asked), &result, error));
    const rf_status status = rf_result_stream(result, out, error);
    rf_result_destroy(result);
    return status;
}
