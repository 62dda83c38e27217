import array
import gc
from datetime import date, datetime
from decimal import Decimal

import nanoarrow
import numpy as np
import pyarrow as pa
import pytest
from samples import ENCODINGS, VALUES, checked, runs, sample

import runfold as rf


@pytest.mark.parametrize("type", VALUES, ids=str)
def test_every_type_and_encoding_goes_through_and_out(type):
    for encoding in ENCODINGS:
        whole, rows = sample(type, encoding)
        x, rows = whole.slice(1, 10), rows[1:11]
        mask = runs([3, 6, 10], [True, None, True])
        for result, expected in [
            (rf.Array(x), rows),
            (rf.encode(x), rows),
            (rf.encode(x, dictionary=True), rows),
            (rf.decode(x), rows),
            (rf.slice(x, 1, 7), rows[1:8]),
            (rf.slice(x, 10, 0), []),
            (rf.concat([x, pa.chunked_array([x, x])]), rows * 3),
            (rf.take(x, pa.array([9, None, 1])), [rows[9], None, rows[1]]),
            (rf.filter(x, mask), rows[:3] + rows[6:]),
            (rf.is_null(x), [row is None for row in rows]),
        ]:
            assert checked(result).to_pylist() == expected
            assert pa.chunked_array(result).to_pylist() == expected
            assert result.to_list() == expected
            assert list(result) == expected
        assert checked(rf.decode(x)).type == type
        assert rf.equals(x, pa.array(rows, type))
        assert (rf.count(x), rf.null_count(x)) == (6, 4)


@pytest.mark.parametrize("type", [t for t in VALUES if not pa.types.is_nested(t)], ids=str)
def test_scalars_go_in_and_come_out_as_python_objects(type):
    x, rows = sample(type, "ree")
    low, high = VALUES[type]
    assert (rf.min(x), rf.max(x)) == (low, high)
    assert rf.min(x).__class__ is low.__class__
    assert rf.compare(x, "=", high).to_list() == [None if r is None else r == high for r in rows]
    assert list(rf.Array(x).runs()) == [(low, 2), (high, 1), (None, 4), (high, 2), (low, 3)]


def test_nanoarrow_reads_runs_and_is_read():
    exported = nanoarrow.c_array(rf.encode([4, 4, 4, 7]))
    assert exported.schema.format == "+r"
    assert [nanoarrow.Array(child).to_pylist() for child in exported.children] == [[3, 4], [4, 7]]
    assert nanoarrow.Array(rf.decode(exported)).to_pylist() == [4, 4, 4, 7]
    assert rf.sum(nanoarrow.Array.from_chunks([[1, 2], [3]], nanoarrow.int8())) == 6


def test_runs_stay_runs_however_many_rows_they_have():
    x = runs([10**12, 3 * 10**12], [2**62, 5], pa.int64())
    assert rf.sum(x) == 2**62 * 10**12 + 10**13
    assert type(rf.sum(x)) is int
    mask = rf.compare(x, "<", 6)
    for result in (mask, rf.filter(x, mask), rf.slice(x, 5, 10**12), rf.concat([x, x])):
        assert pa.types.is_run_end_encoded(checked(result).type)
    assert list(rf.arithmetic(x, "-", rf.repeat(5, 3 * 10**12)).runs())[1] == (0, 2 * 10**12)
    assert "3,000,000,000,000 rows in 2 runs" in repr(rf.Array(x))
    with pytest.raises(rf.OutOfMemoryError):
        rf.decode(x)


def test_tables_go_through_column_by_column():
    table = pa.table({"x": runs([2, 10**12], [1, 2], pa.int64())})
    assert pa.table(rf.slice(table, 1, 2)).to_pylist() == [{"x": 1}, {"x": 2}]
    assert rf.sum(pa.table(rf.concat([table, table]))["x"]) == 4 * 10**12 - 4


def test_sums_keep_their_kind():
    assert rf.sum(pa.array([Decimal("0.10"), Decimal("0.20")])).as_tuple() == (0, (3, 0), -2)
    assert rf.sum([0.5, 1]) == 1.5
    assert rf.sum(pa.array([None], pa.int8())) is None


def test_scalars_of_other_libraries():
    for two in (np.int8(2), np.float32(2), pa.scalar(2), Decimal("2.0")):
        assert rf.compare([1, 2], "<", two).to_list() == [True, False]
    assert rf.compare([1], "<", 10**30).to_list() == [True]
    assert rf.compare([1], "<", None).to_list() == [None]
    days = pa.array([date(2020, 1, 1)])
    assert rf.compare(days, "<", datetime(2020, 1, 1, 0, 0, 1)).to_list() == [True]


def test_requested_schema_picks_the_encoding():
    x = rf.encode(pa.array(["a", "a", "b"]))
    for wanted in (
        pa.string(),
        pa.dictionary(pa.int8(), pa.string()),
        pa.run_end_encoded(pa.int64(), pa.string()),
    ):
        given = pa.Array._import_from_c_capsule(*x.__arrow_c_array__(wanted.__arrow_c_schema__()))
        assert (given.type, given.to_pylist()) == (wanted, ["a", "a", "b"])
    assert pa.chunked_array(x, pa.large_string()).to_pylist() == ["a", "a", "b"]


def test_the_adapter_reports_or_refuses_decoding():
    x = rf.encode([1, 1, 2])
    info = rf.adapt(x).info
    assert (info["encoding"], info["decodes"], info["rows_decoded"]) == ("flat", 1, 3)
    assert rf.adapt(x, ree=True, run_end_widths=[64]).info["run_end_width"] == 64
    with pytest.raises(rf.UnsupportedError):
        rf.adapt(x, forbid_decoding=True)


def test_an_index_is_bounded_and_used():
    x = rf.index(rf.encode([i // 3 for i in range(30_000)]), 4096)
    assert 0 < x.info["index_bytes"] <= 4096
    taken = rf.take(x, [29_999, 0, 15_000, 7])
    assert taken.to_list() == [9999, 0, 5000, 2]
    assert taken.info["index_reads"] == 4
    assert x[-1] == 9999


def test_inputs_are_shared_and_then_let_go():
    before = pa.total_allocated_bytes()
    x = pa.array(range(10_000))
    address = x.buffers()[1].address
    out = pa.array(rf.slice(x, 0, 10_000))
    assert out.buffers()[1].address == address
    del x
    assert out[9_999].as_py() == 9_999
    del out
    gc.collect()
    assert pa.total_allocated_bytes() <= before


def test_bad_run_ends_are_named():
    ends = array.array("i", [2, 4, 5])
    x = runs(pa.Array.from_buffers(pa.int32(), 3, [None, pa.py_buffer(ends)]), [1, 2, 3])
    assert rf.validate(x) is None
    ends[1] = 2
    with pytest.raises(rf.InvalidError, match="end"):
        rf.validate(x)


class Fixed:
    def __init__(self, capsule):
        self.capsule = capsule

    def __arrow_c_stream__(self, requested_schema=None):
        return self.capsule


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (rf.TypeMismatchError, lambda: rf.sum("text")),
        (rf.TypeMismatchError, lambda: rf.sum(Fixed(7))),
        (rf.TypeMismatchError, lambda: rf.sum([1, None])),
        (rf.TypeMismatchError, lambda: rf.sum(pa.array(["a"]))),
        (rf.TypeMismatchError, lambda: rf.slice([1], "0", 1)),
        (rf.TypeMismatchError, lambda: rf.compare([1], "<", object())),
        (rf.RangeError, lambda: rf.slice([1], 1, 1)),
        (rf.RangeError, lambda: rf.slice([1], 2**70, 1)),
        (rf.RangeError, lambda: rf.take([1], [1])),
        (rf.RangeError, lambda: rf.Array([1])[1]),
        (rf.InvalidError, lambda: rf.compare([1], "<=>", 1)),
        (rf.InvalidError, lambda: rf.concat([])),
        (rf.InvalidError, lambda: rf.Array([2**70])),
        (rf.InvalidError, lambda: rf.adapt([1], run_end_widths=[48])),
        (rf.NumericOverflowError, lambda: rf.arithmetic([2**62], "*", 4)),
        (rf.ConversionError, lambda: rf.compare([1], "<", Decimal("NaN"))),
        (rf.ConversionError, lambda: rf.max(pa.array([2**42], pa.timestamp("s")))),
        (rf.UnsupportedError, lambda: rf.encode(pa.array([Decimal(1)], pa.decimal256(50)))),
    ],
)
def test_failures_are_runfold_errors(error, call):
    with pytest.raises(error) as caught:
        call()
    assert isinstance(caught.value, rf.Error)


def test_a_consumed_capsule_is_refused():
    once = Fixed(pa.chunked_array([[1]]).__arrow_c_stream__())
    assert rf.sum(once) == 1
    with pytest.raises(rf.InvalidError, match="consumed"):
        rf.sum(once)


def test_a_large_block_is_used_again_only_once_it_is_free():
    def decoded(value):
        return pa.array(rf.decode(rf.repeat(value, 1_234_567)))

    first, second = decoded(1), decoded(2)
    address = first.buffers()[1].address
    del first
    third = decoded(3)
    assert third.buffers()[1].address == address
    for rows in range(1, 40):  # More sizes than there are places to keep them.
        rf.decode(rf.repeat(4, rows * 50_000))
    assert (rf.sum(second), rf.sum(third)) == (2 * 1_234_567, 3 * 1_234_567)
