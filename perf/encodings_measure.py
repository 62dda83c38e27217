"""Measures one table under each encoding, and under the chooser."""

import ctypes
import math
import os
import platform
import statistics
import struct
import time
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import runfold as rf

ENCODINGS = ("flat", "dict", "ree", "ree-dict")
GOALS = ("scan", "random", "size")
READS = 1 << 16
LINE = 64

Record = dict[str, Any]


class MissCounter:
    """The processor's count of cache misses in this thread, where the kernel offers one."""

    def __init__(self, kind: int = 0, event: int = 3) -> None:
        number = {"x86_64": 298, "aarch64": 241}.get(platform.machine(), -1)
        user_only = 1 << 5 | 1 << 6
        attributes = struct.pack("IIQQQQQ16x", kind, 64, event, 0, 0, 0, user_only)
        self.descriptor: int = ctypes.CDLL(None).syscall(number, attributes, 0, -1, -1, 0)

    def read(self) -> int | None:
        if self.descriptor < 0:
            return None
        return int.from_bytes(os.read(self.descriptor, 8), "little")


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


def _workloads(table: pa.Table) -> dict[str, Callable[[rf.Session], list[Any]]]:
    queries, total = _queries(table)
    rows = len(table)
    random = np.random.default_rng(7)
    positions = random.integers(0, rows, (4, min(READS, rows)))
    starts = random.integers(0, rows - rows // 16, 4)
    slices = [
        f"select {total} from (select a from t limit {rows // 16} offset {n})" for n in starts
    ]
    return {
        "scan": lambda db: [db.query(sql, values) for sql, values in queries],
        "random": lambda db: [db.take("t", part, ["a"]) for part in positions],
        "slice": lambda db: [db.query(sql) for sql in slices],
    }


def _time(
    subjects: dict[str, Subject], work: Callable[[rf.Session], list[Any]], seconds: float
) -> dict[str, Record]:
    """The layouts take turns, so that noise meets all alike. Each turn begins with a warm-up.
    Layouts that are far behind get fewer turns."""
    misses = MissCounter()
    records: dict[str, Record] = {}
    times: dict[str, list[float]] = {name: [] for name in subjects}
    for name, subject in subjects.items():
        before = misses.read()
        answers = work(subject.session)
        after = misses.read()
        peaks = [a.stats["peak_bytes"] for a in answers if isinstance(a, rf.Result)]
        records[name] = {
            "checksum": _checksum(answers),
            "query_peak_bytes": max(peaks, default=None),
            "cache_misses": None if before is None or after is None else after - before,
        }
    for turn in range(3 if seconds else 0):
        best = min((min(own) for own in times.values() if own), default=math.inf)
        for name, subject in subjects.items():
            if turn and min(times[name]) > 3 * best:
                continue
            deadline, first = time.perf_counter() + seconds / 3, len(times[name])
            while len(times[name]) < first + 1 or time.perf_counter() < deadline:
                start = time.perf_counter()
                work(subject.session)
                times[name].append(time.perf_counter() - start)
    if misses.descriptor >= 0:
        os.close(misses.descriptor)
    for name, own in times.items():
        own.sort()
        records[name]["p50_ms"] = statistics.median(own) * 1e3 if own else None
        records[name]["p95_ms"] = own[math.ceil(len(own) * 0.95) - 1] * 1e3 if own else None
    return records


def _describe(subject: Subject, record: Record, rows: int) -> None:
    """Adds the size, the decoding time, and the proxy for cache misses: the lines that a workload
    has to touch in the column."""
    column = subject.session.inspect("t")[0]
    record["bytes"] = column["bytes"]
    record["runs"], record["distinct"] = column["runs"], column["distinct"]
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
        record[workload]["peak_bytes"] = column["bytes"] + (
            record[workload].pop("query_peak_bytes") or 0
        )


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
    for workload, work in _workloads(table).items():
        records = _time(subjects, work, seconds / (4 if workload == "slice" else 1))
        if len({record["checksum"] for record in records.values()}) > 1:
            raise AssertionError(f"the encodings disagree on {workload}: {records}")
        for name, record in records.items():
            layouts[name][workload] = record
    for name, subject in subjects.items():
        _describe(subject, layouts[name], len(table))
    return {"rows": len(table), "layouts": layouts, "chosen": chosen}
