/* The system's allocator, keeping a few large blocks for the next call.
 *
 * glibc returns a large block to the kernel when it is freed, so the next result of that size pays
 * for page faults and zeroing again. Blocks that are kept here are marked as free, so the kernel
 * still takes their pages back when it runs short. There is no lock, which a fork could leave held.
 */
#include "native.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, SIZE_UNIT = HUGE_PAGE / 8, SLOT_COUNT = 64, MOST_KEPT = 512 << 20 };

/* A block is aligned to a huge page, so a slot holds its address plus its size in units. */
static char *_Atomic slots[SLOT_COUNT];
static _Atomic size_t kept_size, next_slot;

static size_t units_in(const char *slot) {
    return (uintptr_t)slot % HUGE_PAGE;
}

/* Eight sizes to each power of two, so that results of nearly one size can share a block. */
static size_t size_class(size_t size) {
    size_t step = SIZE_UNIT;
    while (size / 16 >= step)
        step *= 2;
    return (size + step - 1) / step * step;
}

static void *allocate(void *state, size_t size) {
    (void)state;
    void *block = NULL;
    if (size < HUGE_PAGE)
        return posix_memalign(&block, 64, size) == 0 ? block : NULL;
    size = size_class(size);
    for (int i = 0; i < SLOT_COUNT; i++) {
        char *slot = slots[i];
        if (units_in(slot) * SIZE_UNIT == size &&
            atomic_compare_exchange_strong(&slots[i], &slot, NULL)) {
            kept_size -= size;
            return slot - units_in(slot);
        }
    }
    if (posix_memalign(&block, HUGE_PAGE, size) != 0)
        return NULL;
    (void)madvise(block, size, MADV_HUGEPAGE);
    return block;
}

/* Frees what the oldest slot holds, and puts `slot` there. */
static void replace_oldest(char *slot) {
    char *old = atomic_exchange(&slots[next_slot++ % SLOT_COUNT], slot);
    if (old) {
        kept_size -= units_in(old) * SIZE_UNIT;
        free(old - units_in(old));
    }
}

static void release(void *state, void *block, size_t size) {
    (void)state;
    if (size < HUGE_PAGE || size > MOST_KEPT || madvise(block, size_class(size), MADV_FREE) != 0) {
        free(block);
        return;
    }
    size = size_class(size);
    kept_size += size;
    for (int i = 0; i < SLOT_COUNT && kept_size > MOST_KEPT; i++)
        replace_oldest(NULL);
    replace_oldest((char *)block + size / SIZE_UNIT);
}

/* glibc also returns smaller blocks to the kernel after each query, until it has seen the program
 * free a large one. Those are kept here, so it is shown one. */
void prepare_allocator(void) {
    enum { LARGE_BLOCK = 16 << 20 };
    void *volatile block = malloc(LARGE_BLOCK);
    free(block);
}

const rf_allocator keeping_allocator = {allocate, release, NULL};
