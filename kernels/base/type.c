#include "kernels/base/type.h"

#include <stdio.h>
#include <string.h>

const rf_type rf_type_null = {.id = RF_TYPE_NULL, .lane = RF_LANE_I8};
const rf_type rf_type_bool = {.id = RF_TYPE_BOOL, .lane = RF_LANE_BIT};
const rf_type rf_type_int8 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_I8};
const rf_type rf_type_int16 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_I16};
const rf_type rf_type_int32 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_I32};
const rf_type rf_type_int64 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_I64};
const rf_type rf_type_uint8 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_U8};
const rf_type rf_type_uint16 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_U16};
const rf_type rf_type_uint32 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_U32};
const rf_type rf_type_uint64 = {.id = RF_TYPE_INTEGER, .lane = RF_LANE_U64};
const rf_type rf_type_float32 = {.id = RF_TYPE_FLOAT, .lane = RF_LANE_F32};
const rf_type rf_type_float64 = {.id = RF_TYPE_FLOAT, .lane = RF_LANE_F64};
const rf_type rf_type_hugeint = {
    .id = RF_TYPE_DECIMAL, .lane = RF_LANE_I128, .precision = RF_MAX_PRECISION};
const rf_type rf_type_date = {.id = RF_TYPE_DATE, .lane = RF_LANE_I32, .unit = RF_DAYS};
const rf_type rf_type_timestamp = {.id = RF_TYPE_TIMESTAMP, .lane = RF_LANE_I64, .unit = RF_MICROS};
const rf_type rf_type_string = {.id = RF_TYPE_STRING, .lane = RF_LANE_STRING};
const rf_type rf_type_binary = {.id = RF_TYPE_BINARY, .lane = RF_LANE_STRING};

rf_status rf_type_decimal(rf_context *cx, rf_arena *arena, int precision, int scale,
                          const rf_type **out) {
    rf_type *type;
    RF_NEW(cx, arena, type, 1);
    *type = rf_type_hugeint;
    type->precision = precision;
    type->scale = scale;
    *out = type;
    return RF_OK;
}

static rf_status copy_text(rf_context *cx, rf_arena *arena, const char **text) {
    if (*text)
        RF_NEED(*text = rf_arena_text(cx, arena, *text, (int64_t)strlen(*text)));
    return RF_OK;
}

rf_status rf_type_copy(rf_context *cx, rf_arena *arena, const rf_type *type, const rf_type **out) {
    rf_type *copy;
    rf_field *children;
    RF_NEW(cx, arena, copy, 1);
    RF_NEW(cx, arena, children, type->child_count);
    *copy = *type;
    copy->children = children;
    RF_TRY(copy_text(cx, arena, &copy->label));
    for (int i = 0; i < type->child_count; i++) {
        children[i] = type->children[i];
        RF_TRY(copy_text(cx, arena, &children[i].name));
        RF_TRY(rf_type_copy(cx, arena, children[i].type, &children[i].type));
    }
    *out = copy;
    return RF_OK;
}

static bool same_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool rf_type_equal(const rf_type *a, const rf_type *b) {
    if (a == b)
        return true;
    if (a->id != b->id || a->lane != b->lane || a->precision != b->precision ||
        a->scale != b->scale || a->unit != b->unit || a->form != b->form ||
        a->fixed_size != b->fixed_size || a->child_count != b->child_count ||
        !same_text(a->label, b->label))
        return false;
    for (int i = 0; i < a->child_count; i++) {
        if (a->id == RF_TYPE_STRUCT && !same_text(a->children[i].name, b->children[i].name))
            return false;
        if (!rf_type_equal(a->children[i].type, b->children[i].type))
            return false;
    }
    return true;
}

void rf_type_range(const rf_type *type, rf_i128 *min, rf_i128 *max) {
    const int bits = 8 * rf_lane_width(type->lane);
    if (type->id == RF_TYPE_DECIMAL) {
        *max = rf_power_of_ten(type->precision) - 1;
        *min = -*max;
    } else if (type->lane >= RF_LANE_U8) {
        *min = 0;
        *max = rf_low_bits(bits);
    } else {
        *max = rf_low_bits(bits - 1);
        *min = -*max - 1;
    }
}

rf_short_text rf_decimal_text(rf_i128 value, int scale) {
    char reversed[48];
    int count = 0;
    for (rf_u128 rest = value < 0 ? -(rf_u128)value : (rf_u128)value; rest || count <= scale;
         rest /= 10)
        reversed[count++] = (char)('0' + rest % 10);
    rf_short_text out = {""};
    char *next = out.text;
    if (value < 0)
        *next++ = '-';
    while (count > 0) {
        if (count == scale)
            *next++ = '.';
        *next++ = reversed[--count];
    }
    return out;
}

static const char *base_name(const rf_type *type) {
    static const char *const numbers[] = {"int8",   "int16",   "int32",  "int64",
                                          "int128", "uint8",   "uint16", "uint32",
                                          "uint64", "float32", "float64"};
    switch (type->id) {
    case RF_TYPE_NULL: return "null";
    case RF_TYPE_BOOL: return "bool";
    case RF_TYPE_INTEGER:
    case RF_TYPE_FLOAT: return numbers[type->lane];
    case RF_TYPE_DECIMAL: return "decimal";
    case RF_TYPE_DATE: return type->unit == RF_DAYS ? "date" : "date64";
    case RF_TYPE_TIME: return "time";
    case RF_TYPE_TIMESTAMP: return "timestamp";
    case RF_TYPE_DURATION: return "duration";
    case RF_TYPE_STRING: return "string";
    case RF_TYPE_BINARY: return "binary";
    case RF_TYPE_STRUCT: return "struct";
    case RF_TYPE_LIST: return "list";
    default: return type->label ? type->label : "unsupported";
    }
}

rf_short_text rf_type_name(const rf_type *type) {
    static const char *const units[] = {"s", "ms", "us", "ns", "d"};
    const char *base = base_name(type);
    rf_short_text name;
    char *out = name.text;
    const size_t room = sizeof name.text;
    if (type->id == RF_TYPE_DECIMAL)
        (void)snprintf(out, room, "%s(%d,%d)", base, type->precision, type->scale);
    else if (type->id >= RF_TYPE_TIME && type->id <= RF_TYPE_DURATION)
        (void)snprintf(out, room, "%s[%s%s%.40s]", base, units[type->unit], type->label ? ", " : "",
                       type->label ? type->label : "");
    else if (type->form == RF_FORM_FIXED)
        (void)snprintf(out, room, "fixed_%.40s(%d)", base, type->fixed_size);
    else
        (void)snprintf(out, room, "%s%.60s%s", type->form == RF_FORM_LARGE ? "large_" : "", base,
                       type->form == RF_FORM_VIEW ? "_view" : "");
    return name;
}
