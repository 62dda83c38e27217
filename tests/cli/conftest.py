"""Runs the binary that $RUNFOLD_BIN names, in a folder of the test's own."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).resolve().parents[2]


class Tool:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder

    def command(self, *arguments):
        return [self.binary, *map(str, arguments)]

    def run(self, *arguments, status=0, stdin=b"", **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            self.command(*arguments),
            input=stdin,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            timeout=300,
            **options,
        )
        done.stdout, done.stderr = (done.stdout or b"").decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def rows(self, *arguments, **options):
        """The rows of a query, without the header."""
        text = self.run("query", "--format", "csv", *arguments, **options).stdout
        return list(csv.reader(io.StringIO(text, newline="")))[1:]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pa.Table):
            options = pa.ipc.IpcWriteOptions(allow_64bit=True)
            with pa.ipc.new_file(path, content.schema, options=options) as writer:
                writer.write_table(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read_arrow(self, name):
        table = pa.ipc.open_file(self.folder / name).read_all()
        table.validate(full=True)
        return table


@pytest.fixture
def tool(tmp_path):
    return Tool(os.path.abspath(os.getenv("RUNFOLD_BIN", ROOT / "build/cli/runfold")), tmp_path)


@pytest.fixture
def shared():
    folder = Path(os.getenv("RUNFOLD_TEST_DATA", ROOT.parent / "shared")) / "data"
    if not folder.is_dir():
        pytest.skip("no shared test data")
    return folder


@pytest.fixture
def trillion(tool):
    """big.arrow: 10^12 rows in a few runs."""

    def runs(ends, values):
        ends = pa.array([end * 10**11 for end in ends], pa.int64())
        return pa.RunEndEncodedArray.from_arrays(ends, pa.array(values))

    columns = {"state": runs([2, 7, 10], ["a", "b", "a"]), "level": runs([5, 6, 10], [3, None, 7])}
    return tool.write("big.arrow", pa.table(columns))
