#include "tests/faults/failing.h"

#include <inttypes.h>
#include <string.h>

#include <criterion/criterion.h>

#include "kernels/base/arena.h"
#include "kernels/base/machine.h"

static _Atomic int64_t allocations, blocks;
static int64_t first_failure = INT64_MAX, last_failure;
static bool paused;

static bool must_fail(void) {
    if (paused)
        return false;
    const int64_t number = ++allocations;
    return number >= first_failure && number <= last_failure;
}

static void *allocate(void *state, size_t size) {
    void *block = must_fail() ? NULL : rf_system_allocator.allocate(state, size);
    blocks += block != NULL;
    return block;
}

static void release(void *state, void *block, size_t size) {
    blocks--;
    rf_system_allocator.release(state, block, size);
}

const rf_allocator failing_allocator = {allocate, release, NULL};

int64_t live_blocks(void) {
    return blocks;
}

void pause_failures(bool is_paused) {
    paused = is_paused;
}

/* The linker sends the library's calls of rf_NAME to __wrap_rf_NAME. */

static bool refuses(rf_context *cx) {
    return must_fail() && RF_FAIL(cx, RF_ERROR_MEMORY, "out of memory: the test says so");
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define WRAP(name, type, failure, parameters, arguments)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return refuses(cx) ? (failure) : __real_##name arguments;                                  \
    }

/* clang-format off */
WRAP(rf_arena_objects, void *, NULL,
     (rf_context *cx, rf_arena *arena, int64_t count, size_t size), (cx, arena, count, size))
WRAP(rf_arena_values, void *, NULL,
     (rf_context *cx, rf_arena *arena, int64_t count, size_t size), (cx, arena, count, size))
WRAP(rf_arena_bytes, char *, NULL,
     (rf_context *cx, rf_arena *arena, int64_t size), (cx, arena, size))
WRAP(rf_arena_text, char *, NULL,
     (rf_context *cx, rf_arena *arena, const char *bytes, int64_t size), (cx, arena, bytes, size))
WRAP(rf_arena_defer, rf_status, (cleanup(object), RF_ERROR_MEMORY),
     (rf_context *cx, rf_arena *arena, void (*cleanup)(void *), void *object),
     (cx, arena, cleanup, object))
WRAP(rf_arena_child, rf_status, RF_ERROR_MEMORY,
     (rf_context *cx, rf_arena *parent, rf_arena **out), (cx, parent, out))
WRAP(rf_arena_hold, rf_status, RF_ERROR_MEMORY,
     (rf_context *cx, rf_arena *arena, rf_owner *owner), (cx, arena, owner))
WRAP(rf_buffer_grow, rf_status, RF_ERROR_MEMORY,
     (rf_context *cx, rf_arena *arena, rf_buffer *buffer, int64_t extra),
     (cx, arena, buffer, extra))
WRAP(rf_buffer_append, rf_status, RF_ERROR_MEMORY,
     (rf_context *cx, rf_arena *arena, rf_buffer *buffer, const void *bytes, int64_t size),
     (cx, arena, buffer, bytes, size))
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

void sweep_allocations(const char *what, attempt try, void *state) {
    rf_error error;
    for (int stays = 0; stays < 2; stays++) {
        int64_t failures = 0;
        for (int64_t nth = 1;; nth++) {
            allocations = 0;
            first_failure = nth;
            last_failure = stays ? INT64_MAX : nth;
            error = (rf_error){0};
            const rf_status status = try(state, &error);
            first_failure = INT64_MAX;
            const bool was_reached = allocations >= nth;
            const bool is_clean = was_reached && status == RF_ERROR_MEMORY &&
                                  error.status == status && strstr(error.message, "memory");
            if (status != RF_OK && !is_clean)
                cr_assert_fail("%s, allocation %" PRId64 ": status %d, \"%s\"", what, nth, status,
                               error.message);
            failures += status != RF_OK;
            if (!was_reached)
                break;
        }
        cr_assert_gt(failures, 0, "%s", what);
    }
}
