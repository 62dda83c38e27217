/* What the operating system offers: its allocator, its memory and its cores. */
#ifndef RF_KERNELS_BASE_MACHINE_H
#define RF_KERNELS_BASE_MACHINE_H

#include "runfold/base.h"

extern const rf_allocator rf_system_allocator;

/* Bytes of physical memory, or the limit of this process's control group if that is lower. */
int64_t rf_machine_memory(void);
/* The lowest memory limit on the groups that `membership` (as /proc/self/cgroup) lists, and on
 * their ancestors under `root` (as /sys/fs/cgroup). INT64_MAX if there is none. */
int64_t rf_control_group_memory(const char *membership, const char *root);
/* The cores that this process may run on. */
int rf_machine_cores(void);

#endif
