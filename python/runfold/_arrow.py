"""The Arrow PyCapsule protocol, and what a reader of arrays declares."""

from collections.abc import Iterable
from typing import Protocol, TypedDict

from . import _native
from ._errors import InvalidError, TypeMismatchError


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


ArrowData = ArrowArray | ArrowStream


class Consumer(TypedDict, total=False):
    """What the reader of a result can take. By default that is flat arrays."""

    ree: bool
    dictionaries: bool
    run_end_widths: Iterable[int]
    forbid_decoding: bool


FLAT = (False, False, 0, False)


def consumer(options: Consumer) -> tuple[bool, bool, int, bool]:
    widths = 0
    for width in options.get("run_end_widths", ()):
        if width not in (16, 32, 64):
            raise InvalidError(f"run ends have 16, 32 or 64 bits, not {width!r}")
        widths |= width
    return (
        options.get("ree", False),
        options.get("dictionaries", False),
        widths,
        options.get("forbid_decoding", False),
    )


def check_options(given: Iterable[str], known: frozenset[str]) -> None:
    for name in given:
        if name not in known:
            choices = f"; there are {', '.join(sorted(known))}" if known else " for this input"
            raise TypeMismatchError(f"there is no option {name!r}{choices}")


def is_arrow(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


def import_series(data: object) -> object:
    if hasattr(data, "__arrow_c_stream__"):
        return _native.from_stream(data.__arrow_c_stream__())
    if hasattr(data, "__arrow_c_array__"):
        return _native.from_array(*data.__arrow_c_array__())
    raise TypeMismatchError(
        f"this {type(data).__name__} has neither __arrow_c_array__ nor __arrow_c_stream__: "
        "convert it, as with pyarrow.array or pyarrow.table"
    )


def import_stream(data: object) -> object:
    if hasattr(data, "__arrow_c_stream__"):
        return data.__arrow_c_stream__()
    return _native.to_stream(import_series(data))


def adapt_stream(stream: object, requested_schema: object) -> object:
    """Reads all of `stream`, to give it in the requested encodings."""
    if requested_schema is None:
        return stream
    return _native.to_stream(_native.adapt(_native.from_stream(stream), FLAT, requested_schema))


def view(stream: object, max_rows: int = 20, max_width: int = 40) -> str:
    return _native.view(stream, max_rows, max_width).decode(errors="replace").rstrip("\n")
