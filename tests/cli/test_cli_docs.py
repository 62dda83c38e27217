"""Each command in the manual prints what the page shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.mark.parametrize("page", ["command-line.md", "files.md", "course.md"])
def test_the_examples(tool, page):
    blocks = re.findall(r"```console\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert blocks
    path = os.path.dirname(tool.binary) + os.pathsep + os.environ["PATH"]
    for example in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]:
        command, wanted = example.split("\n", 1)
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=tool.folder,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.stdout == wanted, command
