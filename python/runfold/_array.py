"""Runfold's own array: validated once, so that kernels can be chained for free."""

import array as _buffers
from collections.abc import Iterator, Sequence
from typing import Any, SupportsIndex

from . import _native
from ._arrow import FLAT, ArrowData, import_series, is_arrow, view
from ._errors import Error, InvalidError, RangeError, TypeMismatchError
from ._values import converter

_SHOWN = 10
_RUNS_AT_ONCE = 4096


class Array:
    """An immutable Arrow array in any encoding. A table is an array of structs."""

    __slots__ = ("_series",)

    def __init__(self, data: ArrowData | Sequence[float]) -> None:
        """Validates Arrow data, without a copy, or copies a sequence of ints or of floats."""
        self._series = series_of(data)

    def _as_requested(self, schema: object) -> object:
        return self._series if schema is None else _native.adapt(self._series, FLAT, schema)

    def __arrow_c_schema__(self) -> object:
        return _native.to_array(self._series, False)[0]

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return _native.to_array(self._as_requested(requested_schema), True)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.to_stream(self._as_requested(requested_schema))

    @property
    def info(self) -> dict[str, Any]:
        """Its type, encoding and size, and what the kernel that made it did."""
        return _native.describe(self._series)

    def __len__(self) -> int:
        return int(self.info["rows"])

    def __getitem__(self, row: SupportsIndex) -> Any:
        info = self.info
        if not hasattr(row, "__index__"):
            raise TypeMismatchError(f"a row is an int, not a {type(row).__name__}")
        row = row.__index__()
        if not -info["rows"] <= row < info["rows"]:
            raise RangeError(f"row {row} is outside the {info['rows']} rows")
        row %= info["rows"]
        if info["format"][0] == "+":
            return values_of(_native.slice(self._series, row, 1))[0]
        stored = _native.get(self._series, row)
        return None if stored is None else converter(info["format"])(stored)

    def to_list(self) -> list[Any]:
        """Every row, as a Python object."""
        return values_of(self._series)

    def runs(self) -> Iterator[tuple[Any, int]]:
        """The value and the length of each stored run; without runs, of each row."""
        convert, row, row_count = converter(self.info["format"]), 0, len(self)
        while row < row_count:
            for stored, end in _native.read_runs(self._series, row, row_count, _RUNS_AT_ONCE):
                yield None if stored is None else convert(stored), end - row
                row = end

    def __repr__(self) -> str:
        info = self.info
        if info["format"] == "+s" and not _native.count(self._series, True):
            try:
                return view(self.__arrow_c_stream__())
            except Error:
                pass  # Encoded structs are no record batches, and are listed like other values.
        head = _native.slice(self._series, 0, min(_SHOWN, info["rows"]))
        try:
            shown = [repr(value) for value in values_of(head)]
        except Error as error:
            shown = [f"<{error}>"]
        more = ["..."] if info["rows"] > _SHOWN else []
        runs = f" in {info['runs']:,} runs" if info["run_end_width"] else ""
        size = f"{info['rows']:,} rows{runs}"
        return f"Array({info['type']}, {info['encoding']}, {size}) [{', '.join(shown + more)}]"


def wrap(series: object) -> Array:
    made = Array.__new__(Array)
    made._series = series
    return made


def series_of(data: object) -> object:
    if isinstance(data, Array):
        return data._series
    if is_arrow(data) or not isinstance(data, list | tuple | range):
        return import_series(data)
    if not all(type(value) in (int, float) for value in data):
        raise TypeMismatchError("a sequence may hold ints or floats; other values must be Arrow")
    are_floats = any(type(value) is float for value in data)
    return _native.from_numbers(pack("d" if are_floats else "q", data), are_floats)


def pack(code: str, numbers: Any) -> bytes:
    try:
        return _buffers.array(code, numbers).tobytes()
    except (OverflowError, TypeError) as error:
        raise InvalidError(f"expected numbers of 64 bits: {error}") from None


def values_of(series: object, *, as_tuples: bool = False) -> list[Any]:
    flat = _native.to_stream(_native.adapt(series, FLAT))
    return _native.stream_values(flat, converter, as_tuples)
