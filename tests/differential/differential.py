"""Runs random queries on Runfold and on DuckDB, and shrinks each disagreement.

    PYTHONPATH=build/python python tests/differential/differential.py FIRST_SEED SEED_COUNT

A seed makes three tables, their encodings, a session's settings and QUERIES_PER_SEED queries.
"""

import collections
import random
import re
import sys
import warnings

import duckdb
import pyarrow as pa
from answers import decoded, difference
from random_expressions import KINDS
from random_queries import Queries
from random_tables import put_table, random_table

import runfold as rf

QUERIES_PER_SEED = 100
DATA_ERRORS = (duckdb.OutOfRangeException, duckdb.ConversionException, duckdb.InvalidInputException)


def drops_digits(ours, theirs):
    """Where two decimals need over 38 digits together, DuckDB drops places or uses a double."""
    if not pa.types.is_decimal(ours) or ours.precision < 38:
        return False
    if pa.types.is_decimal(theirs):
        return theirs.precision == 38 and theirs.scale < ours.scale
    return ours.scale > 0 and theirs == pa.float64()


class World:
    """The same tables in both engines. Every fifth has extreme values, and tests expressions.

    Every fiftieth has a table of several batches and chunks.
    """

    def __init__(self, seed, duck):
        rng = random.Random(seed)
        self.seed, self.duck, self.wild = seed, duck, seed % 5 == 0
        sizes = (
            [[1, 3], [6], [20, 70]]
            if self.wild
            else [[0, 1, 9, 9, 30, 30], [40, 70], [130, 130, 300, 2500]]
        )
        is_large = seed % 50 == 49
        sizes = [[30], [3000], [20_000, 150_000]] if is_large else sizes
        self.reading = {"ree": rng.random() < 0.3, "stream": rng.random() < 0.2}
        self.settings = {
            "threads": rng.choice([1, 2, 3]),
            "batch_entries": rng.choice([0, 1000] if is_large else [0, 0, 3, 64, 100]),
            "instruction_set": rng.choice(["baseline", "avx2", "avx512"]),
        }
        self.session = rf.Session(**self.settings)
        self.tables, self.schemas = {}, {}
        for name, choices in zip("xyz", sizes, strict=True):
            self.put(name, random_table(rng, rng.choice(choices), self.wild))

    def put(self, name, table):
        self.tables[name], self.answers = table, {}
        self.schemas[name] = put_table(self.session, name, table, f"{self.seed} {name}")
        self.duck.register("given", table)
        self.duck.execute(f"create or replace table {name} as from given")

    def queries(self):
        row_counts = {name: table.num_rows for name, table in self.tables.items()}
        for number in range(QUERIES_PER_SEED):
            rng = random.Random(f"{self.seed} {number}")
            for _ in range(3):  # an answer without rows shows little
                maker = Queries(rng, row_counts)
                query = maker.wild_query() if self.wild else maker.query()
                if self.ask_duckdb(str(query.sql), True):
                    break
            yield query

    def ask_duckdb(self, sql, optimized):
        if (sql, optimized) not in self.answers:
            duck = (
                self.duck if optimized else self.duck.cursor().execute("pragma disable_optimizer")
            )
            try:
                with warnings.catch_warnings(action="ignore"):  # duck.sql would bind it twice
                    self.answers[sql, optimized] = duck.execute(sql).to_arrow_table()
            except duckdb.Error as error:
                self.answers[sql, optimized] = error
        return self.answers[sql, optimized]

    def ask_runfold(self, sql):
        try:
            table = pa.table(self.session.query(sql, **self.reading))
            return pa.table(list(map(decoded, table.columns)), table.column_names)
        except (rf.Error, pa.ArrowException, OSError) as error:  # a stream fails in its reader
            return error

    def judge(self, query, ours, theirs):
        if isinstance(theirs, DATA_ERRORS) and isinstance(ours, Exception):
            return "both raise", None
        if isinstance(theirs, DATA_ERRORS) and self.wild:
            return "no error", f"DuckDB raises: {theirs}"
        if isinstance(theirs, duckdb.Error):
            return "only DuckDB raises", None
        if isinstance(ours, Exception):
            return "error " + re.sub(r"[^a-z ].*", "", str(ours), flags=re.DOTALL)[:20], str(ours)
        if any(map(drops_digits, ours.schema.types, theirs.schema.types)):
            return "DuckDB drops digits", None
        inexact = [name for name, kind in query.columns if kind == "inexact"]
        return difference(ours, theirs, query.ordered, inexact) or (
            "same rows" if len(ours) else "no rows",
            None,
        )

    def check(self, query):
        """Gives a verdict, and the details if it is a disagreement.

        DuckDB's optimizer can remove an operation that would overflow, so it is also asked without.
        """
        sql = str(query.sql)
        ours = self.ask_runfold(sql)
        first = self.judge(query, ours, self.ask_duckdb(sql, True))
        if not first[1]:
            return first
        second = self.judge(query, ours, self.ask_duckdb(sql, False))
        return first if second[1] else second


def smaller_queries(query):
    """Changes the query in place, and undoes each change unless the caller stops."""
    for node in [query.sql, *query.sql.descendants()]:
        parts = node.parts
        choices = [[]] if node.kind == "optional" and parts else []
        if node.kind in KINDS:
            choices = [inner.parts for inner in node.descendants() if inner.kind == node.kind]
        for node.parts in choices:
            yield
        node.parts = parts


def shrink(world, query, verdict):
    while any(world.check(query)[0] == verdict for _ in smaller_queries(query)):
        pass
    for name in world.tables:
        step = world.tables[name].num_rows
        while step := step // 2:
            table = world.tables[name]
            for smaller in (table.slice(step), table.slice(0, max(table.num_rows - step, 0))):
                world.put(name, smaller)
                if smaller.num_rows < table.num_rows and world.check(query)[0] == verdict:
                    step = min(2 * step, smaller.num_rows)
                    break
            else:
                world.put(name, table)


def report(world, number, query):
    sql = str(query.sql)
    lines = [
        f"seed {world.seed}, query {number}, {world.settings | world.reading}",
        sql,
        world.check(query)[1],
    ]
    for name, table in world.tables.items():
        if re.search(rf"\b{name} t\d", sql):
            for field in world.schemas[name]:
                if re.search(rf"\.{field.name}\b", sql):
                    values = " ".join(map(str, table[field.name].to_pylist()[:20]))
                    lines.append(f"  {name}.{field.name} {field.type} ({len(table)}): {values}")
    return "\n".join(map(str, lines))


def run(seeds, verdicts):
    """Counts the verdicts, and yields a report for each disagreement."""
    duck = duckdb.connect(config={"threads": 1})
    for seed in seeds:
        world = World(seed, duck)
        for number, query in enumerate(world.queries()):
            verdict, details = world.check(query)
            verdicts[verdict] += 1
            if details:
                shrink(world, query, verdict)
                yield report(world, number, query)
                world = World(seed, duck)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = collections.Counter()
    found = sum(
        not print(text, end="\n\n", flush=True) for text in run(range(first, first + count), tally)
    )
    print(f"{tally.total()} queries, {found} disagreements: {dict(tally)}")
    sys.exit(found > 0)
