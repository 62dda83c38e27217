"""What follows from the measurements: the cost model's factors, the plots and the verdict."""

import math
from pathlib import Path

import numpy as np
from encodings_cells import MANY
from encodings_measure import ENCODINGS, GOALS, READS, Record
from measure import markdown_table

CLASSES = {
    "BIT": ("bool",),
    "INTEGER": ("int8", "int16", "int32", "int64"),
    "FLOAT": ("float64",),
    "STRING": ("string", "text"),
    "NESTED": ("struct",),
}
FEW_VALUES = 128

HEADER = """/* The factors of the cost model, in nanoseconds: a row for each class
 * of value with many or with few distinct values, and a column for each term of cost.c.
 *
 * Each is a least-squares fit to the workload of the same name in perf/encodings.py, on one thread
 * of an AMD Zen 5. This file is the output of `perf/encodings.py --cells fitting --fit FILE`. */
#ifndef RF_KERNELS_ENCODING_COST_FACTORS_H
#define RF_KERNELS_ENCODING_COST_FACTORS_H

#include "kernels/encoding/profile.h"

enum { RF_TERM_COUNT = 11 };

typedef float rf_factors[RF_CLASS_COUNT][2][RF_TERM_COUNT];

// clang-format off
"""
TERM_NAMES = [
    "flat",
    "dict",
    "ree",
    "both",
    "run",
    "coded",
    "byte",
    "value",
    "short",
    "null",
    "nullrun",
]


def nanoseconds(record: Record, layout: str, workload: str) -> float:
    """For a row or, in the random workload, for a read."""
    measured = record["layouts"][layout]
    if workload == "decode":
        return float(measured["decode_cpu_ms"] * 1e6 / record["rows"])
    count = min(READS, record["rows"]) if workload == "random" else record["rows"]
    return float(measured[workload]["p50_ms"] * 1e6 / count)


def _terms(record: Record, encoding: str, workload: str) -> list[float]:
    """As `predict` in kernels/encoding/cost.c has them."""
    layout, rows = record["layouts"][encoding], record["rows"]
    runs, size = layout["runs"] / rows, layout["bytes"] / rows
    return [
        *(encoding == name for name in ENCODINGS),
        runs * (encoding == "ree"),
        runs * (encoding == "ree-dict"),
        math.log2(1 + size) if workload == "random" else size,
        layout["distinct"] / rows * ("dict" in encoding),
        min(1, 64 * runs) * ("ree" in encoding and workload == "random"),
        layout["nulls"] > 0 and "ree" not in encoding,
        layout["nulls"] > 0 and "ree" in encoding and workload == "random",
    ]


def _fit(records: list[Record], workload: str) -> list[float]:
    """Least squares of the relative error. A term whose factor comes out negative is dropped."""
    terms = np.array(
        [
            np.divide(_terms(r, e, workload), nanoseconds(r, e, workload))
            for r in records
            for e in ENCODINGS
        ]
    )
    kept = np.ones(len(TERM_NAMES), bool)
    while True:
        found = np.zeros(len(kept))
        found[kept] = np.linalg.lstsq(terms[:, kept], np.ones(len(terms)), rcond=None)[0]
        if found.min() >= 0:
            return [float(factor) for factor in found.round(4)]
        kept[found.argmin()] = False


def factors(records: list[Record]) -> str:
    """The text of kernels/encoding/cost_factors.h."""
    usual = [record for record in records if not record["batch_entries"] and record["mean_run"]]
    lines = []
    for workload in ("scan", "random", "decode"):
        lines.append(f"static const rf_factors RF_{workload.upper()}_FACTORS = {{")
        lines.append("    /*" + "".join(f"{name:>8}" for name in TERM_NAMES) + " */")
        for name, types in CLASSES.items():
            own = [record for record in usual if record["type"] in types]
            lines.append(f"    [RF_CLASS_{name}] = {{")
            for few in (False, True):
                part = [r for r in own if (r["distinct"] <= FEW_VALUES) == few] or own
                numbers = ",".join(f"{factor:7.3g}" for factor in _fit(part, workload))
                lines.append(f"      {{{numbers}}}" + ("}," if few else ","))
        lines.append("};\n")
    return HEADER + "\n".join(lines) + "// clang-format on\n\n#endif\n"


def _cost(record: Record, layout: str, goal: str) -> float:
    return (
        record["layouts"][layout]["bytes"] if goal == "size" else nanoseconds(record, layout, goal)
    )


def verdict(records: list[Record]) -> str:
    """How the chosen layouts compare with the best of the four, and with flat."""
    rows, misses = [], []
    for name in dict.fromkeys(record["set"] for record in records):
        own = [record for record in records if record["set"] == name]
        for goal in GOALS:
            chosen = np.array([_cost(r, r["chosen"][goal], goal) for r in own])
            to_best = chosen / [min(_cost(r, e, goal) for e in ENCODINGS) for r in own]
            to_flat = chosen / [_cost(r, "flat", goal) for r in own]
            near = f"{sum(to_best <= 1.15)} of {len(own)}"
            rows.append([name, goal, near, float(to_best.max()), float(to_flat.max())])
            misses += [
                [
                    r["name"],
                    goal,
                    r["chosen"][goal],
                    min(ENCODINGS, key=lambda e: _cost(r, e, goal)),
                    float(ratio),
                ]
                for r, ratio in zip(own, to_best, strict=True)
                if ratio > 1.15
            ]
    header = ["Cells", "Goal", "Within 15% of the best", "Worst, to the best", "Worst, to flat"]
    details = markdown_table(["Missed", "Goal", "Chosen", "Best", "Ratio"], misses)
    return f"{markdown_table(header, rows)}\n\n{details}"


def plot(records: list[Record], folder: Path) -> None:
    """For each goal, its cost against the mean run length. Lines cross at the break-even points."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    mpl.rcParams.update({"font.size": 9})
    panels = [
        ("int8", 16),
        ("int64", 16),
        ("int64", MANY),
        ("string", 16),
        ("string", MANY),
        ("struct", 16),
    ]
    units = {"scan": "ns per row", "random": "ns per read", "size": "bytes per row"}
    for goal in GOALS:
        figure = Figure(figsize=(9, 5.2), layout="constrained")
        for axes, (name, distinct) in zip(
            figure.subplots(2, 3, sharex=True).flat, panels, strict=True
        ):
            own = [
                r for r in records if (r["type"], r["distinct"], r["nulls"]) == (name, distinct, 0)
            ]
            own.sort(key=lambda record: record["mean_run"])
            for encoding, marker in zip(ENCODINGS, "os^v", strict=True):
                costs = [
                    _cost(r, encoding, goal) / (r["rows"] if goal == "size" else 1) for r in own
                ]
                axes.plot([r["mean_run"] for r in own], costs, marker=marker, ms=4, label=encoding)
            axes.set(xscale="log", yscale="linear" if goal == "random" else "log")
            axes.set_title(f"{name}, {'many' if distinct == MANY else distinct} values")
            axes.grid(alpha=0.3)
            if goal == "random":
                axes.set_ylim(bottom=0)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
        figure.supxlabel("mean run length")
        figure.supylabel(units[goal])
        figure.savefig(folder / f"encodings-{goal}.png", dpi=80)
