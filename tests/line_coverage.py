"""Fails unless the C tests of a clang coverage build ran enough of the library's lines.

usage: line_coverage.py BUILD_FOLDER PERCENT
"""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ("simd", "kernels", "exec", "planner")


def hits_by_line(build: Path) -> dict[Path, dict[int, bool]]:
    merged = build / "profiles" / "all.profdata"
    raw = sorted((build / "profiles").glob("*.profraw"))
    subprocess.run(["llvm-profdata", "merge", "-sparse", "-o", merged, *raw], check=True)
    # The shared library has every function, also those that no test program links.
    programs = [build / "librunfold.so"]
    programs += [p for p in (build / "tests").glob("test_*") if os.access(p, os.X_OK)]
    export = ["llvm-cov", "export", "-format=lcov", "-skip-functions", f"-instr-profile={merged}"]
    objects = [str(programs[0]), *(f"-object={program}" for program in programs[1:])]
    report = subprocess.run([*export, *objects], check=True, capture_output=True, text=True).stdout

    hits: dict[Path, dict[int, bool]] = defaultdict(dict)
    for line in report.splitlines():
        if line.startswith("SF:"):
            lines = hits[Path(os.path.relpath(line[3:], ROOT))]
        elif line.startswith("DA:"):
            number, count = line[3:].split(",")[:2]
            lines[int(number)] = count != "0"
    return {path: lines for path, lines in hits.items() if path.parts[0] in LIBRARY}


def main() -> int:
    hits = hits_by_line(Path(sys.argv[1]))
    missed = {path: len(lines) - sum(lines.values()) for path, lines in hits.items()}
    for path in sorted(missed, key=lambda path: -missed[path])[:12]:
        print(f"{missed[path]:5} of {len(hits[path]):4} lines not run in {path}")
    total = sum(len(lines) for lines in hits.values())
    percent = 100 - 100 * sum(missed.values()) / total
    print(f"line coverage of the library: {percent:.1f}% of {total}; {sys.argv[2]}% is needed")
    return 0 if percent >= float(sys.argv[2]) else 1


if __name__ == "__main__":
    sys.exit(main())
