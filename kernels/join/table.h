/* A join table: from keys to the build rows that have them, in two steps.
 *
 *     key to id     One integer key of a dense range has a bit for each possible value, and its id
 *                   is the number of set bits before it. At 1.5 bits a value, that stays in cache
 *                   where an array of rows would not. That also serves several keys if one such
 *                   is unique by itself: the others are then compared with its row's. Any other
 *                   keys go through groups.h.
 *     id to rows    The rows, sorted by id: rows[starts[id]] up to rows[starts[id + 1]].
 *
 * A row with a null in a key has no id. Once built, the table is read-only: threads may share it.
 */
#ifndef RF_KERNELS_JOIN_TABLE_H
#define RF_KERNELS_JOIN_TABLE_H

#include "kernels/compute/groups.h"

/* The values that one key has in the build. */
typedef struct rf_key_set {
    rf_bounds bounds;     /* known only for integers of up to 64 bits */
    bool rises;           /* from each row to the next, as a table's own key does */
    int64_t member_count; /* 0 if the range is too sparse for `members` */
    rf_members members;   /* without bits if every value of the range is one */
} rf_key_set;

typedef struct rf_join_table {
    int64_t row_count;
    int key_count;
    const rf_column *keys;
    const rf_key_set *sets;
    int ranked_key;
    const int32_t *ranks; /* of that key: the members before each word */
    rf_groups *groups;    /* of any other keys */
    int64_t id_count;
    const int32_t *starts; /* NULL if each id has one row */
    const int32_t *rows;   /* NULL if that row is the id itself */
} rf_join_table;

/* `keys` have no runs and fewer than INT32_MAX rows, and must last as the table does. Without keys,
 * all rows have id 0. `probe_count` is a guess at the keys that will be looked up, or 0. */
RF_MUST_CHECK rf_status rf_join_table_build(rf_context *cx, rf_arena *arena, const rf_column *keys,
                                            int key_count, int64_t row_count, int64_t probe_count,
                                            rf_join_table *out);
/* Writes the id, or RF_NO_GROUP, of each entry of `keys`: one or more aligned columns. `ids` must
 * come from RF_ALLOC. */
RF_MUST_CHECK rf_status rf_join_table_find(rf_context *cx, rf_arena *scratch,
                                           const rf_join_table *table, const rf_column *keys,
                                           int32_t *ids);
/* Turns places in the list of rows, in I32, into those rows. A place of -1 gives some row, so that
 * all can serve as indices. */
RF_MUST_CHECK rf_status rf_join_table_rows(rf_context *cx, rf_arena *arena,
                                           const rf_join_table *table, rf_vector *places);

#endif
