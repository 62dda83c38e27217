/* The hash table behind rf_groups: it stores each distinct key once, and numbers them.
 *
 * A key is a row of 64-bit words, the same whatever lanes it came in:
 *
 *     | numbers: one or two words each | a null bit for each part | strings and boxes: two each |
 *
 * A string also has a digest among the numbers: its size and 12 of its bytes. That is all of a
 * short string, which is so hashed and compared like a number.
 *
 * The table itself holds 32 bits of the hash and the id, so a probe rarely reads the wrong key. */
#ifndef RF_KERNELS_COMPUTE_KEY_TABLE_H
#define RF_KERNELS_COMPUTE_KEY_TABLE_H

#include "kernels/column/vector.h"

typedef struct rf_key_part {
    const rf_type *type;
    int word, digest_word; /* where it starts in a row, and where a string's digest does */
} rf_key_part;

typedef struct rf_key_table {
    rf_arena *arena;
    rf_key_part *parts;
    int part_count;
    int null_word, reference_word, row_words;
    bool exact_bits;
    int64_t key_count;
    int64_t unhashed_count; /* the last keys, which have no slots yet */
    rf_buffer rows;
    rf_buffer slots; /* 2^slot_bits of them, at most half full; 0 is empty */
    int slot_bits;
} rf_key_table;

RF_MUST_CHECK rf_status rf_key_table_init(rf_context *cx, rf_arena *arena,
                                          const rf_type *const *types, int part_count,
                                          bool exact_bits, rf_key_table *out);
/* `parts` has one vector for each part. An unknown key gets the next id. */
RF_MUST_CHECK rf_status rf_key_table_add(rf_context *cx, rf_arena *scratch, rf_key_table *table,
                                         const rf_vector *parts, int32_t *ids);
/* The same for keys of numbers that are known to be new and distinct. They are hashed only when
 * rf_key_table_add is next called, if ever. */
RF_MUST_CHECK rf_status rf_key_table_append(rf_context *cx, rf_arena *scratch, rf_key_table *table,
                                            const rf_vector *parts, int32_t *ids);
/* An unknown key gets -1. No key may be unhashed. */
RF_MUST_CHECK rf_status rf_key_table_find(rf_context *cx, rf_arena *scratch,
                                          const rf_key_table *table, const rf_vector *parts,
                                          int32_t *ids);
RF_MUST_CHECK rf_status rf_key_table_hash(rf_context *cx, rf_arena *scratch,
                                          const rf_key_table *table, const rf_vector *parts,
                                          const uint32_t **out);
RF_MUST_CHECK rf_status rf_key_table_read(rf_context *cx, rf_arena *arena,
                                          const rf_key_table *table, int part, int64_t first,
                                          int64_t count, rf_vector *out);

#endif
