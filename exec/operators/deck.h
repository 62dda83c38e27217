/* A deck: entries dealt into partitions by the hash of their keys, so that equal keys meet.
 *
 *     batch       a c b a b c       each batch is kept in the order of its partitions,
 *     pile        a a|b b|c c|a|b b b|c c| ...       and a partition is read back from all of them
 *
 * Both ways, memory is read and written in long stretches. A partition keeps the entries' order. */
#ifndef RF_EXEC_OPERATORS_DECK_H
#define RF_EXEC_OPERATORS_DECK_H

#include "exec/operators/collect.h"
#include "kernels/compute/groups.h"

enum { RF_PARTITION_COUNT = 128 };

typedef struct rf_deck_pile {
    rf_collection entries;
    rf_buffer starts; /* for each batch, where each partition starts and where the last ends */
    struct rf_deck_pile *next;
} rf_deck_pile;

typedef struct rf_deck {
    rf_arena arena;
    const rf_field *fields; /* the keys come first */
    int column_count;
    int64_t pile_entries; /* a pile takes no more, unless one batch has more */
    rf_deck_pile *first, *last;
} rf_deck;

/* Copies entries without lengths. `groups` has the types of their keys, and is not changed. */
RF_MUST_CHECK rf_status rf_deck_deal(rf_context *cx, rf_arena *scratch, rf_deck *deck,
                                     const rf_groups *groups, const rf_entries *entries);
/* What one pile has of one partition, as flat columns. Threads may share the deck for this. */
RF_MUST_CHECK rf_status rf_deck_read(rf_context *cx, rf_arena *scratch, const rf_deck_pile *pile,
                                     int partition, rf_entries *out);
/* Frees its memory. It can then be dealt into again. */
void rf_deck_clear(rf_deck *deck);

#endif
