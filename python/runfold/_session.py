"""Sessions: named tables, and the queries on them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, Unpack

from . import _native
from ._array import Array, pack, wrap
from ._arrow import ArrowData, check_options, import_stream, is_arrow
from ._errors import InvalidError, SourceError
from ._files import File, FileOptions, Path, file_settings, is_parquet, write
from ._query import QueryOptions, Result, Statement, query_settings

Encoding = Literal["flat", "dict", "ree", "ree-dict"]


class Session:
    """Any number of threads may use one session at once. Results outlive it."""

    def __init__(
        self,
        threads: int | None = None,
        memory_limit: int | None = None,
        *,
        allow_file_queries: bool = False,
        instruction_set: str | None = None,
        batch_entries: int | None = None,
        cache_limit: int | None = None,
    ) -> None:
        """By default a query has every core, and 80% of the machine's or container's memory."""
        self._threads = threads or 0
        self._session: object = _native.create_session(
            self._threads,
            memory_limit or 0,
            batch_entries or 0,
            instruction_set,
            allow_file_queries,
            cache_limit or 0,
        )

    def _open(self) -> object:
        if self._session is None:
            raise InvalidError("the session is closed")
        return self._session

    def close(self) -> None:
        """Lets go of the tables. Results and statements keep what they still need."""
        self._session = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Session({'closed' if self._session is None else ', '.join(self.tables())})"

    def register(self, name: str, data: ArrowData | Path, **options: Unpack[FileOptions]) -> None:
        """Makes Arrow data a table as it is: validated, not copied, encodings as given. Of a file,
        each column is read when a query first uses it."""
        if not isinstance(data, str | os.PathLike) or is_parquet(data):
            return _native.register(self._open(), name, _stream_of(data, options))
        if not os.path.exists(data):
            raise SourceError(f"{os.fspath(data)}: there is no such file")
        path = os.fsencode(os.path.abspath(data))
        _native.offer_file(self._open(), name, path, file_settings(options, self._threads))

    def load(
        self,
        name: str,
        data_or_path: ArrowData | Path,
        goal: Literal["scan", "random", "size"] = "scan",
        *,
        encodings: Mapping[str, Encoding] | None = None,
        min_saving: float | None = None,
        p95_budget_ns: float | None = None,
        consumer_lacks_runs: bool = False,
        consumer_lacks_dictionaries: bool = False,
        replay: str | None = None,
        progress: Callable[[int], object] | None = None,
        **options: Unpack[FileOptions],
    ) -> None:
        """Copies Arrow data or a file into a table, choosing each chunk's encoding for `goal`."""
        settings = (
            goal,
            min_saving or 0,
            p95_budget_ns or 0,
            consumer_lacks_runs,
            consumer_lacks_dictionaries,
            tuple((encodings or {}).items()),
            replay,
            progress,
        )
        if isinstance(data_or_path, str | os.PathLike) and not is_parquet(data_or_path):
            path, reading = os.fsencode(data_or_path), file_settings(options, self._threads)
            _native.load_file(self._open(), name, path, reading, settings)
        else:
            _native.load(self._open(), name, _stream_of(data_or_path, options), settings)

    def append(self, name: str, data: ArrowData | Path, **options: Unpack[FileOptions]) -> None:
        """Adds rows with the table's column names and types. A failure adds none."""
        _native.append(self._open(), name, _stream_of(data, options))

    def drop(self, name: str) -> None:
        _native.drop(self._open(), name)

    def tables(self) -> list[str]:
        return [name for name, _ in _native.list_names(self._open())]

    def columns(self, name: str) -> dict[str, str]:
        """The type of each column of a table."""
        return dict(_native.list_names(self._open(), name))

    def inspect(self, name: str) -> list[dict[str, Any]]:
        """A dict per column: name, encoding, rows, runs, bytes, reason and more."""
        return _native.inspect(self._open(), name)

    def decision_log(self, name: str) -> str:
        """Every choice of encoding for the table, with its reason. `load` can replay it."""
        return _native.decision_log(self._open(), name)

    def save(self, name: str, path: Path) -> None:
        """Writes a table to a file; as Arrow, each column is in its best encoding."""
        write(_Exported(self._open(), name), path)

    def take(
        self, name: str, positions: ArrowData | Iterable[int], columns: Iterable[str] | None = None
    ) -> Array:
        """The rows at `positions`, counting from 0, as a flat table."""
        names = None if columns is None else tuple(columns)
        stream = _native.take_rows(self._open(), name, _pack_positions(positions), names)
        return wrap(_native.from_stream(stream))

    def query(
        self, sql: str, parameters: Sequence[Any] = (), **options: Unpack[QueryOptions]
    ) -> Result:
        """Runs SQL, with values for its ? or $1. The result is flat unless `ree=True`, and is
        finished unless `stream=True`."""
        result = _native.query(self._open(), sql, query_settings(parameters, options))
        return Result(result, options)

    def prepare(self, sql: str) -> Statement:
        return Statement(self._open(), sql)

    def explain(
        self,
        sql: str,
        analyze: bool = False,
        parameters: Sequence[Any] = (),
        **options: Unpack[QueryOptions],
    ) -> str:
        """The plan. With `analyze` the query runs, and each operator tells what it did."""
        return self.prepare(sql).explain(analyze, parameters, **options)

    @property
    def memory_used(self) -> int:
        return _native.memory_use(self._open())[0]

    @property
    def memory_limit(self) -> int:
        return _native.memory_use(self._open())[1]


class _Exported:
    def __init__(self, session: object, name: str) -> None:
        self._table = session, name

    def __arrow_c_stream__(self) -> object:
        return _native.export_table(*self._table)


def _stream_of(data: ArrowData | Path, options: FileOptions) -> object:
    if isinstance(data, str | os.PathLike):
        return File(data, **options).__arrow_c_stream__()
    check_options(options, frozenset())
    return import_stream(data)


def _pack_positions(positions: Any) -> bytes:
    if is_arrow(positions):
        positions = Array(positions).to_list()
    try:
        buffer = memoryview(positions)
    except TypeError:
        return pack("q", positions)
    is_int64 = buffer.format in ("l", "q") and buffer.itemsize == 8
    return buffer.tobytes() if is_int64 else pack("q", buffer.tolist())
