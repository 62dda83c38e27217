/* Delimited text. The first byte picks the options. Beyond not crashing or leaking: the result does
 * not depend on how the file is cut among blocks and threads, and as CSV it reads back the same. */
#include <stdio.h>

#include "tests/text/harness.h"

static void require(bool holds, const char *what, const char *a, const char *b) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s\n%s\n%s\n", what, a, b);
    abort();
}

static text_case pick_options(uint8_t choice) {
    static const char *const markers[] = {"-999", "?", NULL};
    static const char *const types[][2] = {{"*=text"},      {"*=decimal(9,2)"}, {"*=smallint"},
                                           {"*=timestamp"}, {"*=date"},         {"*=real"},
                                           {"*=boolean"},   {"*=hugeint"}};
    switch (choice % 32) {
    case 1: return (text_case){.options = {.separator = ';', .decimal_mark = ','}};
    case 2: return (text_case){.options = {.header = RF_NO, .trim = true, .empty_rows = RF_NO}};
    case 3:
        return (text_case){.options = {.skip_lines = 1, .units_row = true, .total_row = RF_YES}};
    case 4: return (text_case){.options = {.no_quotes = true, .null_markers = markers}};
    case 5: return (text_case){.options = {.date_order = choice & 32 ? "dmy" : "ymd"}};
    case 6: return (text_case){.options = {.encoding = choice & 32 ? "utf-16" : "windows-1252"}};
    case 7: return (text_case){.options = {.column_types = types[choice >> 5]}};
    case 8: return (text_case){.path = "partsupp.tbl"};
    case 9: return (text_case){.options = {.separator = choice & 32 ? ' ' : '.'}};
    default: return (text_case){0};
    }
}

static void check_round_trip(text_bench *bench, text_case c) {
    rf_text csv;
    c.without_types = true;
    const char *values = read_case(bench, c);
    require(write_case(bench, c, NULL, &csv) == RF_OK, "cannot write", bench->error.message, "");
    const char *bytes = rf_text_get(&csv);
    const char *again = read_case(bench, (text_case){bytes, csv.bytes.size, .without_types = true});
    require(strcmp(values, again) == 0, "the CSV reads back differently", values, again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    text_case whole = pick_options(data[0]);
    whole.bytes = (const char *)data + 1;
    whole.size = (int64_t)size - 1;
    text_case cut = whole;
    cut.threads = data[0] & 128 ? 3 : 1;
    cut.block_size = 1 + data[0] % 7 + whole.size / 16;
    cut.piece_size = 1 + whole.size / 4;

    text_bench bench;
    bench_start(&bench, NULL);
    const char *values = read_case(&bench, whole);
    const bool is_read = bench.error.status == RF_OK;
    const char *cut_values = read_case(&bench, cut);
    require(is_read ? strcmp(values, cut_values) == 0 : strncmp(cut_values, "error: ", 7) == 0,
            "the pieces change the result", values, cut_values);
    rf_text view;
    if (is_read && write_case(&bench, whole, &(rf_view_options){.max_width = 9}, &view) == RF_OK)
        require(!strchr(rf_text_get(&view), '\x1B'), "an escape is shown", rf_text_get(&view), "");
    /* A decimal that was asked for may come back as the float that prints the same value. */
    if (is_read && !whole.options.column_types && !whole.path)
        check_round_trip(&bench, whole);
    require(bench_end(&bench) == 0, "a leak", "", "");
    return 0;
}
