#include "exec/api/host_values.h"

#include <string.h>

#include "exec/expr/typing.h"
#include "kernels/arrow/schema.h"
#include "kernels/base/utf8.h"

_Static_assert(sizeof(rf_bytes) == sizeof(rf_string), "strings go to the host as they are");

rf_status rf_host_type(rf_context *cx, rf_arena *arena, const char *format, const rf_type **out) {
    if (!format)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a format is missing");
    RF_TRY(rf_import_format(cx, arena, format, out));
    if ((*out)->id == RF_TYPE_NULL || (*out)->id > RF_TYPE_BINARY || (*out)->form == RF_FORM_FIXED)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "values of the format \"%s\" cannot be passed",
                       format);
    return RF_OK;
}

rf_status rf_host_argument(rf_context *cx, rf_arena *arena, const char *name, int number,
                           const rf_type *type, const rf_expr **argument) {
    const rf_type *given = (*argument)->type;
    const bool is_same_text = type->lane == RF_LANE_STRING && given->id == type->id;
    if (!is_same_text) {
        const rf_expr *pair[2] = {*argument};
        RF_TRY(rf_expr_column(cx, arena, 0, type, &pair[1]));
        const rf_status status = rf_expr_unify(cx, arena, pair, 2);
        if (status == RF_ERROR_TYPE || (status == RF_OK && !rf_type_equal(pair[0]->type, type)))
            return RF_FAIL(cx, RF_ERROR_TYPE, "argument %d of %s must be %s, not %s: cast it",
                           number, name, rf_type_name(type).text, rf_type_name(given).text);
        RF_TRY(status);
    }
    return rf_expr_cast(cx, arena, *argument, type, argument);
}

rf_status rf_host_values(rf_context *cx, rf_arena *arena, const rf_vector *vector,
                         const uint64_t *mask, int64_t kept, const void **out) {
    rf_vector values = *vector;
    if (kept < values.count)
        RF_TRY(rf_vector_compress(cx, arena, &values, mask, kept, &values));
    if (values.lane != RF_LANE_BIT) {
        RF_TRY(rf_vector_to_lane(cx, arena, &values, values.type->lane, &values));
        *out = values.data;
        return RF_OK;
    }
    bool *flags;
    RF_ALLOC(cx, arena, flags, kept);
    for (int64_t i = 0; i < kept; i++)
        flags[i] = rf_bit(values.data, i);
    *out = flags;
    return RF_OK;
}

rf_status rf_host_results_make(rf_context *cx, rf_arena *arena, const rf_type *type, int64_t count,
                               rf_host_results *out) {
    *out = (rf_host_results){{.count = count, .internal = out}, cx, arena, type};
    const size_t width =
        type->lane == RF_LANE_BIT ? sizeof(bool) : (size_t)rf_lane_width(type->lane);
    RF_NEED(out->outputs.values = rf_arena_objects(cx, arena, count, width));
    RF_NEW(cx, arena, out->outputs.is_null, count);
    return RF_OK;
}

char *rf_outputs_allocate(rf_outputs *outputs, int64_t size) {
    const rf_host_results *results = outputs->internal;
    return rf_arena_bytes(results->cx, results->arena, size);
}

/* Bit i is set where flags[i] equals `value`. */
static rf_status pack_flags(rf_context *cx, rf_arena *arena, const bool *flags, int64_t count,
                            bool value, const uint64_t **out) {
    uint64_t *bits;
    RF_NEW(cx, arena, bits, rf_word_count(count));
    for (int64_t i = 0; i < count; i++)
        bits[i >> 6] |= (uint64_t)(flags[i] == value) << (i & 63);
    *out = bits;
    return RF_OK;
}

static rf_status check_strings(const rf_host_results *results, const char *name) {
    rf_string *strings = results->outputs.values;
    for (int64_t i = 0; i < results->outputs.count; i++) {
        if (results->outputs.is_null[i] || strings[i].size == 0)
            strings[i] = (rf_string){"", 0};
        if (!strings[i].bytes || strings[i].size < 0)
            return RF_FAIL(results->cx, RF_ERROR_INVALID, "%s gave a string without bytes", name);
        if (results->type->id == RF_TYPE_STRING &&
            rf_utf8_valid_size(strings[i].bytes, strings[i].size) < strings[i].size)
            return RF_FAIL(results->cx, RF_ERROR_VALUE, "%s gave a string that is not UTF-8", name);
    }
    return RF_OK;
}

static rf_status check_decimals(const rf_host_results *results, const char *name) {
    const rf_type *type = results->type;
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    for (int64_t i = 0; i < results->outputs.count; i++) {
        const rf_i128 value = rf_lane_load_wide(results->outputs.values, type->lane, i);
        if (!results->outputs.is_null[i] && (value < min || value > max))
            return RF_FAIL(results->cx, RF_ERROR_OVERFLOW, "%s gave a value outside %s", name,
                           rf_type_name(type).text);
    }
    return RF_OK;
}

rf_status rf_host_results_read(const rf_host_results *results, const char *name, rf_vector *out) {
    const rf_outputs *outputs = &results->outputs;
    const rf_type *type = results->type;
    *out = (rf_vector){type, type->lane, outputs->count, .data = outputs->values};
    if (memchr(outputs->is_null, true, (size_t)outputs->count)) {
        RF_TRY(pack_flags(results->cx, results->arena, outputs->is_null, outputs->count, false,
                          &out->validity));
    }
    if (type->lane == RF_LANE_BIT) {
        const uint64_t *bits;
        RF_TRY(pack_flags(results->cx, results->arena, outputs->values, out->count, true, &bits));
        out->data = bits;
    }
    if (type->lane == RF_LANE_STRING)
        return check_strings(results, name);
    return type->id == RF_TYPE_DECIMAL ? check_decimals(results, name) : RF_OK;
}
