#include "exec/operators/window_slider.h"

#include <math.h>

#include "kernels/column/store.h"

/* What a partial holds. The loop is specialized for each. */
typedef enum style { COUNT, EXACT_SUM, FLOAT_SUM, INTEGER_EXTREME, EXTREME } style;

typedef struct sliding {
    rf_slider *slider;
    rf_slider_input input;
    rf_vector values; /* of the input, if it has no codes */
    int sign;         /* -1 for min, 1 for max */
    double scale;     /* that an exact sum is divided by in an average */
} sliding;

static style style_of(const rf_slider *slider, const rf_column *column) {
    if (slider->aggregate == RF_AGGREGATE_COUNT)
        return COUNT;
    const rf_lane lane = column->values.lane;
    if (slider->aggregate == RF_AGGREGATE_MIN || slider->aggregate == RF_AGGREGATE_MAX)
        return rf_lane_is_integer(lane) || lane == RF_LANE_BIT ? INTEGER_EXTREME : EXTREME;
    return rf_lane_is_float(lane) ? FLOAT_SUM : EXACT_SUM;
}

static rf_value value_at(const rf_slider *slider, rf_slider_input input, int64_t row) {
    return row < 0 ? slider->kept : rf_column_get(input.column, row - input.first_row);
}

RF_INLINE rf_partial one_row(const sliding *job, style kind, int64_t row) {
    const rf_vector *values = &job->values;
    const int64_t i = row - job->input.first_row;
    rf_partial one = {0};
    if (kind == COUNT || kind == EXTREME) {
        const bool has_codes = job->input.column && rf_column_has_codes(job->input.column);
        one.count = has_codes ? !value_at(job->slider, job->input, row).is_null
                              : rf_vector_is_valid(values, i);
        one.row = row;
    } else if (rf_vector_is_valid(values, i)) {
        one.count = 1;
        if (kind == FLOAT_SUM)
            one.real = values->lane == RF_LANE_F64 ? ((const double *)values->data)[i]
                                                   : ((const float *)values->data)[i];
        else
            one.integer = values->lane == RF_LANE_BIT
                              ? rf_bit(values->data, i)
                              : rf_lane_load_wide(values->data, values->lane, i);
    }
    return one;
}

static bool beats(const sliding *job, int64_t row, int64_t other_row) {
    const rf_value value = value_at(job->slider, job->input, row);
    const rf_value other = value_at(job->slider, job->input, other_row);
    const int order = rf_value_compare(job->slider->type, &value, &other);
    return job->sign < 0 ? order < 0 : order > 0;
}

/* The aggregate of the rows of `a` followed by those of `b`. */
RF_INLINE rf_partial join(const sliding *job, style kind, rf_partial a, rf_partial b) {
    if (kind == EXACT_SUM) {
        rf_i128 sum;
        if (__builtin_add_overflow(a.integer, b.integer, &sum))
            a.wraps += b.integer < 0 ? -1 : 1;
        a.wraps += b.wraps;
        a.integer = sum;
    } else if (kind == FLOAT_SUM) {
        const double sum = a.real + b.real, share = sum - a.real;
        a.lost += b.lost + ((a.real - (sum - share)) + (b.real - share));
        a.real = sum;
    } else if (kind == INTEGER_EXTREME) {
        const bool is_better = job->sign < 0 ? b.integer < a.integer : b.integer > a.integer;
        a.integer = (a.count == 0) | (is_better & (b.count > 0)) ? b.integer : a.integer;
    } else if (kind == EXTREME && b.count > 0 && (a.count == 0 || beats(job, b.row, a.row))) {
        a.row = b.row;
    }
    a.count += b.count;
    return a;
}

/* Writes a result. Gives false if it is an exact sum that leaves its type. */
RF_INLINE bool put(const sliding *job, style kind, rf_partial total, rf_vector_writer *out,
                   int64_t i) {
    void *data = out->data;
    const rf_lane lane = out->vector->lane;
    const bool is_average = job->slider->aggregate == RF_AGGREGATE_AVG;
    const double divisor = is_average ? (double)total.count * job->scale : 1;
    const bool is_small = total.integer == (int64_t)total.integer && total.wraps == 0;
    if (kind == COUNT) {
        ((int64_t *)data)[i] = total.count;
    } else if (total.count == 0) {
        rf_vector_put(out, i, &(rf_value){.is_null = true});
    } else if (kind == FLOAT_SUM) {
        ((double *)data)[i] = (total.real + (isfinite(total.lost) ? total.lost : 0)) / divisor;
    } else if (kind == EXTREME) {
        const rf_value best = value_at(job->slider, job->input, total.row);
        rf_vector_put(out, i, &best);
    } else if (kind == EXACT_SUM && is_average) {
        const double sum = is_small ? (double)(int64_t)total.integer
                                    : (double)total.integer + ldexp((double)total.wraps, 128);
        ((double *)data)[i] = sum / divisor;
    } else if (lane == RF_LANE_I128) {
        ((rf_i128 *)data)[i] = total.integer;
        if (kind == EXACT_SUM && !is_small) {
            const rf_i128 limit = rf_power_of_ten(RF_MAX_PRECISION);
            return total.wraps == 0 && total.integer < limit && total.integer > -limit;
        }
    } else if (lane == RF_LANE_BIT) {
        rf_bit_put(data, i, total.integer != 0);
    } else {
        rf_lane_store(data, lane, i, (int64_t)total.integer);
    }
    return true;
}

RF_INLINE rf_status make_front(rf_context *cx, const sliding *job, style kind, int64_t first,
                               int64_t end) {
    rf_slider *slider = job->slider;
    RF_TRY(rf_buffer_reserve(cx, slider->arena, &slider->front,
                             (end - first) * (int64_t)sizeof(rf_partial)));
    rf_partial *front = slider->front.data, suffix = {0};
    for (int64_t row = end - 1; row >= first; row--)
        *front++ = suffix = join(job, kind, one_row(job, kind, row), suffix);
    return RF_OK;
}

RF_INLINE rf_status slide(rf_context *cx, const sliding *job, style kind, const int64_t *firsts,
                          const int64_t *ends, rf_vector_writer *out) {
    rf_slider *slider = job->slider;
    const int64_t count = out->vector->count;
    int64_t middle = slider->middle, end = slider->end;
    rf_partial back = slider->back;
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = firsts[i];
        if (first > middle) {
            if (first < end)
                RF_TRY(make_front(cx, job, kind, first, end));
            middle = end = rf_max64(first, end);
            back = (rf_partial){0};
        }
        if (kind == COUNT && !job->input.column) {
            back.count += ends[i] - end;
            end = ends[i];
        }
        for (; end < ends[i]; end++)
            back = join(job, kind, back, one_row(job, kind, end));
        const rf_partial *front = slider->front.data;
        const rf_partial total =
            first < middle ? join(job, kind, front[middle - 1 - first], back) : back;
        if (!put(job, kind, total, out, i))
            return RF_FAIL(cx, RF_ERROR_OVERFLOW, "a window's sum overflows %s",
                           rf_type_name(slider->type).text);
    }
    slider->first = firsts[count - 1];
    slider->middle = middle;
    slider->end = end;
    slider->back = back;
    return RF_OK;
}

rf_status rf_slider_run(rf_context *cx, rf_arena *arena, rf_slider *slider, rf_slider_input input,
                        const int64_t *firsts, const int64_t *ends, int64_t count, rf_vector *out) {
    sliding job = {slider, input, .sign = slider->aggregate == RF_AGGREGATE_MIN ? -1 : 1};
    if (input.column) {
        job.values = input.column->values;
        job.scale = (double)rf_power_of_ten(job.values.type->scale);
    }
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, slider->type, slider->type->lane, count, out, &writer));
    switch (style_of(slider, input.column)) {
    case COUNT: return slide(cx, &job, COUNT, firsts, ends, &writer);
    case EXACT_SUM: return slide(cx, &job, EXACT_SUM, firsts, ends, &writer);
    case FLOAT_SUM: return slide(cx, &job, FLOAT_SUM, firsts, ends, &writer);
    case INTEGER_EXTREME: return slide(cx, &job, INTEGER_EXTREME, firsts, ends, &writer);
    default: return slide(cx, &job, EXTREME, firsts, ends, &writer);
    }
}

rf_status rf_slider_let_go(rf_context *cx, rf_arena *arena, rf_slider *slider,
                           rf_slider_input input) {
    if (slider->back.count == 0 || style_of(slider, input.column) != EXTREME)
        return RF_OK;
    rf_store copy = rf_store_make(arena, slider->type);
    rf_vector best;
    RF_TRY(rf_vector_repeat(cx, arena, slider->type, value_at(slider, input, slider->back.row), 1,
                            &best));
    const rf_column column = rf_column_flat(best);
    RF_TRY(rf_store_append(cx, arena, &copy, &column));
    slider->kept = rf_vector_get(&copy.values.vector, 0);
    slider->back.row = -1;
    return RF_OK;
}
