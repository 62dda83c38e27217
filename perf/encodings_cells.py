"""The cells of the encodings benchmark: columns of a type, a run length and a share of nulls."""

import itertools
from dataclasses import dataclass

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MANY = 1 << 30  # distinct values: nearly every run has its own

# The rows of each type are such that a flat column takes tens of milliseconds at most to scan.
ROWS = {"string": 1 << 20, "text": 1 << 19, "struct": 1 << 16}
NUMBER_ROWS = 1 << 22
LARGEST = {"bool": 1, "int8": 2**7 - 1, "int16": 2**15 - 1, "int32": 2**31 - 1}


@dataclass(frozen=True)
class Cell:
    """`mean_run` 0 is values that strictly alternate; below 0, runs of one length."""

    type: str
    distinct: int
    mean_run: float
    nulls: float = 0
    batch_entries: int = 0  # the default

    def __str__(self) -> str:
        distinct = "many" if self.distinct == MANY else self.distinct
        return f"{self.type}/{distinct}/run {self.mean_run:g}/{self.nulls:.0%} null"


def _values(type_name: str, numbers: np.ndarray) -> pa.Array:
    """Spreads numbers over the type's range, so that no narrower lane holds them."""
    spread = (numbers * 0x9E3779B1 + 12345) % (LARGEST.get(type_name, 2**40 - 1) + 1)
    if type_name == "float64":
        return pa.array(spread % 2**24 / 4)  # quarters add up exactly, in any order
    if type_name == "struct":
        return pa.StructArray.from_arrays(
            [pa.array(spread + i) for i in range(8)], list("abcdefgh")
        )
    if type_name in ("string", "text"):
        words = pa.array(spread % 10**10).cast(pa.string())
        return pc.utf8_rpad(words, 10 if type_name == "string" else 60, "x")
    return pa.array(spread).cast(pa.type_for_alias(type_name))


def _column(cell: Cell, rows: int, random: np.random.Generator) -> pa.Array:
    if cell.mean_run > 0:
        lengths = random.geometric(1 / cell.mean_run, int(rows / cell.mean_run * 1.1) + 200)
    else:
        lengths = np.full(rows, max(1, int(-cell.mean_run)))
    lengths = lengths[: np.searchsorted(np.cumsum(lengths), rows) + 1]
    lengths[-1] += rows - lengths.sum()
    runs = np.arange(len(lengths))
    if cell.distinct == MANY:
        values, picks = _values(cell.type, random.integers(0, MANY, len(runs))), runs
    else:
        values = _values(cell.type, np.arange(cell.distinct))
        is_in_turn = cell.distinct == 2 or cell.mean_run == 0
        picks = runs % cell.distinct if is_in_turn else random.integers(0, cell.distinct, len(runs))
    nulls = np.repeat(random.random(len(runs)) < cell.nulls, lengths) if cell.nulls else None
    return values.take(pa.array(np.repeat(picks, lengths), mask=nulls))


def with_neighbour(a: pa.Array, b: pa.Array) -> pa.Table:
    """`a` and `b` are the columns under test. `w` has no runs, and is always flat."""
    w = np.random.default_rng(0).integers(0, 10**6, len(a), dtype=np.int32)
    return pa.table({"a": a, "b": b, "w": w})


def cell_table(cell: Cell, seed: int, is_quick: bool) -> pa.Table:
    random = np.random.default_rng(seed)
    rows = 5000 if is_quick else ROWS.get(cell.type, NUMBER_ROWS)
    return with_neighbour(_column(cell, rows, random), _column(cell, rows, random))


KINDS = [
    ("bool", 2),
    ("int8", 16),
    ("int16", 16),
    ("int16", MANY),
    ("int32", 16),
    ("int32", MANY),
    ("int64", 16),
    ("int64", 2000),
    ("int64", MANY),
    ("float64", 16),
    ("float64", MANY),
    ("string", 16),
    ("string", 2000),
    ("string", MANY),
    ("text", MANY),
    ("struct", 16),
    ("struct", MANY),
]


def fitting_cells() -> list[Cell]:
    """The grid that sets the cost model."""
    grid = itertools.product(KINDS, (1, 3, 8, 24, 128, 1024))
    some = [("int8", 16), ("int64", MANY), ("float64", 16), ("string", 16), ("string", MANY)]
    return [
        *(Cell(*kind, run) for kind, run in grid),
        *(Cell(name, 2, 0) for name in ("int8", "int64", "string")),
        *(
            Cell(*kind, run, nulls)
            for kind in some
            for run, nulls in ((1, 0.5), (1, 0.98), (8, 0.5), (200, 0.1))
        ),
        *(Cell("int32", MANY, run, 0, size) for run in (4, 32) for size in (1024, 65536)),
    ]


def held_out_cells(seed: int, count: int = 80) -> list[Cell]:
    """Other run lengths, distinct counts, null ratios and batch sizes, drawn at random."""
    random = np.random.default_rng(seed)
    cells = []
    for _ in range(count):
        name = KINDS[random.integers(len(KINDS))][0]
        distinct = int(random.choice([5, 60, 400, 6000, MANY, MANY]))
        distinct = 2 if name == "bool" else min(distinct, 100) if name == "int8" else distinct
        run = round(float(np.exp(random.uniform(0, np.log(3000)))), 1)
        is_even = random.random() < 0.15
        nulls = float(random.choice([0, 0, 0.03, 0.3, 0.8]))
        size = int(random.choice([4096, 0, 0, 32768]))
        cells.append(Cell(name, distinct, -round(run) if is_even else run, nulls, size))
    return cells


def real_columns() -> dict[str, pa.Table]:
    """Each column of the real tables, beside itself rotated by a third."""
    tables = {}
    for name, table in datasets.real_tables().items():
        for field in table.column_names:
            a = table[field].combine_chunks()
            b = pa.concat_arrays([a[len(a) // 3 :], a[: len(a) // 3]])
            tables[f"{name}.{field}"] = with_neighbour(a, b)
    return tables
