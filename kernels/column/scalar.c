#include "kernels/column/scalar.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/base/parse.h"
#include "kernels/base/utf8.h"

static const rf_type time_type = {.id = RF_TYPE_TIME, .lane = RF_LANE_I64, .unit = RF_MICROS};
static const rf_type duration_type = {
    .id = RF_TYPE_DURATION, .lane = RF_LANE_I64, .unit = RF_MICROS};

/* An exponent, as in 1.5E-7, moves the point. */
static rf_status read_decimal(rf_context *cx, rf_arena *arena, rf_string text, const rf_type **type,
                              rf_i128 *out) {
    int64_t mantissa = 0, exponent = 0;
    while (mantissa < text.size && rf_ascii_lower(text.bytes[mantissa]) != 'e')
        mantissa++;
    const char *point = memchr(text.bytes, '.', (size_t)mantissa);
    if (mantissa < text.size &&
        !rf_parse_int64(text.bytes + mantissa + 1, text.size - mantissa - 1, &exponent))
        exponent = 0;
    const rf_i128 scale = (rf_i128)(point ? text.bytes + mantissa - point - 1 : 0) - exponent;
    const int kept = scale < 0 ? 0 : (int)scale;
    if (scale > RF_MAX_PRECISION ||
        !rf_parse_decimal(text.bytes, text.size, '.', RF_MAX_PRECISION, kept, out))
        return RF_FAIL(cx, RF_ERROR_VALUE, "\"%.*s\" is not a decimal of at most %d digits",
                       (int)rf_min64(text.size, 100), text.bytes, RF_MAX_PRECISION);
    int precision = kept ? kept : 1;
    while (precision < RF_MAX_PRECISION && (*out < 0 ? -*out : *out) >= rf_power_of_ten(precision))
        precision++;
    return rf_type_decimal(cx, arena, precision, kept, type);
}

static rf_status read_bytes(rf_context *cx, rf_arena *arena, rf_scalar scalar, const rf_type **type,
                            rf_value *out) {
    if (scalar.size < 0 || (scalar.size && !scalar.bytes))
        return RF_FAIL(cx, RF_ERROR_INVALID, "a scalar lacks its %" PRId64 " bytes", scalar.size);
    const rf_string text = {rf_arena_text(cx, arena, scalar.bytes, scalar.size), scalar.size};
    RF_NEED(text.bytes);
    if (scalar.kind == RF_SCALAR_DECIMAL)
        return read_decimal(cx, arena, text, type, &out->integer);
    if (scalar.kind == RF_SCALAR_STRING && rf_utf8_valid_size(text.bytes, text.size) < text.size)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a string scalar is not UTF-8");
    *type = scalar.kind == RF_SCALAR_STRING ? &rf_type_string : &rf_type_binary;
    out->string = text;
    return RF_OK;
}

rf_status rf_value_from_scalar(rf_context *cx, rf_arena *arena, rf_scalar scalar,
                               const rf_type **type, rf_value *out) {
    *out = (rf_value){.is_null = scalar.kind == RF_SCALAR_NULL, .integer = scalar.integer};
    switch (scalar.kind) {
    case RF_SCALAR_NULL: *type = &rf_type_null; return RF_OK;
    case RF_SCALAR_INTEGER: *type = &rf_type_int64; return RF_OK;
    case RF_SCALAR_TIME: *type = &time_type; return RF_OK;
    case RF_SCALAR_TIMESTAMP: *type = &rf_type_timestamp; return RF_OK;
    case RF_SCALAR_DURATION: *type = &duration_type; return RF_OK;
    case RF_SCALAR_BOOL:
        *type = &rf_type_bool;
        out->integer = scalar.integer != 0;
        return RF_OK;
    case RF_SCALAR_FLOAT:
        *type = &rf_type_float64;
        out->real = scalar.real;
        return RF_OK;
    case RF_SCALAR_DATE:
        *type = &rf_type_date;
        return scalar.integer == (int32_t)scalar.integer
                   ? RF_OK
                   : RF_FAIL(cx, RF_ERROR_OVERFLOW, "day %" PRId64 " is outside the range of dates",
                             scalar.integer);
    case RF_SCALAR_DECIMAL:
    case RF_SCALAR_STRING:
    case RF_SCALAR_BINARY: return read_bytes(cx, arena, scalar, type, out);
    }
    return RF_FAIL(cx, RF_ERROR_INVALID, "%d is not a kind of scalar", (int)scalar.kind);
}

static void write_number(rf_i128 number, int scale, rf_cell *out) {
    rf_scalar *value = &out->value;
    if (scale == 0 && number == (int64_t)number) {
        *value = (rf_scalar){RF_SCALAR_INTEGER, .integer = (int64_t)number, .real = (double)number};
        return;
    }
    const rf_short_text text = rf_decimal_text(number, scale);
    *value =
        (rf_scalar){RF_SCALAR_DECIMAL, .bytes = out->digits, .size = (int64_t)strlen(text.text)};
    memcpy(out->digits, text.text, (size_t)value->size + 1);
    (void)rf_parse_double(value->bytes, value->size, '.', &value->real);
}

static rf_status write_temporal(rf_context *cx, const rf_type *type, int64_t stored, rf_cell *out) {
    const int64_t from = rf_unit_nanos(type->unit);
    const int64_t to = rf_unit_nanos(type->id == RF_TYPE_DATE ? RF_DAYS : RF_MICROS);
    out->stored = stored;
    out->value.kind = type->id == RF_TYPE_DATE        ? RF_SCALAR_DATE
                      : type->id == RF_TYPE_TIME      ? RF_SCALAR_TIME
                      : type->id == RF_TYPE_TIMESTAMP ? RF_SCALAR_TIMESTAMP
                                                      : RF_SCALAR_DURATION;
    if (from <= to)
        out->value.integer = rf_floor_divide(stored, to / from);
    else if (__builtin_mul_overflow(stored, from / to, &out->value.integer))
        return RF_FAIL(cx, RF_ERROR_OVERFLOW, "the %s %" PRId64 " overflows as microseconds",
                       rf_type_name(type).text, stored);
    return RF_OK;
}

rf_status rf_value_to_cell(rf_context *cx, const rf_type *type, rf_value value, rf_cell *out) {
    *out = (rf_cell){.value.kind = RF_SCALAR_NULL};
    if (value.is_null)
        return RF_OK;
    switch (type->id) {
    case RF_TYPE_BOOL:
        out->value = (rf_scalar){RF_SCALAR_BOOL, .integer = (int64_t)value.integer};
        return RF_OK;
    case RF_TYPE_INTEGER:
    case RF_TYPE_DECIMAL: write_number(value.integer, type->scale, out); return RF_OK;
    case RF_TYPE_FLOAT: out->value = (rf_scalar){RF_SCALAR_FLOAT, .real = value.real}; return RF_OK;
    case RF_TYPE_DATE:
    case RF_TYPE_TIME:
    case RF_TYPE_TIMESTAMP:
    case RF_TYPE_DURATION: return write_temporal(cx, type, (int64_t)value.integer, out);
    case RF_TYPE_STRING:
    case RF_TYPE_BINARY:
        out->value = (rf_scalar){type->id == RF_TYPE_STRING ? RF_SCALAR_STRING : RF_SCALAR_BINARY,
                                 .bytes = value.string.bytes, .size = value.string.size};
        return RF_OK;
    default:
        return RF_FAIL(cx, RF_ERROR_TYPE, "a %s cannot be read as a scalar",
                       rf_type_name(type).text);
    }
}
