/* An allocator on jemalloc, in the separate library runfold::jemalloc.
 *
 * Link it into programs only: it replaces their malloc, and dlopen cannot load it. */
#ifndef RUNFOLD_JEMALLOC_H
#define RUNFOLD_JEMALLOC_H

#include "runfold/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each call makes a jemalloc arena that lasts as long as the process, so call it once. */
RF_API rf_allocator rf_jemalloc_allocator(void);

#ifdef __cplusplus
}
#endif
#endif
