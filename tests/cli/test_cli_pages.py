"""What holds for every page: its links lead somewhere, and the course's Python runs."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_in_the_course():
    failed, tried = doctest.testfile(str(ROOT / "docs/course.md"), module_relative=False)
    assert (failed, tried > 0) == (0, True)


def test_the_c_in_the_readme_is_that_of_an_example_that_the_tests_run():
    [code] = re.findall(r"```c\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert code in (ROOT / "examples/filtered_sum.c").read_text()
