"""Random queries agree with DuckDB. $RUNFOLD_DIFFERENTIAL_SEEDS runs more of them."""

import collections
import os

import pyarrow as pa
from answers import difference
from differential import run


def test_random_queries_agree_with_duckdb():
    verdicts = collections.Counter()
    seeds = range(int(os.environ.get("RUNFOLD_DIFFERENTIAL_SEEDS", "20")))
    reports = list(run(seeds, verdicts))
    assert not reports, "\n\n".join(reports)
    assert verdicts["same rows"] > verdicts.total() / 2, verdicts
    assert verdicts["only DuckDB raises"] < verdicts.total() / 50, verdicts


def test_the_comparison_sees_differences():
    table = pa.table({"a": [1, 2, None], "b": [0.5, float("nan"), 1.0]})
    assert difference(table, table.take([2, 0, 1]), ordered=False) is None
    assert difference(table, table.take([2, 0, 1]), ordered=True)[0] == "rows"
    assert difference(table, table.take([0, 1, 1]), ordered=False)[0] == "rows"
    assert difference(table, table.slice(1), ordered=False)[0] == "rows"
    assert (
        difference(table, table.cast(pa.schema({"a": pa.int8(), "b": pa.float64()})), True)[0]
        == "type"
    )
