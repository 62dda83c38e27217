import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import nanoarrow
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import ENCODINGS, VALUES, checked_table, python, runs, sample, sample_table

import runfold as rf

STATUS = pa.table({"state": runs([3, 5, 9], ["on", None, "off"]), "n": range(9)})
HUGE = pa.table({"x": runs([10**12, 2 * 10**12], [1, 2], pa.int64())})


def test_every_type_and_encoding_is_exported_validly(db):
    table = sample_table().slice(1, 10)
    expected = [sample(t, e)[1][1:11] for t in VALUES for e in ENCODINGS]
    db.register("given", table)
    db.load("chosen", table)
    for name in ("given", "chosen"):
        for options in ({}, {"ree": True}, {"ree": True, "dictionaries": True}):
            result = db.query(f"select * from {name}", **options)
            assert [c.to_pylist() for c in checked_table(result).columns] == expected
            assert result.rows() == list(zip(*expected, strict=True))
        flat = pa.schema(db.query(f"select * from {name}"))
        assert flat.types == [t for t in VALUES for _ in ENCODINGS]


def test_other_engines_read_the_default_output(db):
    db.register("t", STATUS)
    result = db.query("select state, sum(n) as total from t group by state order by total")
    expected = [("on", 3), (None, 7), ("off", 26)]
    assert pl.DataFrame(result).rows() == expected
    assert duckdb.sql("select * from result").fetchall() == expected
    assert list(nanoarrow.Array(result).iter_tuples()) == expected
    result = db.query("select * from t")
    assert pl.DataFrame(result).rows() == duckdb.sql("from result").fetchall() == result.rows()


def test_other_engines_tables_can_be_registered(db):
    frame = pl.DataFrame({"s": ["a", None, "a"], "d": [date(2020, 1, 1)] * 3, "x": [1.5, 2, 4]})
    frame = frame.with_columns(c=pl.col("s").cast(pl.Categorical), n=None)
    db.register("p", frame)
    relation = duckdb.sql("select range::decimal(9,2) as x, 'a'::enum('a') as s from range(3)")
    db.register("d", relation)
    for _ in range(2):
        assert db.query("select * from p").rows() == frame.rows()
        assert db.query("select sum(d.x) from d join p on d.s = p.c").scalar() == Decimal(6)


def test_a_struct_array_is_a_table(db):
    db.register("t", pa.array([{"a": 1}, {"a": 2}]))
    assert db.query("select sum(a) from t").scalar() == 3
    with pytest.raises(rf.Error):
        db.register("u", pa.array([1, 2]))


def test_decoding_is_counted_or_refused(db):
    db.register("t", STATUS)
    stats = db.query("select state from t").stats
    assert set(stats) == {"decodes", "rows_decoded", "bytes_decoded", "peak_bytes"}
    assert (stats["decodes"], stats["rows_decoded"]) == (1, 9)
    kept = db.query("select state from t", ree=True, run_end_widths=[64])
    assert pa.schema(kept).types == [pa.run_end_encoded(pa.int64(), pa.string())]
    assert kept.stats["decodes"] == 0
    with pytest.raises(rf.UnsupportedError, match="state"):
        db.query("select state from t", forbid_decoding=True)


def test_requested_schema_picks_each_encoding(db):
    db.register("t", STATUS)
    wanted = pa.schema({"state": pa.string(), "n": pa.run_end_encoded(pa.int32(), pa.int64())})
    capsule = db.query("select * from t", ree=True).__arrow_c_stream__(wanted.__arrow_c_schema__())
    table = pa.RecordBatchReader._import_from_c_capsule(capsule).read_all()
    assert table.schema == wanted
    assert table.to_pylist() == STATUS.to_pylist()


def test_parameters_never_become_sql(db):
    values = [True, -5, 10**30, 0.5, Decimal("-1.250"), "'); drop--", b"\0", None]
    values += [date(2020, 2, 29), time(1, 2, 3, 4), datetime(1960, 1, 1, 5), timedelta(-1, 5)]
    assert db.query("select " + ", ".join("?" * len(values)), values).rows() == [tuple(values)]
    assert db.query("select ?", [datetime(2020, 1, 1, tzinfo=UTC)]).scalar() == datetime(2020, 1, 1)
    db.register("t", STATUS)
    statement = db.prepare("select count(*) from t where state = $1")
    assert statement.parameter_count == 1
    assert [statement.execute([s]).scalar() for s in ("on", "off", "x")] == [3, 4, 0]


def test_a_stream_of_trillions_is_read_once_in_bounded_memory():
    db = rf.Session(memory_limit=64 << 20)
    db.register("t", HUGE)
    with pytest.raises(rf.OutOfMemoryError, match="limit"):
        db.query("select x from t")
    result = db.query("select x from t", stream=True)
    assert repr(result) == "Result(streaming: x)"
    batches = result.batches()
    assert [rf.slice(next(batches), 0, 1).to_list() for _ in range(3)] == [[{"x": 1}]] * 3
    with pytest.raises(rf.InvalidError):
        result.rows()
    reader = pa.RecordBatchReader.from_stream(db.query("select x from t", stream=True))
    assert reader.read_next_batch()["x"][0].as_py() == 1
    assert db.query("select sum(x) from t").scalar() == 3 * 10**12


def test_a_failure_in_a_stream_keeps_its_kind(db, tmp_path):
    db.register("t", pa.table({"x": [2**62]}))
    for read in (rf.Result.rows, lambda r: list(r.batches()), rf.to_bytes):
        with pytest.raises(rf.NumericOverflowError):
            read(db.query("select x * 4 from t", stream=True))


def test_results_and_statements_outlive_the_session():
    before = pa.total_allocated_bytes()
    with rf.Session() as db:
        db.register("t", pa.table({"x": range(1000)}))
        results = [db.query("select x from t", stream=stream) for stream in (False, True)]
        statement = db.prepare("select max(x) from t")
    with pytest.raises(rf.InvalidError, match="closed"):
        db.query("select 1")
    assert [len(result.rows()) for result in results] == [1000, 1000]
    assert statement.execute().scalar() == 999
    del results, statement
    gc.collect()
    assert pa.total_allocated_bytes() <= before


def test_load_inspect_append_take_and_replay(db, tmp_path):
    table = pa.table({"slow": np.arange(50_000) // 5000, "fast": np.arange(50_000)})
    seen = []
    db.load("t", table, progress=seen.append)
    assert seen[-1] == 50_000
    slow, fast = db.inspect("t")
    assert [slow[key] for key in ("name", "encoding", "rows", "runs")] == [
        "slow",
        "ree",
        50_000,
        10,
    ]
    assert slow["bytes"] < fast["bytes"] and slow["reason"]
    assert (db.tables(), db.columns("t")) == (["t"], {"slow": "int64", "fast": "int64"})

    db.load("forced", table, "size", encodings={"slow": "dict"})
    db.load("replayed", table, replay=db.decision_log("forced"))
    assert db.inspect("replayed")[0]["encoding"] == "dict"

    db.append("t", pa.table({"slow": [9], "fast": [-1]}))
    assert db.inspect("t")[0]["runs"] == 10
    for positions in (
        [50_000, 3],
        np.array([50_000, 0, 3])[::2],
        pa.array([50_000, 3], pa.int32()),
    ):
        assert db.take("t", positions, ["fast"]).to_list() == [{"fast": -1}, {"fast": 3}]

    db.save("t", tmp_path / "t.arrow")
    assert pa.types.is_run_end_encoded(pa.ipc.open_file(tmp_path / "t.arrow").schema.types[0])
    db.drop("t")
    assert "t" not in db.tables()


def test_paths_are_told_by_content(db, tmp_path):
    table = pa.table({"id": ["01", "02"], "x": [1.5, None]})
    pq.write_table(table, tmp_path / "parquet")
    rf.write(table, tmp_path / "arrow", "arrow")
    (tmp_path / "text").write_bytes("idé;x\n01;1,5\n02;?\n".encode("latin-1"))
    text = {"null": "?", "text_encoding": "latin1", "types": {"x": "double"}, "decimal": ","}
    for name, options in (("parquet", {}), ("arrow", {}), ("text", text)):
        for take_in in (db.load, db.register):
            take_in("t", tmp_path / name, **options)
            db.append("t", str(tmp_path / name), **options)
            assert db.query("select * from t").rows() == [("01", 1.5), ("02", None)] * 2
    assert pa.table(rf.File(tmp_path / "parquet", ["x"])) == table.select(["x"])


def test_sql_reads_files_only_when_allowed(db, tmp_path):
    rf.write(STATUS, tmp_path / "t.arrow")
    sql = f"select count(*) from '{tmp_path}/t.arrow'"
    assert rf.Session(allow_file_queries=True).query(sql).scalar() == 9
    with pytest.raises(rf.Error):
        db.query(sql)


def test_printing(db):
    db.register("t", HUGE)
    lines = repr(db.query("select x, '\x1b[31m' as s from t", ree=True)).splitlines()
    assert len(lines) < 30 and "x" in lines[0] + lines[1]
    assert not any("\x1b" in line for line in lines)
    assert "Scan" in db.explain("select sum(x) from t")
    assert db.explain("select sum(x) from t") != db.explain("select sum(x) from t", analyze=True)
    assert repr(db.query("explain select sum(x) from t")) == db.explain("select sum(x) from t")


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (rf.SqlError, "state", lambda db: db.query("select stat from t")),
        (rf.InvalidError, "null", lambda db: db.query("select 1\0; more")),
        (rf.TypeMismatchError, "str", lambda db: db.query(None)),
        (rf.TypeMismatchError, "'rle'", lambda db: db.query("select 1", rle=True)),
        (rf.TypeMismatchError, "list", lambda db: db.query("select ?", "a")),
        (rf.TypeMismatchError, "dict", lambda db: db.register("u", {"a": [1]})),
        (rf.InvalidError, "9 rows", lambda db: db.query("select n from t").scalar()),
        (rf.InvalidError, "fast", lambda db: db.load("u", STATUS, goal="fast")),
        (rf.InvalidError, "rle", lambda db: db.load("u", STATUS, encodings={"n": "rle"})),
        (rf.SourceError, "absent.csv", lambda db: db.load("u", "absent.csv")),
        (rf.SourceError, "absent.csv", lambda db: db.register("u", "absent.csv")),
        (rf.RangeError, "9", lambda db: db.take("t", [9])),
    ],
)
def test_failures_name_their_cause(db, error, words, call):
    db.register("t", STATUS)
    with pytest.raises(error, match=words):
        call(db)
    assert db.query("select count(*) from t").scalar() == 9


def test_a_failing_python_source_is_reported(db):
    def batches():
        yield pa.record_batch({"x": [1]})
        raise RuntimeError("the sensor is gone")

    with pytest.raises(rf.SourceError, match="the sensor is gone"):
        db.load("t", pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches()))
    assert db.tables() == []


ENDLESS = "select sum(x) from t"


def test_threads_run_during_a_query_and_can_stop_it(db):
    db.register("t", HUGE)
    started, stop = threading.Event(), threading.Event()

    def progress(scanned, total):
        started.set()
        if stop.is_set():
            raise TimeoutError

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(db.query, ENDLESS, force_flat=True, progress=progress)
        assert started.wait(300)
        assert db.query("select max(x) from t").scalar() == 2
        stop.set()
        assert isinstance(running.exception(300), TimeoutError)


CHILD = """
import os, signal, sys, threading, time
import runfold as rf
signal.signal(signal.SIGINT, signal.default_int_handler)
db = rf.Session(threads=2)
db.register("t", sys.argv[1])
calls = {
    "query": lambda: db.query(sys.argv[2], force_flat=True),
    "stream": lambda: db.query(sys.argv[2], force_flat=True, stream=True).rows(),
    "write": lambda: rf.write(db.query("select x from t", stream=True), "/dev/null", "arrows"),
    "load": lambda: db.load("u", db.query("select x from t", stream=True)),
    "pipe": lambda: db.load("u", f"/dev/fd/{os.pipe()[0]}"),
}
for name, call in calls.items():
    # The timer's thread can only run if the call has released the GIL.
    threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        print(name, db.query("select max(x) from t").scalar())
"""


def test_ctrl_c_stops_the_work_and_leaves_the_session_usable(tmp_path):
    rf.write(HUGE, tmp_path / "t.arrow")
    with python(CHILD, tmp_path / "t.arrow", ENDLESS) as child:
        try:
            lines = child.communicate(timeout=300)[0].splitlines()
        finally:
            child.send_signal(signal.SIGKILL)
    assert lines == ["query 2", "stream 2", "write 2", "load 2", "pipe 2"]


def test_no_other_package_is_imported(tmp_path):
    (tmp_path / "t.csv").write_text("day,x\n2024-01-02,1.5\n")
    pq.write_table(STATUS.select(["n"]), tmp_path / "t.parquet")
    code = """
import sys
known = set(sys.modules)
import runfold as rf, runfold.dask
db = rf.Session()
db.load("t", sys.argv[1] + "/t.csv")
print(db.query("select day from t").scalar())
print({name.split(".")[0] for name in set(sys.modules) - known} - sys.stdlib_module_names)
sys.modules["pyarrow"] = None
try:
    db.load("t", sys.argv[1] + "/t.parquet")
except rf.UnsupportedError as error:
    print("pip install pyarrow" in str(error))
"""
    assert python(code, tmp_path).communicate()[0].split() == ["2024-01-02", "{'runfold'}", "True"]
