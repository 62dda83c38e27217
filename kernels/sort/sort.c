/* A radix sort from the most significant bit down, over the items of digits.h.
 *
 * The work is a stack of ranges that are in their final place as a whole, but not yet inside. A
 * large range is split into buckets by the highest bits in which its digits differ. Small buckets
 * are finished by insertion. Items whose digits tie form a range again, and load the next digit.
 * So an entry costs time only for the bits that tell it from the others. */
#include "kernels/sort/sort.h"

#include <string.h>

#include "kernels/base/parallel.h"
#include "kernels/sort/sweep.h"

enum {
    INSERTION_ITEMS = 24,      /* a range of at most so many is not split */
    CACHED_ITEMS = 1 << 16,    /* a range that the L2 cache holds, with its copy */
    CACHED_BUCKET_WIDTH = 14,  /* bits that split such a range */
    DISTANT_BUCKET_WIDTH = 11, /* and a larger one, whose every bucket costs a cache line */
};

typedef struct range {
    int64_t first, count;
    rf_digit_place next; /* the digit after the one that its items hold */
    bool is_tied;        /* in the digit that they hold */
} range;

typedef struct sorting {
    rf_digits digits;
    uint64_t *items;
    int64_t wanted;
    /* What threads share out: */
    const range *ranges;
    int64_t range_count;
    _Atomic int64_t taken;
} sorting;

/* One thread's part. */
typedef struct sorter {
    rf_context *cx;
    const sorting *job;
    rf_arena *arena;
    int threads; /* for its sweeps */
    rf_buffer stack, copy, ends;
} sorter;

static rf_status push(sorter *self, range pending) {
    if (pending.first >= self->job->wanted)
        return RF_OK;
    RF_TRY(rf_buffer_reserve(self->cx, self->arena, &self->stack, sizeof pending));
    memcpy((char *)self->stack.data + self->stack.size, &pending, sizeof pending);
    self->stack.size += (int64_t)sizeof pending;
    return RF_OK;
}

/* For items that are in order by their digits: leaves each tie to the next digit. */
static rf_status push_ties(sorter *self, int64_t first, int64_t end, rf_digit_place next) {
    if (next.part == self->job->digits.part_count)
        return RF_OK;
    const uint64_t *items = self->job->items;
    const uint64_t positions = rf_low_bits(self->job->digits.position_width);
    const int64_t older = self->stack.size / (int64_t)sizeof(range);
    for (int64_t i = first + 1; i <= end; i++) {
        if (i < end && (items[i] ^ items[first]) <= positions)
            continue;
        if (i - first > 1)
            RF_TRY(push(self, (range){first, i - first, next, true}));
        first = i;
    }
    const range *ties = self->stack.data;
    for (int pass = 0; pass < 2; pass++)
        for (int64_t i = older; i < self->stack.size / (int64_t)sizeof *ties; i++)
            rf_digits_prefetch(&self->job->digits, next, pass == 1, items + ties[i].first,
                               ties[i].count);
    return RF_OK;
}

/* For items that are all near their places. The greatest so far is kept in a register and sinks
 * past the next without a branch, which is most of the moves. */
static rf_status finish(sorter *self, int64_t first, int64_t end, rf_digit_place next) {
    if (end - first < 2 || first >= self->job->wanted)
        return RF_OK;
    uint64_t *items = self->job->items;
    uint64_t greatest = items[first];
    for (int64_t i = first + 1; i < end; i++) {
        const uint64_t item = items[i] < greatest ? items[i] : greatest;
        greatest = items[i] < greatest ? greatest : items[i];
        int64_t at = i - 1;
        for (; at > first && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    items[end - 1] = greatest;
    return push_ties(self, first, end, next);
}

/* Buckets of about one item each, or as many as the caches allow. */
static rf_status choose_buckets(sorter *self, rf_sweep sweep, rf_item_bounds bounds,
                                rf_buckets *out) {
    const int position_width = self->job->digits.position_width;
    const int64_t width =
        sweep.count > CACHED_ITEMS
            ? DISTANT_BUCKET_WIDTH
            : rf_min64(64 - __builtin_clzll((uint64_t)sweep.count), CACHED_BUCKET_WIDTH);
    out->low = bounds.low & ~rf_low_bits(position_width);
    out->shift =
        (int)rf_max64(64 - __builtin_clzll(bounds.high - out->low) - width, position_width);
    out->count = (int64_t)((bounds.high - out->low) >> out->shift) + 1;
    RF_TRY(rf_buffer_reserve(self->cx, self->arena, &self->copy, sweep.count * 8));
    RF_TRY(
        rf_buffer_reserve(self->cx, self->arena, &self->ends, out->count * sweep.slice_count * 4));
    out->copy = self->copy.data;
    out->ends = self->ends.data;
    return RF_OK;
}

static rf_status split(sorter *self, range whole, rf_sweep sweep, rf_item_bounds bounds) {
    rf_buckets buckets;
    RF_TRY(choose_buckets(self, sweep, bounds, &buckets));
    RF_TRY(rf_sweep_distribute(self->cx, sweep, buckets));
    const uint32_t *ends = buckets.ends + (sweep.slice_count - 1) * buckets.count;
    const bool are_tied = buckets.shift == self->job->digits.position_width;
    int64_t unfinished = whole.first, first = whole.first;
    for (int64_t bucket = 0; bucket < buckets.count && first < self->job->wanted; bucket++) {
        const int64_t end = whole.first + ends[bucket];
        if (end - first > INSERTION_ITEMS) {
            RF_TRY(finish(self, unfinished, first, whole.next));
            RF_TRY(push(self, (range){first, end - first, whole.next, are_tied}));
            unfinished = end;
        }
        first = end;
    }
    return finish(self, unfinished, first, whole.next);
}

/* Works on the newest range, which may leave smaller ones. */
static rf_status step(sorter *self) {
    self->stack.size -= (int64_t)sizeof(range);
    range top = ((range *)self->stack.data)[self->stack.size / (int64_t)sizeof top];
    const rf_digits *digits = &self->job->digits;
    const int64_t slice_count = rf_max64(1, rf_min64(self->threads, top.count / CACHED_ITEMS));
    const rf_sweep sweep = {self->job->items + top.first, top.count, (int)slice_count};
    if (top.is_tied && !rf_digits_seek(digits, &top.next, sweep.items, top.count))
        return RF_OK;
    if (top.count <= INSERTION_ITEMS) {
        if (top.is_tied)
            top.next = rf_digits_load(digits, top.next, sweep.items, top.count);
        return finish(self, top.first, top.first + top.count, top.next);
    }
    if (top.is_tied)
        RF_TRY(rf_sweep_load(self->cx, sweep, digits, &top.next));
    rf_item_bounds bounds;
    RF_TRY(rf_sweep_measure(self->cx, sweep, &bounds));
    if (bounds.are_rising)
        return push_ties(self, top.first, top.first + top.count, top.next);
    return split(self, top, sweep, bounds);
}

static rf_status sort_shared_ranges(rf_context *cx, void *state, int index) {
    (void)index;
    sorting *job = state;
    rf_arena arena = rf_arena_make(cx->memory);
    sorter self = {.cx = cx, .job = job, .arena = &arena};
    rf_status status = RF_OK;
    for (int64_t i = job->taken++; i < job->range_count && status == RF_OK; i = job->taken++) {
        status = push(&self, job->ranges[i]);
        while (self.stack.size > 0 && status == RF_OK)
            status = step(&self);
    }
    rf_arena_destroy(&arena);
    return status;
}

/* Threads split together until there are several ranges, and then take one at a time. */
static rf_status sort_items(rf_context *cx, rf_arena *arena, sorting *job, int64_t count,
                            int threads) {
    threads = (int)rf_min64(rf_min64(threads, RF_MAX_THREADS), count / CACHED_ITEMS);
    sorter self = {.cx = cx, .job = job, .arena = arena, .threads = threads};
    RF_TRY(push(&self, (range){.count = count, .is_tied = true}));
    while (self.stack.size > 0 && (threads <= 1 || self.stack.size == sizeof(range)))
        RF_TRY(step(&self));
    rf_buffer_discard(arena, &self.copy);
    job->ranges = self.stack.data;
    job->range_count = self.stack.size / (int64_t)sizeof(range);
    return rf_parallel(cx, (int)rf_min64(threads, job->range_count), sort_shared_ranges, job);
}

rf_status rf_sort_order(rf_context *cx, rf_arena *arena, const rf_sort_column *keys, int key_count,
                        int64_t wanted, int threads, rf_vector *out) {
    const int64_t count = rf_column_entry_count(&keys[0].column);
    sorting job = {.wanted = rf_min64(wanted, count)};
    rf_arena *work;
    RF_TRY(rf_arena_child(cx, arena, &work));
    RF_ALLOC(cx, work, job.items, count);
    for (int64_t i = 0; i < count; i++)
        job.items[i] = (uint64_t)i;
    job.digits.position_width = 1;
    if (count > 1) {
        RF_TRY(rf_digits_plan(cx, work, keys, key_count, &job.digits));
        RF_TRY(sort_items(cx, work, &job, count, threads));
    }
    int32_t *order;
    RF_NEED(order = rf_vector_make(cx, arena, &rf_type_int32, RF_LANE_I32, job.wanted, out));
    const uint64_t positions = rf_low_bits(job.digits.position_width);
    for (int64_t i = 0; i < job.wanted; i++)
        order[i] = (int32_t)(job.items[i] & positions);
    rf_arena_destroy(work);
    return RF_OK;
}
