"""Queries that nothing was tuned for, beside DuckDB on one thread: many types, nulls, slices, small
batches and the real tables. `load` is set against DuckDB's own table, and `register` against
DuckDB reading the same Arrow memory.
"""

import argparse
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa
from datasets import real_tables
from measure import answers_agree, figure, markdown_table, time_call

import runfold as rf

MIXED = """
select (h % 16)::int as small, (h // 3 % 16)::bigint * 1000003 as sparse,
       (h // 5 % 100000)::int as key, (h // 7 % 2000000)::bigint - 1000000 as i,
       case when h // 11 % 5 > 0 then (h // 13 % 1000)::int end as maybe,
       (h // 17 % 1000000007) / 1013 as x, ((h // 19 % 10000000) / 100)::decimal(15,2) as money,
       'city ' || (h // 23 % 200) as city, 'user' || (h // 29 % 100000000) as name,
       date '2000-01-01' + (range // 5000)::int as day, h // 31 % 3 = 0 as flag
from (select range, hash(range) as h from range(?))
"""
QUERIES = {
    "t": """
        select count(*) from t where i between 0 and 500000 and small <> 3
        select count(*) from t where x < 300000 or flag
        select count(*) from t where name < 'user3' and city = 'city 7'
        select count(maybe), sum(maybe), avg(maybe) from t where maybe is null or maybe > 100
        select min(i), max(i), min(day), max(money) from t
        select sum(x), avg(x), min(x), max(x) from t
        select min(name), max(city) from t
        select sum(money * (1 - money / 1000000)), sum(money * small) from t
        select sum(case when small < 4 then i when flag then -i else coalesce(maybe, 0) end) from t
        select small, count(*), sum(money), avg(x) from t group by 1 order by 1
        select sparse, sum(i), max(x) from t group by 1 order by 1
        select city, flag, count(maybe), min(i) from t group by 1, 2 order by 1, 2
        select day, sum(maybe) from t where flag group by 1 order by 1 limit 5
        select max(n), count(*) from (select key, sum(i) as n from t group by 1)
        select count(distinct city), count(distinct key) from t
        select i, name from t where maybe = 7 order by i, name limit 10
        select sum(i) from (select i from t where flag limit 5000000 offset 100)""",
    "flights": """
        select carrier, count(*), avg(arr_delay) from flights group by 1 order by 1
        select month, day, sum(distance) from flights where origin = 'JFK' group by all order by all
        select count(*), max(dep_delay) from flights where month = 7 and dest in ('LAX', 'SFO')
        select count(distinct tailnum) from flights where dep_delay > 60""",
    "weather": """
        select origin, month, avg(temp), max(wind_speed) from weather group by 1, 2 order by 1, 2
        select count(*) from weather where precip > 0 and visib < 5""",
    "hospitals": """
        select dep, max(hosp), sum(rea) from hospitals where sexe = 0 group by 1 order by 1
        select jour, sum(dc) from hospitals group by 1 order by 1""",
}


def queries_of(table: str) -> list[str]:
    return [sql.strip() for sql in QUERIES[table].strip().splitlines()]


def cases(rows: int) -> Iterator[tuple[str, str, pa.Table]]:
    """A title, a table's name and the table."""
    mixed = duckdb.sql(MIXED, params=[rows]).to_arrow_table()
    yield f"{rows:,} rows", "t", mixed
    yield "1,000 rows", "t", mixed.slice(0, 1000)
    pieces = mixed.slice(37, min(rows - 37, 1 << 20)).to_batches(500)
    yield "slices of 500 rows", "t", pa.Table.from_batches(pieces)
    for name, table in real_tables().items():
        yield name, name, table


def compare(name: str, table: pa.Table, how: str) -> Iterator[tuple[float, float, str]]:
    """The ratio, Runfold's time and the SQL of each query."""
    ours, theirs = rf.Session(threads=1), duckdb.connect(config={"threads": 1})
    getattr(ours, how)(name, table)
    theirs.register(name if how == "register" else "source", table)
    if how == "load":
        theirs.execute(f"create table {name} as from source")

    def ask_duckdb(sql: str) -> Any:
        return theirs.execute(sql).fetchall()

    for sql in queries_of(name):
        if not answers_agree(ours.query(sql).rows(), ask_duckdb(sql)):
            raise SystemExit(f"the answers differ: {sql}")
        own, other = (
            time_call(partial(ask, sql), 0.03, 3).median for ask in (ours.query, ask_duckdb)
        )
        yield other / own, own, sql


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1 << 24)
    parser.add_argument("--each", action="store_true", help="also print every query")
    options = parser.parse_args()
    rows = []
    for title, name, table in cases(options.rows):
        for how in ("load", "register"):
            found = list(compare(name, table, how))
            for ratio, time, sql in found if options.each else []:
                print(f"{title}, {how}: {figure(ratio)}x, {figure(time)} ms, {sql}", flush=True)
            worst, _, sql = min(found)
            mean = statistics.geometric_mean(ratio for ratio, _, _ in found)
            rows.append([title, how, len(found), mean, worst, f"`{sql}`"])
    print(markdown_table(["Table", "By", "Queries", "Mean ratio", "Lowest", "For"], rows))


if __name__ == "__main__":
    main()
