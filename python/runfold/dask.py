"""An aggregating query over a table that is split into many files, on a Dask cluster.

    files:    part 0        part 1        part 2       small tables: sent to every worker
                 |             |             |
    workers:  partial       partial       partial      filter, join, aggregate
                 +-------------+-------------+         the states of the groups, as Arrow IPC
    client:                  merge                     combine, then HAVING, ORDER BY and LIMIT

A query without an aggregate sends back the rows that it keeps. All that travels keeps its runs.
Every task can be computed again from what the scheduler holds, so a lost worker costs only time.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from ._arrow import ArrowData, Consumer, check_options
from ._errors import InvalidError, TypeMismatchError, UnsupportedError
from ._files import File, FileOptions, Path, to_bytes
from ._session import Session

if TYPE_CHECKING:
    from distributed import Client

    from ._query import Result

__all__ = ["query"]


@dataclass(frozen=True)
class _Job:
    sql: str
    parameters: Sequence[Any]
    split: str
    file_options: FileOptions
    memory_limit: int | None

    def session(self, tables: Mapping[str, bytes], part: str | None = None) -> Session:
        # Dask runs a task on each of a worker's threads already.
        db = Session(threads=1 if part else None, memory_limit=self.memory_limit)
        for name, contents in tables.items():
            db.register(name, File(contents))
        if part:
            db.register(self.split, part, **self.file_options)
        return db


def query(
    client: Client,
    sql: str,
    split: str,
    files: Iterable[Path],
    tables: Mapping[str, ArrowData | Path] | None = None,
    parameters: Sequence[Any] = (),
    *,
    file_options: FileOptions | None = None,
    memory_limit: int | None = None,
    **consumer: Unpack[Consumer],
) -> Result:
    """Runs `sql` with the table `split` made of `files`, which the workers read.

    `tables` are read here and sent whole. `memory_limit` holds for each task, and for the merge.
    A query that cannot be split raises UnsupportedError, with the reason, before the work starts.
    """
    check_options(consumer, Consumer.__optional_keys__)
    paths = (
        [] if isinstance(files, str | os.PathLike) else [os.path.abspath(path) for path in files]
    )
    if not paths:
        raise InvalidError(f"the table {split} needs a list of one or more files")
    if split.lower() in map(str.lower, tables or {}):
        raise InvalidError(f"the table {split} is given both split and whole")
    job = _Job(sql, parameters, split, file_options or {}, memory_limit)
    whole = {
        name: to_bytes(File(data) if isinstance(data, str | os.PathLike) else data)
        for name, data in (tables or {}).items()
    }
    types, empty = client.submit(_describe, job, paths[0], pure=False).result()
    statement = job.session({**whole, split: empty}).prepare(sql)
    statement.partial(split, parameters)

    # The result of a task, unlike scattered data, outlives the workers that hold it.
    sent = client.submit(dict, whole, pure=False)
    tasks = client.map(_partial, paths, job=job, tables=sent, types=types, pure=False)
    try:
        parts = client.gather(tasks)
    finally:
        client.cancel([*tasks, sent])
    return statement.merge(split, _chain(parts, memory_limit), parameters, **consumer)


def _chain(parts: Sequence[bytes], memory_limit: int | None) -> Result:
    """One stream of all parts, which may differ in their encodings."""
    db = Session(memory_limit=memory_limit)
    db.register("states", File(parts[0]))
    for part in parts[1:]:
        db.append("states", File(part))
    return db.query("select * from states", ree=True, stream=True)


def _describe(job: _Job, path: str) -> tuple[dict[str, str], bytes]:
    """The types of a part, and a table without rows that has its readable columns."""
    db = job.session({}, path)
    types = db.columns(job.split)

    def no_rows(names: Iterable[str]) -> Result:
        return db.query(f"select {', '.join(map(_quote, names))} from {_quote(job.split)} limit 0")

    def is_readable(name: str) -> bool:
        try:
            no_rows([name])
        except UnsupportedError:
            return False
        return True

    return types, to_bytes(no_rows(filter(is_readable, types)))


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _partial(path: str, job: _Job, tables: Mapping[str, bytes], types: dict[str, str]) -> bytes:
    db = job.session(tables, path)
    found = db.columns(job.split)
    for name, expected in types.items():
        if found.get(name) != expected:
            raise TypeMismatchError(
                f"{path}: column {name} is {found.get(name, 'missing')}, but {expected} in the "
                "first file; for text files, set the types in file_options"
            )
    return to_bytes(db.prepare(job.sql).partial(job.split, job.parameters, ree=True))
