"""The scripts of tests/sql, as DuckDB answers them. tests/sql/script.h describes the format."""

import re
from pathlib import Path

import duckdb

SCRIPTS = sorted((Path(__file__).parents[1] / "sql" / "cases").glob("*.txt"))
MOST_ROWS = 32767


def create_table(duck, block):
    """False if the table is too long for rows."""
    header, *lines = block.splitlines()
    name, columns = header.removeprefix("table ").split(": ")
    duck.execute(f"create table {name} ({columns.replace(' | ', ', ')})")
    for line in lines:
        repeats, row = re.fullmatch(r"(?:(\d+) x )?(.*)", line).groups("1")
        if int(repeats) > MOST_ROWS:
            return False
        cells = [{"NULL": None, '""': ""}.get(cell, cell) for cell in row.split(" | ")]
        marks = ", ".join("?" * len(cells))
        duck.execute(f"insert into {name} select {marks} from range({repeats})", cells)
    return True


def answer(duck, sql):
    """The rows as a script writes them, or None for an error."""
    try:
        rows = duck.execute(f"select cast(columns(*) as varchar) from ({sql}\n)").fetchall()
    except duckdb.Error:
        return None
    spelling = {None: "NULL", "": '""', "-nan": "nan"}
    return "\n".join(" | ".join(spelling.get(cell, cell) for cell in row) for row in rows)


def cases(path):
    """Yields the SQL, what the script expects and what DuckDB gives, for each shared case."""
    duck = duckdb.connect(config={"threads": 1})
    duck.execute("set timezone = 'UTC'")
    for commented in path.read_text().rstrip("\n").split("\n\n"):
        block = re.sub(r"\A(#.*\n?)*", "", commented)
        if block.startswith("table "):
            if not create_table(duck, block):
                return
        elif block:
            sql, rest = block.split("\n----")
            words, _, expected = rest.partition("\n")
            if "unlike" not in words:
                yield sql, None if "error" in words else expected, answer(duck, sql)
