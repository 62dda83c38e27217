/* Arenas: memory and clean-ups that end together.
 *
 * Nothing in the library is freed one piece at a time. Code allocates from the arena whose lifetime
 * fits (a batch, a query, a table) and returns on the first failure; whoever made the arena
 * destroys it, finished or half-built alike. An arena belongs to one thread at a time. */
#ifndef RF_KERNELS_BASE_ARENA_H
#define RF_KERNELS_BASE_ARENA_H

#include "kernels/base/memory.h"

typedef struct rf_arena {
    rf_memory *memory; /* borrowed */
    char *next, *end;  /* the free part of the newest block */
    struct rf_block *blocks;
    struct rf_cleanup *cleanups;
    size_t next_block_size;
} rf_arena;

static inline rf_arena rf_arena_make(rf_memory *memory) {
    return (rf_arena){.memory = memory};
}

/* Runs the clean-ups, newest first, and frees everything. The arena is then empty, and usable. */
void rf_arena_destroy(rf_arena *arena);
/* Like destroy, but keeps memory for the next round: for scratch space that serves each batch. */
void rf_arena_reset(rf_arena *arena);
/* Makes the arena's next block this large, so that what is about to come lies in one. */
static inline void rf_arena_expect(rf_arena *arena, int64_t size) {
    arena->next_block_size = (size_t)size;
}
/* The bytes that the arena holds. */
int64_t rf_arena_size(const rf_arena *arena);

/* Has `cleanup(object)` run when the arena ends; if this call fails, it has run already. */
RF_MUST_CHECK rf_status rf_arena_defer(rf_context *cx, rf_arena *arena, void (*cleanup)(void *),
                                       void *object);
/* An arena that ends with `parent` at the latest, and can be reset or destroyed before. */
RF_MUST_CHECK rf_status rf_arena_child(rf_context *cx, rf_arena *parent, rf_arena **out);

/* These give NULL on failure, with RF_ERROR_MEMORY recorded in `cx`. Use the macros below. */
void *rf_arena_objects(rf_context *cx, rf_arena *arena, int64_t count, size_t size);
void *rf_arena_values(rf_context *cx, rf_arena *arena, int64_t count, size_t size);
/* Bytes without alignment, padding or initial value, for the contents of strings. */
char *rf_arena_bytes(rf_context *cx, rf_arena *arena, int64_t size);
/* A NUL-terminated copy of `size` bytes. */
char *rf_arena_text(rf_context *cx, rf_arena *arena, const char *bytes, int64_t size);

/* Returns RF_ERROR_MEMORY from the calling function if an allocation gave NULL. */
#define RF_NEED(allocation)                                                                        \
    do {                                                                                           \
        if (__builtin_expect(!(allocation), 0))                                                    \
            return RF_ERROR_MEMORY;                                                                \
    } while (0)

/* Points `pointer` at `count` zeroed objects. */
#define RF_NEW(cx, arena, pointer, count)                                                          \
    RF_NEED((pointer) = rf_arena_objects(cx, arena, count, sizeof *(pointer)))

/* Points `pointer` at `count` values for a loop to fill: not zeroed, aligned to 64 bytes, and
 * followed by RF_PADDING bytes that a wide store may spill into. */
#define RF_ALLOC(cx, arena, pointer, count)                                                        \
    RF_NEED((pointer) = rf_arena_values(cx, arena, count, sizeof *(pointer)))

/* Bytes that grow, in an arena; always pass the same one. Zeroed, it is empty. `data` is aligned
 * and padded as by RF_ALLOC, and moves when the buffer grows. */
typedef struct rf_buffer {
    void *data;
    int64_t size, capacity;
} rf_buffer;

RF_MUST_CHECK rf_status rf_buffer_grow(rf_context *cx, rf_arena *arena, rf_buffer *buffer,
                                       int64_t extra);
/* Makes room for `extra` bytes after `size`. Afterwards `data` is not NULL. */
static inline rf_status rf_buffer_reserve(rf_context *cx, rf_arena *arena, rf_buffer *buffer,
                                          int64_t extra) {
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return RF_OK;
    return rf_buffer_grow(cx, arena, buffer, extra);
}
RF_MUST_CHECK rf_status rf_buffer_append(rf_context *cx, rf_arena *arena, rf_buffer *buffer,
                                         const void *bytes, int64_t size);
/* Empties the buffer, and frees its memory now if it is large. */
void rf_buffer_discard(rf_arena *arena, rf_buffer *buffer);

/* An arena with a reference count, for what outlives its maker: tables and exported arrays. */
typedef struct rf_owner {
    rf_arena arena;
    _Atomic int64_t references;
} rf_owner;

RF_MUST_CHECK rf_status rf_owner_create(rf_context *cx, rf_owner **out);
rf_owner *rf_owner_retain(rf_owner *owner);
void rf_owner_release(rf_owner *owner); /* NULL is allowed */
/* Keeps `owner` alive as long as `arena`, by a reference of its own. */
RF_MUST_CHECK rf_status rf_arena_hold(rf_context *cx, rf_arena *arena, rf_owner *owner);

#endif
