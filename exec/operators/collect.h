/* Keeping batches: what Sort, top-k, the join's build and windows have in common.
 *
 * A collection is a store for each column, with aligned entries. A batch that is all runs adds its
 * runs, and their lengths; any other adds rows. It costs time and memory by those entries. */
#ifndef RF_EXEC_OPERATORS_COLLECT_H
#define RF_EXEC_OPERATORS_COLLECT_H

#include "exec/operator.h"
#include "kernels/column/store.h"

/* Columns without ends, flat or dictionaries, whose entry i stands for lengths[i] equal rows. */
typedef struct rf_entries {
    int64_t count;
    int column_count;
    rf_column *columns;
    const int64_t *lengths; /* NULL if all are 1 */
} rf_entries;

typedef struct rf_collection {
    rf_arena *arena;
    const rf_field *fields;
    rf_store *stores;
    rf_buffer lengths;
    rf_entries entries; /* what it holds, until the next append */
} rf_collection;

RF_MUST_CHECK rf_status rf_collection_create(rf_context *cx, rf_arena *arena,
                                             const rf_field *fields, int column_count,
                                             rf_collection *out);
RF_MUST_CHECK rf_status rf_collection_append(rf_context *cx, rf_arena *scratch,
                                             rf_collection *collection, const rf_entries *added);
/* Replaces what it holds with `kept`, which may point into it. The copy goes into `*spare`, an
 * empty arena; the collection's own is emptied, and becomes the spare. */
RF_MUST_CHECK rf_status rf_collection_keep(rf_context *cx, rf_arena *scratch,
                                           rf_collection *collection, const rf_entries *kept,
                                           rf_arena **spare);

/* The selected rows of a batch, of which there are some. */
RF_MUST_CHECK rf_status rf_entries_of_batch(rf_context *cx, rf_arena *arena, const rf_batch *batch,
                                            rf_entries *out);
RF_MUST_CHECK rf_status rf_entries_slice(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                                         int64_t first, int64_t count, rf_entries *out);
/* The entries at `positions`, which has no nulls. Dictionaries stay. */
RF_MUST_CHECK rf_status rf_entries_take(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                                        const rf_vector *positions, rf_entries *out);
/* Entries as a batch, in runs if they have lengths. Their rows must number at most INT64_MAX. */
RF_MUST_CHECK rf_status rf_entries_to_batch(rf_context *cx, rf_arena *arena,
                                            const rf_entries *entries, rf_batch *out);
/* Promises that the dictionaries last, unchanged, until the run ends, by giving them ids. */
void rf_entries_name_dictionaries(rf_entries *entries);

/* The field of a column that has been through a collection, as runs or as rows. */
rf_field rf_collected_field(rf_field field, bool keeps_runs);
/* Fails, naming `role`, unless `column` is one of `column_count`. */
RF_MUST_CHECK rf_status rf_check_column(rf_context *cx, const char *role, int column,
                                        int column_count);

/* All that `node` gives, in the order in which one thread would see it. It lasts until the run
 * ends. More than `most` entries are an RF_ERROR_LIMIT, whose message starts with `purpose`. */
RF_MUST_CHECK rf_status rf_collect(rf_worker *caller, const rf_node *node, int64_t most,
                                   const char *purpose, rf_entries *out);

#endif
