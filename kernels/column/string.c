#include "kernels/column/string.h"

RF_INLINE rf_string extreme_of(const rf_string *strings, const uint64_t *mask, int64_t first,
                               int64_t end, bool greatest) {
    rf_string best = strings[first];
    uint64_t best_prefix = rf_string_prefix(best);
    for (int64_t i = first + 1; i < end; i++) {
        const uint64_t prefix = rf_string_prefix(rf_string_ahead(strings[i]));
        const bool is_better = greatest ? rf_string_less(best, best_prefix, strings[i], prefix)
                                        : rf_string_less(strings[i], prefix, best, best_prefix);
        if (__builtin_expect(is_better, 0) && rf_bit_or_all(mask, i)) {
            best = strings[i];
            best_prefix = prefix;
        }
    }
    return best;
}

rf_string rf_extreme_string(const rf_string *strings, const uint64_t *mask, int64_t first,
                            int64_t end, bool greatest) {
    first = mask ? rf_bits_find(mask, first, end, true) : first;
    if (first >= end)
        return (rf_string){0};
    return greatest ? extreme_of(strings, mask, first, end, true)
                    : extreme_of(strings, mask, first, end, false);
}
