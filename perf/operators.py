"""Times each operator beside DuckDB, with few and with millions of keys, and compares the answers.

    python perf/operators.py [--rows N] [--threads 1 2] [--only join]
    python perf/operators.py --scales 0.3 3

Both engines hold the tables in memory in their own formats. A time is a median, and includes
fetching the whole result as Arrow. With --scales, the TPC-H queries run at two scales instead, to
show how time and peak memory grow.
"""

import argparse
from collections.abc import Iterator
from functools import partial

import duckdb
import pyarrow as pa
from datasets import SHARED, tpch_tables
from measure import answers_agree, markdown_table, time_call

import runfold as rf

# `few` has 100 values and `many` a quarter as many as there are rows. `sparse` and `name` repeat
# `many` as keys that cannot index an array. Nothing has runs, and only `id` is in order.
TABLES = {
    "facts": """
        select id, few, many, many * 1000003 as sparse, 'key ' || many as name, amount, real
        from (select range as id,
                     (hash(range, 1) % 100)::int as few,
                     (hash(range, 2) % ({rows} // 4))::bigint as many,
                     (hash(hash(range), 3) % 1000000)::bigint as amount,
                     hash(hash(range), 4) / 1e16 as real
              from range({rows}))""",
    "small": "select range::int as key, range % 7 as weight from range(100)",
    "large": """
        select range as key, range * 1000003 as sparse, 'key ' || range as name,
               range % 7 as weight
        from range({rows} // 4) order by hash(range)""",
    "repeated": "select range // 2 as key, range % 7 as weight from range({rows} // 4)",
}


def joined(tail: str) -> str:
    return f"select count(*), sum(amount * weight) from facts {tail}"


def windowed(call: str) -> str:
    return f"select count(w), sum(w) from (select {call} as w from facts)"


def grouped(key: str) -> str:
    groups = f"select sum(amount) as s, count(*) as n from facts group by {key}"
    return f"select count(*), max(s), min(s), max(n) from ({groups})"


# Every order is total, or gives only its keys, so that both engines owe the same rows.
CASES = {
    "join, 100 keys": joined("join small on few = key"),
    "join, many dense keys": joined("join large on many = key"),
    "join, many sparse keys": joined("join large on facts.sparse = large.sparse"),
    "join, many string keys": joined("join large on facts.name = large.name"),
    "join, left, repeated keys": joined("left join repeated on many = key"),
    "sort, 100 keys": "select few from facts order by few",
    "sort, many keys": "select sparse from facts order by sparse",
    "sort, floats": "select real from facts order by real desc",
    "sort, strings": "select name from facts order by name",
    "sort, three keys and payload": "select few, amount, real from facts order by 1, 2 desc, id",
    "top 10": "select id, name from facts order by amount desc, id limit 10",
    "top 10, best last": "select id, name from facts order by id desc limit 10",
    "top 10, strings": "select name from facts order by name limit 10",
    "top 100,000": "select id, amount from facts order by real, id limit 100000",
    "window, rank, 100 partitions": windowed("rank() over (partition by few order by amount)"),
    "window, lag, many partitions": windowed("lag(amount) over (partition by many order by id)"),
    "window, running sum": windowed("sum(amount) over (rows unbounded preceding)"),
    "window, moving max": windowed("max(amount) over (order by id rows 100 preceding)"),
    "window, partition total": windowed("avg(real) over (partition by many)"),
    "group by, 100 keys": grouped("few"),
    "group by, many dense keys": grouped("many"),
    "group by, many sparse keys": grouped("sparse"),
    "group by, many string keys": grouped("name"),
    "count distinct, 100 keys": "select count(distinct few) from facts",
    "count distinct, many keys": "select count(distinct sparse) from facts",
    "count distinct, by group": "select few, count(distinct many) from facts group by 1 order by 1",
}


def agree(ours: pa.Table, theirs: pa.Table) -> bool:
    """One row may hold sums of floats. Longer answers must be equal."""
    if ours.num_rows == 1:
        a, b = ([list(row.values()) for row in table.to_pylist()] for table in (ours, theirs))
        return answers_agree(a, b)
    return all(a.cast(b.type).equals(b) for a, b in zip(ours.columns, theirs.columns, strict=True))


def operator_rows(rows: int, thread_counts: list[int], only: str) -> Iterator[list[object]]:
    peer, db = duckdb.connect(), rf.Session()
    for name, sql in TABLES.items():
        peer.execute(f"create table {name} as {sql.format(rows=rows)}")
        db.load(name, peer.sql(f"from {name}").to_arrow_reader())

    def ask_peer(sql: str) -> pa.Table:
        return peer.sql(sql).to_arrow_table()

    for case, sql in CASES.items():
        for threads in thread_counts if only in case else []:
            peer.execute(f"set threads = {threads}")
            result = db.query(sql, threads=threads)
            if not agree(pa.table(result), ask_peer(sql)):
                raise SystemExit(f"{case}: the answers differ")
            peak = result.stats["peak_bytes"] / 1e6
            del result
            ours = time_call(partial(db.query, sql, threads=threads), least=3).median
            theirs = time_call(partial(ask_peer, sql), least=3).median
            yield [case, threads, ours, theirs, theirs / ours, peak]


def tpch_costs(scale: float, threads: int) -> dict[str, tuple[float, float]]:
    """The milliseconds and peak megabytes of each query."""
    costs = {}
    with rf.Session(threads=threads) as db:
        for name, table in tpch_tables(scale).items():
            db.load(name, table)
        for path in sorted((SHARED / "tpch" / "queries").glob("*.sql")):
            query = partial(db.query, path.read_text())
            costs[path.stem] = time_call(query).median, query().stats["peak_bytes"] / 1e6
    return costs


def scaling_table(scales: list[float], threads: int) -> str:
    small, large = (tpch_costs(scale, threads) for scale in scales)
    header = ["Query"]
    for unit in ("ms", "MB"):
        header += [*(f"Scale {scale:g}, {unit}" for scale in scales), "Growth"]
    rows = []
    for query in small:
        pairs = zip(small[query], large[query], strict=True)
        rows.append([query, *(cell for a, b in pairs for cell in (a, b, b / a))])
    return markdown_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=1 << 23)
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--only", default="", help="the cases whose names contain this")
    parser.add_argument("--scales", type=float, nargs=2)
    args = parser.parse_args()
    if args.scales:
        print(scaling_table(args.scales, args.threads[0]))
    else:
        header = ["Case", "Threads", "Runfold, ms", "DuckDB, ms", "Ratio", "Runfold's peak, MB"]
        print(markdown_table(header, operator_rows(args.rows, args.threads, args.only)))


if __name__ == "__main__":
    main()
