"""DataFusion: SQL over Arrow batches in memory, a partition for each thread."""

import datafusion
import pyarrow as pa

from . import Forms, Runner, Tables, for_floats, with_dictionaries, with_floats


def load(tables: Tables, threads: int) -> Runner:
    db = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for name, table in tables.items():
        views = [
            (f.name, pa.string_view() if f.type == pa.string() else f.type) for f in table.schema
        ]
        batches = table.cast(pa.schema(views)).to_batches(8192)
        db.register_record_batches(
            name, [batches[i::threads] for i in range(min(threads, len(batches)))]
        )
    return lambda _, sql: db.sql(for_floats(sql)).to_arrow_table()


def forms(tables: Tables, threads: int) -> Forms:
    yield "floats", load(with_floats(tables), threads)
    if "lineitem" in tables:
        yield "floats, dictionaries", load(with_dictionaries(with_floats(tables)), threads)
