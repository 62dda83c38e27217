/* The invariants of a column, as code. Debug builds check every batch that an operator gives. */
#include <inttypes.h>

#include "kernels/column/column.h"

static rf_status check_vector(rf_context *cx, const rf_vector *vector) {
    const rf_lane stored = vector->type->lane;
    if (rf_lane_is_integer(stored) ? !rf_lane_is_integer(vector->lane) : vector->lane != stored)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a vector of %s lies in lane %d",
                       rf_type_name(vector->type).text, (int)vector->lane);
    if (!vector->bounds.known || !rf_lane_is_integer(vector->lane))
        return RF_OK;
    for (int64_t i = 0; i < vector->count; i++) {
        const rf_i128 value = rf_lane_load_wide(vector->data, vector->lane, i);
        if (value < vector->bounds.min || value > vector->bounds.max)
            return RF_FAIL(cx, RF_ERROR_INVALID,
                           "%s is outside its bounds, %" PRId64 " to %" PRId64,
                           rf_decimal_text(value, 0).text, vector->bounds.min, vector->bounds.max);
    }
    return RF_OK;
}

static rf_status check_codes(rf_context *cx, const rf_column *column) {
    const rf_vector *codes = &column->codes;
    if (codes->lane > RF_LANE_I64)
        return RF_FAIL(cx, RF_ERROR_INVALID, "codes lie in lane %d", (int)codes->lane);
    for (int64_t i = 0; i < codes->count; i++) {
        const int64_t code = rf_lane_load(codes->data, codes->lane, i);
        if (column->values.count ? code < 0 || code >= column->values.count
                                 : rf_vector_is_valid(codes, i))
            return RF_FAIL(cx, RF_ERROR_INVALID,
                           "code %" PRId64 " is outside a dictionary of %" PRId64 " values", code,
                           column->values.count);
    }
    return codes->type ? check_vector(cx, codes) : RF_OK;
}

rf_status rf_column_check(rf_context *cx, const rf_column *column) {
    const int64_t entry_count = rf_column_entry_count(column);
    int64_t row_count = column->ends ? 0 : entry_count;
    for (int64_t run = 0; column->ends && run < entry_count; row_count = column->ends[run++])
        if (column->ends[run] <= row_count)
            return RF_FAIL(cx, RF_ERROR_INVALID, "run end %" PRId64 " follows %" PRId64,
                           column->ends[run], row_count);
    if (row_count != column->row_count)
        return RF_FAIL(cx, RF_ERROR_INVALID,
                       "a column of %" PRId64 " rows has entries for %" PRId64, column->row_count,
                       row_count);
    if (rf_column_has_codes(column))
        RF_TRY(check_codes(cx, column));
    /* A dictionary may be far larger than the batch. */
    return column->values.count <= entry_count ? check_vector(cx, &column->values) : RF_OK;
}
