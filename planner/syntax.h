/* Syntax: what the SQL parser and the plan builder both make, and the binder reads.
 *
 * It holds names, not tables or types. Its trees are immutable, may share subtrees, and are no
 * deeper than the limits in planner.h, so whatever walks them may recurse.
 *
 * A `place` points into a copy of the SQL text that has a NUL before it and one after it. That is
 * enough to find its line and column. A built term has none. */
#ifndef RF_PLANNER_SYNTAX_H
#define RF_PLANNER_SYNTAX_H

#include "exec/operators/window.h"
#include "planner/list.h"
#include "planner/planner.h"

typedef RF_LIST(const rf_term *) rf_terms;
typedef RF_LIST(rf_ordering) rf_orderings;
typedef RF_LIST(const char *) rf_name_list;

typedef enum rf_term_kind {
    RF_TERM_COLUMN,    /* `name`, of the table `qualifier` if there is one */
    RF_TERM_STAR,      /* of the table `qualifier` if there is one */
    RF_TERM_NUMBER,    /* `name` is its text */
    RF_TERM_STRING,    /* `name` is its contents */
    RF_TERM_CONSTANT,  /* `constant` */
    RF_TERM_PARAMETER, /* `parameter`, from 1 */
    RF_TERM_INTERVAL,  /* the amount; `name` is the unit, or NULL if the amount spells it */
    RF_TERM_CAST,      /* the value, then the numbers that follow the type `name` */
    RF_TERM_TRY_CAST,
    RF_TERM_CALL,     /* `name` is a function or operator of typing.h, in lower case */
    RF_TERM_SUBQUERY, /* `query` */
    RF_TERM_EXISTS,   /* `query` */
    RF_TERM_IN_QUERY  /* the value, and `query` */
} rf_term_kind;

enum { RF_MAX_TYPE_NUMBERS = 2 }; /* as in decimal(15, 2) */

typedef struct rf_window_syntax {
    const char *name; /* OVER name: the rest is in the WINDOW clause */
    rf_terms partition;
    rf_orderings order;
    rf_frame frame;
} rf_window_syntax;

struct rf_term {
    rf_term_kind kind;
    int depth;
    int parameter; /* the highest number of a parameter in it */
    bool is_distinct;
    const char *place, *name, *qualifier, *alias;
    rf_terms args;
    const rf_term *filter; /* of a call; optional */
    union {
        const rf_parameter_value *constant;
        const rf_window_syntax *over; /* of a call; optional */
        const rf_relation *query;
    };
};

typedef enum rf_relation_kind {
    RF_RELATION_TABLE,    /* `name`: a WITH query, a table or a source */
    RF_RELATION_FILE,     /* `name` is its path */
    RF_RELATION_FUNCTION, /* `name`, with `args` */
    RF_RELATION_ALIAS,    /* `input` under `name`, which may be NULL, with its columns `names` */
    RF_RELATION_JOIN,     /* `input` and `right`, on `condition` or the columns `names` */
    RF_RELATION_SELECT    /* `select` over `input`, which may be NULL */
} rf_relation_kind;

typedef enum rf_join_side { RF_KEEP_NEITHER, RF_KEEP_LEFT, RF_KEEP_RIGHT } rf_join_side;

typedef struct rf_named_window {
    const char *name;
    const rf_window_syntax *window;
} rf_named_window;

typedef struct rf_select {
    RF_LIST(const rf_relation *) with; /* aliases of queries */
    rf_terms outputs;                  /* none: the input's columns, with their tables' names */
    const rf_term *where, *having, *qualify, *limit, *offset;
    rf_terms keys;
    RF_LIST(rf_named_window) windows;
    rf_orderings order; /* a star stands for ALL */
    bool is_distinct, is_grouped, groups_by_all;
} rf_select;

struct rf_relation {
    rf_relation_kind kind;
    int depth, parameter; /* as in a term */
    rf_join_side kept;    /* the side of a join whose rows need no partner */
    const char *place, *name;
    const rf_relation *input, *right;
    const rf_term *condition;
    rf_terms args;
    rf_name_list names;
    const rf_select *select;
};

/* Makes syntax. It remembers its first failure, after which every function gives NULL. */
typedef struct rf_builder {
    rf_context *cx;
    rf_arena *arena;
    rf_status status;
} rf_builder;

/* Whether all is well, after taking note of `status`. */
static inline bool rf_builder_ok(rf_builder *builder, rf_status status) {
    if (builder->status == RF_OK)
        builder->status = status;
    return builder->status == RF_OK;
}

/* A copy of `size` bytes at `object`. */
void *rf_build_copy(rf_builder *builder, const void *object, size_t size);
char *rf_build_text(rf_builder *builder, const char *bytes, int64_t size);
void rf_build_add_term(rf_builder *builder, rf_terms *list, const rf_term *term);
void rf_build_add_ordering(rf_builder *builder, rf_orderings *list, rf_ordering ordering);
void rf_build_add_name(rf_builder *builder, rf_name_list *list, const char *name);

/* These copy `model`, work out its depth and check it. They keep the model's lists. */
const rf_term *rf_build_term(rf_builder *builder, const rf_term *model);
const rf_relation *rf_build_relation(rf_builder *builder, const rf_relation *model);

/* A term over a copy of `args`. */
const rf_term *rf_build_over(rf_builder *builder, rf_term_kind kind, const char *place,
                             const char *name, const rf_term *const *args, int arg_count);
const rf_term *rf_build_constant(rf_builder *builder, const char *place, const rf_type *type,
                                 rf_value value);

static inline bool rf_term_calls(const rf_term *term, const char *name) {
    return term->kind == RF_TERM_CALL && strcmp(term->name, name) == 0;
}

/* Whether two terms of SQL text are written alike, but for aliases, qualifiers and letter case. */
bool rf_same_term(const rf_term *a, const rf_term *b);

/* The name of an output column that has no alias: the term as DuckDB would write it. */
void rf_term_describe(const rf_term *term, rf_text *out);

#endif
