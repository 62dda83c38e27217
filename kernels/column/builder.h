/* The builder: columns of any lane and encoding in, one array in a chosen encoding out.
 *
 * Everything is copied, so the array depends on nothing but the builder's arena and its type. It
 * has offset 0. Equal neighbouring runs are merged, also across appends, and a dictionary holds
 * each value once, in the order of first appearance, with nulls in the codes. The fields of structs
 * and the items of lists come out flat.
 *
 * Nothing wraps: ends, codes and offsets move to a wider lane when they need one. So a string array
 * past 2 GiB has I64 offsets, whatever its type's form. The cost follows the entries of the input
 * and of the output. */
#ifndef RF_KERNELS_COLUMN_BUILDER_H
#define RF_KERNELS_COLUMN_BUILDER_H

#include "kernels/column/array.h"

/* How to store an array. Zeroed, or NULL in its place, it is flat and in the type's Arrow lane. */
typedef struct rf_storage {
    unsigned encoding; /* RF_FLAT (or 0), RF_DICTIONARY, RF_RUNS or RF_DICTIONARY_RUNS */
    rf_lane end_lane;  /* the narrowest to use; I8 stands for I16 */
    rf_lane code_lane; /* the narrowest to use */
    /* If known, for a type in an integer lane: holds every value that is not null. The values are
     * then stored in the narrowest signed lane, with these bounds; `min` lies under the nulls. Such
     * an array cannot be exported. */
    rf_bounds narrow;
    /* Guesses that save growing; 0 if there is none. From the rows, the runs are estimated. */
    int64_t entry_count, row_count;
} rf_storage;

/* The encoding and the lanes of `array`'s ends and codes. */
rf_storage rf_storage_of(const rf_array *array);

typedef struct rf_builder rf_builder;

/* `type` must last as long as `arena`. After a failure a builder is good for nothing more. */
RF_MUST_CHECK rf_status rf_builder_create(rf_context *cx, rf_arena *arena, const rf_type *type,
                                          const rf_storage *storage, rf_builder **out);
RF_MUST_CHECK rf_status rf_builder_append(rf_context *cx, rf_builder *builder,
                                          const rf_column *column);
/* A range of an array, read a window at a time. */
RF_MUST_CHECK rf_status rf_builder_append_array(rf_context *cx, rf_builder *builder,
                                                const rf_array *array, int64_t first_row,
                                                int64_t row_count);
/* A new guess, for a caller that learns as it goes: about `factor` times `row_count` rows in all.
 */
void rf_builder_expect(rf_builder *builder, int64_t row_count, double factor);
int64_t rf_builder_row_count(const rf_builder *builder);
int64_t rf_builder_entry_count(const rf_builder *builder);
int64_t rf_builder_dictionary_count(const rf_builder *builder);
/* Ends the builder and frees its working memory. */
RF_MUST_CHECK rf_status rf_builder_finish(rf_context *cx, rf_builder *builder, rf_array *out);

static inline rf_status rf_builder_append_vector(rf_context *cx, rf_builder *builder,
                                                 const rf_vector *vector) {
    const rf_column column = rf_column_flat(*vector);
    return rf_builder_append(cx, builder, &column);
}

/* The three steps in one: of a column, of a whole array, and of no rows. */
RF_MUST_CHECK rf_status rf_array_from_column(rf_context *cx, rf_arena *arena,
                                             const rf_column *column, const rf_storage *storage,
                                             rf_array *out);
RF_MUST_CHECK rf_status rf_array_recode(rf_context *cx, rf_arena *arena, const rf_array *array,
                                        const rf_storage *storage, rf_array *out);
RF_MUST_CHECK rf_status rf_array_empty(rf_context *cx, rf_arena *arena, const rf_type *type,
                                       const rf_storage *storage, rf_array *out);

#endif
