"""Runs one engine on one workload, in a process of its own, and prints what it measured as JSON.

usage: engine.py MODULE KIND VARIANT THREADS
"""

import importlib
import json
import os
import sys
from dataclasses import asdict
from functools import partial
from typing import Any

import pyarrow as pa
from measure import peak_resident_bytes, plain, time_call
from peers import CannotRun, Runner
from workloads import Workload


def rows_of(result: Any) -> list[list[Any]]:
    if not isinstance(result, list):
        result = zip(*(column.to_pylist() for column in pa.table(result).columns), strict=True)
    return [[plain(value) for value in row] for row in result]


def measure(run: Runner, name: str, sql: str) -> dict[str, Any]:
    call = partial(run, name, sql)
    try:
        rows = rows_of(call())
    except CannotRun as reason:
        return {"cannot": str(reason)}
    return {
        "rows": rows if "order by" in sql else sorted(rows),
        "peak_bytes": peak_resident_bytes(call),
        **asdict(time_call(call)),
    }


def main() -> None:
    module, kind, variant, threads = sys.argv[1:]
    workload = Workload(kind, variant, int(threads))
    # Some engines start threads whatever they are told, so each gets only its share of the cores.
    os.environ["POLARS_MAX_THREADS"] = threads
    cores = sorted(os.sched_getaffinity(0))[: workload.threads]
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)
    engine = importlib.import_module(f"peers.on_{module}")
    found = []
    try:
        for form, run in engine.forms(workload.tables(), workload.threads):
            pa.default_memory_pool().release_unused()
            for name, sql in workload.queries().items():
                found.append({"query": name, "form": form, **measure(run, name, sql)})
            del run
    except CannotRun as reason:
        found = [{"query": name, "cannot": str(reason)} for name in workload.queries()]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
