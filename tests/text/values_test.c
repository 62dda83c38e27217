/* Types and values: nothing is lost, and nothing is guessed. */
#include "tests/text/cases.h"

Test(values, numbers_keep_their_digits) {
    const example examples[] = {
        {.text = "n\n0\n-12\n+7\n12345678\n123456789\n", "n int64: 0; -12; 7; 12345678; 123456789"},
        {.text = "n\n9223372036854775807\n-9223372036854775808\n",
         "n int64: 9223372036854775807; -9223372036854775808"},
        {.text = "n\n1\n9223372036854775808\n", "n decimal(38,0): 1; 9223372036854775808"},
        {.text = "n\n1\n123456789012345678901234567890123456789\n",
         "n string: '1'; '123456789012345678901234567890123456789'"},
        {.text = "n\n1\n.5\n-0.0\n1e3\nNaN\n-inf\n",
         "n float64: 1.0; 0.5; -0.0; 1000.0; nan; -inf"},
        {.text = "n\n10.357019999999999\n0.30000000000000004\n0.10000000000000001\n",
         "n float64: 10.357019999999999; 0.30000000000000004; 0.1"},
        {.text = "n\n1.5\n99999999999999.99\n", "n decimal(38,2): 1.50; 99999999999999.99"},
        {.text = "n\n0.5\n9007199254740993\n", "n decimal(38,1): 0.5; 9007199254740993.0"},
        {.text = "n\n-0.12345678901234567890123456789012345678\n",
         "n decimal(38,38): -0.12345678901234567890123456789012345678"},
        {.text = "n\n0.1234567890123456789\n", "n decimal(38,19): 0.1234567890123456789"},
        {.text = "n\n1.50000000000000000000000\n", "n float64: 1.5"},
        {.text = "n\n1e5\n9007199254740993\n", "n string: '1e5'; '9007199254740993'"},
        {.text = "n\n－１２．５\n", "n float64: -12.5"},
        {.text = "n\n1e999\n", "n string: '1e999'"},
        {.text = "n\n1\n1e-999\n", "n string: '1'; '1e-999'"},
        {.text = "n\n\u22121.5\n(2.50)\n3.5-\n", "n float64: -1.5; -2.5; -3.5"},
    };
    CHECK_EXAMPLES(examples);
}

Test(values, codes_stay_text) {
    const example examples[] = {
        {.text = "c\n75\n01\n", "c string: '75'; '01'"},
        {.text = "c\n75\n2A\n", "c string: '75'; '2A'"},
        {.text = "c\n+33123456789\n", "c string: '+33123456789'"},
        {.text = "c\n555 123 456\n", "c string: '555 123 456'"},
        {.text = "c\n192.168.100.200\n", "c string: '192.168.100.200'"},
        {.text = "c\n1.2.24\n2024.1.3\n", "c string: '1.2.24'; '2024.1.3'"},
        {.text = "c\n1\ntrue\n", "c string: '1'; 'true'"},
        {.text = "c\nyes\nno\n", "c string: 'yes'; 'no'"},
        {.text = "c\nTRUE\n\nfalse\n", "c bool: true; NULL; false"},
        {.text = "c,n\n\"12\",12\n", "c string, n int64: '12', 12"},
    };
    CHECK_EXAMPLES(examples);
}

Test(values, decimal_marks) {
    const example examples[] = {
        {.text = "k;n\nx;1.234,5\ny;12\n", "k string, n float64: 'x', 1234.5; 'y', 12.0"},
        {.text = "k;n\nx;1\u00A0234,5\ny;1 000,25\n",
         "k string, n float64: 'x', 1234.5; 'y', 1000.25"},
        {.text = "k,n\nx,\"1,234.5\"\ny,12\n", "k string, n float64: 'x', 1234.5; 'y', 12.0"},
        {.text = "k,n\nx,1.234\n", "k string, n float64: 'x', 1.234"},
        {.text = "k;n\nx;7\ny;1.234\n", "error: line 3, column n: 1.234*--decimal"},
        {.text = "k;n\nx;1,234\n", "error: line 2, column n: 1,234*--decimal"},
        {.text = "k;n\nx;1.234\n", "k string, n int64: 'x', 1234", {.decimal_mark = ','}},
        {.text = "k;n\nx;1.234\n", "k string, n float64: 'x', 1.234", {.decimal_mark = '.'}},
        {.text = "k;n\n0,5;1.234\n", "k float64, n int64: 0.5, 1234"},
        {.text = "k;n\nx;1,234\ny;0,125\n", "k string, n float64: 'x', 1.234; 'y', 0.125"},
        {.text = "k\tn\n0.5\t1,2\n", "error: line 2, column n: 1,2*--decimal*--type 'n=text'"},
        {.text = "k;n\nx;1,5\ny;2.5\n", "k string, n string: 'x', '1,5'; 'y', '2.5'"},
    };
    CHECK_EXAMPLES(examples);
}

Test(values, dates_and_times) {
    const example examples[] = {
        {.text = "d\n2024-02-29\n2024/3/1\n1 Mar 2024\n02-Mar-2024\n\"March 3, 2024\"\n",
         "d date: '2024-02-29'; '2024-03-01'; '2024-03-01'; '2024-03-02'; '2024-03-03'"},
        {.text = "d\n2024-01-01\n2023-02-29\n", "d string: '2024-01-01'; '2023-02-29'"},
        {.text = "d\n01/02/2024\n13/02/2024\n", "d date: '2024-02-01'; '2024-02-13'"},
        {.text = "d\n1/2/2024\n2/13/2024\n", "d date: '2024-01-02'; '2024-02-13'"},
        {.text = "d\n01.01.2024\n01.02.2024\n", "error: line 3, column d: 01.02.2024*--date-order"},
        {.text = "d\n01/02/2024\n", "d date: '2024-01-02'", {.date_order = "mdy"}},
        {.text = "d\n13/01/2024\n01/13/2024\n", "d string: '13/01/2024'; '01/13/2024'"},
        {.text = "d\n31/12/24\n", "error: line 2, column d*two digits*--date-order"},
        {.text = "d\n31/12/24\n1.2.69\n",
         "d date: '2024-12-31'; '1969-02-01'",
         {.date_order = "dmy"}},
        {.text = "t\n2024-01-31\n2024-01-31T10:00:00.25\n1/31/2024 1:05 PM\n",
         "t timestamp[us]: '2024-01-31 00:00:00'; '2024-01-31 10:00:00.25'; '2024-01-31 13:05:00'"},
        {.text = "t\n9:05\n23:59:59.5\n", "t time[us]: '09:05:00'; '23:59:59.5'"},
        {.text = "t\n2024-01-31 10:00Z\n2024-01-31 10:00\n",
         "error: line 3, column t*no time zone"},
    };
    CHECK_EXAMPLES(examples);
    text_bench bench;
    bench_start(&bench, NULL);
    const text_case fine = {.bytes = "a,b\n2024-01-31T10:00+05:30,2024-01-31 10:00:00.123456789\n",
                            .without_types = true};
    cr_expect_str_eq(read_case(&bench, fine),
                     "a, b: '2024-01-31 04:30:00+00', '2024-01-31 10:00:00.123456789'");
    cr_expect_eq(bench_end(&bench), 0);
}

Test(values, null_markers) {
    const example examples[] = {
        {.text = "n,s\nNA,NULL\n\\N,\"NA\"\n1,\"\"\n\"\",x\n",
         "n int64, s string: NULL, NULL; NULL, 'NA'; 1, ''; NULL, 'x'"},
        {.text = "c\nUS\nNA\n", "error: line 3, column c*Namibia*--null"},
        {.text = "c\nUS\nNA\n", "c string: 'US'; 'NA'", {.null_markers = LIST("")}},
        {.text = "c\nUS\nNA\n", "c string: 'US'; NULL", {.null_markers = LIST("NA")}},
        {.text = "c,n\nUS,1\nNA,NA\n", "c string, n int64: 'US', 1; NULL, NULL"},
        {.text = "n\n5\n-999\n?\n", "n int64: 5; NULL; NULL", {.null_markers = LIST("-999", "?")}},
    };
    CHECK_EXAMPLES(examples);
}

Test(values, given_types) {
    const example examples[] = {
        {.text = "Zip,p,n\n75001,1.5,007\n",
         "Zip string, p decimal(9,2), n int16: '75001', 1.50, 7",
         {.column_types = LIST("zip=text", "*=smallint", "p=decimal(9, 2)")}},
        {.text = "n\n1.0\n1.2e3\n", "n int32: 1; 1200", {.column_types = LIST("n=integer")}},
        {.text = "b\nyes\n0\n", "b bool: true; false", {.column_types = LIST("b=boolean")}},
        {.text = "n\n1\n1.5\n",
         "error: line 3, column n: 1.5*int64",
         {.column_types = LIST("n=bigint")}},
        {.text = "n\n15e-1\n", "error: line 2*15e-1", {.column_types = LIST("n=bigint")}},
        {.text = "n\n2147483648\n", "error: line 2*int32", {.column_types = LIST("n=integer")}},
        {.text = "n\n1.234\n", "error: line 2*1.234", {.column_types = LIST("n=decimal(9,2)")}},
        {.text = "n\n100\n", "error: line 2*100", {.column_types = LIST("n=decimal(4,2)")}},
        {.text = "d\n2024-01-31 10:00\n", "error: line 2*date", {.column_types = LIST("d=date")}},
        {.text = "d\n01/02/2024\n", "error: --date-order", {.column_types = LIST("d=date")}},
        {.text = "n\n1\n", "error: --type m=text*no column", {.column_types = LIST("m=text")}},
        {.text = "n\n1\n", "error: --type n=frog", {.column_types = LIST("n=frog")}},
    };
    CHECK_EXAMPLES(examples);
}
