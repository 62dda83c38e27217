"""Comparing two answers, each a pyarrow table."""

import math

import numpy as np
import pyarrow as pa


def plain_type(arrow_type):
    if pa.types.is_large_string(arrow_type) or pa.types.is_string_view(arrow_type):
        return pa.string()
    return arrow_type


def decoded(column):
    """A column in rows, whether it came in runs or not."""
    if not pa.types.is_run_end_encoded(column.type):
        return column
    plain = plain_type(column.type.value_type)
    chunks = [
        chunk.values.cast(plain).take(
            np.searchsorted(chunk.run_ends, np.arange(len(chunk)) + chunk.offset, "right")
        )
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks, plain)


def sort_key(value):
    if value is None or value != value:
        return (1 if value is None else 2, 0)
    return (0, value)


def rows_of(table, ordered, inexact):
    rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    columns = sorted(range(table.num_columns), key=lambda i: table.column_names[i] in inexact)

    def key(row):
        rounded = (float(f"{row[i]:.9g}") if isinstance(row[i], float) else row[i] for i in columns)
        return [sort_key(value) for value in rounded]

    return rows if ordered else sorted(rows, key=key)


def same_value(a, b, tolerance):
    if isinstance(a, float) and isinstance(b, float):
        return (a != a and b != b) or math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)
    return a == b


def difference(ours, theirs, ordered, inexact=()):
    """None if they agree, else a category and the details. `inexact` names sums of floats."""
    for a, b in zip(ours.schema, theirs.schema, strict=True):
        if plain_type(a.type) != plain_type(b.type):
            return "type", f"{a.name} is {a.type}, and should be {b.type}"
    if ours.num_rows != theirs.num_rows:
        return "rows", f"{ours.num_rows} rows, and should be {theirs.num_rows}"
    schema = pa.schema([(field.name, plain_type(field.type)) for field in ours.schema])
    ours, theirs = ours.cast(schema), theirs.rename_columns(schema.names).cast(schema)
    if not ordered:
        keys = [(name, "ascending") for name in ours.column_names]
        ours, theirs = ours.sort_by(keys), theirs.sort_by(keys)
    if ours.equals(theirs):
        return None
    tolerances = [1e-9 if name in inexact else 1e-14 for name in ours.column_names]
    pairs = zip(rows_of(ours, ordered, inexact), rows_of(theirs, ordered, inexact), strict=True)
    for number, (a, b) in enumerate(pairs):
        if not all(map(same_value, a, b, tolerances)):
            return "rows", f"row {number} is {a}, and should be {b}"
    return None
