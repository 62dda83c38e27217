"""Runfold as another project meets it: installed and then moved, or as a source folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pyarrow
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("RUNFOLD_BUILD", ROOT / "build"))
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
FILTERED_SUM = "15000000000\n"


def run(*command, **environment):
    done = subprocess.run(
        [str(part) for part in command],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(source, *options):
    run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja", *options)
    return source / "build"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def lib(prefix):
    return next(prefix.rglob("librunfold.a")).parent


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    source = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("outside") / "examples")
    build = configure(source, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    return build


def test_the_command_line_tool_is_installed(prefix):
    out = run(prefix / "bin/runfold", "query", "--format", "csv", "SELECT 6 * 7 AS answer")
    assert out.split() == ["answer", "42"]


def test_the_small_examples(examples):
    assert run(examples / "example_kernels") == "7 rows in 2 runs sum to 47\n"
    assert run(examples / "example_filtered_sum") == FILTERED_SUM
    assert run(examples / "example_pipeline").splitlines() == [
        "20 up to row 400",
        "40 up to row 800",
        "0 rows decoded",
    ]


def test_the_database_prototype(examples):
    def load(second):
        return second // 3600 % 3 * 30 + second // 300 * 7 % 41

    steps = range(0, 7 * 86400, 300)
    loads = [sorted(load(s) for s in steps if s // 3600 % 3 == mode) for mode in range(3)]
    lines = run(examples / "example_plantdb").splitlines()
    assert lines[1:5] == ["mode,seconds,median"] + [
        f"{mode},{300 * len(part)},{part[(len(part) - 1) // 2]}" for mode, part in enumerate(loads)
    ]
    assert lines[5].startswith("148 of 148 pages read")
    assert lines[7:9] == ["peak", str(max(load(s) for s in range(86400, 90000)))]
    assert lines[9].startswith("1 of 148 pages read")


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(lib, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", "runfold", *["--static"] * static]
    flags = run(*query, PKG_CONFIG_PATH=str(lib / "pkgconfig")).split()
    if static:
        flags[flags.index("-lrunfold")] = "-l:librunfold.a"
    run("cc", ROOT / "examples/filtered_sum.c", "-o", tmp_path / "sum", *flags)
    assert run(tmp_path / "sum") == FILTERED_SUM
    assert ("librunfold" in run("readelf", "-d", tmp_path / "sum")) != static


def host_project(folder, way_in, target="runfold::runfold"):
    shutil.copy(ROOT / "examples/filtered_sum.c", folder)
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(host C)\nenable_testing()\n"
        f"{way_in}\nadd_executable(host filtered_sum.c)\n"
        f"target_link_libraries(host PRIVATE {target})\n"
    )
    return folder


def test_the_shared_target(prefix, tmp_path):
    host_project(tmp_path, "find_package(runfold 0.1 REQUIRED)", "runfold::shared")
    build = configure(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert run(build / "host") == FILTERED_SUM


def assert_nothing_leaks(build):
    command = run("ninja", "-C", build, "-t", "commands", "CMakeFiles/host.dir/filtered_sum.c.o")
    flags = re.findall(r" (-(?:[WfDOI]|std|march)\S*)", command.splitlines()[-1])
    assert flags == [f"-I{ROOT}/include"]
    assert "Total Tests: 0" in run("ctest", "--test-dir", build, "-N")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    everything = run("ninja", "-C", build, "-t", "commands")
    assert not re.search(r"/(tests|cli|perf|python|examples)/\S*\.c\b|jemalloc", everything)


def test_add_subdirectory(tmp_path):
    build = configure(host_project(tmp_path, f"add_subdirectory({ROOT} runfold)"))
    assert_nothing_leaks(build)


def test_fetch_content(tmp_path):
    way_in = (
        f"include(FetchContent)\nFetchContent_Declare(runfold SOURCE_DIR {ROOT})\n"
        "FetchContent_MakeAvailable(runfold)"
    )
    build = configure(host_project(tmp_path, way_in))
    assert_nothing_leaks(build)
    run("cmake", "--build", build)  # this goes through add_subdirectory too
    assert run(build / "host") == FILTERED_SUM
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def symbols(*options):
    """Pairs of a symbol's name and its kind."""
    lines = [line.split() for line in run("nm", "--format=posix", *options).splitlines()]
    return [(words[0].split("@")[0], words[1]) for words in lines if len(words) > 1]


def test_the_shared_library_exports_just_the_api(prefix, lib):
    headers = [h for h in (prefix / "include/runfold").iterdir() if h.name != "jemalloc.h"]
    code = re.sub(
        r"/\*.*?\*/|#define.*?\n", "", "".join(h.read_text() for h in headers), flags=re.S
    )
    declared = set(re.findall(r"(?:RF_API|RF_KERNEL)[^;(]*\b(rf_\w+)\(", code))
    assert len(declared) > 100
    assert {name for name, _ in symbols("-D", "--defined-only", lib / "librunfold.so")} == declared


def test_the_static_library_has_no_other_global_names(lib):
    names = {name for name, _ in symbols("-g", "--defined-only", lib / "librunfold.a")}
    assert {name for name in names if not name.startswith("rf_")} == set()


def test_the_library_never_exits_or_prints(lib):
    called = {name for name, _ in symbols("-D", "--undefined-only", lib / "librunfold.so")}
    assert "pthread_create" in called
    assert not called & {"abort", "exit", "_exit", "__assert_fail", "printf", "puts", "stderr"}
    assert not {name for name in called if name.startswith("rf_")}


@pytest.mark.parametrize("compiler", [["cc", "-std=c11", "-xc"], ["c++", "-std=c++11", "-xc++"]])
def test_each_header_stands_alone_and_beside_arrow(prefix, tmp_path, compiler):
    ours, arrow = "#include <runfold/runfold.h>\n", "#include <arrow/c/abi.h>\n"
    texts = [f"#include <runfold/{h.name}>\n" for h in (prefix / "include/runfold").iterdir()]
    sources = []
    for number, text in enumerate([*texts, ours + arrow, arrow + ours]):
        sources.append(tmp_path / f"{number}.txt")
        sources[-1].write_text(text)
    includes = ["-I", prefix / "include", "-isystem", pyarrow.get_include()]
    run(*compiler, *STRICT, "-fsyntax-only", *includes, *sources)


def test_cpp_links_with_every_function(prefix, lib, tmp_path):
    names = [name for name, _ in symbols("-D", "--defined-only", lib / "librunfold.so")]
    addresses = ", ".join(f"(void *){name}" for name in names)
    source = tmp_path / "host.cpp"
    source.write_text(
        f"#include <runfold/runfold.h>\nvoid *all[] = {{{addresses}}};\nint main() {{}}\n"
    )
    run("c++", "-I", prefix / "include", source, "-o", tmp_path / "host", "-L", lib, "-lrunfold")


def test_dlopen_leaves_malloc_alone(prefix, lib, tmp_path):
    assert "jemalloc" not in run("readelf", "-d", lib / "librunfold.so")
    program = tmp_path / "dlopen_host"
    run("cc", "-D_GNU_SOURCE", "-I", prefix / "include", HERE / "dlopen_host.c", "-o", program)
    assert run(program, lib / "librunfold.so") == "42\n42\n"
