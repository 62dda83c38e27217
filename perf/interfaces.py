"""The queries of the operators, functions and wide suites through C, Python and the command line.

All three read the same mapped Arrow files on one thread. C and Python have registered them already.
The command line is a whole process, which also maps and validates the columns and prints CSV.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import functions
import operators
import pyarrow as pa
import wide
from measure import markdown_table, time_call

import runfold as rf

COMMAND = Path(os.environ["RUNFOLD_BIN"])
# A name, the SQL that makes each table, and the queries.
Suite = tuple[str, dict[str, str], list[str]]


def suites(rows: int) -> Iterator[Suite]:
    tables = {name: sql.format(rows=rows) for name, sql in operators.TABLES.items()}
    yield "operators", tables, list(operators.CASES.values())
    for family in functions.COLUMNS:
        queries = list(map(functions.query_of, functions.expressions_of(family)))
        yield f"functions, {family}", {"t": functions.table_of(family, rows)}, queries
    yield "wide", {"t": wide.MIXED.replace("?", str(rows))}, wide.queries_of("t")


def times_of(files: dict[str, Path], queries: list[str]) -> list[tuple[float, float, float]]:
    """Milliseconds through C, Python and the command line."""
    named = [f"{name}={path}" for name, path in files.items()]
    in_c = subprocess.check_output(
        [COMMAND.parent.parent / "perf" / "perf_queries", *named],
        input="\n".join(queries),
        text=True,
    )
    db = rf.Session(threads=1)
    for name, path in files.items():
        db.register(name, rf.File(path))
    command = [str(COMMAND), "query", "-q", "--threads=1", "--format=csv"]
    command += [word for table in named for word in ("-t", table)]
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    return [
        (
            float(c),
            time_call(partial(db.query, sql), 0.03, 2).median,
            time_call(partial(run, [*command, sql]), 0, 1).median,
        )
        for c, sql in zip(in_c.split(), queries, strict=True)
    ]


def measure(suite: Suite, rows: int, each: bool) -> list[object]:
    name, tables, queries = suite
    with tempfile.TemporaryDirectory() as folder:
        files = {table: Path(folder) / f"{table}.arrow" for table in tables}
        for table, path in files.items():
            batches = duckdb.sql(tables[table]).to_arrow_reader()
            with pa.ipc.new_file(path, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        times = times_of(files, queries)
    if each:
        print(
            markdown_table(
                ["C", "Python", "Command line", "Query"],
                ([*t, q] for t, q in zip(times, queries, strict=True)),
            )
        )
    means = [statistics.geometric_mean(column) for column in zip(*times, strict=True)]
    return [name, f"{rows:,}", len(queries), *means, max(python / c for c, python, _ in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1 << 24])
    parser.add_argument("--each", action="store_true", help="also print every query")
    options = parser.parse_args()
    header = [
        "Suite",
        "Rows",
        "Queries",
        "C, ms",
        "Python, ms",
        "Command line, ms",
        "Python / C, worst",
    ]
    lines = [measure(suite, rows, options.each) for rows in options.rows for suite in suites(rows)]
    print(markdown_table(header, lines))


if __name__ == "__main__":
    main()
