/* The binder: from syntax to a logical plan, by resolving names and giving terms their types.
 *
 *     relation.c    what stands after FROM          scope.c       finding a column by its name
 *     select.c      the clauses, in SQL's order     term.c        scalar terms
 *     aggregate.c   aggregates and grouping         window.c      window functions
 *     subquery.c    queries inside terms, as joins  mentions.c    the columns that a file must give
 *
 * A WITH query is bound anew at each use, and an alias shares its expression. Both can multiply a
 * short text, so everything that is bound is paid for from one budget. */
#ifndef RF_PLANNER_BIND_BINDER_H
#define RF_PLANNER_BIND_BINDER_H

#include "exec/table/catalog.h"
#include "planner/diagnose.h"
#include "planner/logical.h"
#include "planner/syntax.h"

/* Fills in the plan's root and outputs. */
RF_MUST_CHECK rf_status rf_bind(rf_logical *plan, const rf_relation *relation);

/* A column as a query can name it. */
typedef struct rf_binding {
    const char *table; /* NULL if it has none */
    const char *name;
    int slot;
    bool is_hidden; /* by USING: only its table's name finds it */
} rf_binding;

typedef struct rf_scope {
    RF_LIST(rf_binding) columns;
    rf_index index; /* of a wide scope, made by the first search */
} rf_scope;

/* A relation once it is bound. */
typedef struct rf_bound {
    rf_step *step;
    rf_scope scope;
} rf_bound;

/* The WITH queries that a name can mean: the first `count` of a SELECT's, then the outer ones. */
typedef struct rf_with {
    const struct rf_with *outer;
    const rf_select *select;
    const rf_index *index;
    int count;
} rf_with;

/* Every column name in the statement. */
typedef struct rf_mentions {
    bool is_made, is_complete;
    rf_name_list names;
    rf_index index;
} rf_mentions;

typedef struct rf_binder {
    rf_context *cx;
    rf_arena *arena;
    rf_logical *plan;
    rf_session *session;
    const rf_relation *statement;
    rf_mentions mentions;
    const rf_with *with;
    struct rf_query_block *outer; /* whose term the relation now being bound is part of */
    int64_t spent;                /* of RF_MAX_QUERY_TERMS */
    int term_depth, relation_depth;
} rf_binder;

/* What a term contains, or may. */
enum { RF_HAS_AGGREGATE = 1, RF_HAS_WINDOW = 2, RF_HAS_LATE_SUBQUERY = 4, RF_HAS_SUBQUERY = 8 };

/* An output of a SELECT. */
typedef struct rf_item {
    const rf_expr *expr;
    const char *name, *place;
    bool is_aliased;
    unsigned contents;
} rf_item;

/* A window function, until the block's aggregate is known. */
typedef struct rf_pending_call {
    rf_slot_call bound;
    const rf_expr *argument, *fallback; /* either may be NULL */
    int window;
} rf_pending_call;

typedef struct rf_pending_window {
    rf_exprs keys; /* the partition, then the order */
    rf_sort_keys order;
    rf_name_list names;
    int partition_count;
} rf_pending_window;

/* A subquery that is to be joined to the block's rows. */
typedef struct rf_pending_join {
    rf_step_kind kind;
    rf_step *step;
    const rf_expr *value, *key; /* if there are any, they must be equal */
} rf_pending_join;

/* One SELECT, or one ON, while its terms are bound. */
typedef struct rf_query_block {
    rf_binder *binder;
    struct rf_query_block *outer;
    const rf_select *select; /* may be NULL */
    rf_bound from;
    int first_own_slot; /* those before it belong to FROM */

    const char *clause; /* the one being bound, for messages */
    unsigned allowed, contents;
    bool prefers_aliases; /* to columns that are not keys, as HAVING does */

    RF_LIST(rf_item) items;
    rf_index item_index;
    rf_definitions keys;
    rf_measures measures;
    rf_index measure_index;
    RF_LIST(rf_pending_window) windows;
    RF_LIST(rf_pending_call) calls;
    rf_index call_index;
    RF_LIST(rf_pending_join) late_joins; /* they come after the aggregate */
} rf_query_block;

RF_MUST_CHECK rf_status rf_binder_spend(rf_binder *binder, int64_t amount);

/* Offers the session's names of that kind, and fails as rf_fail_unknown does. */
rf_status rf_fail_not_in_catalog(rf_binder *binder, rf_entry_kind kind, const char *what,
                                 const char *place, rf_suggestion *suggestion);

/* `reads_all`: a star may reach its columns, so that they count as mentioned. */
RF_MUST_CHECK rf_status rf_bind_relation(rf_binder *binder, const rf_relation *relation,
                                         bool reads_all, rf_bound *out);
RF_MUST_CHECK rf_status rf_bind_select(rf_binder *binder, const rf_relation *relation,
                                       bool reads_all, rf_bound *out);
RF_MUST_CHECK rf_status rf_bind_table_function(rf_binder *binder, const rf_relation *relation,
                                               bool reads_all, rf_bound *out);
/* The stored table that a name or a path means; NULL if a name means none. */
RF_MUST_CHECK rf_status rf_find_table(rf_binder *binder, const char *name, bool is_path,
                                      bool reads_all, const rf_table **out);
RF_MUST_CHECK rf_status rf_fail_unknown_table(rf_binder *binder, const char *name,
                                              const char *place);
/* Makes `out` a step of this kind over `input`, which may be NULL, with these columns. */
RF_MUST_CHECK rf_status rf_bind_fields(rf_binder *binder, rf_step_kind kind, rf_step *input,
                                       const char *table, const rf_field *fields, int field_count,
                                       rf_bound *out);
/* For rf_wanted; `binder` is an rf_binder. */
bool rf_is_mentioned(const void *binder, const char *column_name);

/* Gives the column's place in the scope, or -1. It fails if the name is ambiguous. */
RF_MUST_CHECK rf_status rf_scope_find(rf_binder *binder, rf_scope *scope, const rf_term *column,
                                      int *out);
/* `items` are the aliases that were in reach. */
rf_status rf_fail_unknown_column(rf_binder *binder, const rf_scope *scope, const rf_term *column,
                                 const rf_item *items, int item_count);

/* A block over `from`, in the arena, since blocks nest. */
RF_MUST_CHECK rf_status rf_query_block_make(rf_binder *binder, const rf_bound *from,
                                            rf_query_block **out);
/* The last output with that alias, or else the one of that name. NULL if there is none, or two. */
const rf_item *rf_find_item(const rf_query_block *block, const char *name, bool must_be_aliased);
/* A whole term of a clause, which may contain what `allowed` says. */
RF_MUST_CHECK rf_status rf_bind_clause(rf_query_block *block, const char *clause, unsigned allowed,
                                       const rf_term *term, const rf_expr **out);
RF_MUST_CHECK rf_status rf_bind_condition(rf_query_block *block, const char *clause,
                                          unsigned allowed, const rf_term *term,
                                          const rf_expr **out);
/* WHERE, or an inner join's ON: filters the block's rows. */
RF_MUST_CHECK rf_status rf_bind_filter(rf_query_block *block, const char *clause,
                                       const rf_term *term);
/* A part of the term being bound. */
RF_MUST_CHECK rf_status rf_bind_part(rf_query_block *block, const rf_term *term,
                                     const rf_expr **out);
/* Notes that the term being bound has these contents, or fails if it may not. */
RF_MUST_CHECK rf_status rf_admit(rf_query_block *block, unsigned contents, const char *place);
/* A term without columns as an int64, which may be null. */
RF_MUST_CHECK rf_status rf_bind_integer(rf_binder *binder, const char *clause, const rf_term *term,
                                        rf_value *out);
/* Its alias, or else the term written out. */
RF_MUST_CHECK rf_status rf_name_term(rf_binder *binder, const rf_term *term, const char **out);

/* The rf_aggregate_id of a name, or -1. */
int rf_find_aggregate(const char *name);
/* The names of aggregates and window functions, for suggestions; NULL after the last. */
const char *rf_aggregate_name_at(int index);
const char *rf_window_name_at(int index);
bool rf_is_window_function(const char *name);
/* The one argument of an aggregate, with its FILTER; NULL for a plain count(*). */
RF_MUST_CHECK rf_status rf_bind_aggregate_argument(rf_query_block *block, const rf_term *call,
                                                   const rf_expr **out);
/* Gives NULL if the call is of no aggregate. */
RF_MUST_CHECK rf_status rf_bind_aggregate(rf_query_block *block, const rf_term *call,
                                          const rf_expr **out);
/* Restates an expression over the block's keys. Any other column of FROM in it is an error,
 * which says that it must stand in block->clause. The expression may be NULL. */
RF_MUST_CHECK rf_status rf_regroup(rf_query_block *block, const rf_expr **expr);

RF_MUST_CHECK rf_status rf_bind_window_call(rf_query_block *block, const rf_term *call,
                                            const rf_expr **out);
/* Puts the steps for the block's window functions on its rows. */
RF_MUST_CHECK rf_status rf_add_windows(rf_query_block *block, bool is_grouped);

/* `is_filter`: the term is a whole condition of WHERE, so rows where it is not true may just go. */
RF_MUST_CHECK rf_status rf_bind_subquery(rf_query_block *block, const rf_term *term, bool is_filter,
                                         const rf_expr **out);
/* A query of one column that stands in a term. */
RF_MUST_CHECK rf_status rf_bind_column_query(rf_binder *binder, const rf_term *term, rf_bound *out);
RF_MUST_CHECK rf_status rf_add_join(rf_query_block *block, const rf_pending_join *join);

#endif
