/* Fork and join: the only place where the library starts threads. None outlives the call, so a
 * host may fork or unload the library between queries. */
#ifndef RF_KERNELS_BASE_PARALLEL_H
#define RF_KERNELS_BASE_PARALLEL_H

#include "kernels/base/context.h"

enum { RF_MAX_THREADS = 256 };

typedef rf_status (*rf_task)(rf_context *cx, void *state, int index);

/* Runs task(cx', state, index) for each index below `count` and waits for all. Index 0 runs on the
 * calling thread, as does any whose thread cannot start, so no task may wait for another. Each has
 * a context of its own, whose counters are added to `cx`. The lowest failing index is reported. */
RF_MUST_CHECK rf_status rf_parallel(rf_context *cx, int count, rf_task task, void *state);

#endif
