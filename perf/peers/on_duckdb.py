"""DuckDB: tables in memory, which it keeps plain, and checkpointed, which it compresses."""

import tempfile

import duckdb
import pyarrow as pa

from . import Forms, Runner, Tables, few_strings


def load(path: str, tables: Tables, threads: int, enums: bool) -> Runner:
    db = duckdb.connect(path)
    for name, table in tables.items():
        db.register("source", table)
        casts = []
        for column in few_strings(table) if enums else []:
            db.execute(
                f"create type {column}_t as enum (select distinct {column} from source order by 1)"
            )
            casts.append(f"{column}::{column}_t as {column}")
        replace = f"replace ({', '.join(casts)})" if casts else ""
        db.execute(f"create table {name} as select * {replace} from source")
    db.unregister("source")
    db.execute(f"checkpoint; set threads = {threads}")
    return lambda _, sql: db.execute(sql).fetchall()


def forms(tables: Tables, threads: int) -> Forms:
    yield "in memory", load(":memory:", tables, threads, False)
    with tempfile.TemporaryDirectory() as folder:
        yield "checkpointed", load(f"{folder}/plain.db", tables, threads, False)
        if any(pa.string() in table.schema.types for table in tables.values()):
            yield "checkpointed, enums", load(f"{folder}/enums.db", tables, threads, True)
