"""Queries on New York's flights and weather agree with DuckDB; each engine reads the files."""

import duckdb
import pyarrow as pa
import pytest
from answers import difference

import runfold as rf

QUERIES = [
    "select count(*), count(dep_delay), sum(distance), min(tailnum), max(time_hour) from flights",
    "select month, count(*), avg(dep_delay) from flights where origin = 'JFK' group by month",
    "select carrier, origin, max(arr_delay) from flights where month between 6 and 8 group by 1, 2",
    "select day, count(*) from flights where dep_time is null group by day having count(*) > 300",
    "select dest, count(distinct tailnum) from flights where dest like 'S%' or day = 1 group by 1",
    "select tailnum, sum(air_time) as t from flights group by 1 order by t desc, 1 limit 9",
    "select distance // 500, sum(case when arr_delay > 15 then 1 end) from flights group by 1",
    "select dayofweek(time_hour), count(*) from flights where carrier in ('UA', 'AA') group by 1",
    "select flight, dep_delay from flights where month = 2 and day = 8 limit 50 offset 600",
    "select origin, month, avg(temp), max(wind_gust), sum(precip) from weather group by 1, 2",
    "select count(*), min(pressure) from weather where visib < 10 and wind_dir not in (0, 360)",
    "select date_trunc('month', time_hour), min(dewp) from weather where humid >= 50 group by 1",
    """select visib, count(*), avg(dep_delay) from flights f
       left join weather w on f.origin = w.origin and f.time_hour = w.time_hour group by visib""",
    """select origin, max(abs(temp - before)) from (select origin, temp,
       lag(temp) over (partition by origin order by time_hour) as before from weather)
       group by 1""",
]


@pytest.fixture(scope="module")
def engines(shared_data):
    session, duck = rf.Session(threads=2), duckdb.connect()
    duck.execute("set timezone = 'UTC'")
    for name, file in {"flights": "flights.csv.gz", "weather": "weather.csv"}.items():
        path = shared_data / "real" / "nycflights13" / file
        session.load(name, path)
        duck.read_csv(str(path), na_values="NA").create(name)
    return session, duck


@pytest.mark.parametrize("sql", QUERIES)
def test_query_agrees_with_duckdb(engines, sql):
    session, duck = engines
    theirs = duck.sql(sql).to_arrow_table()
    names = [f"c{i}" for i in range(theirs.num_columns)]
    ours = pa.table(session.query(sql)).rename_columns(names)
    assert ours.num_rows > 0
    theirs = theirs.rename_columns(names).cast(ours.schema)  # the readers choose their own types
    assert difference(ours, theirs, ordered="limit" in sql, inexact=names) is None
