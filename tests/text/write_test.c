/* CSV output and the table view. */
#include <errno.h>

#include "kernels/base/machine.h"
#include "tests/text/cases.h"

static void expect_written(const char *text, const rf_view_options *view, const char *wanted) {
    text_bench bench;
    bench_start(&bench, NULL);
    rf_text out;
    const text_case c = {.bytes = text, .options = {.empty_rows = RF_YES}, .without_types = true};
    cr_assert_eq(write_case(&bench, c, view, &out), RF_OK, "%s", bench.error.message);
    cr_expect_str_eq(rf_text_get(&out), wanted, "found:\n%s", rf_text_get(&out));
    if (!view)
        cr_expect_str_eq(read_case(&bench, (text_case){.bytes = wanted, .without_types = true}),
                         read_case(&bench, c));
    cr_expect_eq(bench_end(&bench), 0);
}

Test(write, csv_reads_back_the_same) {
    expect_written("s;n\n01;1,5\n\"NA\";\n\"\";2\n;3\na,\"b\";4\n", NULL,
                   "s,n\n01,1.5\n\"NA\",\n\"\",2.0\n,3.0\n\"a,\"\"b\"\"\",4.0\n");
    expect_written("a,b,c\n\"12\",\"true\",\"2024-01-31\"\n", NULL,
                   "a,b,c\n\"12\",\"true\",\"2024-01-31\"\n");
    expect_written("d\n31.01.2024\n\n", NULL, "d\n2024-01-31\n\n");
    expect_written("\"1\",b;c\t\nx,1\nTotal,2\n\"Total\",3\n", NULL,
                   "\"1\",\"b;c\"\nx,1\n\"Total\",2\n\"Total\",3\n");
    expect_written("a,b\n,\n1,2\n,\n3,4\n,\n", NULL, "a,b\n,\n1,2\n,\n3,4\n,");
    expect_written("a,b\n,\n", NULL, "a,b\n,\n");
}

Test(write, formulas_stay_text) {
    expect_written("=a,n\n=1+1,-5\n@SUM(A1),1\n-2+3,1\n'=x,1\n\t=y,1\n- a|b,1\n-- so,1\n+33 1,1\n",
                   NULL,
                   "\"'=a\",n\n\"'=1+1\",-5\n\"'@SUM(A1)\",1\n\"'-2+3\",1\n\"''=x\",1\n"
                   "\"'\t=y\",1\n\"'- a|b\",1\n-- so,1\n+33 1,1\n");
}

Test(write, view_lines_up_and_escapes) {
    expect_written("city,n\n東京,14\ne\u0301,\n\"a\x1B[1m\n\u202E\",2\n", &(rf_view_options){0},
                   " city             │     n\n"
                   " string           │ int64\n"
                   "──────────────────┼───────\n"
                   " 東京             │    14\n"
                   " e\u0301                │  NULL\n"
                   " a\\x1B[1m\\n\\u202E │     2\n"
                   "(3 rows)\n");
}

Test(write, view_cuts_short_and_says_so) {
    const rf_view_options small = {.max_rows = 2, .max_width = 4, .bare = true};
    expect_written("s,n\n東京都,1\nabcd,2\nx,3\n", &small,
                   " s    │ n\n──────┼───\n 東…  │ 1\n abcd │ 2\n(first 2 rows; there are more)\n");
    expect_written("s\nx\ny\n", &small, " s\n───\n x\n y\n");
}

static int refuse(void *state, const char *bytes, size_t size) {
    (void)state, (void)bytes, (void)size;
    return ENOSPC;
}

Test(write, a_failing_sink_is_reported) {
    text_bench bench;
    bench_start(&bench, NULL);
    struct ArrowArrayStream stream;
    cr_assert_eq(open_case(&bench, (text_case){.bytes = "a\n1\n"}, &stream), RF_OK);
    cr_expect_eq(rf_write_csv(NULL, &stream, NULL, (rf_sink){refuse, NULL}, &bench.error),
                 RF_ERROR_IO);
    cr_expect(strstr(bench.error.message, strerror(ENOSPC)));
    cr_expect_eq(bench_end(&bench), 0);
}

static void *allocate_until(void *left, size_t size) {
    return (*(_Atomic int64_t *)left)-- == 0 ? NULL : rf_system_allocator.allocate(NULL, size);
}

/* A piece that fails on another thread is read again, so a failure may also leave the right text.
 */
Test(write, any_allocation_may_fail) {
    const text_case c = {.bytes = "Title\n\nn;s;t\n1,5;caf\xE9;10:00\nNA;\"x\";\n2;y;\n3;z;\n",
                         .options = {.encoding = "latin1", .column_types = LIST("s=text")},
                         .threads = 2,
                         .piece_size = 8};
    _Atomic int64_t left = -1;
    int failures = 0;
    for (int64_t nth = 0; left < 0; nth++) {
        text_bench bench;
        left = -1;
        bench_start(&bench, &(rf_allocator){allocate_until, rf_system_allocator.release, &left});
        left = nth;
        rf_text out;
        const rf_status status = write_case(&bench, c, NULL, &out);
        if (status == RF_OK)
            cr_assert_str_eq(rf_text_get(&out), "n,s,t\n1.5,café,10:00:00\n,x,\n2.0,y,\n3.0,z,\n");
        else
            cr_assert_eq(status, RF_ERROR_MEMORY, "%s", bench.error.message);
        failures += status != RF_OK;
        cr_assert_eq(bench_end(&bench), 0);
    }
    cr_expect_gt(failures, 10);
}
