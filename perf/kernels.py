"""Times each kernel from C and from Python, beside Arrow C++, on the status table's `level`.

Python is given pyarrow's arrays, so its times include validating them. Arrow C++ decodes first
where it has no kernel for runs, except that it takes from the flat array. Answers are compared.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from datasets import ROOT, status_table
from measure import figure, markdown_table, time_call

import runfold as rf

Call = Callable[[], Any]
PROGRAM = Path(os.environ.get("RUNFOLD_BUILD", ROOT / "build")) / "perf" / "perf_kernels"


def kernels(flat: pa.Array, flat_state: pa.Array, rows: pa.Array) -> dict[str, tuple[Call, Call]]:
    """For each kernel, Runfold's call and that of Arrow C++."""
    x, twin, state = (pc.run_end_encode(column) for column in (flat, flat, flat_state))
    flat_mask = pc.less(flat_state, 8)
    mask, rising, n = pc.run_end_encode(flat_mask), rows.sort(), len(flat)
    decode = pc.run_end_decode

    def decoding(kernel: Callable[..., Any], *operands: Any) -> Call:
        return lambda: kernel(
            *(decode(v) if isinstance(v, pa.RunEndEncodedArray) else v for v in operands)
        )

    return {
        "copy": (partial(rf.concat, [flat]), partial(pa.concat_arrays, [flat])),
        "encode": (partial(rf.encode, flat), partial(pc.run_end_encode, flat)),
        "decode": (partial(rf.decode, x), partial(decode, x)),
        "take, scattered": (partial(rf.take, x, rows), partial(flat.take, rows)),
        "take, rising": (partial(rf.take, x, rising), partial(flat.take, rising)),
        "validate": (partial(rf.validate, x), partial(x.validate, full=True)),
        "equals": (partial(rf.equals, x, twin), partial(x.equals, twin)),
        "slice": (partial(rf.slice, x, n // 4, n // 2), partial(x.slice, n // 4, n // 2)),
        "concat": (partial(rf.concat, [x, twin]), partial(pa.concat_arrays, [x, twin])),
        "filter, REE mask": (partial(rf.filter, x, mask), decoding(pc.filter, x, mask)),
        "filter, flat mask": (partial(rf.filter, x, flat_mask), decoding(pc.filter, x, flat_mask)),
        "compare, scalar": (partial(rf.compare, x, "<", 500_000), decoding(pc.less, x, 500_000)),
        "compare, column": (partial(rf.compare, x, "<", state), decoding(pc.less, x, state)),
        "add, column": (partial(rf.arithmetic, x, "+", state), decoding(pc.add_checked, x, state)),
        "is_null": (partial(rf.is_null, x), decoding(pc.is_null, x)),
        "count": (partial(rf.count, x), decoding(pc.count, x)),
        "sum": (partial(rf.sum, x), decoding(pc.sum, x)),
        "min": (partial(rf.min, x), decoding(pc.min, x)),
        "max": (partial(rf.max, x), decoding(pc.max, x)),
    }


def logical(answer: Any) -> Any:
    if isinstance(answer, rf.Array):
        answer = pa.array(answer)
    if isinstance(answer, pa.RunEndEncodedArray):
        return pc.run_end_decode(answer)
    return answer.as_py() if isinstance(answer, pa.Scalar) else answer


def times_from_c(*columns: pa.Array) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(i)) for i in range(len(columns))]
        for path, column in zip(paths, columns, strict=True):
            column.to_numpy().tofile(path)
        report = subprocess.run([PROGRAM, *paths], check=True, stdout=subprocess.PIPE, text=True)
    return {line.split("\t")[0]: float(line.split("\t")[1]) for line in report.stdout.splitlines()}


def measure(mean_run: float, row_count: int, seed: int) -> dict[str, str]:
    table = status_table(mean_run, row_count, seed)
    columns = (
        table["level"].chunk(0),
        table["state"].chunk(0).cast(pa.int64()),
        pa.array(np.random.default_rng(seed).integers(0, row_count, row_count // 16)),
    )
    from_c = times_from_c(*columns)
    cells = {}
    for name, calls in kernels(*columns).items():
        if logical(calls[0]()) != logical(calls[1]()):
            raise SystemExit(f"{name}: the answers differ at run length {mean_run:g}")
        times = [from_c[name], *(time_call(call, seconds=0.05).median for call in calls)]
        cells[name] = " / ".join(map(figure, times))
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run-lengths", type=float, nargs="+", default=[1, 4, 32, 1024])
    parser.add_argument("--rows", type=int, default=1 << 24)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    pa.set_cpu_count(1)
    columns = [measure(length, options.rows, options.seed) for length in options.run_lengths]
    header = ["ms: C / Python / Arrow C++", *(f"L={length:g}" for length in options.run_lengths)]
    print(markdown_table(header, ([name, *(c[name] for c in columns)] for name in columns[0])))


if __name__ == "__main__":
    main()
