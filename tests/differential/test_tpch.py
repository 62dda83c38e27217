"""The eight TPC-H queries give their answers: in dbgen's order and sorted, on one and two
threads, on each instruction set.

Scale 1 runs if $RUNFOLD_TEST_TPCH1 names a folder. tpchgen-cli fills it if it has no tables.
"""

import csv
import os
import subprocess
from pathlib import Path

import pytest

import runfold as rf

TABLES = ["customer", "lineitem", "nation", "orders", "part", "region", "supplier"]
SORTED = """select * from lineitem
            order by l_returnflag, l_linestatus, l_shipdate, l_discount, l_quantity"""


def table_files(shared_data, scale):
    if scale == "0.01":
        return {name: shared_data / "tpch" / "sf0.01" / f"{name}.tbl.gz" for name in TABLES}
    if "RUNFOLD_TEST_TPCH1" not in os.environ:
        pytest.skip("RUNFOLD_TEST_TPCH1 is not set")
    folder = Path(os.environ["RUNFOLD_TEST_TPCH1"])
    if not (folder / "lineitem.tbl").exists():
        subprocess.run(["tpchgen-cli", "-s", "1", "--output-dir", folder], check=True)
    return {name: folder / f"{name}.tbl" for name in TABLES}


def check_answer(result, path):
    with path.open(newline="") as file:
        _, *expected = csv.reader(file)
    for row, wanted in zip(result.rows(), expected, strict=True):
        for value, text in zip(row, wanted, strict=True):
            if isinstance(value, float):
                assert value == pytest.approx(float(text), rel=1e-12), path.name
            else:
                assert str(value) == text, path.name


@pytest.mark.parametrize("instruction_set", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("scale", ["0.01", "1"])
def test_answers(shared_data, scale, instruction_set):
    session = rf.Session(threads=2, instruction_set=instruction_set)
    for name, path in table_files(shared_data, scale).items():
        session.load(name, path)
    queries = sorted((shared_data / "tpch" / "queries").glob("*.sql"))
    assert len(queries) == 8
    for order in ("dbgen", "sorted"):
        if order == "sorted":
            session.load("lineitem", session.query(SORTED, stream=True))
        for path in queries:
            answer = shared_data / "tpch" / f"answers-sf{scale}" / f"{path.stem}.csv"
            for threads in (1, 2):
                check_answer(session.query(path.read_text(), threads=threads), answer)
