"""The engines under test. Each module has `forms(tables, threads)`, which loads the tables in each
form that might be the engine's best, one after the other, and yields a way to run queries on it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

Tables = dict[str, pa.Table]
Rows = Sequence[Sequence[Any]]
# Takes a query's name and SQL, and gives the fetched result: rows, or anything that Arrow reads.
Runner = Callable[[str, str], Any]
Forms = Iterator[tuple[str, Runner]]

PEERS = {
    "DuckDB": "duckdb",
    "Polars": "polars",
    "Arrow C++": "pyarrow",
    "DataFusion": "datafusion",
    "ClickHouse": "chdb",
    "Vortex": "vortex",
}

# For the peers without SQL: the brand, containers, greatest size and least quantity in TPC-H Q19.
Q19_CASES = [
    ("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 5, 1),
    ("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10),
    ("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 15, 20),
]


class CannotRun(Exception):
    """The engine lacks what a query needs."""


def with_floats(tables: Tables) -> Tables:
    """Most peers are faster on floats than on decimals. Rounding gives the nearest float."""

    def convert(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_decimal(column.type):
            return column
        return pc.round(column.cast(pa.float64()), column.type.scale)

    return {
        name: pa.table([convert(column) for column in table.columns], table.column_names)
        for name, table in tables.items()
    }


def for_floats(sql: str) -> str:
    """In floats, 0.06 + 0.01 is less than 0.07."""
    return sql.replace("0.06 - 0.01", "0.05").replace("0.06 + 0.01", "0.07")


def few_strings(table: pa.Table) -> list[str]:
    """The string columns that repeat enough to be worth a dictionary."""
    return [
        field.name
        for field in table.schema
        if field.type == pa.string() and len(table[field.name].unique()) * 100 < table.num_rows
    ]


def with_dictionaries(tables: Tables) -> Tables:
    def convert(table: pa.Table) -> pa.Table:
        for name in few_strings(table):
            coded = table[name].dictionary_encode().unify_dictionaries()
            table = table.set_column(table.column_names.index(name), name, coded)
        return table

    return {name: convert(table) for name, table in tables.items()}
