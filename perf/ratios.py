"""Runfold beside every peer, on the status table and TPC-H: runs them in turn and compares."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import answers_agree, figure, markdown_table
from peers import PEERS
from workloads import Workload

# One query on one workload: its target and, under "engines", the best form of each that ran it.
Case = dict[str, Any]
LONG_RUNS = ("status L=1024", "status L=32")


def run_engine(module: str, workload: Workload, cap: str = "") -> list[dict[str, Any]]:
    script = Path(__file__).with_name("engine.py")
    command = [
        sys.executable,
        str(script),
        module,
        workload.kind,
        workload.variant,
        str(workload.threads),
    ]
    environment = os.environ | ({"RUNFOLD_ISA": cap} if cap else {})
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{module} failed on {workload}:\n{done.stderr}")
    found: list[dict[str, Any]] = json.loads(done.stdout.splitlines()[-1])
    return found


def measurements(workload: Workload, peers: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for found in run_engine("runfold", workload):
        yield "Runfold" if found["form"] == "loaded" else "Runfold, decoded first", found
    for found in run_engine("runfold", workload, "avx2"):
        if found["form"] == "loaded":
            yield "Runfold, AVX2", found
    for peer in peers:
        for found in run_engine(PEERS[peer], workload):
            yield peer, found


def run_workload(workload: Workload, peers: list[str]) -> list[Case]:
    """Stops at the first answer that differs from Runfold's."""
    cases: dict[str, Case] = {
        query: {
            "workload": str(workload),
            "query": query,
            "target": workload.target(query),
            "mean_target": workload.mean_target(),
            "engines": {},
            "cannot": {},
        }
        for query in workload.queries()
    }
    answers: dict[str, Any] = {}
    for engine, found in measurements(workload, peers):
        query = found.pop("query")
        if "cannot" in found:
            cases[query]["cannot"][engine] = found["cannot"]
            continue
        rows = found.pop("rows")
        if not answers_agree(answers.setdefault(query, rows), rows):
            sys.exit(f"{workload}, {query}: {engine} gives {rows}, Runfold {answers[query]}")
        best = cases[query]["engines"].setdefault(engine, found)
        if found["median"] < best["median"]:
            cases[query]["engines"][engine] = found
    return list(cases.values())


def fastest_peer(case: Case) -> str:
    peers = [peer for peer in PEERS if peer in case["engines"]]
    return min(peers, key=lambda peer: case["engines"][peer]["median"])


def ratio(case: Case, engine: str = "Runfold") -> float:
    return float(case["engines"][fastest_peer(case)]["median"] / case["engines"][engine]["median"])


def ratio_to_rows(case: Case) -> float:
    """To the fastest peer that works on rows. On long runs, Vortex compares and filters runs."""
    if case["workload"] not in LONG_RUNS:
        return ratio(case)
    return ratio(case | {"engines": {e: t for e, t in case["engines"].items() if e != "Vortex"}})


def _verdict(cases: list[Case], target: float | None) -> str:
    """The goal holds against peers on rows. Against one on runs it is 2."""
    if target is None:
        return ""
    reached = statistics.geometric_mean(map(ratio_to_rows, cases))
    on_runs = [ratio(case) for case in cases if ratio(case) < ratio_to_rows(case)]
    is_short = reached < target or min(on_runs, default=2) < 2
    return (
        f"{target:g}"
        + f" ({figure(reached)} without Vortex)" * bool(on_runs)
        + ", short" * is_short
    )


def workload_table(cases: list[Case]) -> str:
    peers = [peer for peer in PEERS if any(peer in case["engines"] for case in cases)]
    rows: list[list[object]] = []
    for case in cases:
        engines = case["engines"]
        ours, theirs = engines["Runfold"], engines[fastest_peer(case)]
        times = [
            engines[e]["median"] if e in engines else "n/a"
            for e in ("Runfold, decoded first", *peers)
        ]
        rows.append(
            [
                case["query"],
                f"**{figure(ratio(case))}**",
                ratio(case, "Runfold, AVX2"),
                _verdict([case], case["target"]),
                ours["median"],
                ours["p95"],
                *times,
                f"{ours['peak_bytes'] >> 20} / {theirs['peak_bytes'] >> 20}",
            ]
        )
    best, avx2 = (
        statistics.geometric_mean(ratio(c, e) for c in cases) for e in ("Runfold", "Runfold, AVX2")
    )
    rows.append(
        [
            "geometric mean",
            f"**{figure(best)}**",
            avx2,
            _verdict(cases, cases[0]["mean_target"]),
            *[""] * (len(peers) + 4),
        ]
    )
    header = [
        "Query",
        "Ratio",
        "On AVX2",
        "Goal",
        "Runfold",
        "p95",
        "Decoded first",
        *peers,
        "Peak MiB",
    ]
    return markdown_table(header, rows)


def by_workload(cases: list[Case]) -> dict[str, list[Case]]:
    grouped: dict[str, list[Case]] = {}
    for case in cases:
        grouped.setdefault(case["workload"], []).append(case)
    return grouped


def report(cases: list[Case]) -> str:
    parts = [f"### {name}\n\n{workload_table(group)}" for name, group in by_workload(cases).items()]
    reasons = sorted({item for case in cases for item in case["cannot"].items()})
    parts.append("\n".join(f"- {peer} cannot run some cases: {why}." for peer, why in reasons))
    return "\n\n".join(parts)


def plot(cases: list[Case], path: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    groups = [group for name, group in by_workload(cases).items() if "threads" not in name]
    if not groups:
        return
    widths = [len(group) for group in groups]
    _, axes = pyplot.subplots(
        1,
        len(groups),
        sharey=True,
        squeeze=False,
        width_ratios=widths,
        figsize=(2 + sum(widths) * 0.3, 3.8),
        layout="constrained",
    )
    for axis, group in zip(axes[0], groups, strict=True):
        names, ratios = [case["query"] for case in group], [ratio(case) for case in group]
        bars = axis.bar(names, [r - 1 for r in ratios], bottom=1, color="#2b6cb0", label="Runfold")
        axis.bar_label(
            bars, [f"{r:.0f}" if r >= 10 else f"{r:.1f}" for r in ratios], fontsize=8, padding=3
        )
        axis.plot(
            names,
            [ratio(case, "Runfold, AVX2") for case in group],
            "_",
            color="#f6ad55",
            markersize=13,
            markeredgewidth=2,
            label="capped at AVX2",
        )
        axis.axhline(1, color="black", linewidth=0.8)
        axis.set(yscale="log", title=group[0]["workload"])
        axis.yaxis.set_major_formatter("{x:g}")
        axis.tick_params("x", labelrotation=90)
        axis.spines[["top", "right"]].set_visible(False)
    axes[0][0].set_ylabel("times faster than the fastest peer")
    axes[0][-1].legend(frameon=False)
    pyplot.savefig(path, dpi=110)
