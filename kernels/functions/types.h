/* The rules that decide in which type two operands meet, for SQL and the public kernels alike. */
#ifndef RF_KERNELS_FUNCTIONS_TYPES_H
#define RF_KERNELS_FUNCTIONS_TYPES_H

#include "kernels/compute/function.h"

/* Integers and decimals. */
static inline bool rf_type_is_exact(const rf_type *type) {
    return type->id == RF_TYPE_INTEGER || type->id == RF_TYPE_DECIMAL;
}

/* Integers, and decimal(38, 0), which stands for an integer of 128 bits. */
static inline bool rf_type_is_whole(const rf_type *type) {
    return type->id == RF_TYPE_INTEGER || rf_type_equal(type, &rf_type_hugeint);
}

static inline bool rf_type_is_number(const rf_type *type) {
    return rf_type_is_exact(type) || type->id == RF_TYPE_FLOAT;
}

/* Dates and timestamps. */
static inline bool rf_type_is_moment(const rf_type *type) {
    return type->id == RF_TYPE_DATE || type->id == RF_TYPE_TIMESTAMP;
}

/* Whether its values are counts of some step, and so lie in an integer lane. */
static inline bool rf_type_is_counted(const rf_type *type) {
    return rf_type_is_exact(type) || (type->id >= RF_TYPE_DATE && type->id <= RF_TYPE_DURATION);
}

extern const rf_type rf_type_time, rf_type_duration; /* both in microseconds */

/* A type by its SQL name in any letter case, such as "bigint", "double precision" or, with the
 * parameters 15 and 2, "decimal". The names that rf_type_name gives to numbers work too, except
 * that int8 is SQL's: eight bytes. */
RF_MUST_CHECK rf_status rf_type_from_name(rf_context *cx, rf_arena *arena, const char *name,
                                          const int64_t *parameters, int parameter_count,
                                          const rf_type **out);

/* The type to which both are cast to be compared or chosen between, or RF_ERROR_TYPE. */
RF_MUST_CHECK rf_status rf_common_type(rf_context *cx, rf_arena *arena, const rf_type *a,
                                       const rf_type *b, const rf_type **out);

/* For rf_function_arithmetic[op]: what to cast each operand to, and the type of the result. */
typedef struct rf_signature {
    const rf_type *left, *right, *result;
} rf_signature;
RF_MUST_CHECK rf_status rf_arithmetic_types(rf_context *cx, rf_arena *arena, rf_arithmetic op,
                                            const rf_type *a, const rf_type *b, rf_signature *out);

/* Restates `x op value` with a value of x's own type, so that x need not be cast: for integers,
 * x < 2.5 becomes x <= 2, and x = 2.5 becomes x < the least. Gives false, and changes nothing, if
 * both sides must go to their common type instead. */
bool rf_restate_comparison(const rf_type *type, rf_comparison *op, const rf_type *value_type,
                           rf_value *value);

#endif
