#include "exec/operators/hint.h"

#include <string.h>

#include "exec/expr/typing.h"
#include "kernels/functions/builtin.h"
#include "kernels/functions/in_list.h"

static bool hint_integers(const rf_expr *column, rf_range range, rf_scan_hint *out) {
    rf_i128 least, greatest;
    rf_type_range(column->type, &least, &greatest);
    range.low = range.low < least ? least : range.low;
    range.high = range.high > greatest ? greatest : range.high;
    if (range.low > range.high)
        range = (rf_range){1, 0};
    *out = (rf_scan_hint){
        .column = column->column, .low = (int64_t)range.low, .high = (int64_t)range.high};
    return range.low >= INT64_MIN && range.high <= INT64_MAX;
}

/* The strings for which a call can be true, if its other argument is a constant. */
static rf_string_range strings_of(const rf_expr *call) {
    if (call->arg_count != 2 || call->args[1]->kind != RF_EXPR_CONSTANT ||
        call->args[1]->constant.is_null)
        return (rf_string_range){0};
    const rf_string text = call->args[1]->constant.string, any = {0};
    rf_comparison op;
    if (rf_expr_as_comparison(call, &op) && op != RF_NE)
        return (rf_string_range){op == RF_LT || op == RF_LE ? any : text,
                                 op == RF_GT || op == RF_GE ? any : text};
    const rf_string start = rf_required_start(call->function, text);
    return (rf_string_range){start, start};
}

bool rf_predicate_hint(const rf_expr *predicate, rf_scan_hint *out) {
    const rf_expr *operand;
    rf_range range;
    if (rf_expr_as_range(predicate, &operand, &range))
        return operand->kind == RF_EXPR_COLUMN && rf_lane_is_integer(operand->type->lane) &&
               hint_integers(operand, range, out);
    if (predicate->kind != RF_EXPR_CALL || (operand = predicate->args[0])->kind != RF_EXPR_COLUMN)
        return false;
    rf_value least, greatest;
    const bool is_list =
        rf_in_list_range(predicate->function, predicate->options, &least, &greatest);
    if (is_list && rf_lane_is_integer(operand->type->lane))
        return hint_integers(operand, (rf_range){least.integer, greatest.integer}, out);
    if (operand->type->lane != RF_LANE_STRING)
        return false;
    *out = (rf_scan_hint){.column = operand->column,
                          .low = INT64_MIN,
                          .high = INT64_MAX,
                          .strings = is_list ? (rf_string_range){least.string, greatest.string}
                                             : strings_of(predicate)};
    return out->strings.low.size > 0 || out->strings.high.size > 0;
}

static int64_t signed_prefix(rf_string string) {
    return (int64_t)(rf_string_prefix(string) ^ UINT64_C(1) << 63);
}

bool rf_hint_number(const rf_type *type, rf_value value, int64_t *out) {
    if (value.is_null)
        return false;
    *out = type->lane == RF_LANE_STRING ? signed_prefix(value.string) : (int64_t)value.integer;
    return type->lane == RF_LANE_STRING ||
           (rf_lane_is_integer(type->lane) && value.integer == *out);
}

bool rf_hint_read(const rf_scan_hint *hint, rf_scan_hint *out) {
    *out = *hint;
    if (!hint->moving)
        return true;
    out->low = atomic_load_explicit(&hint->moving->low, memory_order_relaxed);
    out->high = atomic_load_explicit(&hint->moving->high, memory_order_relaxed);
    return out->low > INT64_MIN || out->high < INT64_MAX;
}

/* Whether `low` comes after every string that starts with `high`. */
static bool is_past(rf_string low, rf_string high) {
    const int64_t common = rf_min64(low.size, high.size);
    return common > 0 && memcmp(low.bytes, high.bytes, (size_t)common) > 0;
}

bool rf_hint_rules_out(const rf_scan_hint *hint, const rf_segment *segment) {
    const rf_string_range strings = segment->strings;
    const rf_bounds bounds = strings.low.bytes ? (rf_bounds){true, signed_prefix(strings.low),
                                                             signed_prefix(strings.high)}
                                               : segment->bounds;
    return hint->low > hint->high || segment->null_count == segment->array->row_count ||
           (bounds.known && (bounds.max < hint->low || bounds.min > hint->high)) ||
           is_past(hint->strings.low, strings.high) || is_past(strings.low, hint->strings.high);
}
