/* A pipeline: nodes made one public call at a time, with no rewriting.
 *
 * Each rf_wire_* call has the same shape: rf_wire_begin, a function that makes the node and
 * returns on the first failure, and rf_wire_end, which remembers that failure. */
#ifndef RF_PLANNER_API_PIPELINE_H
#define RF_PLANNER_API_PIPELINE_H

#include "exec/operators/scan.h"
#include "exec/operators/source.h"
#include "kernels/compute/accumulator.h"
#include "runfold/operators.h"

struct rf_pipeline {
    rf_owner *owner; /* each running result has a reference */
    rf_arena *arena; /* the owner's */
    rf_session *session;
    rf_plan *terms;
    rf_context cx;
    rf_error error;
    rf_status status;
};

struct rf_stage {
    const rf_pipeline *pipeline;
    const rf_node *node;
    int depth;
    bool is_consumed;
    /* For a scan: what it takes to make the node anew, with the predicates of a filter. */
    rf_scan_spec scan;
    const rf_source *source;
};

/* A new stage above `input_count` inputs, or NULL if anything has failed. */
rf_stage *rf_wire_begin(rf_pipeline *pipeline, rf_stage *const *inputs, int input_count);
rf_stage *rf_wire_end(rf_pipeline *pipeline, rf_stage *stage, rf_status status);

/* Checks that a list of the caller has at least `least` entries. */
RF_MUST_CHECK rf_status rf_wire_check_list(rf_pipeline *pipeline, const char *what,
                                           const void *list, int count, int least);
RF_MUST_CHECK rf_status rf_wire_copy_name(rf_pipeline *pipeline, const char *name,
                                          const char **out);
RF_MUST_CHECK rf_status rf_wire_find_column(rf_pipeline *pipeline, const rf_field *fields,
                                            int field_count, const char *name, int *out);
/* The numbers of *count columns; of all, and their count, if `names` is NULL. */
RF_MUST_CHECK rf_status rf_wire_find_columns(rf_pipeline *pipeline, const rf_field *fields,
                                             int field_count, const char *const *names, int *count,
                                             const int **out);
RF_MUST_CHECK rf_status rf_wire_find_table(rf_pipeline *pipeline, const char *name,
                                           const char *const *columns, int column_count,
                                           const rf_table **out);
RF_MUST_CHECK rf_status rf_wire_bind(rf_pipeline *pipeline, const rf_field *fields, int field_count,
                                     const rf_term *term, const rf_expr **out);
/* Whether `name` is that of a built-in aggregate. */
bool rf_wire_aggregate_id(const char *name, rf_aggregate_id *out);

#endif
