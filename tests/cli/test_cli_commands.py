"""encode, inspect, demo and shell."""

import json
import os
import select
import subprocess

import pyarrow as pa
import pytest

ROWS = 20000


@pytest.fixture
def log(tool):
    rows = (f"{i // 5000},{'ab'[i % 2]}-host,{i * 7919 % ROWS}\n" for i in range(ROWS))
    return tool.write("log.csv", "day,the host,id\n" + "".join(rows))


def report(done):
    return {column["name"]: column for column in json.loads(done.stdout)}


def test_encode_chooses_writes_and_reports(tool, log):
    columns = report(tool.run("encode", log, "log.arrow", "--format", "json"))
    encodings = {name: column["encoding"] for name, column in columns.items()}
    assert encodings == {"day": "ree", "the host": "dict", "id": "flat"}
    table = tool.read_arrow("log.arrow")
    assert pa.types.is_run_end_encoded(table["day"].type)
    assert pa.types.is_dictionary(table["the host"].type)
    assert tool.rows("select * from 'log.arrow'") == tool.rows("select * from 'log.csv'")
    stored = report(tool.run("inspect", "log.arrow", "--format", "json"))
    assert {name: column["encoding"] for name, column in stored.items()} == encodings


def test_encode_sorts_and_forces(tool, log):
    options = ["--sort-by", "the host, id", "--goal", "size"]
    options += ["--encoding", "the host=ree-dict", "--encoding", "day=flat"]
    tool.run("encode", log, "log.arrow", *options)
    table = tool.read_arrow("log.arrow")
    assert table["day"].type == pa.int64()
    assert pa.types.is_dictionary(table["the host"].type.value_type)
    assert table["id"].to_pylist() == [*range(0, ROWS, 2), *range(1, ROWS, 2)]


@pytest.mark.parametrize("option", [["--sort-by", "dy"], ["--encoding", "dy=ree"]])
def test_encode_refuses_an_unknown_column(tool, log, option):
    assert "dy" in tool.run("encode", log, "log.arrow", *option, status=1).stderr
    assert not (tool.folder / "log.arrow").exists()


def test_encode_to_standard_output_writes_only_the_file(tool):
    with open(tool.folder / "out.arrow", "wb") as file:
        tool.run("encode", "sample_letters", "-", stdout=file)
    assert tool.read_arrow("out.arrow")["position"].to_pylist() == list(range(9))


def test_encode_replays_its_log(tool, log):
    tool.write("log.txt", tool.run("encode", log, "a.arrow", "--log").stdout)
    tool.run("encode", log, "b.arrow", "--replay", "log.txt")
    assert tool.read_arrow("a.arrow").equals(tool.read_arrow("b.arrow"))
    tool.run("encode", "sample_sales", "c.arrow", "--replay", "log.txt", status=1)


def test_inspect(tool, log, trillion):
    day = report(tool.run("inspect", "-", "--format", "json", stdin=log.read_bytes()))["day"]
    assert (day["rows"], day["runs"], day["histogram"][12]) == (ROWS, 4, 4)
    assert day["bytes"] < day["bytes_as"]["flat"]
    view = tool.run("inspect", log).stdout
    assert view.startswith(f"{ROWS} rows\n")
    assert "············█···" in view
    assert day["reason"] in view
    level = report(tool.run("inspect", trillion, "--format", "json"))["level"]
    assert (level["rows"], level["runs"], level["nulls"]) == (10**12, 3, 10**11)


def test_inspect_keeps_names_as_text(tool):
    name = 'a"\\\x1b\n東'
    path = tool.write("t.arrow", pa.table({name: [1]}))
    assert list(report(tool.run("inspect", path, "--format", "json"))) == [name]
    assert "\x1b" not in tool.run("inspect", path).stdout


def test_demo(tool):
    output = tool.run("demo").stdout
    assert "All 5 answers agree" in output
    assert output.count("Scan") == 5


def test_shell_runs_a_script_and_goes_on_after_a_failure(tool, log):
    script = """.format csv
        -- a comment; with a semicolon
        select ';' as s,
          count(*) as n from sample_letters; select nothing;
        .open log.csv
        .timing on
        select sum(day) as days from log;
        .flat on
        select sum(day) as days from log"""
    done = tool.run("shell", stdin=script.encode(), status=1)
    lines = done.stdout.splitlines()
    assert lines[:4] == ["s,n", ";,9", "days", "30000"]
    assert lines[4].endswith(" ms, 0 rows decoded")
    assert lines[6] == "30000"
    assert lines[7].endswith(f" ms, {ROWS} rows decoded")
    assert "nothing" in done.stderr


def test_shell_lists_tables_with_their_encodings(tool):
    listing = tool.run("shell", stdin=b".tables\n.quit\nnever run;").stdout
    rows = [[cell.strip() for cell in line.split("│")] for line in listing.splitlines()]
    assert ["sample_letters", "letter", "string", "ree", "9", "3"] in rows
    assert ["", "region", "string", "ree-dict", "12", "4"] in rows


class Terminal:
    """The shell on a pseudo-terminal of its own."""

    def __init__(self, tool, *arguments):
        self.keys, screen = os.openpty()
        self.process = subprocess.Popen(
            ["env", "--default-signal=INT", "setsid", "--ctty", *tool.command("shell", *arguments)],
            stdin=screen,
            stdout=screen,
            stderr=screen,
            env={**os.environ, "HOME": str(tool.folder), "TERM": "xterm"},
        )
        os.close(screen)
        self.unread = b""

    def type(self, keys, *awaited):
        os.write(self.keys, keys.encode())
        for text in map(str.encode, awaited):
            while text not in self.unread:
                assert select.select([self.keys], [], [], 120)[0], (text, self.unread[-500:])
                self.unread += os.read(self.keys, 65536)
            self.unread = self.unread.split(text, 1)[1]

    def __enter__(self):
        self.type("", "runfold> ")
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()
        os.close(self.keys)


def test_shell_on_a_terminal(tool, trillion):
    with Terminal(tool, "-t", trillion) as terminal:
        terminal.type("sel\t max(rea\t) * 100 from sample_st\t;\n", "4500", " ms, ", "runfold> ")
        terminal.type("select 'unfinished\n", "...> ")
        terminal.type("x", "x")
        terminal.type("\x03", "runfold> ")
        terminal.type(".format csv\n", "runfold> ")
        terminal.type("select state from big;\n", "a\r\na\r\n")
        terminal.type("\x03", "cancelled", "runfold> ")
        terminal.type("select 6 * 7;\n", "42", "runfold> ")
        terminal.type(".quit\n")
        assert terminal.process.wait(120) == 0
    with Terminal(tool) as terminal:
        terminal.type("\x1b[A\x1b[A\n", "42")
