/* Strings to values and back, in the spellings of parse.h and format.h. Only wanted entries are
 * converted, since each costs tens of instructions. */
#include "kernels/functions/cast_text.h"

#include <string.h>

#include "kernels/base/format.h"
#include "kernels/base/parse.h"
#include "kernels/functions/kernel.h"

/* Scalars are short, so they are written one after the other into blocks. */
static rf_status format_scalars(rf_context *cx, rf_arena *arena, const rf_call *call,
                                rf_string *strings) {
    const int64_t block_size = RF_FORMAT_SIZE + 16 * rf_min64(call->count, 1024);
    const rf_vector *arg = call->args;
    char *next = NULL, *last = NULL;
    for (int64_t i = 0; i < call->count; i++) {
        strings[i] = (rf_string){"", 0};
        if (!rf_bit_or_all(call->wanted, i))
            continue;
        if (!next || next > last) {
            RF_NEED(next = rf_arena_bytes(cx, arena, block_size));
            last = next + block_size - RF_FORMAT_SIZE;
        }
        const rf_value value = rf_vector_get(arg, i);
        char *end = rf_format_scalar(next, arg->type, &value);
        strings[i] = (rf_string){next, end - next};
        next = end;
    }
    return RF_OK;
}

static rf_status format_any(rf_context *cx, rf_arena *arena, const rf_call *call,
                            rf_string *strings) {
    rf_text text = rf_text_make(cx, arena);
    for (int64_t i = 0; i < call->count; i++) {
        const int64_t start = text.bytes.size;
        if (rf_bit_or_all(call->wanted, i)) {
            const rf_value value = rf_vector_get(call->args, i);
            rf_format_value(&text, call->args->type, &value);
        }
        strings[i].size = text.bytes.size - start;
    }
    RF_TRY(text.status);
    const char *next = rf_text_get(&text);
    for (int64_t i = 0; i < call->count; next += strings[i++].size)
        strings[i].bytes = next;
    return RF_OK;
}

rf_status rf_convert_to_text(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                             bool **failed) {
    rf_string *strings = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(strings);
    *failed = NULL;
    if (call->args->type->id < RF_TYPE_STRING)
        return format_scalars(cx, arena, call, strings);
    return format_any(cx, arena, call, strings);
}

RF_INLINE rf_string without_spaces(rf_string text) {
    for (; text.size > 0 && rf_is_space(*text.bytes); text.size--)
        text.bytes++;
    while (text.size > 0 && rf_is_space(text.bytes[text.size - 1]))
        text.size--;
    return text;
}

static bool parse_time(rf_string text, const rf_type *type, int64_t *out) {
    if (type->id == RF_TYPE_TIME && rf_parse_time(text.bytes, text.size, type->unit, out))
        return true;
    rf_moment moment;
    if (!rf_parse_moment(text.bytes, text.size, &moment))
        return false;
    /* A type without a zone takes the date and the time as they are written. */
    moment.zone_seconds = type->label ? moment.zone_seconds : 0;
    moment.nanos = type->id == RF_TYPE_DATE ? 0 : moment.nanos;
    if (type->id == RF_TYPE_TIMESTAMP && type->unit < RF_MICROS)
        moment.nanos += rf_unit_nanos(type->unit) / 2 - (moment.days < 0); /* as a cast rounds */
    moment.days = type->id == RF_TYPE_TIME ? 0 : moment.days;
    return rf_moment_to_unit(&moment, type->unit, out);
}

RF_INLINE bool parse_counted(rf_string text, const rf_type *type, rf_i128 *out) {
    int64_t narrow = 0;
    if (type->id == RF_TYPE_DURATION) {
        const bool parsed = rf_parse_interval(text.bytes, text.size, &narrow, out);
        *out /= rf_unit_nanos(type->unit);
        return parsed && narrow == 0;
    }
    const bool parsed = type->id >= RF_TYPE_DATE
                            ? parse_time(text, type, &narrow)
                            : type->scale == 0 && rf_parse_int64(text.bytes, text.size, &narrow);
    *out = narrow;
    return parsed ||
           (type->id < RF_TYPE_DATE &&
            rf_parse_decimal(text.bytes, text.size, '.', RF_MAX_PRECISION, type->scale, out));
}

/* Sets entry i of `data`, which is zeroed and in the type's lane, or holds flags for booleans. */
RF_INLINE bool parse_entry(rf_string text, const rf_type *type, const rf_range *range, void *data,
                           int64_t i) {
    switch (type->lane) {
    case RF_LANE_BIT: return rf_parse_bool(text.bytes, text.size, (bool *)data + i);
    case RF_LANE_F32: return rf_parse_float(text.bytes, text.size, '.', (float *)data + i);
    case RF_LANE_F64: return rf_parse_double(text.bytes, text.size, '.', (double *)data + i);
    default: break;
    }
    rf_i128 value;
    if (!parse_counted(text, type, &value) || value < range->low || value > range->high)
        return false;
    if (type->lane == RF_LANE_I128)
        ((rf_i128 *)data)[i] = value;
    else
        rf_lane_store(data, type->lane, i, (int64_t)value);
    return true;
}

rf_status rf_convert_from_text(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                               bool **failed) {
    const rf_type *type = call->type;
    const rf_string *strings = call->args->data;
    const rf_lane lane = type->lane == RF_LANE_BIT ? RF_LANE_I8 : type->lane;
    void *data = rf_vector_make(cx, arena, type, lane, call->count, out);
    RF_NEED(data);
    memset(data, 0, (size_t)(call->count * rf_lane_width(lane)));
    RF_ALLOC(cx, arena, *failed, call->count);
    rf_range range = {0};
    if (rf_lane_is_integer(type->lane))
        rf_type_range(type, &range.low, &range.high);
    for (int64_t i = 0; i < call->count; i++)
        (*failed)[i] = rf_bit_or_all(call->wanted, i) &&
                       !parse_entry(without_spaces(strings[i]), type, &range, data, i);
    return type->lane == RF_LANE_BIT ? rf_give_flags(cx, arena, call, data, out) : RF_OK;
}

static int hex_digit(char c) {
    const unsigned letter = (unsigned)(rf_ascii_lower(c) - 'a');
    return rf_is_digit(c) ? c - '0' : letter < 6 ? (int)letter + 10 : -1;
}

static bool unescape(rf_string text, char *bytes, rf_string *out) {
    *out = (rf_string){bytes, 0};
    for (int64_t i = 0; i < text.size; i++) {
        const char *at = text.bytes + i;
        if (*at != '\\') {
            bytes[out->size++] = *at;
            continue;
        }
        if (text.size - i < 4 || at[1] != 'x' || hex_digit(at[2]) < 0 || hex_digit(at[3]) < 0)
            return false;
        bytes[out->size++] = (char)(hex_digit(at[2]) * 16 + hex_digit(at[3]));
        i += 3;
    }
    return true;
}

rf_status rf_convert_to_binary(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out,
                               bool **failed) {
    rf_string *results = rf_vector_make(cx, arena, call->type, RF_LANE_STRING, call->count, out);
    RF_NEED(results);
    RF_NEW(cx, arena, *failed, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        const rf_string text = results[i] = rf_string_at(call->args, i);
        if (!rf_bit_or_all(call->wanted, i) || !memchr(text.bytes, '\\', (size_t)text.size))
            continue;
        char *bytes = rf_arena_bytes(cx, arena, text.size);
        RF_NEED(bytes);
        (*failed)[i] = !unescape(text, bytes, &results[i]);
    }
    return RF_OK;
}
