"""Loading CSV and .tbl files, beside DuckDB, Polars and pyarrow.

Every engine reads the whole file into memory, from the page cache, in a process that has as many
cores as threads. For .tbl each is given the schema; for CSV each finds the types. Runfold is timed
twice: `read` gives Arrow record batches, as Polars and pyarrow do, and `load` also encodes them.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
from datasets import CACHE, SHARED, status_table, tpch_folder
from measure import answers_agree, markdown_table, time_call

OURS = ("read", "load")
PEERS = ("duckdb", "polars", "pyarrow")
CHECKED_COLUMN = {
    "lineitem.tbl": "l_extendedprice",
    "orders.csv": "o_totalprice",
    "status.csv": "reading",
    "floats.csv": "x0",
    "flights.csv": "dep_delay",
}

# What to time, and how to get an Arrow table from its result.
Loader = tuple[Callable[[], Any], Callable[[Any], pa.Table]]


def read_with_runfold(path: Path) -> pa.Table:
    import runfold as rf

    return pa.table(rf.File(path))


def tbl_schema(path: Path) -> pa.Schema:
    """With a last column for the empty field after each row's last bar."""
    import runfold as rf

    return pa.RecordBatchReader.from_stream(rf.File(path)).schema.append(pa.field("_", pa.string()))


def loader(engine: str, path: Path, threads: int) -> Loader:
    schema = tbl_schema(path) if path.suffix == ".tbl" else None
    if engine == "read":
        return lambda: read_with_runfold(path), lambda table: table
    if engine == "load":
        import runfold as rf

        db = rf.Session(threads=threads)
        checked = f"select {CHECKED_COLUMN[path.name]} from t"
        return lambda: db.load("t", path), lambda _: pa.table(db.query(checked))
    if engine == "duckdb":
        import duckdb

        connection = duckdb.connect(config={"threads": threads})
        options = "nullstr = 'NA'"
        if schema:
            empty = connection.from_arrow(schema.empty_table())
            columns = dict(zip(empty.columns, map(str, empty.types), strict=True))
            options = f"delim = '|', header = false, auto_detect = false, columns = {columns}"
        sql = f"create or replace table t as from read_csv('{path}', {options})"
        return lambda: connection.execute(sql), lambda _: pa.table(connection.table("t"))
    return (
        polars_loader(path, schema) if engine == "polars" else pyarrow_loader(path, schema, threads)
    )


def polars_loader(path: Path, schema: pa.Schema | None) -> Loader:
    import polars as pl

    options: dict[str, Any] = {"try_parse_dates": True}
    if path.name == "flights.csv":
        options["null_values"] = "NA"
    if schema:  # floats are its fastest form of the decimals
        types = pl.DataFrame(schema.empty_table()).cast({pl.Decimal: pl.Float64}).schema
        options = {"separator": "|", "has_header": False, "quote_char": None, "schema": types}
    return lambda: pl.read_csv(path, **options), lambda frame: frame.to_arrow()


def pyarrow_loader(path: Path, schema: pa.Schema | None, threads: int) -> Loader:
    pa.set_cpu_count(threads)
    read = pyarrow.csv.ReadOptions(use_threads=threads > 1, column_names=schema and schema.names)
    parse = pyarrow.csv.ParseOptions(delimiter="|", quote_char=False) if schema else None
    convert = pyarrow.csv.ConvertOptions(column_types=schema)
    return lambda: pyarrow.csv.read_csv(path, read, parse, convert), lambda table: table


def measure_one(engine: str, path: Path, threads: int) -> tuple[float, int, float]:
    """Milliseconds, the rows and the sum of one column."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    load, to_arrow = loader(engine, path, threads)
    milliseconds = time_call(load, least=3).median
    column = to_arrow(load())[CHECKED_COLUMN[path.name]]
    return milliseconds, len(column), float(pyarrow.compute.sum(column).as_py())


def prepare(scale: float) -> list[Path]:
    """The files, of which orders.csv has every string in quotes."""
    tpch, folder, rows = tpch_folder(scale), CACHE / f"text-{scale:g}", int(scale * 10**7)
    random = np.random.default_rng(1)
    tables: dict[str, Callable[[], pa.Table]] = {
        "orders.csv": lambda: read_with_runfold(tpch / "orders.tbl"),
        "status.csv": lambda: status_table(32, 2 * rows),
        "floats.csv": lambda: pa.table({f"x{i}": random.normal(size=rows // 4) for i in range(8)}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in tables.items():
        if not (folder / name).exists():
            pyarrow.csv.write_csv(make(), folder / "partial")
            (folder / "partial").rename(folder / name)
    paths = [tpch / "lineitem.tbl", *(folder / name for name in tables)]
    flights = SHARED / "real/nycflights13/flights.csv.gz"
    if flights.exists():
        paths.append(folder / "flights.csv")
        paths[-1].write_bytes(gzip.decompress(flights.read_bytes()))
    return paths


def compare(path: Path, threads: int) -> list[object]:
    results = {}
    for engine in OURS + PEERS:
        command = [sys.executable, __file__, "--one", engine, str(path), "--threads", str(threads)]
        environment = {**os.environ, "POLARS_MAX_THREADS": str(threads)}
        results[engine] = json.loads(subprocess.check_output(command, env=environment))
        if not answers_agree([results[engine][1:]], [results["read"][1:]]):
            sys.exit(f"{path.name}: the rows and sums differ: {results}")
    best = min(results[peer][0] for peer in PEERS)
    times = [result[0] for result in results.values()]
    ratios = [best / results[ours][0] for ours in OURS]
    return [path.name, path.stat().st_size >> 20, threads, *times, *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.1, help="of TPC-H; the others follow")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", nargs="*", help="names of files")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        engine, path = arguments.one
        print(json.dumps(measure_one(engine, Path(path), arguments.threads[0])))
        return
    paths = [
        p for p in prepare(arguments.scale) if arguments.only is None or p.name in arguments.only
    ]
    header = ["File", "MiB", "Threads", *(f"{e}, ms" for e in OURS + PEERS)]
    rows = [compare(path, threads) for threads in arguments.threads for path in paths]
    print(markdown_table([*header, *(f"Ratio, {e}" for e in OURS)], rows))


if __name__ == "__main__":
    main()
