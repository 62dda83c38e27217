"""runfold query: tables, formats, exit statuses and the answers on shared data."""

import csv
import datetime
import decimal
import gzip
import os

import pyarrow as pa
import pytest

SALES = "region,amount\nnorth,1.5\nnorth,2\nsouth,\n"


def test_tables_come_from_names_stems_folders_paths_and_standard_input(tool):
    tool.write("data/sales.csv", SALES)
    tool.write("data/sales.txt", "notes, and no table\n\0")
    tool.write("data/zipped.tsv.gz", gzip.compress(SALES.replace(",", "\t").encode()))
    tool.write("data/broken.arrow", b"ARROW1 but nothing more")
    for table, *options in [
        ("s", "-t", "s=data/sales.csv"),
        ("sales", "-t", "data/sales.csv"),
        ("sales", "-t", "data"),
        ("zipped", "-tdata/"),
        ("'data/sales.csv'",),
        ("s", "--table=s=-"),
        ("stdin", "-t", "-"),
    ]:
        sql = f"select sum(amount), count(*) from {table}"
        assert tool.rows(*options, sql, stdin=SALES.encode()) == [["3.5", "3"]]


def test_the_query_may_come_from_a_file(tool):
    sql = "-- the letters\nselect count(*) from sample_letters;\n"
    tool.write("q.sql", "\ufeff" + sql)
    assert tool.rows("-f", "q.sql") == tool.rows("-f", "-", stdin=sql.encode()) == [["9"]]
    assert tool.rows(sql) == [["9"]]


def test_the_table_view_is_the_default(tool):
    sql = "select letter, count(*) as n from sample_letters group by letter order by letter"
    assert tool.run("query", sql, "--max-rows", 2).stdout == (
        " letter │     n\n string │ int64\n────────┼───────\n"
        " A      │     3\n B      │     2\n(first 2 rows; there are more)\n"
    )


def test_a_long_view_repeats_its_header_only_to_grow(tool):
    tool.write("t.csv", "s\n" + "x\n" * 2500 + "a wider value\n")
    view = tool.run("query", "select * from 't.csv'", "--max-rows", "all").stdout
    assert (view.count(" x\n"), view.count("string")) == (2500, 2)
    assert view.endswith(" a wider value\n(2501 rows)\n")


def test_csv_reads_back_to_the_same_values(tool):
    texts = ["01", "NA", "", None, "1.50", 'a,"b"\r\n', " x ", "=1+1", "'@a", "2024-01-31", "東京"]
    count = len(texts)
    table = pa.table(
        {
            "text": texts,
            "digits": [str(i) for i in range(count)],
            "whole": [2**63 - 1, -(2**63), None, *range(count - 3)],
            "real": [0.1, 1 / 3, 1e300, 5e-324, -0.0, float("inf"), None, 1.0, 2.0, 3.0, 4.0],
            "exact": pa.array(
                [decimal.Decimal("12345678901234567890.123")] * count, pa.decimal128(38, 3)
            ),
            "day": [datetime.date(1999, 12, 31)] * count,
            "moment": [datetime.datetime(2024, 2, 29, 1, 2, 3, 456789)] * count,
            "flag": [True, False, None] + [True] * (count - 3),
        }
    )
    table = pa.concat_tables([table, table.take(pa.array([None], pa.int64()))])
    tool.write("in.arrow", table)
    tool.run("query", "select * from 'in.arrow'", "-o", "out.csv")
    tool.run("query", "select * from 'out.csv'", "-o", "back.arrow")
    assert tool.read_arrow("back.arrow").equals(table)


def test_formulas_are_guarded_unless_asked(tool):
    assert tool.rows("select '=1+1' as f") == [["'=1+1"]]
    assert tool.rows("select '=1+1' as f", "--raw-formulas") == [["=1+1"]]


def test_arrow_output_is_flat_unless_asked(tool):
    tool.run("query", "select letter from sample_letters", "-o", "flat.arrow")
    tool.run("query", "select letter from sample_letters", "-o", "ree.arrow", "--keep-encodings")
    flat, ree = tool.read_arrow("flat.arrow")["letter"], tool.read_arrow("ree.arrow")["letter"]
    assert flat.type == pa.string()
    assert ree.chunk(0).run_ends.to_pylist() == [3, 5, 9]
    assert flat.to_pylist() == ree.to_pylist() == list("AAABBCCCC")


def test_text_options_reach_the_reader(tool):
    text = "Titre\nid^jour^prix\n7^01/02/2024^1.234\n-^03/02/2024^é\n"
    tool.write("t.csv", text.encode("cp1252"))
    assert "--text-encoding" in tool.run("query", "select * from 't.csv'", status=1).stderr
    options = "--text-encoding cp1252 --separator ^ --skip-lines 1 --header yes --null - --null é"
    options += " --date-order dmy --decimal , --type id=decimal(3,1)"
    wanted = [["7.0", "2024-02-01", "1234"], ["", "2024-02-03", ""]]
    assert tool.rows("select * from 't.csv'", *options.split()) == wanted
    assert tool.rows("-t", "t.csv", "select * from t", *options.split()) == wanted


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["frobnicate"],
        ["query"],
        ["query", "select 1", "select 2"],
        ["query", "select 1", "-f", "q.sql"],
        ["query", "select 1", "--format", "json"],
        ["query", "select 1", "--threads", "many"],
        ["query", "select 1", "--memory-limit", "2X"],
        ["query", "select 1", "--goal", "size"],
        ["query", "select 1", "-o"],
        ["encode", "in.csv"],
        ["encode", "in.arrow", "swapped.csv"],
        ["encode", "a", "b", "--encoding", "x=zip"],
        ["inspect"],
    ],
)
def test_bad_usage_exits_with_2(tool, arguments):
    done = tool.run(*arguments, status=2)
    assert done.stdout == ""
    assert "--help" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["select leter from sample_letters"], "letter"),
        (["-t", "t=missing.csv", "select 1"], "missing.csv"),
        (["-f", "missing.sql"], "missing.sql"),
        (["select * from 'ragged.csv'"], "ragged.csv: line 3"),
        (["select 1", "-o", "no/folder.csv"], "no/folder.csv"),
        (["select * from sample_sales", "--memory-limit", "20K"], "memory"),
    ],
)
def test_a_failure_exits_with_1(tool, arguments, cause):
    tool.write("ragged.csv", "a,b\n1,2\n\x1b[31m\n")
    done = tool.run("query", *arguments, status=1)
    assert done.stdout == ""
    assert cause in done.stderr
    assert "\x1b" not in done.stderr


def test_every_command_has_help(tool):
    listing = tool.run("--help").stdout
    for command in ["query", "encode", "inspect", "trace", "shell", "demo"]:
        assert f"\n  {command} " in listing
        assert tool.run(command, "--help").stdout.startswith(f"Usage: runfold {command}")
    assert "(baseline)" in tool.run("--version", env={"RUNFOLD_ISA": "baseline"}).stdout


def test_a_trillion_rows_answer_without_decoding(tool, trillion):
    e11 = 10**11
    for sql, wanted in [
        ("select sum(level) from big where state = 'a'", [[27 * e11]]),
        (
            "select state, count(level) from big group by state order by state",
            [["a", 5 * e11], ["b", 4 * e11]],
        ),
        (
            f"select sum(level) from (select * from big limit {e11 + 9} offset {5 * e11 - 2})",
            [[55]],
        ),
    ]:
        assert tool.rows("-t", trillion, sql) == [list(map(str, row)) for row in wanted]
        assert "MaterializeFlat" not in tool.run("query", "-t", trillion, "explain " + sql).stdout
    assert "there are more" in tool.run("query", "-t", trillion, "select * from big").stdout


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("query", ["q01", "q06"])
def test_tpch_answers(tool, shared, query, isa):
    tpch = shared / "tpch"
    environment = {**os.environ, "RUNFOLD_ISA": isa}
    found = tool.rows("-t", tpch / "sf0.01", "-f", tpch / f"queries/{query}.sql", env=environment)
    with open(tpch / f"answers-sf0.01/{query}.csv", newline="") as file:
        names, *wanted = csv.reader(file)
    for found_row, wanted_row in zip(found, wanted, strict=True):
        for name, a, b in zip(names, found_row, wanted_row, strict=True):
            assert float(a) == pytest.approx(float(b), rel=1e-12) if "avg" in name else a == b


@pytest.mark.parametrize(
    "name",
    ["nycflights13/flights.csv.gz", "nycflights13/weather.csv", "fr_covid_hospit/covid_hospit.csv"],
)
def test_real_files_load_as_duckdb_reads_them(tool, shared, name):
    duckdb = pytest.importorskip("duckdb")
    path = shared / "real" / name
    tool.run("query", "-t", f"t={path}", "select * from t", "-o", "t.arrow")
    connection = duckdb.connect()
    connection.execute("set timezone = 'UTC'")
    sql = f"from read_csv('{path}', nullstr = 'NA', sample_size = -1)"
    if "covid" in name:  # its dates are spelled in two ways, which DuckDB leaves as text
        sql = f"select * replace (strptime(jour, ['%Y-%m-%d', '%d/%m/%Y'])::date as jour) {sql}"
    assert tool.read_arrow("t.arrow").equals(pa.table(connection.sql(sql)))


@pytest.mark.parametrize("select", ["sum(amount)", "amount * 2", "amount > 5", "round(amount)"])
def test_a_type_error_names_the_cell_that_made_a_column_text(tool, select):
    rows = "".join(f"{n},{'#DIV/0!' if n == 2000 else n}\n" for n in range(1, 3000))
    tool.write("t.csv", "id,amount\n" + rows)
    sql = f"select {select} from 't.csv'"
    error = tool.run("query", sql, status=1).stderr
    assert "\"amount\" is text, and its row 2000 is no number: '#DIV/0!'" in error
    assert tool.rows("--null", "#DIV/0!", sql)


def test_a_column_of_words_is_not_explained(tool):
    tool.write("t.csv", "id,city\n1,Paris\n2,Lyon\n3,7\n")
    assert "is no number" not in tool.run("query", "select sum(city) from 't.csv'", status=1).stderr


@pytest.mark.parametrize("excess", [-16, 16])
def test_the_longest_row_of_text(tool, excess):
    size = (256 << 20) + excess
    path = tool.folder / "t.csv"
    path.write_bytes(b"id,body\n" + b"1,x\n" * 300 + b'2,"' + b"y" * size + b'"\n3,z\n')
    sql = "select max(strlen(body)) from 't.csv'"
    if excess < 0:
        assert tool.rows(sql) == [[str(size)]]
    else:
        assert "line 302" in tool.run("query", sql, status=1).stderr
    path.unlink()
