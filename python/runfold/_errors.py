"""One exception for each status of the C API."""


class Error(Exception):
    """Any failure of Runfold. The message names the cause and the values."""


class InvalidError(Error, ValueError):
    """A bad argument, array or file."""


class SqlError(Error):
    """A query that does not parse, or names what does not exist."""


class TypeMismatchError(Error, TypeError):
    """Operands that do not fit an operation."""


class UnsupportedError(Error):
    """A valid type, file feature or SQL feature that Runfold lacks."""


class NumericOverflowError(Error, OverflowError):
    """A result outside its type."""


class ConversionError(Error, ValueError):
    """A value that a cast or a function cannot take."""


class RangeError(Error, IndexError):
    """A position outside an array."""


class LimitError(Error):
    """Input past one of the stated limits."""


class OutOfMemoryError(Error, MemoryError):
    """The memory limit was reached, or the allocator failed."""


class SourceError(Error, OSError):
    """The operating system, or the producer of a stream, failed."""


class CancelledError(Error):
    """The work was cancelled."""


_IN_ORDER_OF_STATUS = (
    InvalidError,
    SqlError,
    TypeMismatchError,
    UnsupportedError,
    NumericOverflowError,
    ConversionError,
    RangeError,
    LimitError,
    OutOfMemoryError,
    SourceError,
    CancelledError,
)

for _kind in (Error, *_IN_ORDER_OF_STATUS):
    _kind.__module__ = "runfold"


def from_status(status: int, message: str) -> Error:
    return _IN_ORDER_OF_STATUS[status - 1](message)
