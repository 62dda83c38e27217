"""Random tables, and the many ways in which Arrow can store the same rows."""

import datetime as dt
import itertools
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa

NAN, INF = float("nan"), float("inf")
WORDS = ["", "a", "ab", "abc", "b", "Ab", "a_c", "50%", " pad ", "é", "naïve", "日本語", "a,b,c"]
WORDS += ["a long string of more than twelve bytes", "a long string of more than twelve words"]
DAY_0 = dt.datetime(2020, 2, 27)


def integers(low, high):
    return lambda rng: rng.randint(low, high)


def decimals(limit, scale):
    return lambda rng: Decimal(f"{rng.randint(-limit, limit)}e-{scale}")


def real(rng):
    return rng.choice([NAN, INF, -INF, -0.0]) if rng.random() < 0.04 else rng.randint(-40, 40) / 4


def date(rng):
    return DAY_0.date() + dt.timedelta(rng.choice([rng.randint(0, 5), rng.randint(-25000, 3000)]))


def timestamp(rng):
    step = rng.choice([1, 10**6, 3600 * 10**6, 86400 * 10**6, 10**13])
    return DAY_0 + dt.timedelta(microseconds=step * rng.randint(-200, 200))


# name: (kind, Arrow type, how to draw a value)
COLUMNS = {
    "k": ("int", pa.int32(), integers(0, 6)),
    "i8": ("int", pa.int8(), integers(-9, 9)),
    "i16": ("int", pa.int16(), integers(-150, 150)),
    "i64": ("int", pa.int64(), lambda rng: rng.randint(-9, 9) * rng.choice([1, 1, 1000, 10**6])),
    "u8": ("int", pa.uint8(), integers(0, 255)),
    "u32": ("int", pa.uint32(), integers(0, 70000)),
    "u64": ("int", pa.uint64(), integers(0, 300)),
    "m": ("decimal", pa.decimal128(15, 2), decimals(900, 2)),
    "w": ("decimal", pa.decimal128(28, 4), decimals(10**9, 4)),
    "d": ("real", pa.float64(), real),
    "f": ("real", pa.float32(), real),
    "s": ("text", pa.string(), lambda rng: rng.choice(WORDS)),
    "l": (
        "text",
        pa.large_string(),
        lambda rng: rng.choice(WORDS) + rng.choice(["", "", "b", "7"]),
    ),
    "v": ("text", pa.string(), lambda rng: rng.choice(WORDS)),  # stored as views
    "b": ("bool", pa.bool_(), lambda rng: rng.random() < 0.5),
    "dt": ("date", pa.date32(), date),
    "ts": ("timestamp", pa.timestamp("us"), timestamp),
}


def edges(arrow_type):
    """The values of a type at which functions overflow or change their behaviour."""
    if pa.types.is_integer(arrow_type):
        signed = pa.types.is_signed_integer(arrow_type)
        top = 2 ** (arrow_type.bit_width - signed) - 1
        return [0, 1, 2, top, top - 1, top // 2] + ([-1, -top, -top - 1] if signed else [])
    if pa.types.is_decimal(arrow_type):
        top, half = 10**arrow_type.precision - 1, 5 * 10 ** (arrow_type.scale - 1)
        return [
            Decimal(f"{n}e-{arrow_type.scale}") for n in (0, 1, half, -half, 5 * half, top, -top)
        ]
    if pa.types.is_floating(arrow_type):
        return [0.1, 0.5, 1.5, -2.5, 1e-7, 127.4, 2.0**31, 2.0**63, 1e22, 3e38, NAN, INF, -0.0]
    return []


def numbers_from(rng):
    return np.random.default_rng(rng.getrandbits(64))


def random_column(rng, name, row_count, extreme):
    _, arrow_type, draw = COLUMNS[name]
    pool = [draw(rng) for _ in range(rng.choice([1, 3, 8, 8, 60, 60 + row_count // 20]))]
    if extreme and edges(arrow_type):
        pool = pool[:2] + rng.sample(edges(arrow_type), 3)
    pool += [
        draw(random.Random(n)) for n in range(min(len(pool) // 3, 9))
    ]  # all tables share these
    pool += [None] * rng.choice([0, 0, 1, len(pool)])
    numbers = numbers_from(rng)
    mean_run = rng.choice([1, 1, 2, 4, 30, row_count // 8 + 1])
    means = np.where(
        np.arange(row_count) < row_count // 2, mean_run, rng.choice([1, mean_run, mean_run])
    )
    run_of_row = np.cumsum(numbers.random(row_count) * means < 1)
    column = pa.array(pool, arrow_type).take(
        numbers.integers(0, len(pool), row_count + 1)[run_of_row]
    )
    return column.sort() if rng.random() < 0.15 else column


def random_table(rng, row_count, extreme=False):
    """A flat table with every column of COLUMNS, and the row's number in `id`."""
    columns = {name: random_column(rng, name, row_count, extreme) for name in COLUMNS}
    return pa.table({"id": np.arange(row_count), **columns})


def encode_piece(rng, flat, value_type, end_type, code_type):
    """The rows of `flat`, as a slice of a longer array whose runs need not be maximal."""
    row_count, before = len(flat), rng.choice([0, 0, 1, 5, 67]) if len(flat) else 0
    numbers = numbers_from(rng)
    rows = np.concatenate([numbers.integers(0, max(row_count, 1), before), np.arange(row_count)])
    values = flat.take(np.concatenate([rows, rows[: rng.choice([0, 3])]]).astype(np.int32))
    if end_type:
        bits = (
            values.view(f"int{flat.type.bit_width}") if pa.types.is_floating(flat.type) else values
        )
        codes = bits.dictionary_encode("encode").indices.to_numpy()
        last_rows = np.flatnonzero(
            (np.diff(codes, append=-1) != 0) | (numbers.random(len(codes)) < 1 / 200)
        )
        values = values.take(last_rows)
    if code_type:
        coded = values.dictionary_encode(rng.choice(["mask", "encode"]))
        dictionary = coded.dictionary.cast(value_type)
        values = pa.DictionaryArray.from_arrays(coded.indices.cast(code_type), dictionary)
    else:
        values = values.cast(value_type)
    if end_type:
        values = pa.RunEndEncodedArray.from_arrays(pa.array(last_rows + 1, end_type), values)
    return values.slice(before, row_count)


def encode_table(rng, table):
    """The same rows in record batches, each column in an encoding of its own."""
    row_count = table.num_rows
    cuts = sorted(rng.randint(0, row_count) for _ in range(rng.choice([0, 0, 1, 4])))
    columns = []
    for name in table.column_names:
        flat = table[name].combine_chunks()
        value_type = pa.string_view() if name == "v" else flat.type
        short = pa.int16() if row_count < 30000 else pa.int32()
        end_type = rng.choice([None, None, short, pa.int32(), pa.int64()])
        code_type = rng.choice([None, None, None, None, short, pa.uint32(), pa.int64()])
        pieces = [flat[first:end] for first, end in itertools.pairwise([0, *cuts, row_count])]
        columns.append([encode_piece(rng, p, value_type, end_type, code_type) for p in pieces])
    return [pa.record_batch(list(p), table.column_names) for p in zip(*columns, strict=True)]


def put_table(session, name, table, seed):
    """Gives a session the table: mostly registered in random encodings, sometimes loaded."""
    rng = random.Random(seed)
    batches = encode_table(rng, table)
    stream = pa.RecordBatchReader.from_batches(batches[0].schema, batches)
    if rng.random() < 0.3:
        session.load(name, stream, goal=rng.choice(["scan", "random", "size"]))
    else:
        session.register(name, stream)
    return batches[0].schema
