"""The data of the benchmarks, as flat Arrow tables. Generated files are kept between runs."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("RUNFOLD_TEST_DATA", ROOT.parent / "shared")) / "data"
CACHE = Path(os.environ.get("RUNFOLD_BENCH_DATA", ROOT / "build" / "bench-data"))

TPCH_TABLES = ("region", "nation", "supplier", "customer", "part", "orders", "lineitem")
LINEITEM_ORDER = ("l_returnflag", "l_linestatus", "l_shipdate", "l_discount", "l_quantity")


def in_runs(
    random: np.random.Generator, rows: int, mean_run: float, below: int
) -> npt.NDArray[np.int64]:
    """Random values below `below`, repeated in runs of geometrically distributed lengths."""
    run_of_row = np.cumsum(random.random(rows) < 1 / mean_run)
    values: npt.NDArray[np.int64] = random.integers(0, below, run_of_row[-1] + 1)[run_of_row]
    return values


def status_table(mean_run: float, rows: int = 1 << 24, seed: int = 1) -> pa.Table:
    """`state` and `level` have independent runs. `reading` has none."""
    random = np.random.default_rng(seed)
    return pa.table(
        {
            "state": in_runs(random, rows, mean_run, 16).astype(np.int32),
            "level": in_runs(random, rows, mean_run, 10**6),
            "reading": random.integers(0, 10**6, rows),
        }
    )


def _generate_tpch(scale: float, form: str) -> Path:
    folder = CACHE / f"tpch-{scale:g}-{form}"
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        partial.mkdir(parents=True, exist_ok=True)
        generator = Path(sys.executable).with_name("tpchgen-cli")
        command = [str(generator), form, "-s", f"{scale:g}", "--output-dir", str(partial)]
        subprocess.run(command, check=True, capture_output=True)
        partial.rename(folder)
    return folder


def tpch_folder(scale: float = 1) -> Path:
    """A folder of `.tbl` files."""
    return _generate_tpch(scale, "tbl")


def tpch_tables(scale: float = 1, is_sorted: bool = False) -> dict[str, pa.Table]:
    """In `dbgen` order, or with `lineitem` sorted by LINEITEM_ORDER. Memory-mapped."""
    return {
        name: _tpch_table(scale, name, is_sorted and name == "lineitem") for name in TPCH_TABLES
    }


def _tpch_table(scale: float, name: str, is_sorted: bool) -> pa.Table:
    path = CACHE / f"tpch-{scale:g}-{name}{'-sorted' * is_sorted}.arrow"
    if not path.exists():
        table = pyarrow.parquet.read_table(_generate_tpch(scale, "parquet") / f"{name}.parquet")
        fields = [
            (f.name, pa.string() if f.type == pa.string_view() else f.type) for f in table.schema
        ]
        table = table.cast(pa.schema(fields))
        if is_sorted:
            table = table.sort_by([(column, "ascending") for column in LINEITEM_ORDER])
        partial = path.with_suffix(".partial")
        with pa.ipc.new_file(partial, table.schema) as writer:
            writer.write_table(table.combine_chunks(), max_chunksize=1 << 20)
        partial.rename(path)
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def real_tables() -> dict[str, pa.Table]:
    """New York flights and weather, and French hospital counts; empty if the files are absent."""
    files = {
        "flights": ("nycflights13/flights.csv.gz", ","),
        "weather": ("nycflights13/weather.csv", ","),
        "hospitals": ("fr_covid_hospit/covid_hospit.csv", ";"),
    }
    return {
        name: pyarrow.csv.read_csv(
            SHARED / "real" / path,
            parse_options=pyarrow.csv.ParseOptions(delimiter=separator),
            convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True),
        )
        for name, (path, separator) in files.items()
        if (SHARED / "real" / path).exists()
    }
