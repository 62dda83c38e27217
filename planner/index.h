/* A hash index beside a list: item i of the list is the i-th hash added. It keeps planning linear
 * in the number of names and expressions. The caller compares the items that it finds:
 *
 *     for (int i = rf_index_first(index, hash); i >= 0; i = rf_index_next(index, i)) */
#ifndef RF_PLANNER_INDEX_H
#define RF_PLANNER_INDEX_H

#include "exec/expr/expr.h"
#include "planner/list.h"

/* Zeroed, it is empty. */
typedef struct rf_index {
    struct rf_index_entry *entries;
    int count, capacity;
} rf_index;

RF_MUST_CHECK rf_status rf_index_add(rf_context *cx, rf_arena *arena, rf_index *index,
                                     uint64_t hash);
/* The items of that hash, newest first; then -1. */
int rf_index_first(const rf_index *index, uint64_t hash);
int rf_index_next(const rf_index *index, int item);

/* Equal for names that rf_same_name finds equal. */
uint64_t rf_name_hash(const char *name);

typedef RF_LIST(const rf_expr *) rf_exprs;

/* Different expressions, in the order in which they were added. Zeroed, it is empty. */
typedef struct rf_expr_set {
    rf_exprs list;
    rf_index index;
} rf_expr_set;

/* Its place in the list, or -1. */
int rf_expr_set_find(const rf_expr_set *set, const rf_expr *expr);
/* Gives its place in the list, which is the last if it is new. */
RF_MUST_CHECK rf_status rf_expr_set_add(rf_context *cx, rf_arena *arena, rf_expr_set *set,
                                        const rf_expr *expr, int *item);

#endif
