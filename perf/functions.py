"""Times each SQL function beside DuckDB on one thread, and compares the answers.

    python perf/functions.py [--rows N] [--only strings] [--register]

The columns are random, so they have no runs and no dictionary helps. Each expression is timed under
an aggregate that reads every result. DuckDB holds the table in memory in its own format. A time is
that of the second run.
"""

import argparse
from collections.abc import Iterator
from functools import partial

import duckdb
import pyarrow as pa
from measure import answers_agree, markdown_table, time_call

import runfold as rf

COLUMNS = {
    "numbers": """
        (h % 2000000)::bigint - 1000000 as i, (h // 7 % 1000 + 1)::int as j,
        ((h // 11 % 10000000) / 100)::decimal(15,2) as m, (h // 13 % 1000000007) / 1013 as x""",
    "dates": """
        date '1990-01-01' + (h % 15000)::int as d, (h // 7 % 100)::int as j,
        make_timestamp((h // 11 % 1500000000000000)::bigint) as ts""",
    "strings": "'Item ' || md5(h::varchar)[:8 + (h % 24)::int] as s",
    "parsing": """
        (h % 100000000)::varchar as digits, ((h // 7 % 100000000) / 1000)::varchar as real,
        make_timestamp((h // 11 % 1500000000)::bigint * 1000000)::varchar as moment""",
}
# sum(...) unless the expression starts with "?", for a filter, or "$", for a string.
EXPRESSIONS = {
    "numbers": """
        i % 7; i // j; -i; abs(i); sign(i); least(i, j); nullif(j, 5); round(m, 1); floor(m)
        round(x); round(x, 2); ceil(x); abs(x); sqrt(x); ln(x); exp(x / 1e6); power(x, 1.5); x % 3
        i::int; i::double; m::double; m::int; m::decimal(18,4); x::bigint; x::decimal(15,2)
        $i::varchar; $m::varchar; $x::varchar; ?i is distinct from j; ?j in (3, 50, 700)
        ?j in (1, 4, 9, 16, 25, 36, 49, 64, 81, 100)
        ?x in (1, 4, 9, 16, 25, 36, 49, 64, 81, 100)""",
    "dates": """
        year(d); month(d); day(d); week(d); dayofweek(d); year(ts); hour(ts); epoch(ts); year(d + j)
        ?date_trunc('month', d) = d; ?date_trunc('hour', ts) < d; ?ts::date = d; ?last_day(d) = d
        ?ts + interval 1 month < d; ?ts + interval (j) hour < d; date_diff('month', d, ts)
        ?time_bucket(interval 5 minute, ts) < d; $d::varchar; $ts::varchar; $dayname(d)""",
    "strings": """
        length(s); strpos(s, 'ab'); $lower(s); $upper(s); $substring(s, 3, 6); $right(s, 4)
        $trim(s); $s || '!'; $replace(s, 'a', 'bb'); $split_part(s, ' ', 2); $lpad(s, 20, '.')
        ?s like 'Item a%'; ?s like '%ab'; ?s like '%abc%'; ?s like '%ab%cd%'; ?s like '%a_c%'
        ?s ilike '%ABC%'; ?s in ('Item 0', 'Item 12345678')
        ?s in ('Item 0123456789a', 'Item 123456789', 'Item 3', 'Item 45678901', 'Item c')""",
    "parsing": """
        digits::bigint; real::double; real::decimal(15,3); year(moment::date)
        hour(moment::timestamp)""",
}


def table_of(family: str, rows: int) -> str:
    return f"select {COLUMNS[family]} from (select hash(hash(range)) as h from range({rows}))"


def expressions_of(family: str) -> list[str]:
    return [text.strip() for text in EXPRESSIONS[family].strip().replace("\n", ";").split(";")]


def query_of(expression: str) -> str:
    if expression[0] == "?":
        return f"select count(*) from t where {expression[1:]}"
    if expression[0] == "$":
        return f"select sum(strlen({expression[1:]})) from t"
    return f"select sum({expression}) from t"


def measure(family: str, rows: int, register: bool) -> Iterator[list[object]]:
    duck, session = duckdb.connect(), rf.Session(threads=1)
    duck.execute(f"create table t as {table_of(family, rows)}")
    table: pa.Table = duck.table("t").to_arrow_table()
    (session.register if register else session.load)("t", table)
    duck.execute("set threads = 1")

    ours: list[list[tuple[object, ...]]] = []
    theirs: list[list[tuple[object, ...]]] = []

    def ask_runfold(sql: str) -> None:
        ours.append(session.query(sql).rows())

    def ask_duckdb(sql: str) -> None:
        theirs.append(duck.execute(sql).fetchall())

    for expression in expressions_of(family):
        sql = query_of(expression)
        a, b = (time_call(partial(ask, sql), 0, 1).median for ask in (ask_runfold, ask_duckdb))
        if not answers_agree(ours[-1], theirs[-1]):
            raise SystemExit(f"the answers differ: {sql}")
        yield ["`" + expression.lstrip("?$").replace("|", r"\|") + "`", a, b, b / a]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1 << 24)
    parser.add_argument("--only", nargs="+", choices=COLUMNS, default=list(COLUMNS))
    parser.add_argument("--register", action="store_true", help="instead of loading the table")
    arguments = parser.parse_args()
    for family in arguments.only:
        lines = list(measure(family, arguments.rows, arguments.register))
        print(markdown_table([family.title(), "Runfold, ms", "DuckDB, ms", "Ratio"], lines), "\n")


if __name__ == "__main__":
    main()
