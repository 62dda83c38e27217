"""Tables in files. The library reads Arrow IPC and delimited text, and pyarrow reads Parquet."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._array import pack
from ._arrow import ArrowData, adapt_stream, check_options, import_stream, view
from ._errors import InvalidError, SourceError, UnsupportedError

Path = str | os.PathLike[str]
Format = Literal["arrow", "arrows", "csv"]

_FORMATS = {None: 0, "arrow": 1, "arrows": 2, "csv": 3}


class FileOptions(TypedDict, total=False):
    """How to read a file. What is left out is worked out from its content."""

    separator: str
    no_quotes: bool
    trim: bool
    skip_lines: int
    header: bool
    units_row: bool
    total_row: bool
    empty_rows: bool
    null: str | Iterable[str]
    types: Mapping[str, str]
    decimal: str
    date_order: str
    text_encoding: str
    decompressed_limit: int


def file_settings(options: FileOptions, threads: int = 0) -> tuple[Any, ...]:
    def choice(value: bool | None) -> int:
        return 0 if value is None else 1 if value else 2

    check_options(options, FileOptions.__optional_keys__)
    nulls = options.get("null")
    return (
        threads,
        options.get("decompressed_limit", 0),
        options.get("separator", "\0"),
        options.get("no_quotes"),
        options.get("trim"),
        options.get("skip_lines", 0),
        choice(options.get("header")),
        options.get("units_row"),
        choice(options.get("total_row")),
        choice(options.get("empty_rows")),
        None if nulls is None else (nulls,) if isinstance(nulls, str) else tuple(nulls),
        tuple(f"{name}={type}" for name, type in options.get("types", {}).items()),
        options.get("decimal", "\0"),
        options.get("date_order"),
        options.get("text_encoding"),
    )


def is_parquet(path: Path) -> bool:
    if not os.path.isfile(path):  # Looking into a pipe would consume it.
        return False
    try:
        with open(path, "rb") as file:
            return file.read(5) == b"PAR1\x15"
    except OSError as error:
        raise SourceError(f"{os.fspath(path)}: cannot open it: {error.strerror}") from None


def _open_parquet(path: Path) -> Any:
    try:
        import pyarrow.dataset
    except ImportError:
        message = f"{os.fspath(path)}: reading Parquet needs pyarrow: pip install pyarrow"
        raise UnsupportedError(message) from None
    try:
        return pyarrow.dataset.dataset(os.path.abspath(path), format="parquet")
    except (pyarrow.ArrowException, OSError) as error:
        raise InvalidError(f"{os.fspath(path)}: {error}") from None


class File:
    """An open table file, or a file's bytes. It can be read many times, as an Arrow stream."""

    def __init__(
        self,
        source: Path | bytes,
        columns: Iterable[str] | None = None,
        **options: Unpack[FileOptions],
    ) -> None:
        self._parquet: Any = None
        if isinstance(source, bytes):
            self._file = _native.open_file(b"bytes", file_settings(options), source)
        elif is_parquet(source):
            check_options(options, frozenset())
            self._parquet = _open_parquet(source)
        else:
            self._file = _native.open_file(os.fsencode(source), file_settings(options))
        names = self._parquet.schema.names if self._parquet else _native.file_names(self._file)
        self.columns: list[str] = list(names if columns is None else columns)
        places = {name: place for place, name in reversed(list(enumerate(names)))}
        for name in self.columns:
            if name not in places:
                raise InvalidError(f"there is no column {name!r} among {', '.join(names)}")
        wanted = range(len(names)) if columns is None else [places[name] for name in self.columns]
        self._places = pack("i", wanted)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        if self._parquet:
            stream = self._parquet.scanner(columns=self.columns).to_reader().__arrow_c_stream__()
        else:
            stream = _native.file_stream(self._file, self._places)
        return adapt_stream(stream, requested_schema)

    def __repr__(self) -> str:
        return f"File({', '.join(self.columns)})"

    def __str__(self) -> str:
        return view(self.__arrow_c_stream__())


def _format_number(format: Format | None) -> int:
    if format not in _FORMATS:
        raise InvalidError(f"the format is arrow, arrows or csv, not {format!r}")
    return _FORMATS[format]


def write(
    data: ArrowData, path: Path, format: Format | None = None, *, raw_formulas: bool = False
) -> None:
    """Writes a table, by default in the format that the name ends in. A failure leaves an existing
    file whole."""
    _native.write(import_stream(data), _format_number(format), raw_formulas, os.fsencode(path))


def to_bytes(data: ArrowData, format: Format = "arrows", *, raw_formulas: bool = False) -> bytes:
    """What `write` would put in a file. `File` reads it back."""
    return _native.write(import_stream(data), _format_number(format), raw_formulas)
