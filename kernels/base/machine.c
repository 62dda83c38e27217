#include "kernels/base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simd/lanes.h"

enum { HUGE_PAGE = 2 << 20 };

/* Large blocks ask for huge pages: touching them first then costs 512 times fewer faults. */
static void *system_allocate(void *state, size_t size) {
    (void)state;
    void *block = NULL;
    if (posix_memalign(&block, size >= HUGE_PAGE ? HUGE_PAGE : 64, size) != 0)
        return NULL;
    if (size >= HUGE_PAGE)
        (void)madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void system_release(void *state, void *block, size_t size) {
    (void)state;
    (void)size;
    free(block);
}

const rf_allocator rf_system_allocator = {system_allocate, system_release, NULL};

static int64_t read_limit(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return INT64_MAX;
    char line[32];
    const int64_t limit = fgets(line, sizeof line, file) ? strtoll(line, NULL, 10) : 0;
    (void)fclose(file);
    return limit > 0 ? limit : INT64_MAX; /* "max" reads as 0 */
}

static int64_t lowest_limit(const char *root, const char *controller, char *group,
                            const char *name) {
    int64_t limit = INT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        (void)snprintf(path, sizeof path, "%s%s%s/%s", root, controller, group, name);
        limit = rf_min64(limit, read_limit(path));
    }
    return limit;
}

int64_t rf_control_group_memory(const char *membership, const char *root) {
    int64_t limit = INT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    char line[1024];
    while (fgets(line, sizeof line, file)) {
        char *version1 = strstr(line, ":memory:");
        if (version1)
            limit = rf_min64(limit, lowest_limit(root, "/memory", version1 + strlen(":memory:"),
                                                 "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            limit = rf_min64(limit, lowest_limit(root, "", line + 3, "memory.max"));
    }
    (void)fclose(file);
    return limit;
}

int64_t rf_machine_memory(void) {
    static _Atomic int64_t detected; /* like the CPU's features, found once */
    if (!detected)
        detected = rf_min64(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                            rf_control_group_memory("/proc/self/cgroup", "/sys/fs/cgroup"));
    return detected;
}

int rf_machine_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
