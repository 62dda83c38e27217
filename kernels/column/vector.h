/* A vector: plain values side by side, with no encoding and no offset. Value kernels take vectors
 * and nothing else. A vector is a view; it owns nothing.
 *
 * Its lane need not be its type's: an int64 or a decimal whose values are small may lie in I8, and
 * a uint8 in I16. Floats, bits, strings and boxes always lie in their type's lane.
 *
 * Outputs come from `arena`, may share memory with the inputs, and may be the input variable. */
#ifndef RF_KERNELS_COLUMN_VECTOR_H
#define RF_KERNELS_COLUMN_VECTOR_H

#include "kernels/base/type.h"
#include "kernels/column/string.h"

/* A struct or list value: row `row` of a stored array. Under a null it must not be followed. */
typedef struct rf_box {
    const struct rf_array *array;
    int64_t row;
} rf_box;

/* If known, min <= value <= max for every entry, those under nulls too. They need not be tight. */
typedef struct rf_bounds {
    bool known;
    int64_t min, max;
} rf_bounds;

typedef struct rf_vector {
    const rf_type *type;
    rf_lane lane;
    int64_t count;
    const void *data;         /* aligned to its lane, up to 8 bytes; whole words for bits */
    const uint64_t *validity; /* whole words, a set bit for each value; NULL if none is null */
    rf_bounds bounds;         /* for integer lanes */
} rf_vector;

/* One value; its type says which member holds it. Booleans are the integers 0 and 1. */
typedef struct rf_value {
    bool is_null;
    union {
        rf_i128 integer;
        double real;
        rf_string string;
        rf_box box;
    };
} rf_value;

RF_INLINE bool rf_vector_is_valid(const rf_vector *vector, int64_t i) {
    return rf_bit_or_all(vector->validity, i);
}

/* Room for `count` values without nulls or bounds. Gives the data to fill, or NULL (see RF_NEED).
 */
void *rf_vector_make(rf_context *cx, rf_arena *arena, const rf_type *type, rf_lane lane,
                     int64_t count, rf_vector *out);
/* `count` copies of `value`, integers in their narrowest lane. A string's bytes are not copied. */
RF_MUST_CHECK rf_status rf_vector_repeat(rf_context *cx, rf_arena *arena, const rf_type *type,
                                         rf_value value, int64_t count, rf_vector *out);
rf_value rf_vector_get(const rf_vector *vector, int64_t i);

/* Fills a vector one value at a time, each entry once, in any order. */
typedef struct rf_vector_writer {
    rf_vector *vector;
    void *data;
    uint64_t *validity; /* the vector gets it with its first null */
} rf_vector_writer;

RF_MUST_CHECK rf_status rf_vector_write(rf_context *cx, rf_arena *arena, const rf_type *type,
                                        rf_lane lane, int64_t count, rf_vector *out,
                                        rf_vector_writer *writer);
void rf_vector_put(rf_vector_writer *writer, int64_t i, const rf_value *value);

/* SQL's order of two values that are not null: below, at or above 0. NaN is the greatest. */
int rf_value_compare(const rf_type *type, const rf_value *a, const rf_value *b);

/* Moving values. */

/* Moves the `count` values at `values` to `out`, by a rule of its own. Width 0 is for bits. */
typedef void (*rf_mover)(const rf_simd *simd, const void *how, const void *values, int width,
                         int64_t count, void *out);
/* Makes a vector of `count` entries by running a mover on the values, and again on the validity. */
RF_MUST_CHECK rf_status rf_vector_move(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                       int64_t count, rf_mover mover, const void *how,
                                       rf_vector *out);

RF_MUST_CHECK rf_status rf_vector_slice(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                        int64_t first, int64_t count, rf_vector *out);
/* `indices` are I8 to I64 and in range, under their nulls too (or `vector` is empty and all are
 * null). A null index takes a null. */
RF_MUST_CHECK rf_status rf_vector_take(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                       const rf_vector *indices, rf_vector *out);
/* Keeps the entries that `mask` selects; there are `kept` of them. */
RF_MUST_CHECK rf_status rf_vector_compress(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                           const uint64_t *mask, int64_t kept, rf_vector *out);
/* Repeats entry i up to row ends[i]. */
RF_MUST_CHECK rf_status rf_vector_expand(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                         const int64_t *ends, rf_vector *out);
/* Bit i: entry i is the last, or differs from the next. Nulls are equal to each other, and floats
 * only if their bits are. The bits past the count are clear. */
RF_MUST_CHECK rf_status rf_vector_changes(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                          uint64_t **out);

/* Changing lanes. */

/* The same values in another lane, which must hold every one that is not null. */
RF_MUST_CHECK rf_status rf_vector_to_lane(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                                          rf_lane lane, rf_vector *out);
/* The same values in a lane that the loops compute on. Integers come in I8 to I64 where they fit,
 * else in I128, and floats in F64. Other lanes stay as they are. */
RF_MUST_CHECK rf_status rf_vector_to_computable(rf_context *cx, rf_arena *arena,
                                                const rf_vector *vector, rf_vector *out);
/* For a vector in I8 to I64: its bounds if known, else its lane's. */
rf_bounds rf_vector_bounds(const rf_vector *vector);
/* For a vector in I8 to I64: tight bounds, from one pass over all entries, null or not. */
rf_bounds rf_vector_measure(const rf_context *cx, const rf_vector *vector);
/* For a vector in I8 to I64: its bounds if known, else measured ones. */
static inline rf_bounds rf_vector_find_bounds(const rf_context *cx, const rf_vector *vector) {
    return vector->bounds.known ? vector->bounds : rf_vector_measure(cx, vector);
}

/* `count` bits as the integers 0 and 1, in I8. */
RF_MUST_CHECK rf_status rf_bits_as_integers(rf_context *cx, rf_arena *arena, const uint64_t *bits,
                                            int64_t count, rf_vector *out);
/* The same values, those of both in one computable lane. */
RF_MUST_CHECK rf_status rf_vectors_to_common_lane(rf_context *cx, rf_arena *arena, rf_vector *a,
                                                  rf_vector *b);

/* a AND b over `count` bits; either may be NULL, for all ones, and so may the result. */
RF_MUST_CHECK rf_status rf_bits_and(rf_context *cx, rf_arena *arena, const uint64_t *a,
                                    const uint64_t *b, int64_t count, const uint64_t **out);

#endif
