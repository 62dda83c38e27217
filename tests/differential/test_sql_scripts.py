"""What the scripts of tests/sql expect is what DuckDB answers."""

import pytest
from sql_scripts import SCRIPTS, cases


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_duckdb_gives_the_expected_rows(path):
    for sql, expected, duckdb_gives in cases(path):
        assert duckdb_gives == expected, sql
