/* The planner: from SQL or a built plan to a tree of nodes.
 *
 *     SQL text --parse--+
 *                       +--> syntax --bind--> logical plan --rewrite--> --lower--> rf_node
 *     plan builder -----+
 *
 * A statement is syntax only. It is immutable, knows no table, and may be planned any number of
 * times, on several threads at once. */
#ifndef RF_PLANNER_PLANNER_H
#define RF_PLANNER_PLANNER_H

#include "exec/expr/expr.h"
#include "exec/operator.h"
#include "exec/operators/source.h"
#include "runfold/plan.h"

enum {
    RF_MAX_SQL_BYTES = 16 << 20,
    /* Levels of an expression. Parentheses are one, and so is each operator of a chain such as 1 +
     * 2 + 3; a chain of ANDs or of ORs, an IN list and a CASE are one each, however long. */
    RF_MAX_EXPRESSION_DEPTH = 256,
    /* Levels of subqueries, joins and other steps above a table. An aggregate, sort, window or
     * custom operator counts as several, since it needs that much more stack to run. */
    RF_MAX_RELATION_DEPTH = 128,
    RF_HEAVY_STEP_LEVELS = 3,
    /* Tables that a query reads, counted at each use of a WITH query that reads them. */
    RF_MAX_QUERY_TABLES = 64,
    /* Terms and columns of a query, counted at each use of an alias or a WITH query. */
    RF_MAX_QUERY_TERMS = 1 << 22,
    RF_MAX_PARAMETERS = 1 << 20
};

typedef enum rf_explain_mode { RF_NO_EXPLAIN, RF_EXPLAIN, RF_EXPLAIN_ANALYZE } rf_explain_mode;

typedef struct rf_statement {
    const rf_relation *relation;
    rf_explain_mode explain; /* the prefix of the SQL; the caller acts on it */
    int parameter_count;     /* the highest number among its parameters */
} rf_statement;

/* The statement lives in `arena`, with a copy of the text. */
RF_MUST_CHECK rf_status rf_parse_sql(rf_context *cx, rf_arena *arena, const char *sql,
                                     rf_statement *out);
/* A built relation as a statement, or its builder's failure. Either pointer may be NULL. `arena`
 * keeps the plan's memory alive, so the plan may be destroyed afterwards. */
RF_MUST_CHECK rf_status rf_plan_statement(rf_context *cx, rf_arena *arena, const rf_plan *plan,
                                          const rf_relation *relation, rf_statement *out);

typedef struct rf_parameter_value {
    const rf_type *type;
    rf_value value;
} rf_parameter_value;

/* A query over a table in many parts runs as a partial plan on each part and one merge plan. */
typedef enum rf_phase {
    RF_PHASE_WHOLE,
    RF_PHASE_PARTIAL, /* `split_table` holds one part; the result is the states of its groups */
    /* `states` holds the partial results, one after the other; the result is the query's.
     * The query's own tables are needed for their schemas only, and may be empty. */
    RF_PHASE_MERGE
} rf_phase;

typedef struct rf_planning {
    rf_session *session;
    const rf_parameter_value *parameters;
    int parameter_count;
    rf_consumer consumer;
    bool force_flat; /* decode each column of runs right above its scan */
    rf_phase phase;
    const char *split_table;
    const rf_source *states;
    int64_t
        *most_rows; /* optional: gets a bound on the result's rows; INT64_MAX if there is none */
} rf_planning;

/* The nodes live in `arena`, which holds their tables. They point into the statement and at the
 * parameters' types and strings, which must last as long. The root's fields name the result. */
RF_MUST_CHECK rf_status rf_plan_query(rf_context *cx, rf_arena *arena,
                                      const rf_statement *statement, const rf_planning *planning,
                                      const rf_node **out);

/* For operators wired by hand: a scalar term as an expression over columns of these fields.
 * `session` may be NULL. The expression points into the term's plan. */
RF_MUST_CHECK rf_status rf_bind_term(rf_context *cx, rf_arena *arena, rf_session *session,
                                     const rf_term *term, const rf_field *fields, int field_count,
                                     const rf_expr **out);

/* Writes a node on each line, inputs indented. With a run, it adds the statistics of each. */
void rf_explain(const rf_node *plan, const rf_run *run, rf_text *out);

#endif
