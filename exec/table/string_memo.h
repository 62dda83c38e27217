/* A memo of the codes of short strings, in front of a dictionary's hash table.
 *
 * A short string is its own key: three words, read at once and masked to its size, so that finding
 * it takes no loop and no branch on the size. Reading past a string is safe only where its
 * neighbours follow it in memory, as in a flat array; other strings all count as missing. Each
 * string has one place, and the last to ask for it keeps it. */
#ifndef RF_EXEC_TABLE_STRING_MEMO_H
#define RF_EXEC_TABLE_STRING_MEMO_H

#include "kernels/column/vector.h"

enum { RF_MEMO_BITS = 12, RF_MEMO_WORDS = 3 };

typedef struct rf_memo_entry {
    uint64_t words[RF_MEMO_WORDS];
    int32_t size_and_one; /* 0 in an empty place */
    int32_t code;
} rf_memo_entry;

/* Zeroed, it is empty. */
typedef struct rf_string_memo {
    rf_memo_entry entries[1 << RF_MEMO_BITS];
} rf_string_memo;

/* How many of the first strings can be looked up. */
int64_t rf_memo_reach(const rf_string *strings, int64_t count);
/* Writes the codes of those first strings, and clears their bits in `missing`, where it has them.
 */
void rf_memo_find(const rf_string_memo *memo, const rf_string *strings, int64_t reach,
                  int32_t *codes, uint64_t *missing);
/* `string` is one of them. */
void rf_memo_add(rf_string_memo *memo, rf_string string, int32_t code);

#endif
