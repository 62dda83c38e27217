/* The counted allocator behind every byte that the library holds. Arenas are its usual clients. */
#ifndef RF_KERNELS_BASE_MEMORY_H
#define RF_KERNELS_BASE_MEMORY_H

#include "kernels/base/context.h"

/* A new reference to `memory`, or a default allocator if it is NULL. For public entry points. */
RF_MUST_CHECK rf_status rf_memory_acquire(rf_memory *memory, rf_memory **out, rf_error *error);
rf_memory *rf_memory_retain(rf_memory *memory);

/* A view of `parent` that counts its own bytes as well, so that a query knows its peak. */
RF_MUST_CHECK rf_status rf_memory_child(rf_memory *parent, rf_memory **out, rf_error *error);
int64_t rf_memory_peak(const rf_memory *memory);

/* 64-byte aligned. On failure it records RF_ERROR_MEMORY in `cx` and gives NULL. */
void *rf_memory_allocate(rf_context *cx, rf_memory *memory, size_t size);
void rf_memory_free(rf_memory *memory, void *block, size_t size);

#endif
