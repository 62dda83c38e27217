"""Query operators that compute directly on Arrow run-end encoded columns.

Inputs are any objects with `__arrow_c_array__` or `__arrow_c_stream__`, and so are results.
"""

from ._array import Array
from ._errors import (
    CancelledError,
    ConversionError,
    Error,
    InvalidError,
    LimitError,
    NumericOverflowError,
    OutOfMemoryError,
    RangeError,
    SourceError,
    SqlError,
    TypeMismatchError,
    UnsupportedError,
)
from ._files import File, to_bytes, write
from ._kernels import (
    adapt,
    arithmetic,
    compare,
    concat,
    count,
    decode,
    encode,
    equals,
    filter,
    index,
    is_null,
    max,
    min,
    null_count,
    repeat,
    slice,
    sum,
    take,
    validate,
)
from ._native import instruction_set, version
from ._query import Result, Statement
from ._session import Session

__version__ = version

__all__ = [
    "Array",
    "CancelledError",
    "ConversionError",
    "Error",
    "File",
    "InvalidError",
    "LimitError",
    "NumericOverflowError",
    "OutOfMemoryError",
    "RangeError",
    "Result",
    "Session",
    "SourceError",
    "SqlError",
    "Statement",
    "TypeMismatchError",
    "UnsupportedError",
    "adapt",
    "arithmetic",
    "compare",
    "concat",
    "count",
    "decode",
    "encode",
    "equals",
    "filter",
    "index",
    "instruction_set",
    "is_null",
    "max",
    "min",
    "null_count",
    "repeat",
    "slice",
    "sum",
    "take",
    "to_bytes",
    "validate",
    "write",
]
