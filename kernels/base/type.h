/* Logical types. A type says what values mean, never how a column is encoded or how narrowly its
 * values are stored. Types are immutable, and live in static storage or in an arena. */
#ifndef RF_KERNELS_BASE_TYPE_H
#define RF_KERNELS_BASE_TYPE_H

#include "kernels/base/arena.h"

typedef enum rf_type_id {
    RF_TYPE_NULL,
    RF_TYPE_BOOL,
    RF_TYPE_INTEGER, /* `lane` gives the width and the sign */
    RF_TYPE_FLOAT,   /* F32 or F64 */
    RF_TYPE_DECIMAL, /* I32, I64 or I128; an integer sum is decimal(38, 0) in I128 */
    RF_TYPE_DATE,    /* days in I32, or milliseconds in I64 */
    RF_TYPE_TIME,
    RF_TYPE_TIMESTAMP,
    RF_TYPE_DURATION,
    RF_TYPE_STRING,
    RF_TYPE_BINARY,
    RF_TYPE_STRUCT,
    RF_TYPE_LIST,
    RF_TYPE_UNSUPPORTED /* carried in a schema; fails, by `label`, whatever reads it */
} rf_type_id;

typedef enum rf_unit { RF_SECONDS, RF_MILLIS, RF_MICROS, RF_NANOS, RF_DAYS } rf_unit;

/* Which of Arrow's layouts a string, binary or list type is exported in. */
typedef enum rf_form { RF_FORM_PLAIN, RF_FORM_LARGE, RF_FORM_VIEW, RF_FORM_FIXED } rf_form;

typedef struct rf_type {
    rf_type_id id;
    rf_lane lane;         /* the lane that Arrow stores it in; I8 for the null type */
    int precision, scale; /* decimals */
    rf_unit unit;         /* dates, times, timestamps and durations */
    rf_form form;
    int32_t fixed_size; /* bytes or items, for RF_FORM_FIXED */
    const char *label;  /* a timestamp's zone or NULL; the name of an unsupported type */
    int child_count;    /* a struct's fields, or 1 for a list */
    const struct rf_field *children;
} rf_type;

/* The encodings that a column may arrive in, as a set. */
enum { RF_FLAT = 1, RF_DICTIONARY = 2, RF_RUNS = 4, RF_DICTIONARY_RUNS = 8 };
enum { RF_ANY_RUNS = RF_RUNS | RF_DICTIONARY_RUNS };

typedef struct rf_field {
    const char *name;
    const rf_type *type;
    unsigned encodings;
} rf_field;

extern const rf_type rf_type_null, rf_type_bool, rf_type_int8, rf_type_int16, rf_type_int32,
    rf_type_int64, rf_type_uint8, rf_type_uint16, rf_type_uint32, rf_type_uint64, rf_type_float32,
    rf_type_float64, rf_type_hugeint /* decimal(38, 0) */, rf_type_date,
    rf_type_timestamp /* microseconds, no zone */, rf_type_string, rf_type_binary;

enum { RF_MAX_PRECISION = 38 };

/* A decimal in 128 bits. */
RF_MUST_CHECK rf_status rf_type_decimal(rf_context *cx, rf_arena *arena, int precision, int scale,
                                        const rf_type **out);
/* A deep copy, for a type that must outlive its arena. */
RF_MUST_CHECK rf_status rf_type_copy(rf_context *cx, rf_arena *arena, const rf_type *type,
                                     const rf_type **out);
bool rf_type_equal(const rf_type *a, const rf_type *b);

/* The least and the greatest value of a type in an integer lane. */
void rf_type_range(const rf_type *type, rf_i128 *min, rf_i128 *max);
/* For exponents from 0 to RF_MAX_PRECISION. */
RF_INLINE rf_i128 rf_power_of_ten(int exponent) {
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      10000000000000000000U};
    return exponent < 20 ? powers[exponent] : (rf_i128)powers[19] * powers[exponent - 19];
}

/* The name for messages and plans, such as "int32" or "decimal(15,2)": `rf_type_name(t).text`. */
typedef struct rf_short_text {
    char text[96];
} rf_short_text;
rf_short_text rf_type_name(const rf_type *type);
/* An integer with `scale` (0 to RF_MAX_PRECISION) of its digits after the point. */
rf_short_text rf_decimal_text(rf_i128 value, int scale);

#endif
