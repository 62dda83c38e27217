"""Whatever stops a write, the file that was there stays whole."""

import resource
import signal
import subprocess
import time

import pytest

OLD = b"a\n1\n2\n"


def names_in(tool):
    return sorted(path.name for path in tool.folder.iterdir())


@pytest.mark.parametrize("name", ["t.csv", "t.arrow"])
def test_the_output_may_be_the_input(tool, name):
    path = tool.write(name, OLD)
    tool.run(
        "query", "-t", name, "select a + 9223372036854775806 as a from t", "-o", name, status=1
    )
    assert path.read_bytes() == OLD
    tool.run("query", "-t", name, "select a * 10 as a from t", "-o", name)
    assert tool.rows("-t", name, "select a from t") == [["10"], ["20"]]
    assert names_in(tool) == [name]


@pytest.mark.parametrize("name", ["out.csv", "out.arrow"])
def test_a_full_disk(tool, trillion, name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    path = tool.write(name, OLD)
    sql = "select * from 'big.arrow'"
    assert name in tool.run("query", sql, "-o", name, status=1, preexec_fn=limit_files).stderr
    assert path.read_bytes() == OLD
    assert names_in(tool) == ["big.arrow", name]


@pytest.mark.parametrize("arguments", [["query", "select 1"], ["inspect", "sample_sales"], ["-h"]])
def test_a_full_standard_output(tool, arguments):
    with open("/dev/full", "wb") as full:
        assert "No space" in tool.run(*arguments, status=1, stdout=full).stderr


def written_by(process):
    with open(f"/proc/{process.pid}/io") as counts:
        return next(int(line.split()[1]) for line in counts if line.startswith("wchar"))


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_writing(tool, trillion, sent):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, 1 << 30))

    path = tool.write("out.csv", OLD)
    command = tool.command("query", "-t", trillion, "select * from big", "-o", path)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=prepare) as process:
        while process.poll() is None and written_by(process) < 1 << 16:
            time.sleep(0.002)
        process.send_signal(sent)
    assert process.returncode == -sent
    assert path.read_bytes() == OLD
    if sent != signal.SIGKILL:
        assert names_in(tool) == ["big.arrow", "out.csv"]


def test_results_stream_until_the_reader_leaves(tool, trillion):
    command = tool.command(
        "query", "-t", trillion, "select * from big", "--format", "csv", "--memory-limit", "64M"
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(12 + 4 * 10**6) == b"state,level\n" + b"a,3\n" * 10**6
    assert process.returncode == -signal.SIGPIPE
