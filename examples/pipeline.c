/* Operators wired by hand, and pulled batch by batch: Source, Filter, Project, Slice.
 * The rows stay in runs from the input to the output. */
#include <inttypes.h>
#include <stdio.h>

#include <runfold/runfold.h>

static rf_stage *wire(rf_pipeline *pipeline, struct ArrowArrayStream *input) {
    rf_plan *terms = rf_pipeline_terms(pipeline);
    const rf_term *is_working =
        rf_term_binary(terms, rf_term_column(terms, "state"), "<", rf_term_integer(terms, 8));
    const rf_wire_output doubled = {"doubled", rf_term_sql(terms, "level * 2")};

    rf_stage *stage = rf_wire_stream(pipeline, input, NULL, 0);
    stage = rf_wire_filter(pipeline, stage, is_working);
    stage = rf_wire_project(pipeline, stage, &doubled, 1);
    return rf_wire_slice(pipeline, stage, 100, 800);
}

/* A run-end encoded array has two children: the ends and the values. */
static void print_runs(const struct ArrowArray *column) {
    const int32_t *ends = column->children[0]->buffers[1];
    const int64_t *values = column->children[1]->buffers[1];
    for (int64_t run = 0; run < column->children[0]->length; run++)
        printf("%" PRId64 " up to row %" PRId32 "\n", values[run], ends[run]);
}

static rf_status pull(rf_result *result, rf_error *error) {
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    const rf_status status = rf_result_stream(result, &stream, error);
    if (status != RF_OK)
        return status;
    while (stream.get_next(&stream, &batch) == 0 && batch.release) {
        print_runs(batch.children[0]);
        batch.release(&batch);
    }
    stream.release(&stream);
    printf("%" PRId64 " rows decoded\n", rf_result_stats(result).rows_decoded);
    return rf_result_status(result, error);
}

int main(void) {
    const int32_t states[] = {3, 12, 7}, state_ends[] = {500, 1500, 2000};
    const int64_t levels[] = {10, 20};
    const int32_t level_ends[] = {1000, 2000};
    const rf_plain_column columns[] = {
        {"state", "i", states, .has_runs = true, .run_ends = state_ends, .run_count = 3},
        {"level", "l", levels, .has_runs = true, .run_ends = level_ends, .run_count = 2}};
    const rf_query_options options = {.streaming = true,
                                      .consumer = {.reads_runs = true, .run_end_widths = 32}};
    struct ArrowArrayStream input;
    rf_session *session = NULL;
    rf_pipeline *pipeline = NULL;
    rf_result *result = NULL;
    rf_error error;
    bool failed = rf_session_create(NULL, &session, &error) ||
                  rf_plain_stream(NULL, columns, 2, 2000, &input, &error);
    if (!failed) {
        pipeline = rf_pipeline_create(session);
        failed = rf_pipeline_run(pipeline, wire(pipeline, &input), &options, &result, &error) ||
                 pull(result, &error);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    rf_result_destroy(result);
    rf_pipeline_destroy(pipeline);
    rf_session_destroy(session);
    return failed;
}
