/* The dictionary that a file has for one field: each value once, in the order of first appearance.
 * Values are only ever added, so the codes that were written earlier keep their meaning. A batch's
 * dictionary costs one look-up per value, and its codes are copied only if they have to change. */
#ifndef RF_EXEC_IO_IPC_WRITE_DICTIONARY_H
#define RF_EXEC_IO_IPC_WRITE_DICTIONARY_H

#include "kernels/column/array.h"
#include "kernels/compute/groups.h"

/* Start it zeroed but for the first three members. */
typedef struct rf_ipc_dictionary {
    rf_arena *arena; /* its own */
    const rf_type *type;
    bool is_ordered;
    rf_groups *values;
    rf_buffer codes; /* of int32_t: the code here of each value of the latest dictionary */
    bool keeps_codes;
} rf_ipc_dictionary;

int64_t rf_ipc_dictionary_size(const rf_ipc_dictionary *dictionary);
void rf_ipc_dictionary_clear(rf_ipc_dictionary *dictionary);
/* Makes `values` the latest dictionary, and adds those of them that are new. */
RF_MUST_CHECK rf_status rf_ipc_dictionary_add(rf_context *cx, rf_arena *scratch,
                                              rf_ipc_dictionary *dictionary,
                                              const rf_vector *values);
/* Whether the latest dictionary's codes still rise with its values. */
bool rf_ipc_dictionary_keeps_order(const rf_ipc_dictionary *dictionary);
/* Replaces codes into the latest dictionary by codes into this one, in the same lane. */
RF_MUST_CHECK rf_status rf_ipc_dictionary_translate(rf_context *cx, rf_arena *arena,
                                                    const rf_ipc_dictionary *dictionary,
                                                    rf_lane lane, int64_t count,
                                                    const void **codes);
/* All its values, flat. */
RF_MUST_CHECK rf_status rf_ipc_dictionary_values(rf_context *cx, rf_arena *arena,
                                                 const rf_ipc_dictionary *dictionary,
                                                 rf_array *out);

#endif
