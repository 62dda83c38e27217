"""Arrays of every type and encoding, made by pyarrow."""

import os
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa

LONG = "longer than a view holds inline, ünïcödé"

# Two different values of each type.
VALUES = {
    pa.bool_(): (False, True),
    pa.int8(): (-128, 127),
    pa.int16(): (-3, 300),
    pa.int32(): (-(2**31), 7),
    pa.int64(): (-(2**63), 2**63 - 1),
    pa.uint8(): (0, 255),
    pa.uint16(): (1, 65535),
    pa.uint32(): (1, 2**32 - 1),
    pa.uint64(): (1, 2**64 - 1),
    pa.float32(): (-1.5, float("inf")),
    pa.float64(): (-0.1, 1e300),
    pa.decimal32(9, 2): (Decimal("-1.50"), Decimal("9999999.99")),
    pa.decimal64(18, 0): (Decimal(-7), Decimal(10**17)),
    pa.decimal128(38, 9): (Decimal("-0.000000001"), Decimal("9" * 29 + "." + "9" * 9)),
    pa.date32(): (date(1, 1, 1), date(2024, 2, 29)),
    pa.date64(): (date(1969, 12, 31), date(2024, 2, 29)),
    pa.time32("s"): (time(0), time(23, 59, 59)),
    pa.time64("ns"): (time(0, 0, 0, 1), time(12, 30)),
    pa.timestamp("ms"): (datetime(1969, 12, 31, 23, 59, 59, 999000), datetime(2024, 1, 1)),
    pa.timestamp("us", "Europe/Paris"): (
        datetime(2024, 1, 1, tzinfo=UTC),
        datetime(2024, 7, 1, tzinfo=UTC),
    ),
    pa.timestamp("s", "-03:30"): (
        datetime(1970, 1, 1, tzinfo=UTC),
        datetime(2000, 1, 1, tzinfo=UTC),
    ),
    pa.duration("ms"): (timedelta(milliseconds=-1), timedelta(days=400)),
    pa.string(): ("", LONG),
    pa.large_string(): ("a\0b", LONG),
    pa.string_view(): ("a", LONG),
    pa.binary(): (b"", b"\xff\0"),
    pa.large_binary(): (b"\0", b"\xff"),
    pa.binary_view(): (b"\0", LONG.encode()),
    pa.binary(3): (b"abc", b"\xff\0\0"),
    pa.list_(pa.string()): ([], ["a", None, LONG]),
    pa.large_list(pa.int8()): ([1], [2, None]),
    pa.list_(pa.int16(), 2): ([1, 2], [3, None]),
    pa.struct([("a", pa.bool_()), ("b", pa.list_(pa.date32()))]): (
        {"a": None, "b": [date(2020, 1, 1)]},
        {"a": True, "b": None},
    ),
}
ENCODINGS = ("flat", "dict", "ree", "ree-dict")


def runs(ends, values, end_type=None):
    values = values if isinstance(values, pa.Array) else pa.array(values)
    return pa.RunEndEncodedArray.from_arrays(pa.array(ends, end_type or pa.int32()), values)


def coded(codes, values, **options):
    values = values if isinstance(values, pa.Array) else pa.array(values)
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), values, **options)


def sample(type, encoding):
    """An array of 12 rows, and those rows."""
    low, high = VALUES[type]
    ends, run_codes = [2, 3, 7, 9, 12], [0, 1, None, 1, 0]
    row_codes = [0, 0, 1, None, None, None, None, 1, 1, 0, 0, 0]

    def values(codes):
        return [None if code is None else (low, high)[code] for code in codes]

    codes = run_codes if "ree" in encoding else row_codes
    if "dict" in encoding:
        entries = coded(codes, pa.array([low, high], type))
    else:
        entries = pa.array(values(codes), type)
    return runs(ends, entries, pa.int16()) if "ree" in encoding else entries, values(row_codes)


def sample_table():
    """A column of every type in every encoding."""
    return pa.table({f"{t} {e}": sample(t, e)[0] for t in VALUES for e in ENCODINGS})


def checked(data):
    """An exported array, after pyarrow's full validation."""
    array = pa.array(data)
    array.validate(full=True)
    return array


def checked_table(data):
    table = pa.table(data)
    table.validate(full=True)
    return table


def python(code, *arguments):
    """Starts another interpreter that sees the same package."""
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )
