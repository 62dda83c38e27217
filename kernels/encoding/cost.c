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

double rf_cost_scan(const rf_profile *profile, rf_encoding encoding) {
    const double entries = entry_count(profile, encoding);
    const double value = RF_SCAN_VALUE[profile->value_class];
    double time = rf_cost_bytes(profile, encoding) * RF_SCAN_BYTE;
    if (rf_encoding_has_runs(encoding))
        time += entries * RF_SCAN_RUN;
    if (!rf_encoding_has_codes(encoding))
        return time + entries * value;
    return time + entries * RF_SCAN_CODE[profile->value_class] + distinct_count(profile) * value +
           RF_SCAN_DICTIONARY;
}

double rf_cost_decode(const rf_profile *profile, rf_encoding encoding, const rf_policy *policy) {
    const bool spreads = policy->consumer_lacks_runs && rf_encoding_has_runs(encoding);
    const bool resolves = policy->consumer_lacks_dictionaries && rf_encoding_has_codes(encoding);
    double time = 0;
    if (spreads)
        time += (double)profile->run_count * RF_DECODE_RUN;
    if (resolves)
        time += entry_count(profile, encoding) * RF_DECODE_CODE;
    if (spreads || resolves)
        time += rf_cost_bytes(profile, RF_ENCODING_FLAT) * RF_DECODE_BYTE;
    return time;
}

double rf_cost_look_up(const rf_profile *profile, rf_encoding encoding) {
    const double bytes_per_row = rf_cost_bytes(profile, encoding) / (double)profile->row_count;
    return RF_LOOK_UP_VALUE[profile->value_class] + RF_LOOK_UP_MISS * log2(1 + bytes_per_row) +
           (rf_encoding_has_codes(encoding) ? RF_LOOK_UP_CODE : 0) +
           (rf_encoding_has_runs(encoding) ? RF_LOOK_UP_RUN : 0);
}

bool rf_runs_are_too_short(const rf_type *type, int64_t row_count, int64_t run_count,
                           int meeting_count) {
    return meeting_count > 1 && type->lane != RF_LANE_STRING && row_count / 2 < run_count;
}
