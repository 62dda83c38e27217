#include "kernels/base/memory.h"

#include <inttypes.h>

#include "kernels/base/machine.h"

struct rf_memory {
    rf_allocator allocator;
    rf_memory *parent;
    int64_t limit;
    _Atomic int64_t used, peak, references;
};

static rf_status create(const rf_allocator *allocator, int64_t limit, rf_memory *parent,
                        rf_memory **out, rf_error *error) {
    rf_context cx = {.error = error};
    rf_memory *memory = allocator->allocate(allocator->state, sizeof *memory);
    if (!memory)
        return RF_FAIL(&cx, RF_ERROR_MEMORY, "out of memory");
    *memory = (rf_memory){.allocator = *allocator, .limit = limit, .references = 1};
    memory->parent = parent ? rf_memory_retain(parent) : NULL;
    *out = memory;
    return RF_OK;
}

rf_status rf_memory_create(const rf_allocator *allocator, int64_t limit, rf_memory **out,
                           rf_error *error) {
    rf_context cx = {.error = error};
    *out = NULL;
    if (limit < 0)
        return RF_FAIL(&cx, RF_ERROR_INVALID, "the memory limit is negative: %" PRId64, limit);
    if (allocator && (!allocator->allocate || !allocator->release))
        return RF_FAIL(&cx, RF_ERROR_INVALID, "an allocator needs both allocate and release");
    return create(allocator ? allocator : &rf_system_allocator,
                  limit ? limit : rf_machine_memory() / 5 * 4, NULL, out, error);
}

rf_status rf_memory_child(rf_memory *parent, rf_memory **out, rf_error *error) {
    return create(&parent->allocator, parent->limit, parent, out, error);
}

rf_status rf_memory_acquire(rf_memory *memory, rf_memory **out, rf_error *error) {
    if (!memory)
        return rf_memory_create(NULL, 0, out, error);
    *out = rf_memory_retain(memory);
    return RF_OK;
}

rf_memory *rf_memory_retain(rf_memory *memory) {
    memory->references++;
    return memory;
}

void rf_memory_release(rf_memory *memory) {
    while (memory && --memory->references == 0) {
        rf_memory *parent = memory->parent;
        memory->allocator.release(memory->allocator.state, memory, sizeof *memory);
        memory = parent;
    }
}

int64_t rf_memory_used(const rf_memory *memory) {
    return memory->used;
}

int64_t rf_memory_limit(const rf_memory *memory) {
    return memory->limit;
}

int64_t rf_memory_peak(const rf_memory *memory) {
    return memory->peak;
}

/* Adds to the count of `memory` and its ancestors, and gives the outermost count. */
static int64_t charge(rf_memory *memory, int64_t size) {
    int64_t used = 0;
    for (; memory; memory = memory->parent)
        used = atomic_fetch_add(&memory->used, size) + size;
    return used;
}

static void raise_peak(rf_memory *memory) {
    const int64_t used = memory->used;
    int64_t peak = memory->peak;
    while (peak < used && !atomic_compare_exchange_weak(&memory->peak, &peak, used)) {
    }
}

static void *refuse(rf_context *cx, const rf_memory *memory, size_t size) {
    while (memory->parent)
        memory = memory->parent;
    rf_record_error(cx, RF_ERROR_MEMORY,
                    "the memory limit of %" PRId64 " bytes is reached: %" PRId64
                    " are in use and %zu more are needed",
                    memory->limit, (int64_t)memory->used, size);
    return NULL;
}

void *rf_memory_allocate(rf_context *cx, rf_memory *memory, size_t size) {
    if (size > (size_t)rf_min64(memory->limit, INT64_C(1) << 56))
        return refuse(cx, memory, size);
    if (charge(memory, (int64_t)size) > memory->limit) {
        charge(memory, -(int64_t)size);
        return refuse(cx, memory, size);
    }
    void *block = memory->allocator.allocate(memory->allocator.state, size);
    if (!block) {
        charge(memory, -(int64_t)size);
        rf_record_error(cx, RF_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", size);
        return NULL;
    }
    raise_peak(memory);
    return block;
}

void rf_memory_free(rf_memory *memory, void *block, size_t size) {
    memory->allocator.release(memory->allocator.state, block, size);
    charge(memory, -(int64_t)size);
}
