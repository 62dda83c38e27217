"""Statements and their results."""

import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Unpack

from . import _native
from ._array import Array, values_of, wrap
from ._arrow import (
    FLAT,
    ArrowData,
    Consumer,
    adapt_stream,
    check_options,
    consumer,
    import_stream,
    view,
)
from ._errors import InvalidError, TypeMismatchError
from ._values import converter, scalar


class QueryOptions(Consumer, total=False):
    stream: bool
    force_flat: bool
    threads: int
    progress: Callable[[int, int], object]


class _Action(enum.IntEnum):
    EXECUTE = 0
    EXPLAIN = 1
    ANALYZE = 2
    PARTIAL = 3
    MERGE = 4


_DEFAULTS = ((), FLAT, False, False, 0, None)


def query_settings(parameters: Sequence[Any], options: QueryOptions) -> tuple[Any, ...]:
    if not isinstance(parameters, (tuple, list)):
        raise TypeMismatchError(f"parameters come in a list, not a {type(parameters).__name__}")
    if not parameters and not options:
        return _DEFAULTS
    check_options(options, QueryOptions.__optional_keys__)
    if options.get("stream") and options.get("progress"):
        raise InvalidError("a streaming result takes no progress callback: count its batches")
    return (
        tuple(map(scalar, parameters)),
        consumer(options),
        options.get("stream", False),
        options.get("force_flat", False),
        options.get("threads") or 0,
        options.get("progress"),
    )


class Result:
    """The rows of a query. They can be read many times, or once if the query streams."""

    __slots__ = ("_is_flat", "_result", "_streams")

    def __init__(self, result: object, options: QueryOptions) -> None:
        self._result = result
        self._streams = options.get("stream")
        self._is_flat = not (options.get("ree") or options.get("dictionaries"))

    def __arrow_c_schema__(self) -> object:
        return _native.result_schema(self._result)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        stream = _native.result_stream(self._result)
        return stream if self._streams else adapt_stream(stream, requested_schema)

    @property
    def columns(self) -> list[str]:
        return _native.schema_names(self.__arrow_c_schema__())

    @property
    def stats(self) -> dict[str, int]:
        """decodes, rows_decoded, bytes_decoded and peak_bytes, so far."""
        return _native.result_stats(self._result)

    @property
    def counters(self) -> dict[str, int]:
        """Finer counts that tell which paths ran."""
        return dict(_native.result_counters(self._result))

    def __len__(self) -> int:
        if self._streams:
            raise TypeMismatchError("a streaming result does not know its length")
        return _native.result_row_count(self._result)

    def rows(self) -> list[tuple[Any, ...]]:
        """Every row, as a tuple of Python objects."""
        stream = _native.result_stream(self._result)
        if self._is_flat and not self._streams:
            return _native.stream_values(stream, converter, True)
        return values_of(_native.from_stream(stream), as_tuples=True)

    def scalar(self) -> Any:
        """The value of a result that has one row and one column."""
        if self._streams or len(self) == 1:
            rows = self.rows()
            if len(rows) == 1 and len(rows[0]) == 1:
                return rows[0][0]
        shape = f"{_native.result_row_count(self._result)} rows and {len(self.columns)} columns"
        raise InvalidError(f"the result is not one value: it has {shape}")

    def batches(self) -> Iterator[Array]:
        """The record batches, one at a time."""
        stream = _native.result_stream(self._result)
        while (batch := _native.result_next(self._result, stream)) is not None:
            yield wrap(_native.from_array(self.__arrow_c_schema__(), batch))

    def __repr__(self) -> str:
        if self._streams:
            return f"Result(streaming: {', '.join(self.columns)})"
        return _native.result_plan(self._result) or view(self.__arrow_c_stream__())


class Statement:
    """Parsed SQL. Each execution plans anew, for the tables and parameters of that moment."""

    def __init__(self, session: object, sql: str) -> None:
        self._prepared = _native.prepare(session, sql)
        self._session = session

    @property
    def parameter_count(self) -> int:
        return _native.parameter_count(self._prepared)

    def _run(self, parameters: Sequence[Any], options: QueryOptions, *how: Any) -> Result:
        settings = query_settings(parameters, options)
        return Result(_native.execute(self._prepared, settings, *how), options)

    def execute(self, parameters: Sequence[Any] = (), **options: Unpack[QueryOptions]) -> Result:
        """As Session.query."""
        return self._run(parameters, options, _Action.EXECUTE)

    def explain(
        self, analyze: bool = False, parameters: Sequence[Any] = (), **options: Unpack[QueryOptions]
    ) -> str:
        """As Session.explain."""
        result = self._run(parameters, options, _Action.ANALYZE if analyze else _Action.EXPLAIN)
        return _native.result_plan(result._result) or ""

    def partial(
        self, split: str, parameters: Sequence[Any] = (), **options: Unpack[QueryOptions]
    ) -> Result:
        """The states of the groups in this session's part of the table `split`."""
        return self._run(parameters, options, _Action.PARTIAL, split)

    def merge(
        self,
        split: str,
        states: ArrowData,
        parameters: Sequence[Any] = (),
        **options: Unpack[QueryOptions],
    ) -> Result:
        """The answer, from the states of all parts. Here `split` needs columns but no rows."""
        return self._run(parameters, options, _Action.MERGE, split, import_stream(states))
