"""Runfold itself, through its Python package. $RUNFOLD_ISA caps its instruction set."""

import runfold

from . import Forms, Tables


def forms(tables: Tables, threads: int) -> Forms:
    db = runfold.Session(threads=threads)
    while tables:
        db.load(*tables.popitem())
    yield "loaded", lambda _, sql: db.query(sql)
    yield "decoded first", lambda _, sql: db.query(sql, force_flat=True)
