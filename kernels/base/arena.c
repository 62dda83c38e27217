/* Small requests are cut from shared blocks. A large buffer has a block to itself, so that growing
 * it frees the old one. Under ASan the gaps between allocations are poisoned. */
#include "kernels/base/arena.h"

#include <string.h>

#ifdef RF_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { RED_ZONE = 0 };
#endif

enum {
    HEADER = 64,
    FIRST_BLOCK = 4 << 10,
    LARGEST_SHARED_BLOCK = (2 << 20) - HEADER, /* one huge page */
    LARGEST_KEPT_BLOCK = 16 << 20,
    LARGE_BUFFER = 8 << 10,
};

typedef struct rf_block {
    struct rf_block *older, *newer;
    size_t size;
    bool is_buffer;
} rf_block;

typedef struct rf_cleanup {
    struct rf_cleanup *older;
    void (*run)(void *);
    void *object;
} rf_cleanup;

static char *add_block(rf_context *cx, rf_arena *arena, size_t size) {
    rf_block *block = rf_memory_allocate(cx, arena->memory, size + HEADER);
    if (!block)
        return NULL;
    *block = (rf_block){.older = arena->blocks, .size = size + HEADER};
    if (arena->blocks)
        arena->blocks->newer = block;
    arena->blocks = block;
    return (char *)block + HEADER;
}

static void free_block(rf_arena *arena, rf_block *block) {
    if (block->older)
        block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        arena->blocks = block->older;
    ASAN_UNPOISON_MEMORY_REGION(block, block->size);
    rf_memory_free(arena->memory, block, block->size);
}

static char *cut_from_new_block(rf_context *cx, rf_arena *arena, size_t size) {
    const size_t shared = arena->next_block_size ? arena->next_block_size : FIRST_BLOCK;
    if (size + RED_ZONE > shared)
        return add_block(cx, arena, size);
    char *start = add_block(cx, arena, shared);
    if (!start)
        return NULL;
    ASAN_POISON_MEMORY_REGION(start + size, shared - size);
    arena->next = start + size + RED_ZONE;
    arena->end = start + shared;
    arena->next_block_size = shared < LARGEST_SHARED_BLOCK / 2 ? shared * 2 : LARGEST_SHARED_BLOCK;
    return start;
}

RF_INLINE char *cut(rf_context *cx, rf_arena *arena, size_t size, size_t alignment) {
    const size_t gap = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || gap + size + RED_ZONE > (size_t)(arena->end - arena->next))
        return cut_from_new_block(cx, arena, size);
    char *start = arena->next + gap;
    arena->next = start + size + RED_ZONE;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

/* count x size; where that overflows, a size that every memory limit refuses. */
static size_t total_size(int64_t count, size_t size) {
    const size_t refused = (size_t)1 << 62;
    size_t total;
    return __builtin_mul_overflow(count, size, &total) || total > refused ? refused : total;
}

void *rf_arena_objects(rf_context *cx, rf_arena *arena, int64_t count, size_t size) {
    const size_t total = total_size(count, size);
    char *objects = cut(cx, arena, total, 16);
    return objects ? memset(objects, 0, total) : NULL;
}

void *rf_arena_values(rf_context *cx, rf_arena *arena, int64_t count, size_t size) {
    return cut(cx, arena, total_size(count, size) + RF_PADDING, 64);
}

char *rf_arena_bytes(rf_context *cx, rf_arena *arena, int64_t size) {
    return cut(cx, arena, total_size(size, 1), 1);
}

char *rf_arena_text(rf_context *cx, rf_arena *arena, const char *bytes, int64_t size) {
    char *text = rf_arena_bytes(cx, arena, size + 1);
    if (!text)
        return NULL;
    if (size)
        memcpy(text, bytes, (size_t)size);
    text[size] = '\0';
    return text;
}

static void run_cleanups(rf_arena *arena) {
    while (arena->cleanups) {
        const rf_cleanup cleanup = *arena->cleanups;
        arena->cleanups = cleanup.older;
        cleanup.run(cleanup.object);
    }
}

void rf_arena_destroy(rf_arena *arena) {
    run_cleanups(arena);
    while (arena->blocks)
        free_block(arena, arena->blocks);
    *arena = rf_arena_make(arena->memory);
}

/* An arena that needed several blocks comes back as one, so a steady loop stops allocating. */
void rf_arena_reset(rf_arena *arena) {
    run_cleanups(arena);
    for (rf_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        if (block->is_buffer)
            free_block(arena, block);
    }
    rf_block *block = arena->blocks;
    if (!block)
        return;
    if (block->older || block->size > LARGEST_KEPT_BLOCK + HEADER) {
        const int64_t size = rf_min64(rf_arena_size(arena), LARGEST_KEPT_BLOCK);
        rf_arena_destroy(arena);
        arena->next_block_size = (size_t)size;
        return;
    }
    arena->next = (char *)block + HEADER;
    arena->end = (char *)block + block->size;
    ASAN_POISON_MEMORY_REGION(arena->next, block->size - HEADER);
}

int64_t rf_arena_size(const rf_arena *arena) {
    size_t size = 0;
    for (const rf_block *block = arena->blocks; block; block = block->older)
        size += block->size;
    return (int64_t)size;
}

rf_status rf_arena_defer(rf_context *cx, rf_arena *arena, void (*cleanup)(void *), void *object) {
    rf_cleanup *entry = rf_arena_objects(cx, arena, 1, sizeof *entry);
    if (!entry) {
        cleanup(object);
        return RF_ERROR_MEMORY;
    }
    *entry = (rf_cleanup){arena->cleanups, cleanup, object};
    arena->cleanups = entry;
    return RF_OK;
}

static void destroy_child(void *arena) {
    rf_arena_destroy(arena);
}

rf_status rf_arena_child(rf_context *cx, rf_arena *parent, rf_arena **out) {
    RF_NEW(cx, parent, *out, 1);
    **out = rf_arena_make(parent->memory);
    return rf_arena_defer(cx, parent, destroy_child, *out);
}

rf_status rf_buffer_grow(rf_context *cx, rf_arena *arena, rf_buffer *buffer, int64_t extra) {
    const int64_t needed = buffer->size + (int64_t)total_size(extra, 1);
    const int64_t capacity = rf_max64(rf_max64(needed, 2 * buffer->capacity), 64);
    const rf_buffer grown = {.data = capacity >= LARGE_BUFFER
                                         ? add_block(cx, arena, (size_t)capacity + RF_PADDING)
                                         : rf_arena_values(cx, arena, capacity, 1),
                             .size = buffer->size,
                             .capacity = capacity};
    RF_NEED(grown.data);
    if (capacity >= LARGE_BUFFER)
        arena->blocks->is_buffer = true;
    if (buffer->data)
        memcpy(grown.data, buffer->data, (size_t)buffer->size);
    rf_buffer_discard(arena, buffer);
    *buffer = grown;
    return RF_OK;
}

rf_status rf_buffer_append(rf_context *cx, rf_arena *arena, rf_buffer *buffer, const void *bytes,
                           int64_t size) {
    RF_TRY(rf_buffer_reserve(cx, arena, buffer, size));
    if (size)
        memcpy((char *)buffer->data + buffer->size, bytes, (size_t)size);
    buffer->size += size;
    return RF_OK;
}

void rf_buffer_discard(rf_arena *arena, rf_buffer *buffer) {
    if (buffer->capacity >= LARGE_BUFFER)
        free_block(arena, (rf_block *)((char *)buffer->data - HEADER));
    *buffer = (rf_buffer){0};
}

rf_status rf_owner_create(rf_context *cx, rf_owner **out) {
    RF_NEED(*out = rf_memory_allocate(cx, cx->memory, sizeof **out));
    **out = (rf_owner){.arena = rf_arena_make(rf_memory_retain(cx->memory)), .references = 1};
    return RF_OK;
}

rf_owner *rf_owner_retain(rf_owner *owner) {
    owner->references++;
    return owner;
}

void rf_owner_release(rf_owner *owner) {
    if (!owner || --owner->references > 0)
        return;
    rf_memory *memory = owner->arena.memory;
    rf_arena_destroy(&owner->arena);
    rf_memory_free(memory, owner, sizeof *owner);
    rf_memory_release(memory);
}

static void release_owner(void *owner) {
    rf_owner_release(owner);
}

rf_status rf_arena_hold(rf_context *cx, rf_arena *arena, rf_owner *owner) {
    return rf_arena_defer(cx, arena, release_owner, rf_owner_retain(owner));
}
