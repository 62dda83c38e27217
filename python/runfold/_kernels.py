"""Kernels on Arrow arrays and streams of any encoding. Their time follows runs, not rows."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Unpack

from . import _native
from ._array import Array, series_of, wrap
from ._arrow import ArrowData, Consumer, check_options, consumer, is_arrow
from ._values import scalar

Data = ArrowData | Sequence[float]


def validate(x: Data) -> None:
    """Raises InvalidError, naming the cause, unless `x` keeps all of Arrow's rules."""
    series_of(x)


def repeat(value: Any, length: int) -> Array:
    """One run."""
    return wrap(_native.repeat(scalar(value), length))


def encode(
    x: Data, *, dictionary: bool = False, runs: bool = True, run_end_width: int = 32
) -> Array:
    """REE, REE over a dictionary or, without `runs`, a dictionary. Ends widen if they must."""
    return wrap(_native.encode(series_of(x), dictionary, runs, run_end_width))


def decode(x: Data) -> Array:
    """Flat: neither runs nor a dictionary."""
    return wrap(_native.decode(series_of(x)))


def adapt(x: Data, **options: Unpack[Consumer]) -> Array:
    """`x` in a form that the described consumer reads. Its `info` tells what was decoded."""
    check_options(options, Consumer.__optional_keys__)
    return wrap(_native.adapt(series_of(x), consumer(options)))


def equals(a: Data, b: Data) -> bool:
    """Whether both have one type and would decode to the same rows."""
    return _native.equals(series_of(a), series_of(b))


def slice(x: Data, offset: int, length: int) -> Array:
    """A range of rows. One that passes the end raises RangeError."""
    return wrap(_native.slice(series_of(x), offset, length))


def concat(parts: Iterable[Data]) -> Array:
    """Joins arrays of one type, merging equal runs where they meet."""
    return wrap(_native.concat(*map(series_of, parts)))


def take(x: Data, indices: Data) -> Array:
    """The rows at `indices`. A null index takes a null."""
    return wrap(_native.take(series_of(x), series_of(indices)))


def filter(x: Data, mask: Data) -> Array:
    """The rows in which `mask` is true."""
    return wrap(_native.filter(series_of(x), series_of(mask)))


def index(x: Data, max_bytes: int | None = None) -> Array:
    """`x` with a sparse index for `take` and `x[row]`. Its size is `info["index_bytes"]`."""
    return wrap(_native.index(series_of(x), max_bytes or 0))


def _compute(a: Data, op: str, b: Any, compares: bool) -> Array:
    if is_arrow(b) or isinstance(b, list | tuple | range):
        return wrap(_native.compute(series_of(a), op, series_of(b), compares))
    return wrap(_native.compute_scalar(series_of(a), op, scalar(b), compares))


def compare(a: Data, op: Literal["=", "!=", "<", "<=", ">", ">="], b: Any) -> Array:
    """Compares `a` with an array or a scalar. A null operand gives a null."""
    return _compute(a, op, b, True)


def arithmetic(a: Data, op: Literal["+", "-", "*", "/"], b: Any) -> Array:
    """Computes with an array or a scalar. Overflow raises, and division gives float64."""
    return _compute(a, op, b, False)


def is_null(x: Data) -> Array:
    """Which rows are null, in runs and dictionaries too."""
    return wrap(_native.is_null(series_of(x)))


def count(x: Data) -> int:
    """The rows that are not null."""
    return _native.count(series_of(x), False)


def null_count(x: Data) -> int:
    """The rows that are null."""
    return _native.count(series_of(x), True)


def sum(x: Data) -> Any:
    """The sum, exact for integers and decimals; None if there is no value."""
    return wrap(_native.sum(series_of(x)))[0]


def min(x: Data) -> Any:
    """The least value; None if there is none."""
    return wrap(_native.min(series_of(x)))[0]


def max(x: Data) -> Any:
    """The greatest value; None if there is none."""
    return wrap(_native.max(series_of(x)))[0]
