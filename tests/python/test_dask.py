"""A real cluster of two worker processes, on loopback, against one session."""

import os
import signal

import numpy as np
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import runfold as rf
import runfold.dask

SENSORS = pa.table({"sensor": range(20), "site": rf.encode(pa.array(["n"] * 12 + ["s"] * 8))})
JOIN = """select site, state, count(*), sum(level), avg(level), min(level), max(level)
          from readings join sensors using (sensor) where level > ?
          group by site, state having count(*) > 1 order by site, state"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=tmp_path_factory.mktemp("workers"),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Parts in runs, flat and empty."""
    folder, generator = tmp_path_factory.mktemp("parts"), np.random.default_rng(1)
    for part in range(8):
        count = 0 if part == 3 else 3000
        state = pa.array(
            np.repeat(generator.choice(["on", "off", None], 30), 100)[:count], "string"
        )
        columns = {
            "sensor": np.repeat(generator.integers(0, 25, 60), 50)[:count],
            "state": rf.encode(state) if part % 2 else state,
            "level": generator.integers(0, 1000, count),
        }
        rf.write(pa.table(columns), folder / f"{part}.arrow")
    return sorted(folder.iterdir())


def single(files, sql, parameters=()):
    db = rf.Session()
    db.register("readings", rf.concat(map(rf.File, files)))
    db.register("sensors", SENSORS)
    return pa.table(db.query(sql, parameters))


def spread(client, files, sql, parameters=()):
    tables = {"sensors": SENSORS}
    return pa.table(runfold.dask.query(client, sql, "readings", files, tables, parameters))


@pytest.mark.parametrize(
    ("sql", "parameters"),
    [
        (JOIN, [100]),
        ("select level, level, 1 from readings order by 1, sensor limit 9", []),
        ("select level as a, sensor as a from readings where level < 5", []),
        ("select count(*) from (select 1 from readings limit 5000)", []),
        ("select * from readings where level < 9", []),
        ("select sum(level) from (select level from readings limit 4000 offset 2500)", []),
        ("select state, count(distinct sensor) from readings group by all order by all", []),
        ("select count(*), count(state), sum(level) / 2, max(state) from readings", []),
        ("select count(*), sum(level) from readings where level < 0", []),
        ("select sensor, sum(level) s from readings group by 1 order by s desc limit 3", []),
    ],
)
def test_the_answer_is_that_of_one_process(client, files, sql, parameters):
    assert spread(client, files, sql, parameters) == single(files, sql, parameters)


@pytest.mark.parametrize(
    "sql",
    [
        "select sum(level) over (order by sensor) from readings",
        "select count(*) from readings a join readings b using (sensor)",
        "select count(*) from sensors left join readings using (sensor)",
    ],
)
def test_what_cannot_be_split_is_refused(client, files, sql):
    with pytest.raises(rf.UnsupportedError):
        spread(client, files, sql)


def test_runs_stay_runs_on_the_wire(client, tmp_path):
    """Decoded, either table would be terabytes."""
    rf.write(pa.table({"k": rf.repeat(1, 10**12)}), tmp_path / "part.arrow")
    small = pa.table({"k": rf.concat([rf.repeat(2, 10**12), rf.repeat(1, 1)])})
    sql = "select count(*) from big join (select distinct k from small) s using (k)"
    result = runfold.dask.query(client, sql, "big", [tmp_path / "part.arrow"] * 3, {"small": small})
    assert result.scalar() == 3 * 10**12
    rows = runfold.dask.query(client, "from big", "big", [tmp_path / "part.arrow"] * 3, ree=True)
    assert rf.sum(pa.table(rows)["k"]) == 3 * 10**12


def test_parts_must_agree_on_their_types(client, tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    paths[0].write_text("x\n1\n")
    paths[1].write_text("x\n1.5\n")
    with pytest.raises(rf.TypeMismatchError, match=r"b\.csv: column x"):
        runfold.dask.query(client, "select sum(x) from t", "t", paths)
    options = {"types": {"x": "double"}}
    result = runfold.dask.query(client, "select sum(x) from t", "t", paths, file_options=options)
    assert result.scalar() == 2.5


def test_a_worker_killed_in_mid_query_loses_nothing(client, files, tmp_path):
    marker = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        """The first worker to finish a part dies with that part's states."""

        def transition(self, key, start, finish, **_):
            if finish == "memory" and "partial" in str(key):
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    before = set(client.run(os.getpid).values())
    client.register_plugin(DieOnce())
    assert spread(client, files, JOIN, [100]) == single(files, JOIN, [100])
    assert marker.exists()
    assert not before <= set(client.run(os.getpid).values())
    assert spread(client, files, JOIN, [500]) == single(files, JOIN, [500])
