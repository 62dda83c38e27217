/* Files as people save them give the result of a clean file, or a message with the way out. */
#include "tests/text/cases.h"

#define CLEAN "id int64, name string, price float64: 1, 'Ann', 2.5; 2, 'Bob', 10.0"

Test(layout, separators_line_ends_and_quotes) {
    const example examples[] = {
        {.text = "id,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN},
        {.text = "id;name;price\n1;Ann;2,5\n2;Bob;10\n", CLEAN},
        {.text = "id\tname\tprice\n1\tAnn\t2.5\n2\tBob\t10", CLEAN},
        {.text = "id|name|price|\n1|Ann|2.5|\n2|Bob|10|\n", CLEAN},
        {.text = "id,name,price\n1,Ann,2.5,\n2,Bob,10,\n", CLEAN},
        {.text = "id,name,price,,\n1,Ann,2.5,,\n2,Bob,10,,\n", CLEAN},
        {.text = "\uFEFFid,name,price\r\n1,Ann,2.5\r\n2,Bob,10\r\n", CLEAN},
        {.text = "id,name,price\r1,Ann,2.5\n2,Bob,10\r", CLEAN},
        {.text = "\"id\",\"name\",\"price\"\n\"1\",\"Ann\",\"2.5\"\n\"2\",\"Bob\",\"10\"\n", CLEAN},
        {.text = "id,name,price\n\"1\",\"Ann\",\"2.5\"\n\"2\",\"Bob\",\"10\"\n", CLEAN},
        {.text = "id, name, price\n1, Ann, 2.5\n2, \"Bob\" , 10\n", CLEAN},
        {.text = " id ,name ,price \n 1 ,Ann,2.5 \n2,Bob, 10\n", CLEAN},
        {.text = "sep=^\nid^name^price\n1^Ann^2.5\n2^Bob^10\n", CLEAN},
        {.text = "id name price\n1 Ann 2.5\n2 \"Bob\" 10\n", CLEAN, {.separator = ' '}},
        {.text = "id,name,price\n1, Ann ,2.5\n2,Bob,10\n", CLEAN, {.trim = true}},
        {.text = "a,b\n1, x \n", "a int64, b string: 1, ' x '"},
        {.text = "a,b\n\"x,\"\"y\"\"\r\nz\",5\" nail\n",
         "a string, b string: 'x,\"y\"\r\nz', '5\" nail'"},
        {.text = "a\tb\n\"Hi\" she said\t1\n", "error: line 2, column a*closing quote*--no-quotes"},
        {.text = "a\tb\n\"Hi\" x\t1\n", "a string, b int64: '\"Hi\" x', 1", {.no_quotes = true}},
        {.text = "a,b\n1,2\n3,\"open\n4,5\n", "error: line 3, column b*does not close"},
        {.text = "a;b,c\n1;2,3\n", "error: line 1*',' or ';'*--separator"},
        {.text = "a;b,c\n1;2,3\n", "a int64, b,c float64: 1, 2.3", {.separator = ';'}},
        {.text = "note\nplain\na|b\nmore\nlast\n", "note string: 'plain'; 'a|b'; 'more'; 'last'"},
        {.text = "name\nLee, Ann\nRoe, Bob\n", "error: line 2*2 fields*1 column*--separator"},
    };
    CHECK_EXAMPLES(examples);
}

Test(layout, titles_headers_and_names) {
    const example examples[] = {
        {.text = "Sales\n\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN},
        {.text = "Sales, by name\nid;name;price\n1;Ann;2.5\n2;Bob;10\n", CLEAN},
        {.text = "Sales,,\n,,\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN},
        {.text = "# a\n# b\n# c\n# d\n# e\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN},
        {.text = "\n\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN},
        {.text = "x,y,z\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", "error: line 2*--skip-lines"},
        {.text = "x,y,z\nid,name,price\n1,Ann,2.5\n2,Bob,10\n", CLEAN, {.skip_lines = 1}},
        {.text = "id,name,price\nno,,EUR\n1,Ann,2.5\n2,Bob,10\n", "error: line 2*--units-row"},
        {.text = "id,name,price\nno,,EUR\n1,Ann,2.5\n2,Bob,10\n", CLEAN, {.units_row = true}},
        {.text = "People,\nname,city\nAnn,Rome\n",
         "error: line 1*title or the header*--skip-lines"},
        {.text = "People\n\nname,city\nAnn,Rome\n", "name string, city string: 'Ann', 'Rome'"},
        {.text = "# People\nname,city\nAnn,Rome\n", "name string, city string: 'Ann', 'Rome'"},
        {.text = "a,\"\"é\n1,2\n", "error: line 1*closing quote"},
        {.text = "1,Ann\n2,Bob\n", "column0 int64, column1 string: 1, 'Ann'; 2, 'Bob'"},
        {.text = "01,5\n12,6\n", "column0 string, column1 int64: '01', 5; '12', 6"},
        {.text = "Ann,1990\nBob,1985\n", "column0 string, column1 int64: 'Ann', 1990; 'Bob', 1985"},
        {.text = "land,2020,2021\nFR,5,6\n", "land string, 2020 int64, 2021 int64: 'FR', 5, 6"},
        {.text = "1,2\n3,4\n", "1 int64, 2 int64: 3, 4", {.header = RF_YES}},
        {.text = "a,b\n", "column0 string, column1 string: 'a', 'b'", {.header = RF_NO}},
        {.text = "a,b\n", "a string, b string"},
        {.text = ",a,A,a_1,a\n0,1,2,3,4\n",
         "column0 int64, a int64, A_1 int64, a_1_1 int64, a_2 int64: 0, 1, 2, 3, 4"},
        {.text = "", "error: t.csv*empty"},
        {.text = "\n,,\n", "error: t.csv*empty"},
    };
    CHECK_EXAMPLES(examples);
}

Test(layout, empty_ragged_and_total_rows) {
    const example examples[] = {
        {.text = "id,name,price\n\n1,Ann,2.5\n  \n2,Bob,10\n\n\n", CLEAN},
        {.text = "id,name,price\n1,Ann,2.5\n2,Bob,10\n,,\n,,\n", CLEAN},
        {.text = "id,name,price\n1,Ann,2.5\n,,\n2,Bob,10\n", CLEAN, {.empty_rows = RF_NO}},
        {.text = "a,b\n1,2\n,\n3,4\n", "a int64, b int64: 1, 2; NULL, NULL; 3, 4"},
        {.text = "a,b\n1,2\n,\n", "a int64, b int64: 1, 2; NULL, NULL", {.empty_rows = RF_YES}},
        {.text = "a\n1\n\n2\n", "a int64: 1; NULL; 2"},
        {.text = "a,b\n1,2\n3\n4,5\n", "error: t.csv: line 3*1 field*2 columns"},
        {.text = "a,b\r\n\"x\r\ny\",2\r\n3,4,5\r\n6,7\r\n", "error: line 4*3 fields*3,4,5"},
        {.text = "a,b\n1,2\n3,4,\n5,6\n", "error: line 3*3 fields"},
        {.text = "a,b\n1,2,3\n4,5,6\n", "error: line 2*3 fields"},
        {.text = "a,b,c\n1,2\n3,4\n", "error: line 2*2 fields"},
        {.text = "id,name,price\n1,Ann,2.5\n2,Bob,10\nTotal,,12.5\n", "error: line 4*--total-row"},
        {.text = "id,name,price\n1,Ann,2.5\n2,Bob,10\nTotal,,12.5\n", CLEAN, {.total_row = RF_YES}},
        {.text = "k,n\nx,1\nTotal,1\n",
         "k string, n int64: 'x', 1; 'Total', 1",
         {.total_row = RF_NO}},
        {.text = "k,n\nTotal,1\nTotal,2\n", "k string, n int64: 'Total', 1; 'Total', 2"},
    };
    CHECK_EXAMPLES(examples);
}

Test(layout, text_is_utf8) {
    const example examples[] = {
        {.text = "a\nx\ncaf\xE9\n", "error: line 3*0xE9*--text-encoding"},
        {.text = "a\ncaf\xE9\n", "a string: 'café'", {.encoding = "windows-1252"}},
        {.text = "a\n\xED\xA0\x80\n", "error: line 2*--text-encoding"},
        {.text = "a\n\xE9\n", "error: line 2*not ascii", {.encoding = "ascii"}},
        {.text = "a\n", "error: --text-encoding klingon", {.encoding = "klingon"}},
    };
    CHECK_EXAMPLES(examples);
    text_bench bench;
    bench_start(&bench, NULL);
    text_case wide = {.bytes = "\xFF\xFE"
                               "a\0\n\0"
                               "7\0",
                      .size = 8};
    cr_expect(strstr(read_case(&bench, wide), "--text-encoding"));
    cr_expect(
        strstr(read_case(&bench, (text_case){.bytes = wide.bytes + 2, 6}), "--text-encoding"));
    wide.options.encoding = "utf-16";
    cr_expect_str_eq(read_case(&bench, wide), "a int64: 7");
    cr_expect_eq(bench_end(&bench), 0);
}

Test(layout, tpch_tables_take_their_schema) {
    const example examples[] = {
        {.text = "1|2|30|-771.6|\"NA |\n4|5|6|7|NA|\n",
         "ps_partkey int64, ps_suppkey int64, ps_availqty int32, ps_supplycost decimal(15,2), "
         "ps_comment string: 1, 2, 30, -771.60, '\"NA '; 4, 5, 6, 7.00, 'NA'",
         .path = "x.y/partsupp.tbl.gz"},
        {.text = "", "r_regionkey int32, r_name string, r_comment string", .path = "region.tbl"},
        {.text = "0|A|b|\nx|B|c|\n",
         "error: line 2, column r_regionkey*int32",
         .path = "region.tbl"},
        {.text = "0|A|b|c|\n", "error: line 1*5 fields", .path = "region.tbl"},
    };
    CHECK_EXAMPLES(examples);
}
