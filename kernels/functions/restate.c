/* Comparing with a constant in the column's own type, which keeps the column in its narrow lane and
 * lets a scan skip chunks by their bounds.
 *
 * The constant lies on a value of that type, between two, or beyond them all. Two numbers say
 * which: the first value that is not below it, and the last that is not above it. */
#include "kernels/functions/cast.h"
#include "kernels/functions/rescale.h"
#include "kernels/functions/types.h"

static rf_i128 clamp(rf_i128 value, rf_i128 min, rf_i128 max) {
    return value < min ? min : value > max ? max : value;
}

static rf_i128 rescale_saturating(const rf_type *from, const rf_type *to, rf_rounding rounding,
                                  rf_i128 value) {
    const rf_rescaling how = rf_rescaling_between(from, to, rounding);
    rf_i128 result;
    if (rf_rescale_value(value, &how, &result))
        return result;
    return (value < 0 ? -1 : 1) * rf_power_of_ten(RF_MAX_PRECISION);
}

/* The first value in [low, high) whose double is not below `real` or, if `strictly`, is above it;
 * else `high`. A cast to double never reorders values, and no value reaches NaN. */
static rf_i128 search_real(rf_i128 low, rf_i128 high, int scale, double real, bool strictly) {
    while (low < high) {
        const rf_i128 middle = low + (rf_i128)(((rf_u128)high - (rf_u128)low) / 2);
        const double cast = rf_exact_to_real(middle, scale);
        if (strictly ? cast > real : cast >= real)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool same_family(const rf_type *a, const rf_type *b) {
    if (rf_type_is_exact(a))
        return rf_type_is_exact(b);
    return rf_type_is_moment(a) ? rf_type_is_moment(b) : a->id == b->id;
}

bool rf_restate_comparison(const rf_type *type, rf_comparison *op, const rf_type *value_type,
                           rf_value *value) {
    if (!rf_type_is_counted(type) || value->is_null)
        return false;
    rf_i128 min, max, first, last;
    rf_type_range(type, &min, &max);
    if (same_family(type, value_type)) {
        first = rescale_saturating(value_type, type, RF_ROUND_UP, value->integer);
        last = rescale_saturating(value_type, type, RF_ROUND_DOWN, value->integer);
    } else if (rf_type_is_exact(type) && value_type->lane == RF_LANE_F64) {
        first = search_real(min, max + 1, type->scale, value->real, false);
        last = search_real(first, max + 1, type->scale, value->real, true) - 1;
    } else {
        return false;
    }
    first = clamp(first, min, max + 1);
    last = clamp(last, min - 1, max);
    rf_i128 result = first;
    if (first != last && (*op == RF_EQ || *op == RF_NE)) {
        if (first < last) /* several values are cast to this double */
            return false;
        *op = *op == RF_EQ ? RF_LT : RF_GE;
        result = min;
    } else if (first != last) {
        const bool below = *op == RF_LT || *op == RF_LE;
        /* The values from `edge` on are the ones that pass, or that fail if `below`. */
        const rf_i128 edge = *op == RF_LT || *op == RF_GE ? first : last + 1;
        *op = edge > max ? (below ? RF_LE : RF_GT) : (below ? RF_LT : RF_GE);
        result = edge > max ? max : edge;
    }
    *value = (rf_value){.integer = result};
    return true;
}
