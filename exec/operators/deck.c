#include "exec/operators/deck.h"

typedef int32_t partition_starts[RF_PARTITION_COUNT + 1];

/* The pile with room for `count` more entries. */
static rf_status find_pile(rf_context *cx, rf_deck *deck, int64_t count, rf_deck_pile **out) {
    *out = deck->last;
    if (*out && (*out)->entries.entries.count + count <= deck->pile_entries)
        return RF_OK;
    RF_NEW(cx, &deck->arena, *out, 1);
    rf_collection *entries = &(*out)->entries;
    RF_TRY(rf_collection_create(cx, &deck->arena, deck->fields, deck->column_count, entries));
    for (int c = 0; c < deck->column_count; c++)
        entries->stores[c].expected_count = deck->pile_entries;
    *(deck->last ? &deck->last->next : &deck->first) = *out;
    deck->last = *out;
    return RF_OK;
}

/* A counting sort. It takes a hash's low bits, because hash tables place a key by the high ones. */
static void order_by_partition(const uint32_t *hashes, int32_t count, partition_starts starts,
                               int32_t *order) {
    int32_t next[RF_PARTITION_COUNT] = {0};
    for (int32_t i = 0; i < count; i++)
        next[hashes[i] % RF_PARTITION_COUNT]++;
    starts[0] = 0;
    for (int p = 0; p < RF_PARTITION_COUNT; p++) {
        starts[p + 1] = starts[p] + next[p];
        next[p] = starts[p];
    }
    for (int32_t i = 0; i < count; i++)
        order[next[hashes[i] % RF_PARTITION_COUNT]++] = i;
}

rf_status rf_deck_deal(rf_context *cx, rf_arena *scratch, rf_deck *deck, const rf_groups *groups,
                       const rf_entries *entries) {
    const uint32_t *hashes;
    partition_starts starts;
    rf_vector positions;
    rf_entries dealt;
    rf_deck_pile *pile;
    int32_t *order =
        rf_vector_make(cx, scratch, &rf_type_int32, RF_LANE_I32, entries->count, &positions);
    RF_NEED(order);
    RF_TRY(rf_groups_hash(cx, scratch, groups, entries->columns, &hashes));
    order_by_partition(hashes, (int32_t)entries->count, starts, order);
    RF_TRY(rf_entries_take(cx, scratch, entries, &positions, &dealt));
    for (int c = 0; c < dealt.column_count; c++)
        RF_TRY(rf_column_resolve(cx, scratch, &dealt.columns[c], &dealt.columns[c]));
    RF_TRY(find_pile(cx, deck, dealt.count, &pile));
    for (int p = 0; p <= RF_PARTITION_COUNT; p++)
        starts[p] += (int32_t)pile->entries.entries.count;
    RF_TRY(rf_buffer_append(cx, &deck->arena, &pile->starts, starts, sizeof starts));
    return rf_collection_append(cx, scratch, &pile->entries, &dealt);
}

rf_status rf_deck_read(rf_context *cx, rf_arena *scratch, const rf_deck_pile *pile, int partition,
                       rf_entries *out) {
    const rf_entries *all = &pile->entries.entries;
    const int64_t batch_count = pile->starts.size / (int64_t)sizeof(partition_starts);
    const int32_t *starts = (const int32_t *)pile->starts.data + partition;
    int64_t *edges;
    RF_ALLOC(cx, scratch, edges, 2 * batch_count);
    rf_selection spans = {RF_SELECT_SPANS, all->count, .edges = edges};
    for (int64_t batch = 0; batch < batch_count; batch++, starts += RF_PARTITION_COUNT + 1) {
        if (starts[0] == starts[1])
            continue;
        if (spans.span_count == 0 || edges[2 * spans.span_count - 1] < starts[0])
            edges[2 * spans.span_count++] = starts[0];
        edges[2 * spans.span_count - 1] = starts[1];
        spans.selected_count += starts[1] - starts[0];
    }
    *out = (rf_entries){.count = spans.selected_count, .column_count = all->column_count};
    RF_ALLOC(cx, scratch, out->columns, out->column_count);
    for (int c = 0; c < out->column_count && out->count > 0; c++)
        RF_TRY(rf_selection_pack(cx, scratch, &spans, &all->columns[c], &out->columns[c]));
    return RF_OK;
}

void rf_deck_clear(rf_deck *deck) {
    rf_arena_destroy(&deck->arena);
    deck->first = deck->last = NULL;
}
