/* Choosing the dispatch table for this CPU. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "simd/loops/tables.h"

static const rf_simd tables[] = {
    {"baseline", 16, &rf_simd_compare_baseline, &rf_simd_sets_baseline, &rf_simd_math_baseline,
     &rf_simd_reduce_baseline, &rf_simd_move_baseline, &rf_simd_runs_baseline,
     &rf_simd_text_baseline},
#ifdef __x86_64__
    {"avx2", 32, &rf_simd_compare_avx2, &rf_simd_sets_avx2, &rf_simd_math_avx2,
     &rf_simd_reduce_avx2, &rf_simd_move_avx2, &rf_simd_runs_avx2, &rf_simd_text_avx2},
    {"avx512", 64, &rf_simd_compare_avx512, &rf_simd_sets_avx512, &rf_simd_math_avx512,
     &rf_simd_reduce_avx512, &rf_simd_move_avx512, &rf_simd_runs_avx512, &rf_simd_text_avx512},
#endif
};

/* The index of the best table that the CPU and the operating system support. */
static int best_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
        return 0;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512cd") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return 1;
    return 2;
#else
    return 0;
#endif
}

const rf_simd *rf_simd_capped(const char *cap) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    for (int level = 0; level < 3; level++)
        if (strcmp(cap, names[level]) == 0)
            return &tables[rf_min64(level, best_level())];
    return NULL;
}

const rf_simd *rf_simd_default(void) {
    static const rf_simd *_Atomic chosen;
    const rf_simd *simd = chosen;
    if (!simd) {
        const char *cap = getenv("RUNFOLD_ISA");
        simd = cap ? rf_simd_capped(cap) : NULL;
        chosen = simd = simd ? simd : &tables[best_level()];
    }
    return simd;
}
