/* The largest and deepest values. */
#include <pthread.h>

#include "kernels/arrow/schema.h"
#include "kernels/base/machine.h"
#include "tests/support/arrays_series.h"

enum { STRING_SIZE = 1 << 20, STRING_COUNT = 2049 };

/* 2 GiB of 'a' and then 1 MiB of 'b', in two runs. */
static rf_series *long_strings(void) {
    if (rf_machine_memory() < INT64_C(6) << 30)
        cr_skip_test("needs 6 GiB of memory");
    static char words[2 * STRING_SIZE + 2];
    memset(words, 'a', STRING_SIZE);
    words[STRING_SIZE] = ' ';
    memset(words + STRING_SIZE + 1, 'b', STRING_SIZE);
    return series_of(array_runs(array_of("i", "2048 2049"), array_of("u", words), 0, STRING_COUNT));
}

static void expect_last_string(const rf_series *series) {
    rf_cell cell;
    SUCCEEDS(rf_series_get(series, STRING_COUNT - 1, &cell, &error));
    cr_expect(cell.value.size == STRING_SIZE && cell.value.bytes[0] == 'b');
}

Test(limits, strings_that_decode_past_2_gib) {
    rf_series *runs = long_strings(), *flat;
    SUCCEEDS(rf_series_decode(runs, &flat, &error));
    expect_last_string(flat);
    test_array out = series_export(flat);
    cr_expect_str_eq(out.schema.format, "U");
    cr_expect_eq(((const int64_t *)out.array.buffers[1])[STRING_COUNT],
                 (int64_t)STRING_COUNT * STRING_SIZE);
    array_release(&out);
    rf_series_release(flat);

    /* A consumer has been promised 32-bit offsets, so it gets two chunks instead. */
    SUCCEEDS(rf_series_adapt(runs, NULL, NULL, &flat, &error));
    expect_last_string(flat);
    cr_expect_str_eq(rf_series_describe(flat).format, "u");
    cr_expect_eq(rf_series_describe(flat).chunk_count, 2);
    rf_series_release(flat);
    rf_series_release(runs);
}

Test(limits, lists_with_more_than_2_to_the_31_items) {
    test_array list = array_node("+l", 1);
    array_add_buffer(&list, NULL, 0, false);
    array_add_buffer(&list, (int32_t[]){0, INT32_MAX}, 8, false);
    array_add_child(&list, "item", array_node("n", INT32_MAX));
    rf_series *runs = series_of(array_runs(array_of("i", "3"), list, 0, 3)), *flat;
    SUCCEEDS(rf_series_decode(runs, &flat, &error));
    test_array out = series_export(flat);
    cr_expect_str_eq(out.schema.format, "+L");
    cr_expect_eq(oracle_read(&out.schema, &out.array, 2).first, INT64_C(2) * INT32_MAX);
    array_release(&out);
    rf_series_release(flat);
    rf_series_release(runs);
}

static void *use_deepest_type(void *is_equal) {
    test_array x = array_of("u", "a a N");
    for (int depth = 1; depth < RF_MAX_TYPE_DEPTH; depth++) {
        test_array parent = array_node(depth % 2 ? "+w:1" : "+s", 3);
        array_add_buffer(&parent, NULL, 0, false);
        array_add_child(&parent, "inner", x);
        x = parent;
    }
    rf_series *flat = series_of(x), *runs, *again;
    SUCCEEDS(rf_series_encode(flat, &(rf_encode_options){.dictionary = false}, &runs, &error));
    rf_series *imported = series_of(series_export(runs));
    SUCCEEDS(rf_series_decode(imported, &again, &error));
    SUCCEEDS(rf_series_equals(flat, again, is_equal, &error));
    rf_series_release(flat);
    rf_series_release(runs);
    rf_series_release(imported);
    rf_series_release(again);
    return NULL;
}

Test(limits, the_deepest_type_on_a_small_stack) {
#ifdef RF_ADDRESS_SANITIZER
    const size_t stack_size = 1 << 20; /* its frames are several times larger */
#else
    const size_t stack_size = 256 << 10;
#endif
    pthread_attr_t attributes;
    pthread_t thread;
    bool is_equal = false;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    cr_assert_eq(pthread_create(&thread, &attributes, use_deepest_type, &is_equal), 0);
    pthread_join(thread, NULL);
    cr_expect(is_equal);
}
