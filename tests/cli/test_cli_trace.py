"""runfold trace, in the terminal and as a page in headless Chromium."""

import html
import json
import re
import shutil
import subprocess

import pyarrow as pa
import pytest

HOSTILE = ["<img src=x>", "</pre>", "&lt;", "\x1b[31m", "日本語"]

# Appended to a page: presses keys, and after each notes what is to be seen.
PROBE = """<script>
const seen = [];
for (const key of %s) {
  dispatchEvent(new KeyboardEvent('keydown', {key}));
  const shown = [...document.querySelectorAll('section')].filter(s => s.offsetHeight);
  seen.push({
    steps: shown.map(s => s.querySelector('h2').textContent),
    node: document.querySelector('li.now').textContent,
    cells: [...shown[0].querySelectorAll('.cell')].map(c => [c.textContent, c.offsetWidth]),
    sql: document.querySelector('#sql').textContent,
    decodes: [...document.querySelectorAll('li.decodes')].map(li => li.textContent),
    foreign: document.querySelectorAll('img, i').length,
  });
}
document.body.textContent = JSON.stringify(seen);
</script>"""


def browse(tool, arguments, keys):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    tool.run("trace", "-o", "trace.html", *arguments)
    page = tool.folder / "trace.html"
    page.write_text(page.read_text() + PROBE % json.dumps(keys))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1300,700", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [
        "chromium",
        *flags,
        *offline,
        f"--user-data-dir={tool.folder}/profile",
        page.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    return json.loads(html.unescape(re.search(r"<body>(\[.*\])", dom, re.DOTALL)[1]))


def test_the_page_steps_by_key(tool):
    keys = ["ArrowLeft", "ArrowRight", "End", "ArrowRight", "ArrowLeft", "Home"]
    seen = browse(tool, ["select letter from sample_letters"], keys)
    assert [len(view["steps"]) for view in seen] == [1] * len(keys)
    assert [view["steps"][0].split()[1] for view in seen] == ["1", "2", "3", "3", "2", "1"]
    assert seen[0]["node"].startswith("Scan")
    assert seen[1]["decodes"] == [seen[1]["node"]] == ["MaterializeFlat letter (consumer)"]
    widths = dict(seen[0]["cells"])
    assert widths["B"] < widths["A"] < widths["C"]
    assert [text for text, _ in seen[1]["cells"]] == list("AAABBCCCC")


def test_users_text_stays_text(tool):
    tool.write("t.arrow", pa.table({"<i>": HOSTILE}))
    sql = 'select "<i>" from t -- </pre><img src=x>'
    [view] = browse(tool, ["-t", "t.arrow", sql], ["Home"])
    assert [text for text, _ in view["cells"]] == [*HOSTILE[:3], "\\x1B[31m", "日本語"]
    assert (view["sql"], view["foreign"]) == (sql, 0)
    drawn = tool.run("trace", "-t", "t.arrow", sql).stdout
    assert "\x1b" not in drawn
    assert "│\\x1B[31m│日本語│" in drawn


def test_a_trillion_rows_are_cut_short(tool):
    ends = pa.array([4 * 10**11, 10**12])
    tool.write("t.arrow", pa.table({"x": pa.RunEndEncodedArray.from_arrays(ends, [7, 2])}))
    drawn = tool.run("trace", "-t", "t.arrow", "select sum(x) from t").stdout
    assert "7 × 400000000000 rows" in drawn  # noqa: RUF001
    assert re.search(r"values read +2 +1000000000000\+", drawn)
    assert "the run on flat data was stopped" in drawn
    drawn = tool.run("trace", "-t", "t.arrow", "select x from t").stdout
    for cut in ("rows are drawn", "later steps are not drawn", "the run itself was stopped"):
        assert cut in drawn


def test_a_failed_trace_leaves_the_old_page(tool):
    page = tool.write("trace.html", "old")
    done = tool.run("trace", "-o", page, "select levl from sample_status", status=1)
    assert "level" in done.stderr
    assert page.read_text() == "old"
