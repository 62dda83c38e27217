/* jemalloc purges a block of 8 MB or more as soon as it is freed, so the next query faults it in
 * afresh. An arena of our own, with that threshold lifted, keeps such blocks for reuse. */
#include "runfold/jemalloc.h"

#ifdef RF_WITHOUT_JEMALLOC

#include "kernels/base/machine.h"

rf_allocator rf_jemalloc_allocator(void) {
    return rf_system_allocator;
}

#else

#include <jemalloc/jemalloc.h>
#include <stdio.h>

/* The state is not a pointer: it carries the flags for mallocx. */
static void *allocate(void *flags, size_t size) {
    return mallocx(size ? size : 1, (int)(intptr_t)flags);
}

static void release(void *flags, void *block, size_t size) {
    sdallocx(block, size ? size : 1, (int)(intptr_t)flags);
}

rf_allocator rf_jemalloc_allocator(void) {
    intptr_t flags = MALLOCX_ALIGN(64);
    unsigned arena = 0;
    size_t arena_size = sizeof arena;
    if (mallctl("arenas.create", &arena, &arena_size, NULL, 0) == 0) {
        char setting[64];
        size_t never = SIZE_MAX;
        (void)snprintf(setting, sizeof setting, "arena.%u.oversize_threshold", arena);
        (void)mallctl(setting, NULL, NULL, &never, sizeof never);
        flags |= MALLOCX_ARENA(arena);
    }
    return (rf_allocator){allocate, release, (void *)flags};
}

#endif
