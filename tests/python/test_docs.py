import doctest
import re
import tomllib

import runfold as rf
from runfold import _native


def test_the_examples_of_the_manual_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs/python.md").read_text(), re.S)
    test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert (failed, attempted > 20) == (0, True)


def test_the_manual_names_everything_public(root):
    words = set(re.findall(r"\w+", (root / "docs/python.md").read_text()))
    members = [
        name for kind in (rf.Session, rf.Result, rf.Statement, rf.Array) for name in dir(kind)
    ]
    assert {name for name in rf.__all__ + members if name[0] != "_"} <= words


def test_the_stubs_and_the_version_match_the_extension(root):
    stubs = (root / "python/runfold/_native.pyi").read_text()
    declared = set(re.findall(r"^(?:def )?([a-z]\w+)[(:]", stubs, re.M))
    assert declared == {name for name in dir(_native) if name[0] != "_"}
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert rf.__version__ == project["version"]
