"""How time and memory grow with long lists, wide tables and tiny batches, at ten times the size.

A growth near 10 is in proportion. Somewhat more is the price of leaving the caches.
"""

import argparse
from collections.abc import Callable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from measure import markdown_table, time_call

import runfold as rf

ROWS = 1000
# Makes what to time, for a size. A query gives its peak memory too.
Case = Callable[[int], Callable[[], object]]


def wide_table(columns: int, in_runs: bool = False) -> pa.Table:
    column = pa.array([row // 10 for row in range(100)])
    return pa.table(
        {f"c{i}": pc.run_end_encode(column) if in_runs else column for i in range(columns)}
    )


def tiny_batches(count: int) -> pa.Table:
    return pa.Table.from_batches(pa.table({"x": range(3 * count)}).to_batches(3))


def query(table: pa.Table, sql: str) -> Callable[[], object]:
    db = rf.Session(threads=1)
    db.register("t", table)
    return partial(db.query, sql)


def listed(template: str, separator: str, count: int) -> str:
    return separator.join(template.format(i=i, sparse=i * 1009) for i in range(count))


def on_rows(sql: str, item: str, separator: str) -> Case:
    table = pa.table({"x": range(ROWS), "s": [str(row) for row in range(ROWS)]})
    return lambda n: query(table, sql.format(listed(item, separator, n)))


def on_columns(sql: str, item: str, separator: str = ", ", in_runs: bool = False) -> Case:
    return lambda n: query(wide_table(n, in_runs), sql.format(listed(item, separator, n)))


def intake(how: str, make: Callable[[int], pa.Table]) -> Case:
    return lambda n: partial(getattr(rf.Session(threads=1), how), "t", make(n))


CASES: dict[str, tuple[int, Case]] = {
    "IN list of numbers": (
        10000,
        on_rows("select count(*) from t where x in ({})", "{sparse}", ","),
    ),
    "IN list of strings": (10000, on_rows("select count(*) from t where s in ({})", "'{i}'", ",")),
    "OR chain": (2000, on_rows("select count(*) from t where {}", "x = {sparse}", " or ")),
    "AND chain": (2000, on_rows("select count(*) from t where {}", "x <> {sparse}", " and ")),
    "CASE arms": (1000, on_rows("select sum(case {} end) from t", "when x = {i} then {i}", " ")),
    "columns, register": (2000, intake("register", wide_table)),
    "columns, load": (2000, intake("load", wide_table)),
    "columns, select": (2000, on_columns("select {} from t", "c{i}")),
    "columns in runs, select": (2000, on_columns("select {} from t", "c{i}", in_runs=True)),
    "columns, sums": (2000, on_columns("select {} from t", "sum(c{i})")),
    "columns, GROUP BY": (500, on_columns("select count(*) from t group by {}", "c{i}")),
    "columns in runs, GROUP BY": (
        500,
        on_columns("select count(*) from t group by {}", "c{i}", in_runs=True),
    ),
    "columns, ORDER BY": (500, on_columns("select c0 from t order by {}", "c{i}")),
    "batches of 3 rows, register": (10000, intake("register", tiny_batches)),
    "batches of 3 rows, load": (10000, intake("load", tiny_batches)),
    "batches of 3 rows, query": (
        10000,
        lambda n: query(tiny_batches(n), "select x from t order by -x"),
    ),
}


def measure(name: str) -> list[object]:
    size, case = CASES[name]
    calls = [case(size), case(10 * size)]
    small, large = (time_call(call, 0.1, 3).median for call in calls)
    peaks = [r.stats["peak_bytes"] for r in (call() for call in calls) if isinstance(r, rf.Result)]
    return [name, f"{size:,}", small, large, large / small, peaks[1] / peaks[0] if peaks else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the cases whose names contain this")
    only = parser.parse_args().only
    header = ["Case", "Size", "ms", "At ten times, ms", "Growth of time", "Growth of memory"]
    print(markdown_table(header, [measure(name) for name in CASES if only in name]))


if __name__ == "__main__":
    main()
