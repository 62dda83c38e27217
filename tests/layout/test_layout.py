"""A folder includes only those before it, and the front ends only the public API."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["include", "simd", "kernels", "exec", "planner"]
FRONT_ENDS = ["cli", "python", "examples"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def included_folders(source, text):
    """The top-level folder of each header of this project that `text` includes."""
    for name in INCLUDE.findall(text):
        for base in (source.parent, ROOT, ROOT / "include"):
            if (base / name).is_file():
                yield name, (base / name).resolve().relative_to(ROOT).parts[0]
                break


def breaches(folder, source, text):
    allowed = LAYERS[: LAYERS.index(folder) + 1] if folder in LAYERS else ["include", folder]
    return [
        f"{source}: {name}" for name, top in included_folders(source, text) if top not in allowed
    ]


@pytest.mark.parametrize("folder", LAYERS + FRONT_ENDS)
def test_a_folder_includes_only_what_it_may(folder):
    sources = sorted((ROOT / folder).rglob("*.[ch]"))
    assert sources
    assert [line for s in sources for line in breaches(folder, s, s.read_text())] == []


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("kernels", '#include "exec/batch.h"'),
        ("simd", '#  include "../kernels/base/arena.h"'),
        ("cli", "#include <planner/planner.h>"),
    ],
)
def test_a_breach_would_be_found(folder, line):
    assert breaches(folder, ROOT / folder / "new.c", line)


def test_the_umbrella_header_has_the_whole_api():
    headers = ROOT / "include" / "runfold"
    reached, waiting = set(), ["runfold/runfold.h"]
    while waiting:
        name = waiting.pop()
        if name.startswith("runfold/") and name not in reached:
            reached.add(name)
            waiting += INCLUDE.findall((headers.parent / name).read_text())
    assert {f"runfold/{h.name}" for h in headers.iterdir()} - reached == {"runfold/jemalloc.h"}
