"""Paths that only a large table takes."""

import numpy as np
import pyarrow as pa
import pytest

import runfold as rf


@pytest.mark.parametrize("threads", [1, 2])
def test_many_distinct_values_are_found_in_partitions(threads):
    random = np.random.default_rng(1)
    keys, values = (
        random.integers(0, 5, 900_000),
        random.integers(0, 2_000_000, 900_000) * 1_000_003,
    )
    db = rf.Session(threads=threads)
    db.load("t", pa.table({"k": keys, "v": pa.array(values, mask=values % 10 == 0)}))
    sql = "select k, count(distinct v), sum(distinct v) from t group by k"
    result = db.query(sql)
    expected = []
    for key in dict.fromkeys(keys.tolist()):
        distinct = np.unique(values[(keys == key) & (values % 10 != 0)])
        expected.append((key, len(distinct), int(distinct.sum())))
    assert result.rows() == expected
    assert result.counters["rows_partitioned"] > 0
    assert db.query("select count(distinct v) from t where k + 1 < k").rows() == [(0,)]


def test_join_keys_that_span_more_than_31_bits():
    keys = np.arange(17_100_000) * 126
    assert keys[-1] > 2**31
    db = rf.Session(threads=1)
    db.register("build", pa.table({"k": keys}))
    db.register("probe", pa.table({"k": np.concatenate([keys[::-1], keys + 1])}))
    assert db.query("select count(*) from probe join build using (k)").rows() == [(len(keys),)]
