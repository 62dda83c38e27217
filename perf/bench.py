"""Times Runfold beside its peers. Writes a report, its figures as JSON, and a plot.

Run nothing else meanwhile. The TPC-H queries and the real tables come from ../shared, or from
$RUNFOLD_TEST_DATA; generated data is kept in build/bench-data, or in $RUNFOLD_BENCH_DATA.
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
from functools import partial
from importlib import metadata
from pathlib import Path

import numpy as np
import ratios
from datasets import ROOT, SHARED
from measure import time_call
from peers import PEERS
from workloads import STATUS, TPCH

import runfold

RATIO_SUITES = {"status": STATUS, "tpch": TPCH}
# Each is a script in this folder that prints its own tables.
SCRIPT_SUITES = (
    "overheads",
    "kernels",
    "operators",
    "functions",
    "wide",
    "interfaces",
    "growth",
    "loading",
)


def memory_bandwidth() -> float:
    """GB/s that one thread reads from a buffer far larger than the caches: the limit for a scan."""
    ones = np.ones(1 << 30, np.uint8)  # in huge pages, as tables are
    search = partial(
        ctypes.CDLL(None).memchr, ctypes.c_void_p(ones.ctypes.data), 0, ctypes.c_size_t(ones.size)
    )
    return int(ones.size) / time_call(search).median / 1e6


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = [module.replace("vortex", "vortex-data") for module in PEERS.values()]
    return (
        f"{model[1] if model else 'Unknown CPU'}, {len(os.sched_getaffinity(0))} cores, "
        f"{runfold.instruction_set}; one thread reads memory at {memory_bandwidth():.0f} GB/s. "
        f"Peers: {', '.join(f'{name} {metadata.version(name)}' for name in packages)}."
    )


def run_ratios(suites: list[str], peers: list[str], output: Path) -> str:
    cases: list[ratios.Case] = []
    for workload in (w for suite in suites for w in RATIO_SUITES[suite]):
        print(f"timing {workload}", file=sys.stderr)
        cases += ratios.run_workload(workload, peers)
    (output / "ratios.json").write_text(json.dumps(cases, indent=1))
    ratios.plot(cases, output / "ratios.png")
    return ratios.report(cases)


def run_script(suite: str) -> str:
    print(f"timing {suite}", file=sys.stderr)
    script = Path(__file__).with_name(f"{suite}.py")
    printed = subprocess.run(
        [sys.executable, script], check=True, stdout=subprocess.PIPE, text=True
    )
    return f"### {suite}\n\n{printed.stdout.strip()}"


def main() -> None:
    known = [*RATIO_SUITES, *SCRIPT_SUITES]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(known)} (all)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="only these peers")
    parser.add_argument("--output", type=Path, default=ROOT / "build" / "bench", metavar="FOLDER")
    options = parser.parse_args()
    suites = options.suites or known
    if unknown := set(suites) - set(known):
        parser.error(f"no suite named {', '.join(unknown)}; there are {', '.join(known)}")
    if "tpch" in suites and not (SHARED / "tpch").exists():
        print(f"skipping tpch: its queries are not in {SHARED}", file=sys.stderr)
        suites.remove("tpch")
    options.output.mkdir(parents=True, exist_ok=True)
    parts = [machine()]
    if timed := [suite for suite in suites if suite in RATIO_SUITES]:
        parts.append(run_ratios(timed, options.peer or list(PEERS), options.output))
    parts += [run_script(suite) for suite in suites if suite in SCRIPT_SUITES]
    report = "\n\n".join(parts) + "\n"
    (options.output / "report.md").write_text(report)
    print(report, f"Written to {options.output}", sep="\n")


if __name__ == "__main__":
    main()
