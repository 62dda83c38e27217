"""Vortex: it compares and filters its compressed arrays. Its Python package has no aggregates, so
Arrow C++ sums what comes out."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import vortex
from vortex.expr import column, literal

from . import CannotRun, Forms, Tables

NO_OPERATORS = "it is a format with scan kernels, and has no joins or GROUP BY"


def forms(tables: Tables, threads: int) -> Forms:
    if "status" not in tables:
        raise CannotRun(NO_OPERATORS)
    pa.set_cpu_count(threads)
    vortex.set_worker_threads(threads)
    status: Any = vortex.compress(vortex.array(tables.pop("status")))

    three, eight = (literal(vortex.int_(32), value) for value in (3, 8))

    def total(array: Any) -> list[tuple[int]]:
        return [(pc.sum(array.to_arrow_array()).as_py(),)]

    def run(name: str, _: str) -> list[tuple[int]]:
        if name == "count":
            return total(status.apply(column("state") == three))
        if name == "sum":
            return total(status.field("level"))
        if name == "filtered sum":
            return total(status.field("level").filter(status.apply(column("state") < eight)))
        if name == "flat sum":
            return total(status.field("reading").filter(status.apply(column("state") == three)))
        raise CannotRun(NO_OPERATORS)

    yield "compressed", run
