/* The plan builder: a query put together from calls instead of SQL text.
 *
 *     rf_plan *plan = rf_plan_create(session);
 *     const rf_relation *rows = rf_plan_table(plan, "status");
 *     rows = rf_plan_filter(plan, rows, rf_term_binary(plan, rf_term_column(plan, "state"), "<",
 *                                                      rf_term_integer(plan, 8)));
 *     const rf_term *total = rf_term_unary(plan, "sum", rf_term_column(plan, "level"));
 *     rows = rf_plan_aggregate(plan, rows, NULL, 0, &total, 1);
 *
 * SQL is parsed into the same relations and terms, so both mean the same and get the same rewrites.
 * Names and types are checked when the relation is run or prepared (query.h).
 *
 * Failures. A builder that fails records the cause in the plan and gives NULL, and one that is
 * given a NULL plan, relation or term gives NULL too. So check once, when the query runs.
 *
 * Ownership. The plan owns all its relations and terms, which never change and may be used any
 * number of times. Strings and lists are copied. One thread at a time may build in a plan. */
#ifndef RUNFOLD_PLAN_H
#define RUNFOLD_PLAN_H

#include "runfold/session.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rf_plan rf_plan;
typedef struct rf_relation rf_relation; /* gives rows */
typedef struct rf_term rf_term;         /* gives a value for each row */

/* An empty plan in the session's memory, or NULL if there is none left. */
RF_API rf_plan *rf_plan_create(rf_session *session);
RF_API void rf_plan_destroy(rf_plan *plan);
/* The first failure of a builder, if there was one. */
RF_API RF_MUST_CHECK rf_status rf_plan_status(const rf_plan *plan, rf_error *error);

/* Terms. */

RF_API const rf_term *rf_term_column(rf_plan *plan, const char *name);
/* A column of the table or relation called `table`. */
RF_API const rf_term *rf_term_column_of(rf_plan *plan, const char *table, const char *name);
/* SQL's `*`: every column among the outputs, or the argument of count. */
RF_API const rf_term *rf_term_star(rf_plan *plan);

RF_API const rf_term *rf_term_null(rf_plan *plan);
RF_API const rf_term *rf_term_bool(rf_plan *plan, bool value);
RF_API const rf_term *rf_term_integer(rf_plan *plan, int64_t value);
RF_API const rf_term *rf_term_double(rf_plan *plan, double value);
RF_API const rf_term *rf_term_string(rf_plan *plan, const char *text);
/* Any other value, such as a date or a decimal. */
RF_API const rf_term *rf_term_scalar(rf_plan *plan, rf_scalar scalar);
/* SQL's $1 is number 1. */
RF_API const rf_term *rf_term_parameter(rf_plan *plan, int number);
/* `type` is written as in SQL. */
RF_API const rf_term *rf_term_cast(rf_plan *plan, const rf_term *term, const char *type);

/* A function, aggregate or operator, by its name in SQL. Beside those:
 *     "and", "or"   two or more conditions
 *     "in"          a value, then the list
 *     "between"     a value, the least and the greatest
 *     "case"        condition, value, condition, value, ..., and optionally the value for else
 *     "not", "is null", "is not null", "like", "ilike" */
RF_API const rf_term *rf_term_call(rf_plan *plan, const char *name, const rf_term *const *args,
                                   int arg_count);
RF_API const rf_term *rf_term_unary(rf_plan *plan, const char *name, const rf_term *arg);
RF_API const rf_term *rf_term_binary(rf_plan *plan, const rf_term *left, const char *name,
                                     const rf_term *right);
/* The call of an aggregate, over distinct values only. */
RF_API const rf_term *rf_term_distinct(rf_plan *plan, const rf_term *call);
/* Names an output column. */
RF_API const rf_term *rf_term_as(rf_plan *plan, const rf_term *term, const char *name);
/* An expression in SQL's syntax, with an optional AS and name. */
RF_API const rf_term *rf_term_sql(rf_plan *plan, const char *text);

typedef struct rf_ordering {
    const rf_term *term;
    bool descending;
    bool nulls_first;
} rf_ordering;

/* The ends of a frame count rows from the current one: -2 is 2 PRECEDING. */
#define RF_UNBOUNDED_PRECEDING INT64_MIN
#define RF_UNBOUNDED_FOLLOWING INT64_MAX

typedef struct rf_over {
    const rf_term *const *partition;
    int partition_count;
    const rf_ordering *order;
    int order_count;
    /* Whether `first` and `last` give a frame. Without one, it reaches from the start of the
     * partition to the last row that ties with the current one. */
    bool has_frame;
    int64_t first, last;
} rf_over;

/* Makes a call a window function. `over` may be NULL, for OVER (). */
RF_API const rf_term *rf_term_over(rf_plan *plan, const rf_term *call, const rf_over *over);

/* Relations. */

/* A table or custom source of the session. */
RF_API const rf_relation *rf_plan_table(rf_plan *plan, const char *name);
/* The maximal runs of a table's column, as the columns value, first_row and length. */
RF_API const rf_relation *rf_plan_runs(rf_plan *plan, const char *table, const char *column);
/* The rows of a table at the positions, from 0, in the one column of `positions`. */
RF_API const rf_relation *rf_plan_take(rf_plan *plan, const char *table,
                                       const rf_relation *positions);
/* The same at a list of positions. */
RF_API const rf_relation *rf_plan_take_at(rf_plan *plan, const char *table,
                                          const int64_t *positions, int position_count);
/* A SELECT statement, to build on. */
RF_API const rf_relation *rf_plan_sql(rf_plan *plan, const char *sql);
/* Gives a relation the name by which rf_term_column_of finds its columns. */
RF_API const rf_relation *rf_plan_alias(rf_plan *plan, const rf_relation *input, const char *name);

RF_API const rf_relation *rf_plan_filter(rf_plan *plan, const rf_relation *input,
                                         const rf_term *condition);
RF_API const rf_relation *rf_plan_project(rf_plan *plan, const rf_relation *input,
                                          const rf_term *const *outputs, int output_count);
/* One row for each group: the keys, then the measures, which are terms over aggregates and keys. */
RF_API const rf_relation *rf_plan_aggregate(rf_plan *plan, const rf_relation *input,
                                            const rf_term *const *keys, int key_count,
                                            const rf_term *const *measures, int measure_count);
RF_API const rf_relation *rf_plan_distinct(rf_plan *plan, const rf_relation *input);
RF_API const rf_relation *rf_plan_sort(rf_plan *plan, const rf_relation *input,
                                       const rf_ordering *order, int order_count);
/* OFFSET and LIMIT, both clamped. INT64_MAX rows for no limit. */
RF_API const rf_relation *rf_plan_slice(rf_plan *plan, const rf_relation *input, int64_t first_row,
                                        int64_t row_count);

/* The columns of `left`, then those of `right`. For a cross join, let the condition be true. */
RF_API const rf_relation *rf_plan_join(rf_plan *plan, const rf_relation *left,
                                       const rf_relation *right, const rf_term *condition);
/* Also keeps, with nulls, each row of `left` that has no partner. */
RF_API const rf_relation *rf_plan_left_join(rf_plan *plan, const rf_relation *left,
                                            const rf_relation *right, const rf_term *condition);
/* A custom operator of the session (extend.h), applied to `input`. */
RF_API const rf_relation *rf_plan_operator(rf_plan *plan, const char *name,
                                           const rf_relation *input);

#ifdef __cplusplus
}
#endif
#endif
