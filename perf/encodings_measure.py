"""Measures one table under each encoding, and under the chooser."""

import ctypes
import platform
import statistics
import struct
import time
import zlib
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import runfold as rf

ENCODINGS = ("flat", "dict", "ree", "ree-dict")
GOALS = ("scan", "random", "size")
READS = 1 << 16
LINE = 64
TURNS = 4

Record = dict[str, Any]


class MissCounter:
    """The processor's count of cache misses in this thread, where the kernel offers one."""

    def __init__(self, kind: int = 0, event: int = 3) -> None:
        number = {"x86_64": 298, "aarch64": 241}.get(platform.machine(), -1)
        user_only = 1 << 5 | 1 << 6
        attributes = struct.pack("IIQQQQQ16x", kind, 64, event, 0, 0, 0, user_only)
        self.descriptor: int = ctypes.CDLL(None).syscall(number, attributes, 0, -1, -1, 0)

    def finish(self) -> int | None:
        if self.descriptor < 0:
            return None
        with open(self.descriptor, "rb", buffering=0) as counter:
            return int.from_bytes(counter.read(8), "little")


def _queries(table: pa.Table) -> tuple[list[tuple[str, list[Any]]], str]:
    """The scan workload: a filter, an aggregate, two columns that meet, a filter on a flat
    neighbour and, on few values, a grouping. Then the aggregate that follows a slice."""
    kind = table["a"].type
    if pa.types.is_struct(kind):
        scans = ["select count(distinct a) from t", "select count(*) from t where a = b"]
        return [(sql, []) for sql in scans], "count(distinct a)"
    sample = table["a"].take(np.arange(0, len(table), len(table) // 2000 + 1))
    values = pc.unique(sample).drop_null().sort()
    low, middle = (values[len(values) // n].as_py() if values else None for n in (16, 2))
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    total = "sum" if is_number else "max"
    queries = [
        ("select count(*) from t where a = ?", [low]),
        (f"select {total}(a) from t", []),
        (f"select {total}(b) from t where a < ?", [middle]),
        ("select sum(w) from t where a <= ?", [low]),
    ]
    if len(values) <= 128 and pc.count_distinct(table["a"]).as_py() <= 128:
        queries.append((f"select a, {total}(b) from t group by a", []))
    return queries, f"{total}(a)"


def _checksum(answers: list[Any]) -> int:
    """Floats are cut to nine digits: their sums may differ in the last ones."""
    checksum = 0
    for answer in answers:
        for column in pa.table(answer).columns:
            if len(column) > 4096:
                column = column.take(np.arange(0, len(column), len(column) // 1024))
            cells = [f"{v:.9g}" if isinstance(v, float) else str(v) for v in column.to_pylist()]
            checksum = zlib.crc32(" ".join(cells).encode(), checksum)
    return checksum


class Subject:
    """One layout of the table, in a session of its own."""

    def __init__(self, table: pa.Table, batch_entries: int, goal: str, forced: str | None) -> None:
        self.session = rf.Session(threads=1, batch_entries=batch_entries)
        encodings: Any = {"w": "flat"} | ({"a": forced, "b": forced} if forced else {})
        # No reads pass this budget, so the layout stays as it is while it is measured.
        self.session.load("t", table, goal, encodings=encodings, p95_budget_ns=1e9)  # type: ignore[arg-type]
        self.layout = [
            line.partition(" version=")[0] for line in self.session.decision_log("t").splitlines()
        ]
        self.encodings = {line.rpartition("=")[2] for line in self._segments()}

    def _segments(self) -> list[str]:
        end = next(i for i, line in enumerate(self.layout) if line.startswith("column name=w"))
        return [line for line in self.layout[:end] if line.startswith("segment")]


Call = Callable[[rf.Session], Any]


def _workloads(table: pa.Table) -> dict[str, list[Call]]:
    def query(sql: str, values: list[Any]) -> Call:
        return lambda db: db.query(sql, values)

    def take(positions: Any) -> Call:
        return lambda db: db.take("t", positions, ["a"])

    queries, total = _queries(table)
    rows = len(table)
    random = np.random.default_rng(7)
    sliced = f"select {total} from (select a from t limit {rows // 16} offset ?)"
    return {
        "scan": [query(sql, values) for sql, values in queries],
        "random": [take(part) for part in random.integers(0, rows, (4, min(READS, rows)))],
        "slice": [query(sliced.replace("?", str(n)), []) for n in random.integers(0, rows // 2, 4)],
    }


def _answer(subject: Subject, calls: list[Call]) -> Record:
    misses = MissCounter()
    answers = [call(subject.session) for call in calls]
    cache_misses = misses.finish()
    peaks = [a.stats["peak_bytes"] for a in answers if isinstance(a, rf.Result)]
    return {
        "checksum": _checksum(answers),
        "query_peak_bytes": max(peaks, default=0),
        "cache_misses": cache_misses,
    }


def _time(subjects: dict[str, Subject], calls: list[Call], seconds: float) -> dict[str, Record]:
    """The layouts take turns, so that noise meets all alike; those far behind get only one. A
    workload's time is the geometric mean of its calls, so that the slowest does not drown the
    others."""
    rounds: dict[str, list[list[float]]] = {name: [] for name in subjects}

    def percentile(name: str, percent: int) -> float:
        return statistics.geometric_mean(np.percentile(rounds[name], percent, axis=0))

    for turn in range(TURNS):
        best = min(percentile(name, 50) for name in subjects) if turn else 0
        for name, subject in subjects.items():
            if turn and percentile(name, 50) > 2.5 * best:
                continue
            deadline = time.perf_counter() + seconds / TURNS
            while True:
                marks = [time.perf_counter()]
                for call in calls:
                    call(subject.session)
                    marks.append(time.perf_counter())
                rounds[name].append([(end - start) * 1e3 for start, end in pairwise(marks)])
                if marks[-1] > deadline:
                    break
    return {
        name: {
            "p50_ms": percentile(name, 50),
            "p95_ms": percentile(name, 95),
            "calls_p50_ms": np.median(own, axis=0).tolist(),
        }
        for name, own in rounds.items()
    }


def _describe(subject: Subject, record: Record, rows: int) -> None:
    """Adds the size, the decoding time, and the proxy for cache misses: the lines that a workload
    has to touch in the column."""
    column = subject.session.inspect("t")[0]
    record["bytes"] = column["bytes"]
    record |= {key: column[key] for key in ("runs", "distinct", "nulls")}
    start = time.process_time()
    for _ in pa.RecordBatchReader.from_stream(
        subject.session.query("select a from t", stream=True)
    ):
        pass
    record["decode_cpu_ms"] = (time.process_time() - start) * 1e3
    lines = column["bytes"] // LINE + 1
    buffers = 1 + max(("dict" in name) + 2 * ("ree" in name) for name in subject.encodings)
    touched = {
        "scan": lines,
        "slice": lines // 4,
        "random": min(lines, 4 * min(READS, rows) * buffers),
    }
    for workload, count in touched.items():
        record[workload]["lines_touched"] = count
        record[workload]["peak_bytes"] = column["bytes"] + record[workload].pop("query_peak_bytes")


def measure(table: pa.Table, batch_entries: int, seconds: float, with_chooser: bool) -> Record:
    """`layouts` has a record for each encoding. `chosen` names one of them for each goal; a mixed
    choice is measured as a layout of its own."""
    subjects = {name: Subject(table, batch_entries, "random", name) for name in ENCODINGS}
    chosen = {}
    for goal in GOALS if with_chooser else ():
        subject = Subject(table, batch_entries, goal, None)
        chosen[goal] = next(iter(subject.encodings))
        if len(subject.encodings) > 1:
            chosen[goal] = f"mixed for {goal}"
            subjects[chosen[goal]] = subject
    layouts: dict[str, Record] = {name: {} for name in subjects}
    for workload, calls in _workloads(table).items():
        answers = {name: _answer(subject, calls) for name, subject in subjects.items()}
        if len({answer["checksum"] for answer in answers.values()}) > 1:
            raise AssertionError(f"the encodings disagree on {workload}: {answers}")
        times = (
            _time(subjects, calls, seconds / (4 if workload == "slice" else 1)) if seconds else {}
        )
        for name, answer in answers.items():
            layouts[name][workload] = answer | times.get(name, {})
    for name, subject in subjects.items():
        _describe(subject, layouts[name], len(table))
    return {"rows": len(table), "layouts": layouts, "chosen": chosen}
