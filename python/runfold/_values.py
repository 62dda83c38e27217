"""Python's dates, times and decimals, to and from the integers and digits of the library."""

import functools
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Any

from ._errors import ConversionError, TypeMismatchError

# An rf_scalar: its kind, and its number or bytes.
Scalar = tuple[int, int | float | bytes]
_NULL, _BOOL, _INTEGER, _FLOAT, _DECIMAL, _STRING, _BINARY = range(7)
_DATE, _TIME, _TIMESTAMP, _DURATION = range(7, 11)

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_PER_SECOND = {"s": 1, "m": 10**3, "u": 10**6, "n": 10**9}


def scalar(value: Any) -> Scalar:
    if value is None:
        return _NULL, 0
    if isinstance(value, bool):
        return _BOOL, value
    if isinstance(value, int):
        return (_INTEGER, value) if -(2**63) <= value < 2**63 else scalar(Decimal(value))
    if isinstance(value, float):
        return _FLOAT, value
    if isinstance(value, str):
        return _STRING, value.encode(errors="surrogatepass")
    if isinstance(value, bytes | bytearray | memoryview):
        return _BINARY, bytes(value)
    if isinstance(value, Decimal):
        if not value.is_finite() or abs(value.adjusted()) > 76:
            raise ConversionError(f"{value:.6g} does not fit a decimal of 38 digits")
        return _DECIMAL, format(value, "f").encode()
    if isinstance(value, date | time | timedelta):
        return _temporal_scalar(value)
    if hasattr(value, "as_py"):  # pyarrow's scalars
        return scalar(value.as_py())
    if getattr(value, "shape", None) == () and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return scalar(value.item())  # NumPy's numbers
    raise TypeMismatchError(f"a {type(value).__name__} is not a value that Runfold takes")


def _temporal_scalar(value: date | time | timedelta) -> Scalar:
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise ConversionError(f"{value} is finer than a microsecond")
    if isinstance(value, datetime):
        epoch = _EPOCH if value.utcoffset() is None else _EPOCH.replace(tzinfo=UTC)
        return _TIMESTAMP, (value - epoch) // _MICROSECOND
    if isinstance(value, date):
        return _DATE, (value - _EPOCH.date()).days
    if isinstance(value, time):
        if value.tzinfo:
            raise ConversionError(f"{value} has a zone, which a time of day cannot have")
        return _TIME, (datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND
    if abs(value // _MICROSECOND) >= 2**63:
        raise ConversionError(f"{value} is too long for a duration")
    return _DURATION, value // _MICROSECOND


@functools.lru_cache(maxsize=256)
def converter(format: str) -> Callable[[Any], Any]:
    """What makes a Python object of a stored value that has the Arrow format `format`."""
    if format[0] == "d":
        precision, scale = map(int, format[2:].split(",")[:2])
        return functools.partial(_decimal, int if (precision, scale) == (38, 0) else Decimal, scale)
    if format[0] == "t":
        return functools.partial(_temporal, format[1], format[2], _zone(format[4:]))
    return int if format == "L" else lambda value: value


def _decimal(kind: type[int | Decimal], scale: int, stored: bytes | str | int) -> int | Decimal:
    if not isinstance(stored, bytes):
        return kind(stored)
    unscaled = int.from_bytes(stored, "little", signed=True)
    return kind(f"{unscaled}E{-scale}" if scale else unscaled)


def _zone(name: str) -> tzinfo | None:
    if name in ("", "UTC"):
        return UTC if name else None
    import zoneinfo

    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ConversionError(f"the time zone {name!r} is not known") from None


def _temporal(kind: str, unit: str, zone: tzinfo | None, stored: int) -> date | time | timedelta:
    try:
        micros = stored * 86400 * 10**6 if unit == "D" else stored * 10**6 // _PER_SECOND[unit]
        span = timedelta(microseconds=micros)
        if kind == "D":
            return span
        moment = _EPOCH + span
        if kind == "s":
            return moment.replace(tzinfo=UTC).astimezone(zone) if zone else moment
        return moment.date() if kind == "d" else moment.time()
    except OverflowError:
        raise ConversionError(f"the stored time {stored} is outside Python's range") from None
