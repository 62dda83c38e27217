/* The reader against a splitter that takes one byte at a time, and at full size. */
#include <stdio.h>

#include "exec/io/text/number.h"
#include "exec/io/text/usual.h"
#include "tests/support/random.h"
#include "tests/text/cases.h"

static const char *const sets[] = {"baseline", "avx2", "avx512"};

/* Describes rows of text as harness.h does. The input is well formed, and has no blank lines. */
static void split_naively(const char *at, char separator, rf_text *out) {
    for (const char *gap = ": "; *at;) {
        rf_text field = rf_text_make(out->cx, out->arena);
        const bool is_quoted = *at == '"';
        for (at += is_quoted; is_quoted && (*at != '"' || *++at == '"'); at++)
            rf_text_add(&field, at, 1);
        for (; *at && *at != separator && *at != '\n' && *at != '\r'; at++)
            rf_text_add(&field, at, 1);
        const rf_value value = {.is_null = !is_quoted && field.bytes.size == 0,
                                .string = {rf_text_get(&field), field.bytes.size}};
        rf_text_printf(out, "%s", gap);
        rf_format_quoted(out, &rf_type_string, &value);
        gap = *at == separator ? ", " : "; ";
        at += (*at != '\0') + (at[0] == '\r' && at[1] == '\n');
    }
}

static void add_random_field(test_random *random, char separator, bool is_plain, bool may_be_empty,
                             rf_text *out) {
    const char inside[][3] = {"a", "é", " ", "\"\"", "\n", "\r\n", {separator}};
    const bool is_quoted = random_one_in(random, is_plain ? 99 : 3);
    if (!is_quoted && may_be_empty && random_one_in(random, 4))
        return;
    rf_text_printf(out, is_quoted ? "\"" : "x");
    for (int64_t n = random_between(random, 0, random_one_in(random, 9) ? 90 : 5); n > 0; n--)
        rf_text_printf(out, "%s", inside[random_between(random, 0, is_quoted ? 6 : 3 - is_plain)]);
    rf_text_printf(out, "%s", is_quoted ? "\"" : "");
}

Test(split, agrees_with_a_naive_splitter) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    int64_t threads_started = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        test_random random = {.seed = seed};
        text_bench bench;
        bench_start(&bench, NULL);
        bench.cx.simd = rf_simd_capped(sets[seed % 3]);
        const bool is_plain = seed % 2; /* so that most blocks need no walk */
        const char separator = ",;\t|"[random_between(&random, 0, 3)];
        const int64_t columns = random_between(&random, 1, 5),
                      rows = random_between(&random, 1, 40);
        rf_text text = rf_text_make(&bench.cx, &bench.arena), wanted = text;
        for (int64_t i = 0; i < columns; i++)
            rf_text_printf(&wanted, "%scolumn%d string", i ? ", " : "", (int)i);
        for (int64_t i = 1; i <= rows * columns; i++) {
            add_random_field(&random, separator, is_plain, i % columns != 0, &text);
            if (i % columns != 0)
                rf_text_add(&text, &separator, 1);
            else if (i < rows * columns || random_one_in(&random, 2))
                rf_text_printf(&text, "%s",
                               line_ends[is_plain ? seed / 2 % 2 : random_word(&random) % 3]);
        }
        split_naively(rf_text_get(&text), separator, &wanted);
        const text_case c = {.bytes = rf_text_get(&text),
                             .options = {.separator = separator, .header = RF_NO},
                             .threads = (int)random_between(&random, 1, 4),
                             .block_size = random_between(&random, 1, 200),
                             .piece_size = random_between(&random, 50, 900)};
        cr_assert_str_eq(read_case(&bench, c), rf_text_get(&wanted), "seed %d", (int)seed);
        threads_started += bench.cx.counters[RF_COUNTER_THREADS_STARTED];
        cr_assert_eq(bench_end(&bench), 0);
    }
    cr_expect_gt(threads_started, 0);
}

/* Up to 22 digits with a point anywhere, of which up to 17 count. */
static int write_random_number(test_random *random, char *text, uint64_t *digits) {
    const int count = (int)random_between(random, 1, 17);
    const int zeros = random_one_in(random, 3) ? (int)random_between(random, 1, 5) : 0;
    const int scale = zeros ? count + zeros - 1 : (int)random_between(random, 0, count - 1);
    *digits = 0;
    for (int d = -zeros; d < count; d++) {
        if (d == count - scale)
            *text++ = '.';
        if (d >= 0)
            *digits = *digits * 10 + (uint64_t)random_between(random, d == 0 || d == count - 1, 9);
        *text++ = (char)('0' + *digits % 10);
    }
    return scale;
}

/* strtod and printf are the oracle, both for the value and for whether a double keeps its digits.
 */
Test(split, usual_numbers_agree_with_the_c_library) {
    enum { COUNT = 100000 };
    test_random random = {.seed = 1};
    for (int i = 0; i < COUNT; i++) {
        char padded[96] = {0}, *text = padded + RF_NUMBER_SIZE, printed[96];
        uint64_t digits;
        const int scale = write_random_number(&random, text, &digits);
        const int32_t edges[] = {0, (int32_t)strlen(text) + 1};
        const double nearest = strtod(text, NULL);
        rf_numbers n;
        rf_simd_capped(sets[i % 3])->text->numbers(text, edges, 1, 1, false, '.', &n);
        if (n.digits[0] != digits || n.scales[0] != scale ||
            rf_usual_double(digits, scale) != nearest)
            cr_assert_fail("%s is misread", text);
        (void)snprintf(printed, sizeof printed, "%.*f", scale + 30, nearest);
        const char *rest = strchr(printed, '.') + 1 + scale;
        if (rest[0] == '5' && strspn(rest + 1, "0") == 29)
            continue; /* a tie, which prints either way */
        (void)snprintf(printed, sizeof printed, "%.*f", scale, nearest);
        const bool is_rounded = rf_rounding_traits(digits, scale) & RF_NUMBER_ROUNDED;
        if (is_rounded == (strcmp(printed, text) == 0))
            cr_assert_fail("%s prints as %s", text, printed);
    }
}

/* Full lanes of near-numbers, against the parser that takes a byte at a time. */
Test(split, the_number_loop_agrees_with_the_plain_parser) {
    test_random random = {.seed = 3};
    int read_count = 0;
    for (int round = 0; round < 900; round++) {
        char padded[RF_NUMBERS_AT_ONCE * 32] = {0}, *text = padded + RF_NUMBER_SIZE;
        int32_t edges[RF_NUMBERS_AT_ONCE + 1] = {0};
        const int count = (int)random_between(&random, 1, RF_NUMBERS_AT_ONCE);
        const int64_t longest = random_between(&random, 1, 18);
        for (int i = 0, at = 0; i < count; i++) {
            for (int64_t left = random_between(&random, 0, longest); left > 0; left--)
                text[at++] = "01234567890123456789.-.-,:/ \xB1"[random_between(
                    &random, 0, random_one_in(&random, 3) ? 28 : 19)];
            text[at++] = '|';
            edges[i + 1] = at;
        }
        rf_numbers n;
        rf_simd_capped(sets[round % 3])
            ->text->numbers(text, edges, 1, count, round & 4, round & 8 ? '.' : RF_NO_MARK, &n);
        for (int i = 0; i < count; i++) {
            const char *field = text + edges[i], *first = field + (*field == '-');
            const int size = edges[i + 1] - edges[i] - 1;
            int64_t digits;
            int scale;
            const bool is_usual = rf_parse_plain(field, size, '.', &digits, &scale) &&
                                  (round & 8 ? scale != 0 : scale < 0) && rf_is_digit(*first) &&
                                  !(*first == '0' && rf_is_digit(first[1]));
            const bool agrees = n.digits[i] == (uint64_t)llabs(digits) &&
                                (n.signs[i] != 0) == (first > field) &&
                                n.scales[i] == rf_max64(scale, 0) && n.digits[i] <= n.most_digits &&
                                n.whole_digits[i] == (int64_t)strspn(first, "0123456789");
            if (is_usual ? !agrees : n.whole_digits[i] != 0 || !n.any_refused)
                cr_assert_fail("round %d: %.*s", round, size, field);
            read_count += is_usual;
        }
    }
    cr_expect_gt(read_count, 10000);
}

/* The general parser is the oracle, on timestamps with a byte changed now and then. */
Test(split, usual_timestamps_agree_with_the_general_parser) {
    enum { COUNT = 50000 };
    test_random random = {.seed = 2};
    int usual_count = 0;
    for (int i = 0; i < COUNT; i++) {
        char text[RF_FORMAT_SIZE] = {0};
        const int64_t step = rf_ten_to(random_between(&random, 0, 6));
        const int64_t micros = random_between(&random, -(INT64_C(1) << 55), INT64_C(1) << 55);
        int64_t size = rf_format_timestamp(text, micros / step * step, RF_MICROS) - text, wanted;
        if (random_one_in(&random, 2))
            text[size++] = 'Z';
        if (random_one_in(&random, 2))
            text[random_between(&random, 0, size - 1)] =
                "0369:-/ T.\xB9"[random_between(&random, 0, 10)];
        rf_usual_time time;
        if (!rf_usual_timestamp((rf_string){text, size}, &time))
            continue;
        usual_count++;
        if (!rf_parse_timestamp(text, size, RF_MICROS, &wanted) ||
            wanted != rf_days_from_date(time.date) * rf_units_per_day(RF_MICROS) + time.micros)
            cr_assert_fail("%s is misread", text);
    }
    cr_expect_gt(usual_count, COUNT / 2);
}

static const char *repeated(text_bench *bench, const char *head, const char *row, int count,
                            const char *tail) {
    rf_text text = rf_text_make(&bench->cx, &bench->arena);
    rf_text_printf(&text, "%s", head);
    for (int i = 0; i < count; i++)
        rf_text_add(&text, row, (int64_t)strlen(row));
    rf_text_printf(&text, "%s", tail);
    return rf_text_get(&text);
}

Test(split, a_late_value_widens_its_column_in_bounded_memory) {
    enum { ROWS = 1200000 };
    text_bench source, bench;
    bench_start(&source, NULL);
    bench_start(&bench, NULL);
    const text_case c = {.bytes = repeated(&source, "a,b,c\n", "1234567,7654321,2024-01-31\n", ROWS,
                                           "0.5,2A,2024-01-31 10:00\n"),
                         .threads = 2};
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    cr_assert_eq(open_case(&bench, c, &stream), RF_OK);
    cr_assert_eq(stream.get_schema(&stream, &schema), 0);
    cr_expect_str_eq(schema.children[0]->format, "g");
    cr_expect_str_eq(schema.children[1]->format, "u");
    cr_expect_str_eq(schema.children[2]->format, "tsu:");
    schema.release(&schema);
    int64_t rows = 0;
    double sum = 0;
    for (struct ArrowArray batch; stream.get_next(&stream, &batch) == 0 && batch.release;) {
        for (int64_t i = 0; i < batch.length; i++)
            sum += ((const double *)batch.children[0]->buffers[1])[i];
        rows += batch.length;
        batch.release(&batch);
    }
    stream.release(&stream);
    cr_expect(rows == ROWS + 1 && sum == 1234567.0 * ROWS + 0.5);
    cr_expect_lt(rf_memory_peak(bench.cx.memory), 8 << 20);
    cr_expect_eq(bench_end(&bench) + bench_end(&source), 0);
}

Test(split, printed_doubles_stay_doubles) {
    text_bench bench;
    bench_start(&bench, NULL);
    const char *tails[] = {"0.12345678901234567\n", "0.123456789012345678\n", "9007199254740993\n"};
    const char *types[] = {"x float64:", "x decimal(38,18):", "x decimal(38,17):"};
    for (int i = 0; i < RF_COUNT_OF(tails); i++) {
        const char *text = repeated(&bench, "x\n", "0.30000000000000004\n", 300, tails[i]);
        cr_expect(strstr(read_case(&bench, (text_case){.bytes = text}), types[i]), "%s", tails[i]);
    }
    cr_expect_eq(bench_end(&bench), 0);
}

Test(split, late_faults_name_their_line) {
    text_bench bench;
    bench_start(&bench, NULL);
    const example examples[] = {
        {.text = repeated(&bench, "a,b\n", "x,y\n", 9000, "z\nz\n"), "error: line 9002*1 field"},
        {.text = repeated(&bench, "a,b\n", "x,y\n", 9000, "\xFF,y\n"), "error: line 9002*0xFF"},
        {.text = repeated(&bench, "a,\n", "x,\n", 300, "x,y\n"), "error: line 302*2 fields"},
        {.text = repeated(&bench, "a", ",a", RF_MAX_TEXT_COLUMNS, "\n"), "error: 100000 columns"},
    };
    for (int i = 0; i < RF_COUNT_OF(examples); i++)
        check_examples(&examples[i], 1);
    cr_expect_eq(bench_end(&bench), 0);
}

Test(split, reads_only_the_wanted_columns) {
    text_bench bench;
    bench_start(&bench, NULL);
    text_case c = {.bytes = "a,b,c\n1,01/02/2024,x\n2,,y\n", .columns = (int[]){2, 0}, 2};
    cr_expect_str_eq(read_case(&bench, c), "c string, a int64: 'x', 1; 'y', 2");
    c.column_count = 0;
    cr_expect_str_eq(read_case(&bench, c), ": ; ");
    cr_expect_eq(bench_end(&bench), 0);
}

Test(split, stops_when_cancelled) {
    text_bench bench;
    bench_start(&bench, NULL);
    atomic_bool cancelled = false;
    bench.cx.cancelled = &cancelled;
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    cr_assert_eq(open_case(&bench, (text_case){.bytes = "a\n1\n"}, &stream), RF_OK);
    cancelled = true;
    cr_expect_neq(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    cr_expect_eq(open_case(&bench, (text_case){.bytes = "a\n1\n"}, &stream), RF_ERROR_CANCELLED);
    cr_expect_eq(bench_end(&bench), 0);
}
