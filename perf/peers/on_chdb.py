"""ClickHouse, embedded: Memory tables, and MergeTree tables, which can skip by min and max."""

import tempfile
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.feather
from chdb import session

from . import Forms, Tables, few_strings, for_floats, with_floats

TYPES = {
    "int32": "Int32",
    "int64": "Int64",
    "double": "Float64",
    "date32[day]": "Date",
    "string": "String",
}

# It builds on the right of each join and has no statistics here, so it is told a good order. Left
# to itself it takes seconds over Q5.
JOIN_ORDERS = {
    "customer, orders, lineitem\n": "lineitem, orders, customer\n",
    "customer, orders, lineitem, nation": "lineitem, orders, customer, nation",
    "customer, orders, lineitem, supplier": "lineitem, orders, customer, supplier",
}


def run(db: session.Session, in_order: bool, name: str, sql: str) -> Any:
    for written, better in JOIN_ORDERS.items():
        sql = sql.replace(written, better)
    fixed = (
        " settings query_plan_optimize_join_order_limit = 0" if in_order or name == "q05" else ""
    )
    return db.query(for_floats(sql) + fixed, "ArrowTable")


def create(db: session.Session, name: str, table: pa.Table, engine: str, folder: str) -> None:
    coded = few_strings(table)
    parts = [
        f"{f.name} {'LowCardinality(String)' if f.name in coded else TYPES[str(f.type)]}"
        for f in table.schema
    ]
    if engine != "Memory":
        dates = [f.name for f in table.schema if f.type == pa.date32()]
        parts = [f"{part} codec(none)" for part in parts]
        parts += [f"index {date}_range {date} type minmax granularity 1" for date in dates]
    pyarrow.feather.write_feather(table, f"{folder}/{name}.arrow", compression="uncompressed")
    db.query(f"create or replace table {name} ({', '.join(parts)}) engine = {engine}")
    db.query(f"insert into {name} select * from file('{folder}/{name}.arrow', Arrow)")
    if engine != "Memory":
        db.query(f"optimize table {name} final")


def forms(tables: Tables, threads: int) -> Forms:
    tables = with_floats(tables)
    with tempfile.TemporaryDirectory() as folder:
        db = session.Session(f"{folder}/db")
        db.query("create database bench engine = Atomic")
        db.query("use bench")
        # That cache remembers which rows a query's filter kept, which is a cached result.
        db.query(f"set max_threads = {threads}, use_query_condition_cache = 0")
        for engine in ("Memory", "MergeTree order by ()"):
            for name, table in tables.items():
                create(db, name, table, engine, folder)
            yield engine.split()[0], partial(run, db, False)
            if engine == "Memory" and "lineitem" in tables:
                yield "Memory, joined as written", partial(run, db, True)
        db.close()
