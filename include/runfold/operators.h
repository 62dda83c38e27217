/* Operators wired by hand: a pipeline runs just what it is given, in that order.
 *
 *     rf_pipeline *pipeline = rf_pipeline_create(session);
 *     rf_plan *terms = rf_pipeline_terms(pipeline);
 *     rf_stage *stage = rf_wire_scan(pipeline, "status", (const char *[]){"state", "level"}, 2);
 *     stage = rf_wire_filter(pipeline, stage, rf_term_sql(terms, "state < 8"));
 *     const rf_wire_measure total = {"total", "sum", rf_term_column(terms, "level"), false};
 *     stage = rf_wire_aggregate(pipeline, stage, NULL, 0, &total, 1);
 *     status = rf_pipeline_run(pipeline, stage, NULL, &result, &error);
 *
 * No planner drops columns, moves filters or decodes for it. An operator that needs rows refuses a
 * column that may come in runs: put rf_wire_materialize before it.
 *
 * Failures. A call that fails records the cause in the pipeline and gives NULL, and so does one
 * that is given a NULL pipeline, stage or term. So check once, in rf_pipeline_run.
 *
 * Ownership. The pipeline owns its stages, and copies strings and lists. A stage is the input of at
 * most one other. A scan sees its table as it was when it was wired. One thread at a time may wire;
 * a finished pipeline may be run many times, by several threads at once. */
#ifndef RUNFOLD_OPERATORS_H
#define RUNFOLD_OPERATORS_H

#include "runfold/query.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_pipeline rf_pipeline;
typedef struct rf_stage rf_stage; /* an operator, and the rows that it gives */

/* An empty pipeline in the session's memory, or NULL if there is none left. */
RF_API rf_pipeline *rf_pipeline_create(rf_session *session);
/* Its results stay usable. NULL is allowed. */
RF_API void rf_pipeline_destroy(rf_pipeline *pipeline);
/* The plan in which to build its terms (plan.h). The pipeline owns it. Terms name the columns of
 * their stage's input; they hold no aggregates and no parameters. */
RF_API rf_plan *rf_pipeline_terms(rf_pipeline *pipeline);

/* The rows of `stage`. With options->streaming, each get_next on the result's stream pulls just the
 * batches that it needs. The options' `parameters` and `force_flat` must not be set. */
RF_API RF_MUST_CHECK rf_status rf_pipeline_run(const rf_pipeline *pipeline, const rf_stage *stage,
                                               const rf_query_options *options, rf_result **out,
                                               rf_error *error);
/* As rf_execute_explain. */
RF_API RF_MUST_CHECK rf_status rf_pipeline_explain(const rf_pipeline *pipeline,
                                                   const rf_stage *stage,
                                                   const rf_query_options *options, bool analyze,
                                                   rf_result **out, rf_error *error);

/* Where rows come from. In a list of column names, NULL stands for all. */

/* A table or custom source. A filter right above lets it skip rows. */
RF_API rf_stage *rf_wire_scan(rf_pipeline *pipeline, const char *table, const char *const *columns,
                              int column_count);
/* Record batches, read as they are needed. A pipeline with one can be run once. */
RF_API rf_stage *rf_wire_stream(rf_pipeline *pipeline, struct ArrowArrayStream *batches,
                                const char *const *columns, int column_count);
/* The maximal runs of a table's column, as the columns value, first_row and length. */
RF_API rf_stage *rf_wire_runs(rf_pipeline *pipeline, const char *table, const char *column);

/* Operators that take any encoding. */

/* The parts of an AND are tested in order, each on the rows that those before it kept. So put the
 * tests of columns in runs first. */
RF_API rf_stage *rf_wire_filter(rf_pipeline *pipeline, rf_stage *input, const rf_term *condition);

typedef struct rf_wire_output {
    const char *name;
    const rf_term *term; /* NULL: the input's column of that name */
} rf_wire_output;

RF_API rf_stage *rf_wire_project(rf_pipeline *pipeline, rf_stage *input,
                                 const rf_wire_output *outputs, int output_count);

typedef struct rf_wire_measure {
    const char *name;
    const char *function;    /* count, sum, avg, min, max or a custom aggregate */
    const rf_term *argument; /* NULL: count(*) */
    bool is_distinct;
} rf_wire_measure;

/* A row for each group, in the order of their first rows: the keys, then the measures. */
RF_API rf_stage *rf_wire_aggregate(rf_pipeline *pipeline, rf_stage *input,
                                   const rf_wire_output *keys, int key_count,
                                   const rf_wire_measure *measures, int measure_count);

/* OFFSET and LIMIT, both clamped. INT64_MAX rows for no limit. */
RF_API rf_stage *rf_wire_slice(rf_pipeline *pipeline, rf_stage *input, int64_t first_row,
                               int64_t row_count);
/* MaterializeFlat: spreads the runs of these columns into rows, a batch at a time. */
RF_API rf_stage *rf_wire_materialize(rf_pipeline *pipeline, rf_stage *input,
                                     const char *const *columns, int column_count);
/* For each row of `input`, the table's columns at the row that its column `position` numbers. */
RF_API rf_stage *rf_wire_take(rf_pipeline *pipeline, rf_stage *input, const char *position,
                              const char *table, const char *const *columns, int column_count);

typedef struct rf_wire_order {
    const char *column;
    bool descending;
    bool nulls_first;
} rf_wire_order;

/* The first `row_count` rows in this order. */
RF_API rf_stage *rf_wire_top(rf_pipeline *pipeline, rf_stage *input, const rf_wire_order *order,
                             int order_count, int64_t row_count);

/* Operators that may need rows. */

/* Stable. It orders whole runs if every column may have them, and else needs rows in all. */
RF_API rf_stage *rf_wire_sort(rf_pipeline *pipeline, rf_stage *input, const rf_wire_order *order,
                              int order_count);

typedef struct rf_wire_join_options {
    const char *const *probe_keys, *const *build_keys; /* of equal types, pair by pair */
    int key_count;
    const rf_term *condition; /* optional: what else a pair must satisfy */
    bool keeps_unmatched;     /* a left join */
} rf_wire_join_options;

/* A hash join: the columns of `probe`, then those of `build`, which is held in memory and needs
 * rows. */
RF_API rf_stage *rf_wire_join(rf_pipeline *pipeline, rf_stage *probe, rf_stage *build,
                              const rf_wire_join_options *options);

typedef struct rf_wire_window_call {
    const char *name;
    const char *function; /* row_number, rank, dense_rank, lag, lead, count, sum, avg, min or max */
    const char *column;   /* the argument; NULL for the first three and for count(*) */
    int64_t offset;       /* for lag and lead */
    int64_t first, last;  /* for aggregates: the frame in rows, as in rf_over */
} rf_wire_window_call;

typedef struct rf_wire_window_options {
    const char *const *partition, *const *order; /* columns; either may be none */
    int partition_count, order_count;
    const rf_wire_window_call *calls;
    int call_count;
} rf_wire_window_options;

/* Adds a column for each call. It needs rows, already sorted by partition and order. */
RF_API rf_stage *rf_wire_window(rf_pipeline *pipeline, rf_stage *input,
                                const rf_wire_window_options *options);

/* A custom operator of the session (extend.h). */
RF_API rf_stage *rf_wire_operator(rf_pipeline *pipeline, rf_stage *input, const char *name);

#ifdef __cplusplus
}
#endif
#endif
