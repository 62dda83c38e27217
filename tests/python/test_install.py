"""The package as users get it: built from the committed tree, and run far from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("RUNFOLD_TEST_INSTALL"),
    reason="compiles the library twice; set RUNFOLD_TEST_INSTALL=1",
)

QUERY = """
import {}
assert runfold.__file__.startswith({!r})
db = runfold.Session()
db.register("t", pyarrow.table({{"x": runfold.encode([3, 3, 4])}}))
print(pyarrow.table(db.query("select sum(x) as s from t"))["s"][0])
"""


def run(*arguments, folder, path=""):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def pip(*arguments, folder):
    run("-m", "pip", *arguments, "-q", "--no-index", "--no-build-isolation", folder=folder)


def check_installed(source, folder):
    target = folder / "installed"
    pip("install", "--target", target, source, folder=folder)
    for order in ("runfold, pyarrow", "pyarrow, runfold"):
        assert run("-c", QUERY.format(order, str(target)), folder=folder, path=target) == "10\n"
    alone = "import runfold; print(runfold.Session().query('select 6 * 7').scalar())"
    assert run("-S", "-c", alone, folder=folder, path=target) == "42\n"


def test_a_wheel(root, tmp_path):
    pip("wheel", root, folder=tmp_path)
    (wheel,) = tmp_path.glob("runfold-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"runfold/py.typed", "runfold/_native.pyi", "runfold/dask.py"} <= set(names)
    assert all(name.startswith(("runfold/", "runfold-")) for name in names)
    check_installed(wheel, tmp_path)


def test_a_git_url(root, tmp_path):
    if not (root / ".git").exists():
        pytest.skip("this is not a git checkout")
    check_installed(f"git+{root.as_uri()}", tmp_path)
