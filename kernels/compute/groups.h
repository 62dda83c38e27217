/* Keys to ids: gives each distinct key a number, counting from 0 in the order of first appearance.
 * GROUP BY, DISTINCT, joins, IN lists and dictionary encoding all stand on this.
 *
 * Keys of few possible values (codes, integers with narrow bounds) index an array. The others are
 * hashed. Null is a key like any other. The cost is one look-up per entry. */
#ifndef RF_KERNELS_COMPUTE_GROUPS_H
#define RF_KERNELS_COMPUTE_GROUPS_H

#include "kernels/column/column.h"

typedef struct rf_groups rf_groups;

enum { RF_NO_GROUP = -1 };

/* The table keeps its keys, copied, in `arena`. NaN equals NaN and -0.0 equals 0.0, unless
 * `exact_bits` asks for the equality of runs. */
RF_MUST_CHECK rf_status rf_groups_create(rf_context *cx, rf_arena *arena,
                                         const rf_type *const *types, int key_count,
                                         bool exact_bits, rf_groups **out);
/* Promises that rf_groups_find will not be called. Dense integer keys are then not hashed at all.
 */
void rf_groups_forgo_finding(rf_groups *groups);
/* Whether the last keys had few enough possible values for an array, if there are enough keys. */
bool rf_groups_are_dense(const rf_groups *groups);
int64_t rf_groups_count(const rf_groups *groups);

/* Writes the id of each entry of `keys`, which are aligned (see rf_columns_align), and adds the new
 * keys. Entries that `mask` leaves out get RF_NO_GROUP. `ids` must come from RF_ALLOC. */
RF_MUST_CHECK rf_status rf_groups_assign(rf_context *cx, rf_arena *scratch, rf_groups *groups,
                                         const rf_column *keys, const uint64_t *mask, int32_t *ids);
/* The same without adding: an unknown key gets RF_NO_GROUP. Threads may share the table for this.
 */
RF_MUST_CHECK rf_status rf_groups_find(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                                       const rf_column *keys, const uint64_t *mask, int32_t *ids);
/* A hash of each entry, the same for equal keys in any table of these types. */
RF_MUST_CHECK rf_status rf_groups_hash(rf_context *cx, rf_arena *scratch, const rf_groups *groups,
                                       const rf_column *keys, const uint32_t **out);
/* Key number `key` of the groups [first, first + count). Strings point into the table. */
RF_MUST_CHECK rf_status rf_groups_keys(rf_context *cx, rf_arena *arena, const rf_groups *groups,
                                       int key, int64_t first, int64_t count, rf_vector *out);

#endif
