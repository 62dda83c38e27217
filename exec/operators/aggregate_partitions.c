#include "exec/operators/aggregate_partitions.h"

#include <pthread.h>
#include <string.h>

#include "exec/operators/deck.h"
#include "exec/operators/ordinals.h"
#include "kernels/base/parallel.h"
#include "kernels/base/thresholds.h"

typedef struct partition {
    _Alignas(64) pthread_mutex_t lock;
    rf_arena arena;
    rf_aggregate_table table; /* without a spec until it is first used */
    rf_buffer ordinals;       /* of its groups */
} partition;

/* What belongs to one thread. The last column of each is the ordinal. */
typedef struct player {
    _Alignas(64) rf_deck rows; /* the keys, then the arguments */
    rf_deck groups;            /* of its partial: the keys, then the id there */
    rf_arena scratch, arena;
    rf_collection results; /* the keys, then the measures */
} player;

struct rf_partitions {
    const rf_aggregate_spec *spec;
    const rf_field *result_fields;
    partition partitions[RF_PARTITION_COUNT];
    player *players;
    int player_count;
    int64_t waiting_bytes;       /* that rows may take, unless the tables take more */
    _Atomic int64_t table_bytes; /* of all partitions */
    rf_partial *const *partials;
    _Atomic int partitions_taken;
};

static void destroy(void *object) {
    rf_partitions *self = object;
    for (partition *part = self->partitions; part < self->partitions + RF_PARTITION_COUNT; part++) {
        pthread_mutex_destroy(&part->lock);
        rf_arena_destroy(&part->arena);
    }
    for (player *own = self->players; own < self->players + self->player_count; own++) {
        rf_deck_clear(&own->rows);
        rf_deck_clear(&own->groups);
        rf_arena_destroy(&own->scratch);
        rf_arena_destroy(&own->arena);
    }
}

rf_status rf_partitions_create(rf_worker *worker, const rf_aggregate_spec *spec, int worker_count,
                               rf_partitions **out) {
    rf_context *cx = worker->cx;
    const int keys = spec->key_count, width = keys + spec->measure_count + 1;
    const int64_t batch_entries = worker->run->options.batch_entries;
    const rf_arena empty = rf_arena_make(worker->arena->memory);
    rf_field *rows, *groups, *results;
    rf_partitions *self;
    RF_NEW(cx, worker->arena, rows, width);
    RF_NEW(cx, worker->arena, groups, keys + 2);
    RF_NEW(cx, worker->arena, results, width);
    for (int i = 0; i < keys; i++)
        rows[i].type = groups[i].type = results[i].type = spec->keys[i]->type;
    for (int i = 0; i < spec->measure_count; i++) {
        rows[keys + i].type = spec->measures[i].argument->type;
        results[keys + i].type = spec->measures[i].aggregate.type;
    }
    rows[width - 1].type = results[width - 1].type = &rf_type_int64;
    groups[keys].type = groups[keys + 1].type = &rf_type_int64;

    RF_ALLOC(cx, worker->arena, self, 1);
    *self = (rf_partitions){.spec = spec, .result_fields = results, .player_count = worker_count};
    RF_ALLOC(cx, worker->arena, self->players, worker_count);
    self->waiting_bytes = rf_min64(batch_entries * RF_WAITING_BYTES_PER_BATCH_ENTRY,
                                   rf_memory_limit(empty.memory) / 8);
    const int64_t pile_entries = rf_max64(self->waiting_bytes / worker_count / width / 32, 1);
    for (int i = 0; i < worker_count; i++)
        self->players[i] =
            (player){.rows = {empty, rows, width,
                              .pile_entries = rf_min64(pile_entries, 64 * batch_entries)},
                     .groups = {empty, groups, keys + 2,
                                .pile_entries = RF_CACHED_GROUP_BATCHES * batch_entries},
                     .scratch = empty,
                     .arena = empty};
    for (int p = 0; p < RF_PARTITION_COUNT; p++)
        self->partitions[p] = (partition){PTHREAD_MUTEX_INITIALIZER, .arena = empty};
    *out = self;
    return rf_arena_defer(cx, worker->arena, destroy, self);
}

/* Dealing. */

/* A flat column of `count` integers. Gives the data to fill, or NULL. */
static int64_t *make_numbers(rf_context *cx, rf_arena *arena, int64_t count, rf_column *out) {
    *out = (rf_column){.row_count = count};
    return rf_vector_make(cx, arena, &rf_type_int64, RF_LANE_I64, count, &out->values);
}

static rf_status deal_rows(rf_context *cx, rf_arena *scratch, rf_deck *deck,
                           const rf_groups *groups, const rf_batch *values, int64_t ordinal) {
    rf_entries rows;
    rf_column *columns;
    int64_t *ordinals;
    RF_TRY(rf_entries_of_batch(cx, scratch, values, &rows));
    RF_ALLOC(cx, scratch, columns, deck->column_count);
    memcpy(columns, rows.columns, (size_t)rows.column_count * sizeof *columns);
    RF_NEED(ordinals = make_numbers(cx, scratch, rows.count, &columns[rows.column_count]));
    for (int64_t i = 0; i < rows.count; i++)
        ordinals[i] = ordinal + i;
    return rf_deck_deal(cx, scratch, deck, groups,
                        &(rf_entries){rows.count, deck->column_count, columns, NULL});
}

static rf_status deal_partial(rf_context *cx, void *state, int index) {
    rf_partitions *self = state;
    rf_partial *partial = self->partials[index];
    player *own = &self->players[index];
    const int key_count = self->spec->key_count;
    if (!partial)
        return RF_OK;
    const rf_founding *notes = partial->foundings.data;
    for (int64_t n = 0; n < partial->foundings.size / (int64_t)sizeof *notes; n++) {
        rf_entries groups = {notes[n].end - notes[n].first, .column_count = key_count + 2};
        int64_t *ids, *ordinals;
        RF_TRY(rf_check_cancelled(cx));
        rf_arena_reset(&own->scratch);
        RF_NEW(cx, &own->scratch, groups.columns, groups.column_count);
        for (int i = 0; i < key_count; i++) {
            groups.columns[i].row_count = groups.count;
            RF_TRY(rf_groups_keys(cx, &own->scratch, partial->table.groups, i, notes[n].first,
                                  groups.count, &groups.columns[i].values));
        }
        RF_NEED(ids = make_numbers(cx, &own->scratch, groups.count, &groups.columns[key_count]));
        RF_NEED(ordinals =
                    make_numbers(cx, &own->scratch, groups.count, &groups.columns[key_count + 1]));
        for (int64_t i = 0; i < groups.count; i++) {
            ids[i] = notes[n].first + i;
            ordinals[i] = notes[n].ordinal + i;
        }
        RF_TRY(rf_deck_deal(cx, &own->scratch, &own->groups, partial->table.groups, &groups));
    }
    return RF_OK;
}

/* Aggregating one partition. */

static rf_status keep_least_ordinals(rf_context *cx, rf_arena *scratch, partition *part,
                                     const rf_entries *entries, const int32_t *ids) {
    const int64_t known = part->ordinals.size / 8, count = rf_aggregate_table_size(&part->table);
    rf_vector wide;
    RF_TRY(rf_vector_to_lane(cx, scratch, &entries->columns[entries->column_count - 1].values,
                             RF_LANE_I64, &wide));
    RF_TRY(rf_buffer_reserve(cx, &part->arena, &part->ordinals, (count - known) * 8));
    part->ordinals.size = count * 8;
    int64_t *least = part->ordinals.data;
    const int64_t *ordinals = wide.data;
    for (int64_t id = known; id < count; id++)
        least[id] = INT64_MAX;
    for (int64_t i = 0; i < wide.count; i++)
        least[ids[i]] = rf_min64(least[ids[i]], ordinals[i]);
    return RF_OK;
}

/* Adds what a deck has of partition `p`: rows, or groups of the table `from`. */
static rf_status add_deck(rf_context *cx, rf_arena *scratch, rf_partitions *self, int p,
                          const rf_deck *deck, const rf_aggregate_table *from) {
    partition *part = &self->partitions[p];
    if (!part->table.spec)
        RF_TRY(rf_aggregate_table_init(cx, &part->arena, self->spec, &part->table));
    for (const rf_deck_pile *pile = deck->first; pile; pile = pile->next) {
        rf_entries entries;
        rf_batch rows;
        rf_column ids;
        RF_TRY(rf_check_cancelled(cx));
        rf_arena_reset(scratch);
        RF_TRY(rf_deck_read(cx, scratch, pile, p, &entries));
        if (entries.count == 0)
            continue;
        RF_TRY(rf_entries_to_batch(cx, scratch, &entries, &rows));
        RF_TRY(from ? rf_aggregate_table_adopt(cx, scratch, &part->table, from, rows.columns, &ids)
                    : rf_aggregate_table_add(cx, scratch, &part->table, &rows, &ids));
        RF_TRY(rf_column_decode(cx, scratch, &ids, &ids));
        RF_TRY(keep_least_ordinals(cx, scratch, part, &entries, ids.values.data));
    }
    return RF_OK;
}

/* Threads start at different partitions, so that they seldom wait for each other. */
static rf_status empty_deck(rf_context *cx, rf_partitions *self, int index) {
    player *own = &self->players[index];
    for (int step = 0; step < RF_PARTITION_COUNT; step++) {
        const int p = (step + index * RF_PARTITION_COUNT / self->player_count) % RF_PARTITION_COUNT;
        partition *part = &self->partitions[p];
        pthread_mutex_lock(&part->lock);
        const int64_t before = rf_arena_size(&part->arena);
        const rf_status status = add_deck(cx, &own->scratch, self, p, &own->rows, NULL);
        self->table_bytes += rf_arena_size(&part->arena) - before;
        pthread_mutex_unlock(&part->lock);
        RF_TRY(status);
    }
    rf_deck_clear(&own->rows);
    return RF_OK;
}

rf_status rf_partitions_add(rf_partitions *self, rf_worker *worker, rf_arena *scratch,
                            const rf_aggregate_table *table, const rf_batch *values,
                            int64_t ordinal) {
    rf_deck *deck = &self->players[worker->index].rows;
    RF_TRY(deal_rows(worker->cx, scratch, deck, table->groups, values, ordinal));
    rf_tally(worker->cx, RF_COUNTER_ROWS_PARTITIONED, values->selection.selected_count);
    const int64_t budget = rf_max64(self->waiting_bytes, self->table_bytes / 2);
    return rf_arena_size(&deck->arena) > budget / self->player_count
               ? empty_deck(worker->cx, self, worker->index)
               : RF_OK;
}

/* Finishing. A partition's table is freed as soon as it has given its results. */

static rf_status finish_partition(rf_context *cx, rf_partitions *self, player *own, int p) {
    partition *part = &self->partitions[p];
    for (int i = 0; i < self->player_count; i++) {
        if (self->partials[i])
            RF_TRY(add_deck(cx, &own->scratch, self, p, &self->players[i].groups,
                            &self->partials[i]->table));
        RF_TRY(add_deck(cx, &own->scratch, self, p, &self->players[i].rows, NULL));
    }
    rf_entries groups = {rf_aggregate_table_size(&part->table),
                         .column_count = own->results.entries.column_count};
    const int last = groups.column_count - 1;
    rf_vector *vectors;
    RF_TRY(rf_aggregate_table_finish(cx, &part->arena, &own->scratch, &part->table, &vectors));
    RF_NEW(cx, &own->scratch, groups.columns, groups.column_count);
    for (int c = 0; c < last; c++)
        groups.columns[c] = rf_column_flat(vectors[c]);
    groups.columns[last] = rf_column_flat(
        (rf_vector){&rf_type_int64, RF_LANE_I64, groups.count, .data = part->ordinals.data});
    /* Partitions are of about one size, and the first thread's results take in the others'. */
    const int shares = own == self->players ? 1 : self->player_count;
    for (int c = 0; c <= last && own->results.entries.count == 0; c++)
        own->results.stores[c].expected_count = groups.count * RF_PARTITION_COUNT / shares / 8 * 9;
    RF_TRY(rf_collection_append(cx, &own->scratch, &own->results, &groups));
    rf_arena_destroy(&part->arena);
    return RF_OK;
}

static rf_status finish_partitions(rf_context *cx, void *state, int index) {
    rf_partitions *self = state;
    player *own = &self->players[index];
    RF_TRY(rf_collection_create(cx, &own->arena, self->result_fields, own->rows.column_count,
                                &own->results));
    for (int p = self->partitions_taken++; p < RF_PARTITION_COUNT; p = self->partitions_taken++)
        RF_TRY(finish_partition(cx, self, own, p));
    return RF_OK;
}

rf_status rf_partitions_finish(rf_partitions *self, rf_worker *caller, rf_partial *const *partials,
                               rf_vector **results, rf_vector *order) {
    rf_context *cx = caller->cx;
    player *first = self->players;
    self->partials = partials;
    RF_TRY(rf_parallel(cx, self->player_count, deal_partial, self));
    RF_TRY(rf_parallel(cx, self->player_count, finish_partitions, self));
    for (player *own = first; own < first + self->player_count; own++) {
        rf_deck_clear(&own->rows);
        rf_deck_clear(&own->groups);
    }
    for (int c = 0; c < first->rows.column_count; c++)
        first->results.stores[c].borrows = true;
    for (player *own = first + 1; own < first + self->player_count; own++)
        RF_TRY(rf_collection_append(cx, &first->scratch, &first->results, &own->results.entries));
    const rf_entries *all = &first->results.entries;
    RF_NEW(cx, &first->arena, *results, all->column_count);
    for (int c = 0; c < all->column_count; c++)
        (*results)[c] = all->columns[c].values;
    return rf_order_ordinals(cx, &first->arena, &(*results)[all->column_count - 1],
                             caller->run->options.threads, order);
}
