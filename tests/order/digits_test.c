/* Strings that strain the digits: long shared prefixes, zero bytes, and prefixes of each other. */
#include "kernels/sort/sort.h"
#include "tests/order/trial.h"

static rf_string draw_string(trial *t, int prefix_size) {
    static const char letters[] = {'\0', 'a', '\xFF'};
    const int size =
        trial_draw(t, 0, 9) ? prefix_size + trial_draw(t, 0, 12) : trial_draw(t, 0, 20);
    char *bytes = trial_memory(t, size, 1);
    for (int i = prefix_size; i < size; i++)
        bytes[i] = letters[trial_draw(t, 0, 2)];
    return (rf_string){bytes, size};
}

static int compare_bytes(rf_string a, rf_string b) {
    for (int64_t i = 0; i < a.size && i < b.size; i++)
        if (a.bytes[i] != b.bytes[i])
            return (uint8_t)a.bytes[i] - (uint8_t)b.bytes[i];
    return (int)(a.size - b.size);
}

Test(digits, order_strings_byte_by_byte) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        trial t;
        trial_start(&t, seed);
        const int count = 1 << trial_draw(&t, 1, 14), prefix_size = trial_draw(&t, 0, 40);
        rf_string *strings = trial_memory(&t, count, sizeof *strings);
        for (int i = 0; i < count; i++)
            strings[i] = draw_string(&t, prefix_size);
        const rf_vector values = {&rf_type_binary, RF_LANE_STRING, count, .data = strings};
        const rf_sort_column key = {rf_column_flat(values), .descending = seed & 1};
        rf_vector positions;
        MUST(&t, rf_sort_order(&t.cx, &t.arena, &key, 1, count, 1, &positions));
        cr_assert_eq(positions.count, count);
        const int32_t *order = positions.data;
        for (int i = 1; i < count; i++) {
            const int sign = compare_bytes(strings[order[i - 1]], strings[order[i]]);
            if (sign == 0 ? order[i - 1] >= order[i] : (sign > 0) != key.descending)
                cr_assert_fail("seed %" PRIu64 ": places %d and %d are swapped", seed, i - 1, i);
        }
        trial_end(&t);
    }
}
