/* The dispatch table: every loop over raw buffers, for one instruction set.
 *
 * Each loop is written once, in simd/loops/, and compiled for baseline, AVX2 and AVX-512. Loops
 * know nothing of types, nulls or encodings, and never allocate. They read nothing past an input's
 * count, and may write up to RF_PADDING bytes past an output's. A `mask` of NULL selects all. */
#ifndef RF_SIMD_SIMD_H
#define RF_SIMD_SIMD_H

#include "simd/bits.h"
#include "simd/dates.h"
#include "simd/text.h"

typedef enum rf_comparison { RF_EQ, RF_NE, RF_LT, RF_LE, RF_GT, RF_GE } rf_comparison;
typedef enum rf_arithmetic { RF_ADD, RF_SUBTRACT, RF_MULTIPLY, RF_DIVIDE } rf_arithmetic;

typedef enum rf_rounding {
    RF_ROUND_NEAREST, /* halves away from zero */
    RF_ROUND_DOWN,
    RF_ROUND_UP,
    RF_ROUND_TOWARD_ZERO
} rf_rounding;

/* Values to bits. The bits past the count come out clear. */
typedef struct rf_simd_compare {
    /* low <= value <= high, for I8 to I64. Both bounds must fit the lane, and low <= high. */
    void (*range)(const void *values, rf_lane lane, int64_t count, int64_t low, int64_t high,
                  uint64_t *out);
    /* a < b, or a == b if `equal`, for the signed lanes and F64 (NaN is equal to itself, and the
     * greatest). A side whose step is 0 is one value. */
    void (*pairs)(const void *a, int a_step, const void *b, int b_step, rf_lane lane, bool equal,
                  int64_t count, uint64_t *out);
    /* Bit i: value i differs from value i + 1 in any bit, or is the last. Widths 1 to 16. */
    void (*changes)(const void *values, int width, int64_t count, uint64_t *out);
    /* Bit i: byte i equals one of the four in `wanted`. */
    void (*find_bytes)(const char *bytes, int64_t count, const char wanted[4], uint64_t *out);
} rf_simd_compare;

/* A set of integers from `low` to `high`: value v is in it if bit (v - low) is set. */
typedef struct rf_members {
    int64_t low, high; /* less than RF_MAX_MEMBER_SPAN apart */
    const uint64_t *bits;
} rf_members;

enum { RF_MAX_MEMBER_SPAN = INT32_MAX };

/* Looking up values in I8 to I64. A set that reaches outside I32 takes only I64. Bits past the
 * count come out clear. */
typedef struct rf_simd_sets {
    /* Bit i: bit indices[i] of `table`, which has `table_count` bits. */
    void (*look_up)(const uint64_t *table, int64_t table_count, const void *indices, rf_lane lane,
                    int64_t count, uint64_t *out);
    /* Bit i: value i is in the set. */
    void (*members)(rf_members set, const void *values, rf_lane lane, int64_t count, uint64_t *out);
    /* out[i] = the bits that are set before word i. */
    void (*count_before)(const uint64_t *bits, int64_t word_count, int32_t *out);
    /* out[i] = the members below value i, or -1 if it is none itself. `before` is from
     * count_before. Here a set without `bits` has every value of its range, and needs no `before`.
     */
    void (*ranks)(rf_members set, const int32_t *before, const void *values, rf_lane lane,
                  int64_t count, int32_t *out);
} rf_simd_sets;

/* One side of a computation: a vector or, at step 0, one value. */
typedef struct rf_operand {
    const void *values;
    rf_lane lane;
    int step;
} rf_operand;

typedef struct rf_simd_math {
    /* Between integer lanes (cutting what does not fit), and between F32 and F64. */
    void (*convert)(const void *values, rf_lane from, rf_lane to, int64_t count, void *out);
    /* I8 to I64 wrap and cannot divide, and their operands may be narrower. F64 does all four. */
    void (*arithmetic)(rf_arithmetic op, rf_operand a, rf_operand b, rf_lane lane, int64_t count,
                       void *out);
    /* slots[i] = (first ? 0 : slots[i] * extent) + values[i] - base, for I8 to I64. */
    void (*add_digit)(const void *values, rf_lane lane, int64_t count, int64_t base, int32_t extent,
                      bool first, int32_t *slots);
    /* To whole numbers. `out` may be `values`. */
    void (*round)(const double *values, int64_t count, rf_rounding rounding, double *out);
    /* For days from RF_FIRST_NEAR_DAY to RF_LAST_NEAR_DAY. */
    void (*date_field)(const int32_t *days, int64_t count, rf_date_field field, int32_t *out);
} rf_simd_math;

/* Many values to one, over the positions [first, end) that `mask` selects. */
typedef struct rf_simd_reduce {
    int64_t (*count_bits)(const uint64_t *mask, int64_t first, int64_t end);
    /* For I8 to I64; exact. */
    rf_i128 (*sum)(const void *values, rf_lane lane, const uint64_t *mask, int64_t first,
                   int64_t end);
    /* Within 2^-44 x the sum of the magnitudes, unless a partial sum overflows. */
    double (*sum_f64)(const double *values, const uint64_t *mask, int64_t first, int64_t end);
    /* Lowers *min and raises *max to the values seen, for I8 to I64. */
    void (*min_max)(const void *values, rf_lane lane, const uint64_t *mask, int64_t first,
                    int64_t end, int64_t *min, int64_t *max);
    /* The sum of values[i] x weights[i], for I8 to I64, where it is known to fit 64 bits. */
    int64_t (*dot)(const void *values, rf_lane lane, const int64_t *weights, int64_t count);
    /* Whether every value fits 64 bits. Writes them cut to 64 bits either way. */
    bool (*narrow)(const rf_i128 *values, int64_t count, int64_t *out);
} rf_simd_reduce;

enum { RF_SMALL_TABLE = 16 };

/* Moving values of a width: 1, 2, 4, 8 or 16 bytes, or 0 for bits. */
typedef struct rf_simd_move {
    /* Keeps the values that `mask` selects, and gives their number. */
    int64_t (*compress)(const void *values, int width, const uint64_t *mask, int64_t count,
                        void *out);
    /* The positions of the set bits, plus `base`, as I32 or I64; gives their number. */
    int64_t (*positions)(const uint64_t *mask, int64_t count, int64_t base, rf_lane lane,
                         void *out);
    /* out[i] = values[indices[i]], with indices in I8 to I64 and in range. Not for bits. */
    void (*gather)(const void *values, int width, const void *indices, rf_lane lane, int64_t count,
                   void *out);
    /* The same from a table so small that it stays in registers. All of the table is read. */
    void (*gather_small)(const int32_t table[RF_SMALL_TABLE], const int32_t *indices, int64_t count,
                         int32_t *out);
    /* out[i] = bit i of `mask` ? a[i] : b[i]. A side whose step is 0 is one value. Not for bits. */
    void (*blend)(const uint64_t *mask, const void *a, int a_step, const void *b, int b_step,
                  int width, int64_t count, void *out);
    /* The opposite of compress, for bits: spreads `bits` over the set bits of `mask`. */
    void (*deposit)(const uint64_t *bits, const uint64_t *mask, int64_t count, uint64_t *out);
    /* For each i, the address bytes + offsets[i] and the size up to offsets[i + 1], as two words.
     * The count + 1 offsets are I32 or I64. */
    void (*point)(const char *bytes, const void *offsets, rf_lane lane, int64_t count, void *out);
} rf_simd_move;

/* Loops over run ends: rising 64-bit positions. */
typedef struct rf_simd_runs {
    /* out[i] = ends[i] - base, from I16, I32 or I64. */
    void (*rebase)(const void *ends, rf_lane lane, int64_t run_count, int64_t base, int64_t *out);
    void (*lengths)(const int64_t *ends, int64_t run_count, int64_t *out);
    /* Repeats value i up to row ends[i]. Width 0 is for bits. */
    void (*expand)(const void *values, int width, const int64_t *ends, int64_t run_count,
                   void *out);
    /* The union of two lists with the same last end and, for each merged run, the run of `a` and
     * of `b` that it lies in. Outputs have room for a_count + b_count + 8. Gives their count. */
    int64_t (*merge)(const int64_t *a, int64_t a_count, const int64_t *b, int64_t b_count,
                     int64_t *ends, int32_t *a_runs, int32_t *b_runs);
    /* out[i] = the number of bits of `mask` that are set inside run i, for one run or more.
     * `scratch` has room for a number per word of the mask. */
    void (*count_bits)(const uint64_t *mask, const int64_t *ends, int64_t run_count,
                       int64_t *scratch, int64_t *out);
    /* Copies rows [edges[2i], edges[2i + 1]) of each span, one after the other. Not for bits. */
    void (*copy_spans)(const void *values, int width, int64_t count, const int64_t *edges,
                       int64_t span_count, void *out);
} rf_simd_runs;

typedef struct rf_simd {
    const char *name;
    int register_bytes;
    const rf_simd_compare *compare;
    const rf_simd_sets *sets;
    const rf_simd_math *math;
    const rf_simd_reduce *reduce;
    const rf_simd_move *move;
    const rf_simd_runs *runs;
    const rf_simd_text *text;
} rf_simd;

/* The best table that the CPU can run, up to `cap`; NULL if `cap` names no instruction set. */
const rf_simd *rf_simd_capped(const char *cap);
/* The best table under $RUNFOLD_ISA, found once. A name that is not known caps nothing. */
const rf_simd *rf_simd_default(void);

#endif
