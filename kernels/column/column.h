/* A column: a vector of values, optionally indexed by codes, optionally spread by run ends.
 *
 *     rows      B B B A A B B B B
 *     ends          3   5       9     optional: entry i covers the rows up to ends[i]
 *     codes         1   0       1     optional: entry i is values[codes[i]]
 *     values    A B
 *
 * That one shape is flat, dictionary, run-end encoded, or runs over a dictionary; a constant is one
 * run. An *entry* is what the column stores one of: a run if it has ends, else a row. Every
 * function here costs time by entries, except those that say they give rows.
 *
 * This is the form that kernels and operators see, a batch at a time: no offset, and 64-bit ends
 * that rise strictly to exactly row_count. Neighbouring runs may be equal. A column is a view; it
 * owns nothing. rf_array is the stored form. Outputs follow the rules of vector.h. */
#ifndef RF_KERNELS_COLUMN_COLUMN_H
#define RF_KERNELS_COLUMN_COLUMN_H

#include "kernels/column/vector.h"

typedef struct rf_column {
    int64_t row_count;
    rf_vector values; /* one per entry or, under codes, a dictionary with any duplicates or nulls */
    rf_vector codes;  /* absent if `data` is NULL; else as the indices of rf_vector_take */
    const int64_t *ends; /* NULL without runs */
    /* If not NULL, every column of this query with the same id has the same dictionary. */
    const void *dictionary_id;
} rf_column;

RF_INLINE bool rf_column_has_codes(const rf_column *column) {
    return column->codes.data != NULL;
}

RF_INLINE int64_t rf_column_entry_count(const rf_column *column) {
    return rf_column_has_codes(column) ? column->codes.count : column->values.count;
}

RF_INLINE bool rf_column_is_constant(const rf_column *column) {
    return column->ends && rf_column_entry_count(column) == 1;
}

/* RF_FLAT, RF_DICTIONARY, RF_RUNS or RF_DICTIONARY_RUNS. */
RF_INLINE unsigned rf_column_encoding(const rf_column *column) {
    if (column->ends)
        return rf_column_has_codes(column) ? RF_DICTIONARY_RUNS : RF_RUNS;
    return rf_column_has_codes(column) ? RF_DICTIONARY : RF_FLAT;
}

RF_INLINE rf_column rf_column_flat(rf_vector values) {
    return (rf_column){.row_count = values.count, .values = values};
}

/* The vector with one element per entry: the codes if there are any, else the values. Moving its
 * elements moves the entries, and leaves a dictionary alone. */
RF_INLINE rf_vector *rf_column_entry_vector(rf_column *column) {
    return rf_column_has_codes(column) ? &column->codes : &column->values;
}

/* The first run that ends after `row`, by binary search. `ends` may be in I16, I32 or I64. */
int64_t rf_find_run(const void *ends, rf_lane lane, int64_t run_count, int64_t row);

/* One run of `row_count` rows, at least one, over a vector of one value. */
RF_MUST_CHECK rf_status rf_column_constant(rf_context *cx, rf_arena *arena, const rf_vector *value,
                                           int64_t row_count, rf_column *out);
rf_value rf_column_get(const rf_column *column, int64_t row);

/* The value of each entry, with any codes resolved. */
RF_MUST_CHECK rf_status rf_column_entry_values(rf_context *cx, rf_arena *arena,
                                               const rf_column *column, rf_vector *out);
/* The same column without codes. */
RF_MUST_CHECK rf_status rf_column_resolve(rf_context *cx, rf_arena *arena, const rf_column *column,
                                          rf_column *out);
/* Gives rows: spreads the runs and keeps a dictionary. */
RF_MUST_CHECK rf_status rf_column_decode(rf_context *cx, rf_arena *arena, const rf_column *column,
                                         rf_column *out);
/* The same for a kernel's own use, which is counted as RF_COUNTER_ROWS_EXPANDED. */
RF_MUST_CHECK rf_status rf_column_expand(rf_context *cx, rf_arena *arena, const rf_column *column,
                                         rf_column *out);
/* Gives rows: the value of each. */
RF_MUST_CHECK rf_status rf_column_row_values(rf_context *cx, rf_arena *arena,
                                             const rf_column *column, rf_vector *out);
/* Finds the first run by search and rebases the ends. The range must lie inside the column. */
RF_MUST_CHECK rf_status rf_column_slice(rf_context *cx, rf_arena *arena, const rf_column *column,
                                        int64_t first_row, int64_t row_count, rf_column *out);
/* Gives runs: merges neighbouring entries that rf_vector_changes finds equal. A dictionary stays
 * and its codes are compared, so resolve it first if it may hold duplicates. */
RF_MUST_CHECK rf_status rf_column_merge_runs(rf_context *cx, rf_arena *arena,
                                             const rf_column *column, rf_column *out);

/* The union of two columns' run ends and, for each merged run, the run of either that holds it.
 *
 *     a        3     6   8         ends    2 3 6 8
 *     b      2       6   8         a_runs  0 0 1 2      b_runs  0 1 1 2 */
typedef struct rf_merged_runs {
    int64_t *ends;
    rf_vector a_runs, b_runs; /* I32 */
} rf_merged_runs;

RF_MUST_CHECK rf_status rf_merge_ends(rf_context *cx, rf_arena *arena, const int64_t *a,
                                      int64_t a_count, const int64_t *b, int64_t b_count,
                                      rf_merged_runs *out);

/* Brings columns of one row count to the same entries, in place, keeping their dictionaries. If
 * all have runs, each gets the union of the ends; if one has rows, all get rows. */
RF_MUST_CHECK rf_status rf_columns_align(rf_context *cx, rf_arena *arena, rf_column *columns,
                                         int column_count);

/* Checks the invariants stated in this file and in vector.h. */
RF_MUST_CHECK rf_status rf_column_check(rf_context *cx, const rf_column *column);

#endif
