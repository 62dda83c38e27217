#include "kernels/encoding/cost.h"

#include <math.h>

#include "kernels/encoding/cost_factors.h"

static double padded(double bytes) {
    return ceil(bytes / 64) * 64;
}

static double entry_count(const rf_profile *profile, rf_encoding encoding) {
    return (double)(rf_encoding_has_runs(encoding) ? profile->run_count : profile->row_count);
}

static double distinct_count(const rf_profile *profile) {
    return (double)rf_max64(profile->distinct_count, 1);
}

static double values_bytes(const rf_profile *profile, double count, double null_count) {
    return padded(count * profile->width) + padded((count - null_count) * profile->payload);
}

double rf_cost_bytes(const rf_profile *profile, rf_encoding encoding) {
    const bool has_runs = rf_encoding_has_runs(encoding);
    const double entries = entry_count(profile, encoding);
    double bytes = profile->null_count ? padded(entries / 8) : 0;
    if (has_runs)
        bytes += padded(entries * rf_lane_width(rf_lane_holding(INT16_MIN, profile->row_count)));
    if (!rf_encoding_has_codes(encoding)) {
        const int64_t null_count = has_runs ? profile->null_run_count : profile->null_count;
        return bytes + values_bytes(profile, entries, fmin((double)null_count, entries));
    }
    const size_t unpacked = profile->value_class >= RF_CLASS_STRING ? sizeof(rf_string) : 0;
    const int64_t last_code = rf_max64(profile->distinct_count, profile->code_count) - 1;
    return bytes + padded(entries * rf_lane_width(rf_lane_holding(0, last_code))) +
           values_bytes(profile, distinct_count(profile), 0) +
           distinct_count(profile) * (double)unpacked;
}

/* The time for one row or one read. Few values that repeat have factors of their own: codes of one
 * byte, and results for the whole dictionary that stay in the first cache, change every term. */
static double predict(const rf_factors factors, const rf_profile *profile, rf_encoding encoding,
                      bool is_look_up) {
    const double rows = (double)profile->row_count, runs = (double)profile->run_count / rows;
    const double size = rf_cost_bytes(profile, encoding) / rows;
    const bool are_few = rf_max64(profile->distinct_count, profile->code_count) <= INT8_MAX + 1 &&
                         profile->distinct_count <= profile->run_count / 2 + 1;
    const double terms[RF_TERM_COUNT] = {
        encoding == RF_ENCODING_FLAT, encoding == RF_ENCODING_DICT, encoding == RF_ENCODING_REE,
        encoding == RF_ENCODING_REE_DICT, encoding == RF_ENCODING_REE ? runs : 0,
        encoding == RF_ENCODING_REE_DICT ? runs : 0,
        is_look_up ? log2(1 + size) : size, /* a read misses the cache once, however wide it is */
        rf_encoding_has_codes(encoding) ? distinct_count(profile) / rows : 0,
        /* Short runs fill many segments, and reads have to be sorted among those. */
        rf_encoding_has_runs(encoding) && is_look_up ? fmin(1, 64 * runs) : 0,
        profile->null_count && !rf_encoding_has_runs(encoding),
        profile->null_count && rf_encoding_has_runs(encoding) && is_look_up};
    double time = 0;
    for (int term = 0; term < RF_TERM_COUNT; term++)
        time += factors[profile->value_class][are_few][term] * terms[term];
    return time;
}

double rf_cost_scan(const rf_profile *profile, rf_encoding encoding) {
    return predict(RF_SCAN_FACTORS, profile, encoding, false);
}

double rf_cost_decode(const rf_profile *profile, rf_encoding encoding, const rf_policy *policy) {
    if (!(policy->consumer_lacks_runs && rf_encoding_has_runs(encoding)) &&
        !(policy->consumer_lacks_dictionaries && rf_encoding_has_codes(encoding)))
        return 0;
    return fmax(0, predict(RF_DECODE_FACTORS, profile, encoding, false) -
                       predict(RF_DECODE_FACTORS, profile, RF_ENCODING_FLAT, false));
}

double rf_cost_look_up(const rf_profile *profile, rf_encoding encoding) {
    return predict(RF_RANDOM_FACTORS, profile, encoding, true);
}

/* Not fitted: the kernels spread short runs by themselves, so a decode can only pay where nearly
 * every row is a run. */
bool rf_runs_are_too_short(const rf_type *type, int64_t row_count, int64_t run_count,
                           int meeting_count) {
    return meeting_count > 1 && type->lane != RF_LANE_STRING && row_count / 2 < run_count;
}
