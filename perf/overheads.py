"""What a query costs beside its work: a small query, a second thread, and runs that do not pay."""

import os
import subprocess
import tempfile
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from datasets import status_table
from measure import answers_agree, markdown_table, time_call
from workloads import STATUS_QUERIES

import runfold as rf


def small_queries() -> str:
    status = status_table(32, rows=1000)
    ours, theirs = rf.Session(), duckdb.connect()
    ours.load("status", status)
    theirs.from_arrow(status).create("status")

    def ask_runfold(sql: str) -> list[tuple[object, ...]]:
        return ours.query(sql).rows()

    def ask_duckdb(sql: str) -> Any:
        return theirs.execute(sql).fetchall()

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        ours.save("status", f"{folder}/status.arrow")
        for name, sql in STATUS_QUERIES.items():
            if not answers_agree(sorted(ask_runfold(sql)), sorted(ask_duckdb(sql))):
                raise SystemExit(f"the answers differ: {sql}")
            own, other = (
                time_call(partial(ask, sql)).median * 1e3 for ask in (ask_runfold, ask_duckdb)
            )
            command = [os.environ["RUNFOLD_BIN"], "query", "-t", folder, sql]
            process = time_call(partial(subprocess.run, command, check=True, capture_output=True))
            rows.append([name, own, other, other / own, process.median * 1e3])
    header = ["On 1,000 rows, µs", "Python", "DuckDB", "Ratio", "Command line, whole process"]
    return markdown_table(header, rows)


def second_thread() -> str:
    db = rf.Session(threads=2)
    db.load("status", status_table(1, rows=1 << 26))
    rows = []
    for name, sql in STATUS_QUERIES.items():
        one, two = (time_call(partial(db.query, sql, threads=n)).median for n in (1, 2))
        rows.append([name, one, two, one / two, db.query(sql).stats["peak_bytes"] >> 10])
    return markdown_table(
        ["On 2²⁶ flat rows, ms", "1 thread", "2 threads", "Gain", "Working set, KiB"], rows
    )


def runs_as_given() -> str:
    """Registered REE, against decoding each column at its scan."""
    rows = []
    for mean_run in (1, 2, 4, 8, 16, 64):
        flat = status_table(mean_run, rows=1 << 22)
        db = rf.Session(threads=1)
        db.register(
            "status", pa.table({name: pc.run_end_encode(flat[name]) for name in flat.column_names})
        )
        times = [
            [
                time_call(partial(db.query, sql, force_flat=decodes), 0.05).median
                for decodes in (False, True)
            ]
            for sql in STATUS_QUERIES.values()
        ]
        rows.append([f"L={mean_run}", *(given / decoded for given, decoded in times)])
    return markdown_table(["Time as given / decoded first", *STATUS_QUERIES], rows)


if __name__ == "__main__":
    print(small_queries(), second_thread(), runs_as_given(), sep="\n\n")
