/* Common types and result types. The rules are DuckDB's, and docs/sql.md lists them. */
#include "kernels/functions/types.h"

#include <string.h>

#include "kernels/base/parse.h"

const rf_type rf_type_time = {.id = RF_TYPE_TIME, .lane = RF_LANE_I64, .unit = RF_MICROS};
const rf_type rf_type_duration = {.id = RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_MICROS};

static const rf_type timestamps[] = {
    {.id = RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_SECONDS},
    {.id = RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_MILLIS},
    {.id = RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_NANOS},
    {.id = RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_MICROS, .label = "UTC"}};

enum { SMALL_PRECISION = 18 }; /* the digits that always fit 64 bits */
static const rf_type default_decimal = {
    .id = RF_TYPE_DECIMAL, .lane = RF_LANE_I128, .precision = SMALL_PRECISION, .scale = 3};

static const struct {
    const rf_type *type;
    const char *names[6];
} named_types[] = {
    {&rf_type_bool, {"boolean", "bool"}},
    {&rf_type_int8, {"tinyint", "int1"}},
    {&rf_type_int16, {"smallint", "int2", "int16", "short"}},
    {&rf_type_int32, {"integer", "int", "int4", "int32", "signed"}},
    {&rf_type_int64, {"bigint", "int8", "int64", "long"}},
    {&rf_type_hugeint, {"hugeint", "int128"}},
    {&rf_type_uint8, {"utinyint", "uint8"}},
    {&rf_type_uint16, {"usmallint", "uint16"}},
    {&rf_type_uint32, {"uinteger", "uint32"}},
    {&rf_type_uint64, {"ubigint", "uint64"}},
    {&rf_type_float32, {"float", "real", "float4", "float32"}},
    {&rf_type_float64, {"double", "double precision", "float8", "float64"}},
    {&default_decimal, {"decimal", "numeric"}},
    {&rf_type_date, {"date"}},
    {&rf_type_time, {"time"}},
    {&rf_type_timestamp, {"timestamp", "datetime", "timestamp_us", "timestamp without time zone"}},
    {&timestamps[0], {"timestamp_s"}},
    {&timestamps[1], {"timestamp_ms"}},
    {&timestamps[2], {"timestamp_ns"}},
    {&timestamps[3], {"timestamptz", "timestamp with time zone"}},
    {&rf_type_duration, {"interval", "duration"}},
    {&rf_type_string, {"varchar", "text", "string", "char", "character", "character varying"}},
    {&rf_type_binary, {"blob", "binary", "bytea", "varbinary"}},
};

static const rf_type *find_type(const char *name) {
    for (int i = 0; i < RF_COUNT_OF(named_types); i++)
        for (int j = 0; j < RF_COUNT_OF(named_types[i].names) && named_types[i].names[j]; j++)
            if (rf_is_word(name, (int64_t)strlen(name), named_types[i].names[j]))
                return named_types[i].type;
    return NULL;
}

rf_status rf_type_from_name(rf_context *cx, rf_arena *arena, const char *name,
                            const int64_t *parameters, int parameter_count, const rf_type **out) {
    *out = find_type(name);
    if (!*out)
        return RF_FAIL(
            cx, RF_ERROR_SQL,
            "unknown type \"%.80s\"; the usual ones are boolean, integer, bigint, double, "
            "decimal(p,s), varchar, date, time and timestamp",
            name);
    if (parameter_count == 0 || (*out == &rf_type_string && parameter_count == 1))
        return RF_OK;
    if (*out != &default_decimal || parameter_count > 2)
        return RF_FAIL(cx, RF_ERROR_SQL, "too many parameters for the type %s", name);
    const int64_t precision = parameters[0], scale = parameter_count > 1 ? parameters[1] : 0;
    if (precision < 1 || precision > RF_MAX_PRECISION || scale < 0 || scale > precision)
        return RF_FAIL(cx, RF_ERROR_SQL,
                       "decimal(%lld,%lld) needs a precision from 1 to %d, and a scale up to that",
                       (long long)precision, (long long)scale, RF_MAX_PRECISION);
    return rf_type_decimal(cx, arena, (int)precision, (int)scale, out);
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

/* The digits before the point that an integer or a decimal may have. */
static int whole_digits(const rf_type *type) {
    static const int digits[] = {3, 5, 10, 19, 38, 3, 5, 10, 20};
    return type->id == RF_TYPE_DECIMAL ? type->precision - type->scale : digits[type->lane];
}

static rf_status decimal_of(rf_context *cx, rf_arena *arena, int whole, int scale,
                            const rf_type **out) {
    return rf_type_decimal(cx, arena, (int)rf_min64(whole + scale, RF_MAX_PRECISION), scale, out);
}

static const rf_type *common_integer(const rf_type *a, const rf_type *b) {
    static const rf_type *const above_unsigned[] = {&rf_type_int16, &rf_type_int32, &rf_type_int64,
                                                    &rf_type_hugeint};
    const rf_type *first = a->lane < b->lane ? a : b, *last = a->lane < b->lane ? b : a;
    if (first->lane >= RF_LANE_U8 || last->lane < RF_LANE_U8)
        return last;
    if (rf_lane_width(first->lane) > rf_lane_width(last->lane))
        return first;
    return above_unsigned[last->lane - RF_LANE_U8];
}

/* The finer unit, and whichever zone there is. */
static rf_status common_time(rf_context *cx, rf_arena *arena, const rf_type *a, const rf_type *b,
                             const rf_type **out) {
    rf_type *type;
    RF_NEW(cx, arena, type, 1);
    *type = a->unit >= b->unit ? *a : *b;
    type->label = a->label ? a->label : b->label;
    *out = type;
    return RF_OK;
}

/* For a->id <= b->id. Leaves `*out` alone if there is none. */
static rf_status common_of_ordered(rf_context *cx, rf_arena *arena, const rf_type *a,
                                   const rf_type *b, const rf_type **out) {
    if (a->id == RF_TYPE_NULL || (a->id == RF_TYPE_BOOL && b->id == RF_TYPE_INTEGER) ||
        (a->id == RF_TYPE_DATE && b->id == RF_TYPE_TIMESTAMP))
        *out = b;
    else if (a->id == RF_TYPE_INTEGER && b->id == RF_TYPE_INTEGER)
        *out = common_integer(a, b);
    else if (rf_type_is_exact(a) && rf_type_is_exact(b))
        return decimal_of(cx, arena, larger(whole_digits(a), whole_digits(b)),
                          larger(a->scale, b->scale), out);
    else if (rf_type_is_number(a) && rf_type_is_number(b))
        *out =
            a->lane == RF_LANE_F64 || b->lane == RF_LANE_F64 ? &rf_type_float64 : &rf_type_float32;
    else if (a->id == RF_TYPE_DATE && b->id == RF_TYPE_DATE)
        *out = &rf_type_date;
    else if (a->id == b->id && rf_type_is_counted(a))
        return common_time(cx, arena, a, b, out);
    else if (a->id == b->id && a->lane == RF_LANE_STRING)
        *out = a->id == RF_TYPE_STRING ? &rf_type_string : &rf_type_binary;
    return RF_OK;
}

rf_status rf_common_type(rf_context *cx, rf_arena *arena, const rf_type *a, const rf_type *b,
                         const rf_type **out) {
    const rf_type *common = rf_type_equal(a, b) ? a : NULL;
    if (!common)
        RF_TRY(
            common_of_ordered(cx, arena, a->id <= b->id ? a : b, a->id <= b->id ? b : a, &common));
    if (!common)
        return RF_FAIL(cx, RF_ERROR_TYPE, "%s and %s have no common type; cast one of them",
                       rf_type_name(a).text, rf_type_name(b).text);
    *out = common;
    return RF_OK;
}

static rf_status decimal_product(rf_context *cx, rf_arena *arena, const rf_type *a,
                                 const rf_type *b, rf_signature *out) {
    const int a_digits = whole_digits(a) + a->scale, b_digits = whole_digits(b) + b->scale;
    const int scale = a->scale + b->scale;
    if (scale > RF_MAX_PRECISION)
        return RF_FAIL(cx, RF_ERROR_TYPE,
                       "%s * %s needs %d digits after the point, and a decimal has at most %d; "
                       "cast an operand to double or to a smaller scale",
                       rf_type_name(a).text, rf_type_name(b).text, scale, RF_MAX_PRECISION);
    int digits = a_digits + b_digits;
    if (larger(a_digits, b_digits) <= SMALL_PRECISION && scale < SMALL_PRECISION)
        digits = (int)rf_min64(digits, SMALL_PRECISION);
    *out = (rf_signature){.left = a, .right = b};
    return decimal_of(cx, arena, digits - scale, scale, &out->result);
}

static rf_status number_types(rf_context *cx, rf_arena *arena, rf_arithmetic op, const rf_type *a,
                              const rf_type *b, rf_signature *out) {
    const rf_type *type;
    RF_TRY(rf_common_type(cx, arena, a, b, &type));
    if (op == RF_DIVIDE && type->id != RF_TYPE_FLOAT) {
        type = &rf_type_float64;
    } else if (type->id == RF_TYPE_DECIMAL && (a->id == type->id || b->id == type->id)) {
        if (op == RF_MULTIPLY)
            return decimal_product(cx, arena, a, b, out);
        RF_TRY(decimal_of(cx, arena, whole_digits(type) + 1, type->scale, &type));
    } else if (type->id == RF_TYPE_INTEGER && type->lane != a->lane && type->lane != b->lane) {
        type = &rf_type_int64; /* of mixed signs */
    }
    *out = (rf_signature){type, type, type};
    return RF_OK;
}

/* `type`, in microseconds or in the finer unit of either operand. */
static rf_status in_fine_unit(rf_context *cx, rf_arena *arena, const rf_type *type,
                              const rf_type *a, const rf_type *b, const rf_type **out) {
    rf_type *fine;
    RF_NEW(cx, arena, fine, 1);
    *fine = (rf_type){.id = type->id == RF_TYPE_DATE ? RF_TYPE_TIMESTAMP : type->id,
                      .lane = RF_LANE_I64,
                      .unit = a->unit == RF_NANOS || b->unit == RF_NANOS ? RF_NANOS : RF_MICROS,
                      .label = type->label};
    *out = fine;
    return RF_OK;
}

/* For a first operand of time. Leaves `*out` alone if the operation makes no sense. */
static rf_status time_types(rf_context *cx, rf_arena *arena, rf_arithmetic op, const rf_type *a,
                            const rf_type *b, rf_signature *out) {
    const bool adds = op == RF_ADD || op == RF_SUBTRACT;
    const bool alike = rf_type_is_moment(a) ? rf_type_is_moment(b) : a->id == b->id;
    const bool shifts = adds && b->id == RF_TYPE_DURATION && a->id != RF_TYPE_TIME;
    if (adds && a->id == RF_TYPE_DATE && b->id == RF_TYPE_INTEGER) {
        *out = (rf_signature){&rf_type_date, b, &rf_type_date};
    } else if (op == RF_SUBTRACT && a->id == RF_TYPE_DATE && b->id == RF_TYPE_DATE) {
        *out = (rf_signature){&rf_type_date, &rf_type_date, &rf_type_int64};
    } else if (op == RF_MULTIPLY && a->id == RF_TYPE_DURATION && b->id == RF_TYPE_INTEGER) {
        *out = (rf_signature){a, b, a};
    } else if (shifts || (op == RF_SUBTRACT && alike)) {
        RF_TRY(in_fine_unit(cx, arena, a, a, b, &out->left));
        RF_TRY(in_fine_unit(cx, arena, b, a, b, &out->right));
        return in_fine_unit(cx, arena, shifts ? a : &rf_type_duration, a, b, &out->result);
    }
    return RF_OK;
}

static bool is_of_time(const rf_type *type) {
    return rf_type_is_counted(type) && !rf_type_is_exact(type);
}

/* NULL stands for whatever makes the operation valid. */
static const rf_type *in_place_of_null(const rf_type *type, const rf_type *other,
                                       rf_arithmetic op) {
    if (type->id != RF_TYPE_NULL)
        return type;
    if (other->id == RF_TYPE_NULL || other->id == RF_TYPE_DATE ||
        (op == RF_MULTIPLY && other->id == RF_TYPE_DURATION))
        return &rf_type_int64;
    return is_of_time(other) ? &rf_type_duration : other;
}

rf_status rf_arithmetic_types(rf_context *cx, rf_arena *arena, rf_arithmetic op, const rf_type *a,
                              const rf_type *b, rf_signature *out) {
    const rf_type *left = in_place_of_null(a, b, op), *right = in_place_of_null(b, a, op);
    if (rf_type_is_number(left) && rf_type_is_number(right))
        return number_types(cx, arena, op, left, right, out);
    *out = (rf_signature){0};
    if (is_of_time(left))
        RF_TRY(time_types(cx, arena, op, left, right, out));
    if (!out->result && op != RF_SUBTRACT && is_of_time(right)) {
        RF_TRY(time_types(cx, arena, op, right, left, out));
        *out = (rf_signature){out->right, out->left, out->result};
    }
    if (!out->result)
        return RF_FAIL(cx, RF_ERROR_TYPE, "cannot compute %s %c %s", rf_type_name(a).text,
                       "+-*/"[op], rf_type_name(b).text);
    return RF_OK;
}
