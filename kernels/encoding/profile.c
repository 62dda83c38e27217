#include "kernels/encoding/profile.h"

#include <math.h>

#include "kernels/column/builder.h"
#include "kernels/compute/groups.h"

enum {
    SAMPLE_ROWS = RF_SAMPLE_WINDOWS * RF_WINDOW_ROWS,
    SAMPLED_RUNS = 64,  /* whose lengths are read from the ends */
    SAMPLED_SIZES = 128 /* strings or nested values that are weighed */
};

rf_value_class rf_value_class_of(const rf_type *type) {
    switch (type->lane) {
    case RF_LANE_BIT: return RF_CLASS_BIT;
    case RF_LANE_F32:
    case RF_LANE_F64: return RF_CLASS_FLOAT;
    case RF_LANE_STRING: return RF_CLASS_STRING;
    case RF_LANE_BOX: return RF_CLASS_NESTED;
    default: return RF_CLASS_INTEGER;
    }
}

/* A null struct still has a place in each of its fields. */
static double fields_width(const rf_type *type) {
    double width = 0;
    for (int i = 0; i < type->child_count; i++)
        if (type->children[i].type->id != RF_TYPE_NULL)
            width += rf_value_width(type->children[i].type, (rf_bounds){0});
    return width;
}

double rf_value_width(const rf_type *type, rf_bounds narrow) {
    static const double form_widths[] = {
        [RF_FORM_PLAIN] = 4, [RF_FORM_LARGE] = 8, [RF_FORM_VIEW] = 16, [RF_FORM_FIXED] = 0};
    switch (rf_value_class_of(type)) {
    case RF_CLASS_BIT: return 1.0 / 8;
    case RF_CLASS_STRING: return form_widths[type->form];
    case RF_CLASS_NESTED:
        return type->id == RF_TYPE_STRUCT ? fields_width(type) : form_widths[type->form];
    default:
        return rf_lane_width(narrow.known ? rf_lane_holding(narrow.min, narrow.max) : type->lane);
    }
}

rf_status rf_vector_payload(rf_context *cx, rf_arena *scratch, const rf_vector *vector,
                            int64_t *out) {
    *out = 0;
    if (vector->lane == RF_LANE_STRING) {
        const rf_string *strings = vector->data;
        const int64_t inlined = vector->type->form == RF_FORM_VIEW ? 12 : 0;
        for (int64_t i = 0; i < vector->count; i++)
            if (rf_vector_is_valid(vector, i) && strings[i].size > inlined)
                *out += strings[i].size;
    } else if (vector->lane == RF_LANE_BOX) {
        const rf_column column = rf_column_flat(*vector);
        rf_array copy;
        RF_TRY(rf_array_from_column(cx, scratch, &column, NULL, &copy));
        const double widths = rf_value_width(vector->type, (rf_bounds){0}) * (double)vector->count;
        *out = rf_max64(rf_array_bytes(&copy) - (int64_t)widths, 0);
    }
    return RF_OK;
}

/* The stratum of `index`, and a place in it from the finalizer of SplitMix64. */
int64_t rf_sample_place(uint64_t seed, int64_t index, int64_t count, int64_t extent) {
    uint64_t mixed = (seed + (uint64_t)index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    const int64_t size = extent / count, longer = extent % count;
    const uint64_t stratum = (uint64_t)size + (index < longer);
    return index * size + rf_min64(index, longer) + (int64_t)((rf_u128)mixed * stratum >> 64);
}

static int64_t window_count(const rf_vector *vector) {
    return rf_min64(rf_word_count(vector->count), RF_SAMPLE_WINDOWS);
}

/* One window of the sample, with a bit for each of its rows that ends a run. A window looks one row
 * further than it counts, to tell whether its last row does. */
typedef struct window {
    int64_t first_row, row_count;
    uint64_t ends, validity;
} window;

static rf_status read_window(rf_context *cx, rf_arena *scratch, const rf_vector *vector,
                             uint64_t seed, int64_t index, window *out) {
    int64_t first = index * RF_WINDOW_ROWS;
    if (vector->count > SAMPLE_ROWS) {
        const int64_t slack = vector->count - SAMPLE_ROWS + RF_SAMPLE_WINDOWS;
        first += rf_sample_place(seed, index, RF_SAMPLE_WINDOWS, slack) - index;
    }
    const int64_t rest = vector->count - first, row_count = rf_min64(rest, RF_WINDOW_ROWS);
    rf_vector rows;
    uint64_t *changes;
    RF_TRY(rf_vector_slice(cx, scratch, vector, first, rf_min64(rest, RF_WINDOW_ROWS + 1), &rows));
    RF_TRY(rf_vector_changes(cx, scratch, &rows, &changes));
    *out = (window){first, row_count, changes[0], rf_bits_word(rows.validity, 0, row_count)};
    return RF_OK;
}

/* A run has at least n rows if none of the n - 1 rows before its last ends a run. So only the runs
 * that end in the second half of a window can be told, unless it starts the column. Gives the
 * number of rows that this covers. */
static int64_t count_lengths(window seen, int64_t *lengths) {
    const int skipped = seen.first_row ? RF_WINDOW_ROWS / 2 : 0;
    uint64_t near_an_end = 0, at_least = seen.ends & ~rf_low_bits(skipped);
    for (int size = 0, rows = 1; size + 1 < RF_LENGTH_CLASSES; size++, rows *= 2) {
        near_an_end |= (near_an_end | seen.ends) << rows | rf_low_bits(2 * rows - 1);
        lengths[size] += __builtin_popcountll(at_least & near_an_end);
        at_least &= ~near_an_end;
    }
    lengths[RF_LENGTH_CLASSES - 1] += __builtin_popcountll(at_least);
    return rf_max64(seen.row_count - skipped, 0);
}

static int64_t scaled(double count, const rf_vector *vector, int64_t sampled_rows) {
    return llround(count * (double)vector->count / (double)sampled_rows);
}

static rf_status sample_rows(rf_context *cx, rf_arena *scratch, const rf_vector *vector,
                             uint64_t seed, rf_profile *profile) {
    int64_t row_count = 0, rows_of_lengths = 0;
    double runs = 0, squares = 0, null_runs = 0;
    for (int64_t i = 0; i < window_count(vector); i++) {
        window seen;
        RF_TRY(read_window(cx, scratch, vector, seed, i, &seen));
        const int count = __builtin_popcountll(seen.ends);
        row_count += seen.row_count;
        runs += count;
        squares += count * count;
        null_runs += __builtin_popcountll(seen.ends & ~seen.validity);
        rows_of_lengths += count_lengths(seen, profile->lengths);
    }
    for (int size = 0; size < RF_LENGTH_CLASSES; size++)
        profile->lengths[size] = scaled((double)profile->lengths[size], vector, rows_of_lengths);
    profile->run_count = rf_max64(scaled(runs, vector, row_count), 1);
    profile->null_run_count = scaled(null_runs, vector, row_count);
    /* Three standard errors, from how much the windows disagree. */
    const double doubt =
        row_count == vector->count ? 0 : 3 * sqrt(squares - runs * runs / RF_SAMPLE_WINDOWS);
    profile->fewest_runs = rf_max64(scaled(runs - doubt, vector, row_count), 1);
    if (vector->validity)
        profile->null_count =
            vector->count - cx->simd->reduce->count_bits(vector->validity, 0, vector->count);
    return RF_OK;
}

static int64_t run_length(const rf_column *column, int64_t run) {
    return column->ends[run] - (run ? column->ends[run - 1] : 0);
}

static void sample_runs(const rf_column *column, uint64_t seed, rf_profile *profile) {
    const int64_t run_count = column->values.count, sampled = rf_min64(run_count, SAMPLED_RUNS);
    profile->run_count = profile->fewest_runs = run_count;
    for (int64_t i = 0; i < sampled; i++) {
        const int64_t length = run_length(column, rf_sample_place(seed, i, sampled, run_count));
        profile->lengths[rf_min64(63 - __builtin_clzll((uint64_t)length), RF_LENGTH_CLASSES - 1)]++;
    }
    for (int size = 0; size < RF_LENGTH_CLASSES; size++)
        profile->lengths[size] = profile->lengths[size] * run_count / sampled;
    const uint64_t *validity = column->values.validity;
    for (int64_t word = 0; validity && word < rf_word_count(run_count); word++) {
        uint64_t nulls = ~validity[word] & rf_low_bits(run_count - word * 64);
        for (; nulls; nulls &= nulls - 1, profile->null_run_count++)
            profile->null_count += run_length(column, word * 64 + __builtin_ctzll(nulls));
    }
}

/* The mean over values that are not null: each place moves on to the next such value. */
static rf_status sample_payload(rf_context *cx, rf_arena *scratch, const rf_vector *vector,
                                uint64_t seed, double *out) {
    const int64_t wanted = rf_min64(vector->count, SAMPLED_SIZES);
    rf_vector places, sample;
    int64_t *place = rf_vector_make(cx, scratch, &rf_type_int64, RF_LANE_I64, wanted, &places);
    RF_NEED(place);
    places.count = 0;
    for (int64_t i = 0, next = 0; i < wanted; i++) {
        next = rf_max64(next, rf_sample_place(seed, i, wanted, vector->count));
        if (vector->validity && next < vector->count)
            next = rf_bits_find(vector->validity, next, vector->count, true);
        if (next < vector->count)
            place[places.count++] = next++;
    }
    int64_t bytes;
    RF_TRY(rf_vector_take(cx, scratch, vector, &places, &sample));
    RF_TRY(rf_vector_payload(cx, scratch, &sample, &bytes));
    *out = (double)bytes / (double)rf_max64(places.count, 1);
    return RF_OK;
}

rf_status rf_profile_sample(rf_context *cx, rf_arena *scratch, const rf_column *column,
                            rf_bounds narrow, uint64_t seed, rf_profile *out) {
    const rf_vector *values = &column->values;
    *out = (rf_profile){.value_class = rf_value_class_of(values->type),
                        .row_count = column->row_count,
                        .width = rf_value_width(values->type, narrow)};
    if (column->ends)
        sample_runs(column, seed, out);
    else
        RF_TRY(sample_rows(cx, scratch, values, seed, out));
    if (out->value_class < RF_CLASS_STRING)
        return RF_OK;
    return sample_payload(cx, scratch, values, seed, &out->payload);
}

/* Hashing costs more than comparing, so this reads every other window. It takes one value from
 * each run: a long run says no more about the others than a short one. */
rf_status rf_profile_distinct(rf_context *cx, rf_arena *scratch, const rf_column *column,
                              uint64_t seed, rf_profile *profile) {
    const rf_vector *values = &column->values;
    rf_vector places, sample;
    int64_t *place = rf_vector_make(cx, scratch, &rf_type_int64, RF_LANE_I64, SAMPLE_ROWS, &places);
    RF_NEED(place);
    places.count = 0;
    for (int64_t i = 0; i<window_count(values); i += values->count> SAMPLE_ROWS ? 2 : 1) {
        window seen;
        RF_TRY(read_window(cx, scratch, values, seed, i, &seen));
        for (uint64_t ends = seen.ends & seen.validity; ends; ends &= ends - 1)
            place[places.count++] = seen.first_row + __builtin_ctzll(ends);
    }
    RF_TRY(rf_vector_take(cx, scratch, values, &places, &sample));
    RF_TRY(rf_estimate_distinct(cx, scratch, &sample, profile->run_count - profile->null_run_count,
                                &profile->distinct_count));
    profile->distinct_count = rf_max64(profile->distinct_count, 1);
    return RF_OK;
}

/* Chao's estimator: the values seen once and twice tell how many were never seen. Of those, the
 * rest of the population holds a share that grows with its size. */
rf_status rf_estimate_distinct(rf_context *cx, rf_arena *scratch, const rf_vector *sample,
                               int64_t population, int64_t *out) {
    *out = 0;
    if (sample->count == 0)
        return RF_OK;
    const rf_column keys = rf_column_flat(*sample);
    rf_groups *groups;
    int32_t *ids, *times;
    RF_ALLOC(cx, scratch, ids, sample->count);
    RF_TRY(rf_groups_create(cx, scratch, &sample->type, 1, true, &groups));
    RF_TRY(rf_groups_assign(cx, scratch, groups, &keys, sample->validity, ids));
    const int64_t seen = rf_groups_count(groups);
    RF_NEW(cx, scratch, times, seen + 1);
    for (int64_t i = 0; i < sample->count; i++)
        times[ids[i] - RF_NO_GROUP]++;
    int64_t once = 0, twice = 0;
    for (int64_t id = 1; id <= seen; id++) {
        once += times[id] == 1;
        twice += times[id] == 2;
    }
    const double rest = (double)rf_max64(population - sample->count, 0) / (double)sample->count;
    double more = (double)once * rest; /* if nothing repeats, nothing will */
    if (once > 1 && once < sample->count - times[0]) {
        const double unseen = (double)once * (double)(once - 1) / (double)(2 * (twice + 1));
        more = unseen * -expm1(-more / unseen);
    } else if (once <= 1) {
        more = 0;
    }
    *out = seen + (int64_t)fmin(more, (double)(INT64_MAX / 2));
    return RF_OK;
}

static rf_bounds wide_bounds(const rf_vector *vector, rf_bounds bounds) {
    for (int64_t i = 0; i < vector->count; i++) {
        if (!rf_vector_is_valid(vector, i))
            continue;
        const rf_i128 value = rf_lane_load_wide(vector->data, vector->lane, i);
        if (value < INT64_MIN || value > INT64_MAX)
            return (rf_bounds){0};
        bounds.min = rf_min64(bounds.min, (int64_t)value);
        bounds.max = rf_max64(bounds.max, (int64_t)value);
    }
    return bounds;
}

rf_status rf_vector_valid_bounds(rf_context *cx, rf_arena *scratch, const rf_vector *vector,
                                 rf_bounds *out) {
    *out = (rf_bounds){0};
    if (!rf_lane_is_integer(vector->lane) || vector->type->id == RF_TYPE_NULL)
        return RF_OK;
    rf_vector values;
    RF_TRY(rf_vector_to_computable(cx, scratch, vector, &values));
    *out = (rf_bounds){true, INT64_MAX, INT64_MIN};
    if (values.lane == RF_LANE_I128)
        *out = wide_bounds(&values, *out);
    else if (values.count)
        cx->simd->reduce->min_max(values.data, values.lane, values.validity, 0, values.count,
                                  &out->min, &out->max);
    if (out->min > out->max)
        out->min = out->max = 0;
    return RF_OK;
}

bool rf_vector_is_sorted(const rf_context *cx, const rf_vector *vector, bool strictly) {
    enum { STEP = 1024 };
    const int64_t count = vector->count;
    if (vector->validity && rf_bits_find(vector->validity, 0, count, false) < count)
        return false;
    if (vector->lane == RF_LANE_STRING) {
        const rf_string *strings = vector->data;
        for (int64_t i = 1; i < count; i++)
            if (rf_string_compare(strings[i - 1], strings[i]) > (strictly ? -1 : 0))
                return false;
        return true;
    }
    if (vector->lane > RF_LANE_I128)
        return false;
    const int width = rf_lane_width(vector->lane);
    for (int64_t first = 0; first < count - 1; first += STEP) {
        const int64_t pairs = rf_min64(STEP, count - 1 - first);
        const char *values = (const char *)vector->data + first * width;
        uint64_t less[(STEP + 8 * RF_PADDING) / 64]; /* where it rises, or where it falls */
        cx->simd->compare->pairs(strictly ? values : values + width, 1,
                                 strictly ? values + width : values, 1, vector->lane, false, pairs,
                                 less);
        if (rf_bits_find(less, 0, pairs, !strictly) < pairs)
            return false;
    }
    return true;
}
