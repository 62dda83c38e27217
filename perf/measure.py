"""What every benchmark shares: timing, memory, comparing answers and printing tables."""

import ctypes
import math
import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any


@dataclass
class Timing:
    """Milliseconds."""

    median: float
    p95: float


def time_call(call: Callable[[], object], seconds: float = 0.25, least: int = 5) -> Timing:
    """Repeats a call for `seconds`, and at least `least` times, after one run to warm up."""
    call()
    times: list[float] = []
    while len(times) < least or sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    times.sort()
    return Timing(statistics.median(times) * 1e3, times[math.ceil(len(times) * 0.95) - 1] * 1e3)


def _resident(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) * 1024 if found else 0


def peak_resident_bytes(call: Callable[[], object]) -> int:
    """The most memory that the process holds during a call, its tables included."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    call()
    return _resident("VmHWM")


def plain(value: Any) -> Any:
    """A value in a form that is the same from every engine."""
    if isinstance(value, Decimal):
        return float(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def answers_agree(a: Sequence[Sequence[Any]], b: Sequence[Sequence[Any]]) -> bool:
    """Rows in the same order. Integers must be equal; other numbers may differ by rounding."""

    def same(x: Any, y: Any) -> bool:
        if (
            isinstance(x, int | float)
            and isinstance(y, int | float)
            and float in (type(x), type(y))
        ):
            return math.isclose(x, y, rel_tol=1e-9, abs_tol=1e-9) or (
                math.isnan(x) and math.isnan(y)
            )
        return bool(x == y)

    return len(a) == len(b) and all(
        len(p) == len(q) and all(same(plain(x), plain(y)) for x, y in zip(p, q, strict=True))
        for p, q in zip(a, b, strict=True)
    )


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        return (
            "| " + " | ".join(figure(c) if isinstance(c, float) else str(c) for c in cells) + " |"
        )

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])
