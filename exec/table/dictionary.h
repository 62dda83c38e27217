/* A dictionary that neighbouring segments share, while their column loads.
 *
 * It only grows, so earlier codes stay right. Segments point at its values from the start, and the
 * values are stored when it closes. Codes are tentative until they are committed: the values that
 * only a refused chunk brought are left out. */
#ifndef RF_EXEC_TABLE_DICTIONARY_H
#define RF_EXEC_TABLE_DICTIONARY_H

#include "exec/table/shelf.h"
#include "exec/table/string_memo.h"
#include "kernels/compute/groups.h"

typedef struct rf_dictionary {
    rf_arena *work; /* the only member to set at first; emptied on closing */
    rf_groups *groups;
    rf_string_memo *memo;
    int64_t count, last_added, segment_count; /* committed */
    rf_array *values;
    rf_vector *vector;
} rf_dictionary;

/* Whether another segment would do better with a new one. */
bool rf_dictionary_is_full(const rf_dictionary *dictionary);
/* Writes the code of each entry of `keys`, or anything where `validity` has a null. Gives the
 * number of values, tentative ones included. */
RF_MUST_CHECK rf_status rf_dictionary_look_up(rf_context *cx, rf_arena *scratch,
                                              rf_dictionary *dictionary, const rf_shelf *shelf,
                                              const rf_column *keys, const uint64_t *validity,
                                              int32_t *codes, int64_t *value_count);
/* Stores `codes` as a dictionary array. */
RF_MUST_CHECK rf_status rf_dictionary_commit(rf_context *cx, rf_dictionary *dictionary,
                                             rf_shelf *shelf, const rf_vector *codes,
                                             rf_array *out);
RF_MUST_CHECK rf_status rf_dictionary_close(rf_context *cx, rf_dictionary *dictionary,
                                            rf_shelf *shelf);

#endif
