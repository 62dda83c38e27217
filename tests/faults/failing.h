/* Failing the 1st, 2nd, ... nth allocation. An allocation is a block from the host's allocator or a
 * request to an arena, so every place that asks for memory is reached. */
#ifndef RF_TESTS_FAULTS_FAILING_H
#define RF_TESTS_FAULTS_FAILING_H

#include "runfold/base.h"

extern const rf_allocator failing_allocator;

/* Its blocks that are not released. */
int64_t live_blocks(void);

/* Does something with memory from failing_allocator, and cleans up. On success it also checks its
 * answer. */
typedef rf_status (*attempt)(void *state, rf_error *error);

/* Repeats `try` with each of its allocations failing: that one alone, and all from there on. Each
 * time it must succeed, or fail with RF_ERROR_MEMORY and a message; and afterwards succeed. */
void sweep_allocations(const char *what, attempt try, void *state);
/* Lets an attempt check its answer, or set something up, without being failed. */
void pause_failures(bool is_paused);

#endif
