/* The parts of the dispatch table. Each file in simd/loops/ defines one for each instruction set.
 */
#ifndef RF_SIMD_LOOPS_TABLES_H
#define RF_SIMD_LOOPS_TABLES_H

#include "simd/simd.h"

extern const rf_simd_compare rf_simd_compare_baseline, rf_simd_compare_avx2, rf_simd_compare_avx512;
extern const rf_simd_sets rf_simd_sets_baseline, rf_simd_sets_avx2, rf_simd_sets_avx512;
extern const rf_simd_math rf_simd_math_baseline, rf_simd_math_avx2, rf_simd_math_avx512;
extern const rf_simd_reduce rf_simd_reduce_baseline, rf_simd_reduce_avx2, rf_simd_reduce_avx512;
extern const rf_simd_move rf_simd_move_baseline, rf_simd_move_avx2, rf_simd_move_avx512;
extern const rf_simd_runs rf_simd_runs_baseline, rf_simd_runs_avx2, rf_simd_runs_avx512;
extern const rf_simd_text rf_simd_text_baseline, rf_simd_text_avx2, rf_simd_text_avx512;

#endif
